/* Data layout, gather and scatter: loads and stores through maps, which later fold into their
 * neighbours. */
#include <inttypes.h>

#include "ir/builtin.h"
#include "passes/lower/lowering.h"

static Value *input_of(const Lowering *l)
{
    return op_operand(l->op, 0);
}

void lower_view(Lowering *l)
{
    const int64_t count = type_count(input_of(l)->type);
    if (count != type_count(l->type))
        refuse_op(l, "it turns %" PRId64 " elements into %" PRId64, count, type_count(l->type));
    replace_with(l, build_view(&l->b, input_of(l), l->type));
}

/* Adds axes over `part`. A dimension in which it differs from `whole` never shares its axis with
 * a neighbour, and nor does `axis`. */
static void part_axes(Lowering *l, const Type *part, const Type *whole, int64_t axis, Affine *index)
{
    int64_t keys[MAX_RANK];
    for (int d = 0; d < part->rank; d++)
        keys[d] = d == axis || part->dims[d] != whole->dims[d] ? d : -1;
    dimension_axes(l, part, keys, index);
}

void lower_concat(Lowering *l)
{
    const int64_t axis = op_int(l->op, "axis");
    Value *result = build_empty(&l->b, l->type);
    int64_t start = 0;
    for (int i = 0; i < l->op->operand_count; i++) {
        Value *part = op_operand(l->op, i);
        if (type_count(part->type) == 0)
            continue;
        Affine index[MAX_RANK];
        part_axes(l, part->type, l->type, axis, index);
        const Expr *value = load_at(l, part, index);
        index[axis] = affine_plus(index[axis], start);
        generic_store(&l->g, generic_update(&l->g, result), affine_offset(l->type, index), value);
        result = op_result(emit_generic(l));
        start += part->type->dims[axis];
    }
    replace_with(l, result);
}

void lower_pad(Lowering *l)
{
    const Type *type = input_of(l)->type;
    const int rank = type->rank;
    const Attr *padding = constant_shape(l, 1);
    int64_t keys[MAX_RANK] = {0};
    for (int64_t d = 0; d < rank; d++)
        keys[d] = dense_at(padding, 2 * d).i || type->dims[d] != l->type->dims[d] ? d : -1;
    Affine out[MAX_RANK];
    Affine in[MAX_RANK] = {{0}};
    dimension_axes(l, l->type, keys, out);
    for (int64_t d = 0; d < rank; d++)
        in[d] = affine_add_scaled(out[d], affine_constant(dense_at(padding, 2 * d).i), -1);
    const Expr *value = load_at(l, input_of(l), in);
    const Expr *fill = expr_narrow(l->ctx, load_scalar(l, 2, value->type), type->elem);
    for (int d = rank - 1; d >= 0; d--)
        if (keys[d] >= 0)
            value = expr_within(&l->g, in[d], type->dims[d], value, fill);
    finish_op(l, out, value);
}

void lower_reverse(Lowering *l)
{
    const int64_t axis = op_int(l->op, "axis");
    Affine out[MAX_RANK];
    Affine in[MAX_RANK];
    part_axes(l, l->type, l->type, axis, out);
    for (int d = 0; d < l->type->rank; d++)
        in[d] = d == axis ? affine_plus(affine_times(out[d], -1), l->type->dims[d] - 1) : out[d];
    finish_op(l, out, load_at(l, input_of(l), in));
}

void lower_slice(Lowering *l)
{
    const Type *type = input_of(l)->type;
    const Attr *starts = constant_shape(l, 1);
    Affine out[MAX_RANK];
    Affine in[MAX_RANK];
    part_axes(l, l->type, type, NO_AXIS, out);
    for (int d = 0; d < type->rank; d++) {
        const int64_t start = dense_at(starts, d).i;
        if (start < 0 || start > type->dims[d] - l->type->dims[d])
            refuse_op(l, "%" PRId64 " elements from %" PRId64 " leave dimension %d, of %" PRId64,
                      l->type->dims[d], start, d, type->dims[d]);
        in[d] = affine_plus(out[d], start);
    }
    finish_op(l, out, load_at(l, input_of(l), in));
}

/* Each dimension of the result becomes a loop over the copies around a loop over the input. At
 * high ranks, a dimension that is not repeated joins the one before it. */
void lower_tile(Lowering *l)
{
    const Type *type = input_of(l)->type;
    Affine out = affine_constant(0);
    Affine in = affine_constant(0);
    for (int d = 0; d < type->rank;) {
        const int64_t copies = l->type->dims[d] / type->dims[d];
        const int first = d;
        int64_t extent = type->dims[d++];
        for (; type->rank > MAX_SEPARATE_DIMENSIONS && d < type->rank &&
               type->dims[d] == l->type->dims[d];
             d++)
            extent *= type->dims[d];
        const Affine copy = numbered_axis(l, 'r', first, copies);
        const Affine element = numbered_axis(l, 'd', first, extent);
        out = affine_add_scaled(element, affine_add_scaled(copy, out, copies), extent);
        in = affine_add_scaled(element, in, extent);
    }
    const Expr *value = expr_load(&l->g, input_of(l), in);
    generic_store(&l->g, generic_result(&l->g, l->type), out, value);
    replace_with(l, op_result(emit_generic(l)));
}

void lower_transpose(Lowering *l)
{
    const int64_t *perms = op_ints(l->op, "perms");
    int64_t moves[MAX_RANK];
    for (int d = 0; d < l->type->rank; d++)
        moves[d] = perms[d] - d;
    Affine out[MAX_RANK];
    Affine in[MAX_RANK];
    dimension_axes(l, l->type, moves, out);
    for (int d = 0; d < l->type->rank; d++)
        in[perms[d]] = out[d];
    finish_op(l, out, load_at(l, input_of(l), in));
}

/* The axes n, w and c of a gather or scatter. The element lies at `offset` + `row` in the first
 * operand, and only `row` depends on the indices. */
typedef struct {
    Affine index[3];
    Affine offset;
    const Expr *row;
} Indexed;

static Indexed walk_indices(Lowering *l)
{
    Context *ctx = l->ctx;
    const Type *values = input_of(l)->type;
    Value *indices = op_operand(l->op, 1);
    Indexed at;
    at.index[0] = parallel_axis(&l->g, "n", values->dims[0]);
    at.index[1] = parallel_axis(&l->g, "w", indices->type->dims[1]);
    at.index[2] = parallel_axis(&l->g, "c", values->dims[2]);
    at.offset = affine_offset(values, (Affine[]){at.index[0], affine_constant(0), at.index[2]});
    const Expr *k = clamp_to_type(ctx, load_at(l, indices, at.index), ELEM_I32);
    k = expr_with_int(ctx, PRIM_CHECK_INDEX, expr_convert(ctx, k, ELEM_I32), values->dims[1]);
    at.row = expr_with_int(ctx, PRIM_MUL, k, values->dims[2]);
    return at;
}

void lower_gather(Lowering *l)
{
    Indexed at = walk_indices(l);
    Value *values = input_of(l);
    const Attr *constant = value_constant(view_source(values));
    if (constant && constant->is_splat) {
        /* A splat needs only one element. The shift makes its offset 0, but keeps the index's
         * check. */
        const Type *one = type_tensor_1d(l->ctx, values->type->elem, 1);
        values = build_constant(&l->b, attr_dense(l->ctx, one, constant->data));
        at.offset = affine_constant(0);
        at.row = expr_with_int(l->ctx, PRIM_SHR, at.row, 31);
    }
    finish_op(l, at.index, expr_gather(&l->g, values, at.offset, at.row));
}

void lower_scatter(Lowering *l)
{
    const Indexed at = walk_indices(l);
    const Expr *value = load_at(l, op_operand(l->op, 2), at.index);
    generic_scatter(&l->g, generic_update(&l->g, input_of(l)), at.offset, at.row, value);
    replace_with(l, build_view(&l->b, op_result(emit_generic(l)), l->type));
}
