// RUN: tosa2c opt --cse %s | FileCheck %s

!t = tensor<2xf32>
tosa.variable @v : !t

// CHECK-LABEL: @operands
// CHECK-NEXT: %0 = tosa.add %arg0, %arg1
// CHECK-NEXT: %1 = tosa.maximum %arg0, %arg1
// CHECK-NEXT: %2 = tosa.maximum %arg1, %arg0
// CHECK-NEXT: return %0, %0, %1, %2
func.func @operands(%x: !t, %y: !t) -> (!t, !t, !t, !t) {
  %0 = tosa.add %x, %y : (!t, !t) -> !t
  %1 = tosa.add %y, %x : (!t, !t) -> !t
  %2 = tosa.maximum %x, %y : (!t, !t) -> !t
  %3 = tosa.maximum %y, %x : (!t, !t) -> !t
  return %0, %1, %2, %3 : !t, !t, !t, !t
}

// CHECK-LABEL: @constants
// CHECK: return %0, %0, %1
func.func @constants() -> (!t, !t, !t) {
  %0 = "tosa.const"() <{values = dense<0.0> : !t}> : () -> !t
  %1 = "tosa.const"() <{values = dense<[0.0, 0.0]> : !t}> : () -> !t
  %2 = "tosa.const"() <{values = dense<-0.0> : !t}> : () -> !t
  return %0, %1, %2 : !t, !t, !t
}

// CHECK-LABEL: @reads
// CHECK: return %0, %1
func.func @reads(%x: !t) -> (!t, !t) {
  %0 = tosa.variable_read @v : !t
  tosa.variable_write @v, %x : !t
  %1 = tosa.variable_read @v : !t
  return %0, %1 : !t, !t
}
