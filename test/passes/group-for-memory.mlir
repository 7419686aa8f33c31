// RUN: tosa2c opt --target=scalar --optimize=memory --group-for-memory %s | FileCheck %s
// RUN: tosa2c opt --target=scalar --group-for-memory %s | FileCheck %s --check-prefix=SPEED

// Of the 66 wide rows, only a ring of a few exists.
// CHECK: loop.group -> tensor<64xi32> {
// CHECK-NEXT: loop.generic widen<{{.*}}rate =
// CHECK: outs(out0 : tensor<{{[0-9]}}x64xi32>)
// CHECK: loop.generic smooth<{{.*}}rate = 1>
// CHECK: loop.yield

// SPEED-NOT: rate
!x = tensor<66xi32>
!wide = tensor<66x64xi32>
!y = tensor<64xi32>
func.func @main(%x: !x) -> !y {
  %0 = loop.generic widen<layer = 1> ins(in0 = %x : !x) outs(out0 : !wide) {
    parallel ih in 66
    parallel j in 64
    store out0[ih, j] = in0[ih]
  }
  %1 = loop.generic smooth<layer = 2> ins(in0 = %0 : !wide) outs(out0 : !y) {
    parallel oh in 64
    reduction kh in 3
    reduction j in 64
    init acc0 = 0
    step acc0 = add(acc0, in0[oh + kh, j])
    store out0[oh] = acc0
  }
  return %1 : !y
}
