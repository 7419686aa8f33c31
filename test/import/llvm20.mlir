// Inputs/llvm20.mlirbc is this file from LLVM 20's `mlir-opt --emit-bytecode`.
// RUN: tosa2c opt %s | FileCheck %s
// RUN: tosa2c opt %S/Inputs/llvm20.mlirbc | FileCheck %s

// CHECK-LABEL: @main
// CHECK: tosa.maximum %arg0, %arg0 {nan_mode = IGNORE}
// CHECK: tosa.clamp {{.*}} {max_val = 6.000000e+00 : f32, min_val = -1.000000e+00 : f32, nan_mode = IGNORE}
// CHECK: %[[SHIFT:.*]] = "tosa.const"() <{values = dense<0> : tensor<1xi8>}>
// CHECK: tosa.mul %arg0, %arg0, %[[SHIFT]]
// CHECK: dense<[4, 1, 4, 1]>
// CHECK: tosa.resize {{.*}} {mode = BILINEAR}
// CHECK: dense<16384> : tensor<1xi16>
// CHECK: dense<-128> : tensor<1xi8>
// CHECK: tosa.rescale {{.*}} {input_unsigned = true, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = false}
func.func @main(%x: tensor<1x2x2x1xf32>, %u: tensor<2xi8>) {
  %0 = tosa.maximum %x, %x {nan_mode = "IGNORE"} : (tensor<1x2x2x1xf32>, tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  %1 = tosa.clamp %x {max_fp = 6.0 : f32, max_int = 0 : i64, min_fp = -1.0 : f32, min_int = 0 : i64, nan_mode = "IGNORE"} : (tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  %2 = tosa.mul %x, %x : (tensor<1x2x2x1xf32>, tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  %3 = tosa.resize %x {border = array<i64: 0, 0>, mode = "BILINEAR", offset = array<i64: 0, 0>, scale = array<i64: 4, 1, 4, 1>} : (tensor<1x2x2x1xf32>) -> tensor<1x5x5x1xf32>
  %4 = tosa.rescale %u {double_round = false, input_unsigned = true, input_zp = 128 : i32, multiplier = array<i32: 16384>, output_zp = 0 : i32, per_channel = false, scale32 = false, shift = array<i8: 14>} : (tensor<2xi8>) -> tensor<2xi8>
  return
}
