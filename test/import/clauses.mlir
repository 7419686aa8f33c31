// The clause syntax of LLVM's main branch.
// RUN: tosa2c opt %s | FileCheck %s

// CHECK: module @net attributes {sym_visibility = "private"}
module @net <sym_visibility = "private"> {
  // CHECK: dense<[true, false, true]>
  // CHECK: tosa.transpose %arg0 {perms = array<i32: 0, 2, 1, 3>}
  // CHECK: tosa.clamp {{.*}} {max_val = 6.000000e+00 : f32, min_val = 0.000000e+00 : f32, nan_mode = IGNORE}
  // CHECK: tosa.reduce_sum {{.*}} {acme.note, axis = 1 : i32}
  // CHECK: tosa.cast %arg0 :
  // Its lists do not mark an op as old, so the remainder stays a departure.
  // CHECK-NOT: tosa.slice
  // CHECK: tosa.avg_pool2d {{.*}} {acc_type = f32, kernel = array<i64: 3, 3>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
  func.func @main(%x: tensor<1x4x4x1xf32>, %zp: tensor<1xf32>) {
    %0 = tosa.const values(dense<"0x010001"> : tensor<3xi1>) : () -> tensor<3xi1>
    %1 = tosa.transpose %x perms([0, 2, 1, 3]) : (tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xf32>
    %2 = tosa.clamp %1 min_val(0.0 : f32) max_val(6.0 : f32) nan_mode<IGNORE> : (tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xf32>
    %3 = tosa.reduce_sum %2 axis(1) {acme.note} : (tensor<1x4x4x1xf32>) -> tensor<1x1x4x1xf32>
    %4 = tosa.cast %x input_unsigned(false) : (tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xi8>
    %5 = tosa.avg_pool2d %x, %zp, %zp kernel([3, 3]) stride([2, 2]) pad([0, 0, 0, 0]) acc_type(f32) : (tensor<1x4x4x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
    return
  }
}
