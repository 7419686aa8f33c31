func.func @main(%arg0: tensor<1x24x16x4xi8>) -> tensor<1x24x16x4xi8> {
  %0 = "tosa.const"() <{values = dense<"0x592303c5cf8b9485ad502669011b783b220b0f6fc7512c81e55b0e89443b58ad"> : tensor<8x1x1x4xi8>}> : () -> tensor<8x1x1x4xi8>
  %1 = "tosa.const"() <{values = dense<"0xcbfcffffd502000045fcffff52000000b9fcffff6ffeffffdaffffff65ffffff"> : tensor<8xi32>}> : () -> tensor<8xi32>
  %2 = "tosa.const"() <{values = dense<"0xfd"> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<"0x00"> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.conv2d %arg0, %0, %1, %2, %3 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x24x16x4xi8>, tensor<8x1x1x4xi8>, tensor<8xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x24x16x8xi32>
  %5 = "tosa.const"() <{values = dense<"0xc3a8ce594ffdcf419ab25740d841f447eaba8740aa82eb6aaeb8a3618e8d6b69"> : tensor<8xi32>}> : () -> tensor<8xi32>
  %6 = "tosa.const"() <{values = dense<"0x2828282828282828"> : tensor<8xi8>}> : () -> tensor<8xi8>
  %7 = "tosa.const"() <{values = dense<"0x00000000"> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<"0xfd"> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = tosa.rescale %4, %5, %6, %7, %8 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<1x24x16x8xi32>, tensor<8xi32>, tensor<8xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x24x16x8xi8>
  %10 = "tosa.const"() <{values = dense<"0xc21d43e2f67f4e7be12f7326573034e460a314385806e0d0ecfc3863936f08dc2c12c1d3381801d742e4d464c4ba371f8d96e155e749d1be4a60958f2cd613a75cf3654c34bb448e12e87fb372981f1466cd672c64b342718dde239b0321436de9f1f974b2008ded721fda7e1a7285f65542e8ffec07bb4994eac83c40366c6eb09ea23a786d2b775f849f5d967b5375dca60479de63e252bbfbd4bc644da46c78c4ed0a28f1a66e318b503baf1d00886d38d0859842a703666dc591ff57209226d8baee5f77a41043c3c6beb663b8baa0a047ca4d165b0e434f900ff4caf4eafe515320367523df950dbc18875971a651e88b69708b18524aea5c549d839bde9c95c22706c67334227149a18a5de890fae2eeeed1fdfe79314683cf7bc5035d"> : tensor<4x3x3x8xi8>}> : () -> tensor<4x3x3x8xi8>
  %11 = "tosa.const"() <{values = dense<"0x14010000f902000061fdffff15000000"> : tensor<4xi32>}> : () -> tensor<4xi32>
  %12 = "tosa.const"() <{values = dense<"0xfd"> : tensor<1xi8>}> : () -> tensor<1xi8>
  %13 = "tosa.const"() <{values = dense<"0x00"> : tensor<1xi8>}> : () -> tensor<1xi8>
  %14 = tosa.conv2d %9, %10, %11, %12, %13 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x24x16x8xi8>, tensor<4x3x3x8xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x24x16x4xi32>
  %15 = "tosa.const"() <{values = dense<"0x6eb2ad68f6f00856267ebf64d0b9ac7f"> : tensor<4xi32>}> : () -> tensor<4xi32>
  %16 = "tosa.const"() <{values = dense<"0x28282828"> : tensor<4xi8>}> : () -> tensor<4xi8>
  %17 = "tosa.const"() <{values = dense<"0x00000000"> : tensor<1xi32>}> : () -> tensor<1xi32>
  %18 = "tosa.const"() <{values = dense<"0xfd"> : tensor<1xi8>}> : () -> tensor<1xi8>
  %19 = tosa.rescale %14, %15, %16, %17, %18 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<1x24x16x4xi32>, tensor<4xi32>, tensor<4xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x24x16x4xi8>
  return %19 : tensor<1x24x16x4xi8>
}
