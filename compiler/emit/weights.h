/* A model's constants: as C arrays in a file of their own, or as one binary file. */
#ifndef TOSA2C_EMIT_WEIGHTS_H
#define TOSA2C_EMIT_WEIGHTS_H

#include "emit/interface.h"

typedef struct {
    const char *name;
    const Attr *elements;
    int64_t offset; /* in the weight file */
    bool is_in_file;
} Weight;

/* Start it as {.interface = ...}. */
typedef struct {
    const Interface *interface;
    VEC(Weight) items;
    Map references;
    int64_t embedded_bytes, file_bytes;
    uint64_t file_hash;
} Weights;

/* A C expression that points at the elements. `name` serves if they are new. */
const char *weights_reference(Weights *weights, const Attr *elements, const char *name,
                              bool may_be_in_file);

void print_weight_declarations(Text *out, const Weights *weights);

/* Prints as many from `first` on as suit one file, and gives the number of the next. */
int print_weight_definitions(Text *out, const Weights *weights, int first);

/* `code` goes into the hash, so that the file fits no other compile. */
void write_weight_file(Text *out, Weights *weights, const Text *code);

/* NAME_check_weights(), for the file that has been written. */
void print_weight_check_signature(Text *out, const Interface *interface);
void print_weight_check(Text *out, const Weights *weights);

#endif
