// Fusing the tile splits an axis of the comparison, which reads its operands in reverse order.
func.func @main(%x: tensor<8xi32>, %y: tensor<2xi32>) -> tensor<8xi1> {
  %multiples = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.tile %y, %multiples : (tensor<2xi32>, !tosa.shape<1>) -> tensor<8xi32>
  %1 = tosa.greater %x, %0 : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi1>
  return %1 : tensor<8xi1>
}
