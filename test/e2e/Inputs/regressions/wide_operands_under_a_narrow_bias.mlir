// The plan prices a load of weights whose type is not that of the first operand, the bias.
!x = tensor<1x3x4x5x2xi64>
!w = tensor<3x2x2x1x2xi64>
!y = tensor<1x2x2x6x3xi32>
func.func @main(%x: tensor<1x3x4x5x2xi64>, %w: tensor<3x2x2x1x2xi64>, %bias: tensor<3xi32>) -> !y {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi64>}> : () -> tensor<1xi64>
  %0 = tosa.conv3d %x, %w, %bias, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1, 1>,
      pad = array<i64: 0, 0, 0, 0, 1, 0>, stride = array<i64: 1, 2, 1>}
      : (!x, !w, tensor<3xi32>, tensor<1xi64>, tensor<1xi64>) -> !y
  return %0 : !y
}
