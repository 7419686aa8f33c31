// RUN: tosa2c opt --target=x86-64-avx2 --split-reductions %s | FileCheck %s

// CHECK-LABEL: @along_rows
// CHECK-COUNT-2: loop.generic
// CHECK: outs(out0 : tensor<3xi32>)
func.func @along_rows(%x: tensor<3x500xi32>) -> tensor<3xi32> {
  %0 = loop.generic reduce ins(in0 = %x : tensor<3x500xi32>) outs(out0 : tensor<3xi32>) {
    parallel i in 3
    reduction k in 500
    init acc0 = 0
    step acc0 = add(acc0, in0[i, k])
    store out0[i] = acc0
  }
  return %0 : tensor<3xi32>
}

// CHECK-LABEL: @along_columns
// CHECK: loop.generic
// CHECK-NOT: loop.generic
func.func @along_columns(%x: tensor<500x64xi32>) -> tensor<64xi32> {
  %0 = loop.generic reduce ins(in0 = %x : tensor<500x64xi32>) outs(out0 : tensor<64xi32>) {
    parallel i in 64
    reduction k in 500
    init acc0 = 0
    step acc0 = add(acc0, in0[k, i])
    store out0[i] = acc0
  }
  return %0 : tensor<64xi32>
}
