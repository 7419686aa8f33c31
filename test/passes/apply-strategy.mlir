// RUN: tosa2c opt --target=generic --tosa-to-linalg-pipeline --fuse %s -o %t
// RUN: tosa2c opt --target=generic --strategy=direct --apply-strategy %t | FileCheck %s --check-prefix=DIRECT
// RUN: tosa2c opt --target=generic --strategy=im2col --apply-strategy %t | FileCheck %s --check-prefix=IM2COL

// DIRECT: loop.generic conv2d
// DIRECT-NOT: loop.generic

// The windows are copied out first, as part of the same layer.
// IM2COL: %[[WINDOWS:.*]] = loop.generic {{.*}}layer = 1
// IM2COL-NOT: reduction
// IM2COL: loop.generic {{.*}}layer = 1
// IM2COL-NEXT: %[[WINDOWS]]
// IM2COL: reduction
func.func @main(%x: tensor<1x8x8x4xf32>, %w: tensor<8x3x3x4xf32>, %b: tensor<8xf32>) -> tensor<1x6x6x8xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.conv2d %x, %w, %b, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x8x8x4xf32>, tensor<8x3x3x4xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x6x6x8xf32>
  return %0 : tensor<1x6x6x8xf32>
}
