/* tosa2c runtime: any processor, without vectors and without unaligned access. */
#ifndef TOSA2C_SCALAR_H
#define TOSA2C_SCALAR_H

#define TOSA_KEEP_ORDER TOSA_PIN

#include "tosa2c_float.h"
#include "tosa2c_integer.h"

#endif
