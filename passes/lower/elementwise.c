/* Activation functions, and the elementwise unary, binary, ternary and comparison operators. */
#include "passes/lower/functions.h"
#include "passes/lower/lowering.h"
#include "passes/lower/power.h"

/* Dimensions line up from the right, as a rescale's per-channel operands need. */
static int64_t aligned_extent(const Type *operand, const Type *result, int d)
{
    const int own = d + operand->rank - result->rank;
    return own < 0 ? 1 : operand->dims[own];
}

static const Expr *load_broadcast(Lowering *l, Value *tensor, const Affine *index)
{
    Affine offset = affine_constant(0);
    int64_t stride = 1;
    for (int d = l->type->rank - 1; d >= 0; d--) {
        const int64_t extent = aligned_extent(tensor->type, l->type, d);
        if (extent > 1)
            offset = affine_add_scaled(offset, index[d], stride);
        stride *= extent;
    }
    return expr_load(&l->g, tensor, offset);
}

void lower_elementwise(Lowering *l)
{
    const int count = tosa_code(l->op) == TOSA_TABLE ? 1 : l->op->operand_count;
    int64_t broadcasts[MAX_RANK] = {0};
    for (int d = 0; d < l->type->rank; d++)
        for (int i = 0; i < count; i++)
            broadcasts[d] |= (aligned_extent(op_operand_type(l->op, i), l->type, d) == 1) << i;
    Affine index[MAX_RANK];
    dimension_axes(l, l->type, broadcasts, index);
    const Expr *x[MAX_OPERAND_SPECS] = {0};
    for (int i = 0; i < count; i++)
        x[i] = load_broadcast(l, op_operand(l->op, i), index);
    finish_op(l, index, lowering_rules[tosa_code(l->op)].element(l, x));
}

const Expr *lower_primitive(Lowering *l, const Expr *const *x)
{
    const Prim prim = with_nan_mode(l, rule_prim(l));
    return expr_binary(l->ctx, prim, x[0], x[prims[prim].arity - 1]);
}

const Expr *lower_comparison(Lowering *l, const Expr *const *x)
{
    return expr_binary(l->ctx, rule_prim(l), x[1], x[0]);
}

const Expr *lower_select(Lowering *l, const Expr *const *x)
{
    return expr_ternary(l->ctx, PRIM_SELECT, x[0], x[1], x[2]);
}

static const Expr *clamp_bound(const Lowering *l, const char *name)
{
    const Elem elem = input_elem(l);
    const Scalar bound = op_attr(l->op, name)->scalar;
    return expr_constant(l->ctx, compute_type(elem), elem_narrow(elem, bound));
}

const Expr *lower_clamp(Lowering *l, const Expr *const *x)
{
    const Expr *raised =
        expr_binary(l->ctx, with_nan_mode(l, PRIM_MAX), x[0], clamp_bound(l, "min_val"));
    return expr_binary(l->ctx, PRIM_MIN, raised, clamp_bound(l, "max_val"));
}

const Expr *lower_not(Lowering *l, const Expr *const *x)
{
    const Elem elem = input_elem(l);
    return expr_with_int(l->ctx, PRIM_XOR, x[0], elem_min(elem) == 0 ? elem_max(elem) : -1);
}

const Expr *lower_clz(Lowering *l, const Expr *const *x)
{
    const Expr *zeros = expr_unary(l->ctx, PRIM_CLZ, as_unsigned(l->ctx, x[0], input_elem(l)));
    return expr_with_int(l->ctx, PRIM_SUB, zeros, elem_bits(x[0]->type) - elem_bits(input_elem(l)));
}

const Expr *lower_arithmetic_right_shift(Lowering *l, const Expr *const *x)
{
    Context *ctx = l->ctx;
    const Expr *shifted = expr_binary(ctx, PRIM_SHR, x[0], x[1]);
    if (!op_int(l->op, "round"))
        return shifted;
    /* The last bit shifted out; doubling first makes it 0 for a count of 0. */
    const Expr *lost = expr_binary(ctx, PRIM_SHR, expr_with_int(ctx, PRIM_SHL, x[0], 1), x[1]);
    return expr_binary(ctx, PRIM_ADD, shifted, expr_with_int(ctx, PRIM_AND, lost, 1));
}

const Expr *lower_logical_right_shift(Lowering *l, const Expr *const *x)
{
    return expr_binary(l->ctx, PRIM_USHR, as_unsigned(l->ctx, x[0], input_elem(l)), x[1]);
}

const Expr *lower_mul(Lowering *l, const Expr *const *x)
{
    Context *ctx = l->ctx;
    const Elem type = compute_type(l->type->elem);
    const Expr *a = expr_convert(ctx, x[0], type);
    const Expr *b = expr_convert(ctx, x[1], type);
    if (elem_is_float(type) || expr_is_int(x[2], 0))
        return expr_binary(ctx, PRIM_MUL, a, b);
    if (type == ELEM_I64)
        return round_shift(ctx, expr_binary(ctx, PRIM_MUL, a, b), x[2]);
    return expr_ternary(ctx, PRIM_SCALE, a, b, expr_convert(ctx, x[2], ELEM_I32));
}

const Expr *lower_pow(Lowering *l, const Expr *const *x)
{
    return expand_power(l->ctx, x[0], x[1]);
}

const Expr *lower_negate(Lowering *l, const Expr *const *x)
{
    Context *ctx = l->ctx;
    const Elem type = x[0]->type;
    if (elem_is_float(type))
        return expr_unary(ctx, PRIM_NEG,
                          subtract_zero_point(ctx, subtract_zero_point(ctx, x[0], x[1]), x[2]));
    const Expr *zero_points =
        expr_binary(ctx, PRIM_ADD, expr_convert(ctx, x[1], type), expr_convert(ctx, x[2], type));
    return clamp_to_type(ctx, expr_binary(ctx, PRIM_SUB, zero_points, x[0]), l->type->elem);
}

const Expr *lower_reciprocal(Lowering *l, const Expr *const *x)
{
    return expr_binary(l->ctx, PRIM_DIV, expr_float(l->ctx, x[0]->type, 1), x[0]);
}

const Expr *lower_rsqrt(Lowering *l, const Expr *const *x)
{
    const Expr *root = expr_unary(l->ctx, PRIM_SQRT, x[0]);
    return lower_reciprocal(l, &root);
}

const Expr *lower_function(Lowering *l, const Expr *const *x)
{
    return expand_function(&l->b, &l->g, l->options->target, rule_prim(l), x[0]);
}

const Expr *lower_sigmoid(Lowering *l, const Expr *const *x)
{
    return expand_sigmoid(l->ctx, l->options->target, x[0]);
}

static const Expr *table_entry(Lowering *l, int64_t first, const Expr *index)
{
    const Expr *entry = expr_gather(&l->g, op_operand(l->op, 1), affine_constant(first), index);
    return expr_convert(l->ctx, entry, compute_type(l->type->elem));
}

/* Inputs wider than 8 bits take apply_lookup_s(), which interpolates between 513 entries. */
const Expr *lower_table(Lowering *l, const Expr *const *x)
{
    Context *ctx = l->ctx;
    const Elem elem = input_elem(l);
    if (elem_bits(elem) <= 8)
        return table_entry(l, -elem_min(elem), x[0]);

    const Expr *value = expr_convert(ctx, clamp_to_type(ctx, x[0], ELEM_I16), ELEM_I32);
    const Expr *index = expr_with_int(ctx, PRIM_SHR, value, 7);
    const Expr *base = table_entry(l, 256, index);
    const Expr *slope = expr_binary(ctx, PRIM_SUB, table_entry(l, 257, index), base);
    const Expr *fraction = expr_convert(ctx, expr_with_int(ctx, PRIM_AND, value, 127), base->type);
    return expr_ternary(ctx, PRIM_MAC, expr_with_int(ctx, PRIM_MUL, base, 128), slope, fraction);
}
