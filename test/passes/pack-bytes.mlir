// RUN: tosa2c opt --target=x86-64-avx2 --pack-bytes %s | FileCheck %s
// RUN: tosa2c opt --target=scalar --pack-bytes %s | FileCheck %s --check-prefix=SCALAR

// SCALAR-NOT: depth

// CHECK-LABEL: @an_extreme_takes_four_bytes_at_a_time
// CHECK: parallel c in 8
// CHECK: max_i8x4(
// CHECK: depth = 4
func.func @an_extreme_takes_four_bytes_at_a_time(%x: tensor<2x32xi8>) -> tensor<32xi8> {
  %0 = loop.generic larger ins(in0 = %x : tensor<2x32xi8>) outs(out0 : tensor<32xi8>) {
    parallel c in 32
    store out0[c] = max(in0[0, c], in0[1, c])
  }
  return %0 : tensor<32xi8>
}

// CHECK-LABEL: @a_row_that_ends_inside_a_word_stays
// CHECK-NOT: depth
func.func @a_row_that_ends_inside_a_word_stays(%x: tensor<2x30xi8>) -> tensor<30xi8> {
  %0 = loop.generic larger ins(in0 = %x : tensor<2x30xi8>) outs(out0 : tensor<30xi8>) {
    parallel c in 30
    store out0[c] = max(in0[0, c], in0[1, c])
  }
  return %0 : tensor<30xi8>
}

// CHECK-LABEL: @a_comparison_beyond_a_byte_stays
// CHECK-NOT: depth
func.func @a_comparison_beyond_a_byte_stays(%x: tensor<32xi8>) -> tensor<32xi8> {
  %0 = loop.generic shifted ins(in0 = %x : tensor<32xi8>) outs(out0 : tensor<32xi8>) {
    parallel c in 32
    store out0[c] = min(add(in0[c], 5), 127)
  }
  return %0 : tensor<32xi8>
}
