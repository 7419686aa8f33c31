// Malformed ops and ops outside the target are reported in one run, in the file's order.
// RUN: not tosa2c validate %s --profile=pro_int --extension=none 2>&1 | FileCheck %s --implicit-check-not=error:

func.func @main(%x: tensor<2xi16>, %f: tensor<2xf32>) {
  // CHECK: :[[@LINE+1]]:{{.*}}error: 'tosa.clamp' op {{.*}}needs extension int16; the target has none
  %0 = tosa.clamp %x {min_val = 0 : i16, max_val = 6 : i16} : (tensor<2xi16>) -> tensor<2xi16>
  // CHECK: :[[@LINE+1]]:{{.*}}error: 'tosa.reverse' op expect input tensor rank (1) to be larger than reverse axis (1)
  %1 = tosa.reverse %x {axis = 1 : i32} : (tensor<2xi16>) -> tensor<2xi16>
  // CHECK: :[[@LINE+1]]:{{.*}}error: 'tosa.exp' op {{.*}}needs profile pro_fp
  %2 = tosa.exp %f : (tensor<2xf32>) -> tensor<2xf32>
  return
}
