// Has the interface that docs/examples/language is written for.
func.func @main(%tokens: tensor<?xi32>, %position: tensor<1xi32>, %last: tensor<1xi32>,
                %cache: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %logits = tosa.exp %cache : (tensor<4xf32>) -> tensor<4xf32>
  %next = tosa.abs %cache : (tensor<4xf32>) -> tensor<4xf32>
  return %logits, %next : tensor<4xf32>, tensor<4xf32>
}
