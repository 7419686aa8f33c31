// RUN: tosa2c opt --target=generic --tosa-to-linalg-pipeline --fuse --fill-lanes %s | FileCheck %s

// Two channels would leave most lanes empty, so the innermost axis spans several pixels.
// CHECK-LABEL: func.func @integers
// CHECK-NOT: parallel {{.*}} in 2{{$|<}}
// CHECK: return
func.func @integers(%x: tensor<1x6x34x2xi8>) -> tensor<1x4x32x2xi32> {
  %w = "tosa.const"() <{values = dense<"0x0102030405060708090A0B0C0D0E0F101112"> : tensor<3x3x2x1xi8>}> : () -> tensor<3x3x2x1xi8>
  %b = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.depthwise_conv2d %x, %w, %b, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x6x34x2xi8>, tensor<3x3x2x1xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x32x2xi32>
  return %0 : tensor<1x4x32x2xi32>
}

// CHECK-LABEL: func.func @floats
// CHECK: parallel ow in 32
// CHECK-NEXT: parallel c in 2<mark = lane>
func.func @floats(%x: tensor<1x6x34x2xf32>) -> tensor<1x4x32x2xf32> {
  %w = "tosa.const"() <{values = dense<2.0> : tensor<3x3x2x1xf32>}> : () -> tensor<3x3x2x1xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.depthwise_conv2d %x, %w, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x6x34x2xf32>, tensor<3x3x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x32x2xf32>
  return %0 : tensor<1x4x32x2xf32>
}
