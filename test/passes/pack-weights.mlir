// RUN: tosa2c opt --target=x86-64-avx2 --pack-weights %s | FileCheck %s
// RUN: tosa2c opt --target=x86-64-avx2 --pack-weights --no-packing %s | FileCheck %s --check-prefix=KEPT

// CHECK: {tosa2c.role = "weights"} dense<[1, 3, 5, 7, 2, 4, 6, 8]>
// CHECK: step acc0 = mac(acc0, in0[k], in1[4 * k + n]
// KEPT: step acc0 = mac(acc0, in0[k], in1[n, k]
func.func @main(%x: tensor<2xi32>) -> tensor<4xi32> {
  %w = arith.constant dense<[[1, 2], [3, 4], [5, 6], [7, 8]]> : tensor<4x2xi32>
  %0 = loop.generic dense<scheduled> ins(in0 = %x : tensor<2xi32>, in1 = %w : tensor<4x2xi32>) outs(out0 : tensor<4xi32>) {
    reduction k in 2
    parallel n in 4<mark = lane>
    init acc0 = 0
    step acc0 = mac(acc0, in0[k], in1[n, k])
    store out0[n] = acc0
  }
  return %0 : tensor<4xi32>
}
