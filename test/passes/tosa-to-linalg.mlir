// RUN: tosa2c opt --tosa-to-linalg %s | FileCheck %s

// CHECK-LABEL: @broadcast
// CHECK: parallel d0 in 2
// CHECK-NEXT: parallel d1 in 3
// CHECK-NEXT: store out0[d0, d1] = round_f16(add(in0[d0, d1], in1[d0, 0]))
func.func @broadcast(%a: tensor<2x3xf16>, %b: tensor<2x1xf16>) -> tensor<2x3xf16> {
  %0 = tosa.add %a, %b : (tensor<2x3xf16>, tensor<2x1xf16>) -> tensor<2x3xf16>
  return %0 : tensor<2x3xf16>
}

// CHECK-LABEL: @reduce
// CHECK: reduction k in 3
// CHECK-NEXT: init acc0 = 0x7FC00000 : f32
// CHECK-NEXT: step acc0 = maxnum(acc0, in0[d0, k, d2])
// CHECK-NEXT: store out0[d0, 0, d2] = acc0
func.func @reduce(%x: tensor<2x3x4xf32>) -> tensor<2x1x4xf32> {
  %0 = tosa.reduce_max %x {axis = 1 : i32, nan_mode = IGNORE} : (tensor<2x3x4xf32>) -> tensor<2x1x4xf32>
  return %0 : tensor<2x1x4xf32>
}

// CHECK-LABEL: @gather
// CHECK: store out0[0, w, c] = in1[(mul(check_index(in0[0, w], 5), 4)) + c]
func.func @gather(%x: tensor<1x5x4xi8>, %k: tensor<1x2xi32>) -> tensor<1x2x4xi8> {
  %0 = tosa.gather %x, %k : (tensor<1x5x4xi8>, tensor<1x2xi32>) -> tensor<1x2x4xi8>
  return %0 : tensor<1x2x4xi8>
}

// CHECK-LABEL: @leaves_other_shares
// CHECK-NEXT: tosa.transpose
func.func @leaves_other_shares(%x: tensor<2x3xi8>) -> tensor<3x2xi8> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xi8>) -> tensor<3x2xi8>
  return %0 : tensor<3x2xi8>
}
