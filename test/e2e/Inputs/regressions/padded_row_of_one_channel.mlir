// FLAG: --optimize=memory
// FLAG: --target=x86-64-avx2
// FLAG: --cflags=-DTOSA2C_EMULATE
func.func @main(%x: tensor<1x1x200x1xi8>) -> tensor<1x1x201x2xi32> {
  %w = "tosa.const"() <{values = dense<"0x0102030405060708F1E2D3C4B5A69788"> : tensor<2x1x8x1xi8>}> : () -> tensor<2x1x8x1xi8>
  %b = "tosa.const"() <{values = dense<[5, -7]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %xz = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %wz = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.conv2d %x, %w, %b, %xz, %wz {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 4, 4>, stride = array<i64: 1, 1>} : (tensor<1x1x200x1xi8>, tensor<2x1x8x1xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x201x2xi32>
  return %y : tensor<1x1x201x2xi32>
}
