#include "passes/schedule/sliding.h"

#include "loops/analysis/collapse.h"
#include "loops/analysis/window.h"
#include "loops/substitute.h"
#include "passes/schedule/tiler.h"

/* Sums and inputs each take a register for every row. */
enum { MIN_REGISTERS = 32, MAX_TAPS = 7 };

/* How many steps of the innermost reduction take the input as far as one row does; or 0. */
static int64_t steps_per_row(const Generic *g, const Target *target, int lane_axis, int row_axis)
{
    if (!is_contraction(g) || lane_axis == NO_AXIS || row_axis == NO_AXIS ||
        target->registers < MIN_REGISTERS || g->axes.items[lane_axis].extent > target->lanes)
        return 0;
    const int last = g->axes.count - 1;
    const Expr *input = g->accumulators.items[0].step->args[1];
    const Expr *weight = g->accumulators.items[0].step->args[2];
    if (input->kind != EXPR_LOAD || (input->axes & AXIS_BIT(lane_axis)) ||
        (weight->axes & AXIS_BIT(row_axis)) || !g->axes.items[last].is_reduction)
        return 0;
    const int64_t stride = window_stride(g->ctx, input, row_axis, last);
    if (!stride || g->axes.items[last].extent % stride)
        return 0;
    const int64_t taps = g->axes.items[last].extent / stride;
    return taps > 1 && taps <= MAX_TAPS ? stride : 0;
}

int64_t shared_taps(const Generic *g, const Target *target, int lane_axis, int row_axis)
{
    return steps_per_row(g, target, lane_axis, row_axis) == 1 ? VEC_LAST(&g->axes).extent : 0;
}

void expose_window(Generic *g, const CodegenOptions *options)
{
    const Target *target = options->target;
    Contraction c;
    const Generic merged = generic_collapse(g, generic_parallel_axes(g));
    if (merged.axes.count == MAX_AXES || !match_contraction(&merged, target->lanes, &c) ||
        c.lane_axis < 1)
        return;
    const int64_t channels = steps_per_row(&merged, target, c.lane_axis, c.lane_axis - 1);
    if (channels < 2 || (target->matrix_dot && choose_tile(&merged, options).matrix_rows))
        return;
    const int last = merged.axes.count - 1;
    Generic reordered = generic_shell(&merged);
    Substitution s = {.from = &merged, .to = &reordered};
    for (int a = 0; a < last; a++)
        s.axes[a] = generic_add_axis(&reordered, merged.axes.items[a]);
    const Affine channel = reduction_axis(&reordered, "ic", channels);
    const Affine tap = reduction_axis(&reordered, "kw", merged.axes.items[last].extent / channels);
    s.axes[last] = affine_add_scaled(channel, tap, channels);
    substitute_body(&s);
    *g = reordered;
}
