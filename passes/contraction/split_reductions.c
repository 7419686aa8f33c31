/* Cuts a reduction in two where its parallel axes cannot fill vectors, as along a row.
 *
 *     y[i] = sum_k x[i, k]      ->      part[i, lane] = sum_k x[i, 16 k + lane]
 *                                       y[i] = sum_lane part[i, lane]
 *
 * The elements that fill no whole vector are the first one's initial values. A contraction is cut
 * if its plan says so. */
#include <math.h>

#include "loops/analysis/access.h"
#include "loops/analysis/collapse.h"
#include "loops/analysis/contraction.h"
#include "passes/codegen/vectorize.h"
#include "passes/contraction/forms.h"
#include "passes/registry.h"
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
    const Expr *step = r->g.accumulators.items[0].step;
    if (is_contraction(&r->g) && step->prim == PRIM_MAC) {
        r->combine = PRIM_ADD;
        r->term = expr_binary(r->g.ctx, PRIM_MUL, step->args[1], step->args[2]);
        return true;
    }
    r->combine = step->prim;
    r->term = step->args[1];
    return is_reorderable_step(step);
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

/* How many lanes of a vector do useful work without a split. */
static double useful_lanes(const Generic *g, const ExprList *nodes, int lanes, int staged)
{
    double best = 1;
    for (int a = 0; a < g->axes.count; a++) {
        const Axis *axis = &g->axes.items[a];
        if (!axis->is_reduction && (a == staged || suits_lanes(g, nodes, a)))
            best = fmax(best, (double)axis->extent / (double)ceil_div(axis->extent, lanes));
    }
    return best;
}

static bool match_reduction(const Generic *whole, Reduction *r)
{
    if (whole->accumulators.count != 1 || !generic_reduction_axes(whole))
        return false;
    *r = (Reduction){.g = generic_collapse(whole, generic_parallel_axes(whole))};
    const Generic *g = &r->g;
    r->axis = g->axes.count - 1;
    if (!match_step(r))
        return false;
    const ExprList nodes = expr_nodes(g->ctx, r->term);
    return g->axes.items[r->axis].is_reduction && g->axes.count < MAX_AXES &&
           has_vector_form(g->accumulators.items[0].step) && !(generic_flags(g) & EXPR_HAS_CHECK) &&
           g->accumulators.items[0].init->kind == EXPR_CONSTANT && suits_lanes(g, &nodes, r->axis);
}

static bool cut_into(Reduction *r, int64_t lanes)
{
    const AxisSet reductions = generic_reduction_axes(&r->g);
    const int64_t extent = r->g.axes.items[r->axis].extent;
    r->lanes = lanes;
    return lanes > 1 && extent >= lanes &&
           (extent % lanes == 0 || reductions == AXIS_BIT(r->axis)) &&
           saturating_mul(generic_points(&r->g, ~reductions), lanes) <= INT32_MAX;
}

int64_t partial_sums_worth_making(const Generic *whole, const Target *target, int staged_axis,
                                  int k)
{
    Reduction r;
    if (!match_reduction(whole, &r))
        return 0;
    const Generic *g = &r.g;
    const AxisSet reductions = generic_reduction_axes(g);
    const int64_t lanes = target->lanes;
    const int64_t extent = g->axes.items[r.axis].extent;
    const int64_t outputs = generic_points(g, ~reductions);
    const bool is_long_row = outputs < INDEPENDENT_VECTORS && reductions == AXIS_BIT(r.axis) &&
                             extent >= lanes * lanes * INDEPENDENT_VECTORS;
    if (lanes == 1 || !cut_into(&r, is_long_row ? lanes * INDEPENDENT_VECTORS : lanes))
        return 0;

    /* With enough outputs, the lanes take one each through a transposition. */
    const bool transposes =
        target_has(target, SHUFFLES_LANES) && outputs >= lanes / 2 && elem_bits(r.term->type) == 32;
    const double step = op_cycles(target, 1);
    const double per_element =
        transposes ? shuffled_load_cycles(target, extent, extent) / (double)lanes : step;
    const double steps = (double)generic_points(g, reductions) / k;
    const ExprList nodes = expr_nodes(g->ctx, r.term);
    const double as_it_is = steps * fmin(step / useful_lanes(g, &nodes, target->lanes, staged_axis),
                                         is_contraction(g) ? step : per_element);
    const double split = steps * step / (double)lanes + (double)r.lanes * per_element +
                         (extent % r.lanes ? 2 * step : 0);
    return 1.25 * split < as_it_is ? r.lanes : 0;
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

/* The term of one vector of the row, from this element on. */
static const Expr *term_at(const Reduction *r, Substitution s, Affine first)
{
    s.axes[r->axis] = first;
    s.rewriter.stamp = 0;
    return substitute(&s, r->term);
}

/* Combines the terms of `count` vectors pair by pair, so that only the last operation waits for the
 * running result. */
static const Expr *combined_terms(const Reduction *r, const Substitution *s, Affine first,
                                  int64_t count)
{
    if (count == 1)
        return term_at(r, *s, first);
    const Expr *front = combined_terms(r, s, first, count / 2);
    return expr_binary(
        r->g.ctx, r->combine, front,
        combined_terms(r, s, affine_plus(first, count / 2 * r->lanes), count - count / 2));
}

/* Combines the elements that no step takes: first whole vectors, then the last vector of the row
 * without the lanes that are already taken. */
static const Expr *leftovers(const Reduction *r, const Substitution *s, Affine lane, int64_t span)
{
    Context *ctx = r->g.ctx;
    const int64_t extent = r->g.axes.items[r->axis].extent;
    const int64_t vectors = extent % span / r->lanes;
    const Expr *whole =
        vectors ? combined_terms(r, s, affine_plus(lane, extent - extent % span), vectors) : NULL;
    if (extent % r->lanes == 0)
        return whole ? whole : neutral(r);
    const Expr *is_taken =
        expr_with_int(ctx, PRIM_LT, expr_index(s->to, lane), r->lanes - extent % r->lanes);
    const Expr *last = expr_ternary(ctx, PRIM_SELECT, is_taken, neutral(r),
                                    term_at(r, *s, affine_plus(lane, extent - r->lanes)));
    return whole ? expr_binary(ctx, r->combine, whole, last) : last;
}

/* A float step waits for the one before it, so terms that are mere loads share a step. */
static int64_t terms_per_step(const Reduction *r)
{
    const bool waits = !is_contraction(&r->g) && elem_is_float(r->term->type) &&
                       r->term->height <= 1 && generic_reduction_axes(&r->g) == AXIS_BIT(r->axis);
    return waits && r->g.axes.items[r->axis].extent >= 2 * INDEPENDENT_VECTORS * r->lanes
               ? INDEPENDENT_VECTORS
               : 1;
}

static Generic partial_sums(const Reduction *r)
{
    Generic parts = generic_shell(&r->g);
    Substitution s = {.from = &r->g, .to = &parts};
    const Affine output = keep_parallel_axes(&s);
    const Affine lane = parallel_axis(&parts, "lane", r->lanes);
    const int64_t count = generic_points(&parts, generic_all_axes(&parts));
    const int64_t terms = terms_per_step(r);
    for (int a = 0; a < r->g.axes.count; a++) {
        Axis axis = r->g.axes.items[a];
        axis.extent /= a == r->axis ? terms * r->lanes : 1;
        if (axis.is_reduction)
            s.axes[a] = generic_add_axis(&parts, axis);
    }
    s.axes[r->axis] = affine_add_scaled(lane, s.axes[r->axis], terms * r->lanes);
    const Expr *part = generic_accumulator(&parts, leftovers(r, &s, lane, terms * r->lanes));
    generic_step(&parts, part,
                 terms == 1 ? substitute(&s, r->g.accumulators.items[0].step)
                            : expr_binary(parts.ctx, r->combine, part,
                                          combined_terms(r, &s, s.axes[r->axis], terms)));
    generic_store(&parts, generic_result(&parts, type_tensor_1d(parts.ctx, part->type, count)),
                  affine_add_scaled(lane, output, r->lanes), part);
    parts.plan.partial_sums = 0;
    return parts.plan.instruction
               ? generic_with_mark(&parts, first_axis(affine_axes(&lane)), MARK_LANE)
               : parts;
}

static Generic combine_parts(const Reduction *r, Value *parts)
{
    Generic finish = generic_unshared(&r->g);
    const Expr *sum = r->g.accumulators.items[0].step->args[0];
    finish.accumulators.items[0].step = sum;
    Generic whole = generic_shell(&r->g);
    Substitution s = {.from = &finish, .to = &whole};
    const Affine output = keep_parallel_axes(&s);
    const Affine lane = reduction_axis(&whole, "lane", r->lanes);
    substitute_body(&s);
    const Expr *part = expr_load(&whole, parts, affine_add_scaled(lane, output, r->lanes));
    whole.accumulators.items[0].step = expr_binary(whole.ctx, r->combine, sum, part);
    return without_plan(&whole);
}

bool form_partial_sums(const Generic *g, int64_t count, Generic *form)
{
    Reduction r;
    if (!match_reduction(g, &r) || !cut_into(&r, count))
        return false;
    *form = partial_sums(&r);
    return true;
}

static int64_t count_for(const Generic *g, const CodegenOptions *options)
{
    if (g->plan.instruction)
        return g->plan.partial_sums;
    if (options->optimize != OPTIMIZE_SPEED || layer_options(options, g->layer).no_vectors)
        return 0;
    return partial_sums_worth_making(g, options->target, NO_AXIS, 1);
}

static void split(Op *op, void *user)
{
    const PassRun *run = user;
    if (!generic_is_open(generic_properties(op)) || !generic_properties(op)->accumulators.count)
        return;
    const Generic g = generic_of(run->ctx, op);
    const int64_t count = count_for(&g, run->codegen);
    Reduction r;
    if (!count)
        return;
    if (!match_reduction(&g, &r) || !cut_into(&r, count))
        op_fatal(run->ctx, op, "cannot make %lld partial sums, as its plan says", (long long)count);
    const Builder b = builder_before(run->ctx, op);
    const Generic parts = partial_sums(&r);
    const Generic whole = combine_parts(&r, op_result(generic_emit(&b, &parts)));
    generic_replace(op, &whole);
}

static void run(const PassRun *run)
{
    op_walk(run->root, split, (void *)run);
}

const Pass split_reductions_pass = {
    .name = "split-reductions",
    .summary = "Spread a reduction along contiguous elements over the lanes of a vector",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_SPLIT,
    .after = &plan_contractions_pass,
    .run = run,
};
