// RUN: tosa2c opt %s --split-input-file --verify-diagnostics \
// RUN:   --tosa-validate="strict-op-spec-alignment profile=pro_int" | FileCheck %s

// A diagnostic that does not come, and one that nothing expects, both fail.
// RUN: not tosa2c opt %s --split-input-file --verify-diagnostics 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MISSING
// MISSING: expectations.mlir:[[@LINE+18]]:1: error: expected error "pro_fp" was not produced
// RUN: not tosa2c opt %s --split-input-file --verify-diagnostics \
// RUN:   --tosa-validate="strict-op-spec-alignment profile=pro_fp" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNEXPECTED
// UNEXPECTED: expectations.mlir:[[@LINE+6]]:{{[0-9]+}}: error: unexpected error: 'tosa.clz'

// CHECK: @integer
// CHECK: {{^//}} -----
// CHECK-NOT: func.func
func.func @integer(%x: tensor<2xi32>) -> tensor<2xi32> {
  %0 = tosa.clz %x : (tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// -----

func.func @float(%x: tensor<2xf32>) -> tensor<2xf32> {
  // Each way to name a line:
  // expected-error@+1 {{pro_fp}}
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  %1 = tosa.exp %0 : (tensor<2xf32>) -> tensor<2xf32> // expected-error {{'tosa.exp'}}
  // expected-error@below {{'tosa.log'}}
  // expected-error-re@below {{'tosa.{{l.g}}' op {{.*}}pro_fp}}
  %2 = tosa.log %1 : (tensor<2xf32>) -> tensor<2xf32>
  %3 = tosa.sin %2 : (tensor<2xf32>) -> tensor<2xf32>
  // expected-error@above {{'tosa.sin'}}
  // expected-error@-2 {{pro_fp}}
  return %3 : tensor<2xf32>
}

// RUN: sed 's/expected-error@.* {.*//' %s | tosa2c opt --split-input-file \
// RUN:   --verify-diagnostics=only-expected --tosa-validate="strict-op-spec-alignment profile=pro_int"
// RUN: sed 's|^// -*$|// cut|' %s | tosa2c opt --split-input-file='// cut' \
// RUN:   --mlir-print-op-on-diagnostic=false | FileCheck %s --check-prefix=MARKER
// MARKER-COUNT-2: module {
