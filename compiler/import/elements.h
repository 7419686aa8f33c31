/* Constants, from the little-endian bytes that files hold. */
#ifndef TOSA2C_IMPORT_ELEMENTS_H
#define TOSA2C_IMPORT_ELEMENTS_H

#include "import/reader.h"

/* How a file packs a constant's elements. An i48 always takes six bytes. */
typedef enum {
    PACKING_DENSE,      /* one element is a splat; i1 is a bit or a byte, as the length shows */
    PACKING_DENSE_BITS, /* the same, but i1 is a bit, perhaps with zeros after the last */
    PACKING_RESOURCE,   /* i1 is a byte */
    PACKING_FLATBUFFER  /* i1 is a byte, i4 half of one, and padding may follow */
} Packing;

/* Refuses a type that is not a static tensor. */
void check_constant_type(Context *ctx, Loc loc, const Type *type);

/* The result may point into `bytes`, and the collector may release them, so the caller must not
 * use them again. The type's `elem` must not be ELEM_NONE. */
const Attr *elements_from_bytes(Reader *reader, Loc loc, const Type *type, Packing packing,
                                const void *bytes, size_t length);

/* The result points to `element`, so that its bits stay as they are, even those of a NaN. */
const Attr *splat_from_bytes(Context *ctx, const Type *type, const void *element);

/* The value whose representation is the low bits of `bits`. */
Scalar scalar_from_bits(Elem elem, uint64_t bits);

/* The first `size` bytes, at most 8, with no need of alignment. */
uint64_t load_little_endian(const void *bytes, int size);

#endif
