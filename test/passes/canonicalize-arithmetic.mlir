// RUN: tosa2c opt --canonicalize %s | FileCheck %s

!f = tensor<4xf32>
!i = tensor<4xi32>
!b = tensor<4xi8>
!p = tensor<4xi1>
!one = tensor<1xi8>

// CHECK-LABEL: @neutral_integers
// CHECK-NEXT: return %arg0
func.func @neutral_integers(%x: !i) -> !i {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %eight = "tosa.const"() <{values = dense<8> : !i}> : () -> !i
  %unit = "tosa.const"() <{values = dense<1> : !i}> : () -> !i
  %shift = "tosa.const"() <{values = dense<3> : !one}> : () -> !one
  %0 = tosa.add %zero, %x : (tensor<1xi32>, !i) -> !i
  %1 = tosa.sub %0, %zero : (!i, tensor<1xi32>) -> !i
  %2 = tosa.mul %1, %eight, %shift : (!i, !i, !one) -> !i
  %3 = tosa.intdiv %2, %unit : (!i, !i) -> !i
  return %3 : !i
}

// CHECK-LABEL: @zero_that_may_broadcast
// CHECK: tosa.add
func.func @zero_that_may_broadcast(%x: tensor<?xi32>) -> tensor<?xi32> {
  %zero = "tosa.const"() <{values = dense<0> : !i}> : () -> !i
  %0 = tosa.add %x, %zero : (tensor<?xi32>, !i) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// -0.0 + 0.0 is 0.0, and NaN * 0.0 is NaN.
// CHECK-LABEL: @float_zeros
// CHECK: %[[SUM:.*]] = tosa.add %arg0
// CHECK: %[[PRODUCT:.*]] = tosa.mul %arg0
// CHECK: return %[[SUM]], %arg0, %arg0, %[[PRODUCT]]
func.func @float_zeros(%x: !f) -> (!f, !f, !f, !f) {
  %zero = "tosa.const"() <{values = dense<0.0> : !f}> : () -> !f
  %minus = "tosa.const"() <{values = dense<-0.0> : !f}> : () -> !f
  %shift = "tosa.const"() <{values = dense<0> : !one}> : () -> !one
  %0 = tosa.add %x, %zero : (!f, !f) -> !f
  %1 = tosa.add %x, %minus : (!f, !f) -> !f
  %2 = tosa.sub %x, %zero : (!f, !f) -> !f
  %3 = tosa.mul %x, %zero, %shift : (!f, !f, !one) -> !f
  return %0, %1, %2, %3 : !f, !f, !f, !f
}

// CHECK-LABEL: @splats_stay_splats
// CHECK-NEXT: dense<68> : tensor<1000000x1000000xi32>
// CHECK-NEXT: return
!huge = tensor<1000000x1000000xi8>
func.func @splats_stay_splats() -> tensor<1000000x1000000xi32> {
  %a = "tosa.const"() <{values = dense<17> : !huge}> : () -> !huge
  %b = "tosa.const"() <{values = dense<32> : !huge}> : () -> !huge
  %shift = "tosa.const"() <{values = dense<3> : !one}> : () -> !one
  %0 = tosa.mul %a, %b, %shift : (!huge, !huge, !one) -> tensor<1000000x1000000xi32>
  return %0 : tensor<1000000x1000000xi32>
}

// CHECK-LABEL: @division_by_zero_stays
// CHECK: tosa.intdiv
func.func @division_by_zero_stays() -> !i {
  %a = "tosa.const"() <{values = dense<1> : !i}> : () -> !i
  %b = "tosa.const"() <{values = dense<0> : !i}> : () -> !i
  %0 = tosa.intdiv %a, %b : (!i, !i) -> !i
  return %0 : !i
}

// CHECK-LABEL: @clamps
// CHECK-NEXT: tosa.clamp %arg0 {max_val = 10 : i8, min_val = 10 : i8}
// CHECK-NEXT: return
func.func @clamps(%x: !b) -> !b {
  %0 = tosa.clamp %x {min_val = -128 : i8, max_val = 127 : i8} : (!b) -> !b
  %1 = tosa.clamp %0 {min_val = -5 : i8, max_val = 5 : i8} : (!b) -> !b
  %2 = tosa.clamp %1 {min_val = 10 : i8, max_val = 20 : i8} : (!b) -> !b
  return %2 : !b
}

// CHECK-LABEL: @clamps_and_nan
// CHECK-NEXT: tosa.clamp %arg0 {max_val = 2.000000e+00 : f32, min_val = 1.000000e+00 : f32, nan_mode = IGNORE}
// CHECK-NEXT: %[[FIRST:.*]] = tosa.clamp %arg0
// CHECK-NEXT: tosa.clamp %[[FIRST]]
// CHECK-NEXT: tosa.clamp %arg0 {max_val = 0x7F800000
func.func @clamps_and_nan(%x: !f) -> (!f, !f, !f) {
  %0 = tosa.clamp %x {min_val = 1.0 : f32, max_val = 3.0 : f32, nan_mode = IGNORE} : (!f) -> !f
  %1 = tosa.clamp %0 {min_val = 0.0 : f32, max_val = 2.0 : f32} : (!f) -> !f
  %2 = tosa.clamp %x {min_val = 1.0 : f32, max_val = 3.0 : f32} : (!f) -> !f
  %3 = tosa.clamp %2 {min_val = 0.0 : f32, max_val = 2.0 : f32, nan_mode = IGNORE} : (!f) -> !f
  %4 = tosa.clamp %x {min_val = 0xFF800000 : f32, max_val = 0x7F800000 : f32, nan_mode = IGNORE} : (!f) -> !f
  return %1, %3, %4 : !f, !f, !f
}

// CHECK-LABEL: @casts
// CHECK-NEXT: %[[NARROW:.*]] = tosa.cast %arg1
// CHECK-NEXT: %[[WRAPPED:.*]] = tosa.cast %[[NARROW]]
// CHECK-NEXT: return %arg0, %[[WRAPPED]]
func.func @casts(%x: !b, %y: !i) -> (!b, !i) {
  %0 = tosa.cast %x : (!b) -> !f
  %1 = tosa.cast %0 : (!f) -> !b
  %2 = tosa.cast %y : (!i) -> !b
  %3 = tosa.cast %2 : (!b) -> !i
  return %1, %3 : !b, !i
}

// CHECK-LABEL: @negations
// CHECK-COUNT-2: tosa.negate {{.*}} -> tensor<4xi8>
// CHECK-NEXT: return %arg0, %
func.func @negations(%x: !f, %y: !b) -> (!f, !b) {
  %fz = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %iz = "tosa.const"() <{values = dense<0> : !one}> : () -> !one
  %0 = tosa.negate %x, %fz, %fz : (!f, tensor<1xf32>, tensor<1xf32>) -> !f
  %1 = tosa.negate %0, %fz, %fz : (!f, tensor<1xf32>, tensor<1xf32>) -> !f
  %2 = tosa.negate %y, %iz, %iz : (!b, !one, !one) -> !b
  %3 = tosa.negate %2, %iz, %iz : (!b, !one, !one) -> !b
  return %1, %3 : !f, !b
}

// CHECK-LABEL: @selects
// CHECK-NEXT: %[[NOT_NAN:.*]] = tosa.equal %arg1, %arg1
// CHECK-NEXT: %[[CHOSEN:.*]] = tosa.select %[[NOT_NAN]], %arg2, %arg1
// CHECK-NEXT: return %arg1, %[[CHOSEN]]
func.func @selects(%n: !i, %x: !f, %y: !f) -> (!f, !f) {
  %0 = tosa.equal %n, %n : (!i, !i) -> !p
  %1 = tosa.select %0, %x, %y : (!p, !f, !f) -> !f
  %2 = tosa.equal %x, %x : (!f, !f) -> !p
  %3 = tosa.logical_not %2 : (!p) -> !p
  %4 = tosa.select %3, %x, %y : (!p, !f, !f) -> !f
  return %1, %4 : !f, !f
}

// CHECK-LABEL: @reductions_of_one_element
// CHECK-NEXT: %[[SUM:.*]] = tosa.reduce_sum
// CHECK-NEXT: %[[ZERO:.*]] = "tosa.const"() <{values = dense<0> : tensor<4xi32>}>
// CHECK-NEXT: return %arg0, %[[SUM]], %[[ZERO]]
!row = tensor<1x4xf32>
func.func @reductions_of_one_element(%x: !row) -> (!row, !row, !i) {
  %0 = tosa.reduce_max %x {axis = 0 : i32} : (!row) -> !row
  %1 = tosa.reduce_sum %x {axis = 0 : i32} : (!row) -> !row
  %2 = tosa.argmax %x {axis = 0 : i32} : (!row) -> !i
  return %0, %1, %2 : !row, !row, !i
}

// Only one of the two tiles may go, or the result would shrink.
// CHECK-LABEL: @tiles_that_broadcast
// CHECK: %[[TILE:.*]] = tosa.tile %arg1
// CHECK-NEXT: tosa.add %arg0, %[[TILE]]
func.func @tiles_that_broadcast(%x: tensor<1xf32>, %y: tensor<1xf32>) -> !f {
  %four = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.tile %x, %four : (tensor<1xf32>, !tosa.shape<1>) -> !f
  %1 = tosa.tile %y, %four : (tensor<1xf32>, !tosa.shape<1>) -> !f
  %2 = tosa.add %0, %1 : (!f, !f) -> !f
  return %2 : !f
}
