// RUN: tosa2c opt --tosa-to-mlprogram %s | FileCheck %s

// CHECK: loop.variable
// CHECK: loop.read
// CHECK: tosa.custom
// CHECK: loop.write
tosa.variable @state = dense<0> : tensor<2xi8>
func.func @only_variables() {
  %0 = tosa.variable_read @state : tensor<2xi8>
  %1 = tosa.custom %0 {operator_name = "step", domain_name = "mine", implementation_attrs = ""} : (tensor<2xi8>) -> tensor<2xi8>
  tosa.variable_write @state, %1 : tensor<2xi8>
  return
}
