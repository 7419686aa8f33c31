#loop_ir = 1
module {
  func.func @main(%arg0: memref<1x24x16x4xi8>, %arg1: memref<1x24x16x4xi8>) attributes {input_count = 1 : i64, signature = (tensor<1x24x16x4xi8>) -> tensor<1x24x16x4xi8>} {
    %0 = arith.constant {tosa2c.role = "weights"} dense<[89, 35, 3, -59, -49, -117, -108, -123, -83, 80, 38, 105, 1, 27, 120, 59, 34, 11, 15, 111, -57, 81, 44, -127, -27, 91, 14, -119, 68, 59, 88, -83]> : tensor<32xi8>
    %1 = arith.constant {tosa2c.role = "channels"} dense<[-617, 1506715843, -466, 1104149839, -535, 1079489178, 703, 1207189976, -326, 1082637034, -578, 1793819306, -161, 1638119598, 241, 1768656270]> : tensor<16xi32>
    %2 = loop.buffer : () -> memref<1x24x16x8xi8>
    loop.generic conv2d<sources = "tosa.conv2d + tosa.rescale", layer = 1, scheduled>
        ins(in0 = %1 : tensor<16xi32>, in1 = %arg0 : memref<1x24x16x4xi8>, in2 = %0 : tensor<32xi8>, in3 = %2 : memref<1x24x16x8xi8>)
        outs(out0 = in3 : memref<1x24x16x8xi8>) {
      parallel i in 128<step = 3, limit = 384>
      parallel oc in 4<step = 2, limit = 8>
      parallel i.1 in 3<mark = unroll, origin = 0, limit = 384>
      parallel oc.1 in 2<mark = unroll, origin = 1, limit = 8>
      init acc0 = in0[4 * oc + 2 * oc.1]<range = [-617, 703]>
      step acc0 = dot(acc0<range = [-52565, 50350]>, in1[12 * i + 4 * i.1]<depth = 4, range = [-2147483648, 2147483647]>, in2[8 * oc + 4 * oc.1]<depth = 4, range = [-2147483648, 2147483647]>)
      let t0 = add(add(mul_q31(acc0<range = [-52565, 50350]>, in0[4 * oc + 2 * oc.1 + 1]<range = [1079489178, 1793819306]>), shr(acc0<range = [-52565, 50350]>, 31)), -1280)
      store out0[24 * i + 2 * oc + 8 * i.1 + oc.1] = shr(t0, 9)
    }
    %3 = arith.constant {tosa2c.role = "weights"} dense<"0xC21D43E212E87FB3F67F4E7B72981F14E12F732666CD672C573034E464B3427160A314388DDE239B5806E0D00321436DECFC3863E9F1F974936F08DCB2008DED2C12C1D3721FDA7E381801D71A7285F642E4D4645542E8FFC4BA371FEC07BB498D96E15594EAC83CE749D1BE40366C6E4A60958FB09EA23A2CD613A7786D2B775CF3654C5F849F5D34BB448E967B5375DCA60479434F900FDE63E252F4CAF4EABBFBD4BCFE515320644DA46C367523DF78C4ED0A950DBC1828F1A66E875971A6318B503B51E88B69AF1D0088708B18526D38D0854AEA5C549842A7039D839BDE666DC5919C95C227FF57209206C6733426D8BAEE227149A15F77A4108A5DE89043C3C6BEFAE2EEEEB663B8BAD1FDFE79A0A047CA314683CF4D165B0E7BC5035D"> : tensor<288xi8>
    %4 = arith.constant {tosa2c.role = "channels"} dense<[2481, 1756213870, 4628, 1443426550, -1034, 1690271270, 426, 2142026192]> : tensor<8xi32>
    %5 = loop.buffer : () -> memref<1x432xi8>
    loop.generic stage<sources = "operand of tosa.conv2d + tosa.rescale", layer = 2, scheduled, rate = 1, lead = 2>
        ins(in0 = %2 : memref<1x24x16x8xi8>, in1 = %5 : memref<1x432xi8>)
        outs(out0 = in1 : memref<1x432xi8>) {
      parallel ih in 26<mark = band>
      parallel j in 144<mark = lane>
      store out0[(mul(rem(index(ih), 3), 144)) + j] = within(ih - 1 in 24, within(j - 8 in 128, in0[128 * ih + j - 136], -3), -3)
    }
    loop.generic conv2d<sources = "tosa.conv2d + tosa.rescale", layer = 2, scheduled, rate = 1, last>
        ins(in0 = %4 : tensor<8xi32>, in1 = %5 : memref<1x432xi8>, in2 = %3 : tensor<288xi8>, in3 = %arg1 : memref<1x24x16x4xi8>)
        outs(out0 = in3 : memref<1x24x16x4xi8>) {
      parallel oh in 24<mark = band>
      parallel ow in 6<step = 3, limit = 16>
      parallel oc in 2<step = 2, limit = 4>
      reduction kh in 3
      reduction k in 6<mark = unroll>
      parallel ow.1 in 3<mark = unroll, origin = 1, limit = 16>
      parallel oc.1 in 2<mark = unroll, origin = 2, limit = 4>
      init acc0 = in0[4 * oc + 2 * oc.1]<range = [-1034, 4628]>
      let t0 = in1[(mul(rem(index(oh + kh), 3), 144)) + 24 * ow + 4 * k + 8 * ow.1]<depth = 4, range = [-2147483648, 2147483647]>
      step acc0 = dot(acc0<range = [-648846, 655381]>, t0, in2[144 * oc + 48 * kh + 8 * k + 4 * oc.1]<depth = 4, range = [-2147483648, 2147483647]>)
      let t1 = add(add(mul_q31(acc0<range = [-648846, 655381]>, in0[4 * oc + 2 * oc.1 + 1]<range = [1443426550, 2142026192]>), shr(acc0<range = [-648846, 655381]>, 31)), -1280)
      store out0[64 * oh + 12 * ow + 2 * oc + 4 * ow.1 + oc.1] = min(max(shr(t1, 9), -128), 127)
    }
    return
  }
}
