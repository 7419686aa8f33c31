// RUN: tosa2c opt --tosa-to-tensor --tosa-to-linalg-named --tosa-to-linalg --tosa-to-arith --fuse --narrow-ranges %s | FileCheck %s

!bytes = tensor<4x8xi8>
!words = tensor<4x8xi32>
!column = tensor<4x1xi32>

// The difference of a byte and its row's maximum needs no lower bound.
// CHECK-LABEL: @through_a_maximum
// CHECK: sources = "tosa.cast + tosa.sub + tosa.maximum"
// CHECK: store {{.*}} = sub(in0[d0, d1], in1[d0, 0]<range = [-128, 127]>){{$}}
func.func @through_a_maximum(%x: !bytes) -> !words {
  %floor = "tosa.const"() <{values = dense<-255> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %0 = tosa.cast %x : (!bytes) -> !words
  %1 = tosa.reduce_max %0 {axis = 1 : i32} : (!words) -> !column
  %2 = tosa.sub %0, %1 : (!words, !column) -> !words
  %3 = tosa.maximum %2, %floor : (!words, tensor<1x1xi32>) -> !words
  return %3 : !words
}

// Eight bytes can sum to 1016, and to no more.
// CHECK-LABEL: @through_a_sum
// CHECK: store {{.*}} = min(acc0<range = [-1024, 1016]>, 1015)
func.func @through_a_sum(%x: !bytes) -> !column {
  %low = "tosa.const"() <{values = dense<-1024> : !column}> : () -> !column
  %high = "tosa.const"() <{values = dense<1015> : !column}> : () -> !column
  %0 = tosa.cast %x : (!bytes) -> !words
  %1 = tosa.reduce_sum %0 {axis = 1 : i32} : (!words) -> !column
  %2 = tosa.maximum %1, %low : (!column, !column) -> !column
  %3 = tosa.minimum %2, %high : (!column, !column) -> !column
  return %3 : !column
}
