// RUN: tosa2c opt --split-input-file --verify-diagnostics --tosa-validate="profile=pro_int extension=variable strict-op-spec-alignment" %s

func.func @target(%f: tensor<2xf32>, %s: tensor<2xi16>, %b: tensor<2xbf16>, %zp: tensor<1xi16>) {
  // expected-error@+1 {{'tosa.abs' op illegal: requires [pro_fp] but not enabled in target: needs profile pro_fp; the target has pro_int}}
  %0 = tosa.abs %f : (tensor<2xf32>) -> tensor<2xf32>
  // expected-error@+1 {{requires [int16] but not enabled in target: needs extension int16; the target has variable}}
  %1 = tosa.clamp %s {min_val = 0 : i16, max_val = 6 : i16} : (tensor<2xi16>) -> tensor<2xi16>
  // expected-error@+2 {{requires [pro_fp] to work with}}
  // expected-error@+1 {{requires all of [bf16, fp8e5m2] but not enabled in target: needs extension bf16 and fp8e5m2}}
  %2 = tosa.cast %b : (tensor<2xbf16>) -> tensor<2xf8E5M2>
  // expected-error@+1 {{got variable value for operand #1: a variable input1_zp needs extension dynamic}}
  %3 = tosa.negate %s, %zp, %zp : (tensor<2xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<2xi16>
  return
}

// -----

func.func @types(%a: tensor<2xi8>, %u: tensor<2xui8>, %l: tensor<2xi64>, %q: tensor<2x!quant.uniform<u8:f32, 0.5:3>>) {
  // expected-error@+1 {{did not align with any profile or extension, got (i8,i8,i8), did you mean (i32,i32,i32)?}}
  %0 = tosa.add %a, %a : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
  // expected-error@+1 {{is not profile-aligned: element type 'ui8' is not legal}}
  %1 = tosa.identity %u : (tensor<2xui8>) -> tensor<2xui8>
  // expected-error@+1 {{i64, which needs the extension int64 or the pass tosa-narrow-i64-to-i32, is new in TOSA 1.1}}
  %2 = tosa.abs %l : (tensor<2xi64>) -> tensor<2xi64>
  %3 = tosa.identity %q : (tensor<2x!quant.uniform<u8:f32, 0.5:3>>) -> tensor<2x!quant.uniform<u8:f32, 0.5:3>>
  return
}

// -----

func.func @levels(%deep: tensor<1x1x1x1x1x1x1xi32>, %most: tensor<536870911xi32>, %large: tensor<536870912xi32>, %open: tensor<?xi32>, %unranked: tensor<*xi32>, %image: tensor<1x8194x1x1xi8>) {
  // expected-error@+1 {{failed level check: operand rank(shape) <= MAX_RANK, got 7; level 8k allows 6, so it needs level none}}
  %0 = tosa.abs %deep : (tensor<1x1x1x1x1x1x1xi32>) -> tensor<1x1x1x1x1x1x1xi32>
  %list = tosa.custom %deep {operator_name = "a", domain_name = "b", implementation_attrs = ""} : (tensor<1x1x1x1x1x1x1xi32>) -> tensor<1x1x1x1x1x1x1xi32>
  %1 = tosa.abs %most : (tensor<536870911xi32>) -> tensor<536870911xi32>
  // expected-error@+1 {{operand tensor size (in bytes) <= (1 << MAX_LOG2_SIZE) - 1, got 2147483648}}
  %2 = tosa.abs %large : (tensor<536870912xi32>) -> tensor<536870912xi32>
  // expected-error@+1 {{operand shape dimension cannot be dynamic}}
  %3 = tosa.abs %open : (tensor<?xi32>) -> tensor<?xi32>
  // expected-error@+1 {{failed level check: unranked tensor}}
  %4 = tosa.abs %unranked : (tensor<*xi32>) -> tensor<*xi32>
  // expected-error@+1 {{failed level check: stride <= MAX_STRIDE, got 8193}}
  %5 = tosa.max_pool2d %image {kernel = array<i64: 1, 1>, stride = array<i64: 8193, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x8194x1x1xi8>) -> tensor<1x2x1x1xi8>
  return
}

// -----

// MLIR lets these through.
func.func @misfits(%a: tensor<1x2x3xi8>, %b: tensor<1x4x5xi8>) {
  %zp = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-error@+1 {{requires b dimension 1 to have size 3, got 4}}
  %0 = tosa.matmul %a, %b, %zp, %zp : (tensor<1x2x3xi8>, tensor<1x4x5xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x5xi32>
  %ones = tosa.const_shape {values = dense<1> : tensor<3xindex>} : () -> !tosa.shape<3>
  // expected-error@+1 {{got start=1, size=1 vs input dim size=1 at dimension 0}}
  %1 = tosa.slice %a, %ones, %ones : (tensor<1x2x3xi8>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<1x1x1xi8>
  // expected-error@+1 {{inferred type(s) 'tensor<1x2x3xi8>' are incompatible with return type(s) of operation 'tensor<1x2x6xi8>'}}
  %2 = tosa.tile %a, %ones : (tensor<1x2x3xi8>, !tosa.shape<3>) -> tensor<1x2x6xi8>
  return
}

// -----

func.func @scatter(%x: tensor<2x4x1xi8>, %updates: tensor<2x2x1xi8>) {
  %indices = "tosa.const"() <{values = dense<[[0, 1], [3, 3]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  // expected-error@+1 {{indices values contain duplicates: 3 in batch 1}}
  %0 = tosa.scatter %x, %indices, %updates : (tensor<2x4x1xi8>, tensor<2x2xi32>, tensor<2x2x1xi8>) -> tensor<2x4x1xi8>
  return
}

// -----

func.func @variables(%x: tensor<3xi8>) {
  // expected-error@+1 {{require same shapes for 'input1' ('tensor<3xi8>') and the input tensor ('tensor<2xi8>')}}
  tosa.variable_write @state, %x : tensor<3xi8>
  // expected-error@+1 {{'other' has not been declared by 'tosa.variable'}}
  %0 = tosa.variable_read @other : tensor<2xi8>
  %1 = tosa.variable_read @state : tensor<2xi8>
  return
}
tosa.variable @state = dense<0> : tensor<2xi8>

// -----

func.func @no_scale(%x: tensor<2x!quant.any<i8:f32>>) {
  // expected-error@+1 {{element type '!quant.any<i8:f32>' is not legal}}
  %0 = tosa.identity %x : (tensor<2x!quant.any<i8:f32>>) -> tensor<2xi8>
  return
}
