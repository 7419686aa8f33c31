// RUN: tosa2c opt --tosa-lower-effects %s | FileCheck %s --implicit-check-not=tosa.

// CHECK: loop.variable
// CHECK-SAME: dense<[1, 2]>
tosa.variable @state = dense<[1, 2]> : tensor<2xi32>

// CHECK-LABEL: func.func @main
// CHECK: %[[OLD:.*]] = {{.*}}loop.read{{.*}}state
// CHECK: %[[NEW:.*]] = {{.*}}loop.custom{{.*}}%[[OLD]]{{.*}}"step"
// CHECK: loop.write{{.*}}%[[NEW]]
// CHECK: return %[[OLD]]
func.func @main() -> tensor<2xi32> {
  %old = tosa.variable_read @state : tensor<2xi32>
  %new = tosa.custom %old {domain_name = "user", implementation_attrs = "", operator_name = "step"} : (tensor<2xi32>) -> tensor<2xi32>
  tosa.variable_write @state, %new : tensor<2xi32>
  return %old : tensor<2xi32>
}
