/* What the interpreter's chapters share. Each chapter of the specification has a file, with a
 * function for each operator and a table of them. */
#ifndef TOSA2C_TOSA_INTERPRET_EVALUATION_H
#define TOSA2C_TOSA_INTERPRET_EVALUATION_H

#include "tosa/ops.h"

enum { MAX_RESULTS = 2 };

/* One op being evaluated. */
typedef struct {
    Context *ctx;
    const Op *op;
    const Attr *const *in;
    Elem in_elem;     /* of the first operand */
    const Type *type; /* of the results */
    void *out[MAX_RESULTS];
    int64_t count;  /* of elements to write: 1 if the results are splats */
    int64_t offset; /* of the element that an elementwise operator is computing */
    const char *violation;
    bool is_fatal; /* compiled code returns an error code for this violation */

    /* Attributes that are needed for every element. */
    bool ignores_nan, rounds, rounds_twice, scale32, input_unsigned, output_unsigned;
} Evaluation;

/* When splat operands give a splat result. */
typedef enum {
    SPLAT_BY_DEFAULT, /* never for a `tensor` function, and IF_TENSORS_ARE for the others */
    SPLAT_IF_FIRST_IS,
    SPLAT_IF_ALL_ARE,
    SPLAT_IF_ALL_AGREE, /* all tensor operands hold the same value */
    SPLAT_IF_TENSORS_ARE
} SplatRule;

/* One of the three functions is set. The first two are elementwise. */
typedef struct {
    double (*real)(double x);
    Scalar (*element)(Evaluation *e, const Scalar *x); /* one x for each operand */
    void (*tensor)(Evaluation *e);
    SplatRule splat;
    int64_t (*work)(const Op *op); /* for each element of the result; 1 if NULL */
} Operator;

extern const Operator pool_operators[TOSA_COUNT], contraction_operators[TOSA_COUNT],
    fft_operators[TOSA_COUNT], activation_operators[TOSA_COUNT], binary_operators[TOSA_COUNT],
    unary_operators[TOSA_COUNT], comparison_operators[TOSA_COUNT], reduction_operators[TOSA_COUNT],
    layout_operators[TOSA_COUNT], image_operators[TOSA_COUNT], conversion_operators[TOSA_COUNT];

/* Plans the evaluation of an op that can_evaluate(). The caller then points each `out` at `count`
 * zeroed elements and runs it. */
Evaluation evaluation_plan(Context *ctx, const Op *op, const Attr *const *operands);
void evaluation_run(Evaluation *e);
Attr evaluation_result(const Evaluation *e, int index);

/* The specification's REQUIRE. Evaluation goes on, with the value that compiled code takes. */
static inline void require(Evaluation *e, bool condition, const char *violation)
{
    if (!condition && !e->violation)
        e->violation = violation;
}

static inline Scalar integer(int64_t value)
{
    return (Scalar){.i = value};
}

static inline Scalar real(double value)
{
    return (Scalar){.f = value};
}

static inline bool is_float(const Evaluation *e)
{
    return elem_is_float(e->in_elem);
}

static inline const int64_t *operand_dims(const Evaluation *e, int operand)
{
    return e->in[operand]->type->dims;
}

/* Rounds or wraps to the result's type. */
static inline void tensor_write(Evaluation *e, int64_t offset, Scalar value)
{
    elem_store(e->type->elem, e->out[0], offset, value);
}

/* An index into a shape, counting in row-major order. */
typedef struct {
    int64_t at[MAX_RANK];
} Index;

void index_next(Index *index, const Type *type);

/* The product of the extents after `axis`. */
int64_t axis_stride(const Type *type, int64_t axis);

/* The specification's arithmetic helpers, for any type. An integer result that does not fit in
 * `elem` is a violation, and wraps. */
Scalar apply_add(Evaluation *e, Elem elem, Scalar a, Scalar b);
Scalar apply_sub(Evaluation *e, Elem elem, Scalar a, Scalar b);
Scalar apply_mul(Elem elem, Scalar a, Scalar b);
Scalar apply_max(const Evaluation *e, Scalar a, Scalar b);
Scalar apply_min(const Evaluation *e, Scalar a, Scalar b);
Scalar apply_fit(Evaluation *e, Elem elem, int64_t value);
Scalar saturate(Elem elem, int64_t value);
int64_t zero_extend(Elem elem, int64_t value);
int32_t apply_scale_32(Evaluation *e, int64_t value, int64_t multiplier, int64_t shift);

/* What a running maximum or minimum of the first operand's type starts from. */
Scalar max_identity(const Evaluation *e);
Scalar min_identity(const Evaluation *e);

/* An operand's element as a number of the result's kind, integer or float. */
Scalar tensor_read(const Evaluation *e, int operand, int64_t offset);

#endif
