#ifndef TOSA2C_TOSA_PRINT_H
#define TOSA2C_TOSA_PRINT_H

#include "ir/op.h"

/* The custom form of every TOSA op but tosa.const, which has none in LLVM 22. */
void tosa_print(Printer *printer, const Op *op);

#endif
