// RUN: tosa2c opt --target=x86-64-avx2 --specialize-rescales %s | FileCheck %s

// CHECK-LABEL: @bounded
// CHECK-NOT: apply_scale_32
// CHECK: store out0
func.func @bounded(%x: tensor<64xi16>) -> tensor<64xi8> {
  %0 = loop.generic rescale ins(in0 = %x : tensor<64xi16>) outs(out0 : tensor<64xi8>) {
    parallel i in 64
    store out0[i] = min(max(apply_scale_32(in0[i], 1518500250, 38), -128), 127)
  }
  return %0 : tensor<64xi8>
}

// CHECK-LABEL: @shift_known_only_at_run_time
// CHECK: apply_scale_32
func.func @shift_known_only_at_run_time(%x: tensor<64xi32>, %shift: tensor<64xi8>) -> tensor<64xi32> {
  %0 = loop.generic rescale ins(in0 = %x : tensor<64xi32>, in1 = %shift : tensor<64xi8>) outs(out0 : tensor<64xi32>) {
    parallel i in 64
    store out0[i] = apply_scale_32(in0[i], 1518500250, in1[i])
  }
  return %0 : tensor<64xi32>
}
