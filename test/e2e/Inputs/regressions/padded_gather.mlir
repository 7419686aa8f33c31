// The padding has no index, so it must not fail the gather's check, as clz(0) = 32 would.
// FLAG: --optimize=size
func.func @main(%values: tensor<1x32x1xi32>, %x: tensor<1x4xi32>) -> tensor<1x8x1xi32> {
  %zero = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %padding = tosa.const_shape {values = dense<[0, 0, 2, 2, 0, 0]> : tensor<6xindex>} : () -> !tosa.shape<6>
  %indices = tosa.clz %x : (tensor<1x4xi32>) -> tensor<1x4xi32>
  %rows = tosa.gather %values, %indices : (tensor<1x32x1xi32>, tensor<1x4xi32>) -> tensor<1x4x1xi32>
  %padded = tosa.pad %rows, %padding, %zero : (tensor<1x4x1xi32>, !tosa.shape<6>, tensor<1xi32>) -> tensor<1x8x1xi32>
  return %padded : tensor<1x8x1xi32>
}
