// RUN: tosa2c opt %s --bind-entry="shape=image=2x8x3" | FileCheck %s
// RUN: tosa2c opt %s --bind-entry="entry=other" 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: not tosa2c opt %s --bind-entry 2>&1 | FileCheck %s --check-prefix=UNBOUND
// RUN: not tosa2c opt %s --bind-entry="shape=0=2x8x4" 2>&1 | FileCheck %s --check-prefix=CLASH
// RUN: not tosa2c opt %s --bind-entry="shape=imgae=2x8x3" 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not tosa2c opt %s --bind-entry="entry=othre" 2>&1 | FileCheck %s --check-prefix=ENTRY

// CHECK: func.func @main(%{{.*}}: tensor<2x8x3xf32>
// CHECK: func.func private @helper
// CHECK-NOT: @other

// OTHER: note: argument 0 is tensor<?x3xf32>: compiling for a batch of 1
// OTHER-NOT: @main
// OTHER: func.func @other(%{{.*}}: tensor<1x3xf32>)

// UNBOUND: error: argument 0 ('image') is tensor<?x?x3xf32>: give its extents with --shape 0=
// CLASH: error: {{.*}} tensor<?x?x3xf32>, which cannot become tensor<2x8x4xf32>
// NAME: error: {{.*}} no argument 'imgae'{{.*}} did you mean 'image'?
// ENTRY: error: {{.*}} no function 'othre'; did you mean 'other'?
func.func @main(%x: tensor<?x?x3xf32> {ml_program.identifier = "image"}) -> (tensor<?x?x3xf32>, tensor<i32>) {
  %0 = call @helper() : () -> tensor<i32>
  %1 = tosa.abs %x : (tensor<?x?x3xf32>) -> tensor<?x?x3xf32>
  return %1, %0 : tensor<?x?x3xf32>, tensor<i32>
}

func.func @helper() -> tensor<i32> {
  %0 = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  return %0 : tensor<i32>
}

func.func @other(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  return %x : tensor<?x3xf32>
}
