// RUN: tosa2c opt --tosa-attach-target %s | FileCheck %s --check-prefix=DEFAULT
// RUN: tosa2c opt --tosa-attach-target="profiles=pro_fp,pro_int extensions=fft,bf16 level=none" %s | tosa2c opt | FileCheck %s
// RUN: tosa2c opt --tosa-attach-target="profiles=pro_int" %s | not tosa2c validate - 2>&1 | FileCheck %s --check-prefix=ATTACHED
// RUN: tosa2c opt --tosa-attach-target="profiles=pro_int" %s | tosa2c validate - --profile=pro_fp --extension=bf16
// RUN: not tosa2c opt --tosa-attach-target="extensions=int8" %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// DEFAULT: #tosa.target_env<specification_version = "1.0", level = "8k", profiles = [none], extensions = [none]>
// CHECK: #tosa.target_env<specification_version = "1.0", level = none, profiles = [pro_int, pro_fp], extensions = [bf16, fft]>
// ATTACHED: needs profile pro_fp; the target has pro_int
// ATTACHED: needs extension bf16; the target has none
// UNKNOWN: int8{{.*}}int16, int4, bf16
func.func @main(%x: tensor<2xbf16>) -> tensor<2xbf16> {
  %0 = tosa.abs %x : (tensor<2xbf16>) -> tensor<2xbf16>
  return %0 : tensor<2xbf16>
}
