/* tosa2c runtime: the portable target, without intrinsics. */
#ifndef TOSA2C_GENERIC_H
#define TOSA2C_GENERIC_H

#define TOSA_LANES 8

#include "tosa2c_vector.h"

#endif
