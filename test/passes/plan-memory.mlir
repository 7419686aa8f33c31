// RUN: tosa2c opt --plan-memory %s | FileCheck %s

// Of three buffers in a row, the first and the last share their bytes.
// CHECK: workspace_bytes = 512
// CHECK-NEXT: loop.buffer {offset = [[FIRST:[0-9]+]] :
// CHECK-NEXT: loop.buffer
// CHECK-NEXT: loop.buffer {offset = [[FIRST]] :
!b = memref<256xi8>
func.func @main() attributes {input_count = 0} {
  %0 = loop.buffer : () -> !b
  %1 = loop.buffer : () -> !b
  %2 = loop.buffer : () -> !b
  loop.kernel %0, %1 : !b, !b {
    function first(in: i8<pointer>, out: i8<pointer, written>) {
      copy 256 out[0] = in[0]
    }
  }
  loop.kernel %1, %2 : !b, !b {
    function second(in: i8<pointer>, out: i8<pointer, written>) {
      copy 256 out[0] = in[0]
    }
  }
  return
}
