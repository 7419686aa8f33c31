// RUN: tosa2c opt --target=x86-64-avx2 --threads=1 --group-rows %s | FileCheck %s

// The megabytes between the two become a ring of a few rows.
// CHECK: loop.group
// CHECK-NEXT: loop.generic stage<{{.*}}rate = [[RATE:[0-9]+]], lead = 2
// CHECK: outs(out0 : tensor<{{[0-9][0-9]?}}x1024xi16>)
// CHECK: loop.generic smooth<{{.*}}rate = [[RATE]]>
// CHECK: rem(
!x = tensor<1026x1024xi8>
!wide = tensor<1026x1024xi16>
!y = tensor<1024x1024xi32>
func.func @main(%x: !x) -> !y {
  %0 = loop.generic stage<layer = 1> ins(in0 = %x : !x) outs(out0 : !wide) {
    parallel ih in 1026
    parallel j in 1024
    store out0[ih, j] = in0[ih, j]
  }
  %1 = loop.generic smooth<layer = 1> ins(in0 = %0 : !wide) outs(out0 : !y) {
    parallel oh in 1024
    parallel j in 1024
    reduction kh in 3
    init acc0 = 0
    step acc0 = add(acc0, in0[oh + kh, j])
    store out0[oh, j] = acc0
  }
  return %1 : !y
}
