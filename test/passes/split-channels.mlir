// RUN: tosa2c opt --target=scalar --split-channels=parts=2 %s | FileCheck %s

// CHECK: tosa.conv2d %arg0{{.*}} -> tensor<1x3x3x4xf32>
// CHECK: tosa.depthwise_conv2d {{.*}}tensor<3x3x4x1xf32>{{.*}} -> tensor<1x1x1x4xf32>
// CHECK: tosa.conv2d %arg0{{.*}} -> tensor<1x3x3x3xf32>
// CHECK: tosa.depthwise_conv2d {{.*}}tensor<3x3x3x1xf32>{{.*}} -> tensor<1x1x1x3xf32>
// CHECK: tosa.concat {{.*}} -> tensor<1x1x1x7xf32>
!narrow = tensor<1x3x3x2xf32>
!wide = tensor<1x3x3x7xf32>
!one = tensor<1xf32>
func.func @main(%x: !narrow) -> tensor<1x1x1x7xf32> {
  %e = "tosa.const"() <{values = dense<0.5> : tensor<7x1x1x2xf32>}> : () -> tensor<7x1x1x2xf32>
  %d = "tosa.const"() <{values = dense<2.0> : tensor<3x3x7x1xf32>}> : () -> tensor<3x3x7x1xf32>
  %z = "tosa.const"() <{values = dense<0.0> : !one}> : () -> !one
  %0 = tosa.conv2d %x, %e, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!narrow, tensor<7x1x1x2xf32>, !one, !one, !one) -> !wide
  %1 = tosa.depthwise_conv2d %0, %d, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!wide, tensor<3x3x7x1xf32>, !one, !one, !one) -> tensor<1x1x1x7xf32>
  return %1 : tensor<1x1x1x7xf32>
}
