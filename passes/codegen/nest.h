/* Builds the loop nest of a scheduled, bufferized generic. */
#ifndef TOSA2C_PASSES_CODEGEN_NEST_H
#define TOSA2C_PASSES_CODEGEN_NEST_H

#include "loops/kernel.h"
#include "loops/options.h"

/* The function's parameters are the generic's inputs, the index along each shared axis and, if it
 * has a band, the first iteration of the band to run and the one after the last. */
Function build_nest(const Generic *g, const CodegenOptions *options, const Setting *setting);

#endif
