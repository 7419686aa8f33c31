#include "passes/lower/window.h"

void window_axes(Lowering *l, const int64_t *kernel, Affine *index, Affine *taps)
{
    static const char *const names[] = {"kd", "kh", "kw"};
    const int spatial = l->type->rank - 2;
    const int64_t *stride = op_ints(l->op, "stride");
    const int64_t *dilation = op_ints(l->op, "dilation");
    const int64_t *pad = op_ints(l->op, "pad");
    for (int64_t d = 0; d < spatial; d++) {
        taps[d] = reduction_axis(&l->g, names[COUNT_OF(names) - spatial + d], kernel[d]);
        const Affine corner = affine_plus(affine_times(index[d + 1], stride[d]), -pad[2 * d]);
        index[d + 1] = affine_add_scaled(corner, taps[d], dilation ? dilation[d] : 1);
    }
}

const Expr *load_padded(Lowering *l, const Affine *index, const Expr *fill)
{
    Value *input = op_operand(l->op, 0);
    const Expr *value = expr_convert(l->ctx, load_at(l, input, index), fill->type);
    for (int d = input->type->rank - 2; d >= 1; d--)
        value = expr_within(&l->g, index[d], input->type->dims[d], value, fill);
    return value;
}
