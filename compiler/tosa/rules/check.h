/* One look at one op. The verifier, the validator and shape inference all run the same check, which
 * is the op's entry in the table and then its rule, and differ only in what they hear of it. */
#ifndef TOSA2C_TOSA_RULES_CHECK_H
#define TOSA2C_TOSA_RULES_CHECK_H

#include "ir/print.h"
#include "support/integer.h"
#include "tosa/ops.h"
#include "tosa/validate.h"

enum { MAX_WINDOW_AXES = 3, MAX_SHAPE_LENGTH = 2 * MAX_RANK };

struct Check {
    /* Given */
    Context *ctx;
    const Op *op;
    const TargetEnv *env; /* NULL unless validating */
    unsigned allowances;
    bool silent;
    bool ignores_result_shapes;

    /* Found */
    bool malformed;
    int findings;          /* reported, or kept in `problem` */
    const char *problem;   /* the first finding, if silent */
    const char *doubt;     /* the first departure that went unreported */
    bool loose_result;     /* a result of other extents is a misfit, not a fault */
    Level level;           /* the lowest whose limits hold */
    bool is_draft;         /* the op, or its form, is new in 1.1; its types alone do not count */
    const int64_t *values; /* of a result that is a shape, if they are known */
    Elem elems[SLOT_COUNT];
    int rank; /* of the results; UNRANKED until the rule knows better */
    int64_t dims[MAX_RANK];
    int64_t remainders[MAX_WINDOW_AXES]; /* that a window's strides leave */
};

void check_op(Check *c);
void tosa_verify_op(Context *ctx, const Op *op);

/* The op is malformed, and the verifier says so. */
void refuse(Check *c, const char *format, ...) PRINTF_LIKE(2, 3);

/* Its shapes do not fit in a way that MLIR's verifier overlooks, so only the validator says so. */
void misfit(Check *c, const char *format, ...) PRINTF_LIKE(2, 3);

/* It is not valid TOSA, and the validator says so, unless it has an allowance in `unless`. */
void forbid(Check *c, unsigned unless, const char *format, ...) PRINTF_LIKE(3, 4);
enum { ALWAYS = 0 };

/* The same, for what MLIR's verifier refuses. If the op turns out to be malformed too, this is the
 * likely cause, and comes first in the verifier's message. */
void doubt(Check *c, unsigned unless, const char *format, ...) PRINTF_LIKE(3, 4);

/* `what` is new in the 1.1 draft, and the validator says so unless the target has that version. */
void require_draft(Check *c, unsigned unless, const char *what);

/* The same for the op, or for a form of it that the rewrites and lowerings do not take. */
void require_draft_form(Check *c, unsigned unless, const char *what);

#define MENDED "; compile mends this, with the pass repair-departures"

typedef enum {
    LIMIT_RANK,
    LIMIT_KERNEL,
    LIMIT_STRIDE,
    LIMIT_SCALE,
    LIMIT_BYTES,
    LIMIT_NESTING,
    LIMIT_LIST,
    LIMIT_SHAPE_LENGTH,
    LIMIT_EXPONENT
} Limit;

void check_level(Check *c, Limit limit, const char *what, int64_t value);
void check_level_of_type(Check *c, const char *what, const Type *type);

/* Helpers for rules, which see only ops that fit their operand and attribute specs. */

static inline const Type *operand_type(const Check *c, int operand)
{
    return op_operand_type(c->op, operand);
}

static inline int64_t extent_of(const Type *type, int d)
{
    return d < type->rank ? type->dims[d] : DYNAMIC;
}

static inline int64_t extent(const Check *c, int operand, int d)
{
    return extent_of(operand_type(c, operand), d);
}

static inline bool extents_differ(int64_t a, int64_t b)
{
    return a != b && a != DYNAMIC && b != DYNAMIC;
}

static inline const char *operand_name(const Check *c, int operand)
{
    return tosa_ops[tosa_code(c->op)].operands[operand].name;
}

static inline const char *result_string(const Check *c)
{
    return type_string(c->ctx, op_result(c->op)->type);
}

static inline const char *operand_string(const Check *c, int operand)
{
    return type_string(c->ctx, operand_type(c, operand));
}

/* The first result's type as written; NULL while inferring, or if it is unranked. */
const Type *declared_type(const Check *c);
int64_t declared_extent(const Check *c, int d);

void give_shape(Check *c, int rank, const int64_t *dims); /* NULL for unknown extents */
void give_shape_of(Check *c, const Type *type);

/* For [N,IH,IW,C] into [N,OH,OW,C]: first the batch and channels, then each spatial extent. */
void give_image_shape(Check *c);
void give_output_extent(Check *c, int d, const char *name, int64_t output);

/* The extent that two operands share, on the axis that the specification calls `name`. */
int64_t shared_extent(Check *c, const char *name, int a, int a_axis, int b, int b_axis);

/* Whether the first result's declared shape differs from the one given so far. */
bool result_shape_differs(const Check *c);

/* Each is false unless a constant defines the operand. */
bool scalar_operand(const Check *c, int operand, Scalar *value);
bool shape_operand(const Check *c, int operand, int64_t values[static MAX_SHAPE_LENGTH]);

/* For a count that must be constant even with the dynamic extension; DYNAMIC if it is not. */
int64_t count_operand(Check *c, int operand);

/* Only i8 may have a zero point. `label` is MLIR's word for the operand. */
void check_zero_point(Check *c, int operand, const char *label);

/* Why a value of one type cannot be passed as the other, or NULL. */
const char *type_mismatch(Context *ctx, const char *a_name, const Type *a, const char *b_name,
                          const Type *b);

/* As "1, 2, ?". */
const char *ints_string(Context *ctx, int64_t count, const int64_t *ints);

/* An element type as MLIR prints it, be it one that tosa2c knows or not. */
const char *elem_string(const Type *type);

ElemKind elem_kind(Elem elem);

#endif
