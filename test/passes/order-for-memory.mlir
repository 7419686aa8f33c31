// RUN: tosa2c opt --optimize=memory --order-for-memory %s | FileCheck %s
// RUN: tosa2c opt --order-for-memory %s | FileCheck %s --check-prefix=SPEED

// One branch ends before the other starts, so the two large tensors are never alive together.
// CHECK: loop.generic grow_[[FIRST:[ab]]]
// CHECK: loop.generic shrink_[[FIRST]]
// CHECK: loop.generic grow_[[SECOND:[ab]]]
// CHECK: loop.generic shrink_[[SECOND]]

// SPEED: loop.generic grow_a
// SPEED: loop.generic grow_b
// SPEED: loop.generic shrink_a
!small = tensor<8xi32>
!large = tensor<8x512xi32>
func.func @main(%x: !small) -> (!small, !small) {
  %a = loop.generic grow_a ins(in0 = %x : !small) outs(out0 : !large) {
    parallel i in 8
    parallel j in 512
    store out0[i, j] = in0[i]
  }
  %b = loop.generic grow_b ins(in0 = %x : !small) outs(out0 : !large) {
    parallel i in 8
    parallel j in 512
    store out0[i, j] = in0[i]
  }
  %sum_a = loop.generic shrink_a ins(in0 = %a : !large) outs(out0 : !small) {
    parallel i in 8
    reduction j in 512
    init acc0 = 0
    step acc0 = add(acc0, in0[i, j])
    store out0[i] = acc0
  }
  %sum_b = loop.generic shrink_b ins(in0 = %b : !large) outs(out0 : !small) {
    parallel i in 8
    reduction j in 512
    init acc0 = 0
    step acc0 = add(acc0, in0[i, j])
    store out0[i] = acc0
  }
  return %sum_a, %sum_b : !small, !small
}
