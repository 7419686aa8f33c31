// RUN: tosa2c opt --target=x86-64-avx2 --tosa-to-linalg-pipeline --fuse --stage-pools %s \
// RUN:   | FileCheck %s

// CHECK-LABEL: func.func @large
// CHECK: parallel oh in 24
// CHECK-NOT: kh in
// CHECK: kw in 9
// CHECK: parallel oh in 16
// CHECK: kh in 9
// CHECK-NOT: kw in
// CHECK: return
func.func @large(%x: tensor<1x16x16x8xf32>) -> tensor<1x16x16x8xf32> {
  %0 = tosa.max_pool2d %x kernel([9, 9]) stride([1, 1]) pad([4, 4, 4, 4]) : (tensor<1x16x16x8xf32>) -> tensor<1x16x16x8xf32>
  return %0 : tensor<1x16x16x8xf32>
}

// CHECK-LABEL: func.func @one_channel
// CHECK: parallel iw in 66
// CHECK: within
// CHECK: parallel ow in 64
// CHECK-NOT: within
// CHECK: return
func.func @one_channel(%x: tensor<1x16x64x1xf32>) -> tensor<1x16x64x1xf32> {
  %0 = tosa.max_pool2d %x kernel([3, 3]) stride([1, 1]) pad([1, 1, 1, 1]) : (tensor<1x16x64x1xf32>) -> tensor<1x16x64x1xf32>
  return %0 : tensor<1x16x64x1xf32>
}

// CHECK-LABEL: func.func @usual
// CHECK-COUNT-1: loop.generic
// CHECK-NOT: loop.generic
func.func @usual(%x: tensor<1x16x16x8xf32>) -> tensor<1x16x16x8xf32> {
  %0 = tosa.max_pool2d %x kernel([3, 3]) stride([1, 1]) pad([1, 1, 1, 1]) : (tensor<1x16x16x8xf32>) -> tensor<1x16x16x8xf32>
  return %0 : tensor<1x16x16x8xf32>
}
