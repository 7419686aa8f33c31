// RUN: tosa2c opt --self-test --note-checksums %s | FileCheck %s
// RUN: tosa2c opt --note-checksums %s | FileCheck %s --check-prefix=OFF

// Exact results get a checksum; a float does not, nor an integer that comes from one.
// CHECK: tosa.abs {{.*}}tosa2c.checksum =
// CHECK-NOT: checksum
// OFF-NOT: checksum
func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
  %0 = tosa.abs %x : (tensor<4xi32>) -> tensor<4xi32>
  %1 = tosa.cast %0 : (tensor<4xi32>) -> tensor<4xf32>
  %2 = tosa.tanh %1 : (tensor<4xf32>) -> tensor<4xf32>
  %3 = tosa.cast %2 : (tensor<4xf32>) -> tensor<4xi32>
  return %3 : tensor<4xi32>
}
