// The inner bound survives an outer one of the same kind, on the full range of i64 too.
func.func @main(%x: tensor<40xi64>) -> tensor<40xi64> {
  %low = "tosa.const"() <{values = dense<3> : tensor<1xi64>}> : () -> tensor<1xi64>
  %high = "tosa.const"() <{values = dense<1000> : tensor<1xi64>}> : () -> tensor<1xi64>
  %0 = tosa.minimum %x, %low : (tensor<40xi64>, tensor<1xi64>) -> tensor<40xi64>
  %1 = tosa.minimum %0, %high : (tensor<40xi64>, tensor<1xi64>) -> tensor<40xi64>
  return %1 : tensor<40xi64>
}
