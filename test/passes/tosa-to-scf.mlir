// RUN: tosa2c opt --tosa-to-scf --tosa-to-arith %s | FileCheck %s

// CHECK-LABEL: func.func @branches_capture_their_inputs
// CHECK: %[[ZERO:.*]] = arith.constant 0 : index
// CHECK: %[[TRUTH:.*]] = tensor.extract %arg0[%[[ZERO]], %[[ZERO]]]
// CHECK: scf.if %[[TRUTH]]
// CHECK-NEXT: %[[ABS:.*]] = tosa.abs %arg1
// CHECK-NEXT: scf.yield %[[ABS]]
// CHECK-NEXT: } else {
// CHECK-NEXT: scf.yield %arg1
func.func @branches_capture_their_inputs(%c: tensor<1x1xi1>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.cond_if %c (%a = %x) : tensor<1x1xi1> (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>):
    %1 = tosa.abs %a : (tensor<4xf32>) -> tensor<4xf32>
    tosa.yield %1 : tensor<4xf32>
  } else {
  ^bb0(%a: tensor<4xf32>):
    tosa.yield %a : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: func.func @a_loop_carries_only_what_changes
// CHECK: scf.while (%[[I:.*]] = %arg0) :
// CHECK: %[[MORE:.*]] = tosa.greater %arg1, %[[I]]
// CHECK: %[[TRUTH:.*]] = tensor.extract %[[MORE]][]
// CHECK: scf.condition(%[[TRUTH]]) %[[I]] :
// CHECK: } do {
// CHECK: %[[ONE:.*]] = arith.constant dense<1> : tensor<i32>
// CHECK: %[[NEXT:.*]] = tosa.add %{{.*}}, %[[ONE]]
// CHECK: scf.yield %[[NEXT]]
func.func @a_loop_carries_only_what_changes(%start: tensor<i32>, %limit: tensor<i32>) -> tensor<i32> {
  %0:2 = tosa.while_loop (%i = %start, %n = %limit) : (tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>) {
    %more = tosa.greater %n, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  } do {
  ^bb0(%i: tensor<i32>, %n: tensor<i32>):
    %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %next = tosa.add %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %next, %n : tensor<i32>, tensor<i32>
  }
  return %0#0 : tensor<i32>
}
