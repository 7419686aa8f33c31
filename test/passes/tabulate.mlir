// RUN: tosa2c opt --tosa-to-linalg --tosa-to-arith --fuse --narrow-ranges --tabulate %s | FileCheck %s

!bytes = tensor<512xi8>
!words = tensor<512xi32>

// CHECK-LABEL: @two_products
// CHECK: arith.constant {{.*}}role = "lookup"{{.*}} : tensor<256xi8>
// CHECK: store out0[d0] = in1[(and(in0[d0], 255))]
func.func @two_products(%x: !bytes) -> !bytes {
  %shift = "tosa.const"() <{values = dense<7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.cast %x : (!bytes) -> !words
  %1 = tosa.abs %0 : (!words) -> !words
  %2 = tosa.mul %0, %1, %shift : (!words, !words, tensor<1xi8>) -> !words
  %3 = tosa.cast %x : (!bytes) -> !words
  %4 = tosa.mul %2, %3, %shift : (!words, !words, tensor<1xi8>) -> !words
  %5 = tosa.cast %4 : (!words) -> !bytes
  return %5 : !bytes
}

// CHECK-LABEL: @two_arguments
// CHECK-NOT: lookup
// CHECK-COUNT-2: apply_scale_32
func.func @two_arguments(%x: !bytes, %y: !bytes) -> !words {
  %shift = "tosa.const"() <{values = dense<7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.cast %x : (!bytes) -> !words
  %1 = tosa.cast %y : (!bytes) -> !words
  %2 = tosa.mul %0, %1, %shift : (!words, !words, tensor<1xi8>) -> !words
  %3 = tosa.mul %2, %2, %shift : (!words, !words, tensor<1xi8>) -> !words
  return %3 : !words
}
