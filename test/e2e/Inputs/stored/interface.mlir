!q = tensor<2x2x!quant.uniform<i8:f32, 0.5:-3>>
tosa.variable @last : tensor<4xi32>
func.func @main(%q: !q {ml_program.identifier = "image"}, %x: tensor<4xi32>) -> tensor<4xi32> {
  %w = "tosa.const"() <{values = dense<[1, 2, 3, 4]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %y = tosa.add %x, %w : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  tosa.variable_write @last, %y : tensor<4xi32>
  return %y : tensor<4xi32>
}
