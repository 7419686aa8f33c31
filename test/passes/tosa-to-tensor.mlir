// RUN: tosa2c opt --tosa-to-tensor %s | FileCheck %s --implicit-check-not=const_shape

// CHECK-LABEL: @reshape_and_slice
// CHECK: loop.view %arg0
// CHECK: ins(in0 = %arg0 : tensor<12xf32>)
// CHECK: store out0[d0, d1] = in0[4 * d0 + d1 + 5]
func.func @reshape_and_slice(%x: tensor<12xf32>) -> tensor<2x2xf32> {
  %shape = tosa.const_shape {values = dense<[3, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %start = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %shape : (tensor<12xf32>, !tosa.shape<2>) -> tensor<3x4xf32>
  %1 = tosa.slice %0, %start, %size : (tensor<3x4xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// CHECK-LABEL: @concat
// CHECK: %[[EMPTY:.*]] = loop.empty
// CHECK: %[[FIRST:.*]] = loop.generic concat
// CHECK-NEXT: in1 = %[[EMPTY]]
// CHECK: store out0[d0, d1] = in0[d0, d1]
// CHECK: in1 = %[[FIRST]]
// CHECK: store out0[d0, d1 + 3] = in0[d0, d1]
func.func @concat(%a: tensor<2x3xi8>, %b: tensor<2x2xi8>) -> tensor<2x5xi8> {
  %0 = tosa.concat %a, %b {axis = 1 : i32} : (tensor<2x3xi8>, tensor<2x2xi8>) -> tensor<2x5xi8>
  return %0 : tensor<2x5xi8>
}
