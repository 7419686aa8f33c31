// The forms of TensorFlow's converter. Inputs/llvm19.mlirbc is this file from LLVM 19's
// `mlir-opt --emit-bytecode`.
// RUN: tosa2c opt %s | FileCheck %s
// RUN: tosa2c opt %S/Inputs/llvm19.mlirbc | FileCheck %s

// CHECK-LABEL: @quantized
// CHECK: %[[IZP:.*]] = "tosa.const"() <{values = dense<-7> : tensor<1xi8>}>
// CHECK: %[[WZP:.*]] = "tosa.const"() <{values = dense<3> : tensor<1xi8>}>
// CHECK: tosa.conv2d %arg0, %arg1, %arg2, %[[IZP]], %[[WZP]] {acc_type = i32,
// CHECK: dense<[1073741824, 0]> : tensor<2xi32>
// CHECK: dense<[38, 62]> : tensor<2xi8>
// CHECK: dense<0> : tensor<1xi32>
// CHECK: dense<-20> : tensor<1xi8>
// CHECK: tosa.rescale {{.*}} per_channel = true, rounding_mode = DOUBLE_ROUND, scale32 = true}
// CHECK: tosa.clamp {{.*}} {max_val = 127 : i8, min_val = -20 : i8}
// CHECK: dense<-20> : tensor<1xi8>
// CHECK: dense<5> : tensor<1xi8>
// CHECK: tosa.avg_pool2d
func.func @quantized(%x: tensor<?x2x2x1xi8>, %w: tensor<2x1x1x1xi8>, %b: tensor<2xi32>) {
  %0 = tosa.conv2d %x, %w, %b {dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, quantization_info = #tosa.conv_quant<input_zp = -7, weight_zp = 3>, stride = array<i64: 1, 1>} : (tensor<?x2x2x1xi8>, tensor<2x1x1x1xi8>, tensor<2xi32>) -> tensor<?x2x2x2xi32>
  %1 = tosa.rescale %0 {double_round = true, input_zp = 0 : i32, multiplier = array<i32: 1073741824, 1073741824>, output_zp = -20 : i32, per_channel = true, scale32 = true, shift = array<i8: 38, 70>} : (tensor<?x2x2x2xi32>) -> tensor<?x2x2x2xi8>
  %2 = tosa.clamp %1 {max_fp = 1.0 : f32, max_int = 2147483647 : i64, min_fp = 0.0 : f32, min_int = -20 : i64} : (tensor<?x2x2x2xi8>) -> tensor<?x2x2x2xi8>
  %3 = tosa.avg_pool2d %2 {acc_type = i32, kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, quantization_info = #tosa.unary_quant<input_zp = -20, output_zp = 5>, stride = array<i64: 1, 1>} : (tensor<?x2x2x2xi8>) -> tensor<?x1x1x2xi8>
  return
}

// CHECK-LABEL: @fully_connected
// CHECK: tosa.reshape %arg0, {{.*}} -> tensor<?x1x1x3xi8>
// CHECK: tosa.reshape %arg1, {{.*}} -> tensor<2x1x1x3xi8>
// CHECK: dense<4> : tensor<1xi8>
// CHECK: tosa.conv2d
// CHECK: tosa.reshape {{.*}} -> tensor<?x2xi32>
func.func @fully_connected(%x: tensor<?x3xi8>, %w: tensor<2x3xi8>, %b: tensor<2xi32>) -> tensor<?x2xi32> {
  %0 = tosa.fully_connected %x, %w, %b {quantization_info = #tosa.conv_quant<input_zp = 4, weight_zp = 0>} : (tensor<?x3xi8>, tensor<2x3xi8>, tensor<2xi32>) -> tensor<?x2xi32>
  return %0 : tensor<?x2xi32>
}

// The value of a pad is its own, else the zero point, else 0. No constant of i64 is left.
// CHECK-LABEL: @pad
// CHECK-NOT: xi64>
// CHECK: dense<[1, 2]> : tensor<2xindex>
// CHECK: %[[OWN:.*]] = "tosa.const"() <{values = dense<9> : tensor<1xi8>}>
// CHECK: tosa.pad %arg0, %{{.*}}, %[[OWN]] :
// CHECK: %[[ZP:.*]] = "tosa.const"() <{values = dense<-7> : tensor<1xi8>}>
// CHECK: tosa.pad %arg0, %{{.*}}, %[[ZP]] :
// CHECK: %[[ZERO:.*]] = "tosa.const"() <{values = dense<0> : tensor<1xi8>}>
// CHECK: tosa.pad %arg0, %{{.*}}, %[[ZERO]] :
func.func @pad(%x: tensor<2xi8>) {
  %amounts = "tosa.const"() <{value = dense<[[1, 2]]> : tensor<1x2xi64>}> : () -> tensor<1x2xi64>
  %nine = "tosa.const"() <{value = dense<9> : tensor<i8>}> : () -> tensor<i8>
  %0 = tosa.pad %x, %amounts, %nine {quantization_info = #tosa.pad_quant<input_zp = -7>} : (tensor<2xi8>, tensor<1x2xi64>, tensor<i8>) -> tensor<5xi8>
  %1 = tosa.pad %x, %amounts {quantization_info = #tosa.pad_quant<input_zp = -7>} : (tensor<2xi8>, tensor<1x2xi64>) -> tensor<5xi8>
  %2 = tosa.pad %x, %amounts : (tensor<2xi8>, tensor<1x2xi64>) -> tensor<5xi8>
  return
}

// CHECK-LABEL: @layout
// CHECK: tosa.transpose %arg0 {perms = array<i32: 1, 0>}
// CHECK: dense<[1, 0]> : tensor<2xindex>
// CHECK: dense<[3, 2]> : tensor<2xindex>
// CHECK: tosa.slice
// CHECK: dense<[2, 1]> : tensor<2xindex>
// CHECK: tosa.tile
// CHECK: dense<[-1, 3]> : tensor<2xindex>
// CHECK: tosa.reshape
func.func @layout(%x: tensor<2x4xf32>) {
  %perms = "tosa.const"() <{value = dense<[1, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = tosa.transpose %x, %perms : (tensor<2x4xf32>, tensor<2xi32>) -> tensor<4x2xf32>
  %1 = tosa.slice %0 {size = array<i64: -1, 2>, start = array<i64: 1, 0>} : (tensor<4x2xf32>) -> tensor<3x2xf32>
  %2 = tosa.tile %1 {multiples = array<i64: 2, 1>} : (tensor<3x2xf32>) -> tensor<6x2xf32>
  %3 = tosa.reshape %2 {new_shape = array<i64: -1, 3>} : (tensor<6x2xf32>) -> tensor<4x3xf32>
  return
}

// CHECK-LABEL: @narrow_mul
// CHECK-DAG: tosa.reshape %arg1, {{.*}} -> tensor<1x3xi16>
// CHECK-DAG: dense<2> : tensor<1xi8>
// CHECK: tosa.mul {{.*}} -> tensor<2x3xi32>
// CHECK: tosa.cast {{.*}} -> tensor<2x3xi16>
func.func @narrow_mul(%x: tensor<2x3xi16>, %y: tensor<3xi16>) -> tensor<2x3xi16> {
  %0 = tosa.mul %x, %y {shift = 2 : i8} : (tensor<2x3xi16>, tensor<3xi16>) -> tensor<2x3xi16>
  return %0 : tensor<2x3xi16>
}

// CHECK: tosa.variable @sum : tensor<2xi32>
// CHECK-LABEL: @state
// CHECK: tosa.variable_read @sum
// CHECK: tosa.intdiv
// CHECK: tosa.apply_scale {{.*}} {rounding_mode = DOUBLE_ROUND}
// CHECK: tosa.variable_write @sum
func.func @state(%x: tensor<2xi32>, %shift: tensor<2xi8>) {
  tosa.variable @sum : tensor<2xi32>
  %0 = tosa.variable.read @sum : tensor<2xi32>
  %1 = tosa.int_div %0, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %2 = tosa.apply_scale %1, %x, %shift {double_round = true} : (tensor<2xi32>, tensor<2xi32>, tensor<2xi8>) -> tensor<2xi32>
  tosa.variable.write @sum, %2 : tensor<2xi32>
  return
}
