#include "passes/contraction/lane_cycles.h"

#include "loops/analysis/access.h"
#include "loops/analysis/collapse.h"
#include "passes/contraction/staging.h"
#include "passes/schedule/lane_choice.h"
#include "support/integer.h"

#include <math.h>

/* A load of a tensor that stage-operands has yet to make. */
static const Expr *load_at(Generic *sketch, Affine offset, Elem type)
{
    Value *stand_in = NEW(sketch->ctx, Value);
    stand_in->type = type_tensor(sketch->ctx, type, 1, (int64_t[]){INT32_MAX});
    return expr_load(sketch, stand_in, offset);
}

/* A copy has no padding and no arithmetic. Constants take one load, whichever the lanes are. */
static const Expr *as_read(Generic *sketch, const Operands *o, const Expr *operand,
                           OperandPlan plan)
{
    Context *ctx = sketch->ctx;
    const Elem type = o->a->type;
    if (expr_is_static(o->g, operand))
        return load_at(sketch, affine_constant(0), type);
    if (!needs_copy(operand, plan, o->c.lane_axis))
        return expr_convert(ctx, operand, type);
    const Expr *copied = expr_convert(ctx, operand, compute_type(plan.storage));
    return load_at(sketch, staged_offset(o->g, copied, planned_form(plan, o->c.lane_axis)), type);
}

/* Counts the offset in words. NULL unless the axis moves it by one whole word. */
static const Expr *as_words(const Generic *g, const Expr *load, int axis, int depth)
{
    const int inner = contiguous_reduction_axis(g, load);
    if (load->kind != EXPR_LOAD || load->affine->scale[axis] != depth || inner == NO_AXIS ||
        g->axes.items[inner].extent != depth)
        return NULL;
    Affine offset = *load->affine;
    for (int a = 0; a < g->axes.count; a++)
        offset.scale[a] /= depth;
    Expr words = *load;
    words.affine = affine_intern(g->ctx, &offset);
    return expr_node(g->ctx, words);
}

static Generic sketch_of(const Operands *o, const ContractionPlan *plan)
{
    Context *ctx = o->g->ctx;
    Generic sketch = generic_unshared(o->g);
    if (!plan->a.storage)
        return sketch;
    const Elem type = o->a->type;
    const Expr *sum = expr_node(
        ctx, (Expr){.kind = EXPR_ACCUMULATOR, .type = type, .range = elem_range(ELEM_I32)});
    Rewriter finish =
        rewriter_replacing(ctx, o->biased_sum, expr_convert(ctx, sum, o->biased_sum->type));
    generic_rewrite_finish(&sketch, &finish);
    const Expr *a = as_read(&sketch, o, o->a, plan->a);
    const Expr *b = as_read(&sketch, o, o->b, plan->b);
    sketch.accumulators.items[0] = (Accumulator){.init = expr_int(ctx, type, 0),
                                                 .step = expr_ternary(ctx, PRIM_MAC, sum, a, b)};
    return sketch;
}

double planned_lane_cycles(const Operands *o, const ContractionPlan *plan, int axis,
                           const CodegenOptions *options)
{
    Generic sketch = sketch_of(o, plan);
    const int depth = instruction_named(options->target, plan->instruction)->k;
    if (axis != NO_AXIS && axis != o->c.lane_axis) {
        const Expr **step = &sketch.accumulators.items[0].step;
        const Expr *words =
            depth > 1 ? as_words(&sketch, (*step)->args[1], axis, depth) : (*step)->args[1];
        if (!words)
            return INFINITY;
        *step = expr_ternary(sketch.ctx, PRIM_MAC, (*step)->args[0], words, (*step)->args[2]);
        /* The scheduler will see it merged with its neighbours, but not with those that tell
         * constants apart. */
        const AxisSet apart = o->c.b_is_static && !varies_along(o->b, axis) ? o->b->axes : 0;
        const Generic marked = generic_with_mark(&sketch, axis, MARK_LANE);
        sketch = generic_collapse(&marked, generic_reduction_axes(&marked) | apart);
        axis = generic_marked_axis(&sketch, MARK_LANE);
    }
    TileBody body = body_of(&sketch, options);
    body.steps = ceil_div(body.steps, depth);
    return lane_cycles(&body, axis);
}
