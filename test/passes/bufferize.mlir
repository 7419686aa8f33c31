// RUN: tosa2c opt --bufferize %s | FileCheck %s

!t = tensor<8xi32>

// CHECK-LABEL: @update_in_place(%arg0: memref<8xi32>, %arg1: memref<8xi32>)
// CHECK-NOT: loop.buffer
// CHECK: loop.generic first
// CHECK-NEXT: in1 = %arg1
// CHECK-NOT: loop.generic copy
// CHECK: loop.generic second
// CHECK-NEXT: ins(in0 = %arg1
// CHECK-NOT: loop.generic
func.func @update_in_place(%x: !t) -> !t {
  %0 = loop.generic first<scheduled> ins(in0 = %x : !t) outs(out0 : !t) {
    parallel i in 8
    store out0[i] = abs(in0[i])
  }
  %1 = loop.generic second<scheduled> ins(in0 = %0 : !t) outs(out0 = in0 : !t) {
    store out0[3] = 7
  }
  return %1 : !t
}

// CHECK-LABEL: @an_input_is_never_written
// CHECK: loop.generic copy
// CHECK-NEXT: ins(in0 = %arg0 {{.*}}, in1 = %arg1
// CHECK: loop.generic second
// CHECK-NEXT: ins(in0 = %arg1
func.func @an_input_is_never_written(%x: !t) -> !t {
  %0 = loop.generic second<scheduled> ins(in0 = %x : !t) outs(out0 = in0 : !t) {
    store out0[3] = 7
  }
  return %0 : !t
}

loop.variable {sym_name = "cache", type = !t} : () -> ()

// CHECK-LABEL: @a_variable_is_updated_where_it_lies
// CHECK-NEXT: %[[CACHE:.*]] = loop.buffer {name = "cache"}
// CHECK-NOT: loop.buffer : ()
// CHECK-NOT: loop.generic copy
// CHECK: loop.generic update
// CHECK-NEXT: ins(in0 = %[[CACHE]]
// CHECK-NOT: loop.generic copy
func.func @a_variable_is_updated_where_it_lies() {
  %old = loop.read {name = "cache"} : () -> !t
  %new = loop.generic update<scheduled> ins(in0 = %old : !t) outs(out0 = in0 : !t) {
    store out0[3] = 7
  }
  loop.write %new {name = "cache"} : (!t) -> ()
  return
}

// CHECK-LABEL: @an_old_value_is_saved_before_the_update
// CHECK: %[[CACHE:.*]] = loop.buffer {name = "cache"}
// CHECK: loop.generic copy
// CHECK-NEXT: in1 = %arg0
// CHECK: loop.generic update
// CHECK-NEXT: ins(in0 = %[[CACHE]]
func.func @an_old_value_is_saved_before_the_update() -> !t {
  %old = loop.read {name = "cache"} : () -> !t
  %new = loop.generic update<scheduled> ins(in0 = %old : !t) outs(out0 = in0 : !t) {
    store out0[3] = 7
  }
  loop.write %new {name = "cache"} : (!t) -> ()
  return %old : !t
}
