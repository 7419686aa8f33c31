// RUN: tosa2c opt --split-input-file --verify-diagnostics --tosa-to-tensor --tosa-to-linalg-named --tosa-to-linalg --tosa-lower-effects %s

func.func @each_op_is_reported(%x: tensor<*xf32>, %y: tensor<?x4xf32>) -> (tensor<*xf32>, tensor<?x4xf32>) {
  // expected-error@+1 {{failed to legalize operation 'tosa.abs': operand 0 is unranked}}
  %0 = tosa.abs %x : (tensor<*xf32>) -> tensor<*xf32>
  // expected-error@+1 {{failed to legalize operation 'tosa.exp': operand 0 has a dynamic shape}}
  %1 = tosa.exp %y : (tensor<?x4xf32>) -> tensor<?x4xf32>
  return %0, %1 : tensor<*xf32>, tensor<?x4xf32>
}

// -----

func.func @too_many_elements(%a: tensor<65536x1xi32>, %b: tensor<1x32768xi32>) -> tensor<65536x32768xi32> {
  // expected-error@+1 {{'tosa.add': result 0 has more than the limit of 2147483647 elements}}
  %0 = tosa.add %a, %b : (tensor<65536x1xi32>, tensor<1x32768xi32>) -> tensor<65536x32768xi32>
  return %0 : tensor<65536x32768xi32>
}

// -----

func.func @indices_in_the_padding_overflow(%x: tensor<1x1x1x8xf32>, %w: tensor<1x2x1x8xf32>, %b: tensor<1xf32>) -> tensor<1x1x1x1xf32> {
  %zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  // expected-error@+1 {{'tosa.conv2d': its indices run from -8000000000 to 7, which needs more than 32 bits}}
  %0 = tosa.conv2d %x, %w, %b, %zp, %zp {acc_type = f32, dilation = array<i64: 1000000000, 1>, pad = array<i64: 1000000000, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x8xf32>, tensor<1x2x1x8xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
  return %0 : tensor<1x1x1x1xf32>
}

// -----

!cube = tensor<2x2x2x2x2x2x2x2x2x2x2x2x2x2x2x2x2x2x2x2x2xi8>
func.func @too_many_loops(%x: !cube) -> (!cube, !cube) {
  // expected-error@+1 {{'tosa.transpose': it needs more than the limit of 20 nested loops}}
  %0 = tosa.transpose %x {perms = array<i32: 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0>} : (!cube) -> !cube
  // Dimensions that stay together share a loop.
  %1 = tosa.bitwise_not %x : (!cube) -> !cube
  return %0, %1 : !cube, !cube
}

// -----

// expected-error@+1 {{'tosa.variable': dimension 0 of the variable has no fixed, positive size}}
tosa.variable @state : tensor<?xf32>

// -----

func.func @integer_exp(%x: tensor<4xi32>) -> tensor<4xi32> {
  // expected-error@+1 {{failed to legalize operation 'tosa.exp'}}
  %0 = tosa.exp %x : (tensor<4xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// -----

func.func @short_table(%x: tensor<4xi8>, %table: tensor<255xi8>) -> tensor<4xi8> {
  // expected-error@+1 {{255}}
  %0 = tosa.table %x, %table : (tensor<4xi8>, tensor<255xi8>) -> tensor<4xi8>
  return %0 : tensor<4xi8>
}

// -----

// A cast that only forgets extents is no fault.
func.func @casts_stay(%x: tensor<4xf32>) -> tensor<*xf32> {
  %0 = tensor.cast %x : tensor<4xf32> to tensor<*xf32>
  return %0 : tensor<*xf32>
}
