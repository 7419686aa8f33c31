/* What each layer of a compiled model costs, and where its buffers lie. */
#include "api/compile.h"
#include "ir/builtin.h"
#include "loops/buffer.h"
#include "loops/kernel.h"
#include "loops/plan.h"
#include "passes/entry/entry.h"
#include "support/integer.h"

typedef struct {
    Context *ctx;
    const Op *func;
    tosa2c_layer *layers; /* by number */
    int layer_count;
    int first, last; /* the layers of the statement being surveyed */
    Map buffers, weights;
    VEC(tosa2c_buffer *) placed;
} Survey;

static void reach_layer(Op *op, void *user)
{
    Survey *s = user;
    if (kernel_properties(op))
        s->last = (int)min64(max64(s->last, kernel_properties(op)->layer), s->layer_count);
}

static void use_buffer(Survey *s, const Value *value)
{
    int64_t offset = 0;
    if (value->type->kind != TYPE_BUFFER || !workspace_offset(s->func, value, &offset))
        return;
    tosa2c_buffer *buffer = map_get(&s->buffers, value);
    const int first = s->first;
    if (!buffer) {
        buffer = NEW(s->ctx, tosa2c_buffer);
        *buffer = (tosa2c_buffer){offset, type_bytes(value->type), first, first};
        map_put(s->ctx, &s->buffers, value, buffer);
        VEC_PUSH(s->ctx, &s->placed, buffer);
    }
    buffer->last_layer = (int)max64(first, s->last);
}

/* A constant counts under the first kernel that reads it. */
static void note_operands(Op *op, void *user)
{
    Survey *s = user;
    const Kernel *kernel = kernel_properties(op);
    for (int i = 0; i < op->operand_count; i++) {
        const Attr *weight = value_constant(op_operand(op, i));
        use_buffer(s, op_operand(op, i));
        if (kernel && weight && kernel->layer <= s->layer_count && !map_get(&s->weights, weight)) {
            map_put(s->ctx, &s->weights, weight, weight);
            s->layers[kernel->layer].weight_bytes += type_bytes(weight->type);
        }
    }
}

/* What a loop or a branch uses lives through all of it. */
static void survey(Survey *s, int64_t workspace_bytes)
{
    FOR_EACH_OP (op, &s->func->regions[0]) {
        const int next = s->last + 1;
        op_walk(op, reach_layer, s);
        reach_layer(op, s);
        s->first = (int)min64(next, max64(s->last, 1));
        while (s->first > 1 && s->layers[s->first - 1].runs_with_next)
            s->first--;
        op_walk(op, note_operands, s);
        note_operands(op, s);
    }
    int64_t *change = NEW_ARRAY(s->ctx, int64_t, s->layer_count + 3);
    for (int i = 0; i < s->placed.count; i++) {
        const tosa2c_buffer *buffer = s->placed.items[i];
        change[buffer->first_layer] += buffer->bytes;
        change[buffer->last_layer + 1] -= buffer->bytes;
    }
    int64_t live = 0;
    for (int number = 1; number <= s->layer_count; number++) {
        live += change[number];
        /* An output may lie over its dying input. */
        s->layers[number].live_bytes = min64(live, workspace_bytes);
    }
    map_clear(s->ctx, &s->buffers);
    map_clear(s->ctx, &s->weights);
}

static tosa2c_layer describe_layer(Context *ctx, const LayerPlan *layer)
{
    Text schedule = {.ctx = ctx};
    for (int i = 0; i < layer->nests.count; i++)
        text_printf(&schedule, "%s%s", i ? "; " : "", layer->nests.items[i].loops);
    return (tosa2c_layer){
        .number = layer->number,
        .name = layer->name,
        .model_name = layer->loc.origin ? layer->loc.origin->layer : NULL,
        .line = loc_line(ctx, layer->loc),
        .shape = layer->shape,
        .strategy = layer->strategy,
        .schedule = text_finish(&schedule),
        .runs_with_next = layer->shares_kernel,
        .macs = layer->macs,
    };
}

static const tosa2c_report *report(const tosa2c_model *model, const tosa2c_options *options)
{
    Context *ctx = model->context->ctx;
    CodegenOptions codegen = codegen_options(model, options, FOR_ANY_MACHINE);
    Plan *record = codegen.record = NEW(ctx, Plan);
    const CompiledModel compiled = compile_model(model, options, &codegen, NULL);
    const int count = record->layers.count;
    Survey s = {.ctx = ctx,
                .func = entry_function(ctx, compiled.module, NULL),
                .layers = NEW_ARRAY(ctx, tosa2c_layer, count + 1),
                .layer_count = count};
    const tosa2c_layer **layers = NEW_ARRAY(ctx, const tosa2c_layer *, count);
    int64_t macs = 0;
    for (int i = 0; i < count; i++) {
        s.layers[i + 1] = describe_layer(ctx, &record->layers.items[i]);
        layers[i] = &s.layers[i + 1];
        macs = saturating_add(macs, layers[i]->macs);
    }
    survey(&s, compiled.code.workspace_bytes);
    const tosa2c_report made = {
        .target = codegen.target->name,
        .macs = macs,
        .workspace_bytes = compiled.code.workspace_bytes,
        .state_bytes = compiled.code.state_bytes,
        .weight_bytes = compiled.code.weight_bytes,
        .layer_count = (size_t)count,
        .layers = layers,
        .buffer_count = (size_t)s.placed.count,
        .buffers = (const tosa2c_buffer *const *)s.placed.items,
    };
    return COPY_ARRAY(ctx, tosa2c_report, &made, 1);
}

tosa2c_status tosa2c_make_report(const tosa2c_model *model, const tosa2c_options *options,
                                 const tosa2c_report **made)
{
    ApiCall call;
    if (setjmp(*api_enter(model->context->ctx, &call)) == 0)
        *made = report(model, options);
    return api_leave(&call);
}
