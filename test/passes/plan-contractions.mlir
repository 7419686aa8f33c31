// RUN: tosa2c opt --tosa-to-linalg-pipeline --fuse %s -o %t
// RUN: tosa2c opt --target=x86-64-avx512-vnni --plan-contractions %t | FileCheck %s --check-prefix=VNNI
// RUN: tosa2c opt --target=x86-64-avx2 --plan-contractions %t | FileCheck %s --check-prefix=AVX2
// RUN: tosa2c opt --target=x86-64-avx2 --optimize=size --plan-contractions %t | FileCheck %s --check-prefix=SIZE
// RUN: tosa2c opt --target=cortex-m4 --plan-contractions %t | FileCheck %s --check-prefix=M4

// A plan is held against the target that is to follow it.
// RUN: tosa2c opt --target=x86-64-avx512-vnni --plan-contractions %t -o %t.planned
// RUN: not tosa2c opt --target=x86-64-avx2 --stage-operands %t.planned 2>&1 | FileCheck %s --check-prefix=BOUND
// BOUND: error: {{.*}} was lowered for another target than x86-64-avx2; give --target=x86-64-avx512-vnni
// RUN: sed 's/, tosa2c.target = "[^"]*"//' %t.planned > %t.unbound
// RUN: not tosa2c opt --target=x86-64-avx2 --stage-operands %t.unbound 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: has a plan that x86-64-avx2 cannot follow with the right result

// No pass runs after a later one, also where the module was saved between them.
// RUN: tosa2c opt --schedule-loops %t -o %t.scheduled
// RUN: not tosa2c opt --stage-operands %t.scheduled 2>&1 | FileCheck %s --check-prefix=LATE
// LATE: is past the pass 'stage-operands', which must come before 'schedule-loops'
// RUN: not tosa2c opt --pack-weights %t 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: is not ready for the pass 'pack-weights': 'schedule-loops' must come first

// VNNI: instruction = "u8_i8x4", a = ui8, copy_a, retype_a, b = i8>
// VNNI: parallel oc in 16<mark = lane>
// VNNI: step acc0 = mac(
// AVX2: instruction = "i16_i16x2", a = i16, copy_a, retype_a, b = i16>
// SIZE: instruction = "i16_i8x2", a = i16, copy_a, retype_a, b = i8>
// M4: instruction = "i8_i8x4", scalar, a = i8, copy_a, b = i8>
func.func @main(%x: tensor<1x16x16x4xi8>) -> tensor<1x16x16x16xi32> {
  %w = "tosa.const"() <{values = dense<"0x052A4F7499BEE3082D52779CC1E60B30557A9FC4E90E33587DA2C7EC11365B80A5CAEF14395E83A8CDF2173C6186ABD0F51A3F6489AED3F81D42678CB1D6FB20"> : tensor<16x1x1x4xi8>}> : () -> tensor<16x1x1x4xi8>
  %b = "tosa.const"() <{values = dense<0> : tensor<16xi32>}> : () -> tensor<16xi32>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.conv2d %x, %w, %b, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x16x16x4xi8>, tensor<16x1x1x4xi8>, tensor<16xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x16x16x16xi32>
  return %0 : tensor<1x16x16x16xi32>
}
