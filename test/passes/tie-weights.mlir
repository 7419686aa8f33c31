// The gather reads rows in the order of the product's panels, so the two constants become equal.
// RUN: tosa2c opt %s --isolate --tosa-to-linalg-pipeline --fuse --stage-operands --tie-weights \
// RUN:   --schedule-loops --pack-weights --target=x86-64-sse2 | FileCheck %s

// CHECK: func.func @main
// CHECK-SAME: tosa2c.shares_weights
// CHECK: {tosa2c.role = "rows"} dense<[[PANELS:.*]]> : tensor<16xf32>
// CHECK: {tosa2c.role = "weights"} dense<[[PANELS]]> : tensor<16xf32>
func.func @main(%ids: tensor<1x1xi32>) -> tensor<1x1x8xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %table = "tosa.const"() <{values = dense<[[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0], [7.0, 8.0], [9.0, 10.0], [11.0, 12.0], [13.0, 14.0], [15.0, 16.0]]]> : tensor<1x8x2xf32>}> : () -> tensor<1x8x2xf32>
  %columns = "tosa.const"() <{values = dense<[[[1.0, 3.0, 5.0, 7.0, 9.0, 11.0, 13.0, 15.0], [2.0, 4.0, 6.0, 8.0, 10.0, 12.0, 14.0, 16.0]]]> : tensor<1x2x8xf32>}> : () -> tensor<1x2x8xf32>
  %row = tosa.gather %table, %ids : (tensor<1x8x2xf32>, tensor<1x1xi32>) -> tensor<1x1x2xf32>
  %scores = tosa.matmul %row, %columns, %zero, %zero : (tensor<1x1x2xf32>, tensor<1x2x8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x8xf32>
  return %scores : tensor<1x1x8xf32>
}
