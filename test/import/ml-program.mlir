// Inputs/ml-program.mlirbc is this file from `mlir-opt-22 --emit-bytecode`.
// RUN: tosa2c opt %s | FileCheck %s --implicit-check-not=ml_program
// RUN: tosa2c opt %S/Inputs/ml-program.mlirbc | FileCheck %s --implicit-check-not=ml_program

// CHECK: tosa.variable @sum = dense<[1, 2]> : tensor<2xi32>
ml_program.global private mutable @sum(dense<[1, 2]> : tensor<2xi32>) : tensor<?xi32>
// CHECK-NEXT: tosa.variable @last : tensor<2xi32>
"ml_program.global"() <{is_mutable, sym_name = "last", sym_visibility = "public", type = tensor<2xi32>}> : () -> ()

// CHECK-NEXT: func.func @main
func.func @main() -> (tensor<2xi32>, tensor<?xi32>) {
  // CHECK-NEXT: %0 = tosa.variable_read @sum : tensor<?xi32>
  %0 = ml_program.global_load @sum : tensor<?xi32>
  // CHECK-NEXT: %1 = "tosa.const"() <{values = dense<[3, 4]> : tensor<2xi32>}>
  %1 = ml_program.global_load_const @step : tensor<2xi32>
  // CHECK-NEXT: %2 = "tosa.const"() <{values = dense<[3, 4]> : tensor<2xi32>}>
  %2 = "ml_program.global_load"() <{global = @step}> : () -> tensor<2xi32>
  // CHECK-NEXT: tosa.variable_write @last, %1 : tensor<2xi32>
  ml_program.global_store @last = %1 : tensor<2xi32>
  return %2, %0 : tensor<2xi32>, tensor<?xi32>
}

// CHECK-NOT: @step
ml_program.global private @step(dense<[3, 4]> : tensor<2xi32>) : tensor<2xi32>
