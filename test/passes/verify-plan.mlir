// RUN: tosa2c opt --verify-plan --split-input-file --verify-diagnostics %s

// The bytes of a buffer may go to another once it has been read.
!b = memref<64xi8>
func.func @main(%x: !b, %y: !b) attributes {input_count = 1, workspace_bytes = 64} {
  %0 = loop.buffer {offset = 0} : () -> !b
  %1 = loop.buffer {offset = 0} : () -> !b
  loop.kernel %x, %0 : !b, !b {
    function first(in: i8<pointer>, out: i8<pointer, written>) { copy 64 out[0] = in[0] }
  }
  loop.kernel %0, %y : !b, !b {
    function second(in: i8<pointer>, out: i8<pointer, written>) { copy 64 out[0] = in[0] }
  }
  loop.kernel %x, %1 : !b, !b {
    function third(in: i8<pointer>, out: i8<pointer, written>) { copy 64 out[0] = in[0] }
  }
  return
}

// -----
!b = memref<64xi8>
func.func @main(%x: !b, %y: !b) attributes {input_count = 1, workspace_bytes = 96} {
  %0 = loop.buffer {offset = 0} : () -> !b
  %1 = loop.buffer {offset = 32} : () -> !b
  loop.kernel %x, %0 : !b, !b {
    function first(in: i8<pointer>, out: i8<pointer, written>) { copy 64 out[0] = in[0] }
  }
  // expected-note @+1 {{overwritten here}}
  loop.kernel %x, %1 : !b, !b {
    function second(in: i8<pointer>, out: i8<pointer, written>) { copy 64 out[0] = in[0] }
  }
  // expected-error @+1 {{uses a buffer whose bytes the memory plan gave to another}}
  loop.kernel %0, %y : !b, !b {
    function third(in: i8<pointer>, out: i8<pointer, written>) { copy 64 out[0] = in[0] }
  }
  return
}

// -----
!b = memref<64xi8>
func.func @main(%x: !b) attributes {input_count = 1, workspace_bytes = 64} {
  %0 = loop.buffer {offset = 32} : () -> !b
  // expected-error @+1 {{uses a buffer outside the workspace}}
  loop.kernel %x, %0 : !b, !b {
    function first(in: i8<pointer>, out: i8<pointer, written>) { copy 64 out[0] = in[0] }
  }
  return
}

// -----
// expected-error @+1 {{has no memory plan: run --plan-memory first}}
func.func @main() attributes {input_count = 0} {
  return
}
