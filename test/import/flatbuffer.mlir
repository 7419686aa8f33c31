// Inputs/flatbuffer.tosa is this file from Arm's `tosa-translate --serialize`.
// RUN: tosa2c opt --mlir-print-debuginfo %S/Inputs/flatbuffer.tosa | FileCheck %s

// CHECK: tosa.variable @state = dense<[1, 2]> : tensor<2xi32>
// CHECK: func.func @main(%arg0: tensor<?x2x2x1xi8> {ml_program.identifier = "TosaInput_0"}
// CHECK: dense<{{\[+}}-7]]], {{\[+}}7]]], {{\[+}}1]]]]> : tensor<3x1x1x1xi4>
// CHECK: tosa.conv2d {{.*}} {acc_type = i32, dilation = array<i64: 1, 2>, local_bound = true, pad = array<i64: 0, 1, 0, 0>, stride = array<i64: 2, 1>} {{.*}} loc("stem")
// CHECK: tosa.clamp %arg0 {max_val = 100 : i8, min_val = -3 : i8
// CHECK: tosa.const_shape {{.*}} dense<[-1, 4]>
// CHECK: tosa.variable_read @state
// CHECK: tosa.cond_if %arg1 (%{{.*}} = %{{.*}})
// CHECK: tosa.abs
// CHECK: } else {
// CHECK: tosa.variable_write @state
"tosa.variable"() <{initial_value = dense<[1, 2]> : tensor<2xi32>, sym_name = "state", type = i32, var_shape = dense<2> : tensor<1xindex>}> : () -> ()
func.func @main(%x: tensor<?x2x2x1xi8>, %go: tensor<i1>) -> (tensor<?x2x2x3xi32>, tensor<?x4xi8>) {
  %w = tosa.const values(dense<[[[[-7]]], [[[7]]], [[[1]]]]> : tensor<3x1x1x1xi4>) : () -> tensor<3x1x1x1xi4>
  %b = tosa.const values(dense<5> : tensor<3xi32>) : () -> tensor<3xi32>
  %xz = tosa.const values(dense<-7> : tensor<1xi8>) : () -> tensor<1xi8>
  %wz = tosa.const values(dense<0> : tensor<1xi4>) : () -> tensor<1xi4>
  %0 = tosa.conv2d %x, %w, %b, %xz, %wz pad([0, 1, 0, 0]) stride([2, 1]) dilation([1, 2]) acc_type(i32) local_bound(true) : (tensor<?x2x2x1xi8>, tensor<3x1x1x1xi4>, tensor<3xi32>, tensor<1xi8>, tensor<1xi4>) -> tensor<?x2x2x3xi32> loc("stem")
  %1 = tosa.clamp %x min_val(-3 : i8) max_val(100 : i8) : (tensor<?x2x2x1xi8>) -> tensor<?x2x2x1xi8>
  %shape = tosa.const_shape values(dense<[-1, 4]> : tensor<2xindex>) : () -> !tosa.shape<2>
  %2 = tosa.reshape %1, %shape : (tensor<?x2x2x1xi8>, !tosa.shape<2>) -> tensor<?x4xi8>
  %3 = tosa.variable_read @state : tensor<2xi32>
  %4 = tosa.cond_if %go (%a = %3) : tensor<i1> (tensor<2xi32>) -> tensor<2xi32> {
  ^bb0(%a: tensor<2xi32>):
    %5 = tosa.abs %a : (tensor<2xi32>) -> tensor<2xi32>
    tosa.yield %5 : tensor<2xi32>
  } else {
  ^bb0(%a: tensor<2xi32>):
    tosa.yield %a : tensor<2xi32>
  }
  tosa.variable_write @state, %4 : tensor<2xi32>
  return %0, %2 : tensor<?x2x2x3xi32>, tensor<?x4xi8>
}
