/* An integer contraction that sums in 64 bits, as shorter ones that cannot overflow 32. */
#include "passes/contraction/forms.h"

#include "support/integer.h"

enum { MIN_PART_STEPS = 16 };

/* A part takes `length` points of `axis`, and all of the reduction axes inside it. */
typedef struct {
    int axis;
    int64_t length;
    int64_t count; /* of parts, for each output */
} Cut;

/* Zeros fill the last part if no length near the longest divides the extent. */
static int64_t even_length(int64_t extent, int64_t longest)
{
    for (int64_t length = longest; length > longest / 4; length--)
        if (extent % length == 0)
            return length;
    return longest;
}

static Cut choose_cut(const Generic *g, int64_t steps)
{
    Cut cut = {.axis = NO_AXIS, .count = 1};
    for (int a = g->axes.count - 1; a >= 0; a--) {
        const int64_t extent = g->axes.items[a].extent;
        if (!g->axes.items[a].is_reduction)
            continue;
        if (cut.axis != NO_AXIS) {
            cut.count *= extent;
        } else if (extent > steps) {
            const int64_t length = even_length(extent, steps);
            cut = (Cut){a, length, ceil_div(extent, length)};
        } else {
            steps /= extent;
        }
    }
    return cut;
}

/* The axes that tell the parts apart; returns a part's number. */
static Affine add_part_axes(Substitution *s, Cut cut)
{
    Affine part = affine_constant(0);
    for (int a = 0; a <= cut.axis; a++) {
        const Axis *axis = &s->from->axes.items[a];
        const int64_t length = a == cut.axis ? cut.length : 1;
        if (!axis->is_reduction)
            continue;
        const int64_t extent = ceil_div(axis->extent, length);
        const Affine index = parallel_axis(s->to, length > 1 ? "part" : axis->name, extent);
        s->axes[a] = affine_times(index, length);
        part = affine_add_scaled(index, part, extent);
    }
    return part;
}

/* The parts lie inside the first axis, so that rows stay rows. Gives the offset of one, which grows
 * by `*stride` from part to part. */
static Affine add_parallel_axes(Substitution *s, Cut cut, bool has_part_axes, int64_t *stride)
{
    const AxisSet parallel = generic_parallel_axes(s->from);
    const AxisSet rows = count_axes(parallel) > 1 ? parallel & AXIS_BIT(0) : 0;
    Affine offset = affine_constant(0);
    if (rows)
        offset = s->axes[0] = generic_add_axis(s->to, s->from->axes.items[0]);
    offset = affine_add_scaled(has_part_axes ? add_part_axes(s, cut) : affine_constant(0), offset,
                               cut.count);
    for (int a = 0; a < s->from->axes.count; a++) {
        if (parallel & ~rows & AXIS_BIT(a)) {
            s->axes[a] = generic_add_axis(s->to, s->from->axes.items[a]);
            offset = affine_add_scaled(s->axes[a], offset, s->from->axes.items[a].extent);
        }
    }
    *stride = generic_points(s->from, parallel & ~rows);
    return offset;
}

static Generic short_sums(const Generic *g, Cut cut)
{
    Context *ctx = g->ctx;
    Generic parts = generic_shell(g);
    Substitution s = {.from = g, .to = &parts};
    int64_t stride;
    const Affine offset = add_parallel_axes(&s, cut, true, &stride);
    const Type *type =
        type_tensor_1d(ctx, ELEM_I32, generic_points(&parts, generic_all_axes(&parts)));
    for (int a = (int)max64(cut.axis, 0); a < g->axes.count; a++) {
        const Axis *axis = &g->axes.items[a];
        if (axis->is_reduction)
            s.axes[a] =
                affine_add(s.axes[a], reduction_axis(&parts, axis->name,
                                                     a == cut.axis ? cut.length : axis->extent));
    }
    const Expr *zero = expr_int(ctx, ELEM_I32, 0);
    const Expr *factors[2];
    for (int i = 0; i < 2; i++) {
        factors[i] =
            expr_convert(ctx, substitute(&s, g->accumulators.items[0].step->args[i + 1]), ELEM_I32);
        if (cut.axis != NO_AXIS)
            factors[i] = expr_within(&parts, s.axes[cut.axis], g->axes.items[cut.axis].extent,
                                     factors[i], zero);
    }
    const Expr *sum = generic_accumulator(&parts, zero);
    generic_step(&parts, sum, expr_ternary(ctx, PRIM_MAC, sum, factors[0], factors[1]));
    generic_store(&parts, generic_result(&parts, type), offset, sum);
    parts.plan.narrows_sums = false;
    return parts;
}

static Generic add_up(const Generic *g, Cut cut, Value *parts)
{
    Context *ctx = g->ctx;
    Generic total = generic_shell(g);
    Substitution s = {.from = g, .to = &total};
    int64_t stride;
    const Affine first = add_parallel_axes(&s, cut, false, &stride);
    const Affine part = reduction_axis(&total, "part", cut.count);
    substitute_body(&s);
    const Expr *term = expr_load(&total, parts, affine_add_scaled(first, part, stride));
    total.accumulators.items[0].step = expr_binary(
        ctx, PRIM_ADD, g->accumulators.items[0].step->args[0], expr_convert(ctx, term, ELEM_I64));
    return without_plan(&total);
}

static Range product_range(const Generic *g)
{
    const Expr *step = g->accumulators.items[0].step;
    return range_mul(step->args[1]->range, step->args[2]->range);
}

static Cut cut_of(const Generic *g)
{
    const Range product = product_range(g);
    return choose_cut(g, INT32_MAX / max64(max64(-product.low, product.high), 1));
}

bool form_short_sums(const Generic *g, Generic *form)
{
    const int64_t largest = INT32_MAX / MIN_PART_STEPS;
    const AxisSet reductions = generic_reduction_axes(g);
    if (g->accumulators.items[0].step->type != ELEM_I64 ||
        !range_contains((Range){-largest, largest}, product_range(g)) ||
        generic_points(g, reductions) < MIN_PART_STEPS || g->axes.count == MAX_AXES ||
        saturating_mul(generic_points(g, ~reductions), cut_of(g).count) > INT32_MAX)
        return false;
    *form = short_sums(g, cut_of(g));
    return true;
}

Generic total_of_short_sums(const Generic *g, Value *sums)
{
    return add_up(g, cut_of(g), sums);
}
