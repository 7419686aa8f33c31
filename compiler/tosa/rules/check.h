/* The check of one op, which applies the op's entry in the table and then its rule. The
 * verifier, the validator and shape inference all run it, and differ only in which findings they
 * report. */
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
    int findings;          /* how many were reported or kept in `problem` */
    const char *problem;   /* the first finding, if silent */
    const char *doubt;     /* the first finding of doubt() that was not reported */
    bool loose_result;     /* report a result of the wrong shape with misfit(), not refuse() */
    Level level;           /* the lowest whose limits hold */
    bool is_draft;         /* the op or its form is new in 1.1; new types alone do not count */
    const int64_t *values; /* of a result that is a shape, if they are known */
    Elem elems[SLOT_COUNT];
    int rank; /* of the results; UNRANKED until the rule knows better */
    int64_t dims[MAX_RANK];
    int64_t remainders[MAX_WINDOW_AXES]; /* the padded input's rows that no window reaches */
};

void check_op(Check *c);
void tosa_verify_op(Context *ctx, const Op *op);

/* There are four ways to report a finding. refuse() is for a malformed op, which both the
 * verifier and the validator report. */
void refuse(Check *c, const char *format, ...) PRINTF_LIKE(2, 3);

/* For shapes that do not fit in a way that MLIR's verifier overlooks. Only the validator reports
 * it. */
void misfit(Check *c, const char *format, ...) PRINTF_LIKE(2, 3);

/* For an op that is well formed but not valid TOSA. The validator reports it, unless it has one
 * of the allowances in `unless`. */
void forbid(Check *c, unsigned unless, const char *format, ...) PRINTF_LIKE(3, 4);
enum { ALWAYS = 0 };

/* As forbid(), for what MLIR's verifier refuses and ours lets through. If the op turns out to be
 * malformed too, this is the likely cause, so the verifier's message starts with it. */
void doubt(Check *c, unsigned unless, const char *format, ...) PRINTF_LIKE(3, 4);

/* Forbids `what`, which is new in the 1.1 draft, unless the target has that version. */
void require_draft(Check *c, unsigned unless, const char *what);

/* The same for an op or form that rewrite-draft-ops must replace before it can be lowered. */
void require_draft_form(Check *c, unsigned unless, const char *what);

/* Ends the message of a finding that tosa/repair.h can repair. */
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

/* Each forbids what exceeds a limit of the target's level, and records the lowest level that
 * fits. */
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

/* Each sets the shape that the rule infers for the results. NULL `dims` are all unknown. */
void give_shape(Check *c, int rank, const int64_t *dims);
void give_shape_of(Check *c, const Type *type);

/* For an op from [N,IH,IW,C] to [N,OH,OW,C]. The first sets the batch and the channels, and the
 * second sets and checks one spatial extent. */
void give_image_shape(Check *c);
void give_output_extent(Check *c, int d, const char *name, int64_t output);

/* Requires two operands to agree on the extent that the specification calls `name`, and returns
 * it. */
int64_t shared_extent(Check *c, const char *name, int a, int a_axis, int b, int b_axis);

/* Whether the first result's declared shape differs from the one given so far. */
bool result_shape_differs(const Check *c);

/* Each is false unless a constant defines the operand. */
bool scalar_operand(const Check *c, int operand, Scalar *value);
bool shape_operand(const Check *c, int operand, int64_t values[static MAX_SHAPE_LENGTH]);

/* The value of a count that must be constant even with the dynamic extension, or DYNAMIC if it
 * is not constant. */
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
