// RUN: tosa2c opt --target=x86-64-avx2 --threads=4 --schedule-loops %s | FileCheck %s
// RUN: tosa2c opt --target=x86-64-avx2 --threads=1 --no-vectors --schedule-loops %s \
// RUN:   | FileCheck %s --check-prefix=PLAIN --implicit-check-not=threaded --implicit-check-not='mark = lane'

// CHECK: loop.generic matmul<{{.*}}scheduled, threaded
// CHECK: parallel {{.*}}mark = band
// CHECK: reduction k
// CHECK: parallel n{{[.0-9]*}} in 8<mark = lane
// PLAIN: loop.generic matmul<{{.*}}scheduled
!t = tensor<250x250xf32>
func.func @large(%a: !t, %b: !t) -> !t {
  %0 = loop.generic matmul<layer = 1> ins(in0 = %a : !t, in1 = %b : !t) outs(out0 : !t) {
    parallel m in 250
    parallel n in 250
    reduction k in 250
    init acc0 = 0.0 : f32
    step acc0 = mac(acc0, in0[m, k], in1[k, n])
    store out0[m, n] = acc0
  }
  return %0 : !t
}

// CHECK-LABEL: @too_small_for_threads
// CHECK-NOT: threaded
// CHECK: mark = lane
func.func @too_small_for_threads(%a: tensor<64xf32>) -> tensor<64xf32> {
  %0 = loop.generic negate<layer = 1> ins(in0 = %a : tensor<64xf32>) outs(out0 : tensor<64xf32>) {
    parallel i in 64
    store out0[i] = neg(in0[i])
  }
  return %0 : tensor<64xf32>
}
