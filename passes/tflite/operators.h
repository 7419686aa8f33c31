/* The table of the operators that tfl-to-tosa lowers. docs/tflite.md is made from it. */
#ifndef TOSA2C_PASSES_TFLITE_OPERATORS_H
#define TOSA2C_PASSES_TFLITE_OPERATORS_H

#include "passes/tflite/layer.h"

typedef enum {
    TAKES_F32 = 1 << 0,
    TAKES_F16 = 1 << 1,
    TAKES_I4 = 1 << 2,
    TAKES_I8 = 1 << 3,
    TAKES_U8 = 1 << 4,
    TAKES_I16 = 1 << 5,
    TAKES_I32 = 1 << 6,
    TAKES_U32 = 1 << 7,
    TAKES_I64 = 1 << 8,
    TAKES_BOOL = 1 << 9,
    TAKES_COMPLEX = 1 << 10,
    TAKES_OTHER = 1 << 11
} TypeSet;

/* A name for each bit but the last. The list ends with NULL. */
extern const char *const type_set_names[];

/* A signature has a letter for each operand, then '>' and one for each result:
 *
 *     T  of one type, which is among `types`        i  int32 or int64
 *     U  of any type that is among `types`          b  bool
 *     .  of any type                                ?  of any type, or left out
 *     *  any number more like the one before
 *
 * A complex tensor that is a T goes through the rule twice, once for each of its parts. */
typedef struct {
    const char *name; /* as tfl_operator_name() gives it */
    const char *signature;
    unsigned types;
    LayerRule *rule;
    LayerRule *quantized; /* serves instead if the first T is quantized; may be NULL */
    int variant;
    bool is_custom;
} Operator;

extern const Operator tfl_operators[]; /* ends with a NULL name */

/* The row that lowers the op, or NULL. */
const Operator *find_operator(Conversion *conversion, const Op *op);

/* Reports every operator below `root` that has no row, or has a type that its row lacks. */
void refuse_missing_operators(Conversion *conversion, Op *root);

/* Checks the op against the row's signature. Gives the declared type of its first T, or NULL. */
const Type *check_signature(Context *ctx, const Op *op, const Operator *row);

#endif
