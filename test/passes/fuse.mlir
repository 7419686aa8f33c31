// RUN: tosa2c opt --tosa-to-tensor --tosa-to-linalg-named --tosa-to-linalg --tosa-to-arith --fuse %s | FileCheck %s
// RUN: tosa2c opt --tosa-to-tensor --tosa-to-linalg-named --tosa-to-linalg --tosa-to-arith --fuse --no-fusion %s | FileCheck %s --check-prefix=APART

!m = tensor<4x4xi32>
!column = tensor<4x1xi32>

// CHECK-LABEL: @epilogue
// CHECK-NEXT: loop.generic {{.*}}sources = "tosa.transpose + tosa.reduce_sum + tosa.add", layer = 1>
// CHECK: reduction [[K:[a-z0-9]+]] in 4
// CHECK: step acc0 = add(acc0, in0{{\[}}[[K]], [[ROW:[a-z0-9]+]]])
// CHECK-NEXT: store out0{{\[}}[[ROW]], 0] = add(acc0, in1{{\[}}[[ROW]], 0])
// CHECK-NOT: loop.generic
// APART-LABEL: @epilogue
// APART-COUNT-3: loop.generic
// APART-NEXT: ins
// APART-LABEL: @two_readers
func.func @epilogue(%x: !m, %bias: !column) -> !column {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!m) -> !m
  %1 = tosa.reduce_sum %0 {axis = 1 : i32} : (!m) -> !column
  %2 = tosa.add %1, %bias : (!column, !column) -> !column
  return %2 : !column
}

// Arithmetic is not done twice, neither for two readers nor under a broadcast.
// CHECK-LABEL: @two_readers
// CHECK: sources = "tosa.clz"
// CHECK: sources = "tosa.abs"
// CHECK: sources = "tosa.sub"
func.func @two_readers(%x: !m, %y: !column) -> (!m, !m) {
  %0 = tosa.clz %x : (!m) -> !m
  %1 = tosa.abs %y : (!column) -> !column
  %2 = tosa.sub %0, %1 : (!m, !column) -> !m
  return %0, %2 : !m, !m
}

// CHECK-LABEL: @pad_becomes_a_guard
// CHECK: store out0{{\[}}[[I:[a-z0-9]+]]] = {{.*}}within([[I]] - 2 in 4, in0{{\[}}[[I]] - 2], 9)
// CHECK-NOT: loop.generic
func.func @pad_becomes_a_guard(%x: tensor<4xi32>) -> tensor<7xi32> {
  %nine = "tosa.const"() <{values = dense<9> : tensor<1xi32>}> : () -> tensor<1xi32>
  %border = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.pad %x, %border, %nine : (tensor<4xi32>, !tosa.shape<2>, tensor<1xi32>) -> tensor<7xi32>
  %1 = tosa.clz %0 : (tensor<7xi32>) -> tensor<7xi32>
  return %1 : tensor<7xi32>
}
