// RUN: tosa2c opt --tosa-optional-decompositions %s | FileCheck %s

!zp = tensor<1xi8>

// CHECK-LABEL: @depthwise
// CHECK: tosa.cast {{.*}} -> tensor<1x2x2x3x1xi32>
// CHECK: dense<7> : tensor<1x1x1x1x1xi32>
// CHECK: tosa.sub
// CHECK: tosa.pad {{.*}} tensor<1xi32>) -> tensor<1x3x2x3x1xi32>
// CHECK: tosa.mul {{.*}} -> tensor<1x3x2x3x2xi32>
// CHECK: tosa.add {{.*}} -> tensor<1x3x2x6xi32>
func.func @depthwise(%x: tensor<1x2x2x3xi8>, %w: tensor<1x1x3x2xi8>, %bias: tensor<6xi32>) -> tensor<1x3x2x6xi32> {
  %zp = "tosa.const"() <{values = dense<7> : !zp}> : () -> !zp
  %0 = tosa.depthwise_conv2d %x, %w, %bias, %zp, %zp {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x3xi8>, tensor<1x1x3x2xi8>, tensor<6xi32>, !zp, !zp) -> tensor<1x3x2x6xi32>
  return %0 : tensor<1x3x2x6xi32>
}

// CHECK-LABEL: @unit_stride
// CHECK-NEXT: tosa.reverse %arg1 {axis = 1
// CHECK-NEXT: tosa.reverse {{.*}} {axis = 2
// CHECK-NEXT: tosa.conv2d %arg0, {{.*}} pad = array<i64: 1, 2, 3, 2>
// CHECK-NEXT: return
func.func @unit_stride(%x: tensor<1x4x4x2xi8>, %w: tensor<5x3x3x2xi8>, %bias: tensor<5xi32>, %zp: !zp) -> tensor<1x5x7x5xi32> {
  %0 = tosa.transpose_conv2d %x, %w, %bias, %zp, %zp {acc_type = i32, out_pad = array<i64: -1, 0, 1, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xi8>, tensor<5x3x3x2xi8>, tensor<5xi32>, !zp, !zp) -> tensor<1x5x7x5xi32>
  return %0 : tensor<1x5x7x5xi32>
}

// CHECK-LABEL: @strided
// CHECK: tosa.pad %arg1, %{{.*}}, %arg3
// CHECK: tosa.conv2d {{.*}} tensor<20x2x2x2xi8>
// CHECK: tosa.slice {{.*}} -> tensor<1x9x9x5xi32>
func.func @strided(%x: tensor<1x4x4x2xi8>, %w: tensor<5x3x3x2xi8>, %bias: tensor<5xi32>, %zp: !zp) -> tensor<1x9x9x5xi32> {
  %0 = tosa.transpose_conv2d %x, %w, %bias, %zp, %zp {acc_type = i32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x2xi8>, tensor<5x3x3x2xi8>, tensor<5xi32>, !zp, !zp) -> tensor<1x9x9x5xi32>
  return %0 : tensor<1x9x9x5xi32>
}

// CHECK-LABEL: @dynamic
// CHECK-NEXT: tosa.transpose_conv2d
func.func @dynamic(%x: tensor<1x?x4x2xi8>, %w: tensor<5x3x3x2xi8>, %bias: tensor<5xi32>, %zp: !zp) -> tensor<1x?x9x5xi32> {
  %0 = tosa.transpose_conv2d %x, %w, %bias, %zp, %zp {acc_type = i32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x?x4x2xi8>, tensor<5x3x3x2xi8>, tensor<5xi32>, !zp, !zp) -> tensor<1x?x9x5xi32>
  return %0 : tensor<1x?x9x5xi32>
}
