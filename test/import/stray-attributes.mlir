// RUN: tosa2c opt --verify-diagnostics %s | FileCheck %s
// RUN: tosa2c opt --tosa-to-linalg-named %s | FileCheck %s --check-prefix=LOWERED

// An attribute of another operator must not change a result. Any other is carried along.
// CHECK: tosa.abs %arg0 {name = "kept", tag = 1 : i64} :
// CHECK: tosa.max_pool2d %0 {kernel = array<i64: 2, 2>, pad
// LOWERED: in0[0, oh + kh, ow + kw, 0]
func.func @main(%x: tensor<1x4x4x1xf32>) -> tensor<1x3x3x1xf32> {
  // expected-note@+1 {{'tosa.abs' op takes no attribute 'nan_mode', so it is ignored}}
  %0 = tosa.abs %x {nan_mode = 3, name = "kept", tag = 1} : (tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xf32>
  // expected-note@+1 {{'tosa.max_pool2d' op takes no attribute 'dilation', so it is ignored}}
  %1 = tosa.max_pool2d %0 {dilation = array<i64: 2, 2>, kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x1xf32>) -> tensor<1x3x3x1xf32>
  return %1 : tensor<1x3x3x1xf32>
}
