// Which of the same ops each way of validating refuses.

// RUN: not tosa2c validate %s 2>&1 | FileCheck %s --implicit-check-not=error: --check-prefixes=ROW,KIND,LIMIT,RANKS,VARIABLE
// RUN: not tosa2c opt %s --tosa-validate 2>&1 | FileCheck %s --implicit-check-not=error: --check-prefixes=ROW,KIND,RANKS,VARIABLE
// RUN: not tosa2c opt %s --tosa-validate=allow-invalid-op-datatype-combinations 2>&1 | FileCheck %s --implicit-check-not=error: --check-prefixes=RANKS,VARIABLE
// RUN: not tosa2c opt %s --tosa-validate="allow-departures extension=variable" 2>&1 | FileCheck %s --implicit-check-not=error: --check-prefixes=KIND,RANKS,VARIABLE
// RUN: not tosa2c opt %s --pass-pipeline='builtin.module(func.func(tosa-validate{allow-departures extension=variable}))' 2>&1 | FileCheck %s --implicit-check-not=error: --check-prefixes=KIND,RANKS

func.func @main(%s: tensor<2xi16>, %image: tensor<1x17x1x1xf32>, %f: tensor<1xf32>) {
  // ROW: :[[@LINE+1]]:{{.*}}error: 'tosa.abs'
  %0 = tosa.abs %s : (tensor<2xi16>) -> tensor<2xi16>
  // KIND: :[[@LINE+1]]:{{.*}}error: 'tosa.exp'
  %1 = tosa.exp %s : (tensor<2xi16>) -> tensor<2xi16>
  %scale = tosa.const_shape {values = dense<[1, 16, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %zeros = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  // LIMIT: :[[@LINE+1]]:{{.*}}error: 'tosa.resize' op expect a downscale ratio larger than 1/16
  %2 = tosa.resize %image, %scale, %zeros, %zeros {mode = BILINEAR} : (tensor<1x17x1x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2x1x1xf32>
  // RANKS: :[[@LINE+1]]:{{.*}}error: 'tosa.add'
  %3 = tosa.add %image, %f : (tensor<1x17x1x1xf32>, tensor<1xf32>) -> tensor<1x17x1x1xf32>
  // VARIABLE: :[[@LINE+1]]:{{.*}}error: 'tosa.variable_read'
  %4 = tosa.variable_read @undeclared : tensor<2xf32>
  return
}
