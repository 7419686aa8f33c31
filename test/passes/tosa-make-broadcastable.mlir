// RUN: tosa2c opt --tosa-make-broadcastable %s | FileCheck %s

// CHECK-LABEL: @each_operand
// CHECK: %[[C:.*]] = tosa.reshape %arg0, {{.*}} -> tensor<1x1x1xi1>
// CHECK: tosa.const_shape {values = dense<[1, -1, 4]>
// CHECK: %[[B:.*]] = tosa.reshape %arg2, {{.*}} -> tensor<1x?x4xf32>
// CHECK: tosa.select %[[C]], %arg1, %[[B]]
func.func @each_operand(%c: tensor<i1>, %a: tensor<2x3x4xf32>, %b: tensor<?x4xf32>) -> tensor<2x3x4xf32> {
  %0 = tosa.select %c, %a, %b : (tensor<i1>, tensor<2x3x4xf32>, tensor<?x4xf32>) -> tensor<2x3x4xf32>
  return %0 : tensor<2x3x4xf32>
}

// CHECK-LABEL: @constant
// CHECK: dense<{{\[\[}}1, 2]]> : tensor<1x2xi32>
// CHECK: tosa.mul {{.*}} : (tensor<3x2xi32>, tensor<1x2xi32>, tensor<1xi8>)
func.func @constant(%a: tensor<3x2xi32>, %shift: tensor<1xi8>) -> tensor<3x2xi32> {
  %b = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = tosa.mul %a, %b, %shift : (tensor<3x2xi32>, tensor<2xi32>, tensor<1xi8>) -> tensor<3x2xi32>
  return %0 : tensor<3x2xi32>
}

// CHECK-LABEL: @unranked
// CHECK-NEXT: tosa.add %arg0, %arg1
func.func @unranked(%a: tensor<*xf32>, %b: tensor<2xf32>) -> tensor<*xf32> {
  %0 = tosa.add %a, %b : (tensor<*xf32>, tensor<2xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
