// RUN: tosa2c opt --tosa-arith-const-to-tosa-const %s | FileCheck %s

// CHECK: "tosa.const"() <{values = dense<[3, 5]> : tensor<2xi16>}>
// CHECK: arith.constant dense<1> : tensor<2xindex>
// CHECK: arith.constant 7 : i32
func.func @only_tensors_of_numbers() -> (tensor<2xi16>, tensor<2xindex>, i32) {
  %0 = arith.constant dense<[3, 5]> : tensor<2xi16>
  %1 = arith.constant dense<1> : tensor<2xindex>
  %2 = arith.constant 7 : i32
  return %0, %1, %2 : tensor<2xi16>, tensor<2xindex>, i32
}
