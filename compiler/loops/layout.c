#include "loops/layout.h"

#include "support/integer.h"

/* scale * unit, where the unit is an axis or a guard's index. */
typedef struct {
    Affine unit;
    Range range;
    int64_t scale;
    int axis;
} Term;

typedef struct {
    Term items[MAX_AXES];
    int count;
    int64_t constant;
} Terms;

/* The factor with which `part` occurs in `whole`, or 0. */
static int64_t factor_in(const Affine *whole, const Affine *part)
{
    const int first = first_axis(affine_axes(part));
    const int64_t factor = whole->scale[first] / part->scale[first];
    for (int a = 0; a < MAX_AXES; a++)
        if (part->scale[a] && whole->scale[a] != factor * part->scale[a])
            return 0;
    return factor;
}

static Terms split_into_terms(const Generic *g, Affine offset, const Border *guards)
{
    Terms terms;
    terms.count = 0;
    for (const Border *guard = guards; guard; guard = guard->outer) {
        const Affine *unit = guard->within->affine;
        const int64_t factor = factor_in(&offset, unit);
        if (!factor)
            continue;
        const Range reach = generic_range(g, unit);
        const Range range = {max64(reach.low, 0), min64(reach.high, guard->within->extent - 1)};
        terms.items[terms.count++] = (Term){*unit, range, factor, NO_AXIS};
        offset = affine_add_scaled(offset, *unit, -factor);
    }
    for (int a = 0; a < g->axes.count; a++)
        if (offset.scale[a])
            terms.items[terms.count++] =
                (Term){affine_axis(a), {0, g->axes.items[a].extent - 1}, offset.scale[a], a};
    terms.constant = offset.constant;
    return terms;
}

static void suggest_split(const Term *term, int64_t outer_stride, SplitHint *hint)
{
    const int64_t inner = outer_stride / abs64(term->scale);
    const int64_t extent = term->range.high + 1;
    if (hint && term->axis != NO_AXIS && outer_stride % term->scale == 0 && inner > 1 &&
        extent > inner && extent % inner == 0)
        *hint = (SplitHint){term->axis, inner};
}

bool delinearize(const Generic *g, const Affine *offset, const Border *guards, const Layout *layout,
                 Affine *index, SplitHint *hint)
{
    const Terms terms = split_into_terms(g, *offset, guards);
    int64_t rest = terms.constant;
    int64_t stride = 1;
    for (int d = 0; d < layout->rank; d++) {
        const int64_t extent = layout->extents[d];
        const bool is_outermost = d == layout->rank - 1;
        Range range = {0, 0};
        index[d] = affine_constant(0);
        for (const Term *term = terms.items; term < terms.items + terms.count; term++) {
            if (term->scale % stride || (!is_outermost && term->scale % (stride * extent) == 0))
                continue;
            const int64_t factor = term->scale / stride;
            index[d] = affine_add_scaled(index[d], term->unit, factor);
            range = range_add(range, range_mul(term->range, (Range){factor, factor}));
            suggest_split(term, stride * extent, hint);
        }
        const int64_t carry = is_outermost ? 0 : floor_div(rest + range.low, extent);
        const int64_t constant = rest - carry * extent;
        if (!is_outermost && range.high + constant >= extent)
            return false;
        index[d].constant += constant;
        rest = carry;
        stride *= extent;
    }
    return true;
}
