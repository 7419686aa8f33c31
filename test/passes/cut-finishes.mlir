// RUN: tosa2c opt --target=x86-64-avx2 --tosa-to-linalg-pipeline --fuse --cut-finishes %s | FileCheck %s
// RUN: tosa2c opt --target=cortex-m55 --tosa-to-linalg-pipeline --fuse --cut-finishes %s | FileCheck %s --check-prefix=SMALL

!x = tensor<512x4xf32>
!y = tensor<512x1xf32>

// SMALL-NOT: loop.generic finish

// CHECK-LABEL: @a_long_function_gets_its_own_loop
// CHECK: loop.generic reduce_sum
// CHECK: store out0[{{.*}}] = acc0
// CHECK: loop.generic finish
func.func @a_long_function_gets_its_own_loop(%x: !x) -> !y {
  %0 = tosa.reduce_sum %x {axis = 1 : i32} : (!x) -> !y
  %1 = tosa.sigmoid %0 : (!y) -> !y
  return %1 : !y
}

// CHECK-LABEL: @a_short_one_stays
// CHECK-NOT: loop.generic finish
func.func @a_short_one_stays(%x: !x) -> !y {
  %0 = tosa.reduce_sum %x {axis = 1 : i32} : (!x) -> !y
  %1 = tosa.reciprocal %0 : (!y) -> !y
  return %1 : !y
}
