// Inputs/llvm17.mlirbc is this file from LLVM 17's `mlir-opt --emit-bytecode`.
// RUN: tosa2c opt %s | FileCheck %s
// RUN: tosa2c opt %S/Inputs/llvm17.mlirbc | FileCheck %s

// CHECK-LABEL: @main
// CHECK: tosa.conv2d {{.*}} {acc_type = f32, dilation = array<i64: 1, 2>, pad = array<i64: 0, 0, 1, 1>, stride = array<i64: 1, 1>}
// CHECK: tosa.transpose_conv2d {{.*}} {acc_type = f32, out_pad = array<i64: 0, 1, -1, 0>, stride = array<i64: 2, 2>}
// CHECK: tosa.argmax {{.*}} {axis = 3 : i32}
// CHECK: tosa.custom {{.*}} {domain_name = "acme", implementation_attrs = "fast", operator_name = "mine"}
// CHECK: tosa.fft2d {{.*}} {inverse = true}
func.func @main(%x: tensor<1x2x2x1xf32>, %w: tensor<1x2x2x1xf32>, %b: tensor<1xf32>, %c: tensor<1x2x2xf32>) {
  %0 = "tosa.conv2d"(%x, %w, %b) <{dilation = array<i64: 1, 2>, pad = array<i64: 0, 0, 1, 1>, stride = array<i64: 1, 1>}> : (tensor<1x2x2x1xf32>, tensor<1x2x2x1xf32>, tensor<1xf32>) -> tensor<1x1x2x1xf32>
  %1 = "tosa.transpose_conv2d"(%x, %w, %b) <{out_pad = array<i64: 0, 1, -1, 0>, out_shape = array<i64: 1, 5, 3, 1>, stride = array<i64: 2, 2>}> : (tensor<1x2x2x1xf32>, tensor<1x2x2x1xf32>, tensor<1xf32>) -> tensor<1x5x3x1xf32>
  %2 = "tosa.argmax"(%x) <{axis = 3 : i64}> : (tensor<1x2x2x1xf32>) -> tensor<1x2x2xi32>
  %3 = "tosa.custom"(%b) <{config = "acme", identifier = "mine", implementation_attrs = "fast"}> : (tensor<1xf32>) -> tensor<1xf32>
  %4:2 = "tosa.fft2d"(%c, %c) <{inverse = true}> : (tensor<1x2x2xf32>, tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
  return
}
