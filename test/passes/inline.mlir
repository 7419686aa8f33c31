// RUN: tosa2c opt --inline %s | FileCheck %s
// RUN: tosa2c opt --inline=ignore-no-inline %s | FileCheck %s --check-prefix=ALWAYS

!t = tensor<2xi32>

// CHECK-LABEL: @main
// CHECK-NEXT: %0 = tosa.abs %arg0
// CHECK-NEXT: %1 = tosa.abs %0
// CHECK-NEXT: %2 = call @forever(%1)
// CHECK-NEXT: %3 = call @apart(%2)
// CHECK-NEXT: return %3, %arg0
// ALWAYS-NOT: @apart
func.func @main(%x: !t) -> (!t, !t) {
  %0:2 = call @twice(%x) : (!t) -> (!t, !t)
  %1 = call @forever(%0#0) : (!t) -> !t
  %2 = call @apart(%1) : (!t) -> !t
  return %2, %0#1 : !t, !t
}

// CHECK-NOT: @twice
func.func private @twice(%x: !t) -> (!t, !t) {
  %0 = call @once(%x) : (!t) -> !t
  %1 = call @once(%0) : (!t) -> !t
  return %1, %x : !t, !t
}

// CHECK: func.func @once
func.func @once(%x: !t) -> !t {
  %0 = tosa.abs %x : (!t) -> !t
  return %0 : !t
}

// CHECK: func.func private @forever
// CHECK-NEXT: call @forever
func.func private @forever(%x: !t) -> !t {
  %0 = call @again(%x) : (!t) -> !t
  return %0 : !t
}

func.func private @again(%x: !t) -> !t {
  %0 = call @forever(%x) : (!t) -> !t
  return %0 : !t
}

func.func private @apart(%x: !t) -> !t attributes {no_inline} {
  return %x : !t
}
