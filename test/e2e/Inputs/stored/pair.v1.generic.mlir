#loop_ir = 1
module attributes {tosa2c.state_bytes = 0 : i64} {
  func.func @main(%arg0: memref<1x24x16x4xi8>, %arg1: memref<1x24x16x4xi8>) attributes {input_count = 1 : i64, signature = (tensor<1x24x16x4xi8>) -> tensor<1x24x16x4xi8>, workspace_bytes = 27264 : i64} {
    %0 = arith.constant {tosa2c.role = "bias"} dense<[-6.170000e+02, -4.660000e+02, -5.350000e+02, 7.030000e+02, -3.260000e+02, -5.780000e+02, -1.610000e+02, 2.410000e+02]> : tensor<8xf32>
    %1 = loop.buffer {offset = 0 : i64} : () -> memref<24x64xf32>
    loop.kernel<layer = 1> %arg0, %1 : memref<1x24x16x4xi8>, memref<24x64xf32> {
      function stage_1<sources = "operand of tosa.conv2d + tosa.rescale", description = "1x24x16x4xi8 -> 24x64xf32; loops i by 16, i lanes 16">
          (in: i8<pointer>, out: f32<pointer, written>) {
        for i_block = 0 to 96 {
          store out[16 * i_block]<lanes = 16, stride = 1> = to_f32(in[16 * i_block]<lanes = 16, stride = 1>)
        }
      }
    }
    %2 = arith.constant {tosa2c.role = "offset"} dense<[-2.99904585, -2.99901462, -2.99902678, -2.99902463, -2.99902463, -2.999000e+00, -2.99902177, -2.99903727]> : tensor<8xf32>
    %3 = arith.constant {tosa2c.role = "negative"} dense<[8388533, 8388606, 8388604, 8388606, 8388606, 8388604, 8388606, 8388510]> : tensor<8xi32>
    %4 = arith.constant {tosa2c.role = "scale"} dense<[0.00137035013, 0.00100421847, 9.817897e-04, 0.00109793292, 9.846527e-04, 0.00163146912, 0.00148986117, 0.00160858349]> : tensor<8xf32>
    %5 = arith.constant {tosa2c.role = "weights"} dense<[8.900000e+01, -4.900000e+01, -8.300000e+01, 1.000000e+00, 3.400000e+01, -5.700000e+01, -2.700000e+01, 6.800000e+01, 3.500000e+01, -1.170000e+02, 8.000000e+01, 2.700000e+01, 1.100000e+01, 8.100000e+01, 9.100000e+01, 5.900000e+01, 3.000000e+00, -1.080000e+02, 3.800000e+01, 1.200000e+02, 1.500000e+01, 4.400000e+01, 1.400000e+01, 8.800000e+01, -5.900000e+01, -1.230000e+02, 1.050000e+02, 5.900000e+01, 1.110000e+02, -1.270000e+02, -1.190000e+02, -8.300000e+01]> : tensor<32xf32>
    %6 = loop.buffer {offset = 14976 : i64} : () -> memref<1x24x16x8xf32>
    loop.kernel<layer = 1> %0, %1, %5, %2, %3, %4, %6 : tensor<8xf32>, memref<24x64xf32>, tensor<32xf32>, tensor<8xf32>, tensor<8xi32>, tensor<8xf32>, memref<1x24x16x8xf32> {
      function conv2d_1<sources = "tosa.conv2d + tosa.rescale", description = "24x64xf32 -> 1x24x16x8xf32; loops i by 12, ic, i unroll 12, oc lanes 8">
          (bias: f32<pointer>, in: f32<pointer>, weights: f32<pointer>, offset: f32<pointer>, negative: i32<pointer>, scale: f32<pointer>, out: f32<pointer, written>) {
        for i_block = 0 to 32 {
          let bias_v0 = bias[0]<lanes = 8, stride = 1>
          let acc0<written> = bias_v0
          let acc1<written> = bias_v0
          let acc2<written> = bias_v0
          let acc3<written> = bias_v0
          let acc4<written> = bias_v0
          let acc5<written> = bias_v0
          let acc6<written> = bias_v0
          let acc7<written> = bias_v0
          let acc8<written> = bias_v0
          let acc9<written> = bias_v0
          let acc10<written> = bias_v0
          let acc11<written> = bias_v0
          for ic = 0 to 4 {
            let in_at0 = &in[48 * i_block + ic]
            let weights_v1 = weights[8 * ic]<lanes = 8, stride = 1>
            set acc0 = mac(acc0, splat(in_at0[0]), weights_v1)
            set acc1 = mac(acc1, splat(in_at0[4]), weights_v1)
            set acc2 = mac(acc2, splat(in_at0[8]), weights_v1)
            set acc3 = mac(acc3, splat(in_at0[12]), weights_v1)
            set acc4 = mac(acc4, splat(in_at0[16]), weights_v1)
            set acc5 = mac(acc5, splat(in_at0[20]), weights_v1)
            set acc6 = mac(acc6, splat(in_at0[24]), weights_v1)
            set acc7 = mac(acc7, splat(in_at0[28]), weights_v1)
            set acc8 = mac(acc8, splat(in_at0[32]), weights_v1)
            set acc9 = mac(acc9, splat(in_at0[36]), weights_v1)
            set acc10 = mac(acc10, splat(in_at0[40]), weights_v1)
            set acc11 = mac(acc11, splat(in_at0[44]), weights_v1)
          }
          let t1 = to_bits(offset[0]<lanes = 8, stride = 1>)<wraps>
          let t2 = splat(31)
          let negative_v3 = negative[0]<lanes = 8, stride = 1>
          let t4 = and(shr(truncate(acc0)<wraps>, t2<range = [31, 31]>), negative_v3)
          let scale_v5 = scale[0]<lanes = 8, stride = 1>
          let t6 = mac(from_bits(xor(t1, t4)), acc0, scale_v5)
          let t7 = splat(-8.900000e+01 : f32)
          let t8 = splat(8.000000e+01 : f32)
          let t9 = splat(1.25829120e+07 : f32)
          let t10 = add(at_most(at_least(t6, t7), t8), t9)
          let t11 = splat(-1262485504)
          let t12 = to_f32(add(to_bits(t10)<wraps>, t11)<wraps>)
          let out_at0 = &out[96 * i_block]<lanes = 8, stride = 1>
          store out_at0[0]<lanes = 8, stride = 1> = t12
          let t13 = and(shr(truncate(acc1)<wraps>, t2<range = [31, 31]>), negative_v3)
          let t14 = mac(from_bits(xor(t1, t13)), acc1, scale_v5)
          let t15 = add(at_most(at_least(t14, t7), t8), t9)
          let t16 = to_f32(add(to_bits(t15)<wraps>, t11)<wraps>)
          store out_at0[8]<lanes = 8, stride = 1> = t16
          let t17 = and(shr(truncate(acc2)<wraps>, t2<range = [31, 31]>), negative_v3)
          let t18 = mac(from_bits(xor(t1, t17)), acc2, scale_v5)
          let t19 = add(at_most(at_least(t18, t7), t8), t9)
          let t20 = to_f32(add(to_bits(t19)<wraps>, t11)<wraps>)
          store out_at0[16]<lanes = 8, stride = 1> = t20
          let t21 = and(shr(truncate(acc3)<wraps>, t2<range = [31, 31]>), negative_v3)
          let t22 = mac(from_bits(xor(t1, t21)), acc3, scale_v5)
          let t23 = add(at_most(at_least(t22, t7), t8), t9)
          let t24 = to_f32(add(to_bits(t23)<wraps>, t11)<wraps>)
          store out_at0[24]<lanes = 8, stride = 1> = t24
          let t25 = and(shr(truncate(acc4)<wraps>, t2<range = [31, 31]>), negative_v3)
          let t26 = mac(from_bits(xor(t1, t25)), acc4, scale_v5)
          let t27 = add(at_most(at_least(t26, t7), t8), t9)
          let t28 = to_f32(add(to_bits(t27)<wraps>, t11)<wraps>)
          store out_at0[32]<lanes = 8, stride = 1> = t28
          let t29 = and(shr(truncate(acc5)<wraps>, t2<range = [31, 31]>), negative_v3)
          let t30 = mac(from_bits(xor(t1, t29)), acc5, scale_v5)
          let t31 = add(at_most(at_least(t30, t7), t8), t9)
          let t32 = to_f32(add(to_bits(t31)<wraps>, t11)<wraps>)
          store out_at0[40]<lanes = 8, stride = 1> = t32
          let t33 = and(shr(truncate(acc6)<wraps>, t2<range = [31, 31]>), negative_v3)
          let t34 = mac(from_bits(xor(t1, t33)), acc6, scale_v5)
          let t35 = add(at_most(at_least(t34, t7), t8), t9)
          let t36 = to_f32(add(to_bits(t35)<wraps>, t11)<wraps>)
          store out_at0[48]<lanes = 8, stride = 1> = t36
          let t37 = and(shr(truncate(acc7)<wraps>, t2<range = [31, 31]>), negative_v3)
          let t38 = mac(from_bits(xor(t1, t37)), acc7, scale_v5)
          let t39 = add(at_most(at_least(t38, t7), t8), t9)
          let t40 = to_f32(add(to_bits(t39)<wraps>, t11)<wraps>)
          store out_at0[56]<lanes = 8, stride = 1> = t40
          let t41 = and(shr(truncate(acc8)<wraps>, t2<range = [31, 31]>), negative_v3)
          let t42 = mac(from_bits(xor(t1, t41)), acc8, scale_v5)
          let t43 = add(at_most(at_least(t42, t7), t8), t9)
          let t44 = to_f32(add(to_bits(t43)<wraps>, t11)<wraps>)
          store out_at0[64]<lanes = 8, stride = 1> = t44
          let t45 = and(shr(truncate(acc9)<wraps>, t2<range = [31, 31]>), negative_v3)
          let t46 = mac(from_bits(xor(t1, t45)), acc9, scale_v5)
          let t47 = add(at_most(at_least(t46, t7), t8), t9)
          let t48 = to_f32(add(to_bits(t47)<wraps>, t11)<wraps>)
          store out_at0[72]<lanes = 8, stride = 1> = t48
          let t49 = and(shr(truncate(acc10)<wraps>, t2<range = [31, 31]>), negative_v3)
          let t50 = mac(from_bits(xor(t1, t49)), acc10, scale_v5)
          let t51 = add(at_most(at_least(t50, t7), t8), t9)
          let t52 = to_f32(add(to_bits(t51)<wraps>, t11)<wraps>)
          store out_at0[80]<lanes = 8, stride = 1> = t52
          let t53 = and(shr(truncate(acc11)<wraps>, t2<range = [31, 31]>), negative_v3)
          let t54 = mac(from_bits(xor(t1, t53)), acc11, scale_v5)
          let t55 = add(at_most(at_least(t54, t7), t8), t9)
          let t56 = to_f32(add(to_bits(t55)<wraps>, t11)<wraps>)
          store out_at0[88]<lanes = 8, stride = 1> = t56
        }
      }
    }
    %7 = arith.constant {tosa2c.role = "bias"} dense<[2.481000e+03, 4.628000e+03, -1.034000e+03, 4.260000e+02, 2.481000e+03, 4.628000e+03, -1.034000e+03, 4.260000e+02]> : tensor<8xf32>
    %8 = loop.buffer {offset = 0 : i64} : () -> memref<26x144xf32>
    loop.kernel<layer = 2> %6, %8 : memref<1x24x16x8xf32>, memref<26x144xf32> {
      function stage_2<sources = "operand of tosa.conv2d + tosa.rescale", description = "1x24x16x8xf32 -> 26x144xf32; loops ih, j by 16, j lanes 16">
          (in: f32<pointer>, out: f32<pointer, written>) {
        for ih = 0 to 26 {
          for j_block = 0 to 9 {
            let t0 = and(le(0, index(ih - 1)), lt(index(ih - 1), 24))
            let t1 = when(and(t0, le(0, index(16 * j_block - 8))), in[128 * ih + 16 * j_block - 136], -3.000000e+00 : f32)
            let out_at0 = &out[144 * ih + 16 * j_block]
            store out_at0[0] = t1
            let t2 = when(and(t0, le(0, index(16 * j_block - 7))), in[128 * ih + 16 * j_block - 135], -3.000000e+00 : f32)
            store out_at0[1] = t2
            let t3 = when(and(t0, le(0, index(16 * j_block - 6))), in[128 * ih + 16 * j_block - 134], -3.000000e+00 : f32)
            store out_at0[2] = t3
            let t4 = when(and(t0, le(0, index(16 * j_block - 5))), in[128 * ih + 16 * j_block - 133], -3.000000e+00 : f32)
            store out_at0[3] = t4
            let t5 = when(and(t0, le(0, index(16 * j_block - 4))), in[128 * ih + 16 * j_block - 132], -3.000000e+00 : f32)
            store out_at0[4] = t5
            let t6 = when(and(t0, le(0, index(16 * j_block - 3))), in[128 * ih + 16 * j_block - 131], -3.000000e+00 : f32)
            store out_at0[5] = t6
            let t7 = when(and(t0, le(0, index(16 * j_block - 2))), in[128 * ih + 16 * j_block - 130], -3.000000e+00 : f32)
            store out_at0[6] = t7
            let t8 = when(and(t0, le(0, index(16 * j_block - 1))), in[128 * ih + 16 * j_block - 129], -3.000000e+00 : f32)
            store out_at0[7] = t8
            let t9 = when(and(t0, lt(index(16 * j_block), 128)), in[128 * ih + 16 * j_block - 128], -3.000000e+00 : f32)
            store out_at0[8] = t9
            let t10 = when(and(t0, lt(index(16 * j_block + 1), 128)), in[128 * ih + 16 * j_block - 127], -3.000000e+00 : f32)
            store out_at0[9] = t10
            let t11 = when(and(t0, lt(index(16 * j_block + 2), 128)), in[128 * ih + 16 * j_block - 126], -3.000000e+00 : f32)
            store out_at0[10] = t11
            let t12 = when(and(t0, lt(index(16 * j_block + 3), 128)), in[128 * ih + 16 * j_block - 125], -3.000000e+00 : f32)
            store out_at0[11] = t12
            let t13 = when(and(t0, lt(index(16 * j_block + 4), 128)), in[128 * ih + 16 * j_block - 124], -3.000000e+00 : f32)
            store out_at0[12] = t13
            let t14 = when(and(t0, lt(index(16 * j_block + 5), 128)), in[128 * ih + 16 * j_block - 123], -3.000000e+00 : f32)
            store out_at0[13] = t14
            let t15 = when(and(t0, lt(index(16 * j_block + 6), 128)), in[128 * ih + 16 * j_block - 122], -3.000000e+00 : f32)
            store out_at0[14] = t15
            let t16 = when(and(t0, lt(index(16 * j_block + 7), 128)), in[128 * ih + 16 * j_block - 121], -3.000000e+00 : f32)
            store out_at0[15] = t16
          }
        }
      }
    }
    %9 = arith.constant {tosa2c.role = "offset"} dense<[-2.99901843, -2.99899983, -2.99902463, -2.99901056, -2.99901843, -2.99899983, -2.99902463, -2.99901056]> : tensor<8xf32>
    %10 = arith.constant {tosa2c.role = "negative"} dense<[8388606, 8388600, 8388606, 8388604, 8388606, 8388600, 8388606, 8388604]> : tensor<8xi32>
    %11 = arith.constant {tosa2c.role = "scale"} dense<[0.00159726723, 0.00131278858, 0.00153729273, 0.00194816152, 0.00159726723, 0.00131278858, 0.00153729273, 0.00194816152]> : tensor<8xf32>
    %12 = arith.constant {tosa2c.role = "weights"} dense<"0x000078C200009041000010C200008642000000000000000000000000000000000000E8410000C0C10000B4C200009E4200000000000000000000000000000000000086420000FE42000080400000E0C2000000000000000000000000000000000000F0C100009AC20000F2420000704100000000000000000000000000000000000020C10000E442000008C2000040C1000000000000000000000000000000000000FE420000D0C20000C642000058C20000000000000000000000000000000000009C420000F8410000F0C1000040C1000000000000000000000000000000000000F6420000A0410000A4420000B0C1000000000000000000000000000000000000F8C10000CC4200008AC2000000C0000078C200009041000010C20000864200003C4200004CC20000A0C00000A2420000E8410000C0C10000B4C200009E420000E6420000CE42000030C20000A642000086420000FE42000080400000E0C20000184200003042000088C2000000420000F0C100009AC20000F242000070410000AE420000C8420000C84200005842000020C10000E442000008C2000040C10000404200009AC200009A420000EA420000FE420000D0C20000C642000058C200005042000084420000B8C200000C4200009C420000F8410000F0C1000040C10000E0C10000E2420000D842000004C20000F6420000A0410000A4420000B0C10000C0420000E6C20000F0420000D6C20000F8C10000CC4200008AC2000000C00000BAC2000008C2000070C20000504100003C4200004CC20000A0C00000A2420000A04100000C42000098C1000088C20000E6420000CE42000030C20000A642000060420000CAC2000020410000C0410000184200003042000088C2000000420000B04200004040000020420000F2C20000AE420000C8420000C842000058420000C04000000442000070C10000B2420000404200009AC200009A420000EA42000000C2000086420000B4C20000E24200005042000084420000B8C200000C42000040C20000DA420000DC420000B4C20000E0C10000E2420000D842000004C2000000000000000000000000000000000000C0420000E6C20000F0420000D6C2000000000000000000000000000000000000BAC2000008C2000070C200005041000000000000000000000000000000000000A04100000C42000098C1000088C200000000000000000000000000000000000060420000CAC2000020410000C041000000000000000000000000000000000000B04200004040000020420000F2C2000000000000000000000000000000000000C04000000442000070C10000B24200000000000000000000000000000000000000C2000086420000B4C20000E24200000000000000000000000000000000000040C20000DA420000DC420000B4C20000A0C10000B8C1000044420000A24200000000000000000000000000000000000080C0000070C10000EAC20000C0C100000000000000000000000000000000000060420000E0C00000A0420000EAC2000000000000000000000000000000000000C6420000E84200006C420000D242000000000000000000000000000000000000DAC200009CC20000A2C20000E042000000000000000000000000000000000000DE42000000000000E8410000EAC200000000000000000000000000000000000000410000E6C2000000000000C04100000000000000000000000000000000000010C2000098C10000F0C20000A44200000000000000000000000000000000000030420000E4420000DA42000094420000A0C10000B8C1000044420000A242000090410000F841000060420000B0C1000080C0000070C10000EAC20000C0C100007CC2000018C2000040C20000B842000060420000E0C00000A0420000EAC2000034C20000FC420000F6C20000A8420000C6420000E84200006C420000D242000060420000D0410000D0C20000C6C20000DAC200009CC20000A2C20000E0420000C0410000E442000084420000FAC20000DE42000000000000E8410000EAC20000803F0000F6C20000B2C20000CAC2000000410000E6C2000000000000C041000024C2000020C100004040000008C2000010C2000098C10000F0C20000A442000084420000AA420000CC420000C8C2000030420000E4420000DA42000094420000E0C1000084420000DA420000D6C2000090410000F841000060420000B0C1000030C20000C0C100006CC2000078C200007CC2000018C2000040C20000B8420000C842000080BF0000DEC200001C42000034C20000FC420000F6C20000A842000070C20000A0C1000080BF0000C040000060420000D0410000D0C20000C6C200008CC20000E0400000AE42000068C20000C0410000E442000084420000FAC200005C4200008AC2000000420000E6420000803F0000F6C20000B2C20000CAC20000F841000092420000DCC200005042000024C2000020C100004040000008C200000000000000000000000000000000000084420000AA420000CC420000C8C2000000000000000000000000000000000000E0C1000084420000DA420000D6C200000000000000000000000000000000000030C20000C0C100006CC2000078C2000000000000000000000000000000000000C842000080BF0000DEC200001C4200000000000000000000000000000000000070C20000A0C1000080BF0000C0400000000000000000000000000000000000008CC20000E0400000AE42000068C20000000000000000000000000000000000005C4200008AC2000000420000E642000000000000000000000000000000000000F841000092420000DCC2000050420000E6C20000D8C20000184200000842000000000000000000000000000000000000D4C20000B0C1000020C20000E242000000000000000000000000000000000000F8C1000060C200008CC200009242000000000000000000000000000000000000AA4200007042000090C10000BEC2000000000000000000000000000000000000C8C1000080420000BE420000ECC20000000000000000000000000000000000009242000058420000EE420000BA420000000000000000000000000000000000003CC20000D8420000B8C20000C0C100000000000000000000000000000000000084C20000DC42000080410000E0C200000000000000000000000000000000000094420000A0C2000086420000C0C00000E6C20000D8C200001842000008420000C0420000C4C2000074C20000F0C10000D4C20000B0C1000020C20000E2420000D6C20000BCC2000068C2000090C10000F8C1000060C200008CC2000092420000E2C200006842000084C2000090C10000AA4200007042000090C10000BEC2000030420000F042000094C200003CC20000C8C1000080420000BE420000ECC2000028C20000DA420000C642000040C000009242000058420000EE420000BA420000984100002C42000090C2000000C000003CC20000D8420000B8C20000C0C10000B2C20000EE4200008CC20000F242000084C20000DC42000080410000E0C20000B8420000BE420000C0C200004442000094420000A0C2000086420000C0C0000050C10000F8C20000C0C200008C420000C0420000C4C2000074C20000F0C10000CA420000C2C200008E420000FAC20000D6C20000BCC2000068C2000090C1000098420000BA42000058C2000044C20000E2C200006842000084C2000090C1000050420000D4C200009A420000F642000030420000F042000094C200003CC200008AC20000F6420000B04100006CC2000028C20000DA420000C642000040C0000088420000A6420000B642000040400000984100002C42000090C2000000C00000E4C20000EA42000060410000BA420000B2C20000EE4200008CC20000F242000000000000000000000000000000000000B8420000BE420000C0C20000444200000000000000000000000000000000000050C10000F8C20000C0C200008C42000000000000000000000000000000000000CA420000C2C200008E420000FAC200000000000000000000000000000000000098420000BA42000058C2000044C200000000000000000000000000000000000050420000D4C200009A420000F6420000000000000000000000000000000000008AC20000F6420000B04100006CC200000000000000000000000000000000000088420000A6420000B64200004040000000000000000000000000000000000000E4C20000EA42000060410000BA42"> : tensor<768xf32>
    loop.kernel<layer = 2> %7, %8, %12, %9, %10, %11, %arg1 : tensor<8xf32>, memref<26x144xf32>, tensor<768xf32>, tensor<8xf32>, tensor<8xi32>, tensor<8xf32>, memref<1x24x16x4xi8> {
      function conv2d_2<sources = "tosa.conv2d + tosa.rescale", description = "26x144xf32 -> 1x24x16x4xi8; loops oh by 12, ow, kh, k, oh unroll 12, j lanes 8">
          (bias: f32<pointer>, in: f32<pointer>, weights: f32<pointer>, offset: f32<pointer>, negative: i32<pointer>, scale: f32<pointer>, out: i8<pointer, written>) {
        for oh_block = 0 to 2 {
          for ow = 0 to 8 {
            let bias_v0 = bias[0]<lanes = 8, stride = 1>
            let acc0<written> = bias_v0
            let acc1<written> = bias_v0
            let acc2<written> = bias_v0
            let acc3<written> = bias_v0
            let acc4<written> = bias_v0
            let acc5<written> = bias_v0
            let acc6<written> = bias_v0
            let acc7<written> = bias_v0
            let acc8<written> = bias_v0
            let acc9<written> = bias_v0
            let acc10<written> = bias_v0
            let acc11<written> = bias_v0
            for kh = 0 to 3 {
              for k = 0 to 32 {
                let in_at0 = &in[1728 * oh_block + 16 * ow + 144 * kh + k]
                let weights_v1 = weights[256 * kh + 8 * k]<lanes = 8, stride = 1>
                set acc0 = mac(acc0, splat(in_at0[0]), weights_v1)
                set acc1 = mac(acc1, splat(in_at0[144]), weights_v1)
                set acc2 = mac(acc2, splat(in_at0[288]), weights_v1)
                set acc3 = mac(acc3, splat(in_at0[432]), weights_v1)
                set acc4 = mac(acc4, splat(in_at0[576]), weights_v1)
                set acc5 = mac(acc5, splat(in_at0[720]), weights_v1)
                set acc6 = mac(acc6, splat(in_at0[864]), weights_v1)
                set acc7 = mac(acc7, splat(in_at0[1008]), weights_v1)
                set acc8 = mac(acc8, splat(in_at0[1152]), weights_v1)
                set acc9 = mac(acc9, splat(in_at0[1296]), weights_v1)
                set acc10 = mac(acc10, splat(in_at0[1440]), weights_v1)
                set acc11 = mac(acc11, splat(in_at0[1584]), weights_v1)
              }
            }
            let t1 = to_bits(offset[0]<lanes = 8, stride = 1>)<wraps>
            let t2 = splat(31)
            let negative_v3 = negative[0]<lanes = 8, stride = 1>
            let t4 = and(shr(truncate(acc0)<wraps>, t2<range = [31, 31]>), negative_v3)
            let scale_v5 = scale[0]<lanes = 8, stride = 1>
            let t6 = mac(from_bits(xor(t1, t4)), acc0, scale_v5)
            let t7 = splat(-1.280000e+02 : f32)
            let t8 = splat(1.270000e+02 : f32)
            let t9 = splat(1.25829120e+07 : f32)
            let t10 = add(at_most(at_least(t6, t7), t8), t9)
            let t11 = splat(-1262485504)
            let out_at0 = &out[768 * oh_block + 8 * ow]<lanes = 8, stride = 1>
            store out_at0[0]<lanes = 8, stride = 1> = add(to_bits(t10)<wraps>, t11)<wraps>
            let t12 = and(shr(truncate(acc1)<wraps>, t2<range = [31, 31]>), negative_v3)
            let t13 = mac(from_bits(xor(t1, t12)), acc1, scale_v5)
            let t14 = add(at_most(at_least(t13, t7), t8), t9)
            store out_at0[64]<lanes = 8, stride = 1> = add(to_bits(t14)<wraps>, t11)<wraps>
            let t15 = and(shr(truncate(acc2)<wraps>, t2<range = [31, 31]>), negative_v3)
            let t16 = mac(from_bits(xor(t1, t15)), acc2, scale_v5)
            let t17 = add(at_most(at_least(t16, t7), t8), t9)
            store out_at0[128]<lanes = 8, stride = 1> = add(to_bits(t17)<wraps>, t11)<wraps>
            let t18 = and(shr(truncate(acc3)<wraps>, t2<range = [31, 31]>), negative_v3)
            let t19 = mac(from_bits(xor(t1, t18)), acc3, scale_v5)
            let t20 = add(at_most(at_least(t19, t7), t8), t9)
            store out_at0[192]<lanes = 8, stride = 1> = add(to_bits(t20)<wraps>, t11)<wraps>
            let t21 = and(shr(truncate(acc4)<wraps>, t2<range = [31, 31]>), negative_v3)
            let t22 = mac(from_bits(xor(t1, t21)), acc4, scale_v5)
            let t23 = add(at_most(at_least(t22, t7), t8), t9)
            store out_at0[256]<lanes = 8, stride = 1> = add(to_bits(t23)<wraps>, t11)<wraps>
            let t24 = and(shr(truncate(acc5)<wraps>, t2<range = [31, 31]>), negative_v3)
            let t25 = mac(from_bits(xor(t1, t24)), acc5, scale_v5)
            let t26 = add(at_most(at_least(t25, t7), t8), t9)
            store out_at0[320]<lanes = 8, stride = 1> = add(to_bits(t26)<wraps>, t11)<wraps>
            let t27 = and(shr(truncate(acc6)<wraps>, t2<range = [31, 31]>), negative_v3)
            let t28 = mac(from_bits(xor(t1, t27)), acc6, scale_v5)
            let t29 = add(at_most(at_least(t28, t7), t8), t9)
            store out_at0[384]<lanes = 8, stride = 1> = add(to_bits(t29)<wraps>, t11)<wraps>
            let t30 = and(shr(truncate(acc7)<wraps>, t2<range = [31, 31]>), negative_v3)
            let t31 = mac(from_bits(xor(t1, t30)), acc7, scale_v5)
            let t32 = add(at_most(at_least(t31, t7), t8), t9)
            store out_at0[448]<lanes = 8, stride = 1> = add(to_bits(t32)<wraps>, t11)<wraps>
            let t33 = and(shr(truncate(acc8)<wraps>, t2<range = [31, 31]>), negative_v3)
            let t34 = mac(from_bits(xor(t1, t33)), acc8, scale_v5)
            let t35 = add(at_most(at_least(t34, t7), t8), t9)
            store out_at0[512]<lanes = 8, stride = 1> = add(to_bits(t35)<wraps>, t11)<wraps>
            let t36 = and(shr(truncate(acc9)<wraps>, t2<range = [31, 31]>), negative_v3)
            let t37 = mac(from_bits(xor(t1, t36)), acc9, scale_v5)
            let t38 = add(at_most(at_least(t37, t7), t8), t9)
            store out_at0[576]<lanes = 8, stride = 1> = add(to_bits(t38)<wraps>, t11)<wraps>
            let t39 = and(shr(truncate(acc10)<wraps>, t2<range = [31, 31]>), negative_v3)
            let t40 = mac(from_bits(xor(t1, t39)), acc10, scale_v5)
            let t41 = add(at_most(at_least(t40, t7), t8), t9)
            store out_at0[640]<lanes = 8, stride = 1> = add(to_bits(t41)<wraps>, t11)<wraps>
            let t42 = and(shr(truncate(acc11)<wraps>, t2<range = [31, 31]>), negative_v3)
            let t43 = mac(from_bits(xor(t1, t42)), acc11, scale_v5)
            let t44 = add(at_most(at_least(t43, t7), t8), t9)
            store out_at0[704]<lanes = 8, stride = 1> = add(to_bits(t44)<wraps>, t11)<wraps>
          }
        }
      }
    }
    return
  }
}
