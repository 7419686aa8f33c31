#include "loops/analysis/window.h"

int64_t window_stride(Context *ctx, const Expr *operand, int output_axis, int tap_axis)
{
    const ExprList nodes = expr_nodes(ctx, operand);
    int64_t stride = 0;
    for (int i = 0; i < nodes.count; i++) {
        const Affine *affine = nodes.items[i]->affine;
        if (!affine)
            continue;
        if (affine->scale[tap_axis] && !stride)
            stride = affine->scale[output_axis] / affine->scale[tap_axis];
        if (affine->scale[output_axis] != stride * affine->scale[tap_axis] ||
            (affine->scale[tap_axis] && stride <= 0))
            return 0;
    }
    return stride;
}
