/* Writes the operators and forms of the TOSA 1.1 draft with the operators of 1.0, so that neither
 * the interpreter nor a later pass needs to know them.
 *
 *     %y = tosa.matmul_t %a, %b, ... : (2x5x3, 4x3, ...) -> 2x5x4
 *
 * becomes a transpose of %b, and a matmul of 1x10x3 by 1x3x4 between reshapes. Operators on shapes
 * are removed once tosa-infer-shapes has folded them. An op with an unknown extent stays. */
#include "passes/registry.h"
#include "support/integer.h"
#include "tosa/build.h"
#include "tosa/repair.h"
#include "tosa/shape.h"
#include "tosa/validate.h"

static Value *with_attrs_of(const Builder *b, Value *built, const Op *op)
{
    op_copy_attrs(b->ctx, built->op, op);
    return built;
}

/* argmin(x) is argmax(-x), or argmax(~x) for integers. Both are exact, and keep NaN and ties as
 * they are. */
static Value *rewrite_argmin(const Builder *b, const Op *op)
{
    Value *input = op_operand(op, 0);
    const Type *type = type_with_elem(b->ctx, input->type, input->type->elem);
    Value *reversed = NULL;
    if (elem_is_float(type->elem)) {
        Value *zero = tosa_const_scalar(b, type->elem, (Scalar){0});
        reversed = TOSA_BUILD(b, TOSA_NEGATE, type, input, zero, zero);
    } else {
        reversed = TOSA_BUILD(b, TOSA_BITWISE_NOT, type, input);
    }
    return with_attrs_of(b, TOSA_BUILD(b, TOSA_ARGMAX, op_result(op)->type, reversed), op);
}

static Value *rewrite_adaptive_pool(const Builder *b, const Op *op, TosaCode plain)
{
    static const char *const names[] = {"kernel", "stride", "pad"};
    Value *pool = tosa_build(b, plain, op_result(op)->type, op->operand_count - COUNT_OF(names),
                             op_operand_values(b->ctx, op));
    with_attrs_of(b, pool, op);
    for (int i = 0; i < COUNT_OF(names); i++)
        op_set_attr(b->ctx, pool->op, names[i], tosa_window_attr(b->ctx, op, names[i]));
    repair_departures(b->ctx, pool->op);
    return pool;
}

static Value *reshaped(const Builder *b, Value *value, int rank, const int64_t *dims)
{
    const bool has_shape = type_same_dims(value->type, &(Type){.rank = rank, .dims = dims});
    return has_shape ? value : tosa_reshape(b, value, rank, dims);
}

static Value *swap_last_axes(const Builder *b, Value *value)
{
    const int rank = value->type->rank;
    int64_t perms[MAX_RANK];
    for (int d = 0; d < rank; d++)
        perms[d] = d < rank - 2 ? d : 2 * rank - 3 - d;
    return tosa_transpose(b, value, perms);
}

static Value *with_rank(const Builder *b, Value *value, int rank)
{
    const int missing = rank - value->type->rank;
    int64_t dims[MAX_RANK];
    for (int d = 0; d < rank; d++)
        dims[d] = d < missing ? 1 : value->type->dims[d - missing];
    return reshaped(b, value, rank, dims);
}

/* Broadcasts the first `axes` dimensions of `value` to those of `result`, and merges them into
 * the batch of a tensor of rank 3. `value` has the rank of `result`. */
static Value *as_batch_of_matrices(const Builder *b, Value *value, const Type *result, int axes)
{
    const int rank = result->rank;
    int64_t *dims = COPY_ARRAY(b->ctx, int64_t, value->type->dims, rank);
    int64_t multiples[MAX_RANK];
    int64_t flat[3] = {1, 1, 1};
    for (int d = 0; d < rank; d++) {
        multiples[d] = d < axes ? result->dims[d] / dims[d] : 1;
        dims[d] *= multiples[d];
        int64_t *merged = &flat[d < axes ? 0 : d < rank - 1 ? 1 : 2];
        *merged = saturating_mul(*merged, dims[d]);
    }
    const Type *tiled = type_with_dims(b->ctx, value->type, rank, dims);
    if (tiled != value->type) {
        Value *shape = tosa_const_shape(b, rank, multiples);
        value = TOSA_BUILD(b, TOSA_TILE, tiled, value, shape);
    }
    return reshaped(b, value, 3, flat);
}

/* Where the right operand is shared along the last batch axes, those axes become more rows of
 * the left operand, so that no weights are copied. */
static Value *rewrite_matmul(const Builder *b, const Op *op)
{
    const Type *result = op_result(op)->type;
    Value *left = with_rank(b, op_operand(op, 0), result->rank);
    Value *right = op_operand(op, 1);
    if (tosa_code(op) == TOSA_MATMUL_T)
        right = swap_last_axes(b, right);
    right = with_rank(b, right, result->rank);
    int axes = result->rank - 2;
    while (axes && right->type->dims[axes - 1] == 1)
        axes--;
    left = as_batch_of_matrices(b, left, result, axes);
    right = as_batch_of_matrices(b, right, result, axes);
    const int64_t dims[] = {left->type->dims[0], left->type->dims[1], right->type->dims[2]};
    Value *product = TOSA_BUILD(b, TOSA_MATMUL, type_with_dims(b->ctx, result, 3, dims), left,
                                right, op_operand(op, 2), op_operand(op, 3));
    return reshaped(b, product, result->rank, result->dims);
}

/* Casts to i32 if that holds every unsigned number of `bits` bits, and else to i64. */
static Value *widened(const Builder *b, Value *value, int bits)
{
    const Elem wide = bits < 32 ? ELEM_I32 : ELEM_I64;
    return value->type->elem == wide ? value : tosa_cast(b, value, wide);
}

static Value *count_up(const Builder *b, Elem elem, int64_t count)
{
    void *data = arena_alloc(b->ctx, (size_t)count, (size_t)elem_bytes(elem));
    for (int64_t i = 0; i < count; i++)
        elem_store(elem, data, i, (Scalar){.i = i});
    return tosa_const(
        b, attr_dense(b->ctx, type_tensor(b->ctx, elem, 3, (int64_t[]){1, 1, count}), data));
}

/* Gathers row index + k for each k. The gather checks every index, and index + k can overflow
 * only where the index itself is out of range. */
static Value *rewrite_row_gather(const Builder *b, const Op *op)
{
    const Type *result = op_result(op)->type;
    Value *indices = op_operand(op, 1);
    const Elem given = indices->type->elem;
    const int64_t starts = indices->type->dims[1];
    const int64_t count = result->dims[1] / starts;
    if (type_count(result) > INT32_MAX)
        op_fatal(b->ctx, op, "gives more than the limit of %d elements", INT32_MAX);
    if (count > 1) {
        indices = widened(b, indices, elem_bits(given) - !elem_is_unsigned(given));
        Value *first = tosa_reshape(b, indices, 3, (int64_t[]){result->dims[0], starts, 1});
        Value *steps = count_up(b, first->type->elem, count);
        const Type *type =
            type_with_dims(b->ctx, first->type, 3, (int64_t[]){result->dims[0], starts, count});
        indices = tosa_reshape(b, TOSA_BUILD(b, TOSA_ADD, type, first, steps), 2, result->dims);
    }
    return TOSA_BUILD(b, TOSA_GATHER, result, op_operand(op, 0), indices);
}

static Value *rewrite_unsigned_cast(const Builder *b, const Op *op)
{
    const Type *result = op_result(op)->type;
    Value *value = op_operand(op, 0);
    const int bits = elem_bits(value->type->elem);
    if (elem_is_float(result->elem) || elem_bits(result->elem) > bits) {
        value = widened(b, value, bits);
        int64_t ones[MAX_RANK];
        for (int d = 0; d < result->rank; d++)
            ones[d] = 1;
        const Type *one = type_with_dims(b->ctx, value->type, result->rank, ones);
        Value *mask =
            tosa_const(b, attr_splat(b->ctx, one, (Scalar){.i = ((int64_t)1 << bits) - 1}));
        value = TOSA_BUILD(b, TOSA_BITWISE_AND, value->type, value, mask);
    }
    return value->type == result ? value : TOSA_BUILD(b, TOSA_CAST, result, value);
}

/* NULL for an operator on shapes. */
static Value *rewritten(const Builder *b, const Op *op)
{
    switch (tosa_code(op)) {
    case TOSA_ARGMIN: return rewrite_argmin(b, op);
    case TOSA_AVG_POOL2D_ADAPTIVE: return rewrite_adaptive_pool(b, op, TOSA_AVG_POOL2D);
    case TOSA_MAX_POOL2D_ADAPTIVE: return rewrite_adaptive_pool(b, op, TOSA_MAX_POOL2D);
    case TOSA_MATMUL:
    case TOSA_MATMUL_T: return rewrite_matmul(b, op);
    case TOSA_ROW_GATHER: return rewrite_row_gather(b, op);
    case TOSA_CAST: return rewrite_unsigned_cast(b, op);
    default: return NULL;
    }
}

static bool is_known(const Op *op)
{
    for (int i = 0; i < op->operand_count; i++) {
        const Value *operand = op_operand(op, i);
        if (operand->type->kind == TYPE_SHAPE ? !value_constant(operand)
                                              : !type_is_static(operand->type))
            return false;
    }
    return !op->result_count || type_is_static(op_result(op)->type);
}

static bool may_be_draft(const Op *op)
{
    return tosa_is_draft(tosa_code(op)) || tosa_code(op) == TOSA_MATMUL ||
           tosa_code(op) == TOSA_CAST;
}

typedef struct {
    Context *ctx;
    bool has_found_any;
} Rewriter;

static void visit(Op *op, void *user)
{
    Rewriter *rewriter = user;
    if (!may_be_draft(op) || !tosa_is_valid_draft(rewriter->ctx, op) || !is_known(op))
        return;
    rewriter->has_found_any = true;
    const Builder b = builder_before(rewriter->ctx, op);
    Value *result = rewritten(&b, op);
    if (result)
        op_replace(op, &result);
    else if (tosa_code(op) == TOSA_ASSERT_EQUAL_SHAPE)
        op_erase(op);
}

static void run(const PassRun *run)
{
    Rewriter rewriter = {.ctx = run->ctx};
    op_walk(run->root, visit, &rewriter);
    if (rewriter.has_found_any)
        erase_dead_ops(run->root);
}

const Pass rewrite_draft_ops_pass = {
    .name = "rewrite-draft-ops",
    .summary = "Write the operators of the TOSA 1.1 draft with those of 1.0",
    .anchor = ANCHOR_FUNCTION,
    .run = run,
};
