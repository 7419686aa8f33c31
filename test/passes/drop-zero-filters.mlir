// RUN: tosa2c opt --drop-zero-filters %s | FileCheck %s
// RUN: tosa2c opt --drop-zero-filters --keep-zero-filters %s | FileCheck %s --check-prefix=KEPT

!zp = tensor<1xi8>
!x = tensor<1x4x4x1xi8>
!sums = tensor<1x4x4x3xi32>
!y = tensor<1x4x4x3xi8>
!out = tensor<1x4x4x1xi32>

// The second channel is always 5, and the third has no weight in the end.
// CHECK: tosa.conv2d {{.*}} -> tensor<1x4x4x1xi32>
// CHECK: tosa.rescale {{.*}} -> tensor<1x4x4x1xi8>
// CHECK: dense<2> : tensor<1x1x1x1xi8>
// CHECK: dense<115> : tensor<1xi32>
// KEPT: tosa.conv2d {{.*}} -> tensor<1x4x4x3xi32>
func.func @main(%x: !x) -> !out {
  %zero = "tosa.const"() <{values = dense<0> : !zp}> : () -> !zp
  %zero32 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %w0 = "tosa.const"() <{values = dense<[[[[1]]], [[[0]]], [[[4]]]]> : tensor<3x1x1x1xi8>}> : () -> tensor<3x1x1x1xi8>
  %b0 = "tosa.const"() <{values = dense<[0, 10, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %half = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<31> : !zp}> : () -> !zp
  %w1 = "tosa.const"() <{values = dense<[[[[2, 3, 0]]]]> : tensor<1x1x1x3xi8>}> : () -> tensor<1x1x1x3xi8>
  %b1 = "tosa.const"() <{values = dense<100> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.conv2d %x, %w0, %b0, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!x, tensor<3x1x1x1xi8>, tensor<3xi32>, !zp, !zp) -> !sums
  %1 = tosa.rescale %0, %half, %shift, %zero32, %zero {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (!sums, tensor<1xi32>, !zp, tensor<1xi32>, !zp) -> !y
  %2 = tosa.conv2d %1, %w1, %b1, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!y, tensor<1x1x1x3xi8>, tensor<1xi32>, !zp, !zp) -> !out
  return %2 : !out
}

// Without scale32 a rescale rounds once, so the second channel, just below a half, is 0.
// CHECK-LABEL: @rounds_once
// CHECK: dense<100> : tensor<1xi32>
func.func @rounds_once(%x: !x) -> !out {
  %zero = "tosa.const"() <{values = dense<0> : !zp}> : () -> !zp
  %zero32 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %w0 = "tosa.const"() <{values = dense<[[[[1]]], [[[0]]], [[[4]]]]> : tensor<3x1x1x1xi8>}> : () -> tensor<3x1x1x1xi8>
  %b0 = "tosa.const"() <{values = dense<[0, 131071, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %factor = "tosa.const"() <{values = dense<16384> : tensor<1xi16>}> : () -> tensor<1xi16>
  %shift = "tosa.const"() <{values = dense<32> : !zp}> : () -> !zp
  %w1 = "tosa.const"() <{values = dense<[[[[2, 3, 0]]]]> : tensor<1x1x1x3xi8>}> : () -> tensor<1x1x1x3xi8>
  %b1 = "tosa.const"() <{values = dense<100> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.conv2d %x, %w0, %b0, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!x, tensor<3x1x1x1xi8>, tensor<3xi32>, !zp, !zp) -> !sums
  %1 = tosa.rescale %0, %factor, %shift, %zero32, %zero {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = false} : (!sums, tensor<1xi16>, !zp, tensor<1xi32>, !zp) -> !y
  %2 = tosa.conv2d %1, %w1, %b1, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!y, tensor<1x1x1x3xi8>, tensor<1xi32>, !zp, !zp) -> !out
  return %2 : !out
}

// The average of i32 values is inexact: that of 2^30 alone is 2^30 + 1.
// CHECK-LABEL: @wide_average
// CHECK: dense<{{\[+}}2, 3{{\]+}}> : tensor<1x1x1x2xi8>
func.func @wide_average(%x: !x) -> !out {
  %zero = "tosa.const"() <{values = dense<0> : !zp}> : () -> !zp
  %zero32 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %w0 = "tosa.const"() <{values = dense<[[[[1]]], [[[0]]], [[[4]]]]> : tensor<3x1x1x1xi8>}> : () -> tensor<3x1x1x1xi8>
  %b0 = "tosa.const"() <{values = dense<[0, 1073741824, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %half = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<60> : !zp}> : () -> !zp
  %w1 = "tosa.const"() <{values = dense<[[[[2, 3, 0]]]]> : tensor<1x1x1x3xi8>}> : () -> tensor<1x1x1x3xi8>
  %b1 = "tosa.const"() <{values = dense<100> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.conv2d %x, %w0, %b0, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!x, tensor<3x1x1x1xi8>, tensor<3xi32>, !zp, !zp) -> !sums
  %mean = tosa.avg_pool2d %0, %zero32, %zero32 {acc_type = i32, kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!sums, tensor<1xi32>, tensor<1xi32>) -> !sums
  %1 = tosa.rescale %mean, %half, %shift, %zero32, %zero {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (!sums, tensor<1xi32>, !zp, tensor<1xi32>, !zp) -> !y
  %2 = tosa.conv2d %1, %w1, %b1, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!y, tensor<1x1x1x3xi8>, tensor<1xi32>, !zp, !zp) -> !out
  return %2 : !out
}
