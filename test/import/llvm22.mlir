// Inputs/llvm22-vN.mlirbc is this file from `mlir-opt-22 --emit-bytecode-version=N`,
// Inputs/llvm24.mlirbc from a build of LLVM's main branch.
// RUN: tosa2c opt --mlir-print-debuginfo %s | FileCheck %s
// RUN: tosa2c opt --mlir-print-debuginfo %S/Inputs/llvm22-v0.mlirbc | FileCheck %s
// RUN: tosa2c opt --mlir-print-debuginfo %S/Inputs/llvm22-v1.mlirbc | FileCheck %s
// RUN: tosa2c opt --mlir-print-debuginfo %S/Inputs/llvm22-v2.mlirbc | FileCheck %s
// RUN: tosa2c opt --mlir-print-debuginfo %S/Inputs/llvm22-v3.mlirbc | FileCheck %s
// RUN: tosa2c opt --mlir-print-debuginfo %S/Inputs/llvm22-v4.mlirbc | FileCheck %s
// RUN: tosa2c opt --mlir-print-debuginfo %S/Inputs/llvm22-v5.mlirbc | FileCheck %s
// RUN: tosa2c opt --mlir-print-debuginfo %S/Inputs/llvm22-v6.mlirbc | FileCheck %s
// RUN: tosa2c opt --mlir-print-debuginfo %S/Inputs/llvm24.mlirbc | FileCheck %s

#stem = loc("net/stem")
!vector = tensor<2xf32>

// CHECK: module attributes {acme.flag, acme.list = [1, 2.500000e+00 : f32, "a\0A", @main], tosa.target_env = #tosa.target_env<specification_version = "1.0", level = none, profiles = [pro_fp], extensions = [variable]>}
module attributes {acme.flag, acme.list = [1, 2.5 : f32, "a\n", @main], tosa.target_env = #tosa.target_env<specification_version = "1.0", level = none, profiles = [pro_fp], extensions = [variable]>} {
  // CHECK: tosa.variable @state = dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  tosa.variable @state = dense<[1.0, 2.0]> : !vector

  // CHECK: func.func private @constants
  // CHECK: dense<[true, false, true, true, false, false, false, false, true]>
  // CHECK: dense<true> : tensor<20xi1>
  // CHECK: dense<[-8, 7]> : tensor<2xi4>
  // CHECK: dense<[-2, 1099511627776]> : tensor<2xi48>
  // CHECK: dense<[-1.500000e+00, 4.480000e+02]> : tensor<2xf8E4M3FN>
  // CHECK: dense<[0x7FC0, 1.000000e+00]> : tensor<2xbf16>
  // CHECK: dense<[1, -2]> : tensor<2xi16>
  // CHECK: -> tensor<2x!quant.uniform<i8<-127:127>:f32:0, {5.000000e-01,2.500000e-01:1}>>
  // CHECK: -> tensor<2x!quant.uniform<u8:f32, 5.000000e-01:128>>
  func.func private @constants() {
    %0 = "tosa.const"() <{values = dense<"0x0D01"> : tensor<9xi1>}> : () -> tensor<9xi1>
    %1 = "tosa.const"() <{values = dense<"0xFF"> : tensor<20xi1>}> : () -> tensor<20xi1>
    %2 = "tosa.const"() <{values = dense<"0x0807"> : tensor<2xi4>}> : () -> tensor<2xi4>
    %3 = "tosa.const"() <{values = dense<"0xFEFFFFFFFFFF000000000001"> : tensor<2xi48>}> : () -> tensor<2xi48>
    %4 = "tosa.const"() <{values = dense<[-1.5, 448.0]> : tensor<2xf8E4M3FN>}> : () -> tensor<2xf8E4M3FN>
    %5 = "tosa.const"() <{values = dense<[0x7FC0, 1.0]> : tensor<2xbf16>}> : () -> tensor<2xbf16>
    %6 = "tosa.const"() <{values = dense_resource<weights.0> : tensor<2xi16>}> : () -> tensor<2xi16>
    %7 = "tosa.const"() <{values = dense<[255, 1]> : tensor<2xi8>}> : () -> tensor<2x!quant.uniform<i8<-127:127>:f32:0, {0.5, 0.25:1}>>
    %8 = "tosa.const"() <{values = dense<3> : tensor<2xui8>}> : () -> tensor<2x!quant.uniform<u8:f32, 0.5:128>>
    return
  }

  // CHECK: func.func @main(%arg0: tensor<?xf32> {ml_program.identifier = "x"}
  // CHECK: tosa.variable_read @state : tensor<2xf32> loc("net/stem")
  // CHECK: tosa.while_loop (%[[I:.*]] = %0)
  // CHECK: tosa.maximum %[[V:.*]], %[[V]] {acme.note = 7 : i16, nan_mode = IGNORE} {{.*}} loc(fused<"why">["net/stem", "a.py":3:4 to :9])
  // CHECK: tosa.cond_if %arg1 : tensor<i1> -> tensor<2xf32>
  // CHECK: tosa.abs %1 {{.*}} loc(callsite("head"("a.py":1:2) at "b.py":5:6 to 7:8))
  // CHECK: call @constants()
  func.func @main(%x: tensor<?xf32> {ml_program.identifier = "x"}, %go: tensor<i1> loc("go")) -> !vector {
    %0 = tosa.variable_read @state : !vector loc(#stem)
    %1 = tosa.while_loop (%i = %0) : (!vector) -> !vector {
      tosa.yield %go : tensor<i1>
    } do {
    ^bb0(%i: !vector):
      %2 = tosa.maximum %i, %i {acme.note = 7 : i16, nan_mode = IGNORE} : (!vector, !vector) -> !vector loc(#later)
      tosa.yield %2 : !vector
    }
    %2 = tosa.cond_if %go : tensor<i1> -> !vector {
      %3 = tosa.abs %1 : (!vector) -> !vector loc(callsite("head"("a.py":1:2) at "b.py":5:6 to 7:8))
      tosa.yield %3 : !vector
    } else {
      tosa.yield %0 : !vector
    }
    call @constants() : () -> ()
    tosa.variable_write @state, %2 : !vector
    return %1 : !vector
  }
}
#later = loc(fused<"why">[#stem, "a.py":3:4 to :9])

{-#
  dialect_resources: {
    builtin: {
      weights.0: "0x400000000100FEFF"
    }
  }
#-}
