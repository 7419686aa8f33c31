// The loop over the copies must not be hidden by a value inside it.
// FLAG: --target=x86-64-avx2
// FLAG: --cflags=-DTOSA2C_EMULATE -Wshadow -Werror
func.func @main(%x: tensor<64xi8>) -> tensor<192xi16> {
  %multiples = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.cast %x : (tensor<64xi8>) -> tensor<64xi16>
  %1 = tosa.tile %0, %multiples : (tensor<64xi16>, !tosa.shape<1>) -> tensor<192xi16>
  return %1 : tensor<192xi16>
}
