/* Gathers a model's constants, shares equal ones, and gives each a C array or a place in a file. */
#ifndef TOSA2C_EMIT_WEIGHTS_H
#define TOSA2C_EMIT_WEIGHTS_H

#include "emit/interface.h"
#include "runtime/tosa2c_model.h"

/* A row stays below the length of string that C99 guarantees. */
enum { WEIGHT_ROW_BYTES = 4080, WEIGHT_FILE_ALIGNMENT = 64 };

typedef struct Weight {
    const char *name, *reference;
    const Attr *elements;
    int64_t offset; /* in the weight file */
    bool is_in_file;
    bool is_braced;                 /* if it is in C: written as numbers, not as strings */
    const struct Weight *same_hash; /* an earlier weight whose content has the same hash, or NULL */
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

/* How many bytes each string of a weight that is not braced holds. */
int64_t weight_row_bytes(const Type *type);

/* Copies `count` bytes of the elements, from byte `first` on. A splat counts as repeated. */
void weight_copy_bytes(char *to, const Attr *elements, int64_t first, int64_t count);

#endif
