// RUN: tosa2c opt %s --check-entry --split-input-file --verify-diagnostics

func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error@+1 {{cannot be inlined: 'main' is recursive or has no body}}
  %0 = call @main(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @main(%x: tensor<2xf32>) -> tensor<?xf32> {
  // expected-error@+1 {{gives tensor<?xf32>, but shapes must be static}}
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// expected-error@+2 {{argument 0 is i32, but a model takes tensors}}
// expected-error@+1 {{result 0 is i32, but a model gives tensors}}
func.func @main(%x: i32) -> i32 {
  return %x : i32
}
