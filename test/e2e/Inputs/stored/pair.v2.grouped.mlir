#loop_ir = 2
module attributes {tosa2c.stage = "grouped"} {
  func.func @main(%arg0: tensor<1x24x16x4xi8>) -> tensor<1x24x16x4xi8> {
    %0 = arith.constant {tosa2c.role = "bias"} dense<[-9321, 50350, -18455, -25793, -22214, 6974, 5087, -16655]> : tensor<8xi32>
    %1 = arith.constant {tosa2c.role = "weights"} dense<[89, 35, 3, -59, -49, -117, -108, -123, -83, 80, 38, 105, 1, 27, 120, 59, 34, 11, 15, 111, -57, 81, 44, -127, -27, 91, 14, -119, 68, 59, 88, -83]> : tensor<32xi8>
    %2 = arith.constant {tosa2c.role = "offset"} dense<[-2.99904585, -2.99901462, -2.99902678, -2.99902463, -2.99902463, -2.999000e+00, -2.99901843, -2.99903727]> : tensor<8xf32>
    %3 = arith.constant {tosa2c.role = "negative"} dense<[8388533, 8388606, 8388604, 8388606, 8388606, 8388604, 8388606, 8388510]> : tensor<8xi32>
    %4 = arith.constant {tosa2c.role = "scale"} dense<[0.00137035013, 0.00100421847, 9.817897e-04, 0.00109793292, 9.846527e-04, 0.00163146912, 1.489861e-03, 0.00160858349]> : tensor<8xf32>
    %5 = arith.constant {tosa2c.role = "bias"} dense<[-91599, -160364, 14454, -16854, -91599, -160364, 14454, -16854]> : tensor<8xi32>
    %6 = arith.constant {tosa2c.role = "weights"} dense<"0xC21D43E2F67F4E7BE12F7326573034E460A314385806E0D00000000000000000ECFC3863936F08DC2C12C1D3381801D742E4D464C4BA371F00000000000000008D96E155E749D1BE4A60958F2CD613A75CF3654C34BB448E000000000000000012E87FB372981F1466CD672C64B342718DDE239B0321436D0000000000000000E9F1F974B2008DED721FDA7E1A7285F65542E8FFEC07BB49000000000000000094EAC83C40366C6EB09EA23A786D2B775F849F5D967B53750000000000000000DCA60479DE63E252BBFBD4BC644DA46C78C4ED0A28F1A66E0000000000000000318B503BAF1D00886D38D0859842A703666DC591FF572092000000000000000026D8BAEE5F77A41043C3C6BEB663B8BAA0A047CA4D165B0E0000000000000000434F900FF4CAF4EAFE515320367523DF950DBC18875971A6000000000000000051E88B69708B18524AEA5C549D839BDE9C95C22706C673340000000000000000227149A18A5DE890FAE2EEEED1FDFE79314683CF7BC5035D00000000000000000000000000000000C21D43E2F67F4E7BE12F7326573034E460A314385806E0D00000000000000000ECFC3863936F08DC2C12C1D3381801D742E4D464C4BA371F00000000000000008D96E155E749D1BE4A60958F2CD613A75CF3654C34BB448E000000000000000012E87FB372981F1466CD672C64B342718DDE239B0321436D0000000000000000E9F1F974B2008DED721FDA7E1A7285F65542E8FFEC07BB49000000000000000094EAC83C40366C6EB09EA23A786D2B775F849F5D967B53750000000000000000DCA60479DE63E252BBFBD4BC644DA46C78C4ED0A28F1A66E0000000000000000318B503BAF1D00886D38D0859842A703666DC591FF572092000000000000000026D8BAEE5F77A41043C3C6BEB663B8BAA0A047CA4D165B0E0000000000000000434F900FF4CAF4EAFE515320367523DF950DBC18875971A6000000000000000051E88B69708B18524AEA5C549D839BDE9C95C22706C673340000000000000000227149A18A5DE890FAE2EEEED1FDFE79314683CF7BC5035D"> : tensor<768xi8>
    %7 = arith.constant {tosa2c.role = "offset"} dense<[-2.99901843, -2.99901032, -2.99902463, -2.99901056, -2.99901843, -2.99901032, -2.99902463, -2.99901056]> : tensor<8xf32>
    %8 = arith.constant {tosa2c.role = "negative"} dense<[8388606, 8388505, 8388606, 8388604, 8388606, 8388505, 8388606, 8388604]> : tensor<8xi32>
    %9 = arith.constant {tosa2c.role = "scale"} dense<[0.00159726723, 0.00131278869, 0.00153729273, 0.00194816152, 0.00159726723, 0.00131278869, 0.00153729273, 0.00194816152]> : tensor<8xf32>
    %10 = loop.group -> tensor<1x24x16x4xi8> {
      %11 = loop.generic stage<sources = "operand of tosa.conv2d + tosa.rescale", layer = 1, rate = 1, lead = 1, trail = -1>
          ins(in0 = %arg0 : tensor<1x24x16x4xi8>)
          outs(out0 : tensor<1x64xui8>) {
        parallel oh in 24<mark = band>
        parallel ow in 16
        parallel ic in 4
        store out0[0, 4 * ow + ic] = add(in0[0, oh, ow, ic], 128)
      }
      %12 = loop.generic conv2d<sources = "tosa.conv2d + tosa.rescale", layer = 1, instruction = "u8_i8x4", rate = 1, lead = 1, trail = -1>
          ins(in0 = %0 : tensor<8xi32>, in1 = %11 : tensor<1x64xui8>, in2 = %1 : tensor<32xi8>, in3 = %2 : tensor<8xf32>, in4 = %3 : tensor<8xi32>, in5 = %4 : tensor<8xf32>)
          outs(out0 : tensor<1x128xi8>) {
        parallel oh in 24<mark = band>
        parallel ow in 16
        parallel oc in 8<mark = lane>
        init acc0 = in0[oc]<range = [-25793, 50350]>
        step acc0 = dot(acc0<range = [-52565, 50350]>, in1[0, 4 * ow]<depth = 4, range = [-2147483648, 2147483647]>, in2[4 * oc]<depth = 4, range = [-2147483648, 2147483647]>)
        let t0 = xor(to_bits(in3[oc]), and(shr(acc0<range = [-52565, 50350]>, 31), in4[oc]<range = [8388510, 8388606]>))
        let t1 = nearest(mac(from_bits(t0), to_f32(acc0<range = [-52565, 50350]>), in5[oc]))
        store out0[0, 8 * ow + oc] = min(max(t1, -89), 80)
      }
      %13 = loop.generic stage<sources = "operand of tosa.conv2d + tosa.rescale", layer = 2, rate = 1, lead = 2>
          ins(in0 = %12 : tensor<1x128xi8>)
          outs(out0 : tensor<3x144xui8>) {
        parallel ih in 26<mark = band>
        parallel iw in 18
        parallel ic in 8
        let t0 = in0[(mul(rem(index(ih - 1), 1), 128)) + 8 * iw + ic - 8]
        store out0[(mul(rem(index(ih), 3), 144)) + 8 * iw + ic] = within(ih - 1 in 24, within(iw - 1 in 16, add(t0, 128), 125), 125)
      }
      %14 = loop.generic conv2d<sources = "tosa.conv2d + tosa.rescale", layer = 2, instruction = "u8_i8x4", rate = 1>
          ins(in0 = %5 : tensor<8xi32>, in1 = %13 : tensor<3x144xui8>, in2 = %6 : tensor<768xi8>, in3 = %7 : tensor<8xf32>, in4 = %8 : tensor<8xi32>, in5 = %9 : tensor<8xf32>)
          outs(out0 : tensor<1x24x16x4xi8>) {
        parallel oh in 24<mark = band>
        parallel ow in 8
        parallel j in 8<mark = lane>
        reduction kh in 3
        reduction k in 8
        init acc0 = in0[j]<range = [-160364, 14454]>
        let t0 = in1[(mul(rem(index(oh + kh), 3), 144)) + 16 * ow + 4 * k]<depth = 4, range = [-2147483648, 2147483647]>
        step acc0 = dot(acc0<range = [-648846, 655381]>, t0, in2[96 * j + 32 * kh + 4 * k]<depth = 4, range = [-2147483648, 2147483647]>)
        let t1 = xor(to_bits(in3[j]), and(shr(acc0<range = [-648846, 655381]>, 31), in4[j]<range = [8388505, 8388606]>))
        let t2 = nearest(mac(from_bits(t1), to_f32(acc0<range = [-648846, 655381]>), in5[j]))
        store out0[64 * oh + 8 * ow + j] = min(max(t2, -128), 127)
      }
      loop.yield %14 : tensor<1x24x16x4xi8>
    }
    return %10 : tensor<1x24x16x4xi8>
  }
}
