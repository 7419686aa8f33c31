// RUN: tosa2c opt --canonicalize --cse --tosa-layerwise-constant-fold --tosa-reduce-transposes %s | FileCheck %s
// RUN: tosa2c opt --tosa-to-linalg-pipeline %s -o %t.mlir
// RUN: not tosa2c opt --fuse %t.mlir 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: not tosa2c compile %s -o %t 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: not tosa2c run --interpret %s 2>&1 | FileCheck %s --check-prefix=REFUSED

// REFUSED: has no values: they were elided

// Elided constants are neither folded nor taken to be equal.
// CHECK-COUNT-2: dense_resource<__elided__>
// CHECK: tosa.add
func.func @main() -> tensor<9xf32> {
  %0 = "tosa.const"() <{values = dense_resource<__elided__> : tensor<9xf32>}> : () -> tensor<9xf32>
  %1 = "tosa.const"() {value = opaque<"_", "0xDEADBEEF"> : tensor<9xf32>} : () -> tensor<9xf32>
  %2 = tosa.add %0, %1 : (tensor<9xf32>, tensor<9xf32>) -> tensor<9xf32>
  return %2 : tensor<9xf32>
}
