// RUN: tosa2c opt --target=scalar --pool=fast=1K,slow=1M --tosa-to-linalg --schedule-loops --bufferize --count-accesses %s | FileCheck %s
// RUN: tosa2c opt --target=scalar --tosa-to-linalg --schedule-loops --bufferize --count-accesses %s | FileCheck %s --check-prefix=ONE

// The magnitudes are written once and read twice.
// CHECK: argument_accesses = array<i64: 64, 64, 64>
// CHECK: loop.buffer{{.*}}accesses = 192
// ONE-NOT: accesses
func.func @main(%x: tensor<64xi32>) -> (tensor<64xi32>, tensor<64xi32>) {
  %0 = tosa.abs %x : (tensor<64xi32>) -> tensor<64xi32>
  %1 = tosa.clz %0 : (tensor<64xi32>) -> tensor<64xi32>
  %2 = tosa.bitwise_not %0 : (tensor<64xi32>) -> tensor<64xi32>
  return %1, %2 : tensor<64xi32>, tensor<64xi32>
}
