/* The binary file of --weights=file, and the C function that checks it. */
#ifndef TOSA2C_EMIT_WEIGHT_FILE_H
#define TOSA2C_EMIT_WEIGHT_FILE_H

#include "emit/weights.h"
#include "support/stream.h"

/* Settles the weight file's size, hash and header. The hash of the code goes into the header, so
 * that the file fits no other compile. */
void finish_weight_file(Weights *weights, uint32_t code_hash);
Producer write_weight_file; /* of finished Weights */

/* NAME_check_weights(), for the file that has been finished. */
void print_weight_check_signature(Text *out, const Interface *interface);
void print_weight_check(Text *out, const Weights *weights);

#endif
