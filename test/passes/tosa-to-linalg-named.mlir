// RUN: tosa2c opt --tosa-to-linalg-named %s | FileCheck %s

// CHECK-LABEL: @padding_reads_as_the_zero_point
// CHECK: parallel oh in 3
// CHECK-NEXT: parallel oc in 4
// CHECK-NEXT: reduction kh in 3
// CHECK-NEXT: reduction ic in 3
// CHECK-NEXT: init acc0 = 0
// CHECK-NEXT: step acc0 = mac(acc0, add(within(2 * oh + kh - 1 in 5, in0[0, 2 * oh + kh - 1, 0, ic], -7), 7), in1[oc, kh, 0, ic])
// CHECK-NEXT: store out0[0, oh, 0, oc] = add(acc0, in2[oc])
func.func @padding_reads_as_the_zero_point(%x: tensor<1x5x1x3xi8>, %w: tensor<4x3x1x3xi8>, %b: tensor<4xi32>) -> tensor<1x3x1x4xi32> {
  %zp = "tosa.const"() <{values = dense<-7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.conv2d %x, %w, %b, %zp, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>} : (tensor<1x5x1x3xi8>, tensor<4x3x1x3xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x1x4xi32>
  return %0 : tensor<1x3x1x4xi32>
}

// CHECK-LABEL: @a_convolution_for_each_phase
// CHECK: loop.empty
// CHECK: parallel oh in 5
// CHECK-NEXT: reduction kh in 2
// CHECK: in1[0, -2 * kh + 2, 0, 0]
// CHECK-NEXT: store out0[0, 2 * oh, 0, 0] =
// CHECK: parallel oh in 4
// CHECK: mac(acc0, in0[0, oh, 0, 0], in1[0, 1, 0, 0])
// CHECK-NEXT: store out0[0, 2 * oh + 1, 0, 0] =
func.func @a_convolution_for_each_phase(%x: tensor<1x4x1x1xf32>, %w: tensor<1x3x1x1xf32>, %b: tensor<1xf32>) -> tensor<1x9x1x1xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.transpose_conv2d %x, %w, %b, %zero, %zero {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 1>} : (tensor<1x4x1x1xf32>, tensor<1x3x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x9x1x1xf32>
  return %0 : tensor<1x9x1x1xf32>
}
