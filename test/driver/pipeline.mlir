// RUN: tosa2c opt %s -cse --tosa-validate="level=8k profile=pro_fp" --inline --dump-pass-pipeline \
// RUN:   2>&1 | FileCheck %s
// RUN: tosa2c opt %s --dump-pass-pipeline --pass-pipeline="builtin.module( cse, \
// RUN:   tosa-validate{profile={pro_fp} level='8k'} , inline)" 2>&1 | FileCheck %s
// CHECK: builtin.module({{.*}}cse{{.*}},tosa-validate{{.*}}level=8k{{.*}},inline)

// The anchor decides what a pass sees.
// RUN: tosa2c opt %s --pass-pipeline='builtin.module(func.func(tosa-validate))' \
// RUN:   --mlir-print-ir-before=tosa-validate -o %t 2>&1 | FileCheck %s --check-prefix=FUNCTIONS
// FUNCTIONS:      IR Dump Before tosa-validate
// FUNCTIONS-NEXT: func.func @main
// FUNCTIONS:      IR Dump Before tosa-validate
// FUNCTIONS-NEXT: func.func @other
// RUN: tosa2c opt %s --pass-pipeline='builtin.module(tosa-validate)' --mlir-print-ir-after-all \
// RUN:   -o %t 2>&1 | FileCheck %s --check-prefix=MODULE
// MODULE:      IR Dump After tosa-validate
// MODULE-NEXT: module
// MODULE-NOT:  IR Dump

// RUN: tosa2c opt %s --pass-pipeline='builtin.module(func.func(cse))' --mlir-print-ir-before-all \
// RUN:   --mlir-print-ir-module-scope --mlir-print-local-scope --mlir-disable-threading -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SCOPE
// SCOPE-COUNT-2: IR Dump Before cse //----- //{{[[:space:]]}}module

// RUN: not tosa2c opt %s --cse --tosa-validate='profile=pro_int strict-op-spec-alignment' \
// RUN:   --mlir-print-ir-after-failure 2>&1 | FileCheck %s --check-prefix=FAILURE
// FAILURE-NOT: IR Dump
// FAILURE:     IR Dump Before failing tosa-validate

// RUN: tosa2c opt %s --prepare | FileCheck %s --check-prefix=PREPARED --implicit-check-not=@other
// PREPARED: tosa.abs
// RUN: tosa2c opt %s --compile | FileCheck %s --check-prefix=COMPILED
// COMPILED: loop.kernel

// RUN: tosa2c opt %s --tosa-validate --cse --cse --mlir-print-ir-after-change -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CHANGE
// CHANGE-NOT: IR Dump
// CHANGE:     IR Dump After cse
// CHANGE-NOT: IR Dump

// RUN: tosa2c opt --cse --mlir-timing < %s 2>&1 | FileCheck %s --check-prefix=TIMING
// TIMING: %)  cse
// TIMING: (100.0%)  Total

// RUN: tosa2c opt %s --tosa-to-linalg-pipeline | FileCheck %s --check-prefix=LOWERED
// LOWERED-NOT: tosa.abs %
// LOWERED:     loop.generic
// RUN: tosa2c opt %s --tosa-to-linalg-pipeline=disable-tosa-decompositions --dump-pass-pipeline \
// RUN:   2>&1 | FileCheck %s --check-prefix=LOWERED --implicit-check-not=decompositions

// RUN: not tosa2c opt %s --convert-linalg-to-loops 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: has no option '--convert-linalg-to-loops'; {{.*}}see --list-passes

// RUN: not tosa2c opt %s -p 'builtin.module(fuse)' 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: 'tosa.abs' op cannot be given to the pass 'fuse': {{.*}} must come first, or tosa-to-linalg-pipeline
// RUN: not tosa2c opt %s --tosa-to-linalg-pipeline --bufferize --plan-memory 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NO-LOOPS
// NO-LOOPS: the pass 'plan-memory': schedule-loops, bufferize and generate-loops must come first

// RUN: tosa2c opt -o=%t.lowered -p='builtin.module(tosa-to-linalg-pipeline)' %s
// RUN: FileCheck %s --check-prefix=LOWERED < %t.lowered

// RUN: tosa2c opt --list-passes | FileCheck %s --check-prefix=LIST
// LIST: --tosa-validate
// LIST: level=8k|none
// LIST: Pipelines:
// LIST: --compile

func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  %1 = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  return %0, %1 : tensor<2xf32>, tensor<2xf32>
}

func.func @other(%x: tensor<2xf32>) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}
