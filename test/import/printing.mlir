// RUN: tosa2c opt %s | FileCheck %s
// RUN: tosa2c opt --mlir-print-op-generic %s | tosa2c opt | FileCheck %s
// RUN: tosa2c opt --mlir-elide-elementsattrs-if-larger=3 %s | FileCheck %s --check-prefix=ELIDED
// RUN: tosa2c opt --mlir-print-debuginfo %s | FileCheck %s --check-prefix=WHERE

// CHECK: func.func @"odd \22name\22"(%arg0: tensor<?x2xf32> {app.note = [1, "a\0A", {flag}]})
func.func @"odd \"name\""(%x: tensor<?x2xf32> {app.note = [1, "a\n", {flag}]}) {
  // CHECK: dense<[1.000000e-01, 0.123456791, 1.401298e-45, 1.67772160e+07, -0.000000e+00, 0xFFC00001]>
  // ELIDED: dense_resource<__elided__> : tensor<6xf32>
  // WHERE: tensor<6xf32> loc("{{.*}}printing.mlir":[[@LINE+1]]:8)
  %0 = "tosa.const"() <{values = dense<[0.1, 0.123456789, 1.0e-45, 16777216.0, -0.0, 0xFFC00001]> : tensor<6xf32>}> : () -> tensor<6xf32>
  // CHECK: dense<[0.30000000000000004, 0x7FF0000000000000]> : tensor<2xf64>
  // WHERE: tensor<2xf64> loc("layer")
  %1 = "tosa.const"() <{values = dense<[0.30000000000000004, 0x7FF0000000000000]> : tensor<2xf64>}> : () -> tensor<2xf64> loc("layer")
  // CHECK: dense<"0x010000000000000000000000C0"> : tensor<104xi1>
  %2 = "tosa.const"() <{values = dense<"0x010000000000000000000000C0"> : tensor<104xi1>}> : () -> tensor<104xi1>
  // ELIDED: dense<-7> : tensor<1000xi4>
  %3 = "tosa.const"() <{values = dense<-7> : tensor<1000xi4>}> : () -> tensor<1000xi4>
  return
}
