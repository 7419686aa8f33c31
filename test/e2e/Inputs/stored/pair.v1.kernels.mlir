#loop_ir = 1
module attributes {tosa2c.state_bytes = 0 : i64} {
  func.func @main(%arg0: memref<1x24x16x4xi8>, %arg1: memref<1x24x16x4xi8>) attributes {input_count = 1 : i64, signature = (tensor<1x24x16x4xi8>) -> tensor<1x24x16x4xi8>, workspace_bytes = 3504 : i64} {
    %0 = arith.constant {tosa2c.role = "weights"} dense<[89, -49, 35, -117, 3, -108, -59, -123, -83, 1, 80, 27, 38, 120, 105, 59, 34, -57, 11, 81, 15, 44, 111, -127, -27, 68, 91, 59, 14, 88, -119, -83]> : tensor<32xi8>
    %1 = arith.constant {tosa2c.role = "channels"} dense<[-617, 1506715843, -466, 1104149839, -535, 1079489178, 703, 1207189976, -326, 1082637034, -578, 1793819306, -161, 1638119598, 241, 1768656270]> : tensor<16xi32>
    %2 = loop.buffer {offset = 0 : i64} : () -> memref<1x24x16x8xi8>
    loop.kernel<layer = 1> %1, %arg0, %0, %2 : tensor<16xi32>, memref<1x24x16x4xi8>, tensor<32xi8>, memref<1x24x16x8xi8> {
      function conv2d_1<sources = "tosa.conv2d + tosa.rescale", description = "1x24x16x4xi8 -> 1x24x16x8xi8; loops i by 4, oc by 2, ic, i unroll 4, oc unroll 2">
          (channels: i32<pointer>, in: i8<pointer>, weights: i8<pointer>, out: i8<pointer, written>) {
        for i_block = 0 to 96 {
          for oc_block = 0 to 4 {
            let channels_at0 = &channels[4 * oc_block]
            let channels_v0 = channels_at0[0]
            let acc0<written> = channels_v0
            let channels_v1 = channels_at0[2]
            let acc1<written> = channels_v1
            let acc2<written> = channels_v0
            let acc3<written> = channels_v1
            let acc4<written> = channels_v0
            let acc5<written> = channels_v1
            let acc6<written> = channels_v0
            let acc7<written> = channels_v1
            for ic = 0 to 4 {
              let in_at1 = &in[16 * i_block + ic]
              let in_v2 = in_at1[0]
              let weights_at2 = &weights[8 * oc_block + 2 * ic]
              let weights_v3 = weights_at2[0]
              set acc0 = mac(acc0, in_v2, weights_v3)
              let weights_v4 = weights_at2[1]
              set acc1 = mac(acc1, in_v2, weights_v4)
              let in_v5 = in_at1[4]
              set acc2 = mac(acc2, in_v5, weights_v3)
              set acc3 = mac(acc3, in_v5, weights_v4)
              let in_v6 = in_at1[8]
              set acc4 = mac(acc4, in_v6, weights_v3)
              set acc5 = mac(acc5, in_v6, weights_v4)
              let in_v7 = in_at1[12]
              set acc6 = mac(acc6, in_v7, weights_v3)
              set acc7 = mac(acc7, in_v7, weights_v4)
            }
            let channels_at1 = &channels[4 * oc_block + 1]
            let channels_v2 = channels_at1[0]
            let t3 = add(add(mul_q31(acc0, channels_v2), shr(acc0, 31)), -1280)
            let out_at2 = &out[32 * i_block + 2 * oc_block]
            store out_at2[0] = shr(t3, 9)
            let channels_v4 = channels_at1[2]
            let t5 = add(add(mul_q31(acc1, channels_v4), shr(acc1, 31)), -1280)
            store out_at2[1] = shr(t5, 9)
            let t6 = add(add(mul_q31(acc2, channels_v2), shr(acc2, 31)), -1280)
            store out_at2[8] = shr(t6, 9)
            let t7 = add(add(mul_q31(acc3, channels_v4), shr(acc3, 31)), -1280)
            store out_at2[9] = shr(t7, 9)
            let t8 = add(add(mul_q31(acc4, channels_v2), shr(acc4, 31)), -1280)
            store out_at2[16] = shr(t8, 9)
            let t9 = add(add(mul_q31(acc5, channels_v4), shr(acc5, 31)), -1280)
            store out_at2[17] = shr(t9, 9)
            let t10 = add(add(mul_q31(acc6, channels_v2), shr(acc6, 31)), -1280)
            store out_at2[24] = shr(t10, 9)
            let t11 = add(add(mul_q31(acc7, channels_v4), shr(acc7, 31)), -1280)
            store out_at2[25] = shr(t11, 9)
          }
        }
      }
    }
    %3 = arith.constant {tosa2c.role = "weights"} dense<"0xC2121DE8437FE2B3F6727F984E1F7B14E1662FCD7367262C576430B33442E471608DA3DE1423389B58030621E043D06DECE9FCF138F9637493B26F00088DDCED2C72121FC1DAD37E381A18720185D7F64255E442D4E864FFC4ECBA0737BB1F498D9496EAE1C8553CE7404936D16CBE6E4AB0609E95A28F3A2C78D66D132BA7775C5FF384659F4C5D3496BB7B44538E75DC43A64F0490790FDEF463CAE2F452EABBFEFB51D453BC2064364D75A4236CDF7895C40DEDBC0A182887F159A6716EA631518BE8508B3B69AF701D8B001888526D4A38EAD05C8554989D4283A79B03DE669C6D95C5C29127FF0657C6207392342622D871BA49EEA15F8A775DA4E8109043FAC3E2C6EEBEEEB6D163FDB8FEBA79A031A0464783CACF4D7B16C55B030E5D"> : tensor<288xi8>
    %4 = arith.constant {tosa2c.role = "channels"} dense<[2481, 1756213870, 4628, 1443426550, -1034, 1690271270, 426, 2142026192]> : tensor<8xi32>
    %5 = loop.buffer {offset = 3072 : i64} : () -> memref<1x432xi8>
    loop.kernel<layer = 2> %2, %5, %4, %3, %arg1 : memref<1x24x16x8xi8>, memref<1x432xi8>, tensor<8xi32>, tensor<288xi8>, memref<1x24x16x4xi8> {
      function stage_2_part<sources = "operand of tosa.conv2d + tosa.rescale", description = "1x24x16x8xi8 -> 1x432xi8; loops ih, j lanes 144">
          (in: i8<pointer>, out: i8<pointer, written>, first: i32, last: i32) {
        for ih = first to last {
          fill 8 out[(mul(rem(index(ih), 3), 144))]<lanes = 8, stride = 1> = -3
          if and(le(0, index(ih - 1)), lt(index(ih - 1), 24)) {
            copy 128 out[(mul(rem(index(ih), 3), 144)) + 8]<lanes = 128, stride = 1> = in[128 * ih - 128]<lanes = 128, stride = 1>
          }
          if eq(and(le(0, index(ih - 1)), lt(index(ih - 1), 24)), 0) {
            fill 128 out[(mul(rem(index(ih), 3), 144)) + 8]<lanes = 128, stride = 1> = -3
          }
          fill 8 out[(mul(rem(index(ih), 3), 144)) + 136]<lanes = 8, stride = 1> = -3
        }
      }
      function conv2d_2_part<sources = "tosa.conv2d + tosa.rescale", description = "1x432xi8 -> 1x24x16x4xi8; loops oh, ow by 4, oc by 2, kh, k, ow unroll 4, oc unroll 2">
          (channels: i32<pointer>, in: i8<pointer>, weights: i8<pointer>, out: i8<pointer, written>, first: i32, last: i32) {
        for oh = first to last {
          for ow_block = 0 to 4 {
            for oc_block = 0 to 2 {
              let channels_at0 = &channels[4 * oc_block]
              let channels_v0 = channels_at0[0]
              let acc0<written> = channels_v0
              let channels_v1 = channels_at0[2]
              let acc1<written> = channels_v1
              let acc2<written> = channels_v0
              let acc3<written> = channels_v1
              let acc4<written> = channels_v0
              let acc5<written> = channels_v1
              let acc6<written> = channels_v0
              let acc7<written> = channels_v1
              for kh = 0 to 3 {
                for k = 0 to 24 {
                  let in_at1 = &in[(mul(rem(index(oh + kh), 3), 144)) + 32 * ow_block + k]
                  let in_v2 = in_at1[0]
                  let weights_at2 = &weights[144 * oc_block + 48 * kh + 2 * k]
                  let weights_v3 = weights_at2[0]
                  set acc0 = mac(acc0, in_v2, weights_v3)
                  let weights_v4 = weights_at2[1]
                  set acc1 = mac(acc1, in_v2, weights_v4)
                  let in_v5 = in_at1[8]
                  set acc2 = mac(acc2, in_v5, weights_v3)
                  set acc3 = mac(acc3, in_v5, weights_v4)
                  let in_v6 = in_at1[16]
                  set acc4 = mac(acc4, in_v6, weights_v3)
                  set acc5 = mac(acc5, in_v6, weights_v4)
                  let in_v7 = in_at1[24]
                  set acc6 = mac(acc6, in_v7, weights_v3)
                  set acc7 = mac(acc7, in_v7, weights_v4)
                }
              }
              let channels_at1 = &channels[4 * oc_block + 1]
              let channels_v2 = channels_at1[0]
              let t3 = add(add(mul_q31(acc0, channels_v2), shr(acc0, 31)), -1280)
              let out_at2 = &out[64 * oh + 16 * ow_block + 2 * oc_block]
              store out_at2[0] = clamp(shr(t3, 9), -128, 127)
              let channels_v4 = channels_at1[2]
              let t5 = add(add(mul_q31(acc1, channels_v4), shr(acc1, 31)), -1280)
              store out_at2[1] = clamp(shr(t5, 9), -128, 127)
              let t6 = add(add(mul_q31(acc2, channels_v2), shr(acc2, 31)), -1280)
              store out_at2[4] = clamp(shr(t6, 9), -128, 127)
              let t7 = add(add(mul_q31(acc3, channels_v4), shr(acc3, 31)), -1280)
              store out_at2[5] = clamp(shr(t7, 9), -128, 127)
              let t8 = add(add(mul_q31(acc4, channels_v2), shr(acc4, 31)), -1280)
              store out_at2[8] = clamp(shr(t8, 9), -128, 127)
              let t9 = add(add(mul_q31(acc5, channels_v4), shr(acc5, 31)), -1280)
              store out_at2[9] = clamp(shr(t9, 9), -128, 127)
              let t10 = add(add(mul_q31(acc6, channels_v2), shr(acc6, 31)), -1280)
              store out_at2[12] = clamp(shr(t10, 9), -128, 127)
              let t11 = add(add(mul_q31(acc7, channels_v4), shr(acc7, 31)), -1280)
              store out_at2[13] = clamp(shr(t11, 9), -128, 127)
            }
          }
        }
      }
      function conv2d_2(in: i8<pointer>, ring: i8<pointer, written>, channels: i32<pointer>, weights: i8<pointer>, out: i8<pointer, written>) {
        for step = -2 to 24 {
          call stage_2_part(in[0], ring[0], add(step, 2), add(step, 3))
          call conv2d_2_part(channels[0], ring[0], weights[0], out[0], max(step, 0), add(step, 1))
        }
      }
    }
    return
  }
}
