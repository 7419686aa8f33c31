#include "passes/tosa/summed_order.h"

#include "tosa/build.h"

/* Whether the weights are a constant behind reshapes and transposes. Narrow weights do not
 * count: their order must stay that of their blocks' scales. */
static bool is_moved_constant(const Value *weights)
{
    while (tosa_code(weights->op) == TOSA_RESHAPE || tosa_code(weights->op) == TOSA_TRANSPOSE)
        weights = op_operand(weights->op, 0);
    return value_constant(weights) && !weights->type->quant;
}

/* The layer that alone reads a reshape, and sums along its last axis; or NULL. */
static Op *dense_layer_after(const Op *reshape)
{
    if (tosa_code(reshape) != TOSA_RESHAPE || !value_has_one_use(op_result(reshape)))
        return NULL;
    const Use *use = op_result(reshape)->uses;
    Op *layer = use->user;
    const bool is_dense = tosa_code(layer) == TOSA_MATMUL || tosa_code(layer) == TOSA_CONV2D;
    return is_dense && use == layer->operands && type_is_static(use->value->type) &&
                   type_is_static(op_operand_type(layer, 1)) &&
                   is_moved_constant(op_operand(layer, 1))
               ? layer
               : NULL;
}

/* The first of the reshape's input axes that the layer sums over; or -1 if the layout moves any
 * axis before it. */
static int first_summed_axis(const Op *reshape, const Permutation *layout)
{
    const Type *whole = op_operand_type(reshape, 0);
    const Type *flat = op_result(reshape)->type;
    if (!type_is_static(whole) || flat->rank < 1 || whole->rank > MAX_RANK - 2)
        return -1;
    int64_t depth = type_count(whole);
    int axis = 0;
    while (axis < whole->rank && layout->from[axis] == axis && depth > flat->dims[flat->rank - 1])
        depth /= whole->dims[axis++];
    return depth == flat->dims[flat->rank - 1] ? axis : -1;
}

bool sums_in_any_order(const Use *use, const Permutation *layout)
{
    return dense_layer_after(use->user) && first_summed_axis(use->user, layout) >= 0;
}

static Value *reordered(const Builder *b, const Op *layer, const Op *reshape,
                        const Permutation *layout)
{
    const Type *whole = op_operand_type(reshape, 0);
    const Type *type = op_operand_type(layer, 1);
    const int first = first_summed_axis(reshape, layout);
    const int last = whole->rank - first + 1;
    int64_t dims[MAX_RANK];
    Permutation order = permutation_identity(last + 1);
    dims[last] = tosa_code(layer) == TOSA_MATMUL ? type->dims[type->rank - 1] : 1;
    dims[0] = type_count(type) / dims[last];
    for (int d = 1; d < last; d++) {
        dims[d] = whole->dims[first + d - 1];
        dims[0] /= dims[d];
        order.from[d] = layout->from[first + d - 1] - first + 1;
    }
    Value *weights = tosa_reshape(b, op_operand(layer, 1), order.rank, dims);
    return tosa_reshape(b, tosa_transpose(b, weights, order.from), type->rank, type->dims);
}

void move_transpose_to_weights(Op *op, void *ctx)
{
    Permutation earlier;
    Op *layer = dense_layer_after(op);
    if (!layer || !match_transpose(op_operand(op, 0)->op, &earlier))
        return;
    const Permutation layout = permutation_inverse(&earlier);
    if (first_summed_axis(op, &layout) < 0)
        return;
    const Builder b = builder_before(ctx, layer);
    op_set_operand(layer, 1, reordered(&b, layer, op, &layout));
    op_set_operand(op, 0, op_operand(op_operand(op, 0)->op, 0));
}
