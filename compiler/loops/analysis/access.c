#include "loops/analysis/access.h"

#include "support/integer.h"

int axes_by_scale(const Affine *offset, int *axes)
{
    int count = 0;
    for (int a = MAX_AXES - 1; a >= 0; a--) {
        if (!offset->scale[a])
            continue;
        int at = count++;
        for (; at > 0 && abs64(offset->scale[axes[at - 1]]) > abs64(offset->scale[a]); at--)
            axes[at] = axes[at - 1];
        axes[at] = a;
    }
    return count;
}

bool find_dense_access(const Generic *g, const Affine *offset, DenseAccess *access)
{
    int64_t stride = 1;
    access->layout.rank = axes_by_scale(offset, access->axes);
    for (int d = 0; d < access->layout.rank; d++) {
        if (offset->scale[access->axes[d]] != stride)
            return false;
        access->layout.extents[d] = g->axes.items[access->axes[d]].extent;
        stride *= access->layout.extents[d];
    }
    return true;
}

bool offset_is_injective(const Generic *g, const Affine *offset, AxisSet axes)
{
    int order[MAX_AXES];
    const int count = axes_by_scale(offset, order);
    int64_t reach = 0;
    for (int i = 0; i < count; i++) {
        const int64_t scale = abs64(offset->scale[order[i]]);
        if (scale <= reach)
            return false;
        reach += scale * (g->axes.items[order[i]].extent - 1);
    }
    return (axes & ~affine_axes(offset)) == 0;
}

const Store *generic_only_store(const Generic *g)
{
    if (!generic_is_open(g) || g->results.count != 1 || g->stores.count != 1 ||
        g->results.items[0].destination != NO_DESTINATION)
        return NULL;
    const Store *store = &g->stores.items[0];
    const int64_t points = generic_points(g, generic_parallel_axes(g));
    return !store->scatter && !store->depth && points == type_count(g->results.items[0].type)
               ? store
               : NULL;
}

bool reads_only_what_it_stores(const Generic *g, int slot)
{
    const Store *store = &g->stores.items[0];
    if (g->stores.count != 1 || g->accumulators.count || store->scatter)
        return false;
    const ExprList nodes = generic_nodes(g);
    for (int i = 0; i < nodes.count; i++) {
        const Expr *load = nodes.items[i];
        if (load->kind == EXPR_LOAD && load->slot == slot &&
            (load->arg_count || load->affine != store->offset || load->depth != store->depth))
            return false;
    }
    return !(generic_all_axes(g) & ~affine_axes(store->offset));
}

bool expr_is_static(const Generic *g, const Expr *expr)
{
    for (int slot = 0; slot < g->inputs.count; slot++)
        if ((expr->inputs >> slot & 1) && !value_static(g->inputs.items[slot]))
            return false;
    return !(expr->flags & (EXPR_HAS_ACCUMULATOR | EXPR_HAS_CHECK));
}
