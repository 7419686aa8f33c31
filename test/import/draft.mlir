// Each operator of the TOSA 1.1 draft. Inputs/draft.mlirbc is this file from a build of LLVM's main
// branch, and Inputs/draft.tosa from Arm's `tosa-translate --serialize`.
// RUN: tosa2c opt %s | tosa2c opt | FileCheck %s
// RUN: tosa2c opt %S/Inputs/draft.mlirbc | FileCheck %s
// RUN: tosa2c opt %S/Inputs/draft.tosa | FileCheck %s
// RUN: tosa2c validate %s | FileCheck %s --check-prefix=NEEDS
// RUN: tosa2c validate %S/Inputs/draft.tosa | FileCheck %s --check-prefix=NEEDS
// RUN: tosa2c opt --prepare %S/Inputs/draft.tosa | tosa2c validate - --tosa-version=1.0

// NEEDS: valid; needs --profile=pro_int,pro_fp --extension=shape --level=8k --tosa-version=1.1.draft
!one = !tosa.shape<1>
!two = !tosa.shape<2>
!image = tensor<1x4x4x2xf32>
!pooled = tensor<1x2x2x2xf32>
module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.1.draft", level = "8k", profiles = [pro_int, pro_fp], extensions = [shape, mx_common]>} {
  func.func @main(%x: !image, %a: tensor<2x3x4xf32>, %i: tensor<2x2xi32>, %u: tensor<3xi8>)
      -> (!pooled, tensor<1x1x1x2xf32>, tensor<2x3x3xf32>, tensor<2x2x4xf32>, tensor<2x4xi32>, tensor<3xi32>) {
    %one = tosa.const values(dense<1> : tensor<1xi32>) : () -> tensor<1xi32>
    %zero = tosa.const values(dense<0.0> : tensor<1xf32>) : () -> tensor<1xf32>
    %pad = tosa.const_shape values(dense<0> : tensor<4xindex>) : () -> !tosa.shape<4>
    // CHECK: %[[DIM:.*]] = tosa.dim %arg0 {axis = 3 : i32}
    %0 = tosa.dim %x axis(3) : (!image) -> !one
    // CHECK: %[[SUM:.*]] = tosa.add_shape %[[DIM]], %[[DIM]]
    %1 = tosa.add_shape %0, %0 : (!one, !one) -> !one
    // CHECK: tosa.sub_shape %[[SUM]], %[[DIM]]
    %2 = tosa.sub_shape %1, %0 : (!one, !one) -> !one
    // CHECK: tosa.mul_shape
    %3 = tosa.mul_shape %2, %0 : (!one, !one) -> !one
    // CHECK: tosa.exp2_shape
    %4 = tosa.exp2_shape %3 : (!one) -> !one
    // CHECK: tosa.log2_ceil_shape
    %5 = tosa.log2_ceil_shape %4 : (!one) -> !one
    // CHECK: tosa.log2_floor_shape
    %6 = tosa.log2_floor_shape %5 : (!one) -> !one
    // CHECK: tosa.max_shape
    %7 = tosa.max_shape %6, %1 : (!one, !one) -> !one
    // CHECK: tosa.min_shape
    %8 = tosa.min_shape %7, %4 : (!one, !one) -> !one
    // CHECK: tosa.mod_shape
    %9 = tosa.mod_shape %8, %4 : (!one, !one) -> !one
    // CHECK: tosa.div_ceil_shape
    %10 = tosa.div_ceil_shape %9, %0 : (!one, !one) -> !one
    // CHECK: tosa.div_floor_shape
    %11 = tosa.div_floor_shape %1, %10 : (!one, !one) -> !one
    // CHECK: tosa.concat_shape
    %12 = tosa.concat_shape %11, %0 : (!one, !one) -> !two
    // CHECK: tosa.slice_shape
    %13 = tosa.slice_shape %12, %one, %one : (!two, tensor<1xi32>, tensor<1xi32>) -> !one
    // CHECK: tosa.assert_equal_shape %{{.*}}, %[[DIM]] {allow_broadcast = true}
    tosa.assert_equal_shape %13, %0 allow_broadcast(true) : (!one, !one) -> ()
    // CHECK: tosa.max_pool2d_adaptive %arg0, {{.*}} {nan_mode = IGNORE}
    %14 = tosa.max_pool2d_adaptive %x, %12, %12, %pad nan_mode<IGNORE> : (!image, !two, !two, !tosa.shape<4>) -> !pooled
    // CHECK: tosa.avg_pool2d_adaptive {{.*}} {acc_type = f32}
    %15 = tosa.avg_pool2d_adaptive %14, %zero, %zero, %12, %12, %pad acc_type(f32) : (!pooled, tensor<1xf32>, tensor<1xf32>, !two, !two, !tosa.shape<4>) -> tensor<1x1x1x2xf32>
    // CHECK: tosa.matmul_t %arg1, %arg1
    %16 = tosa.matmul_t %a, %a, %zero, %zero : (tensor<2x3x4xf32>, tensor<2x3x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x3x3xf32>
    // CHECK: tosa.row_gather %arg1, %arg2
    %17 = tosa.row_gather %a, %i, %one : (tensor<2x3x4xf32>, tensor<2x2xi32>, tensor<1xi32>) -> tensor<2x2x4xf32>
    // CHECK: tosa.argmin %arg1 {axis = 1 : i32, nan_mode = IGNORE}
    %18 = tosa.argmin %a axis(1) nan_mode<IGNORE> : (tensor<2x3x4xf32>) -> tensor<2x4xi32>
    // CHECK: tosa.cast %arg3 {input_unsigned = true}
    %19 = tosa.cast %u input_unsigned(true) : (tensor<3xi8>) -> tensor<3xi32>
    return %14, %15, %16, %17, %18, %19 : !pooled, tensor<1x1x1x2xf32>, tensor<2x3x3xf32>, tensor<2x2x4xf32>, tensor<2x4xi32>, tensor<3xi32>
  }
}
