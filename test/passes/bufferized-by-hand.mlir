// RUN: tosa2c opt --split-input-file --verify-diagnostics --bufferize %s

// expected-error@+1 {{must take only buffers and have an 'input_count'}}
func.func @too_many_inputs() attributes {input_count = 1} {
  return
}

// -----

// expected-error@+1 {{must take only buffers and have an 'input_count'}}
func.func @tensor(%x: tensor<?xi8>) attributes {input_count = 1} {
  return
}

// -----

// expected-error@+1 {{has sizes or offsets that plan-memory did not write}}
func.func @offsets(%x: memref<2xi8>) attributes {input_count = 1, argument_offsets = "none"} {
  return
}

// -----

func.func @no_buffer() attributes {input_count = 0} {
  %0 = arith.constant dense<true> : tensor<i1>
  %1 = tensor.cast %0 : tensor<i1> to tensor<i1>
  // expected-error@+1 {{operand #0 must be a buffer or a constant}}
  %2 = tensor.extract %1[] : tensor<i1>
  return
}
