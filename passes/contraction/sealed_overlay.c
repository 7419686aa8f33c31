#include "passes/contraction/sealed_overlay.h"

#include "loops/analysis/table.h"
#include "support/integer.h"

typedef struct {
    const Builder *b;
    const Operands *operands;
    const Instruction *dot;
    const Expr *start;
} Trial;

static Range bounds_of(const Generic *g, const Expr *expr)
{
    int32_t *values = table_evaluate(g, expr, expr->axes, ELEM_I32);
    const int64_t count = generic_points(g, expr->axes);
    Range bounds = {0, 0};
    for (int64_t i = 0; i < count; i++)
        bounds = range_union(bounds, (Range){values[i], values[i]});
    heap_free(g->ctx, values);
    return bounds;
}

static const void *make_verdict(const Generic *g, const void *user)
{
    const Trial *trial = user;
    Operands open = *trial->operands;
    open.g = g;
    open.filters = NULL;
    const int64_t most = INT32_MAX >> excess_bits(trial->dot);
    const int64_t reach = largest_sum(&open, elem_range(trial->dot->a), 0);
    const int32_t suits =
        range_contains((Range){-INT8_MAX, INT8_MAX}, bounds_of(g, open.b)) && reach < most &&
        range_contains((Range){reach - most, most - reach}, bounds_of(g, trial->start));
    if (!suits)
        diag_note(
            g->ctx, trial->b->loc,
            "with a weight of -128 or sums beyond 24 bits, layer %d multiplies in the general "
            "way, which is slower",
            g->layer);
    return COPY_ARRAY(g->ctx, int32_t, &suits, 1);
}

const Expr *overlay_verdict(const Builder *b, Generic *g, const Operands *o, const Instruction *dot,
                            const Expr *start)
{
    const TableForm form = {"suits", ELEM_I32, 1, o->b->inputs | o->c.b->inputs | start->inputs};
    Value *word = table_make(b, g, form, make_verdict, &(Trial){b, o, dot, start});
    return expr_load(g, word, affine_constant(0));
}
