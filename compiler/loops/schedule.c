#include "loops/schedule.h"

#include "loops/substitute.h"
#include "support/integer.h"
#include "support/text.h"

void schedule_add(Schedule *schedule, int axis, int64_t step, Mark mark)
{
    schedule->loops[schedule->count++] = (Loop){axis, step, mark};
}

bool schedule_has_matrix(const Schedule *schedule)
{
    for (int i = 0; i < schedule->count; i++)
        if (schedule->loops[i].mark == MARK_MATRIX)
            return true;
    return false;
}

int64_t schedule_trips(const Generic *g, const Schedule *schedule, int loop)
{
    const int axis = schedule->loops[loop].axis;
    int64_t span = g->axes.items[axis].extent;
    for (int outer = 0; outer < loop; outer++)
        if (schedule->loops[outer].axis == axis)
            span = min64(span, schedule->loops[outer].step);
    return ceil_div(span, schedule->loops[loop].step);
}

Generic schedule_apply(const Generic *g, const Schedule *schedule)
{
    Generic tiled = generic_shell(g);
    Substitution s = {.from = g, .to = &tiled};
    tiled.is_scheduled = true;
    for (int i = 0; i < schedule->count; i++) {
        const Loop *loop = &schedule->loops[i];
        Axis axis = g->axes.items[loop->axis];
        axis.limit = axis.extent;
        axis.extent = schedule_trips(g, schedule, i);
        axis.mark = loop->mark;
        axis.origin = loop->axis;
        axis.step = loop->step;
        s.axes[loop->axis] =
            affine_add_scaled(s.axes[loop->axis], generic_add_axis(&tiled, axis), loop->step);
    }
    substitute_body(&s);
    return tiled;
}

const char *mark_word(Mark mark)
{
    switch (mark) {
    case MARK_UNROLL: return "unroll";
    case MARK_LANE: return "lanes";
    case MARK_MATRIX: return "matrix";
    default: return NULL;
    }
}

const char *schedule_summary(const Generic *g)
{
    Text text = {.ctx = g->ctx};
    for (int a = 0; a < g->axes.count; a++) {
        const Axis *axis = &g->axes.items[a];
        text_printf(&text, "%s%s", a ? ", " : "", axis->name);
        if (mark_word(axis->mark))
            text_printf(&text, " %s %lld", mark_word(axis->mark), (long long)axis->extent);
        else if (axis->step > 1)
            text_printf(&text, " by %lld", (long long)axis->step);
    }
    return text_finish(&text);
}

/* A constant under a sliding window would be stored many times over. */
bool load_is_packed(const Generic *g, const Expr *load, const CodegenOptions *options)
{
    const Attr *constant = value_static(g->inputs.items[load->slot]);
    if (!constant || load->arg_count)
        return false;
    if (load->depth)
        return true;
    int64_t points = 1;
    AxisSet origins = 0;
    for (int a = 0; a < g->axes.count; a++) {
        const Axis *axis = &g->axes.items[a];
        const AxisSet origin = AXIS_BIT(g->is_scheduled ? axis->origin : a);
        if (load->affine->scale[a] && !(origins & origin))
            points = saturating_mul(points, g->is_scheduled ? axis->limit : axis->extent);
        origins |= load->affine->scale[a] ? origin : 0;
    }
    return !options->no_packing && (load->axes & generic_reduction_axes(g)) &&
           points <= constant->count;
}

static bool has_equal_bytes(Elem storage, Scalar value)
{
    uint8_t bytes[sizeof value];
    Scalar stored = {0};
    elem_store(storage, &stored, 0, value);
    memcpy(bytes, &stored, sizeof bytes);
    return memcmp(bytes, bytes + 1, (size_t)elem_bytes(storage) - 1) == 0;
}

static bool moves_bytes(const Expr *expr, int axis, Elem storage)
{
    switch (expr->kind) {
    case EXPR_CONSTANT: return has_equal_bytes(storage, expr->value);
    case EXPR_LOAD:
        if (!expr->axes && !expr->arg_count)
            return expr->storage == storage && elem_bytes(storage) == 1 && !elem_is_float(storage);
        return expr->storage == storage && expr->affine->scale[axis] == 1 &&
               !(expr->arg_count && expr->args[0]->axes & AXIS_BIT(axis));
    case EXPR_WITHIN:
        return (!expr->affine->scale[axis] || affine_axes(expr->affine) == AXIS_BIT(axis)) &&
               moves_bytes(expr->args[0], axis, storage) &&
               moves_bytes(expr->args[1], axis, storage);
    default: return false;
    }
}

bool is_block_copy(const Generic *g, int axis)
{
    if (g->accumulators.count || g->stores.count != 1)
        return false;
    const Store *store = &g->stores.items[0];
    return store->offset->scale[axis] == 1 && !store->depth &&
           !(store->scatter && store->scatter->axes & AXIS_BIT(axis)) &&
           moves_bytes(store->value, axis, g->results.items[0].type->elem);
}
