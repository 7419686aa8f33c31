// RUN: tosa2c opt --target=x86-64-avx2 --compute-in-place %s | FileCheck %s

!t = tensor<8xf32>

// CHECK-LABEL: @only_a_spare_tensor_is_written_over
// CHECK: loop.generic of_an_argument
// CHECK-NOT: out0 = in0
// CHECK: loop.generic mirrored
// CHECK-NOT: out0 = in0
// CHECK: loop.generic squared
// CHECK: out0 = in0
func.func @only_a_spare_tensor_is_written_over(%x: !t) -> !t {
  %0 = loop.generic of_an_argument ins(in0 = %x : !t) outs(out0 : !t) {
    parallel i in 8
    store out0[i] = abs(in0[i])
  }
  %1 = loop.generic mirrored ins(in0 = %0 : !t) outs(out0 : !t) {
    parallel i in 8
    store out0[i] = add(in0[i], in0[-i + 7])
  }
  %2 = loop.generic squared ins(in0 = %1 : !t) outs(out0 : !t) {
    parallel i in 8
    store out0[i] = mul(in0[i], in0[i])
  }
  return %2 : !t
}
