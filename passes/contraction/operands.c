#include "passes/contraction/operands.h"

#include "loops/analysis/access.h"
#include "loops/analysis/table.h"
#include "support/integer.h"

/* Converts below any padding, so that nothing of 64 bits is left. */
static const Expr *as_i32(Context *ctx, const Expr *operand)
{
    if (operand->kind != EXPR_WITHIN)
        return expr_convert(ctx, operand, ELEM_I32);
    Expr padded = *operand;
    padded.type = ELEM_I32;
    for (int i = 0; i < padded.arg_count; i++)
        padded.args[i] = as_i32(ctx, operand->args[i]);
    return expr_node(ctx, padded);
}

static int64_t magnitude(Range range)
{
    return max64(-range.low, range.high);
}

static bool has_filter_sums(const Generic *g, const Contraction *c)
{
    return c->b_is_static && !(generic_reduction_axes(g) & ~c->b->axes);
}

static Filters measure_filters(const Generic *g, const Contraction *c)
{
    const Expr *a = c->a;
    const Expr *b = as_i32(g->ctx, c->b);
    const AxisSet reductions = generic_reduction_axes(g);
    const int64_t length = generic_points(g, reductions);
    Filters filters = {.axes = b->axes & ~reductions};
    if (!has_filter_sums(g, c) || reads_sealed(g, b->inputs)) {
        filters.largest_absolute_sum = saturating_mul(length, magnitude(b->range));
        filters.range = range_mul(range_mul(a->range, b->range), (Range){0, length});
        return filters;
    }
    const int64_t count = generic_points(g, filters.axes);
    const Elem storage = narrowest_storage(b->range, ELEM_I32);
    void *weights = table_evaluate(g, b, b->axes, storage);
    filters.sums = NEW_ARRAY(g->ctx, int32_t, count);
    for (int64_t filter = 0; filter < count; filter++) {
        int64_t sums[2] = {0, 0};
        for (int64_t k = filter * length; k < (filter + 1) * length; k++) {
            const int64_t weight = elem_load(storage, weights, k).i;
            sums[weight < 0] += weight;
        }
        filters.sums[filter] = (int32_t)(sums[0] + sums[1]);
        filters.largest_absolute_sum = max64(filters.largest_absolute_sum, sums[0] - sums[1]);
        filters.range =
            range_union(filters.range, range_add(range_mul(a->range, (Range){sums[0], sums[0]}),
                                                 range_mul(a->range, (Range){sums[1], sums[1]})));
    }
    heap_free(g->ctx, weights);
    return filters;
}

Range products_range(const Generic *g, const Contraction *c)
{
    return measure_filters(g, c).range;
}

static const Expr *find_biased_sum(const Generic *g, const Expr *sum)
{
    const ExprList nodes = expr_nodes(g->ctx, g->stores.items[0].value);
    for (int i = 0; g->stores.count == 1 && i < nodes.count; i++) {
        const Expr *node = nodes.items[i];
        if (expr_is_prim(node, PRIM_ADD) && node->args[0] == sum && sum->use_count == 1 &&
            expr_is_static(g, node->args[1]))
            return node;
    }
    return sum;
}

/* A float sum may start from its bias only where it would start from zero, since any other change
 * of order rounds differently. */
static void find_start(Operands *o)
{
    Context *ctx = o->g->ctx;
    const Expr *sum = o->c.accumulator;
    o->start = o->g->accumulators.items[0].init;
    o->biased_sum =
        o->is_integer || o->start == expr_int(ctx, sum->type, 0) ? find_biased_sum(o->g, sum) : sum;
    if (o->biased_sum != sum)
        o->start = o->is_integer ? expr_binary(ctx, PRIM_ADD, o->start, o->biased_sum->args[1])
                                 : o->biased_sum->args[1];
}

static void take_out_zero_point(Operands *o)
{
    const Expr *a = o->a;
    const Expr *zero = o->zero_point = expr_int(o->g->ctx, ELEM_I32, 0);
    if ((!expr_is_prim(a, PRIM_ADD) && !expr_is_prim(a, PRIM_SUB)) ||
        !expr_is_fixed(o->g, a->args[1]))
        return;
    o->zero_point =
        a->prim == PRIM_SUB ? a->args[1] : expr_binary(o->g->ctx, PRIM_SUB, zero, a->args[1]);
    o->a = a->args[0];
}

bool find_operands(const Generic *g, int lanes, Operands *o)
{
    *o = (Operands){.g = g};
    if (!match_contraction(g, lanes, &o->c) ||
        !expr_is_prim(g->accumulators.items[0].step, PRIM_MAC))
        return false;
    o->is_integer = !elem_is_float(o->c.accumulator->type);
    if (o->is_integer &&
        !range_contains(elem_range(ELEM_I32), range_union(o->c.a->range, o->c.b->range)))
        return false;
    find_start(o);
    o->a = o->is_integer ? as_i32(g->ctx, o->c.a) : o->c.a;
    o->b = o->is_integer ? as_i32(g->ctx, o->c.b) : o->c.b;
    o->has_filter_sums = o->is_integer && has_filter_sums(g, &o->c);
    if (o->has_filter_sums)
        take_out_zero_point(o);
    if (o->c.b_is_static)
        o->decoding = find_decoding(g, o->b);
    return true;
}

const Filters *operand_filters(Operands *o)
{
    if (!o->filters) {
        const Filters measured = measure_filters(o->g, &o->c);
        o->filters = COPY_ARRAY(o->g->ctx, Filters, &measured, 1);
    }
    return o->filters;
}

static const void *make_sums(const Generic *g, const void *user)
{
    const Operands *o = user;
    return o->filters->sums ? o->filters->sums : measure_filters(g, &o->c).sums;
}

Value *filter_sums(const Builder *b, Operands *o)
{
    const int64_t count = generic_points(o->g, operand_filters(o)->axes);
    return table_make(b, o->g, (TableForm){"sums", ELEM_I32, count, o->b->inputs}, make_sums, o);
}

int64_t largest_sum(Operands *o, Range a_range, int64_t wanted)
{
    const int64_t length = generic_points(o->g, generic_reduction_axes(o->g));
    const int64_t by_range =
        saturating_mul(magnitude(a_range), saturating_mul(length, magnitude(o->b->range)));
    return by_range < wanted
               ? by_range
               : saturating_mul(magnitude(a_range), operand_filters(o)->largest_absolute_sum);
}

bool sum_fits_32_bits(Operands *o)
{
    return o->c.accumulator->type == ELEM_I32 ||
           range_contains(elem_range(ELEM_I32),
                          range_add(operand_filters(o)->range, o->start->range));
}
