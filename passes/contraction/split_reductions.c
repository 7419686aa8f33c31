/* Cuts a reduction in two where its parallel axes cannot fill vectors, as along a row.
 *
 *     y[i] = sum_k x[i, k]      ->      part[i, lane] = sum_k x[i, 16 k + lane]
 *                                       y[i] = sum_lane part[i, lane]
 *
 * The second also takes the elements that fill no whole vector. */
#include <math.h>

#include "loops/analysis/access.h"
#include "loops/analysis/collapse.h"
#include "loops/analysis/contraction.h"
#include "passes/codegen/strided.h"
#include "passes/codegen/vectorize.h"
#include "passes/registry.h"
#include "passes/strategies/strategy.h"
#include "support/integer.h"

/* A few long rows take this many vectors at a time, so that no step waits for the last. */
enum { INDEPENDENT_VECTORS = 4 };

/* Each step is combine(accumulator, term), in whatever order. */
typedef struct {
    Generic g;
    Prim combine;
    const Expr *term;
    int axis;      /* along which the term's loads are contiguous */
    int64_t lanes; /* partial results for each output */
} Reduction;

static bool match_step(Reduction *r)
{
    static const Prim reorderable[] = {PRIM_ADD, PRIM_MUL,    PRIM_MIN,
                                       PRIM_MAX, PRIM_MINNUM, PRIM_MAXNUM};
    const Expr *step = r->g.accumulators.items[0].step;
    if (is_contraction(&r->g) && step->prim == PRIM_MAC) {
        r->combine = PRIM_ADD;
        r->term = expr_binary(r->g.ctx, PRIM_MUL, step->args[1], step->args[2]);
        return true;
    }
    for (int i = 0; i < COUNT_OF(reorderable); i++) {
        if (expr_is_prim(step, reorderable[i]) && step->args[0]->kind == EXPR_ACCUMULATOR) {
            r->combine = step->prim;
            r->term = step->args[1];
            return !(r->term->flags & EXPR_HAS_ACCUMULATOR);
        }
    }
    return false;
}

/* Whether the term's loads along the axis are contiguous, or will be once constants are packed. */
static bool suits_lanes(const Generic *g, const ExprList *nodes, int axis)
{
    bool varies = false;
    for (int i = 0; i < nodes->count; i++) {
        const Expr *node = nodes->items[i];
        if ((node->kind == EXPR_WITHIN && node->affine->scale[axis]) ||
            (node->axes & AXIS_BIT(axis) && !has_vector_form(node)))
            return false;
        if (node->kind != EXPR_LOAD || !(node->axes & AXIS_BIT(axis)))
            continue;
        const bool is_gather = node->arg_count && node->args[0]->axes & AXIS_BIT(axis);
        if (is_gather || (node->affine->scale[axis] != 1 && !expr_is_static(g, node)))
            return false;
        varies = true;
    }
    return varies;
}

/* A contraction's operand is staged along the lanes if it is read more than once. */
static int staged_lane_axis(const Generic *g, int lanes)
{
    Contraction c;
    return match_contraction(g, lanes, &c) && generic_points(g, ~c.b->axes) > 1 ? c.lane_axis : -1;
}

/* How many lanes of a vector do useful work without a split. */
static double useful_lanes(const Generic *g, const ExprList *nodes, int lanes)
{
    const int staged = staged_lane_axis(g, lanes);
    double best = 1;
    for (int a = 0; a < g->axes.count; a++) {
        const Axis *axis = &g->axes.items[a];
        if (!axis->is_reduction && (a == staged || suits_lanes(g, nodes, a)))
            best = fmax(best, (double)axis->extent / (double)ceil_div(axis->extent, lanes));
    }
    return best;
}

static bool plan_split(Reduction *r, const Target *target)
{
    const Generic *g = &r->g;
    const AxisSet reductions = generic_reduction_axes(g);
    const ExprList nodes = expr_nodes(g->ctx, r->term);
    r->axis = g->axes.count - 1;
    if (!reductions || !g->axes.items[r->axis].is_reduction || g->axes.count == MAX_AXES ||
        !has_vector_form(g->accumulators.items[0].step) || (generic_flags(g) & EXPR_HAS_CHECK) ||
        g->accumulators.items[0].init->kind != EXPR_CONSTANT || !suits_lanes(g, &nodes, r->axis))
        return false;
    const int64_t extent = g->axes.items[r->axis].extent;
    const int64_t outputs = generic_points(g, ~reductions);
    r->lanes = target->lanes;
    if (outputs < INDEPENDENT_VECTORS && reductions == AXIS_BIT(r->axis) &&
        extent >= r->lanes * r->lanes * INDEPENDENT_VECTORS)
        r->lanes *= INDEPENDENT_VECTORS;
    if (extent < r->lanes || (extent % r->lanes && reductions != AXIS_BIT(r->axis)) ||
        saturating_mul(outputs, r->lanes) > INT32_MAX)
        return false;

    const bool has_dots = is_contraction(g) && !elem_is_float(r->term->type) && target->rows->depth;
    const double steps =
        (double)generic_points(g, reductions) / (has_dots ? target->rows->depth : 1);
    /* With enough outputs, the lanes take one each through a transposition. */
    const bool transposes = !target->is_microcontroller && outputs >= target->lanes / 2 &&
                            elem_bits(r->term->type) == 32;
    const double per_element =
        transposes ? shuffled_load_cost(target, extent, extent) / target->lanes : 1;
    const double whole = steps * fmin(1 / useful_lanes(g, &nodes, target->lanes),
                                      is_contraction(g) ? 1 : per_element);
    const double split =
        steps / target->lanes + (double)(r->lanes + extent % r->lanes) * per_element;
    return 1.25 * split < whole;
}

/* Gives `s->to` the parallel axes; returns the place of their point among all, row-major. */
static Affine keep_parallel_axes(Substitution *s)
{
    Affine output = affine_constant(0);
    for (int a = 0; a < s->from->axes.count; a++) {
        const Axis *axis = &s->from->axes.items[a];
        if (!axis->is_reduction) {
            s->axes[a] = generic_add_axis(s->to, *axis);
            output = affine_add_scaled(s->axes[a], output, axis->extent);
        }
    }
    return output;
}

/* What leaves an accumulator alone. A minimum or maximum may take its initial value twice. */
static const Expr *neutral(const Reduction *r)
{
    if (r->combine == PRIM_ADD || r->combine == PRIM_MUL)
        return expr_int(r->g.ctx, r->term->type, r->combine == PRIM_MUL);
    return r->g.accumulators.items[0].init;
}

static Value *emit_parts(const Builder *b, const Reduction *r)
{
    Generic parts = generic_shell(&r->g);
    Substitution s = {.from = &r->g, .to = &parts};
    const Affine output = keep_parallel_axes(&s);
    const Affine lane = parallel_axis(&parts, "lane", r->lanes);
    const int64_t count = generic_points(&parts, generic_all_axes(&parts));
    for (int a = 0; a < r->g.axes.count; a++) {
        Axis axis = r->g.axes.items[a];
        axis.extent /= a == r->axis ? r->lanes : 1;
        if (axis.is_reduction)
            s.axes[a] = generic_add_axis(&parts, axis);
    }
    s.axes[r->axis] = affine_add_scaled(lane, s.axes[r->axis], r->lanes);
    const Expr *part = generic_accumulator(&parts, neutral(r));
    generic_step(&parts, part, substitute(&s, r->g.accumulators.items[0].step));
    generic_store(&parts, generic_result(&parts, type_tensor_1d(b->ctx, part->type, count)),
                  affine_add_scaled(lane, output, r->lanes), part);
    return op_result(generic_emit(b, &parts));
}

static Generic combine_parts(const Reduction *r, Value *parts)
{
    Context *ctx = r->g.ctx;
    const int64_t extent = r->g.axes.items[r->axis].extent;
    const int64_t leftover = extent % r->lanes;
    Generic whole = generic_shell(&r->g);
    Substitution s = {.from = &r->g, .to = &whole};
    const Affine output = keep_parallel_axes(&s);
    const Affine lane = reduction_axis(&whole, "lane", r->lanes);
    s.axes[r->axis] = affine_plus(lane, extent - leftover);
    substitute_body(&s);

    Accumulator *accumulator = &whole.accumulators.items[0];
    const Expr *term = expr_load(&whole, parts, affine_add_scaled(lane, output, r->lanes));
    if (leftover)
        term = expr_within(&whole, lane, leftover,
                           expr_binary(ctx, r->combine, term, substitute(&s, r->term)), term);
    accumulator->step =
        expr_binary(ctx, r->combine, r->g.accumulators.items[0].step->args[0], term);
    return whole;
}

static void split(Op *op, void *user)
{
    const PassRun *run = user;
    const Generic *stored = generic_properties(op);
    if (!generic_is_open(stored) || stored->accumulators.count != 1 ||
        layer_options(run->codegen, stored->layer).no_vectors)
        return;
    const Generic g = generic_of(run->ctx, op);
    Reduction r = {.g = generic_collapse(&g, ~generic_reduction_axes(&g))};
    if (!match_step(&r) || !plan_split(&r, run->codegen->target))
        return;
    const Builder b = builder_before(run->ctx, op);
    const Generic whole = combine_parts(&r, emit_parts(&b, &r));
    generic_replace(op, &whole);
}

static void run(const PassRun *run)
{
    const CodegenOptions *options = run->codegen;
    if (options->target->lanes > 1 && options->optimize == OPTIMIZE_SPEED)
        op_walk(run->root, split, (void *)run);
}

const Pass split_reductions_pass = {
    .name = "split-reductions",
    .summary = "Spread a reduction along contiguous elements over the lanes of a vector",
    .needs_lowered = FAMILY_TOSA,
    .run = run,
};
