#loop_ir = 1
module attributes {tosa2c.state_bytes = 0 : i64} {
  func.func @main(%arg0: memref<1048576xf32>, %arg1: memref<1048576xf32>) attributes {input_count = 1 : i64, signature = (tensor<1048576xf32>) -> tensor<1048576xf32>, workspace_bytes = 0 : i64} {
    loop.kernel<layer = 1> %arg0, %arg1 : memref<1048576xf32>, memref<1048576xf32> {
      function abs_1_part<sources = "tosa.abs", description = "1048576xf32 -> 1048576xf32; loops d0 by 16, d0 lanes 16">
          (in: f32<pointer>, out: f32<pointer, written>, first: i32, last: i32) {
        for d0_block = first to last {
          store out[16 * d0_block]<lanes = 16, stride = 1> = abs(in[16 * d0_block]<lanes = 16, stride = 1>)
        }
      }
      function abs_1(in: f32<pointer>, out: f32<pointer, written>) {
        parallel band of bands <= 2 {
          let first = div(mul(band, 65536), bands<range = [1, 2]>)
          let last = div(mul(add(band, 1), 65536), bands<range = [1, 2]>)
          call abs_1_part(in[0], out[0], first, last)
        }
      }
    }
    return
  }
}
