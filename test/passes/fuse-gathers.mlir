// RUN: tosa2c opt --tosa-to-linalg-pipeline --fuse --target=x86-64-avx2 %s | FileCheck %s --check-prefixes=CHECK,SHUFFLES
// RUN: tosa2c opt --tosa-to-linalg-pipeline --fuse --target=cortex-m4 %s | FileCheck %s --check-prefixes=CHECK,SCALAR

!table = tensor<1x100x32xf32>
!indices = tensor<1x48xi32>

// CHECK-LABEL: @rows_become_columns
// SHUFFLES: sources = "tosa.gather"
// SHUFFLES: sources = "tosa.transpose"
// SCALAR: sources = "tosa.gather + tosa.transpose"
func.func @rows_become_columns(%table: !table, %indices: !indices) -> tensor<1x32x48xf32> {
  %0 = tosa.gather %table, %indices : (!table, !indices) -> tensor<1x48x32xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 0, 2, 1>} : (tensor<1x48x32xf32>) -> tensor<1x32x48xf32>
  return %1 : tensor<1x32x48xf32>
}

// CHECK-LABEL: @rows_stay_rows
// CHECK: sources = "tosa.gather + tosa.transpose"
func.func @rows_stay_rows(%table: tensor<2x100x32xf32>, %indices: tensor<2x48xi32>) -> tensor<48x2x32xf32> {
  %0 = tosa.gather %table, %indices : (tensor<2x100x32xf32>, tensor<2x48xi32>) -> tensor<2x48x32xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0, 2>} : (tensor<2x48x32xf32>) -> tensor<48x2x32xf32>
  return %1 : tensor<48x2x32xf32>
}
