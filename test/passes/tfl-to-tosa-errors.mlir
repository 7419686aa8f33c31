// RUN: tosa2c opt %s --split-input-file --verify-diagnostics=only-expected --tfl-to-tosa

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{has no option 'dilation'; if TensorFlow printed this op}}
  %y = "tfl.abs"(%x) {dilation = 2 : i32} : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{has 1 operands, but takes at least 2}}
  %y = "tfl.add"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%x: tensor<4xf32>, %i: tensor<4xi32>) -> tensor<4xf32> {
  // expected-error @+1 {{needs float32 for its operand #1, not int32}}
  %y = "tfl.add"(%x, %i) : (tensor<4xf32>, tensor<4xi32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %none = "tfl.no_value"() : () -> none
  // expected-error @+1 {{cannot do without its operand #1}}
  %y = "tfl.add"(%x, %none) : (tensor<4xf32>, none) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%x: tensor<4xf32>, %z: tensor<3xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{the layer is malformed: as 'tosa.add', operands don't have broadcast-compatible shapes}}
  %y = "tfl.add"(%x, %z) : (tensor<4xf32>, tensor<3xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%x: tensor<4xi8>) -> tensor<4xi8> {
  // expected-error @+1 {{needs one positive scale for its tensor of type tensor<4xi8>}}
  %y = "tfl.tanh"(%x) : (tensor<4xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// -----

func.func @main(%x: tensor<2x4xf32>, %axis: tensor<i32>) -> tensor<?xf32> {
  // expected-error @+1 {{takes its axes from data, but tosa2c needs all shapes at compile time}}
  %y = "tfl.sum"(%x, %axis) : (tensor<2x4xf32>, tensor<i32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func @main(%x: tensor<4xf32>, %start: tensor<1xi32>, %size: tensor<1xi32>) -> tensor<?xf32> {
  // expected-error @+1 {{has a size that depends on data}}
  %y = "tfl.slice"(%x, %start, %size) : (tensor<4xf32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func @main(%x: tensor<1x4x4x3xf32>, %w: tensor<2x1x1x2xf32>) -> tensor<1x4x4x2xf32> {
  // expected-error @+1 {{the channels of its input, tensor<1x4x4x3xf32>, do not fit its weights}}
  %y = "tfl.conv_2d"(%x, %w) {stride_h = 1 : i32, stride_w = 1 : i32} : (tensor<1x4x4x3xf32>, tensor<2x1x1x2xf32>) -> tensor<1x4x4x2xf32>
  return %y : tensor<1x4x4x2xf32>
}

// -----

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{calls subgraphs in a cycle}}
  %y = "tfl.stablehlo_composite"(%x) {decomposition_subgraph = @main} : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tfl.abs"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @+1 {{stands among ops of TensorFlow Lite}}
  %z = tosa.abs %y : (tensor<4xf32>) -> tensor<4xf32>
  return %z : tensor<4xf32>
}
