/* Fits each contraction to one of the target's multiply-accumulate rows.
 *
 *     acc = 0;    acc += (pad(x)[oh + kh, ic] - zp) * w[oc, kh, ic];    out = acc + bias[oc]
 * ->
 *     s = pad(x) + 128 as ui8
 *     acc = bias[oc] - (zp + 128) * sum(w[oc]);    acc = dot(acc, s[oh + kh, 4 k], w[oc, kh, 4 k])
 *
 * Zero points and the bias move into the initial value, and the weights bound the sum, which later
 * justifies the cheap forms of a rescale. */
#include "loops/analysis/access.h"
#include "loops/analysis/collapse.h"
#include "loops/analysis/contraction.h"
#include "loops/analysis/table.h"
#include "passes/contraction/mac_choice.h"
#include "passes/contraction/nibbles.h"
#include "passes/contraction/retype.h"
#include "passes/contraction/sliding.h"
#include "passes/contraction/staging.h"
#include "passes/contraction/wide_sum.h"
#include "passes/registry.h"
#include "passes/strategies/strategy.h"
#include "support/integer.h"

typedef struct {
    Builder b;
    const Target *target;
    bool may_widen_tensors;
    Generic g;
    Contraction c;
} Fitting;

static void replace_in_finish(Generic *g, const Expr *from, const Expr *to)
{
    Rewriter rewriter = rewriter_replacing(g->ctx, from, to);
    generic_rewrite_finish(g, &rewriter);
}

/* The one node that uses the finished sum, if it adds a static value; else the sum itself. */
static const Expr *biased_sum(const Fitting *f)
{
    const Expr *accumulator = f->c.accumulator;
    const ExprList nodes = expr_nodes(f->g.ctx, f->g.stores.items[0].value);
    for (int i = 0; f->g.stores.count == 1 && i < nodes.count; i++) {
        const Expr *node = nodes.items[i];
        if (expr_is_prim(node, PRIM_ADD) && node->args[0] == accumulator &&
            accumulator->use_count == 1 && expr_is_static(&f->g, node->args[1]))
            return node;
    }
    return accumulator;
}

static bool is_plain_load(const Expr *expr, Elem storage)
{
    return expr->kind == EXPR_LOAD && !expr->arg_count && expr->storage == storage;
}

static bool is_contiguous(const Expr *load, int axis)
{
    return axis < 0 || load->affine->scale[axis] == 1;
}

static const Expr *staged_load(Fitting *f, const Expr *operand, StagingPlan plan)
{
    const Staged staged = stage_operand(&f->b, &f->g, operand, plan);
    return expr_load_like(&f->g, staged.tensor, staged.offset, NULL,
                          &(Expr){.range = operand->range});
}

/* Peeled borders serve a depthwise operand as well as a copy does, but each repeats the finish,
 * which is long where it rescales. */
static bool is_worth_a_copy(const Fitting *f, const Expr *operand)
{
    return generic_points(&f->g, ~operand->axes) > 1 ||
           (!f->target->is_microcontroller && (operand->flags & EXPR_HAS_WITHIN) &&
            (generic_flags(&f->g) & EXPR_HAS_SCALE));
}

static const Expr *ready_operand(Fitting *f, const Expr *operand, Elem storage, int inner_axis)
{
    if (operand->kind == EXPR_CONSTANT || (operand->flags & EXPR_HAS_CHECK) ||
        (is_plain_load(operand, storage) && is_contiguous(operand, inner_axis)) ||
        !is_worth_a_copy(f, operand))
        return operand;
    return staged_load(f, operand, (StagingPlan){.storage = storage, .inner_axis = inner_axis});
}

static void ready_operands(Fitting *f, const Expr *accumulator, Elem a_storage, Elem b_storage)
{
    Context *ctx = f->g.ctx;
    const int lane_axis = f->target->lanes > 1 ? f->c.lane_axis : -1;
    const Expr *a = ready_operand(f, f->c.a, a_storage, f->c.a_varies_by_lane ? lane_axis : -1);
    const Expr *b = f->c.b;
    if (!f->c.b_is_static)
        b = ready_operand(f, b, b_storage, lane_axis);
    else if (b_storage == ELEM_I4)
        b = nibble_load(&f->b, &f->g, b, lane_axis);
    else if (!is_plain_load(b, b_storage))
        b = table_load(&f->b, &f->g, "weights", b, b_storage);
    f->g.accumulators.items[0].step =
        expr_ternary(ctx, PRIM_MAC, accumulator, expr_convert(ctx, a, accumulator->type),
                     expr_convert(ctx, b, accumulator->type));
}

/* Microcontrollers keep narrow weights narrow. */
static Elem plain_storage(const Fitting *f, const Expr *operand)
{
    if (elem_is_float(operand->type))
        return f->target->is_microcontroller && operand->kind == EXPR_LOAD ? operand->storage
                                                                           : operand->type;
    return narrowest_storage(operand->range, operand->type);
}

static void fit_float(Fitting *f)
{
    const Expr *sum = biased_sum(f);
    if (sum != f->c.accumulator &&
        f->g.accumulators.items[0].init == expr_int(f->g.ctx, sum->type, 0)) {
        f->g.accumulators.items[0].init = sum->args[1];
        replace_in_finish(&f->g, sum, f->c.accumulator);
    }
    ready_operands(f, f->c.accumulator, plain_storage(f, f->c.a), plain_storage(f, f->c.b));
}

/* operand + shift in the storage's compute type, with the arithmetic below any padding. */
static const Expr *shifted(Fitting *f, const Expr *operand, int64_t shift, Elem storage)
{
    Context *ctx = f->g.ctx;
    if (operand->kind == EXPR_WITHIN) {
        const Expr *inside = shifted(f, operand->args[0], shift, storage);
        return expr_within(&f->g, *operand->affine, operand->extent, inside,
                           shifted(f, operand->args[1], shift, storage));
    }
    const Expr *retyped = NULL;
    if (operand->kind == EXPR_LOAD && (shift || operand->storage != storage) &&
        f->may_widen_tensors && !(f->c.b->inputs & operand->inputs))
        retyped = load_retyped(&f->g, f->b.before, operand, shift, storage);
    return retyped ? retyped
                   : expr_convert(ctx, expr_with_int(ctx, PRIM_ADD, operand, shift),
                                  compute_type(storage));
}

static int fullest_reduction_axis(const Generic *g, int depth)
{
    int best = -1;
    double best_share = 0;
    for (int a = 0; a < g->axes.count; a++) {
        const int64_t extent = g->axes.items[a].extent;
        const double share = (double)extent / (double)round_up(extent, depth);
        if (g->axes.items[a].is_reduction && share >= best_share) {
            best = a;
            best_share = share;
        }
    }
    return best;
}

static Staged static_words(Fitting *f, const Expr *operand, StagingPlan plan, int nibble_run)
{
    Generic words = generic_shell(&f->g);
    Substitution s = {.from = &f->g, .to = &words};
    for (int a = 0; a < f->g.axes.count; a++) {
        Axis axis = f->g.axes.items[a];
        axis.extent = a == plan.depth_axis ? ceil_div(axis.extent, plan.depth) : axis.extent;
        VEC_PUSH(words.ctx, &words.axes, axis);
        s.axes[a] = affine_axis(a);
    }
    const Affine tap = reduction_axis(&words, "tap", plan.depth);
    s.axes[plan.depth_axis] = affine_add_scaled(tap, s.axes[plan.depth_axis], plan.depth);
    const Expr *padded =
        expr_within(&words, s.axes[plan.depth_axis], f->g.axes.items[plan.depth_axis].extent,
                    substitute(&s, operand), expr_int(words.ctx, ELEM_I32, 0));
    const AxisSet axes = operand->axes | affine_axes(&tap);
    int64_t count = generic_points(&words, axes);
    void *table = table_evaluate(&words, padded, axes, plan.storage);
    Staged staged = {.offset = table_offset(&words, axes)};
    staged.offset.scale[words.axes.count - 1] = 0;
    if (nibble_run) {
        pair_nibbles(table, count, nibble_run);
        count /= 2;
        for (int a = 0; a < words.axes.count; a++)
            staged.offset.scale[a] /= 2;
    }
    staged.tensor = table_constant(&f->b, "weights", plan.storage, count, table);
    return staged;
}

/* The depth axis now counts words, and the step is one dot. */
static void install_dot(Fitting *f, const MacRow *row, int depth_axis, Staged a, Staged b)
{
    Context *ctx = f->g.ctx;
    Generic g = generic_shell(&f->g);
    Substitution s = {.from = &f->g, .to = &g};
    for (int i = 0; i < f->g.axes.count; i++) {
        Axis axis = f->g.axes.items[i];
        axis.extent = i == depth_axis ? ceil_div(axis.extent, row->depth) : axis.extent;
        s.axes[i] = generic_add_axis(&g, axis);
    }
    f->g.accumulators.items[0].step = f->c.accumulator;
    substitute_body(&s);
    Expr word = {.depth = row->depth, .range = elem_range(ELEM_I32)};
    const Expr *x = expr_load_like(&g, a.tensor, affine_compose(&a.offset, s.axes), NULL, &word);
    word.depth /= row->nibble_run ? 2 : 1;
    const Expr *y = expr_load_like(&g, b.tensor, affine_compose(&b.offset, s.axes), NULL, &word);
    g.accumulators.items[0].step = expr_ternary(ctx, PRIM_DOT, f->c.accumulator, x, y);
    f->g = g;
}

/* Merges reduction axes, such as kw and a short ic, so that fewer words are part empty. */
static void collapse_reductions(Fitting *f)
{
    Generic *g = &f->g;
    g->accumulators.items[0].step =
        expr_ternary(g->ctx, PRIM_MAC, f->c.accumulator, f->c.a, f->c.b);
    *g = generic_collapse(g, ~generic_reduction_axes(g));
    f->c.a = g->accumulators.items[0].step->args[1];
    f->c.b = g->accumulators.items[0].step->args[2];
}

static void ready_words(Fitting *f, const MacRow *row)
{
    int axis = f->c.a_varies_by_lane ? -1 : contiguous_reduction_axis(&f->g, f->c.a);
    if (axis >= 0) {
        const int slack = f->g.axes.items[axis].extent % row->depth ? row->depth : 0;
        if (slack || !is_plain_load(f->c.a, row->a))
            f->c.a = staged_load(
                f, f->c.a, (StagingPlan){.storage = row->a, .inner_axis = axis, .slack = slack});
        collapse_reductions(f);
        axis = contiguous_reduction_axis(&f->g, f->c.a);
    }
    StagingPlan plan = {.storage = row->a,
                        .inner_axis = f->c.a_varies_by_lane ? f->c.lane_axis : -1,
                        .depth = row->depth,
                        .depth_axis = axis >= 0 ? axis : fullest_reduction_axis(&f->g, row->depth)};
    Staged a;
    if (axis >= 0) {
        a = (Staged){f->g.inputs.items[f->c.a->slot], *f->c.a->affine};
        a.offset.scale[axis] = row->depth;
    } else {
        a = stage_operand(&f->b, &f->g, f->c.a, plan);
    }
    plan.storage = row->b;
    plan.inner_axis = f->c.lane_axis;
    plan.ends_in_zeros = true;
    const Staged b = f->c.b_is_static ? static_words(f, f->c.b, plan, row->nibble_run)
                                      : stage_operand(&f->b, &f->g, f->c.b, plan);
    install_dot(f, row, plan.depth_axis, a, b);
}

/* Gives the finished sum as an integer. The start joins it in f32 too, if that stays exact. */
static const Expr *sum_in_floats(Fitting *f, const MacChoice *choice)
{
    Context *ctx = f->g.ctx;
    const Range products = {-choice->largest_sum, choice->largest_sum};
    const Expr *total = expr_unary(ctx, PRIM_TRUNCATE, f->c.accumulator);
    const Expr **init = &f->g.accumulators.items[0].init;
    if (expr_is_static(&f->g, choice->start) &&
        range_contains((Range){-F32_EXACT, F32_EXACT}, range_add(products, choice->start->range))) {
        *init =
            table_load(&f->b, &f->g, "bias", expr_convert(ctx, choice->start, ELEM_F32), ELEM_F32);
    } else {
        *init = expr_float(ctx, ELEM_F32, 0);
        total = expr_binary(ctx, PRIM_ADD, expr_assume(ctx, total, products), choice->start);
    }
    return expr_assume(ctx, total, choice->range);
}

/* The start joins sums in scalar registers more cheaply at the end, as a vector. Sums of nibbles
 * must first be scaled down. */
static const Expr *sum_from_zero(Fitting *f, const MacChoice *choice)
{
    Context *ctx = f->g.ctx;
    const int excess = choice->row->nibble_run ? NIBBLE_BITS : 0;
    Expr accumulator = {.kind = EXPR_ACCUMULATOR, .type = ELEM_I32, .range = elem_range(ELEM_I32)};
    if (choice->largest_sum <= INT32_MAX >> excess)
        accumulator.range =
            (Range){-(choice->largest_sum << excess), choice->largest_sum << excess};
    f->c.accumulator = expr_node(ctx, accumulator);
    f->g.accumulators.items[0].init = expr_int(ctx, ELEM_I32, 0);
    const Expr *products = expr_with_int(ctx, PRIM_SHR, f->c.accumulator, excess);
    return expr_binary(ctx, PRIM_ADD, products, choice->start);
}

/* False, with nothing changed, if the sum needs more than 32 bits. */
static bool fit_integer(Fitting *f)
{
    Context *ctx = f->g.ctx;
    const Expr *sum = biased_sum(f);
    const Expr *start = f->g.accumulators.items[0].init;
    if (sum != f->c.accumulator)
        start = expr_binary(ctx, PRIM_ADD, start, sum->args[1]);
    MacChoice choice;
    if (!choose_mac(&f->b, &f->g, &f->c, start, f->target, &choice))
        return false;
    const MacRow *row = choice.row;

    Expr accumulator = {
        .kind = EXPR_ACCUMULATOR, .type = row ? row->sum : ELEM_I32, .range = choice.range};
    f->c.accumulator = expr_node(ctx, accumulator);
    const Expr *total = f->c.accumulator;
    f->g.accumulators.items[0].init = choice.start;
    if (elem_is_float(accumulator.type))
        total = sum_in_floats(f, &choice);
    else if (row && (row->scalar_sums || row->nibble_run))
        total = sum_from_zero(f, &choice);
    replace_in_finish(&f->g, sum, expr_convert(ctx, total, sum->type));

    const Elem a_storage = row ? row->a : plain_storage(f, choice.a);
    f->c.b = choice.b;
    f->c.a = shifted(f, choice.a, choice.shift, a_storage);
    if (row && row->depth > 1) {
        ready_words(f, row);
        return true;
    }
    const Elem b_storage = row                    ? row->b
                           : choice.packs_nibbles ? ELEM_I4
                                                  : plain_storage(f, choice.b);
    f->c.b = expr_convert(ctx, choice.b, compute_type(b_storage));
    ready_operands(f, f->c.accumulator, a_storage, b_storage);
    return true;
}

static void fit(Op *op, void *user)
{
    const PassRun *run = user;
    const Generic *stored = generic_properties(op);
    if (!generic_is_open(stored) || !is_contraction(stored) ||
        !expr_is_prim(stored->accumulators.items[0].step, PRIM_MAC))
        return;
    const CodegenOptions options = layer_options(run->codegen, stored->layer);
    if (options.no_packing || options.no_vectors)
        return;
    Fitting f = {.b = builder_before(run->ctx, op),
                 .target = run->codegen->target,
                 .may_widen_tensors = !run->codegen->target->is_microcontroller &&
                                      run->codegen->optimize != OPTIMIZE_MEMORY &&
                                      !run->codegen->self_test && !run->codegen->dump_layers,
                 .g = generic_of(run->ctx, op)};
    Contraction contraction;
    if (!match_contraction(&f.g, f.target->lanes, &contraction))
        return;
    f.c = contraction;
    Op *parts = NULL;
    if (elem_is_float(f.c.accumulator->type))
        fit_float(&f);
    else if (!fit_integer(&f))
        parts = split_wide_sum(&f.b, &f.g);
    expose_window(&f.g, f.target);
    generic_replace(op, &f.g);
    if (parts)
        fit(parts, user);
}

static void run(const PassRun *run)
{
    walk_replacing_constants(run, fit, (void *)run);
}

const Pass stage_operands_pass = {
    .name = "stage-operands",
    .summary = "Fit contractions to the target's multiply-accumulate instructions",
    .needs_lowered = FAMILY_TOSA,
    .run = run,
};
