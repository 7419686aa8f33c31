// RUN: tosa2c opt --stream in0=1,2 --stream-windows %s | FileCheck %s

// The first pool makes the two new rows, and the one at the padded end. The second reads four of
// its steady rows, which are kept, and start as the pool's rows on zeros.

// CHECK: tosa.variable @main_rows = dense<0> : tensor<1x4x1x1xi8>
// CHECK: tosa.variable @main_rows_2 = dense<5> : tensor<1x4x1x1xi8>
// CHECK: func.func @main(%arg0: tensor<1x2x1x1xi8>) -> tensor<1x1x1x1xi8>
// CHECK: tosa.variable_write @main_rows,
// CHECK: tosa.avg_pool2d {{.*}}0, 1, 0, 0{{.*}} -> tensor<1x3x1x1xi8>
// CHECK: tosa.variable_write @main_rows_2,
// CHECK: tosa.max_pool2d {{.*}}(tensor<1x5x1x1xi8>) -> tensor<1x1x1x1xi8>
func.func @main(%x: tensor<1x20x1x1xi8>) -> tensor<1x1x1x1xi8> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %five = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.avg_pool2d %x, %zero, %five {acc_type = i32, kernel = array<i64: 3, 1>, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x20x1x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x20x1x1xi8>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 5, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x20x1x1xi8>) -> tensor<1x16x1x1xi8>
  %start = tosa.const_shape {values = dense<[0, 15, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %size = tosa.const_shape {values = dense<1> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %1, %start, %size : (tensor<1x16x1x1xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x1x1xi8>
  return %2 : tensor<1x1x1x1xi8>
}
