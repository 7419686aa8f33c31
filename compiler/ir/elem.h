/* Element types, and how their values lie in memory. */
#ifndef TOSA2C_IR_ELEM_H
#define TOSA2C_IR_ELEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    ELEM_NONE,
    ELEM_I1,
    ELEM_I4,
    ELEM_I8,
    ELEM_I16,
    ELEM_I32,
    ELEM_I48,
    ELEM_I64,
    ELEM_U8,
    ELEM_U16,
    ELEM_U32,
    ELEM_INDEX,
    ELEM_F8E4M3,
    ELEM_F8E5M2,
    ELEM_F16,
    ELEM_BF16,
    ELEM_F32,
    ELEM_F64,
    ELEM_COUNT
} Elem;

/* One value; its element type says which member. Integers are sign-extended unless the type is
 * unsigned, and i1 is 0 or 1. */
typedef union {
    int64_t i;
    double f;
} Scalar;

const char *elem_name(Elem elem);                     /* as MLIR spells it */
Elem elem_from_name(const char *name, size_t length); /* ELEM_NONE if unknown */
int elem_bits(Elem elem);
bool elem_is_float(Elem elem);
bool elem_is_unsigned(Elem elem); /* the ui types */
Elem elem_signless(Elem elem);
int64_t elem_min(Elem elem); /* of an integer type */
int64_t elem_max(Elem elem);

/* In memory i1 and i4 take one byte, i48 takes eight, and small floats are their bit patterns. */
int elem_bytes(Elem elem);
Scalar elem_load(Elem elem, const void *data, int64_t index);

/* Both wrap an integer and round a float to nearest, ties to even. */
void elem_store(Elem elem, void *data, int64_t index, Scalar value);
Scalar elem_narrow(Elem elem, Scalar value);

#endif
