// Once the tile is fused, only the padding tells the input's rows apart.
// FLAG: --strategy=winograd-4
func.func @main(%row: tensor<1x1x5x2xi8>) -> tensor<1x8x5x2xi32> {
  %multiples = tosa.const_shape {values = dense<[1, 8, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %weights = "tosa.const"() {values = dense<"0x0102030405060708090A0B0C0D0E0F101112FFFEFDFCFBFAF9F8F7F6F5F4F3F2F1F0EFEE"> : tensor<2x3x3x2xi8>} : () -> tensor<2x3x3x2xi8>
  %bias = "tosa.const"() {values = dense<0> : tensor<2xi32>} : () -> tensor<2xi32>
  %zero = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %rows = tosa.tile %row, %multiples : (tensor<1x1x5x2xi8>, !tosa.shape<4>) -> tensor<1x8x5x2xi8>
  %sums = tosa.conv2d %rows, %weights, %bias, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x8x5x2xi8>, tensor<2x3x3x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x8x5x2xi32>
  return %sums : tensor<1x8x5x2xi32>
}
