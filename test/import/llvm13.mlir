// The forms of LLVM 13 to 15.
// RUN: tosa2c opt %s | FileCheck %s

// CHECK-LABEL: func.func @generic(%arg0: tensor<2xi32>) -> tensor<2xi32>
// CHECK: tosa.intdiv %arg0, %arg0
// CHECK: tosa.reduce_product {{.*}} {axis = 0 : i32}
// CHECK: tosa.custom {{.*}} {domain_name = "", implementation_attrs = "", operator_name = "mine"}
"func"() ( {
^bb0(%x: tensor<2xi32>):
  %0 = "tosa.div"(%x, %x) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %1 = "tosa.reduce_prod"(%0) {axis = 0 : i64} : (tensor<2xi32>) -> tensor<1xi32>
  %2 = "tosa.custom"(%1) {identifier = "mine"} : (tensor<1xi32>) -> tensor<2xi32>
  "std.return"(%2) : (tensor<2xi32>) -> ()
}) {sym_name = "generic", type = (tensor<2xi32>) -> tensor<2xi32>} : () -> ()

// CHECK-LABEL: @relu
// CHECK: tosa.clamp %arg0 {max_val = 127 : i8, min_val = 0 : i8}
// CHECK: tosa.clamp %arg1 {max_val = 6.000000e+00 : f32, min_val = 0.000000e+00 : f32}
func @relu(%i: tensor<2xi8>, %f: tensor<2xf32>) {
  %0 = "tosa.reluN"(%i) {max_fp = 0.0 : f32, max_int = 2147483647 : i64} : (tensor<2xi8>) -> tensor<2xi8>
  %1 = "tosa.reluN"(%f) {max_fp = 6.0 : f32, max_int = 1 : i64} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// A list marks the op as old, so the remainder of its stride is mended.
// CHECK-LABEL: @remainder
// CHECK: tosa.slice {{.*}} -> tensor<1x5x5x1xi8>
// CHECK: tosa.max_pool2d {{.*}} {kernel = array<i64: 3, 3>,
func @remainder(%x: tensor<1x6x6x1xi8>) {
  %0 = "tosa.max_pool2d"(%x) {kernel = [3, 3], pad = [0, 0, 0, 0], stride = [2, 2]} : (tensor<1x6x6x1xi8>) -> tensor<1x2x2x1xi8>
  return
}

// The taps reach 7x7.
// CHECK-LABEL: @out_pad_crops
// CHECK: out_pad = array<i64: -1, 0, 0, -2>
// CHECK: out_pad = array<i64: -1, 0, 0, -2>
// CHECK: out_pad = array<i64: 1, 0, 0, 2>
func @out_pad_crops(%x: tensor<1x3x3x1xf32>, %w: tensor<1x3x3x1xf32>, %b: tensor<1xf32>) {
  %0 = "tosa.transpose_conv2d"(%x, %w, %b) {dilation = [1, 1], out_pad = [1, 0], out_shape = [1, 6, 5, 1], stride = [2, 2]} : (tensor<1x3x3x1xf32>, tensor<1x3x3x1xf32>, tensor<1xf32>) -> tensor<1x6x5x1xf32>
  %1 = "tosa.transpose_conv2d"(%x, %w, %b) {out_pad = [1, 0, 0, 2], out_shape = [1, 6, 5, 1], stride = [2, 2]} : (tensor<1x3x3x1xf32>, tensor<1x3x3x1xf32>, tensor<1xf32>) -> tensor<1x6x5x1xf32>
  %2 = "tosa.transpose_conv2d"(%x, %w, %b) {out_pad = [1, 0, 0, 2], out_shape = [1, 8, 9, 1], stride = [2, 2]} : (tensor<1x3x3x1xf32>, tensor<1x3x3x1xf32>, tensor<1xf32>) -> tensor<1x8x9x1xf32>
  return
}

// CHECK-LABEL: @resize
// CHECK: dense<[8, 4, 8, 6]>
// CHECK: dense<[-2, 1]>
// CHECK: dense<[2, 1]>
// CHECK: tosa.resize {{.*}} {mode = BILINEAR}
// CHECK: dense<[3, 1, 8, 6]>
// CHECK: dense<[-1, 1]>
// CHECK: dense<1> : tensor<2xindex>
// CHECK: tosa.resize {{.*}} {mode = NEAREST_NEIGHBOR}
func @resize(%i: tensor<1x3x4x1xi8>, %f: tensor<1x3x4x1xf32>) {
  %0 = "tosa.resize"(%i) {mode = "BILINEAR", offset = [-2, 1], offset_fp = [0.0 : f32, 0.0 : f32], output_size = [6, 5], shift = 3 : i32, stride = [4, 6], stride_fp = [0.0 : f32, 0.0 : f32]} : (tensor<1x3x4x1xi8>) -> tensor<1x6x5x1xi32>
  %1 = "tosa.resize"(%f) {mode = "NEAREST_NEIGHBOR", offset = [0, 0], offset_fp = [-0.333333313 : f32, 0.125 : f32], output_size = [9, 5], shift = 0 : i32, stride = [0, 0], stride_fp = [0.333333343 : f32, 0.75 : f32]} : (tensor<1x3x4x1xf32>) -> tensor<1x9x5x1xf32>
  return
}

// CHECK-LABEL: @unsigned_by_type
// CHECK: dense<128> : tensor<1xui8>
// CHECK: tosa.rescale {{.*}} {input_unsigned = true, output_unsigned = false,
func @unsigned_by_type(%x: tensor<2xui8>) {
  %0 = "tosa.rescale"(%x) {double_round = false, input_zp = 128 : i32, multiplier = [1073741824 : i32], output_zp = 0 : i32, per_channel = false, scale32 = true, shift = [30 : i32]} : (tensor<2xui8>) -> tensor<2xi8>
  return
}

// The bits are packed, and then filled up to a byte for each element.
// CHECK-LABEL: @booleans
// CHECK: dense<[true, false, false, false, false, false, false, false, true]>
func @booleans() {
  %0 = "tosa.const"() {value = dense<"0x010100000000000000"> : tensor<9xi1>} : () -> tensor<9xi1>
  return
}
