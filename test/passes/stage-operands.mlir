// RUN: tosa2c opt --target=x86-64-avx2 --stage-operands %s | FileCheck %s

// The zero point of 5 leaves the loop: the sums start from -5 times each filter's weights.
// CHECK: dense<[-50, -130, 0, -20, -5, -5, -5, -5]> : tensor<8xi32>
// CHECK: loop.generic dense
// CHECK: step acc0 = dot(
!x = tensor<64x4xi8>
func.func @main(%x: !x) -> tensor<64x8xi32> {
  %w = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8], [127, -127, 0, 0], [1, 1, 1, 1], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]> : tensor<8x4xi8>
  %0 = loop.generic dense<layer = 1> ins(in0 = %x : !x, in1 = %w : tensor<8x4xi8>) outs(out0 : tensor<64x8xi32>) {
    parallel m in 64
    parallel n in 8
    reduction k in 4
    init acc0 = 0
    step acc0 = mac(acc0, add(in0[m, k], -5), in1[n, k])
    store out0[m, n] = acc0
  }
  return %0 : tensor<64x8xi32>
}
