// RUN: tosa2c opt --split-input-file --verify-diagnostics --tosa-convert-integer-type-to-signless %s | FileCheck %s

// CHECK: @boundary(%arg0: tensor<2xi8>,
// CHECK: dense<[-1, 1]> : tensor<2xi8>
// CHECK: tosa.rescale {{.*}}input_unsigned = true, output_unsigned = false
func.func @boundary(%x: tensor<2xui8>, %m: tensor<1xi32>, %s: tensor<1xi8>) -> tensor<2xi8> {
  %mask = "tosa.const"() <{values = dense<[255, 1]> : tensor<2xui8>}> : () -> tensor<2xui8>
  %zp = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.bitwise_and %x, %mask : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xui8>
  %1 = tosa.rescale %0, %m, %s, %zp, %zp {input_unsigned = true, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2xui8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  return %1 : tensor<2xi8>
}

// -----

func.func @sign_matters(%x: tensor<2xui8>) -> tensor<2xf32> {
  // expected-error@+1 {{'tosa.cast' op would compute something else on signless types}}
  %0 = tosa.cast %x : (tensor<2xui8>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @foreign(%x: tensor<2xui8>) {
  // expected-error@+1 {{'my.sink' op would compute something else on signless types}}
  "my.sink"(%x) : (tensor<2xui8>) -> ()
  return
}

// -----

func.func @later_operands(%x: tensor<1x200x1xi8>, %indices: tensor<1x2xui8>, %image: tensor<1x1x1x1xi8>,
    %weight: tensor<1x1x1x1xui8>, %bias: tensor<1xi32>, %zp: tensor<1xi8>, %weight_zp: tensor<1xui8>) {
  // expected-error@+1 {{'tosa.gather' op would compute something else on signless types}}
  %0 = tosa.gather %x, %indices : (tensor<1x200x1xi8>, tensor<1x2xui8>) -> tensor<1x2x1xi8>
  // expected-error@+1 {{'tosa.conv2d' op would compute something else on signless types}}
  %1 = tosa.conv2d %image, %weight, %bias, %zp, %weight_zp {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x1xi8>, tensor<1x1x1x1xui8>, tensor<1xi32>, tensor<1xi8>, tensor<1xui8>) -> tensor<1x1x1x1xi32>
  return
}
