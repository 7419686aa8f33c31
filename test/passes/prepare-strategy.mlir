// RUN: tosa2c opt --strategy=decomposed --prepare-strategy %s | FileCheck %s
// RUN: tosa2c opt --strategy=direct --prepare-strategy %s | FileCheck %s --check-prefix=DIRECT

// CHECK-NOT: tosa.depthwise_conv2d
// CHECK: tosa.mul
// CHECK: tosa.add
// DIRECT: tosa.depthwise_conv2d
func.func @main(%x: tensor<1x3x3x2xf32>, %w: tensor<1x1x2x1xf32>, %b: tensor<2xf32>) -> tensor<1x3x3x2xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.depthwise_conv2d %x, %w, %b, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x2xf32>, tensor<1x1x2x1xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x2xf32>
  return %0 : tensor<1x3x3x2xf32>
}
