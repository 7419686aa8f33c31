#loop_ir = 1
module attributes {tosa2c.state_bytes = 0 : i64} {
  func.func @main(%arg0: memref<1x4x2x2xf32>, %arg1: memref<1x2x1x8xf32>) attributes {input_count = 1 : i64, signature = (tensor<1x4x2x2xf32>) -> tensor<1x2x1x8xf32>, workspace_bytes = 256 : i64} {
    %0 = arith.constant dense<[[[[5.000000e-01, 1.000000e+00, 1.500000e+00, 2.000000e+00, 2.500000e+00, 3.000000e+00, 3.500000e+00, 4.000000e+00]]]]> : tensor<1x1x1x8xf32>
    %1 = arith.constant {tosa2c.role = "weights"} dense<[1.000000e+00, 3.000000e+00, -2.000000e+00, 4.000000e+00, -5.000000e+00, 7.000000e+00, 6.000000e+00, 8.000000e+00, 9.000000e+00, 2.000000e+00, -1.000000e+00, 3.000000e+00, 4.000000e+00, 6.000000e+00, -5.000000e+00, 7.000000e+00]> : tensor<16xf32>
    %2 = loop.buffer {offset = 0 : i64} : () -> memref<1x4x2x8xf32>
    loop.kernel<layer = 1> %arg0, %1, %0, %2 : memref<1x4x2x2xf32>, tensor<16xf32>, tensor<1x1x1x8xf32>, memref<1x4x2x8xf32> {
      function conv2d_1<sources = "tosa.conv2d + tosa.add + tosa.clamp", description = "1x4x2x2xf32 -> 1x4x2x8xf32; loops i by 4, oc by 2, ic unroll 2, i unroll 4, oc unroll 2">
          (in: f32<pointer>, weights: f32<pointer>, table: f32<pointer>, out: f32<pointer, written>) {
        for i_block = 0 to 2 {
          for oc_block = 0 to 4 {
            let acc0<written> = 0.000000e+00 : f32
            let acc1<written> = 0.000000e+00 : f32
            let acc2<written> = 0.000000e+00 : f32
            let acc3<written> = 0.000000e+00 : f32
            let acc4<written> = 0.000000e+00 : f32
            let acc5<written> = 0.000000e+00 : f32
            let acc6<written> = 0.000000e+00 : f32
            let acc7<written> = 0.000000e+00 : f32
            let in_at0 = &in[8 * i_block]
            let t0 = in_at0[0]
            let weights_at1 = &weights[4 * oc_block]
            let t1 = weights_at1[0]
            set acc0 = mac(acc0, t0, t1)
            let t2 = weights_at1[1]
            set acc1 = mac(acc1, t0, t2)
            let t3 = in_at0[2]
            set acc2 = mac(acc2, t3, t1)
            set acc3 = mac(acc3, t3, t2)
            let t4 = in_at0[4]
            set acc4 = mac(acc4, t4, t1)
            set acc5 = mac(acc5, t4, t2)
            let t5 = in_at0[6]
            set acc6 = mac(acc6, t5, t1)
            set acc7 = mac(acc7, t5, t2)
            let t6 = in_at0[1]
            let t7 = weights_at1[2]
            set acc0 = mac(acc0, t6, t7)
            let t8 = weights_at1[3]
            set acc1 = mac(acc1, t6, t8)
            let t9 = in_at0[3]
            set acc2 = mac(acc2, t9, t7)
            set acc3 = mac(acc3, t9, t8)
            let t10 = in_at0[5]
            set acc4 = mac(acc4, t10, t7)
            set acc5 = mac(acc5, t10, t8)
            let t11 = in_at0[7]
            set acc6 = mac(acc6, t11, t7)
            set acc7 = mac(acc7, t11, t8)
            let table_at2 = &table[2 * oc_block]
            let t12 = table_at2[0]
            let t13 = at_most(at_least(add(acc0, t12), 0.000000e+00 : f32), 6.000000e+00 : f32)
            let out_at3 = &out[32 * i_block + 2 * oc_block]
            store out_at3[0] = t13
            let t14 = table_at2[1]
            let t15 = at_most(at_least(add(acc1, t14), 0.000000e+00 : f32), 6.000000e+00 : f32)
            store out_at3[1] = t15
            let t16 = at_most(at_least(add(acc2, t12), 0.000000e+00 : f32), 6.000000e+00 : f32)
            store out_at3[8] = t16
            let t17 = at_most(at_least(add(acc3, t14), 0.000000e+00 : f32), 6.000000e+00 : f32)
            store out_at3[9] = t17
            let t18 = at_most(at_least(add(acc4, t12), 0.000000e+00 : f32), 6.000000e+00 : f32)
            store out_at3[16] = t18
            let t19 = at_most(at_least(add(acc5, t14), 0.000000e+00 : f32), 6.000000e+00 : f32)
            store out_at3[17] = t19
            let t20 = at_most(at_least(add(acc6, t12), 0.000000e+00 : f32), 6.000000e+00 : f32)
            store out_at3[24] = t20
            let t21 = at_most(at_least(add(acc7, t14), 0.000000e+00 : f32), 6.000000e+00 : f32)
            store out_at3[25] = t21
          }
        }
      }
    }
    loop.kernel<layer = 2> %2, %arg1 : memref<1x4x2x8xf32>, memref<1x2x1x8xf32> {
      function max_pool2d_2<sources = "tosa.max_pool2d", description = "1x4x2x8xf32 -> 1x2x1x8xf32; loops oh, k unroll 4, c unroll 8">
          (in: f32<pointer>, out: f32<pointer, written>) {
        for oh = 0 to 2 {
          let acc0<written> = 0xFF800000 : f32
          let acc1<written> = 0xFF800000 : f32
          let acc2<written> = 0xFF800000 : f32
          let acc3<written> = 0xFF800000 : f32
          let acc4<written> = 0xFF800000 : f32
          let acc5<written> = 0xFF800000 : f32
          let acc6<written> = 0xFF800000 : f32
          let acc7<written> = 0xFF800000 : f32
          let in_at0 = &in[32 * oh]
          set acc0 = max(acc0, in_at0[0])
          set acc1 = max(acc1, in_at0[1])
          set acc2 = max(acc2, in_at0[2])
          set acc3 = max(acc3, in_at0[3])
          set acc4 = max(acc4, in_at0[4])
          set acc5 = max(acc5, in_at0[5])
          set acc6 = max(acc6, in_at0[6])
          set acc7 = max(acc7, in_at0[7])
          set acc0 = max(acc0, in_at0[8])
          set acc1 = max(acc1, in_at0[9])
          set acc2 = max(acc2, in_at0[10])
          set acc3 = max(acc3, in_at0[11])
          set acc4 = max(acc4, in_at0[12])
          set acc5 = max(acc5, in_at0[13])
          set acc6 = max(acc6, in_at0[14])
          set acc7 = max(acc7, in_at0[15])
          set acc0 = max(acc0, in_at0[16])
          set acc1 = max(acc1, in_at0[17])
          set acc2 = max(acc2, in_at0[18])
          set acc3 = max(acc3, in_at0[19])
          set acc4 = max(acc4, in_at0[20])
          set acc5 = max(acc5, in_at0[21])
          set acc6 = max(acc6, in_at0[22])
          set acc7 = max(acc7, in_at0[23])
          set acc0 = max(acc0, in_at0[24])
          set acc1 = max(acc1, in_at0[25])
          set acc2 = max(acc2, in_at0[26])
          set acc3 = max(acc3, in_at0[27])
          set acc4 = max(acc4, in_at0[28])
          set acc5 = max(acc5, in_at0[29])
          set acc6 = max(acc6, in_at0[30])
          set acc7 = max(acc7, in_at0[31])
          let out_at1 = &out[8 * oh]
          store out_at1[0] = acc0
          store out_at1[1] = acc1
          store out_at1[2] = acc2
          store out_at1[3] = acc3
          store out_at1[4] = acc4
          store out_at1[5] = acc5
          store out_at1[6] = acc6
          store out_at1[7] = acc7
        }
      }
    }
    return
  }
}
