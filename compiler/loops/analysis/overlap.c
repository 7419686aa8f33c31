/* A kernel advances in steps: those of its group, or the iterations of its outermost loop. All that
 * it has written up to a step must lie below all that it reads from then on. Both bounds move
 * linearly with the step, so it is enough to check the first step and the last. */
#include "loops/analysis/overlap.h"

#include "support/integer.h"

static int64_t rate_of(const Generic *g)
{
    return max64(g->pace.rate, 1);
}

/* The bytes that an access reaches in one iteration of the outermost loop. */
static Range bytes_at(const Generic *g, const Affine *offset, Elem storage, int depth,
                      int64_t iteration)
{
    Affine inner = *offset;
    inner.constant += inner.scale[0] * iteration;
    inner.scale[0] = 0;
    const Range elements = generic_range(g, &inner);
    return (Range){elements.low * elem_bytes(storage),
                   (elements.high + max64(depth, 1)) * elem_bytes(storage) - 1};
}

static bool written_end(const Generic *g, int64_t step, int64_t *end)
{
    *end = 0;
    for (int i = 0; i < g->stores.count; i++) {
        const Store *store = &g->stores.items[i];
        if (store->scatter || store->offset->scale[0] < 0)
            return false;
        const int64_t iteration = rate_of(g) * (step + 1) - 1;
        *end = max64(*end, bytes_at(g, store->offset, g->results.items[0].type->elem, store->depth,
                                    iteration)
                                   .high +
                               1);
    }
    return true;
}

/* When the last member writes, the earlier ones have done their reads of this step. */
static bool lower_read_start(const Generic *g, bool is_writer, const Value *input, int64_t step,
                             int64_t *start)
{
    const int64_t iteration = rate_of(g) * (step + !is_writer) + g->pace.lead;
    const ExprList nodes = generic_nodes(g);
    for (int i = 0; i < nodes.count; i++) {
        const Expr *load = nodes.items[i];
        if (load->kind != EXPR_LOAD || g->inputs.items[load->slot] != input)
            continue;
        if (load->arg_count || load->affine->scale[0] < 0)
            return false;
        *start =
            min64(*start, bytes_at(g, load->affine, load->storage, load->depth, iteration).low);
    }
    return true;
}

bool overlap_distance(Context *ctx, Op *const *members, int count, const Value *input,
                      int64_t *distance)
{
    const Generic *writer = generic_properties(members[count - 1]);
    if (writer->is_threaded || writer->results.count != 1 || !writer->axes.count ||
        writer->axes.items[0].is_reduction ||
        (writer->axes.items[0].mark != MARK_SERIAL && writer->axes.items[0].mark != MARK_BAND))
        return false;
    const int64_t steps[] = {0, ceil_div(writer->axes.items[0].extent, rate_of(writer)) - 1};
    *distance = 0;
    for (int s = 0; s < COUNT_OF(steps); s++) {
        int64_t end;
        int64_t start = INT32_MAX * (int64_t)sizeof(Scalar);
        if (!written_end(writer, steps[s], &end))
            return false;
        for (int m = 0; m < count; m++) {
            const Generic reader = generic_of(ctx, members[m]);
            if (!lower_read_start(&reader, m == count - 1, input, steps[s], &start))
                return false;
        }
        *distance = max64(*distance, end - start);
    }
    return true;
}

static bool moves_upwards(const Generic *g, const Affine *offset)
{
    int64_t span = 1;
    for (int a = g->axes.count - 1; a >= 0; a--) {
        const Axis *axis = &g->axes.items[a];
        if (offset->scale[a] < span)
            return false;
        span = offset->scale[a] / axis->step * min64(axis->extent * axis->step, axis->limit);
    }
    return !g->is_threaded;
}

bool may_store_over(const Generic *g, int slot)
{
    if (!g->is_scheduled || g->pace.rate || g->stores.count != 1 || g->results.count != 1 ||
        g->stores.items[0].scatter || g->stores.items[0].depth)
        return false;
    const Affine *stored = g->stores.items[0].offset;
    const ExprList nodes = generic_nodes(g);
    for (int i = 0; i < nodes.count; i++) {
        const Expr *load = nodes.items[i];
        if (load->kind != EXPR_LOAD || load->slot != slot)
            continue;
        const int64_t lead = load->affine->constant - stored->constant;
        const Affine behind = affine_plus(*load->affine, -lead);
        if (load->arg_count || load->depth || !affine_equal(&behind, stored) || lead < 0 ||
            (lead && !moves_upwards(g, stored)))
            return false;
    }
    return true;
}

int overlap_count(const Op *kernel)
{
    const Attr *overlaps = op_attr(kernel, "overlaps");
    return overlaps && overlaps->kind == ATTR_INTS ? (int)(overlaps->count / OVERLAP_FIELDS) : 0;
}

Overlap overlap_at(const Op *kernel, int index)
{
    const int64_t *fields = op_ints(kernel, "overlaps") + (ptrdiff_t)index * OVERLAP_FIELDS;
    return (Overlap){fields[0], fields[1], fields[2]};
}
