// RUN: tosa2c opt --split-input-file --verify-diagnostics --tosa-infer-shapes %s | FileCheck %s
// RUN: tosa2c opt --split-input-file --verify-diagnostics --pass-pipeline='builtin.module(func.func(tosa-infer-shapes))' %s | FileCheck %s --check-prefix=ALONE

// CHECK-LABEL: @chain({{.*}}) -> tensor<2x8xi32>
// CHECK: tosa.conv2d {{.*}} -> tensor<2x4x3x5xf32>
// CHECK: tosa.reshape {{.*}} -> tensor<2x12x5xf32>
// CHECK: tosa.slice {{.*}} -> tensor<2x8x5xf32>
// CHECK-NOT: tensor.cast
// ALONE-LABEL: @chain({{.*}}) -> tensor<*xi32>
// ALONE: tensor.cast {{.*}} : tensor<2x8xi32> to tensor<*xi32>
func.func @chain(%x: tensor<2x9x7x3xf32>, %w: tensor<5x3x3x3xf32>, %b: tensor<1xf32>) -> tensor<*xi32> {
  %open = tensor.cast %x : tensor<2x9x7x3xf32> to tensor<?x?x?x3xf32>
  %0 = tosa.conv2d %open, %w, %b, %b, %b {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>, dilation = array<i64: 1, 1>} : (tensor<?x?x?x3xf32>, tensor<5x3x3x3xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<*xf32>
  %shape = tosa.const_shape {values = dense<[-1, 12, 5]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %1 = tosa.reshape %0, %shape : (tensor<*xf32>, !tosa.shape<3>) -> tensor<?x12x5xf32>
  %start = tosa.const_shape {values = dense<[0, 4, 0]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %size = tosa.const_shape {values = dense<[-1, -1, 5]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %2 = tosa.slice %1, %start, %size : (tensor<?x12x5xf32>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<?x?x?xf32>
  %3 = tosa.argmax %2 {axis = 2 : i32} : (tensor<?x?x?xf32>) -> tensor<*xi32>
  return %3 : tensor<*xi32>
}

// -----

// An unknown extent may be 1 or the other operand's, so only the other's counts, unless it is 1.
// CHECK-LABEL: @broadcast({{.*}}) -> (tensor<4x?x?xf32>, tensor<*xf32>)
func.func @broadcast(%a: tensor<?x1x?xf32>, %b: tensor<4x?x1xf32>, %c: tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>) {
  %0 = tosa.add %a, %b : (tensor<?x1x?xf32>, tensor<4x?x1xf32>) -> tensor<*xf32>
  %1 = tosa.add %b, %c : (tensor<4x?x1xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %0, %1 : tensor<*xf32>, tensor<*xf32>
}

// -----

// CHECK-LABEL: @branches({{.*}}) -> (tensor<2x3xf32>, tensor<?x3xf32>)
func.func @branches(%c: tensor<i1>, %x: tensor<2x3xf32>) -> (tensor<*xf32>, tensor<*xf32>) {
  %0:2 = "tosa.cond_if"(%c, %x) ({
  ^bb0(%a: tensor<*xf32>):
    tosa.yield %a, %a : tensor<*xf32>, tensor<*xf32>
  }, {
  ^bb0(%a: tensor<*xf32>):
    %1 = tosa.abs %a : (tensor<*xf32>) -> tensor<*xf32>
    %2 = tosa.concat %a, %1 {axis = 0 : i32} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
    tosa.yield %1, %2 : tensor<*xf32>, tensor<*xf32>
  }) : (tensor<i1>, tensor<2x3xf32>) -> (tensor<*xf32>, tensor<*xf32>)
  return %0#0, %0#1 : tensor<*xf32>, tensor<*xf32>
}

// -----

// The second value grows, and the third takes its place one iteration later.
// CHECK-LABEL: @loop({{.*}}) -> (tensor<2x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>)
// CHECK: tosa.abs {{.*}} : (tensor<2x3xf32>) -> tensor<2x3xf32>
// CHECK: tosa.concat {{.*}} : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
func.func @loop(%c: tensor<i1>, %x: tensor<2x3xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) {
  %0:3 = "tosa.while_loop"(%x, %x, %x) ({
  ^bb0(%kept: tensor<*xf32>, %grown: tensor<*xf32>, %late: tensor<*xf32>):
    tosa.yield %c : tensor<i1>
  }, {
  ^bb0(%kept: tensor<*xf32>, %grown: tensor<*xf32>, %late: tensor<*xf32>):
    %1 = tosa.abs %kept : (tensor<*xf32>) -> tensor<*xf32>
    %2 = tosa.concat %grown, %1 {axis = 0 : i32} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
    tosa.yield %1, %2, %grown : tensor<*xf32>, tensor<*xf32>, tensor<*xf32>
  }) : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>)
  return %0#0, %0#1, %0#2 : tensor<*xf32>, tensor<*xf32>, tensor<*xf32>
}

// -----

// CHECK-LABEL: @callee({{.*}}) -> tensor<?xf32>
// CHECK: tensor.cast {{.*}} : tensor<4xf32> to tensor<?xf32>
// CHECK-LABEL: @caller
// CHECK: tosa.variable_read @state : tensor<4xf32>
// CHECK: tensor.cast {{.*}} : tensor<4xf32> to tensor<*xf32>
tosa.variable @state = dense<1.0> : tensor<4xf32>
func.func private @callee(%x: tensor<*xf32>, %y: tensor<4xf32>) -> tensor<?xf32> {
  %0 = tosa.abs %y : (tensor<4xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @caller(%y: tensor<4xf32>) -> tensor<?xf32> {
  %0 = tosa.variable_read @state : tensor<*xf32>
  %1 = call @callee(%0, %y) : (tensor<*xf32>, tensor<4xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

func.func @contradiction(%a: tensor<3xf32>, %b: tensor<5xf32>) -> tensor<?xf32> {
  %0 = tosa.abs %a : (tensor<3xf32>) -> tensor<?xf32>
  // expected-error@+1 {{operands don't have broadcast-compatible shapes, got 'tensor<3xf32>' and 'tensor<5xf32>'}}
  %1 = tosa.add %0, %b : (tensor<?xf32>, tensor<5xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @scf
// CHECK-SAME: -> (tensor<2xi8>, tensor<?xi8>)
func.func @scf(%two: tensor<2xi8>, %three: tensor<3xi8>, %go: i1) -> (tensor<?xi8>, tensor<?xi8>) {
  %x = tensor.cast %two : tensor<2xi8> to tensor<?xi8>
  %y = tensor.cast %three : tensor<3xi8> to tensor<?xi8>
  // CHECK: scf.while {{.*}} : (tensor<2xi8>) -> tensor<2xi8>
  %0 = scf.while (%a = %x) : (tensor<?xi8>) -> tensor<?xi8> {
    scf.condition(%go) %a : tensor<?xi8>
  } do {
  ^bb0(%a: tensor<?xi8>):
    %n = tosa.bitwise_not %a : (tensor<?xi8>) -> tensor<?xi8>
    scf.yield %n : tensor<?xi8>
  }
  // CHECK: scf.if
  // CHECK-NEXT: tensor.cast %{{.*}} : tensor<2xi8> to tensor<?xi8>
  %1 = scf.if %go -> tensor<?xi8> {
    scf.yield %0 : tensor<?xi8>
  } else {
    scf.yield %y : tensor<?xi8>
  }
  return %0, %1 : tensor<?xi8>, tensor<?xi8>
}
