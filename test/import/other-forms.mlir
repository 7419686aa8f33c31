// RUN: tosa2c opt %s | FileCheck %s
// RUN: tosa2c opt %s > %t && tosa2c opt --mlir-print-op-generic %t | tosa2c opt - | diff %t -

// Attributes and types of other dialects are carried along.
// CHECK: func.func private @declared(!acme.handle<"a>b", 3>, vector<4xf32>, memref<2x?xi8>, tensor<*xf32>, tensor<0x4xi8>)
// CHECK-SAME: a = #acme.layout<(d0) -> (d0), [1]>, b = affine_set<(d0) : (d0 >= 0)>, c = array<f32: 1.0>
// CHECK-SAME: d = dense<["x"]> : tensor<1x!acme.string>, "e f" = @a::@b, g = 1 : ui64, h = loc("here")
func.func private @declared(!acme.handle<"a>b", 3>, vector<4xf32>, memref<2x?xi8>, tensor<*xf32>, tensor<0x4xi8>) attributes {
  a = #acme.layout<(d0) -> (d0), // a comment >
    [1]>,
  b = affine_set<(d0) : (d0 >= 0)>, c = array<f32: 1.0>, d = dense<["x"]> : tensor<1x!acme.string>,
  "e f" = @a::@b, g = 1 : ui64, h = loc("here")}

// CHECK-LABEL: @structured
// CHECK: arith.constant dense<1> : tensor<2xi32>
// CHECK: tensor.extract %arg0[] : tensor<i1>
// CHECK: scf.while
// CHECK: scf.condition(%{{.*}}) %{{.*}} : tensor<2xi32>
// CHECK: scf.if
// CHECK: tensor.cast %{{.*}} : tensor<2xi32> to tensor<?xi32>
func.func @structured(%go: tensor<i1>) -> tensor<?xi32> {
  %ones = arith.constant dense<1> : tensor<2xi32>
  %flag = tensor.extract %go[] : tensor<i1>
  %a, %b = scf.while (%x = %ones) : (tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
    scf.condition(%flag) %x, %x : tensor<2xi32>, tensor<2xi32>
  } do {
  ^bb0(%y: tensor<2xi32>, %z: tensor<2xi32>):
    scf.yield %z : tensor<2xi32>
  }
  scf.if %flag {
  }
  %r = tensor.cast %b : tensor<2xi32> to tensor<?xi32>
  return %r : tensor<?xi32>
}

// The form of LLVM 19 to 21 cannot pass operands, so its captures become operands.
// CHECK-LABEL: @bare_cond_if
// CHECK: tosa.cond_if %arg0 (%{{.*}} = %arg1) : tensor<i1> (tensor<2xi32>) -> tensor<2xi32>
func.func @bare_cond_if(%go: tensor<i1>, %x: tensor<2xi32>) -> tensor<2xi32> {
  %0 = tosa.cond_if %go -> (tensor<2xi32>) {
    tosa.yield %x : tensor<2xi32>
  } else {
    %1 = tosa.abs %x : (tensor<2xi32>) -> tensor<2xi32>
    tosa.yield %1 : tensor<2xi32>
  }
  return %0 : tensor<2xi32>
}

// Snapshots of early 2025 give zero points as plain attributes.
// CHECK-LABEL: @snapshot
// CHECK: dense<3> : tensor<1xi8>
// CHECK: dense<-4> : tensor<1xi8>
// CHECK: tosa.negate %arg0, %0, %1 :
// CHECK: dense<5> : tensor<1xi8>
// CHECK: tosa.pad
func.func @snapshot(%x: tensor<2xi8>) {
  %0 = tosa.negate %x {input1_zp = 3 : i32, output_zp = -4 : i32} : (tensor<2xi8>) -> tensor<2xi8>
  %1 = tosa.const_shape {value = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.pad %x, %1 {input_zp = 5 : i32} : (tensor<2xi8>, !tosa.shape<2>) -> tensor<3xi8>
  return
}
