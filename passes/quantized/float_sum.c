#include "passes/quantized/float_sum.h"

#include "loops/analysis/table.h"
#include "runtime/tosa2c_float.h"

enum { MOST_VALUES = 256, MOST_NODES = 16, CANDIDATES = 20000 };

/* The sum in real numbers. */
typedef struct {
    const Expr *terms[2];
    double scales[2], offset;
    int node_count;
    bool has_given_terms;
} Linear;

typedef struct {
    float terms[2];
    int32_t result;
} Point;

typedef struct {
    Point *points;
    int count, suspects; /* those that have failed a candidate come first */
    Range results;
    bool is_fused;
} Proof;

static bool has_few_values(const Expr *expr)
{
    return expr->type == ELEM_I32 && expr->range.high - expr->range.low < MOST_VALUES &&
           range_contains(elem_range(ELEM_I16), expr->range);
}

static bool has_constant_args(const Expr *expr)
{
    for (int i = 1; i < expr->arg_count; i++)
        if (expr->args[i]->kind != EXPR_CONSTANT)
            return false;
    return true;
}

static bool add_scaled(Linear *linear, const Expr *expr, double scale, bool is_rescaled)
{
    if (expr->kind == EXPR_CONSTANT) {
        linear->offset += scale * (double)expr->value.i;
        return true;
    }
    /* A term must lie below a rescale, since above the last one the whole sum has few values too.
     */
    if (linear->has_given_terms ? expr == linear->terms[0] || expr == linear->terms[1]
                                : has_few_values(expr) && is_rescaled) {
        const int term = linear->terms[0] && linear->terms[0] != expr;
        if (linear->terms[term] && linear->terms[term] != expr)
            return false;
        linear->terms[term] = expr;
        linear->scales[term] += scale;
        return true;
    }
    if (expr->kind != EXPR_PRIM || ++linear->node_count > MOST_NODES)
        return false;
    if (expr->prim == PRIM_ADD || expr->prim == PRIM_SUB)
        return add_scaled(linear, expr->args[0], scale, is_rescaled) &&
               add_scaled(linear, expr->args[1], expr->prim == PRIM_ADD ? scale : -scale,
                          is_rescaled);
    if (expr->prim == PRIM_SHL && has_constant_args(expr))
        return add_scaled(linear, expr->args[0], ldexp(scale, (int)expr->args[1]->value.i & 31),
                          is_rescaled);
    return (expr->prim == PRIM_SCALE || expr->prim == PRIM_SCALE_DOUBLE) &&
           has_constant_args(expr) &&
           add_scaled(
               linear, expr->args[0],
               ldexp(scale * (double)expr->args[1]->value.i, -((int)expr->args[2]->value.i & 63)),
               true);
}

typedef struct {
    const Linear *linear;
    const Expr *indices[2];
} Tabulation;

static const Expr *index_for_term(Rewriter *rewriter, const Expr *expr)
{
    const Tabulation *t = rewriter->user;
    return expr == t->linear->terms[0]   ? t->indices[0]
           : expr == t->linear->terms[1] ? t->indices[1]
                                         : NULL;
}

static Proof every_point(Context *ctx, const Expr *sum, const Linear *linear)
{
    Generic g = generic_start(ctx, "proof", "a proof");
    Tabulation t = {.linear = linear};
    Range ranges[2];
    for (int i = 0; i < 2; i++) {
        ranges[i] = linear->terms[i]->range;
        const Affine axis = parallel_axis(&g, "term", ranges[i].high - ranges[i].low + 1);
        t.indices[i] = expr_index(&g, affine_plus(axis, ranges[i].low));
    }
    int32_t *results = table_evaluate(&g, rewrite(&(Rewriter){ctx, index_for_term, &t, 0}, sum),
                                      generic_all_axes(&g), ELEM_I32);
    Proof proof = {0};
    proof.points = heap_alloc(ctx, (size_t)generic_points(&g, generic_all_axes(&g)), sizeof(Point));
    for (int64_t a = ranges[0].low; a <= ranges[0].high; a++)
        for (int64_t b = ranges[1].low; b <= ranges[1].high; b++, proof.count++)
            proof.points[proof.count] = (Point){{(float)a, (float)b}, results[proof.count]};
    heap_free(ctx, results);
    return proof;
}

static float multiply_add(float sum, float a, float b, bool is_fused)
{
    const float product = a * b;
    return is_fused ? fmaf(a, b, sum) : sum + product;
}

static bool holds_at(const Proof *proof, const FloatSum *sum, const Point *point)
{
    for (int fused = proof->is_fused ? 3 : 0; fused <= 3; fused++) {
        float value = multiply_add(sum->offset, point->terms[0], sum->scales[0], fused & 1);
        value = multiply_add(value, point->terms[1], sum->scales[1], fused & 2);
        value = tosa_at_most_f32(tosa_at_least_f32(value, (float)proof->results.low),
                                 (float)proof->results.high);
        if (rintf(value) != (float)point->result)
            return false;
    }
    return true;
}

static bool holds(Proof *proof, const FloatSum *sum)
{
    for (int i = 0; i < proof->count; i++) {
        const Point point = proof->points[i];
        if (holds_at(proof, sum, &point))
            continue;
        if (i >= proof->suspects) {
            proof->points[i] = proof->points[proof->suspects];
            proof->points[proof->suspects++] = point;
        }
        return false;
    }
    return true;
}

static bool search(Proof *proof, const Linear *linear, FloatSum *found)
{
    uint32_t random = 0;
    for (int i = 0; i < CANDIDATES; i++) {
        /* The nudges grow from nothing to about the least distance between a point and a step of
         * the rounding. */
        const double reach = 0x1p-15 * i / CANDIDATES;
        double nudges[3];
        for (int n = 0; n < COUNT_OF(nudges); n++) {
            random = random * 1664525 + 1013904223;
            nudges[n] = reach * ((random >> 8) * 0x1p-23 - 1);
        }
        double offset = linear->offset + nudges[2];
        for (int t = 0; t < 2; t++) {
            const Range range = linear->terms[t]->range;
            found->terms[t] = linear->terms[t];
            found->scales[t] = (float)(linear->scales[t] + 2 * nudges[t] / MOST_VALUES);
            offset += (linear->scales[t] - found->scales[t]) * (double)(range.low + range.high) / 2;
        }
        found->offset = (float)offset;
        if (holds(proof, found))
            return true;
    }
    return false;
}

static bool find_for(Context *ctx, const Expr *sum, Linear linear, Range results, bool is_fused,
                     FloatSum *found)
{
    const Expr *unclamped = sum;
    while ((expr_is_prim(unclamped, PRIM_MIN) || expr_is_prim(unclamped, PRIM_MAX)) &&
           has_constant_args(unclamped))
        unclamped = unclamped->args[0];
    if (!has_few_values(sum) || !add_scaled(&linear, unclamped, 1, false) || !linear.terms[1] ||
        (fabs(linear.scales[0]) + fabs(linear.scales[1])) * INT16_MAX + fabs(linear.offset) >
            0x1p30)
        return false;
    Proof proof = every_point(ctx, sum, &linear);
    proof.results = results;
    proof.is_fused = is_fused;
    const bool is_found = search(&proof, &linear, found);
    heap_free(ctx, proof.points);
    return is_found;
}

bool find_float_sum(Context *ctx, const Expr *sum, bool is_fused, FloatSum *found)
{
    return find_for(ctx, sum, (Linear){0}, sum->range, is_fused, found);
}

bool find_float_sum_of_terms(Context *ctx, const Expr *sum, Range results, bool is_fused,
                             FloatSum *found)
{
    const Linear given = {{found->terms[0], found->terms[1]}, .has_given_terms = true};
    return find_for(ctx, sum, given, results, is_fused, found);
}
