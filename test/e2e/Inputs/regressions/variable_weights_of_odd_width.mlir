// The lanes run along the sliding input, so its words must end in zeros where the kernel ends.
// FLAG: --target=x86-64-avx2
// FLAG: --cflags=-DTOSA2C_EMULATE
func.func @main(%x: tensor<6x1x9x1xi8>, %w: tensor<1x3x1x1xi8>) -> tensor<6x1x7x1xi32> {
  %bias = "tosa.const"() <{values = dense<5> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.depthwise_conv2d %x, %w, %bias, %zero, %zero {pad = array<i64: 0, 0, 0, 0>, dilation = array<i64: 1, 1>, stride = array<i64: 1, 1>, acc_type = i32} : (tensor<6x1x9x1xi8>, tensor<1x3x1x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<6x1x7x1xi32>
  return %0 : tensor<6x1x7x1xi32>
}
