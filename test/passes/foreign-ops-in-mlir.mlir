// REQUIRES: mlir-opt
// RUN: tosa2c opt --tosa-infer-shapes %S/foreign-ops.mlir | mlir-opt-22 --allow-unregistered-dialect
