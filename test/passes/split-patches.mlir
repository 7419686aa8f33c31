// RUN: tosa2c opt --split-patches="stage=1 strips=2" %s | FileCheck %s

// Each strip has the padding of its own side, and takes two of its neighbour's columns.
// CHECK: tosa.slice {{.*}} -> tensor<1x4x6x1xf32>
// CHECK: tosa.conv2d {{.*}}1, 1, 1, 0{{.*}} -> tensor<1x4x5x1xf32>
// CHECK: tosa.conv2d {{.*}}1, 1, 1, 0{{.*}} -> tensor<1x4x4x1xf32>
// CHECK: tosa.slice {{.*}} -> tensor<1x4x6x1xf32>
// CHECK: tosa.conv2d {{.*}}1, 1, 0, 1{{.*}} -> tensor<1x4x5x1xf32>
// CHECK: tosa.conv2d {{.*}}1, 1, 0, 1{{.*}} -> tensor<1x4x4x1xf32>
// CHECK: tosa.concat {{.*}} -> tensor<1x4x8x1xf32>
// CHECK-NEXT: return
!image = tensor<1x4x8x1xf32>
!taps = tensor<1x3x3x1xf32>
!one = tensor<1xf32>
func.func @main(%x: !image) -> !image {
  %w = "tosa.const"() <{values = dense<0.5> : !taps}> : () -> !taps
  %z = "tosa.const"() <{values = dense<0.0> : !one}> : () -> !one
  %0 = tosa.conv2d %x, %w, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (!image, !taps, !one, !one, !one) -> !image
  %1 = tosa.conv2d %0, %w, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (!image, !taps, !one, !one, !one) -> !image
  return %1 : !image
}
