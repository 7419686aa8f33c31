// RUN: tosa2c opt --tosa-to-linalg-pipeline --fuse --narrow-ranges --cut-finishes --target=x86-64-avx2 %s | FileCheck %s --check-prefixes=CHECK,SHUFFLES
// RUN: tosa2c opt --tosa-to-linalg-pipeline --fuse --narrow-ranges --cut-finishes --target=cortex-m4 %s | FileCheck %s

!table = tensor<2x100x32xf32>
!indices = tensor<2x48xi32>
!rows = tensor<2x48x32xf32>

// The two nests are one layer, since schedule files go by the layers' numbers.
// CHECK-LABEL: @rows_become_columns
// CHECK: loop.generic {{.*}}tosa.gather + tosa.transpose", layer = [[LAYER:[0-9]+]]
// SHUFFLES: loop.generic finish{{.*}}layer = [[LAYER]]
// CHECK-NOT: loop.generic
func.func @rows_become_columns(%table: !table, %any: tensor<2x48xi8>) -> tensor<2x32x48xf32> {
  %0 = tosa.clamp %any {min_val = 0 : i8, max_val = 99 : i8} : (tensor<2x48xi8>) -> tensor<2x48xi8>
  %1 = tosa.cast %0 : (tensor<2x48xi8>) -> !indices
  %2 = tosa.gather %table, %1 : (!table, !indices) -> !rows
  %3 = tosa.transpose %2 {perms = array<i32: 0, 2, 1>} : (!rows) -> tensor<2x32x48xf32>
  return %3 : tensor<2x32x48xf32>
}

// CHECK-LABEL: @rows_stay_rows
// CHECK: tosa.gather + tosa.transpose"
// CHECK-NOT: loop.generic
func.func @rows_stay_rows(%table: !table, %any: tensor<2x48xi8>) -> tensor<48x2x32xf32> {
  %0 = tosa.clamp %any {min_val = 0 : i8, max_val = 99 : i8} : (tensor<2x48xi8>) -> tensor<2x48xi8>
  %1 = tosa.cast %0 : (tensor<2x48xi8>) -> !indices
  %2 = tosa.gather %table, %1 : (!table, !indices) -> !rows
  %3 = tosa.transpose %2 {perms = array<i32: 1, 0, 2>} : (!rows) -> tensor<48x2x32xf32>
  return %3 : tensor<48x2x32xf32>
}
