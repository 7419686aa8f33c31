// Only the second result of a generic has readers.
func.func @main(%x: tensor<1x4x8xf32>) -> tensor<1x4x1xf32> {
  %real, %imag = tosa.rfft2d %x : (tensor<1x4x8xf32>) -> (tensor<1x4x5xf32>, tensor<1x4x5xf32>)
  %0 = tosa.reduce_sum %imag {axis = 2 : i32} : (tensor<1x4x5xf32>) -> tensor<1x4x1xf32>
  return %0 : tensor<1x4x1xf32>
}
