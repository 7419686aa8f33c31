// RUN: tosa2c opt %s --split-input-file --tfl-to-tosa | FileCheck %s

// Arithmetic on shapes folds away once the batch is bound.
// CHECK-LABEL: func.func @flatten(%arg0: tensor<1x3x4xf32>) -> tensor<1x12xf32>
// CHECK-NEXT: tosa.const_shape {values = dense<[1, 12]>
// CHECK-NEXT: tosa.reshape %arg0
// CHECK-NEXT: return
func.func @flatten(%x: tensor<?x3x4xf32>) -> tensor<?x?xf32> {
  %zero = "tfl.const"() {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %one = "tfl.const"() {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %rest = "tfl.const"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %shape = "tfl.shape"(%x) : (tensor<?x3x4xf32>) -> tensor<3xi32>
  %batch = "tfl.strided_slice"(%shape, %zero, %one, %one) {shrink_axis_mask = 1 : i32} : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %flat = "tfl.pack"(%batch, %rest) : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
  %y = "tfl.reshape"(%x, %flat) : (tensor<?x3x4xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// -----

!in = !quant.uniform<i8:f32, 0.5:3>
!weights = !quant.uniform<i8:f32:0, {0.25, 0.125}>
!out = !quant.uniform<i8:f32, 1.0:-7>

// Scales move from the types to the ports, and the activation becomes a clamp in steps.
// CHECK-LABEL: func.func @convolution(%arg0: tensor<1x4x5x1xi8> {tosa2c.scale = 5.000000e-01 : f64, tosa2c.zero_point = 3 : i64})
// CHECK-SAME: -> (tensor<1x2x3x2xi8> {tosa2c.scale = 1.000000e+00 : f64, tosa2c.zero_point = -7 : i64})
// CHECK: tosa.conv2d %arg0, {{.*}} pad = array<i64: 0, 1, 1, 1>, stride = array<i64: 2, 2>
// CHECK: dense<[33, 34]> : tensor<2xi8>
// CHECK: tosa.rescale {{.*}} per_channel = true, rounding_mode = DOUBLE_ROUND
// CHECK: tosa.clamp {{.*}} {max_val = -1 : i8, min_val = -7 : i8}
func.func @convolution(%x: tensor<1x4x5x1x!in>) -> tensor<1x2x3x2x!out> {
  %w = "tfl.const"() {value = dense<1> : tensor<2x3x3x1xi8>} : () -> tensor<2x3x3x1x!weights>
  %none = "tfl.no_value"() : () -> none
  %y = "tfl.conv_2d"(%x, %w, %none) {padding = "SAME", stride_h = 2 : i32, stride_w = 2 : i32, fused_activation_function = "RELU6"} : (tensor<1x4x5x1x!in>, tensor<2x3x3x1x!weights>, none) -> tensor<1x2x3x2x!out>
  return %y : tensor<1x2x3x2x!out>
}

// -----

// A function of a byte is one table.
// CHECK-LABEL: func.func @logistic
// CHECK-NEXT: %[[TABLE:.*]] = "tosa.const"() {{.*}} tensor<256xi8>
// CHECK-NEXT: tosa.table %arg0, %[[TABLE]]
// CHECK-NEXT: return
func.func @logistic(%x: tensor<8x!quant.uniform<i8:f32, 0.1>>) -> tensor<8x!quant.uniform<i8:f32, 0.00390625:-128>> {
  %y = "tfl.logistic"(%x) : (tensor<8x!quant.uniform<i8:f32, 0.1>>) -> tensor<8x!quant.uniform<i8:f32, 0.00390625:-128>>
  return %y : tensor<8x!quant.uniform<i8:f32, 0.00390625:-128>>
}

// -----

// The weights of a dynamic-range model stay bytes.
// CHECK-LABEL: func.func @dynamic_range
// CHECK: %[[BYTES:.*]] = "tosa.const"() {{.*}} tensor<2x130xi8>
// CHECK: %[[FLOATS:.*]] = tosa.cast %[[BYTES]]
// CHECK: tosa.mul %[[FLOATS]], {{.*}} (tensor<2x130xf32>, tensor<2x1xf32>, tensor<1xi8>)
// CHECK: tosa.conv2d
func.func @dynamic_range(%x: tensor<1x130xf32>) -> tensor<1x2xf32> {
  %w = "tfl.const"() {value = dense<3> : tensor<2x130xi8>} : () -> tensor<2x130x!quant.uniform<i8:f32:0, {0.25, 0.125}>>
  %y = "tfl.fully_connected"(%x, %w) : (tensor<1x130xf32>, tensor<2x130x!quant.uniform<i8:f32:0, {0.25, 0.125}>>) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}

// -----

// uint8 is int8 inside the model, and itself at its edges and in a custom operator.
// CHECK-LABEL: func.func @custom(%arg0: tensor<4xui8>) -> tensor<4xui8>
// CHECK: tosa.custom {{.*}} {domain_name = "TFL", implementation_attrs = "\00\FF", operator_name = "Blur"} : (tensor<4xui8>) -> tensor<4xui8>
// CHECK: tosa.rescale {{.*}}input_unsigned = true
// CHECK: tosa.rescale {{.*}} output_unsigned = true
func.func @custom(%x: tensor<4xui8>) -> tensor<4xui8> {
  %y = "tfl.custom"(%x) {custom_code = "Blur", custom_options = "\00\FF"} : (tensor<4xui8>) -> tensor<4xui8>
  return %y : tensor<4xui8>
}

// -----

// `list[i] = item`, as the converter writes it in a loop, has slices of unknown sizes.
// CHECK-LABEL: func.func @list_update
// CHECK-NOT: tosa.concat
// CHECK: tosa.scatter {{.*}} (tensor<1x5x4xf32>, tensor<1x1xi32>, tensor<1x1x4xf32>)
func.func @list_update(%list: tensor<5x4xf32>, %item: tensor<1x4xf32>, %i: tensor<1xi32>) -> tensor<?x4xf32> {
  %zero = "tfl.const"() {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %one = "tfl.const"() {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %all = "tfl.const"() {value = dense<-1> : tensor<1xi32>} : () -> tensor<1xi32>
  %origin = "tfl.const"() {value = dense<0> : tensor<2xi32>} : () -> tensor<2xi32>
  %rest = "tfl.const"() {value = dense<-1> : tensor<2xi32>} : () -> tensor<2xi32>
  %next = "tfl.add"(%i, %one) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  %size = "tfl.concatenation"(%i, %all) : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %start = "tfl.concatenation"(%next, %zero) : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %head = "tfl.slice"(%list, %origin, %size) : (tensor<5x4xf32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xf32>
  %tail = "tfl.slice"(%list, %start, %rest) : (tensor<5x4xf32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x4xf32>
  %y = "tfl.concatenation"(%head, %item, %tail) : (tensor<?x?xf32>, tensor<1x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}

// -----

// A subgraph is lowered where it is called, for the shapes that it gets there.
// CHECK-LABEL: func.func @composite(%arg0: tensor<3xf32>) -> tensor<3xf32>
// CHECK-NEXT: tosa.abs %arg0
// CHECK-NOT: func.func
func.func @composite(%x: tensor<3xf32>) -> tensor<?xf32> {
  %y = "tfl.stablehlo_composite"(%x) {decomposition_subgraph = @magnitude} : (tensor<3xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
func.func private @magnitude(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = "tfl.abs"(%x) : (tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
