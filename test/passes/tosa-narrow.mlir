// RUN: tosa2c opt --split-input-file --verify-diagnostics --tosa-narrow-i64-to-i32 --tosa-narrow-f64-to-f32 %s | FileCheck %s
// RUN: tosa2c opt --split-input-file --tosa-narrow-i64-to-i32='aggressive-rewrite=1 convert-function-boundaries=1' \
// RUN:   --tosa-narrow-f64-to-f32='aggressive-rewrite=1 convert-function-boundaries=1' %s \
// RUN:   | FileCheck %s --check-prefix=ALL --implicit-check-not=i64 --implicit-check-not=f64 --implicit-check-not=tosa.cast

// CHECK-LABEL: @indices(%arg0: tensor<4x5xf64>) -> tensor<4xi64>
// CHECK-NEXT: tosa.cast %arg0 : (tensor<4x5xf64>) -> tensor<4x5xf32>
// CHECK-NEXT: tosa.argmax {{.*}} (tensor<4x5xf32>) -> tensor<4xi32>
// CHECK-NEXT: tosa.clamp {{.*}} {max_val = 3 : i32, min_val = 1 : i32}
// CHECK-NEXT: tosa.cast {{.*}} -> tensor<4xi64>
func.func @indices(%x: tensor<4x5xf64>) -> tensor<4xi64> {
  %0 = tosa.argmax %x {axis = 1 : i32} : (tensor<4x5xf64>) -> tensor<4xi64>
  %1 = tosa.clamp %0 {min_val = 1 : i64, max_val = 3 : i64} : (tensor<4xi64>) -> tensor<4xi64>
  return %1 : tensor<4xi64>
}

// -----

// ALL: dense<[2147483647, -1]> : tensor<2xi32>
// ALL-NEXT: tosa.add %arg0
func.func @lossy(%x: tensor<2xi64>) -> tensor<2xi64> {
  // expected-error@+1 {{failed to legalize operation 'tosa.const': its values do not fit in i32}}
  %0 = "tosa.const"() <{values = dense<[5000000000, -1]> : tensor<2xi64>}> : () -> tensor<2xi64>
  // expected-error@+1 {{failed to legalize operation 'tosa.add'}}
  %1 = tosa.add %x, %0 : (tensor<2xi64>, tensor<2xi64>) -> tensor<2xi64>
  return %1 : tensor<2xi64>
}

// -----

// ALL: dense<1.000000e-01> : tensor<f32>
func.func @inexact() -> tensor<f64> {
  // expected-error@+1 {{failed to legalize operation 'tosa.const'}}
  %0 = "tosa.const"() <{values = dense<0.1> : tensor<f64>}> : () -> tensor<f64>
  return %0 : tensor<f64>
}
