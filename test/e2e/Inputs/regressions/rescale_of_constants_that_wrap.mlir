// A shift of two constants wraps, and must not pass for a small number: once with the zero point
// under a large shift, and once with a value that its clamp makes constant.
// FLAG: --target=scalar
func.func @main(%arg0: tensor<3xi8>) -> (tensor<3xi8>, tensor<3xi32>) {
  %m = "tosa.const"() <{values = dense<1234567891> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<58> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zp = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zp2 = "tosa.const"() <{values = dense<96> : tensor<1xi8>}> : () -> tensor<1xi8>
  %ms = "tosa.const"() <{values = dense<[25411, 19185, 19744]> : tensor<3xi16>}> : () -> tensor<3xi16>
  %ss = "tosa.const"() <{values = dense<2> : tensor<3xi8>}> : () -> tensor<3xi8>
  %zero32 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.rescale %arg0, %m, %s, %zero, %zp2 {input_unsigned = false, output_unsigned = false, rounding_mode = DOUBLE_ROUND, scale32 = true, per_channel = false} : (tensor<3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<3xi8>
  %1 = tosa.rescale %arg0, %m, %s, %zero, %zp {input_unsigned = false, output_unsigned = false, rounding_mode = DOUBLE_ROUND, scale32 = true, per_channel = false} : (tensor<3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<3xi8>
  %2 = tosa.clamp %1 {min_val = 81 : i8, max_val = 127 : i8} : (tensor<3xi8>) -> tensor<3xi8>
  %3 = tosa.rescale %2, %ms, %ss, %zero, %zero32 {input_unsigned = false, output_unsigned = false, rounding_mode = SINGLE_ROUND, scale32 = false, per_channel = true} : (tensor<3xi8>, tensor<3xi16>, tensor<3xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<3xi32>
  return %0, %3 : tensor<3xi8>, tensor<3xi32>
}
