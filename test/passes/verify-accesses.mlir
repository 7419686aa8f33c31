// RUN: tosa2c opt --verify-accesses --split-input-file --verify-diagnostics %s

// A guard keeps a load inside, although its offset alone does not show that.
!b = memref<8xi32>
func.func @main(%x: !b, %y: !b) attributes {input_count = 1} {
  loop.kernel %x, %y : !b, !b {
    function shift(in: i32<pointer>, out: i32<pointer, written>) {
      for i = 0 to 8 { store out[i] = when(lt(index(i + 1), 8), in[i + 1], 0) }
    }
  }
  return
}

// -----
!b = memref<8xi32>
func.func @main(%x: !b, %y: !b) attributes {input_count = 1} {
  // expected-error @+1 {{has shift() reach the elements 8 to 8 of a buffer of 8}}
  loop.kernel %x, %y : !b, !b {
    function shift(in: i32<pointer>, out: i32<pointer, written>) {
      for i = 0 to 8 { store out[i] = when(le(index(i + 1), 8), in[i + 1], 0) }
    }
  }
  return
}

// -----
!b = memref<8xi32>
func.func @main(%x: !b, %y: !b) attributes {input_count = 1} {
  // expected-error @+1 {{has move() reach the elements 1 to 8 of a buffer of 8}}
  loop.kernel %x, %y : !b, !b {
    function move(in: i32<pointer>, out: i32<pointer, written>) { copy 8 out[1] = in[0] }
  }
  return
}

// -----
!b = memref<8xi32>
func.func @main(%x: !b, %y: !b) attributes {input_count = 1} {
  // expected-error @+1 {{has pick() reach the elements 8 to 8 of a buffer of 8}}
  loop.kernel %x, %y : !b, !b {
    function pick<status>(in: i32<pointer>, out: i32<pointer, written>) {
      store out[0] = in[(check_index(in[0], 9))]
    }
  }
  return
}

// -----
// The reader wants rows r and r + 1, but a ring of one row has only the second.
!b = memref<8xi32>
!ring = memref<1xi32>
func.func @main(%x: !b, %y: !b) attributes {input_count = 1} {
  %0 = loop.buffer : () -> !ring
  // expected-error @+1 {{has take() read the rows 0 to 1 of a ring that holds 1 to 1}}
  loop.kernel %x, %0, %y : !b, !ring, !b {
    function make(in: i32<pointer>, out: i32<pointer, written>, first: i32, last: i32) {
      for r = first to last { store out[0] = in[r] }
    }
    function take(in: i32<pointer>, out: i32<pointer, written>, first: i32, last: i32) {
      for r = first to last { store out[r] = add(in[(rem(index(r), 1))], in[(rem(index(r + 1), 1))]) }
    }
    function both(in: i32<pointer>, ring: i32<pointer, written>, out: i32<pointer, written>) {
      for s = -1 to 7 {
        call make(in[0], ring[0], add(s, 1), min(add(s, 2), 8))
        call take(ring[0], out[0], max(s, 0), min(add(s, 1), 7))
      }
    }
  }
  return
}

// -----
// A word of four bytes starts in one row of the ring and ends in the next.
!b = memref<8xi8>
!ring = memref<8xi8>
func.func @main(%x: !b, %y: !b) attributes {input_count = 1} {
  %0 = loop.buffer : () -> !ring
  // expected-error @+1 {{has take() reach the elements 0 to 3 of a ring's row of 1}}
  loop.kernel %x, %0, %y : !b, !ring, !b {
    function make(in: i8<pointer>, out: i8<pointer, written>, first: i32, last: i32) {
      for r = first to last { store out[(rem(index(r), 4))] = in[r] }
    }
    function take(in: i8<pointer>, out: i8<pointer, written>, first: i32, last: i32) {
      for r = first to last { store out[r] = in[(rem(index(r), 4))]<depth = 4> }
    }
    function both(in: i8<pointer>, ring: i8<pointer, written>, out: i8<pointer, written>) {
      for s = 0 to 8 {
        call make(in[0], ring[0], s, min(add(s, 1), 8))
        call take(ring[0], out[0], s, min(add(s, 1), 8))
      }
    }
  }
  return
}
