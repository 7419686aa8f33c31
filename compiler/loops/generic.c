#include "loops/generic.h"

#include <string.h>

#include "loops/substitute.h"
#include "support/integer.h"
#include "support/text.h"

Generic generic_start(Context *ctx, const char *name, const char *sources)
{
    return (Generic){.ctx = ctx, .name = name, .sources = sources};
}

Affine generic_add_axis(Generic *g, Axis axis)
{
    if (axis.extent == 1)
        return affine_constant(0);
    if (g->axes.count == MAX_AXES)
        diag_fatal(g->ctx, NO_LOC, "%s needs more than the limit of %d nested loops", g->sources,
                   MAX_AXES);
    VEC_PUSH(g->ctx, &g->axes, axis);
    return affine_axis(g->axes.count - 1);
}

Affine parallel_axis(Generic *g, const char *name, int64_t extent)
{
    return generic_add_axis(g, (Axis){.name = name, .extent = extent});
}

Affine reduction_axis(Generic *g, const char *name, int64_t extent)
{
    return generic_add_axis(g, (Axis){.name = name, .extent = extent, .is_reduction = true});
}

int generic_slot(const Generic *g, const Value *value)
{
    for (int slot = 0; slot < g->inputs.count; slot++)
        if (g->inputs.items[slot] == value)
            return slot;
    return -1;
}

int generic_input(Generic *g, Value *value)
{
    const int slot = generic_slot(g, value);
    if (slot >= 0)
        return slot;
    INVARIANT(g->ctx, g->inputs.count < MAX_INPUTS);
    VEC_PUSH(g->ctx, &g->inputs, value);
    return g->inputs.count - 1;
}

Range generic_range(const Generic *g, const Affine *affine)
{
    Range axes[MAX_AXES];
    for (int a = 0; a < MAX_AXES; a++)
        axes[a] = (Range){0, a < g->axes.count ? g->axes.items[a].extent - 1 : 0};
    return affine_range(affine, axes);
}

const Expr *expr_index(const Generic *g, Affine index)
{
    if (!affine_axes(&index))
        return expr_int(g->ctx, ELEM_I32, index.constant);
    return expr_node(g->ctx, (Expr){.kind = EXPR_INDEX,
                                    .type = ELEM_I32,
                                    .affine = affine_intern(g->ctx, &index),
                                    .range = generic_range(g, &index)});
}

static Range element_range(const Value *tensor)
{
    const Attr *constant = value_constant(tensor);
    const Elem elem = tensor->type->elem;
    if (elem_is_float(elem))
        return (Range){0};
    if (!constant)
        return elem_range(elem);
    Range range;
    dense_bounds(constant, &range.low, &range.high);
    return range;
}

const Expr *expr_load_like(Generic *g, Value *tensor, Affine offset, const Expr *more,
                           const Expr *like)
{
    tensor = view_source(tensor);
    if (more && (more->kind == EXPR_CONSTANT || more->kind == EXPR_INDEX) &&
        !(like && is_byte_lookup(like))) {
        offset =
            more->affine ? affine_add(offset, *more->affine) : affine_plus(offset, more->value.i);
        more = NULL;
    }
    const Attr *constant = value_constant(tensor);
    const Elem type = compute_type(tensor->type->elem);
    const bool is_plain = !(like && like->depth) && !(more && more->flags & EXPR_HAS_CHECK);
    if (constant && is_plain) {
        if (constant->is_splat || (!like && dense_is_uniform(constant)))
            return expr_constant(g->ctx, type, dense_at(constant, 0));
        if (!more && !affine_axes(&offset) && offset.constant >= 0 &&
            offset.constant < constant->count)
            return expr_constant(g->ctx, type, dense_at(constant, offset.constant));
    }
    return expr_node(g->ctx,
                     (Expr){.kind = EXPR_LOAD,
                            .type = type,
                            .storage = tensor->type->elem,
                            .slot = generic_input(g, tensor),
                            .depth = like ? like->depth : 0,
                            .affine = affine_intern(g->ctx, &offset),
                            .range = like                             ? like->range
                                     : constant && constant->is_splat ? elem_range(type)
                                                                      : element_range(tensor),
                            .arg_count = more != NULL,
                            .args = {more},
                            .flags = like ? like->flags & EXPR_WRAPS : 0});
}

const Expr *expr_load(Generic *g, Value *tensor, Affine offset)
{
    return expr_load_like(g, tensor, offset, NULL, NULL);
}

const Expr *expr_gather(Generic *g, Value *tensor, Affine offset, const Expr *more)
{
    return expr_load_like(g, tensor, offset, more, NULL);
}

const Expr *expr_within(const Generic *g, Affine index, int64_t extent, const Expr *inside,
                        const Expr *fill)
{
    const Range range = generic_range(g, &index);
    INVARIANT(g->ctx, inside->type == fill->type);
    if (range_contains((Range){0, extent - 1}, range) || inside == fill)
        return inside;
    if (range.high < 0 || range.low >= extent)
        return fill;
    return expr_node(g->ctx, (Expr){.kind = EXPR_WITHIN,
                                    .type = inside->type,
                                    .affine = affine_intern(g->ctx, &index),
                                    .extent = extent,
                                    .range = range_union(inside->range, fill->range),
                                    .arg_count = 2,
                                    .args = {inside, fill}});
}

const Expr *generic_accumulator(Generic *g, const Expr *init)
{
    VEC_PUSH(g->ctx, &g->accumulators, (Accumulator){.init = init});
    return expr_node(g->ctx, (Expr){.kind = EXPR_ACCUMULATOR,
                                    .type = init->type,
                                    .slot = g->accumulators.count - 1,
                                    .range = elem_range(init->type)});
}

void generic_step(Generic *g, const Expr *accumulator, const Expr *step)
{
    INVARIANT(g->ctx, accumulator->type == step->type);
    g->accumulators.items[accumulator->slot].step = step;
}

int generic_result(Generic *g, const Type *type)
{
    VEC_PUSH(g->ctx, &g->results, (Result){type, NO_DESTINATION});
    return g->results.count - 1;
}

int generic_update(Generic *g, Value *destination)
{
    VEC_PUSH(g->ctx, &g->results, (Result){destination->type, generic_input(g, destination)});
    return g->results.count - 1;
}

void generic_scatter(Generic *g, int result, Affine offset, const Expr *more, const Expr *value)
{
    INVARIANT(g->ctx, value->type == compute_type(g->results.items[result].type->elem));
    VEC_PUSH(g->ctx, &g->stores, (Store){result, affine_intern(g->ctx, &offset), more, value, 0});
}

void generic_store(Generic *g, int result, Affine offset, const Expr *value)
{
    generic_scatter(g, result, offset, NULL, value);
}

const char *joined_sources(Context *ctx, const char *first, const char *second)
{
    enum { MAX_SOURCES_LENGTH = 160 };
    const char *const ellipsis = " + ...";
    if (strlen(first) + strlen(second) <= MAX_SOURCES_LENGTH)
        return format_string(ctx, "%s + %s", first, second);
    if (strlen(first) < strlen(second))
        first = second;
    return strstr(first, ellipsis) ? first : format_string(ctx, "%s%s", first, ellipsis);
}

int generic_marked_axis(const Generic *g, Mark mark)
{
    for (int a = 0; a < g->axes.count; a++)
        if (g->axes.items[a].mark == mark)
            return a;
    return NO_AXIS;
}

enum { ACCUMULATOR_ROOTS = 3, STORE_ROOTS = 2 };

static int root_count(const Generic *g)
{
    return ACCUMULATOR_ROOTS * g->accumulators.count + STORE_ROOTS * g->stores.count;
}

/* The body's outermost expressions, by number. Some are NULL. */
static const Expr **root_at(const Generic *g, int number)
{
    const int in_stores = number - ACCUMULATOR_ROOTS * g->accumulators.count;
    if (in_stores >= 0) {
        Store *store = &g->stores.items[in_stores / STORE_ROOTS];
        return in_stores % STORE_ROOTS ? &store->value : &store->scatter;
    }
    Accumulator *accumulator = &g->accumulators.items[number / ACCUMULATOR_ROOTS];
    const Expr **roots[] = {&accumulator->init, &accumulator->step, &accumulator->shortcut};
    return roots[number % ACCUMULATOR_ROOTS];
}

InputSet generic_loaded_inputs(const Generic *g)
{
    InputSet used = 0;
    for (int i = 0; i < root_count(g); i++)
        used |= *root_at(g, i) ? (*root_at(g, i))->inputs : 0;
    return used;
}

static InputSet used_inputs(const Generic *g)
{
    InputSet used = generic_loaded_inputs(g);
    for (int i = 0; i < g->results.count; i++)
        if (g->results.items[i].destination != NO_DESTINATION)
            used |= (InputSet)1 << g->results.items[i].destination;
    return used;
}

Op *generic_emit(const Builder *b, const Generic *g)
{
    Generic *stored = COPY_ARRAY(b->ctx, Generic, g, 1);
    while (__builtin_popcountll(used_inputs(stored)) < stored->inputs.count)
        *stored = generic_rebuilt(stored);
    const Type **types = NEW_ARRAY(b->ctx, const Type *, g->results.count);
    int result_count = 0;
    for (int i = 0; i < g->results.count; i++)
        if (g->results.items[i].type->kind == TYPE_TENSOR)
            types[result_count++] = g->results.items[i].type;
    Op *op = op_create(b, &loop_ops[LOOP_GENERIC], stored->inputs.count, stored->inputs.items,
                       result_count, types);
    stored->inputs.count = 0;
    op->properties = stored;
    return op;
}

#define UNSHARE(ctx, vec)                                                                          \
    ((vec)->capacity = (vec)->count,                                                               \
     (vec)->items = arena_copy(ctx, (vec)->items, (size_t)(vec)->count, sizeof *(vec)->items))

Generic generic_unshared(const Generic *g)
{
    Generic copy = *g;
    copy.axes.capacity = copy.axes.count;
    copy.inputs.capacity = copy.inputs.count;
    UNSHARE(g->ctx, &copy.accumulators);
    UNSHARE(g->ctx, &copy.results);
    UNSHARE(g->ctx, &copy.stores);
    return copy;
}

Generic generic_of(Context *ctx, const Op *op)
{
    Generic g = *generic_properties(op);
    g.inputs.items = op_operand_values(ctx, op);
    g.inputs.count = op->operand_count;
    return generic_unshared(&g);
}

bool generic_updates(const Generic *g, int slot)
{
    for (int i = 0; i < g->results.count; i++)
        if (g->results.items[i].destination == slot)
            return true;
    return false;
}

Op *generic_replace(Op *op, const Generic *g)
{
    const Builder b = builder_before(g->ctx, op);
    Generic same_value = *g;
    same_value.checksum = generic_properties(op) ? generic_properties(op)->checksum : 0;
    Op *replacement = generic_emit(&b, &same_value);
    op_replace(op, op_result_values(g->ctx, replacement));
    return replacement;
}

Generic generic_copy(Context *ctx, Value *source)
{
    Generic g = generic_start(ctx, "copy", "copy");
    const Affine i = parallel_axis(&g, "i", type_count(source->type));
    generic_store(&g, generic_result(&g, source->type), i, expr_load(&g, source, i));
    return g;
}

int64_t generic_points(const Generic *g, AxisSet axes)
{
    int64_t points = 1;
    for (int a = 0; a < g->axes.count; a++)
        if (axes & AXIS_BIT(a))
            points = saturating_mul(points, g->axes.items[a].extent);
    return points;
}

AxisSet generic_all_axes(const Generic *g)
{
    return AXIS_BIT(g->axes.count) - 1;
}

AxisSet generic_reduction_axes(const Generic *g)
{
    AxisSet axes = 0;
    for (int a = 0; a < g->axes.count; a++)
        if (g->axes.items[a].is_reduction)
            axes |= AXIS_BIT(a);
    return axes;
}

AxisSet generic_parallel_axes(const Generic *g)
{
    return generic_all_axes(g) & ~generic_reduction_axes(g);
}

static int collect_nodes(const Generic *g, ExprList *nodes)
{
    const uint64_t stamp = context_stamp(g->ctx);
    int count = 0;
    for (int i = 0; i < root_count(g); i++)
        count += expr_collect(g->ctx, *root_at(g, i), stamp, nodes);
    return count;
}

ExprList generic_nodes(const Generic *g)
{
    ExprList nodes = {0};
    collect_nodes(g, &nodes);
    return nodes;
}

int generic_size(const Generic *g)
{
    return collect_nodes(g, NULL);
}

unsigned generic_flags(const Generic *g)
{
    unsigned flags = 0;
    for (int i = 0; i < root_count(g); i++)
        flags |= *root_at(g, i) ? (*root_at(g, i))->flags : 0;
    return flags;
}

void generic_rewrite(Generic *g, Rewriter *rewriter)
{
    for (int i = 0; i < root_count(g); i++)
        *root_at(g, i) = rewrite(rewriter, *root_at(g, i));
}

void generic_rewrite_finish(Generic *g, Rewriter *rewriter)
{
    for (int i = ACCUMULATOR_ROOTS * g->accumulators.count; i < root_count(g); i++)
        *root_at(g, i) = rewrite(rewriter, *root_at(g, i));
}

bool is_reorderable_step(const Expr *step)
{
    static const Prim reorderable[] = {PRIM_ADD,    PRIM_MUL,    PRIM_MIN,      PRIM_MAX,
                                       PRIM_MINNUM, PRIM_MAXNUM, PRIM_MIN_I8X4, PRIM_MAX_I8X4};
    for (int i = 0; i < COUNT_OF(reorderable); i++)
        if (expr_is_prim(step, reorderable[i]))
            return step->args[0]->kind == EXPR_ACCUMULATOR &&
                   !(step->args[1]->flags & EXPR_HAS_ACCUMULATOR);
    return false;
}

bool has_long_finish(const Generic *g)
{
    enum { LONG_FINISH = 10 };
    const ExprList nodes = expr_nodes(g->ctx, g->stores.items[0].value);
    int count = 0;
    for (int i = 0; i < nodes.count; i++)
        count += nodes.items[i]->kind == EXPR_PRIM && elem_is_float(nodes.items[i]->type);
    return count >= LONG_FINISH;
}
