// RUN: tosa2c opt --tosa-infer-shapes --canonicalize --cse %s | tosa2c opt | FileCheck %s
// RUN: not tosa2c compile %s --entry=generic -o %t 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: not tosa2c run %s --entry=generic --interpret 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: not tosa2c validate %s 2>&1 | FileCheck %s --check-prefix=REFUSED

// REFUSED: the model holds ops that are not TOSA: 'my.source', 'my.end', 'my.scope', 'tensor.dim', 'tensor.empty', 'math.asin', 'arith.cmpi';

// An op that is not TOSA's keeps the types of its operands, and stays though nothing uses it.
// CHECK-LABEL: func.func @generic
// CHECK: %[[X:.*]] = "my.source"() {seed = 3 : i64} : () -> tensor<4xf32>
// CHECK: %[[ABS:.*]] = tosa.abs %[[X]] : (tensor<4xf32>) -> tensor<4xf32>
// CHECK: %[[OPEN:.*]] = tensor.cast %[[ABS]]
// CHECK: "my.scope"() ({
// CHECK-NEXT: "my.end"(%[[OPEN]]) : (tensor<?xf32>) -> ()
func.func @generic() {
  %x = "my.source"() <{seed = 3}> : () -> tensor<4xf32>
  %same = tosa.identity %x : (tensor<4xf32>) -> tensor<4xf32>
  %abs = tosa.abs %same : (tensor<4xf32>) -> tensor<?xf32>
  "my.scope"() ({
    "my.end"(%abs) : (tensor<?xf32>) -> ()
  }) : () -> ()
  return
}

// CHECK-LABEL: func.func @custom
// CHECK: %[[ZERO:.*]] = arith.constant 0 : index
// CHECK: %[[N:.*]] = tensor.dim %arg0, %[[ZERO]] : tensor<?xf32>
// CHECK: %[[EMPTY:.*]] = tensor.empty(%[[N]]) {a = "%b"} : tensor<?xf32>
// CHECK: %[[ASIN:.*]] = math.asin %[[EMPTY]] : tensor<?xf32>
// CHECK: tosa.add %[[ASIN]], %arg0
// CHECK: arith.cmpi eq, %[[N]], %[[ZERO]] : index
// CHECK: tensor.extract %{{.*}}[%[[N]]] : tensor<?xf32>
func.func @custom(%x: tensor<?xf32>) -> f32 {
  %zero = arith.constant 0 : index
  %n = tensor.dim %x, %zero : tensor<?xf32> // a comment
  %empty = tensor.empty(%n) {a = "%b"} : tensor<?xf32> loc("empty")
  %asin = math.asin %empty : tensor<?xf32>
  %sum = tosa.add %asin, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %is_empty = arith.cmpi eq, %n, %zero : index
  %picked = scf.if %is_empty -> f32 {
    %0 = tensor.extract %sum[%n] : tensor<?xf32>
    scf.yield %0 : f32
  } else {
    %0 = tensor.extract %sum[%zero] : tensor<?xf32>
    scf.yield %0 : f32
  }
  return %picked : f32
}

// CHECK-LABEL: func.func @foreign_element
// CHECK: return %{{.*}} : complex<f32>
func.func @foreign_element(%x: tensor<complex<f32>>) -> complex<f32> {
  %0 = tensor.extract %x[] : tensor<complex<f32>>
  return %0 : complex<f32>
}
