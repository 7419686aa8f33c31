// RUN: tosa2c opt --tosa-reduce-transposes %s | FileCheck %s --implicit-check-not=tosa.transpose

!last = tensor<4x5x2xf32>
!first = tensor<2x4x5xf32>

// CHECK-LABEL: @broadcast_and_fan_out
// CHECK: %[[SCALE:.*]] = "tosa.const"() {{.*}} -> tensor<1x1x2xf32>
// CHECK: %[[SUM:.*]] = tosa.add %arg0, %[[SCALE]]
// CHECK: %[[RESIDUAL:.*]] = tosa.sub %[[SUM]], %arg0
// CHECK: return %[[SUM]], %[[RESIDUAL]]
func.func @broadcast_and_fan_out(%x: !last) -> (!last, !last) {
  %scale = "tosa.const"() <{values = dense<[[[1.0]], [[2.0]]]> : tensor<2x1x1xf32>}> : () -> tensor<2x1x1xf32>
  %0 = tosa.transpose %x {perms = array<i32: 2, 0, 1>} : (!last) -> !first
  %1 = tosa.add %0, %scale : (!first, tensor<2x1x1xf32>) -> !first
  %2 = tosa.sub %1, %0 : (!first, !first) -> !first
  %3 = tosa.transpose %1 {perms = array<i32: 1, 2, 0>} : (!first) -> !last
  %4 = tosa.transpose %2 {perms = array<i32: 1, 2, 0>} : (!first) -> !last
  return %3, %4 : !last, !last
}

// CHECK-LABEL: @axes_follow
// CHECK: tosa.concat %arg0, %arg0 {axis = 2 : i32}
// CHECK: dense<[1, 0, 0, 2, 0, 0]>
// CHECK-NEXT: tosa.pad {{.*}} -> tensor<5x7x4xf32>
// CHECK-NEXT: tosa.reduce_sum {{.*}} {axis = 0 : i32}
// CHECK-NEXT: tosa.reduce_sum {{.*}} {axis = 1 : i32}
// CHECK: tosa.reshape
func.func @axes_follow(%x: !last, %fill: tensor<1xf32>) -> tensor<4x1x1xf32> {
  %padding = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 2]> : tensor<6xindex>} : () -> !tosa.shape<6>
  %0 = tosa.transpose %x {perms = array<i32: 2, 0, 1>} : (!last) -> !first
  %1 = tosa.concat %0, %0 {axis = 0 : i32} : (!first, !first) -> tensor<4x4x5xf32>
  %2 = tosa.pad %1, %padding, %fill : (tensor<4x4x5xf32>, !tosa.shape<6>, tensor<1xf32>) -> tensor<4x5x7xf32>
  %3 = tosa.reduce_sum %2 {axis = 1 : i32} : (tensor<4x5x7xf32>) -> tensor<4x1x7xf32>
  %4 = tosa.reduce_sum %3 {axis = 2 : i32} : (tensor<4x1x7xf32>) -> tensor<4x1x1xf32>
  return %4 : tensor<4x1x1xf32>
}

// Moving this one would make two.
// CHECK-LABEL: @never_worse
// CHECK: tosa.transpose %arg0
func.func @never_worse(%x: !last, %y: !first) -> !first {
  %0 = tosa.transpose %x {perms = array<i32: 2, 0, 1>} : (!last) -> !first
  %1 = tosa.add %0, %y : (!first, !first) -> !first
  return %1 : !first
}

// CHECK-LABEL: @per_channel_rescale_keeps_its_axis
// CHECK: tosa.transpose
// CHECK-NEXT: tosa.rescale
// CHECK-NEXT: tosa.transpose
!square = tensor<2x2xi8>
func.func @per_channel_rescale_keeps_its_axis(%x: !square, %m: tensor<2xi32>, %s: tensor<2xi8>, %zp: tensor<1xi8>) -> !square {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!square) -> !square
  %1 = tosa.rescale %0, %m, %s, %zp, %zp {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (!square, tensor<2xi32>, tensor<2xi8>, tensor<1xi8>, tensor<1xi8>) -> !square
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (!square) -> !square
  return %2 : !square
}
