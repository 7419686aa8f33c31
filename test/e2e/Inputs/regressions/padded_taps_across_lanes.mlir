// The taps of a padded row lie side by side, and the lanes run along the rows.
func.func @main(%v1: tensor<1x6x7x1xf32>) -> (tensor<1x6x2x1xf32>) {
  %v2 = "tosa.const"() <{values = dense<"0xE394EDBE795DFA3CCD819FBE7A7C97BD662105BF3740813C1D9A713E9004683E0BDAD83E"> : tensor<1x1x9x1xf32>}> : () -> (tensor<1x1x9x1xf32>)
  %v3 = "tosa.const"() <{values = dense<0x3E432138> : tensor<1xf32>}> : () -> (tensor<1xf32>)
  %v4 = "tosa.const"() <{values = dense<0x0> : tensor<1xf32>}> : () -> (tensor<1xf32>)
  %v5 = "tosa.const"() <{values = dense<0x0> : tensor<1xf32>}> : () -> (tensor<1xf32>)
  %v6 = "tosa.conv2d"(%v1, %v2, %v3, %v4, %v5) <{pad = array<i64: 0, 0, 4, 8>, dilation = array<i64: 1, 1>, stride = array<i64: 1, 10>, acc_type = f32, local_bound = false}> : (tensor<1x6x7x1xf32>, tensor<1x1x9x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> (tensor<1x6x2x1xf32>)
  "func.return"(%v6) : (tensor<1x6x2x1xf32>) -> ()
}
