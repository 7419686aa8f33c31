// RUN: tosa2c opt --split-input-file --verify-diagnostics %s

func.func @main(%x: tensor<2xf32>) {
  %0 = "tfl.custom"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %1 = tosa.abs %0 : (tensor<2xf32>) -> tensor<2xf32>
  // expected-error @+1 {{holds ops that are not TOSA: 'torch.aten.topk', 'tfl.custom', 'linalg.fill';}}
  %2, %3 = torch.aten.topk %1, %k : !torch.vtensor -> !torch.vtensor
  "tfl.custom"(%x) : (tensor<2xf32>) -> ()
  %4 = linalg.fill ins(%x) outs(%x)
  return
}

// -----
func.func @main(%x: tensor<2xf32>) {
  // expected-error @+1 {{'tosa.cast_to_block_scaled' belongs to the block scaling (MX formats)}}
  %0, %1 = tosa.cast_to_block_scaled %x : (tensor<2xf32>) -> (tensor<2xf4E2M1FN>, tensor<1xf8E8M0FNU>)
}

// -----
// expected-error @+1 {{'!tosa.block_scaled' belongs to the block scaling (MX formats)}}
func.func @main(%x: tensor<32x!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f4E2M1FN>>) {
  return
}

// -----
// expected-error @+1 {{'tosa.conv' is not an op of TOSA 1.0}}
tosa.conv : () -> ()

// -----
func.func @main(%go: tensor<i1>) {
  %0 = tosa.cond_if %go -> (tensor<2xi32>) {
    // expected-error @+1 {{LLVM 19 to 21 print 'tosa.cond_if' without its operands}}
    tosa.yield %arg3 : tensor<2xi32>
  }
}

// -----
// expected-error @+1 {{holds 3 bytes, but its 2 elements of type i16 take 4}}
%0 = arith.constant dense<"0x010203"> : tensor<2xi16>

// -----
// expected-error @+1 {{expected a hex digit}}
%0 = arith.constant dense<"0x01G2"> : tensor<2xi8>

// -----
// expected-error @+1 {{the list has 1 items, but dimension 1 has size 2}}
%0 = arith.constant dense<[[1, 2], [3]]> : tensor<2x2xi8>

// -----
// expected-error @+1 {{the list has 2 items, but dimension 0 has size 1000000000000}}
%0 = arith.constant dense<[1, 2]> : tensor<1000000000000xi8>

// -----
// expected-error @+1 {{256 does not fit in i8}}
%0 = arith.constant dense<256> : tensor<2xi8>

// -----
// expected-error @+1 {{expected integer elements, but parsed floating-point; the type is i32}}
%0 = arith.constant dense<1.5> : tensor<2xi32>

// -----
// expected-error @+1 {{elements literal type must have static shape}}
%0 = arith.constant dense<1> : tensor<?xi32>

// -----
func.func @main(%x: tensor<2xf32>) {
  // expected-error @+1 {{'tosa.abs' op uses '%x' as tensor<3xf32>, but it is defined as tensor<2xf32>}}
  %0 = tosa.abs %x : (tensor<3xf32>) -> tensor<3xf32>
}

// -----
func.func @main(%x: tensor<2xf32>) {
  // expected-error @+1 {{'%x' is already defined on line 72}}
  %x = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
}

// -----
func.func @main(%x: tensor<2xf32>) {
  // expected-error @+1 {{'%x' names 1 values, so it has no #1}}
  return %x#1 : tensor<2xf32>
}

// -----
%outer = arith.constant dense<1> : tensor<2xi32>
func.func @main() {
  // expected-error @+1 {{'%outer' is not defined before this use}}
  return %outer : tensor<2xi32>
}

// -----
func.func @main() {
  // expected-error @+1 {{attribute 'a' is given twice}}
  return {a, a = 1}
}

// -----
func.func @main() {
  // expected-error @+1 {{location '#gone' is not defined}}
  return loc(#gone)
}

// -----
func.func @main() {
  return
// expected-error @+1 {{a region must be one block}}
^next:
  return
}

// -----
func.func @main(%x: tensor<2xi8>) {
  // expected-error @+1 {{input1_zp is 128, outside its type's range [-128, 127]}}
  %0 = tosa.negate %x {quantization_info = #tosa.unary_quant<input_zp = 128, output_zp = 0>} : (tensor<2xi8>) -> tensor<2xi8>
}

// -----
func.func @main(%x: tensor<2x2xi8>, %perms: tensor<2xi32>) {
  // expected-error @+1 {{needs its permutation as a short constant}}
  %0 = tosa.transpose %x, %perms : (tensor<2x2xi8>, tensor<2xi32>) -> tensor<2x2xi8>
}

// -----
func.func @main(%x: tensor<1x4xf32>, %w: tensor<2x3xf32>, %b: tensor<2xf32>) {
  // expected-error @+1 {{with weights of 2x3 must take Nx3 and give Nx2}}
  %0 = tosa.fully_connected %x, %w, %b : (tensor<1x4xf32>, tensor<2x3xf32>, tensor<2xf32>) -> tensor<1x2xf32>
}

// -----
func.func @main(%x: tensor<2xi8>) {
  // expected-error @+1 {{from before TOSA 1.0, which needs the attribute 'size'}}
  %0 = tosa.slice %x {start = array<i64: 0>} : (tensor<2xi8>) -> tensor<1xi8>
}

// -----

// expected-error@+1 {{expects 'arg_attrs' to be an array of 1 dictionaries}}
"func.func"() <{arg_attrs = "name", function_type = (tensor<i8>) -> (), sym_name = "f"}> ({}) : () -> ()

// -----
// expected-error @+1 {{has a value that is external}}
ml_program.global private mutable @g(#ml_program.extern<tensor<2xi8>>) : tensor<2xi8>

// -----
// expected-error @+1 {{immutable global must have an initial value}}
ml_program.global private @g : tensor<2xi8>

// -----
ml_program.global private @g(dense<1> : tensor<2xi8>) : tensor<2xi8>
func.func @main(%x: tensor<2xi8>) {
  // expected-error @+1 {{cannot store to the immutable global 'g'}}
  ml_program.global_store @g = %x : tensor<2xi8>
}

// -----
ml_program.global private mutable @g : tensor<2xi8>
func.func @main() {
  // expected-error @+1 {{has a value of 'tensor<3xi8>', but the global 'g' is 'tensor<2xi8>'}}
  %0 = ml_program.global_load @g : tensor<3xi8>
}

// -----
func.func @main() {
  // expected-error @+1 {{undefined global: 'g'}}
  %0 = ml_program.global_load @g : tensor<3xi8>
}
