#include "passes/schedule/grouping.h"

#include "loops/analysis/access.h"
#include "loops/substitute.h"
#include "support/integer.h"

static bool may_be_member(const Op *op)
{
    const Generic *g = generic_properties(op);
    return generic_is_open(g) && g->axes.count < MAX_AXES - 1 &&
           !(generic_flags(g) & EXPR_HAS_CHECK);
}

static bool may_be_marked(const Generic *g, int axis)
{
    return axis < g->axes.count && !g->axes.items[axis].is_reduction &&
           (g->axes.items[axis].mark != MARK_LANE || g->plan.is_scalar);
}

/* Splits an axis if the shared points end inside it. */
static bool mark_axes(Generic *g, int64_t shared_points)
{
    int band = 0;
    for (; shared_points > 1; shared_points /= g->axes.items[band++].extent) {
        if (!may_be_marked(g, band))
            return false;
        const int64_t extent = g->axes.items[band].extent;
        if (extent > shared_points && extent % shared_points == 0)
            *g = generic_split_axis(g, band, extent / shared_points);
        else if (shared_points % extent)
            return false;
    }
    if (!may_be_marked(g, band))
        return false;
    *g = generic_with_mark(g, band, MARK_BAND);
    for (int a = 0; a < band; a++)
        g->axes.items[a].mark = MARK_SHARED;
    return true;
}

static const Member *find_member(const Group *group, const Op *op)
{
    for (int i = 0; i < group->members.count; i++)
        if (group->members.items[i].op == op)
            return &group->members.items[i];
    return NULL;
}

/* The load of a computed tensor that is larger than the result and than any other such tensor; or
 * NULL. */
static const Expr *dominant_load(const Generic *g)
{
    const ExprList nodes = generic_nodes(g);
    const Expr *dominant = NULL;
    int64_t most = type_count(g->results.items[0].type);
    for (int i = 0; i < nodes.count; i++) {
        const Value *tensor =
            nodes.items[i]->kind == EXPR_LOAD ? g->inputs.items[nodes.items[i]->slot] : NULL;
        if (tensor && generic_properties(tensor->op) && type_count(tensor->type) > most) {
            dominant = nodes.items[i];
            most = type_count(tensor->type);
        }
    }
    return dominant;
}

/* A fused transposition leaves the axes in the result's order, but a reduction must take its rows
 * in the order in which they are made. */
static Generic in_order_of_input(const Generic *g)
{
    const Expr *load = g->accumulators.count ? dominant_load(g) : NULL;
    if (!load)
        return *g;
    const AxisSet moved = affine_axes(load->affine) & ~generic_reduction_axes(g);
    int by_scale[MAX_AXES];
    int left = axes_by_scale(load->affine, by_scale);
    Generic ordered = generic_shell(g);
    Substitution s = {.from = g, .to = &ordered};
    for (int place = 0; place < g->axes.count; place++) {
        int axis = place;
        if (moved & AXIS_BIT(place)) {
            do
                axis = by_scale[--left];
            while (!(moved & AXIS_BIT(axis)));
        }
        s.axes[axis] = generic_add_axis(&ordered, g->axes.items[axis]);
    }
    substitute_body(&s);
    return ordered;
}

bool group_start(Context *ctx, Op *last, int depth, Group *group)
{
    *group = (Group){.block = 1};
    if (!may_be_member(last) || depth >= generic_properties(last)->axes.count)
        return false;
    const Generic g = generic_of(ctx, last);
    Member member = {last, in_order_of_input(&g), .pace.rate = 1};
    group->shared_points = generic_points(&member.g, AXIS_BIT(depth) - 1);
    if (!mark_axes(&member.g, group->shared_points))
        return false;
    VEC_PUSH(ctx, &group->members, member);
    return true;
}

static bool is_read_only_by_members(const Group *group, const Op *producer)
{
    FOR_EACH_USE (use, op_result(producer))
        if (!find_member(group, use->user))
            return false;
    return op_result(producer)->uses;
}

/* Whether its readers take each row in the step in which it is made, and no other. */
static bool keeps_step(const Member *member)
{
    return member->pace.rate == 1 && !member->pace.lead && !member->pace.trail &&
           member->ring_rows <= 1;
}

static bool admits_in_parts(Context *ctx, const Group *group, Op *producer, int64_t parts,
                            Member *member)
{
    if (!may_be_member(producer) || producer->result_count != 1 ||
        producer->parent != group->members.items[0].op->parent || find_member(group, producer) ||
        !is_read_only_by_members(group, producer))
        return false;
    Generic g = generic_of(ctx, producer);
    Rows rows;
    if (!mark_axes(&g, group->shared_points) || !find_rows(&g, &rows) || rows.size % parts)
        return false;
    Pace pace = {.lead = INT64_MIN, .trail = INT64_MAX};
    int64_t oldest = INT64_MAX;
    FOR_EACH_USE (use, op_result(producer)) {
        const Member *reader = find_member(group, use->user);
        const int slot = generic_slot(&reader->g, use->value);
        RowWindow window;
        if (slot < 0 || !find_row_window(&reader->g, slot, rows_in_parts(rows, parts), &window) ||
            (pace.rate && pace.rate != reader->pace.rate * window.stride))
            return false;
        pace.rate = reader->pace.rate * window.stride;
        pace.lead =
            max64(pace.lead, window.stride * (reader->pace.lead - 1) + window.rows.high + 1);
        pace.trail = min64(pace.trail, window.stride * reader->pace.trail + window.rows.low);
        oldest = min64(oldest, window.stride * reader->pace.lead + window.rows.low);
    }
    if (pace.rate % parts)
        return false;
    pace = (Pace){pace.rate / parts, ceil_div(pace.lead, parts), floor_div(pace.trail, parts)};
    *member = (Member){producer, g, pace,
                       min64(pace.rate + pace.lead - floor_div(oldest, parts), rows.count), parts};
    return group->block == 1 ||
           (keeps_step(member) && rows.count == member_rows(&group->members.items[0]));
}

bool group_admits(Context *ctx, const Group *group, Op *producer, Member *member)
{
    return admits_in_parts(ctx, group, producer, 1, member);
}

bool group_admits_coarse(Context *ctx, Group *group, Op *producer, Member *member)
{
    enum { MOST_PARTS = 4 };
    const int64_t step = group->members.items[0].pace.rate;
    for (int64_t parts = 2; parts <= MOST_PARTS && group->block == 1; parts++) {
        group_set_step(ctx, group, step * parts / gcd64(step, parts));
        if (admits_in_parts(ctx, group, producer, parts, member))
            return true;
    }
    group_set_step(ctx, group, step);
    return false;
}

bool group_has_windows(const Group *group)
{
    for (int i = 0; i < group->members.count; i++)
        if (group->members.items[i].ring_rows > group->members.items[i].pace.rate)
            return true;
    return false;
}

Rows member_result_rows(const Member *member)
{
    Rows rows;
    INVARIANT(member->g.ctx, find_rows(&member->g, &rows));
    return rows;
}

int64_t member_ring_bytes(const Group *group, const Member *member)
{
    if (!member->ring_rows)
        return 0;
    return member_result_rows(member).size * member->ring_rows * group->block *
           elem_bytes(op_result(member->op)->type->elem);
}

void group_set_step(Context *ctx, Group *group, int64_t rows)
{
    const int count = group->members.count;
    group->members.items[0].pace.rate = rows;
    for (group->members.count = 1; group->members.count < count; group->members.count++) {
        Member *member = &group->members.items[group->members.count];
        INVARIANT(ctx, admits_in_parts(ctx, group, member->op, member->row_parts, member));
    }
}
