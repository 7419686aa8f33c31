// RUN: tosa2c opt --split-input-file --verify-diagnostics %s | FileCheck %s

// CHECK: #loop_ir = 2
// CHECK: reduction k in 3
// CHECK: let t0 = within(y + k - 1 in 6, in0[y + k - 1], 0.000000e+00 : f32)
// CHECK-NEXT: step acc0 = mac(acc0, t0, t0)
// CHECK-NEXT: store out0[-y + 5] = acc0
func.func @by_hand(%x: tensor<6xf32>) -> tensor<6xf32> {
  %0 = loop.generic energy ins(in0 = %x : tensor<6xf32>) outs(out0 : tensor<6xf32>) {
    parallel y in 6
    reduction k in 3
    init acc0 = 0.0 : f32
    let tap = within(k + y - 1 in 6, in0[k + y - 1], 0.0 : f32)
    step acc0 = mac(acc0, tap, tap)
    store out0[5 - y] = acc0
  }
  return %0 : tensor<6xf32>
}

// -----

#loop_ir = 3
func.func @another_version() {
  // expected-error@+1 {{this tosa2c reads '#loop_ir = 1' to 2}}
  %0 = loop.empty : () -> tensor<4xi8>
  return
}

// -----

func.func @out_of_range(%x: tensor<6xi8>) {
  // expected-error@+1 {{'loop.generic' op reaches from element 1 to 6 of tensor<6xi8>}}
  %0 = loop.generic copy ins(in0 = %x : tensor<6xi8>) outs(out0 : tensor<6xi8>) {
    parallel i in 6
    store out0[i] = in0[i + 1]
  }
  return
}

// -----

func.func @group_without_an_end(%x: tensor<6xi8>) {
  // expected-error@+1 {{has a rate or a shared axis, but is in no group}}
  %0 = loop.generic copy<rate = 1> ins(in0 = %x : tensor<6xi8>) outs(out0 : tensor<6xi8>) {
    parallel i in 6
    store out0[i] = in0[i]
  }
  return
}

// -----

func.func @group_without_rows(%x: tensor<1xi8>) {
  // expected-error@+1 {{must start with its shared axes and a parallel band}}
  %0 = loop.generic copy<rate = 1, last> ins(in0 = %x : tensor<1xi8>) outs(out0 : tensor<1xi8>) {
    store out0[0] = in0[0]
  }
  return
}

// -----

func.func @tiles_that_do_not_cover(%x: tensor<6xi8>) {
  // expected-error@+1 {{has a loop over 'i' whose 3 steps of 4 do not span 6}}
  %0 = loop.generic copy<scheduled> ins(in0 = %x : tensor<6xi8>) outs(out0 : tensor<6xi8>) {
    parallel i in 3<step = 4, limit = 6>
    parallel i.1 in 4<origin = 0, limit = 6>
    store out0[4 * i + i.1] = in0[4 * i + i.1]
  }
  return
}

// -----

func.func @past_an_offset(%x: tensor<i8>) {
  // expected-error@+1 {{has a tensor with more than the limit of 2147483647 elements}}
  %0 = loop.generic copy ins(in0 = %x : tensor<i8>) outs(out0 : tensor<65536x32768xi8>) {
    store out0[0] = in0[0]
  }
  return
}

// -----

func.func @past_a_counter(%x: tensor<i8>) {
  // expected-error@+1 {{has a loop over 'k' past the limit of 2147483647 steps}}
  %0 = loop.generic copy ins(in0 = %x : tensor<i8>) outs(out0 : tensor<i8>) {
    parallel k in 2147483648
    store out0[0] = in0[0]
  }
  return
}

// -----

func.func @store_inside_reduction(%x: tensor<6xi8>) {
  // expected-error@+1 {{has a store that uses a reduction axis}}
  %0 = loop.generic copy ins(in0 = %x : tensor<6xi8>) outs(out0 : tensor<6xi8>) {
    reduction k in 6
    store out0[k] = in0[k]
  }
  return
}

// -----

func.func @mixed_types(%x: tensor<f32>) {
  %0 = loop.generic add ins(in0 = %x : tensor<f32>) outs(out0 : tensor<f32>) {
    // expected-error@+1 {{'add' does not take arguments of these types}}
    store out0[0] = add(in0[0], 1)
  }
  return
}

// -----

func.func @no_step() {
  // expected-error@+1 {{has no step for acc0}}
  %0 = loop.generic sum ins() outs(out0 : tensor<i32>) {
    init acc0 = 0
    store out0[0] = acc0
  }
  return
}

// -----

func.func @no_body() {
  // expected-error@+1 {{'loop.generic' op has no generic form}}
  %0 = "loop.generic"() : () -> tensor<i32>
  return
}

// -----

func.func @view_of_more(%x: tensor<6xi8>) {
  // expected-error@+1 {{must keep the number and the size of the elements}}
  %0 = loop.view %x : (tensor<6xi8>) -> tensor<7xi8>
  return
}

// -----

func.func @name_out_of_scope(%y: memref<4xi32>) {
  loop.kernel %y : memref<4xi32> {
    function fill(out: i32<pointer, written>) {
      block {
        let t0 = 1
      }
      // expected-error@+1 {{'t0' is not defined before this use}}
      store out[0] = t0
    }
  }
  return
}

// -----

func.func @name_that_is_not_c() {
  loop.kernel {
    // expected-error@+1 {{expected a name of letters, digits and underscores}}
    function a.b() {
    }
  }
  return
}

// -----

func.func @operand_of_another_type(%y: memref<4xi8>) {
  // expected-error@+1 {{must give its last function one operand of the right type for each parameter}}
  loop.kernel %y : memref<4xi8> {
    function fill(out: i32<pointer, written>) {
    }
  }
  return
}
