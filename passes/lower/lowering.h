/* What the lowerings of single TOSA ops share. table.c says which one each op takes.
 *
 * A lowering is written for a kind of type, not for a row of the specification. It meets only
 * verified ops whose tensors are static, not empty, and small enough for 32-bit indices. */
#ifndef TOSA2C_PASSES_LOWER_LOWERING_H
#define TOSA2C_PASSES_LOWER_LOWERING_H

#include "loops/generic.h"
#include "loops/options.h"
#include "passes/pass.h"
#include "tosa/ops.h"

/* Which pass lowers an op. */
typedef enum {
    SHARE_CONSTANTS = 1 << 0,
    SHARE_APPLY_SCALE = 1 << 1,
    SHARE_CONTROL_FLOW = 1 << 2,
    SHARE_DATA_MOVEMENT = 1 << 3,
    SHARE_NAMED = 1 << 4,
    SHARE_GENERIC = 1 << 5,
    SHARE_VARIABLES = 1 << 6,
    SHARE_CUSTOM = 1 << 7
} Share;

/* The state while one op is lowered. */
typedef struct {
    Context *ctx;
    const CodegenOptions *options;
    Op *op;
    Builder b;        /* before the op */
    const Type *type; /* of its first result, or NULL */
    Generic g;        /* started, and still empty */
} Lowering;

/* Builds what stands for the op, and replaces it. */
typedef void LowerOp(Lowering *l);

/* Computes one element of the result from one element of each operand. The caller narrows it to
 * the result's type. */
typedef const Expr *LowerElement(Lowering *l, const Expr *const *x);

typedef struct {
    Share share;
    Prim prim; /* for a function that serves several ops */
    LowerOp *lower;
    LowerElement *element; /* in place of `lower`, for an op whose operands broadcast */
} Rule;

extern const Rule lowering_rules[TOSA_COUNT];

/* Lowers the ops that belong to `shares`, and reports each one that cannot be. */
void lower_ops(const PassRun *run, unsigned shares);

/* Reports "failed to legalize operation" with a reason, and gives the op up. */
_Noreturn void refuse_op(const Lowering *l, const char *format, ...) PRINTF_LIKE(2, 3);

/* Emits `l->g` and starts the next. */
Op *emit_generic(Lowering *l);

/* Stores `value` at `index` of the result, narrowed, and puts `l->g` in the op's place. */
void finish_op(Lowering *l, const Affine *index, const Expr *value);
void replace_with(Lowering *l, Value *value);

/* Tensors of ordinary ranks keep an axis for each dimension, which lets more maps compose. */
enum { MAX_SEPARATE_DIMENSIONS = 6 };

/* Adds parallel axes d0, d1... over `type`. Beyond MAX_SEPARATE_DIMENSIONS, neighbouring
 * dimensions with equal `keys` share one axis: the innermost gets it as its index, and the
 * others get 0. */
void dimension_axes(Lowering *l, const Type *type, const int64_t *keys, Affine *index);

/* Parallel axes over the result's dimensions, with these names. */
void named_axes(Lowering *l, const char *const *names, Affine *index);

/* A parallel axis with a name such as d2. Refuses the op if there is no room for it. */
Affine numbered_axis(Lowering *l, char letter, int number, int64_t extent);

const Expr *load_at(Lowering *l, Value *tensor, const Affine *index);

/* The first element of an operand, such as a zero point, in the compute type `type`. */
const Expr *load_scalar(Lowering *l, int operand, Elem type);

/* Floats normally have a constant zero point of 0, and then nothing is subtracted. */
const Expr *subtract_zero_point(Context *ctx, const Expr *value, const Expr *zero_point);

/* The elements of a shape operand. */
const Attr *constant_shape(const Lowering *l, int operand);

/* A constant tensor of rank 1, made from a function of the index. */
typedef Scalar TableEntry(const void *user, int64_t index);
Value *build_table(const Lowering *l, Elem elem, int64_t count, TableEntry *entry,
                   const void *user);

const Expr *clamp_between(Context *ctx, const Expr *value, Range range);
const Expr *clamp_to_type(Context *ctx, const Expr *value, Elem storage);

/* The bits of a `storage` element as an unsigned number, in the type of `value`. */
const Expr *as_unsigned(Context *ctx, const Expr *value, Elem storage);

/* (value + half) >> shift, for i64. */
const Expr *round_shift(Context *ctx, const Expr *value, const Expr *shift);

/* The form of PRIM_MIN or PRIM_MAX that the op's nan_mode asks for; any other is left alone. */
Prim with_nan_mode(const Lowering *l, Prim prim);

/* What a reduction of the first operand by `prim` starts from. */
const Expr *reduction_identity(const Lowering *l, Prim prim);

static inline Prim rule_prim(const Lowering *l)
{
    return lowering_rules[tosa_code(l->op)].prim;
}

static inline Elem input_elem(const Lowering *l)
{
    return op_operand_type(l->op, 0)->elem;
}

/* elementwise.c */
LowerOp lower_elementwise;
LowerElement lower_primitive, lower_comparison, lower_select, lower_clamp, lower_not, lower_clz,
    lower_arithmetic_right_shift, lower_logical_right_shift, lower_mul, lower_pow, lower_negate,
    lower_reciprocal, lower_rsqrt, lower_function, lower_sigmoid, lower_table;

/* conversion.c */
LowerElement lower_cast, lower_rescale, lower_apply_scale;

/* contraction.c */
LowerOp lower_convolution, lower_depthwise_conv2d, lower_transpose_conv2d, lower_matmul;

/* pool.c, reduction.c, fft.c and resize.c */
LowerOp lower_avg_pool2d, lower_max_pool2d, lower_reduce, lower_argmax, lower_fft2d, lower_rfft2d,
    lower_resize;

/* layout.c */
LowerOp lower_view, lower_concat, lower_pad, lower_reverse, lower_slice, lower_tile,
    lower_transpose, lower_gather, lower_scatter;

/* structure.c */
LowerOp lower_const, lower_cond_if, lower_while_loop, lower_variable, lower_variable_read,
    lower_variable_write, lower_custom;

#endif
