/* A model's constants: as C arrays in a file of their own, or as one binary file. */
#ifndef TOSA2C_EMIT_WEIGHTS_H
#define TOSA2C_EMIT_WEIGHTS_H

#include "emit/interface.h"
#include "runtime/tosa2c_model.h"
#include "support/stream.h"

typedef struct Weight {
    const char *name, *reference;
    const Attr *elements;
    int64_t offset; /* in the weight file */
    bool is_in_file;
    const struct Weight *same_hash; /* an earlier one, or NULL */
} Weight;

/* Start it as {.interface = ...}. */
typedef struct {
    const Interface *interface;
    VEC(Weight) items;
    Map by_address, by_content; /* each leads to a Weight */
    Map name_counts;
    int64_t embedded_bytes, file_bytes;
    uint64_t file_hash;
    bool ends_in_hash;
    unsigned char file_header[TOSA_WEIGHTS_HEADER_BYTES];
} Weights;

/* A C expression that points at the elements. `name` serves if no equal ones came before. */
const char *weights_reference(Weights *weights, const Attr *elements, const char *name,
                              bool may_be_in_file);

/* A C expression for a number that lies in the weight file, since retraining changes it. */
const char *weights_number(Weights *weights, Elem elem, Scalar value);

void print_weight_declarations(Text *out, const Weights *weights);

/* The number of the first weight, after `first`, that no longer suits the same C file. */
int weight_source_end(const Weights *weights, int first);
void print_weight_definitions(Stream *stream, const Weights *weights, int first, int end);

/* Settles the weight file's size, hash and header. The hash of the code goes into the header, so
 * that the file fits no other compile. */
void finish_weight_file(Weights *weights, uint32_t code_hash);
Producer write_weight_file; /* of finished Weights */

/* NAME_check_weights(), for the file that has been finished. */
void print_weight_check_signature(Text *out, const Interface *interface);
void print_weight_check(Text *out, const Weights *weights);

#endif
