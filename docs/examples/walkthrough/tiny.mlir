// A 1x1 convolution, a bias, a ReLU and a pool, with the transposes that PyTorch's exporter adds.
!zp = tensor<1xf32>
func.func @main(%x: tensor<1x4x2x2xf32>) -> tensor<1x2x1x8xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : !zp}> : () -> !zp
  %w = "tosa.const"() <{values = dense<[[1, -2], [3, 4], [-5, 6], [7, 8], [9, -1], [2, 3], [4, -5], [6, 7]]> : tensor<8x2xi8>}> : () -> tensor<8x2xi8>
  %bias = "tosa.const"() <{values = dense<[0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0]> : tensor<8xf32>}> : () -> tensor<8xf32>
  %filters = tosa.const_shape {values = dense<[8, 1, 1, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %channels = tosa.const_shape {values = dense<[1, 8, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %0 = tosa.cast %w : (tensor<8x2xi8>) -> tensor<8x2xf32>
  %1 = tosa.reshape %0, %filters : (tensor<8x2xf32>, !tosa.shape<4>) -> tensor<8x1x1x2xf32>
  %2 = tosa.reshape %bias, %channels : (tensor<8xf32>, !tosa.shape<4>) -> tensor<1x8x1x1xf32>
  %3 = tosa.conv2d %x, %1, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x2x2xf32>, tensor<8x1x1x2xf32>, !zp, !zp, !zp) -> tensor<1x4x2x8xf32>
  %4 = tosa.transpose %3 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x4x2x8xf32>) -> tensor<1x8x4x2xf32>
  %5 = tosa.add %4, %2 : (tensor<1x8x4x2xf32>, tensor<1x8x1x1xf32>) -> tensor<1x8x4x2xf32>
  %6 = tosa.clamp %5 {min_val = 0.0 : f32, max_val = 6.0 : f32} : (tensor<1x8x4x2xf32>) -> tensor<1x8x4x2xf32>
  %7 = tosa.transpose %6 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x8x4x2xf32>) -> tensor<1x4x2x8xf32>
  %8 = tosa.max_pool2d %7 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x2x8xf32>) -> tensor<1x2x1x8xf32>
  return %8 : tensor<1x2x1x8xf32>
}
