// RUN: tosa2c opt --tosa-to-tensor --tosa-to-linalg --fuse --join-pieces=always %s | FileCheck %s

// CHECK-NOT: loop.empty
// CHECK: outs(out0 : tensor<6x3xi32>
// CHECK: outs(out0 : tensor<6x5xi32>
// CHECK: outs(out0 : tensor<6x8xi32>
// CHECK: within
func.func @main(%x: tensor<6x3xi32>, %y: tensor<6x5xi32>) -> tensor<6x8xi32> {
  %0 = tosa.abs %x : (tensor<6x3xi32>) -> tensor<6x3xi32>
  %1 = tosa.clz %y : (tensor<6x5xi32>) -> tensor<6x5xi32>
  %2 = tosa.concat %0, %1 {axis = 1 : i32} : (tensor<6x3xi32>, tensor<6x5xi32>) -> tensor<6x8xi32>
  return %2 : tensor<6x8xi32>
}
