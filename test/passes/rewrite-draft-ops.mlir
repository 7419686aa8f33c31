// RUN: tosa2c opt --split-input-file --tosa-infer-shapes --rewrite-draft-ops %s | FileCheck %s

// An operand that the whole batch shares is not copied.
// CHECK-LABEL: @shared_weights
// CHECK-NOT: tosa.tile
// CHECK: tosa.matmul {{.*}} : (tensor<1x10x3xf32>, tensor<1x3x4xf32>, {{.*}}) -> tensor<1x10x4xf32>
func.func @shared_weights(%a: tensor<2x5x3xf32>, %b: tensor<4x3xf32>, %z: tensor<1xf32>) -> tensor<*xf32> {
  %0 = tosa.matmul_t %a, %b, %z, %z : (tensor<2x5x3xf32>, tensor<4x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

// Nor is one that a group of heads shares.
// CHECK-LABEL: @grouped_heads
// CHECK-NOT: tosa.tile
// CHECK: tosa.matmul {{.*}} : (tensor<2x15x3xf32>, tensor<2x3x4xf32>,
func.func @grouped_heads(%a: tensor<2x3x5x3xf32>, %b: tensor<2x1x3x4xf32>, %z: tensor<1xf32>) -> tensor<*xf32> {
  %0 = tosa.matmul %a, %b, %z, %z : (tensor<2x3x5x3xf32>, tensor<2x1x3x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

// CHECK-LABEL: @unknown_extent
// CHECK: tosa.dim
// CHECK: tosa.assert_equal_shape
// CHECK: tosa.argmin
func.func @unknown_extent(%x: tensor<?x2xf32>) -> tensor<?xi32> {
  %n = tosa.dim %x {axis = 0 : i32} : (tensor<?x2xf32>) -> !tosa.shape<1>
  tosa.assert_equal_shape %n, %n {allow_broadcast = false} : (!tosa.shape<1>, !tosa.shape<1>) -> ()
  %0 = tosa.argmin %x {axis = 1 : i32} : (tensor<?x2xf32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// -----

// The first visit to the body takes the extent to be 1, and must not leave that behind.
// CHECK-LABEL: @growing
// CHECK: %[[N:.*]] = tosa.dim
// CHECK-NEXT: tosa.tile %{{.*}}, %[[N]] {{.*}} -> tensor<?xi8>
func.func @growing(%x: tensor<1xi8>, %pair: tensor<2xi8>, %go: tensor<i1>) {
  %0 = tosa.while_loop (%a = %x) : (tensor<1xi8>) -> tensor<?xi8> {
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%a: tensor<?xi8>):
    %n = tosa.dim %a {axis = 0 : i32} : (tensor<?xi8>) -> !tosa.shape<1>
    %1 = tosa.tile %pair, %n : (tensor<2xi8>, !tosa.shape<1>) -> tensor<?xi8>
    tosa.yield %1 : tensor<?xi8>
  }
  return
}
