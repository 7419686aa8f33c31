// RUN: tosa2c opt --target=x86-64-avx2 --pad-in-place %s | FileCheck %s
// RUN: tosa2c opt --target=cortex-m4 --pad-in-place %s | FileCheck %s --check-prefix=SMALL

!x = tensor<6xi8>
!t = tensor<6x4xi8>
!padded = tensor<9x4xi8>

// SMALL-NOT: loop.empty

// CHECK-LABEL: @the_producer_stores_inside_the_border
// CHECK: loop.empty
// CHECK: loop.generic spread
// CHECK: store out0[y + 2, c] = in0[y]
// CHECK: loop.generic stage
// CHECK: store out0[y, c] = within(y - 2 in 6, in0[y, c], 5)
func.func @the_producer_stores_inside_the_border(%x: !x) -> !padded {
  %0 = loop.generic spread ins(in0 = %x : !x) outs(out0 : !t) {
    parallel y in 6
    parallel c in 4
    store out0[y, c] = in0[y]
  }
  %1 = loop.generic stage ins(in0 = %0 : !t) outs(out0 : !padded) {
    parallel y in 9
    parallel c in 4
    store out0[y, c] = within(y - 2 in 6, in0[y - 2, c], 5)
  }
  return %1 : !padded
}

// CHECK-LABEL: @a_second_reader_needs_the_plain_tensor
// CHECK-NOT: loop.empty
func.func @a_second_reader_needs_the_plain_tensor(%x: !x) -> (!padded, !t) {
  %0 = loop.generic spread ins(in0 = %x : !x) outs(out0 : !t) {
    parallel y in 6
    parallel c in 4
    store out0[y, c] = in0[y]
  }
  %1 = loop.generic stage ins(in0 = %0 : !t) outs(out0 : !padded) {
    parallel y in 9
    parallel c in 4
    store out0[y, c] = within(y - 2 in 6, in0[y - 2, c], 5)
  }
  return %1, %0 : !padded, !t
}

// CHECK-LABEL: @a_copy_that_also_crops_stays
// CHECK-NOT: loop.empty
func.func @a_copy_that_also_crops_stays(%x: !x) -> !padded {
  %0 = loop.generic spread ins(in0 = %x : !x) outs(out0 : !t) {
    parallel y in 6
    parallel c in 4
    store out0[y, c] = in0[y]
  }
  %1 = loop.generic stage ins(in0 = %0 : !t) outs(out0 : !padded) {
    parallel y in 9
    parallel c in 4
    store out0[y, c] = within(y - 4 in 6, in0[y - 4, c], 5)
  }
  return %1 : !padded
}
