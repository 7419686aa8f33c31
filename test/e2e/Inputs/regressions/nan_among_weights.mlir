// Weights that hold a NaN are written as bytes.
// FLAG: --cflags=-Wall -Wextra -pedantic -Werror
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %w = "tosa.const"() <{values = dense<[1.5, 0x7FC00000, 0xFF800000]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %0 = tosa.add %x, %w : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
