#include "passes/schedule/work.h"

#include <math.h>

#include "ir/builtin.h"
#include "loops/analysis/contraction.h"
#include "loops/group.h"
#include "loops/usual_path.h"
#include "passes/schedule/lane_choice.h"
#include "support/integer.h"

/* A value is made once for each point of the axes that it depends on. */
static double evaluations(const Generic *g, const Expr *node, AxisSet sum_axes)
{
    return (double)generic_points(g, node->flags & EXPR_HAS_ACCUMULATOR ? sum_axes : node->axes);
}

/* A look-up in a table counts as one. */
static bool is_operation(const Expr *node)
{
    if (node->kind == EXPR_LOAD)
        return node->arg_count > 0;
    return node->kind == EXPR_PRIM && node->prim != PRIM_TO_BITS && node->prim != PRIM_FROM_BITS;
}

static double count_operations(const Generic *g, const ExprList *nodes, AxisSet sum_axes)
{
    double count = 0;
    for (int i = 0; i < nodes->count; i++)
        count += is_operation(nodes->items[i]) ? evaluations(g, nodes->items[i], sum_axes) : 0;
    return count;
}

static void count_arithmetic(Work *work, const Generic *g, const Schedule *loops,
                             const CodegenOptions *options)
{
    TileBody body = body_of(g, options);
    const AxisSet all = generic_all_axes(g);
    const Elem sum = is_contraction(g) ? g->accumulators.items[0].step->type : ELEM_NONE;
    if (sum == ELEM_F32 || sum == ELEM_I32) {
        const char *name = is_dot(body.instruction) ? body.instruction->name : elem_name(sum);
        const Products products = {schedule_has_matrix(loops) ? mark_word(MARK_MATRIX) : name,
                                   (double)generic_points(g, all) * body.instruction->k};
        VEC_PUSH(g->ctx, &work->products, products);
        body.step.count--; /* the product itself */
    }
    work->operations += count_operations(g, &body.step, all) +
                        count_operations(g, &body.finish, all & ~generic_reduction_axes(g));
}

static double access_bytes(const Generic *g, AxisSet axes, Elem storage, int depth)
{
    return (double)generic_points(g, axes) * elem_bytes(storage) * (double)max64(depth, 1);
}

/* A slice or a gather may read far less than its whole tensor. */
static double bytes_read(const Generic *g, int slot)
{
    const ExprList nodes = generic_nodes(g);
    double bytes = 0;
    for (int i = 0; i < nodes.count; i++) {
        const Expr *load = nodes.items[i];
        if (load->kind == EXPR_LOAD && load->slot == slot)
            bytes += access_bytes(g, load->axes, load->storage, load->depth);
    }
    return fmin(bytes, (double)type_bytes(g->inputs.items[slot]->type));
}

static double bytes_written(const Generic *g)
{
    const AxisSet parallel = generic_parallel_axes(g);
    double bytes = 0;
    for (int i = 0; i < g->stores.count; i++) {
        const Store *store = &g->stores.items[i];
        const Elem storage = g->results.items[store->result].type->elem;
        bytes += access_bytes(g, parallel, storage, store->depth);
    }
    return bytes;
}

/* Rings, and the copies that a layer makes for itself, are ways to do the work and no part of it.
 */
static bool is_internal(const Op *reader, Value *tensor)
{
    const Op *writer = through_group(tensor)->op;
    return writer && generic_properties(writer) &&
           (generic_properties(writer)->layer == generic_properties(reader)->layer ||
            (group_of(reader) && group_of(reader) == group_of(writer)));
}

static void count_bytes(Work *work, const Op *op, const Generic *g)
{
    for (int slot = 0; slot < g->inputs.count; slot++) {
        if (value_constant(g->inputs.items[slot]))
            work->weight_bytes += bytes_read(g, slot);
        else if (!is_internal(op, g->inputs.items[slot]))
            work->input_bytes += bytes_read(g, slot);
    }
    const bool fills_ring = group_of(op) && op != group_last_member(group_of(op));
    work->output_bytes = fills_ring ? 0 : bytes_written(g);
}

void count_work(Work *work, const Op *op, const Generic *nest, const Schedule *loops,
                const CodegenOptions *options)
{
    const Generic g = generic_usual_path(nest);
    work->target = options->target;
    work->is_under_control_flow |=
        builtin_code(op_parent(group_of(op) ? group_of(op) : op)) != BUILTIN_FUNC;
    count_arithmetic(work, &g, loops, options);
    count_bytes(work, op, &g);
}
