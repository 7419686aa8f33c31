// RUN: tosa2c opt --updatable-weights --seal-weights --canonicalize --cse %s | FileCheck %s

// Sealed zeros are neither dropped nor merged, a clamp's bounds are sealed too, and indices stay open.

// CHECK: dense<[{{\[}}1, 0]]>
// CHECK: %[[ROWS:.*]] = tosa.gather
// CHECK: %[[FIRST:.*]] = "tosa.const"() <{values = dense_resource<__elided__>
// CHECK: %[[SUM:.*]] = tosa.add %[[ROWS]], %[[FIRST]]
// CHECK: %[[SECOND:.*]] = "tosa.const"() <{values = dense_resource<__elided__>
// CHECK: tosa.sub %[[SUM]], %[[SECOND]]
// CHECK: tosa.maximum
// CHECK: tosa.minimum
func.func @main(%x: tensor<1x2x1xi32>, %y: tensor<4xi8>) -> (tensor<1x2x1xi32>, tensor<4xi8>) {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
  %places = "tosa.const"() <{values = dense<[[1, 0]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %0 = tosa.gather %x, %places : (tensor<1x2x1xi32>, tensor<1x2xi32>) -> tensor<1x2x1xi32>
  %1 = tosa.add %0, %zero : (tensor<1x2x1xi32>, tensor<1x1x1xi32>) -> tensor<1x2x1xi32>
  %2 = tosa.sub %1, %zero : (tensor<1x2x1xi32>, tensor<1x1x1xi32>) -> tensor<1x2x1xi32>
  %3 = tosa.clamp %y {min_val = -128 : i8, max_val = 127 : i8} : (tensor<4xi8>) -> tensor<4xi8>
  return %2, %3 : tensor<1x2x1xi32>, tensor<4xi8>
}
