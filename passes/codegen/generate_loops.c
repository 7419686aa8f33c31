/* Turns each scheduled generic, or group of them, into a kernel of loops and vector statements.
 *
 * A generic with a band becomes a function of a range of it, and a driver hands out the ranges:
 *
 *     parallel for each band:
 *         for each image of the batch:
 *             for each step of the band:
 *                 stage(rows of this step);  depthwise(rows of this step) */
#include "loops/analysis/access.h"
#include "loops/analysis/overlap.h"
#include "loops/analysis/weights.h"
#include "loops/group.h"
#include "loops/schedule.h"
#include "loops/schedule_file.h"
#include "passes/codegen/naming.h"
#include "passes/codegen/nest.h"
#include "passes/registry.h"
#include "support/integer.h"
#include "support/text.h"

typedef struct {
    Context *ctx;
    const CodegenOptions *options;
    Setting setting;
    VEC(Op *) members;
    Map name_counts;
    Map counted_weights;
} Generator;

typedef struct {
    Context *ctx;
    Function function;
    VEC(Value *) buffers;
    const Expr *band, *first, *last;
    const Expr *slice; /* counts the points of the shared axes */
} Driver;

static const char *unique_name(Generator *gen, const char *stem)
{
    stem = intern(gen->ctx, stem);
    int *count = map_get(&gen->name_counts, stem);
    if (!count)
        map_put(gen->ctx, &gen->name_counts, stem, count = NEW(gen->ctx, int));
    return ++*count == 1 ? stem : format_string(gen->ctx, "%s_%d", stem, *count);
}

static const char *describe(const Generic *g)
{
    if (!g->axes.count)
        return layer_tensors(g);
    return format_string(g->ctx, "%s; loops %s", layer_tensors(g), schedule_summary(g));
}

static int buffer_number(const Driver *driver, const Value *buffer)
{
    int number = 0;
    while (number < driver->buffers.count && driver->buffers.items[number] != buffer)
        number++;
    return number;
}

static bool is_ring(const Generator *gen, const Value *buffer)
{
    for (int m = 0; m + 1 < gen->members.count; m++) {
        const Op *member = gen->members.items[m];
        if (op_operand(member, generic_properties(member)->results.items[0].destination) == buffer)
            return true;
    }
    return false;
}

static void declare_buffers(const Generator *gen, Driver *driver)
{
    for (int m = 0; m < gen->members.count; m++) {
        const Op *member = gen->members.items[m];
        for (int slot = 0; slot < member->operand_count; slot++) {
            Value *buffer = op_operand(member, slot);
            if (buffer_number(driver, buffer) < driver->buffers.count)
                continue;
            VEC_PUSH(gen->ctx, &driver->buffers, buffer);
            if (is_ring(gen, buffer))
                declare_unique(
                    gen->ctx, &driver->function,
                    (Variable){"ring", buffer->type->elem, .is_pointer = true, .is_written = true});
            else
                declare_buffer(gen->ctx, &driver->function, buffer,
                               generic_updates(generic_properties(member), slot));
        }
    }
    driver->function.parameter_count = driver->buffers.count;
}

static const Expr *declare_integer(Driver *driver, const char *name, Range range)
{
    const int variable =
        declare_unique(driver->ctx, &driver->function, (Variable){name, .type = ELEM_I32});
    return variable_value(driver->ctx, &driver->function, variable, range, 0);
}

static const Expr *band_edge(Driver *driver, const char *name, const Expr *band, const Expr *bands,
                             int64_t extent, StmtList *out)
{
    Context *ctx = driver->ctx;
    const Elem type = band->range.high * extent > INT32_MAX ? ELEM_I64 : ELEM_I32;
    const Expr *edge = expr_binary(
        ctx, PRIM_DIV, expr_with_int(ctx, PRIM_MUL, expr_convert(ctx, band, type), extent),
        expr_convert(ctx, bands, type));
    const Expr *variable = declare_integer(driver, name, (Range){0, extent});
    stmt_add(ctx, out, (Stmt){STMT_LET, .variable = variable->slot},
             expr_convert(ctx, edge, ELEM_I32), NULL);
    return variable;
}

static StmtList *share_among_threads(Driver *driver, int64_t threads, int64_t extent)
{
    Context *ctx = driver->ctx;
    driver->band = declare_integer(driver, "band", (Range){0, threads - 1});
    const Expr *bands = declare_integer(driver, "bands", (Range){1, threads});
    Stmt *loop = stmt_add(ctx, &driver->function.body,
                          (Stmt){STMT_PARALLEL, driver->band->slot, .count = threads}, NULL, NULL);
    driver->first = band_edge(driver, "first", driver->band, bands, extent, &loop->body);
    driver->last = band_edge(driver, "last", expr_with_int(ctx, PRIM_ADD, driver->band, 1), bands,
                             extent, &loop->body);
    return &loop->body;
}

static void add_shared_indices(Context *ctx, const Generic *g, const Expr *slice, Stmt *call)
{
    const int count = shared_axis_count(g);
    for (int a = 0; a < count; a++) {
        const Expr *index = expr_with_int(ctx, PRIM_DIV, slice,
                                          generic_points(g, AXIS_BIT(count) - AXIS_BIT(a + 1)));
        VEC_PUSH(ctx, &call->values,
                 a ? expr_with_int(ctx, PRIM_REM, index, g->axes.items[a].extent) : index);
    }
}

static void call_member(const Generator *gen, Driver *driver, int m, const Expr *first,
                        const Expr *last, StmtList *out)
{
    Context *ctx = gen->ctx;
    const Op *member = gen->members.items[m];
    Stmt *call = stmt_add(ctx, out, (Stmt){STMT_CALL, .variable = m}, NULL, NULL);
    for (int slot = 0; slot < member->operand_count; slot++) {
        const Value *buffer = op_operand(member, slot);
        Expr address = {.kind = EXPR_LOAD,
                        .type = compute_type(buffer->type->elem),
                        .storage = buffer->type->elem,
                        .slot = buffer_number(driver, buffer),
                        .affine = affine_intern(ctx, &(Affine){0})};
        if (driver->band && is_ring(gen, buffer)) {
            address.arg_count = 1;
            address.args[0] = expr_with_int(ctx, PRIM_MUL, driver->band, buffer->type->dims[1]);
        }
        VEC_PUSH(ctx, &call->values, expr_node(ctx, address));
    }
    add_shared_indices(ctx, generic_properties(member), driver->slice, call);
    VEC_PUSH(ctx, &call->values, first);
    VEC_PUSH(ctx, &call->values, last);
}

static const Expr *row_at(Context *ctx, const Expr *step, int64_t rate, int64_t offset)
{
    return expr_with_int(ctx, PRIM_ADD, expr_with_int(ctx, PRIM_MUL, step, rate), offset);
}

static StmtList *loop_over_slices(Driver *driver, const Generic *last, StmtList *out)
{
    Context *ctx = driver->ctx;
    const int64_t count = generic_points(last, AXIS_BIT(shared_axis_count(last)) - 1);
    if (count == 1)
        return out;
    driver->slice = declare_integer(driver, "slice", (Range){0, count - 1});
    return &stmt_add(ctx, out, (Stmt){STMT_FOR, driver->slice->slot, .axis = NO_AXIS},
                     expr_int(ctx, ELEM_I32, 0), expr_int(ctx, ELEM_I32, count))
                ->body;
}

static void run_in_steps(const Generator *gen, Driver *driver, StmtList *out)
{
    Context *ctx = gen->ctx;
    int64_t warm_up = 0;
    for (int m = 0; m < gen->members.count; m++)
        warm_up = max64(warm_up, warm_up_steps(&generic_properties(gen->members.items[m])->pace));
    const Expr *start = expr_with_int(ctx, PRIM_SUB, driver->first, warm_up);
    const Expr *step =
        declare_integer(driver, "step", (Range){-warm_up, driver->last->range.high - 1});
    Stmt *loop =
        stmt_add(ctx, out, (Stmt){STMT_FOR, step->slot, .axis = NO_AXIS}, start, driver->last);
    for (int m = 0; m < gen->members.count; m++) {
        const Generic *g = generic_properties(gen->members.items[m]);
        const Pace *pace = &g->pace;
        const Expr *earliest =
            expr_with_int(ctx, PRIM_MAX, row_at(ctx, driver->first, pace->rate, pace->trail), 0);
        const Expr *first =
            expr_binary(ctx, PRIM_MAX, row_at(ctx, step, pace->rate, pace->lead), earliest);
        const Expr *last = row_at(ctx, step, pace->rate, pace->lead + pace->rate);
        call_member(gen, driver, m, first, expr_with_int(ctx, PRIM_MIN, last, band_extent(g)),
                    &loop->body);
    }
}

static Driver build_driver(const Generator *gen, const Generic *last)
{
    const int64_t extent = step_count(last);
    Driver driver = {.ctx = gen->ctx,
                     .first = expr_int(gen->ctx, ELEM_I32, 0),
                     .last = expr_int(gen->ctx, ELEM_I32, extent)};
    declare_buffers(gen, &driver);
    StmtList *body = &driver.function.body;
    if (last->is_threaded)
        body = share_among_threads(&driver, min64(gen->options->threads, extent), extent);
    if (last->pace.rate)
        run_in_steps(gen, &driver, loop_over_slices(&driver, last, body));
    else
        call_member(gen, &driver, 0, driver.first, driver.last, body);
    return driver;
}

static void permit_overlaps(const Generator *gen, Op *kernel)
{
    const Op *writer = VEC_LAST(&gen->members);
    const Value *output =
        op_operand(writer, generic_properties(writer)->results.items[0].destination);
    int output_number = 0;
    while (op_operand(kernel, output_number) != output)
        output_number++;
    VEC(int64_t) fields = {0};
    for (int i = 0; i < kernel->operand_count; i++) {
        const Value *input = op_operand(kernel, i);
        int64_t distance;
        if (input == output || value_static(input) || is_ring(gen, input) ||
            !overlap_distance(gen->ctx, gen->members.items, gen->members.count, input, &distance) ||
            distance >= type_bytes(output->type))
            continue;
        VEC_PUSH(gen->ctx, &fields, output_number);
        VEC_PUSH(gen->ctx, &fields, i);
        VEC_PUSH(gen->ctx, &fields, distance);
    }
    if (fields.count)
        op_set_attr(gen->ctx, kernel, "overlaps",
                    attr_ints(gen->ctx, ELEM_I64, fields.count, fields.items));
}

static void generate_kernel(Generator *gen)
{
    Context *ctx = gen->ctx;
    Op *last_op = VEC_LAST(&gen->members);
    const Generic *last = generic_properties(last_op);
    const bool is_driven = band_extent(last) > 0;
    Kernel *kernel = NEW(ctx, Kernel);
    kernel->layer = last->layer;
    kernel->checksum = last->checksum;
    for (int m = 0; m < gen->members.count; m++) {
        const Generic g = generic_of(ctx, gen->members.items[m]);
        Function function = build_nest(&g, gen->options, &gen->setting);
        const char *stem = g.layer ? format_string(ctx, "%s_%d", g.name, g.layer) : g.name;
        function.name = unique_name(gen, is_driven ? format_string(ctx, "%s_part", stem) : stem);
        function.sources = g.sources;
        function.description = describe(&g);
        /* Lines and the layers' names differ from one export to the next. */
        function.loc = gen->options->updatable_weights ? NO_LOC : gen->members.items[m]->loc;
        VEC_PUSH(ctx, &kernel->functions, function);
    }
    const Builder b = builder_before(ctx, outermost_op(last_op));
    Op *op = op_create(&b, &loop_ops[LOOP_KERNEL], last_op->operand_count,
                       op_operand_values(ctx, last_op), 0, NULL);
    op->properties = kernel;
    if (is_driven) {
        Driver driver = build_driver(gen, last);
        driver.function.name =
            unique_name(gen, format_string(ctx, "%s_%d", last->name, last->layer));
        VEC_PUSH(ctx, &kernel->functions, driver.function);
        op_set_operands(ctx, op, driver.buffers.count, driver.buffers.items);
    }
    if (gen->options->optimize == OPTIMIZE_MEMORY)
        permit_overlaps(gen, op);
    op_erase(outermost_op(last_op));
    gen->members.count = 0;
}

static void record_weights(Generator *gen, const Op *op)
{
    LayerEntry *layer = find_layer(gen->options->record, generic_properties(op)->layer);
    for (int i = 0; layer && i < op->operand_count; i++) {
        const Attr *weights = value_static(op_operand(op, i));
        if (weights && !map_get(&gen->counted_weights, weights)) {
            map_put(gen->ctx, &gen->counted_weights, weights, weights);
            layer->weight_bytes += type_bytes(weights->type);
        }
    }
}

static void visit(Op *op, void *user)
{
    Generator *gen = user;
    const Generic *g = generic_properties(op);
    if (loop_code(op) == LOOP_GROUP)
        generate_kernel(gen);
    if (!g)
        return;
    if (op->result_count || !g->is_scheduled)
        op_fatal(gen->ctx, op,
                 "is not ready for loops: run --schedule-loops and --bufferize first");
    record_weights(gen, op);
    VEC_PUSH(gen->ctx, &gen->members, op);
    if (!group_of(op))
        generate_kernel(gen);
}

static void run(const PassRun *run)
{
    op_walk(run->root, visit,
            &(Generator){.ctx = run->ctx,
                         .options = run->codegen,
                         .setting = setting_of(run->root, run->codegen)});
}

const Pass generate_loops_pass = {
    .name = "generate-loops",
    .summary = "Turn scheduled generics into kernels of loops and vector statements",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_KERNELS,
    .run = run,
};
