// RUN: tosa2c opt --state keys=out1 --bind-state %s | FileCheck %s --check-prefix=BOUND
// RUN: tosa2c opt --state keys=out1 --bind-state --update-state --canonicalize %s | FileCheck %s

// Both steps share the cache, though it is another argument in each. Only one reads it transposed.

// BOUND: tosa.variable @keys = dense<0.000000e+00> : tensor<1x4x2xf32>
// BOUND-NOT: tosa.variable @
// CHECK: tosa.variable @keys = dense<0.000000e+00> : tensor<1x2x4xf32>

!cache = tensor<1x4x2xf32>
!row = tensor<1x1x2xf32>

// BOUND-LABEL: func.func @decode(%arg0: tensor<1x1x2xf32>, %arg1: tensor<1x1x1xi32>) -> tensor<1x1x4xf32>
// BOUND: tosa.variable_read @keys
// BOUND: tosa.select
// BOUND: tosa.variable_write @keys
// CHECK-LABEL: func.func @decode
// CHECK-NOT: tosa.transpose
// CHECK: tosa.scatter
// CHECK-NOT: tosa.transpose
// CHECK: return
func.func @decode(%row: !row, %at: tensor<1x1x1xi32>, %old: !cache {ml_program.identifier = "keys"})
    -> (tensor<1x1x4xf32>, !cache) {
  %ramp = "tosa.const"() <{values = dense<[[[0], [1], [2], [3]]]> : tensor<1x4x1xi32>}> : () -> tensor<1x4x1xi32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %mask = tosa.equal %ramp, %at : (tensor<1x4x1xi32>, tensor<1x1x1xi32>) -> tensor<1x4x1xi1>
  %new = tosa.select %mask, %row, %old : (tensor<1x4x1xi1>, !row, !cache) -> !cache
  %t = tosa.transpose %new {perms = array<i32: 0, 2, 1>} : (!cache) -> tensor<1x2x4xf32>
  %scores = tosa.matmul %row, %t, %zero, %zero : (!row, tensor<1x2x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x4xf32>
  return %scores, %new : tensor<1x1x4xf32>, !cache
}

// BOUND-LABEL: func.func @fill(%arg0: tensor<1x1xi32>, %arg1: tensor<1x1x2xf32>) -> tensor<1x1x2xf32>
// CHECK-LABEL: func.func @fill
// CHECK-NOT: tosa.transpose
// CHECK: tosa.variable_write @keys, %{{.*}} : tensor<1x2x4xf32>
func.func @fill(%old: !cache {ml_program.identifier = "keys"}, %at: tensor<1x1xi32>, %row: !row) -> (!row, !cache) {
  %new = tosa.scatter %old, %at, %row : (!cache, tensor<1x1xi32>, !row) -> !cache
  return %row, %new : !row, !cache
}
