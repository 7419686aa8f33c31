// RUN: tosa2c opt --target=x86-64-avx2 --split-input-file --verify-diagnostics --generate-loops %s | FileCheck %s

// The remainder is peeled, so the loop has full vectors only.
// CHECK-LABEL: @remainder
// CHECK: for [[I:[a-z_]+]] = 0 to 4 {
// CHECK-NEXT: store out[8 * [[I]]]<lanes = 8, stride = 1> = neg(in[8 * [[I]]]<lanes = 8, stride = 1>)
// CHECK: store out[32]<lanes = 3, stride = 1> = neg(in[32]<lanes = 3, stride = 1>)
!b = memref<35xf32>
func.func @remainder(%x: !b, %y: !b) {
  loop.generic negate<scheduled> ins(in0 = %x : !b, in1 = %y : !b) outs(out0 = in1 : !b) {
    parallel i in 5<step = 8, limit = 35>
    parallel i.1 in 8<mark = lane, origin = 0, limit = 35>
    store out0[8 * i + i.1] = neg(in0[8 * i + i.1])
  }
  return
}

// So are borders, and no guard is left.
// CHECK-LABEL: @border
// CHECK-NOT: when(
// CHECK: store out[0] = 0.000000e+00 : f32
// CHECK: for i = 1 to 35 {
// CHECK-NEXT: store out[i] = neg(in[i - 1])
func.func @border(%x: !b, %y: !b) {
  loop.generic shift<scheduled> ins(in0 = %x : !b, in1 = %y : !b) outs(out0 = in1 : !b) {
    parallel i in 35
    store out0[i] = within(i - 1 in 35, neg(in0[i - 1]), 0.0 : f32)
  }
  return
}

// -----

func.func @too_early() -> tensor<i32> {
  // expected-error@+1 {{run --schedule-loops and --bufferize first}}
  %0 = loop.generic fill ins() outs(out0 : tensor<i32>) {
    store out0[0] = 1
  }
  return %0 : tensor<i32>
}
