// RUN: tosa2c opt --repair-departures %s -o %t
// RUN: FileCheck %s < %t
// RUN: tosa2c validate %t
// RUN: not tosa2c validate %s 2>&1 | FileCheck %s --check-prefix=BEFORE

// Rows leave 1, which the pad of 1 covers. Columns leave 2, so one of them is cut off too.
// CHECK-LABEL: @remainder
// CHECK: tosa.slice {{.*}} -> tensor<?x7x6x1xi8>
// CHECK: tosa.max_pool2d {{.*}} pad = array<i64: 0, 0, 0, 0>
// BEFORE: wholly divisible by stride_y, got (7 + 0 + 1 - 3) / 2; compile mends this
// BEFORE: wholly divisible by stride_x, got (7 + 0 + 1 - 3) / 3
func.func @remainder(%x: tensor<?x7x7x1xi8>) -> tensor<?x3x2x1xi8> {
  %0 = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, stride = array<i64: 2, 3>, pad = array<i64: 0, 1, 0, 1>} : (tensor<?x7x7x1xi8>) -> tensor<?x3x2x1xi8>
  return %0 : tensor<?x3x2x1xi8>
}

// CHECK-LABEL: @narrow_mul
// CHECK-COUNT-2: tosa.cast {{.*}} (tensor<4xi16>) -> tensor<4xi32>
// CHECK: %[[WIDE:.*]] = tosa.mul {{.*}} -> tensor<4xi32>
// CHECK: %[[WRAPPED:.*]] = tosa.cast %[[WIDE]] : (tensor<4xi32>) -> tensor<4xi16>
// CHECK: return %[[WRAPPED]]
// BEFORE: requires shift = 0 for all input data types that are not int32_t, but got: 3
// BEFORE: got (i16,i16,i16), did you mean (i16,i16,i32)?
func.func @narrow_mul(%a: tensor<4xi16>, %b: tensor<4xi16>) -> tensor<4xi16> {
  %shift = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %a, %b, %shift : (tensor<4xi16>, tensor<4xi16>, tensor<1xi8>) -> tensor<4xi16>
  return %0 : tensor<4xi16>
}

// CHECK-LABEL: @layout
// CHECK: dense<7> : tensor<1xi8>
// CHECK: tosa.const_shape {values = dense<[-1, 2]>
// CHECK: tosa.const_shape {values = dense<2>
// CHECK: tosa.concat %{{[0-9a-z_]*}}, %{{[0-9a-z_]*}} {axis
// BEFORE: pad_const must have rank 1
// BEFORE: invalid tensor dimension size -9223372036854775808
// BEFORE: size values must be > 0, got -1
// BEFORE: no dimension may have size zero
func.func @layout(%x: tensor<4xi8>) -> tensor<4x2xi8> {
  %fill = "tosa.const"() <{values = dense<7> : tensor<i8>}> : () -> tensor<i8>
  %padding = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.pad %x, %padding, %fill : (tensor<4xi8>, !tosa.shape<2>, tensor<i8>) -> tensor<6xi8>
  %shape = tosa.const_shape {values = dense<[-9223372036854775808, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.reshape %0, %shape : (tensor<6xi8>, !tosa.shape<2>) -> tensor<?x2xi8>
  %start = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[2, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.slice %1, %start, %size : (tensor<?x2xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xi8>
  %empty = "tosa.const"() <{values = dense<> : tensor<0x2xi8>}> : () -> tensor<0x2xi8>
  %3 = tosa.concat %2, %empty, %2 {axis = 0 : i32} : (tensor<2x2xi8>, tensor<0x2xi8>, tensor<2x2xi8>) -> tensor<4x2xi8>
  return %3 : tensor<4x2xi8>
}

// CHECK-LABEL: @scalar_reduction
// CHECK-NEXT: tosa.identity %arg0 :
// BEFORE: 'tosa.reduce_max' op operand #0 must be tosa-conformant tensor of at least rank 1
func.func @scalar_reduction(%x: tensor<f32>) -> tensor<f32> {
  %0 = tosa.reduce_max %x {axis = 0 : i32} : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// The branch's captures pass through the loop too; the constant is copied instead.
// CHECK-LABEL: @captures
// CHECK: %[[LOOP:.*]]:3 = tosa.while_loop
// CHECK: tosa.cond_if
// CHECK-NEXT: ^bb0
// CHECK-NEXT: "tosa.const"
// CHECK: return %[[LOOP]]#0
// BEFORE: 'tosa.while_loop' op {{.*}} the 'cond' region is isolated from above
// BEFORE: 'tosa.cond_if' op {{.*}} the 'else' region is isolated from above
func.func @captures(%x: tensor<i32>, %limit: tensor<i32>, %c: tensor<i1>) -> tensor<i32> {
  %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %0 = tosa.while_loop (%i = %x) : (tensor<i32>) -> tensor<i32> {
    %more = tosa.greater %limit, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  } do {
  ^bb0(%i: tensor<i32>):
    %next = tosa.cond_if %c : tensor<i1> -> tensor<i32> {
      %sum = tosa.add %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
      tosa.yield %sum : tensor<i32>
    } else {
      tosa.yield %limit : tensor<i32>
    }
    tosa.yield %next : tensor<i32>
  }
  return %0 : tensor<i32>
}
