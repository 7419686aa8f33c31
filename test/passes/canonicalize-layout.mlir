// RUN: tosa2c opt --canonicalize %s | FileCheck %s

!v = tensor<4xf32>
!m = tensor<2x3xf32>
!one = tensor<1xf32>
!s1 = !tosa.shape<1>
!s2 = !tosa.shape<2>

// CHECK-LABEL: @there_and_back
// CHECK-NEXT: return %arg0
func.func @there_and_back(%x: !m) -> !m {
  %flat = tosa.const_shape {values = dense<6> : tensor<1xindex>} : () -> !s1
  %back = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !s2
  %ones = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !s2
  %0 = tosa.reshape %x, %flat : (!m, !s1) -> tensor<6xf32>
  %1 = tosa.reshape %0, %back : (tensor<6xf32>, !s2) -> !m
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (!m) -> tensor<3x2xf32>
  %3 = tosa.transpose %2 {perms = array<i32: 1, 0>} : (tensor<3x2xf32>) -> !m
  %4 = tosa.reverse %3 {axis = 1 : i32} : (!m) -> !m
  %5 = tosa.identity %4 : (!m) -> !m
  %6 = tosa.reverse %5 {axis = 1 : i32} : (!m) -> !m
  %7 = tosa.tile %6, %ones : (!m, !s2) -> !m
  %8 = tosa.concat %7 {axis = 0 : i32} : (!m) -> !m
  return %8 : !m
}

// CHECK-LABEL: @transposes
// CHECK-NEXT: tosa.transpose %arg0 {perms = array<i32: 2, 1, 0>}
// CHECK: tosa.reshape %arg1, {{.*}} -> tensor<?x1x3xf32>
func.func @transposes(%x: tensor<2x3x4xf32>, %y: tensor<1x?x3xf32>) -> (tensor<4x3x2xf32>, tensor<?x1x3xf32>) {
  %0 = tosa.transpose %x {perms = array<i32: 1, 2, 0>} : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0, 2>} : (tensor<3x4x2xf32>) -> tensor<4x3x2xf32>
  %2 = tosa.transpose %y {perms = array<i32: 1, 0, 2>} : (tensor<1x?x3xf32>) -> tensor<?x1x3xf32>
  return %1, %2 : tensor<4x3x2xf32>, tensor<?x1x3xf32>
}

// CHECK-LABEL: @slices_of_concat
// CHECK: %[[ALL:.*]] = tosa.concat %arg0, %arg1, %arg0
// CHECK: %[[ACROSS:.*]] = tosa.slice %[[ALL]]
// CHECK: return %arg1, %[[ACROSS]]
func.func @slices_of_concat(%x: !v, %y: !v) -> (!v, !v) {
  %two = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !s1
  %four = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !s1
  %0 = tosa.concat %x, %y {axis = 0 : i32} : (!v, !v) -> tensor<8xf32>
  %1 = tosa.concat %0, %x {axis = 0 : i32} : (tensor<8xf32>, !v) -> tensor<12xf32>
  %2 = tosa.slice %1, %four, %four : (tensor<12xf32>, !s1, !s1) -> !v
  %3 = tosa.slice %1, %two, %four : (tensor<12xf32>, !s1, !s1) -> !v
  return %2, %3 : !v, !v
}

// CHECK-LABEL: @slice_of_pads
// CHECK: %[[PADDING:.*]] = tosa.const_shape {values = dense<[1, 0]>
// CHECK-NEXT: tosa.pad %arg0, %[[PADDING]], {{.*}} -> tensor<5xf32>
// CHECK-NEXT: dense<0>
func.func @slice_of_pads(%x: !v) -> !v {
  %fill = "tosa.const"() <{values = dense<7.0> : !one}> : () -> !one
  %both = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !s2
  %start = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !s1
  %size = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !s1
  %0 = tosa.pad %x, %both, %fill : (!v, !s2, !one) -> tensor<6xf32>
  %1 = tosa.pad %0, %both, %fill : (tensor<6xf32>, !s2, !one) -> tensor<8xf32>
  %2 = tosa.slice %1, %start, %size : (tensor<8xf32>, !s1, !s1) -> !v
  return %2 : !v
}

// CHECK-LABEL: @pad_into_window
// CHECK: tosa.conv2d %arg0, {{.*}}pad = array<i64: 1, 1, 1, 1>
// CHECK: tosa.max_pool2d %arg0 {{.*}}pad = array<i64: 1, 1, 1, 1>
// CHECK: tosa.conv2d %[[PADDED:[0-9]+]], {{.*}}pad = array<i64: 0, 0, 0, 0>
// CHECK: tosa.avg_pool2d %[[PADDED]]
!image = tensor<1x4x4x1xi8>
!padded = tensor<1x6x6x1xi8>
!sums = tensor<1x4x4x1xi32>
!w = tensor<1x3x3x1xi8>
!zp = tensor<1xi8>
func.func @pad_into_window(%x: !image, %w: !w, %bias: tensor<1xi32>) -> (!sums, !image, !sums, !image) {
  %low = "tosa.const"() <{values = dense<-128> : !zp}> : () -> !zp
  %zero = "tosa.const"() <{values = dense<0> : !zp}> : () -> !zp
  %border = tosa.const_shape {values = dense<[0, 0, 1, 1, 1, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %0 = tosa.pad %x, %border, %low : (!image, !tosa.shape<8>, !zp) -> !padded
  %1 = tosa.conv2d %0, %w, %bias, %low, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!padded, !w, tensor<1xi32>, !zp, !zp) -> !sums
  %2 = tosa.max_pool2d %0 {kernel = array<i64: 3, 3>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!padded) -> !image
  %3 = tosa.conv2d %0, %w, %bias, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!padded, !w, tensor<1xi32>, !zp, !zp) -> !sums
  %4 = tosa.avg_pool2d %0, %low, %low {acc_type = i32, kernel = array<i64: 3, 3>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!padded, !zp, !zp) -> !image
  return %1, %2, %3, %4 : !sums, !image, !sums, !image
}

// CHECK-LABEL: @matmul_with_tiled_weights
// CHECK-NOT: tosa.tile
// CHECK: tosa.matmul %{{.*}}, %arg1, {{.*}} -> tensor<1x6x5xf32>
func.func @matmul_with_tiled_weights(%x: tensor<2x3x4xf32>, %w: tensor<1x4x5xf32>, %zp: !one) -> tensor<2x3x5xf32> {
  %twice = tosa.const_shape {values = dense<[2, 1, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.tile %w, %twice : (tensor<1x4x5xf32>, !tosa.shape<3>) -> tensor<2x4x5xf32>
  %1 = tosa.matmul %x, %0, %zp, %zp : (tensor<2x3x4xf32>, tensor<2x4x5xf32>, !one, !one) -> tensor<2x3x5xf32>
  return %1 : tensor<2x3x5xf32>
}

// CHECK-LABEL: func.func @a_transpose_absorbs_moved_unit_axes
// CHECK-NEXT: tosa.transpose %arg0 {perms = array<i32: 2, 1, 0>}
// CHECK-NEXT: return
func.func @a_transpose_absorbs_moved_unit_axes(%x: tensor<1x5x6xi8>) -> tensor<6x5x1xi8> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0, 2>} : (tensor<1x5x6xi8>) -> tensor<5x1x6xi8>
  %1 = tosa.transpose %0 {perms = array<i32: 2, 0, 1>} : (tensor<5x1x6xi8>) -> tensor<6x5x1xi8>
  return %1 : tensor<6x5x1xi8>
}

// CHECK-LABEL: func.func @one_part_of_another_type
// CHECK-NEXT: tensor.cast %arg0 : tensor<3x2xi8> to tensor<?x2xi8>
// CHECK-NEXT: return
func.func @one_part_of_another_type(%x: tensor<3x2xi8>) -> tensor<?x2xi8> {
  %0 = tosa.concat %x {axis = 1 : i32} : (tensor<3x2xi8>) -> tensor<?x2xi8>
  return %0 : tensor<?x2xi8>
}
