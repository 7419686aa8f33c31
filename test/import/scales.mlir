// The scales and zero points that a .tflite gives reach the header.
// RUN: tosa2c compile %s -o %t && FileCheck %s < %t/scales.h

// CHECK: #define SCALES_IN0_SCALE 5.00000000e-01f
// CHECK: #define SCALES_IN0_ZERO_POINT (83)
// CHECK: #define SCALES_OUT0_SCALE 2.50000000e-01f
// CHECK: #define SCALES_OUT0_ZERO_POINT (-128)
func.func @main(%x: tensor<2xi8> {tosa2c.scale = 0.5, tosa2c.zero_point = 83})
    -> (tensor<2xi8> {tosa2c.scale = 0.25, tosa2c.zero_point = -128}) {
  %0 = tosa.bitwise_not %x : (tensor<2xi8>) -> tensor<2xi8>
  return %0 : tensor<2xi8>
}
