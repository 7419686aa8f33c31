// RUN: tosa2c opt %s --split-input-file --onnx-to-tosa | FileCheck %s
// RUN: tosa2c opt %s --split-input-file | tosa2c opt - --split-input-file --onnx-to-tosa | FileCheck %s

// CHECK-LABEL: @convolution_with_channels_last
// CHECK: %[[X:.*]] = tosa.transpose %arg0 {perms = array<i32: 0, 2, 3, 1>}
// CHECK: %[[W:.*]] = tosa.transpose %arg1 {perms = array<i32: 0, 2, 3, 1>}
// CHECK: %[[Y:.*]] = tosa.conv2d %[[X]], %[[W]], {{.*}} pad = array<i64: 1, 0, 1, 0>
// CHECK: tosa.transpose %[[Y]] {perms = array<i32: 0, 3, 1, 2>} : {{.*}} -> tensor<1x5x4x4xf32>
func.func @convolution_with_channels_last(%x: tensor<1x3x8x8xf32>, %w: tensor<5x3x3x3xf32>) -> !onnx.value {
  %y = "onnx.Conv"(%x, %w) <{auto_pad = "SAME_LOWER", strides = array<i64: 2, 2>}> : (tensor<1x3x8x8xf32>, tensor<5x3x3x3xf32>) -> !onnx.value
  return %y : !onnx.value
}

// -----

// CHECK-LABEL: @shapes_fold_away
// CHECK-NEXT: tosa.const_shape {values = dense<[2, 12]>
// CHECK-NEXT: tosa.reshape
// CHECK-NEXT: return
func.func @shapes_fold_away(%x: tensor<2x3x4xf32>) -> tensor<?x?xf32> {
  %batch = "onnx.Shape"(%x) <{end = 1 : i64}> : (tensor<2x3x4xf32>) -> !onnx.value
  %rest = "onnx.Constant"() <{value_ints = array<i64: -1>}> : () -> !onnx.value
  %shape = "onnx.Concat"(%batch, %rest) <{axis = 0 : i64}> : (!onnx.value, !onnx.value) -> !onnx.value
  %y = "onnx.Reshape"(%x, %shape) : (tensor<2x3x4xf32>, !onnx.value) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// -----

// CHECK-LABEL: @softmax_of_an_old_opset
// CHECK: tosa.reduce_max {{.*}} : (tensor<2x12xf32>) -> tensor<2x1xf32>
func.func @softmax_of_an_old_opset(%x: tensor<2x3x4xf32>) -> !onnx.value attributes {onnx.opset = 11 : i64} {
  %y = "onnx.Softmax"(%x) : (tensor<2x3x4xf32>) -> !onnx.value
  return %y : !onnx.value
}

// -----

// CHECK-LABEL: @a_function_takes_its_callers_attribute
// CHECK: dense<2.500000e-01>
// CHECK: dense<5.000000e-01>
// CHECK-NOT: func.func
func.func @a_function_takes_its_callers_attribute(%x: tensor<4xf32>) -> !onnx.value {
  %y = "onnx.call"(%x) <{slope = 0.25 : f32}> {onnx.function = @leak} : (tensor<4xf32>) -> !onnx.value
  %z = "onnx.call"(%y) {onnx.function = @leak} : (!onnx.value) -> !onnx.value
  return %z : !onnx.value
}
func.func private @leak(%x: !onnx.value) -> !onnx.value attributes {onnx.defaults = {slope = 0.5 : f32}} {
  %y = "onnx.LeakyRelu"(%x) <{alpha = {ref = "slope"}}> : (!onnx.value) -> !onnx.value
  return %y : !onnx.value
}
