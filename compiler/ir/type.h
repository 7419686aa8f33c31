/* Types are interned: equal types are the same pointer. */
#ifndef TOSA2C_IR_TYPE_H
#define TOSA2C_IR_TYPE_H

#include "ir/elem.h"
#include "support/context.h"

enum { MAX_RANK = 32, UNRANKED = -1 };
#define DYNAMIC INT64_MIN

typedef enum {
    TYPE_SCALAR,
    TYPE_TENSOR,
    TYPE_SHAPE,  /* !tosa.shape<N>: N index elements, with rank 1 and dims[0] == N */
    TYPE_BUFFER, /* memref: a tensor's place in memory */
    TYPE_FUNCTION,
    TYPE_OPAQUE /* of another dialect, kept as text */
} TypeKind;

/* A !quant.uniform or !quant.any element type. The type's own `elem` is its storage type. */
typedef struct {
    const char *text; /* the whole element type, in MLIR's syntax */
    double scale;     /* of the first channel, if per_axis; zero if there is none */
    int64_t zero_point;
    bool per_axis;
    int64_t axis; /* if per_axis, as are the rest */
    int count;    /* of channels */
    const double *scales;
    const int64_t *zero_points;
} Quant;

typedef struct Type Type;
struct Type {
    TypeKind kind;
    Elem elem;
    int rank;
    const int64_t *dims;
    const Quant *quant;
    const char *text; /* of an opaque type, or of a tensor's element type if elem is ELEM_NONE */
    int input_count, result_count;
    const Type *const *inputs, *const *results;
};

/* The canonical copy of any type; the arrays and strings that it points to are copied too. */
const Type *type_intern(Context *ctx, const Type *type);

const Type *type_scalar(Context *ctx, Elem elem);
const Type *type_tensor(Context *ctx, Elem elem, int rank, const int64_t *dims);
const Type *type_tensor_1d(Context *ctx, Elem elem, int64_t length);
const Type *type_shape(Context *ctx, int64_t length);
const Type *type_function(Context *ctx, int input_count, const Type *const *inputs,
                          int result_count, const Type *const *results);

const Type *type_of_element(Context *ctx, const Type *type);           /* of a tensor or a buffer */
const Type *type_with_elem(Context *ctx, const Type *type, Elem elem); /* drops quantization */
const Type *type_with_dims(Context *ctx, const Type *type, int rank, const int64_t *dims);
const Type *type_with_kind(Context *ctx, const Type *type, TypeKind kind);

bool type_is_static(const Type *type);
int type_unknown_extents(const Type *type); /* MAX_RANK if it is unranked */
bool type_same_dims(const Type *a, const Type *b);

/* Whether two shapes can be equal at run time. */
bool type_dims_compatible(const Type *a, const Type *b);

/* Of a static type. Both stop at INT64_MAX instead of overflowing. */
int64_t type_count(const Type *type);
int64_t type_bytes(const Type *type);

#endif
