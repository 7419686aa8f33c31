// RUN: tosa2c opt --tosa-layerwise-constant-fold %s | FileCheck %s

// CHECK-LABEL: @weights
// CHECK-NEXT: dense<{{\[}}[1.000000e+00, 3.000000e+00], [2.000000e+00, -4.000000e+00]]>
// CHECK-NEXT: dense<{{\[}}[3.000000e+00, -2.000000e+00]]>
// CHECK-NEXT: return
func.func @weights() -> (tensor<2x2xf32>, tensor<1x2xf32>) {
  %w = "tosa.const"() <{values = dense<[[1, 2], [3, -4]]> : tensor<2x2xi8>}> : () -> tensor<2x2xi8>
  %0 = tosa.cast %w : (tensor<2x2xi8>) -> tensor<2x2xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %2 = tosa.reduce_max %0 {axis = 0 : i32} : (tensor<2x2xf32>) -> tensor<1x2xf32>
  %bias = "tosa.const"() <{values = dense<[[0.0, 4.0]]> : tensor<1x2xf32>}> : () -> tensor<1x2xf32>
  %3 = tosa.sub %2, %bias : (tensor<1x2xf32>, tensor<1x2xf32>) -> tensor<1x2xf32>
  return %1, %3 : tensor<2x2xf32>, tensor<1x2xf32>
}

// CHECK-LABEL: @too_large
// CHECK: tosa.tile
func.func @too_large() -> tensor<2000000xi8> {
  %w = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %often = tosa.const_shape {values = dense<1000000> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.tile %w, %often : (tensor<2xi8>, !tosa.shape<1>) -> tensor<2000000xi8>
  return %0 : tensor<2000000xi8>
}

// CHECK-LABEL: @too_much_work
// CHECK: tosa.reduce_sum
func.func @too_much_work() -> tensor<1xf32> {
  %w = "tosa.const"() <{values = dense<0.1> : tensor<2000000000xf32>}> : () -> tensor<2000000000xf32>
  %0 = tosa.reduce_sum %w {axis = 0 : i32} : (tensor<2000000000xf32>) -> tensor<1xf32>
  return %0 : tensor<1xf32>
}
