// RUN: tosa2c opt --split-input-file --verify-diagnostics %s

func.func @signatures(%f: tensor<2xf32>, %i: tensor<2xi32>, %shape: !tosa.shape<1>, %two: tensor<2xi8>) {
  // expected-error@+1 {{'tosa.add' op expected 2 operands, but found 1}}
  %0 = "tosa.add"(%f) : (tensor<2xf32>) -> tensor<2xf32>
  // expected-error@+1 {{requires attribute 'axis'}}
  %1 = tosa.reverse %f : (tensor<2xf32>) -> tensor<2xf32>
  // expected-error@+1 {{attribute 'axis' failed to satisfy constraint: i32 attribute}}
  %2 = tosa.reverse %f {axis = "x"} : (tensor<2xf32>) -> tensor<2xf32>
  // expected-error@+1 {{requires the same element type for all operands and results}}
  %3 = tosa.add %f, %i : (tensor<2xf32>, tensor<2xi32>) -> tensor<2xf32>
  // expected-error@+1 {{shape operand is not compile time resolvable}}
  %4 = tosa.reshape %f, %shape : (tensor<2xf32>, !tosa.shape<1>) -> tensor<2xf32>
  // expected-error@+1 {{scalar tensor of 8-bit signless integer values, but got 'tensor<2xi8>' for shift}}
  %5 = tosa.mul %i, %i, %two : (tensor<2xi32>, tensor<2xi32>, tensor<2xi8>) -> tensor<2xi32>
  return
}

// -----

func.func @mul(%h: tensor<2xf16>, %s: tensor<2xi16>) {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %three = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %s, %s, %three : (tensor<2xi16>, tensor<2xi16>, tensor<1xi8>) -> tensor<2xi16>
  // expected-error@+1 {{'i8' is narrower than the operands' 'i16'}}
  %1 = tosa.mul %s, %s, %zero : (tensor<2xi16>, tensor<2xi16>, tensor<1xi8>) -> tensor<2xi8>
  // expected-error@+1 {{requires the same element type for all operands and results, got 'f16' and 'f32'}}
  %2 = tosa.mul %h, %h, %zero : (tensor<2xf16>, tensor<2xf16>, tensor<1xi8>) -> tensor<2xf32>
  // expected-error@+1 {{require shift to be 0 for float type}}
  %3 = tosa.mul %h, %h, %three : (tensor<2xf16>, tensor<2xf16>, tensor<1xi8>) -> tensor<2xf16>
  return
}

// -----

func.func @a_departure_explains_the_fault(%x: tensor<1x4x4x1xi8>) {
  // expected-error@+1 {{divisible by stride_y, got (4 + 0 + 0 - 1) / 2; and calculated output height did not match expected: calculated=2, expected=4}}
  %0 = tosa.max_pool2d %x {kernel = array<i64: 1, 1>, stride = array<i64: 2, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x4x4x1xi8>) -> tensor<1x4x4x1xi8>
  // expected-error@+1 {{expect all padding values to fit 32 bits}}
  %1 = tosa.max_pool2d %x {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 9223372036854775807, 1, 0, 0>} : (tensor<1x4x4x1xi8>) -> tensor<1x4x4x1xi8>
  return
}

// -----

func.func @control_flow(%c: tensor<2xi1>, %x: tensor<f32>) {
  // expected-error@+1 {{'condition' must be a size 1 tensor, got 'tensor<2xi1>'}}
  %0 = tosa.cond_if %c : tensor<2xi1> -> tensor<f32> {
    tosa.yield %x : tensor<f32>
  } else {
    tosa.yield %x : tensor<f32>
  }
  // expected-error@+1 {{require same element type for 'body_graph' results ('i1') and 'input_list' ('f32')}}
  %1 = tosa.while_loop (%a = %x) : (tensor<f32>) -> tensor<f32> {
    tosa.yield %c : tensor<2xi1>
  } do {
  ^bb0(%a: tensor<f32>):
    tosa.yield %c : tensor<2xi1>
  }
  return
}

// -----

func.func private @callee(tensor<f32>)
func.func @builtin(%x: tensor<2xf32>) -> tensor<f32> {
  // expected-error@+1 {{'missing' does not reference a valid function}}
  call @missing() : () -> ()
  // expected-error@+1 {{type of operand 0 ('tensor<2xf32>') doesn't match the callee's argument ('tensor<f32>')}}
  call @callee(%x) : (tensor<2xf32>) -> ()
  // expected-error@+1 {{are cast incompatible}}
  %0 = tensor.cast %x : tensor<2xf32> to tensor<3xf32>
  // expected-error@+1 {{type of return operand 0 ('tensor<2xf32>') doesn't match function result type ('tensor<f32>')}}
  return %x : tensor<2xf32>
}

// -----

// expected-error@+1 {{expects region #0 to end with 'func.return'}}
func.func @unfinished(%x: tensor<f32>) {
  // expected-error@+1 {{must be the last operation in the parent block}}
  "tosa.yield"() : () -> ()
  %0 = tosa.abs %x : (tensor<f32>) -> tensor<f32>
}

// -----

tosa.variable @twice = dense<0> : tensor<2xi8>
// expected-error@+1 {{redefinition of symbol named 'twice'}}
tosa.variable @twice = dense<1> : tensor<2xi8>

// -----

func.func @holds_a_module() {
  // expected-error@+1 {{must be directly inside a module}}
  module {
  }
  return
}

// -----
// A quantized type without a scale counts as its storage type.
!any = tensor<4x!quant.any<i8<-100:100>:f32>>
func.func @any_quantized(%x: !any, %zero: tensor<1xi8>) -> !any {
  %0 = tosa.negate %x, %zero, %zero : (!any, tensor<1xi8>, tensor<1xi8>) -> !any
  return %0 : !any
}

// -----

// expected-error@+1 {{attribute 'sym_name' is of the wrong kind}}
module attributes {sym_name = 5} {
  // expected-error@+1 {{attribute 'sym_visibility' is of the wrong kind}}
  func.func @number() attributes {sym_visibility = 5}
  // expected-error@+1 {{visibility expected to be one of ["public", "private", "nested"], but got 'hidden'}}
  func.func @word() attributes {sym_visibility = "hidden"}
}
