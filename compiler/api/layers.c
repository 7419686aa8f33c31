#include "api/layers.h"

#include "loops/buffer.h"
#include "loops/kernel.h"
#include "passes/entry/entry.h"
#include "support/integer.h"

typedef struct {
    Context *ctx;
    const Op *func;
    tosa2c_layer *layers; /* by number */
    int layer_count;
    int first, last; /* the layers of the statement being surveyed */
    Map buffers;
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
        *buffer = (tosa2c_buffer){offset, type_bytes(value->type), first, .last_layer = first};
        map_put(s->ctx, &s->buffers, value, buffer);
        VEC_PUSH(s->ctx, &s->placed, buffer);
    }
    buffer->last_layer = (int)max64(first, s->last);
}

/* In the workspace, inputs are there from the start and outputs stay to the end. */
static void note_arguments(Survey *s, bool inputs)
{
    const Block *body = &s->func->regions[0];
    for (int i = 0; i < body->arguments.count; i++)
        if ((i < op_int(s->func, "input_count")) == inputs)
            use_buffer(s, body->arguments.items[i]);
}

static void note_operands(Op *op, void *user)
{
    for (int i = 0; i < op->operand_count; i++)
        use_buffer(user, op_operand(op, i));
}

/* What a loop or a branch uses lives through all of it. */
static void find_lifetimes(Survey *s)
{
    s->first = 1;
    note_arguments(s, true);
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
    note_arguments(s, false);
    map_clear(s->ctx, &s->buffers);
}

/* A segment tree over the workspace's bytes. */
typedef struct Cover {
    int buffers;   /* that hold all of this node's bytes */
    int64_t bytes; /* that any buffer holds */
    struct Cover *halves;
} Cover;

static void cover(Context *ctx, Cover *node, int64_t start, int64_t end,
                  const tosa2c_buffer *buffer, int change)
{
    if (buffer->offset >= end || buffer->offset + buffer->bytes <= start)
        return;
    if (buffer->offset <= start && end <= buffer->offset + buffer->bytes) {
        node->buffers += change;
    } else {
        const int64_t middle = start + (end - start) / 2;
        node->halves = node->halves ? node->halves : NEW_ARRAY(ctx, Cover, 2);
        cover(ctx, &node->halves[0], start, middle, buffer, change);
        cover(ctx, &node->halves[1], middle, end, buffer, change);
    }
    const int64_t below = node->halves ? node->halves[0].bytes + node->halves[1].bytes : 0;
    node->bytes = node->buffers ? end - start : below;
}

/* The sizes of the live buffers cannot just be added: an output may lie over its dying input,
 * and one layer's buffers may take turns in the same bytes. */
static void count_live_bytes(const Survey *s, int64_t workspace_bytes)
{
    typedef VEC(const tosa2c_buffer *) Buffers;
    Buffers *ending = NEW_ARRAY(s->ctx, Buffers, s->layer_count + 2);
    Cover root = {0};
    for (int number = 1, next = 0; number <= s->layer_count; number++) {
        for (; next < s->placed.count && s->placed.items[next]->first_layer <= number; next++) {
            const tosa2c_buffer *buffer = s->placed.items[next];
            cover(s->ctx, &root, 0, workspace_bytes, buffer, 1);
            VEC_PUSH(s->ctx, &ending[buffer->last_layer], buffer);
        }
        s->layers[number].live_bytes = root.bytes;
        for (int i = 0; i < ending[number].count; i++)
            cover(s->ctx, &root, 0, workspace_bytes, ending[number].items[i], -1);
    }
}

static tosa2c_layer describe_layer(Context *ctx, const LayerEntry *layer)
{
    Text schedule = {.ctx = ctx};
    for (int i = 0; i < layer->nests.count; i++)
        text_printf(&schedule, "%s%s", i ? "; " : "", layer->nests.items[i].loops);
    return (tosa2c_layer){
        .number = layer->number,
        .name = layer->name,
        .model_name = layer->loc.origin ? layer->loc.origin->layer : NULL,
        .line = loc_line(ctx, layer->loc),
        .shape = layer->tensors,
        .strategy = layer->strategy,
        .schedule = text_finish(&schedule),
        .runs_with_next = layer->shares_kernel,
        .macs = layer->macs,
        .weight_bytes = layer->weight_bytes,
    };
}

/* Turns each offset in the whole workspace into a pool and an offset in that pool. */
static void share_out_buffers(const Survey *s)
{
    for (int i = 0; i < s->placed.count; i++) {
        tosa2c_buffer *buffer = s->placed.items[i];
        const PoolOffset at = pool_offset(s->func, buffer->offset);
        buffer->pool = at.pool;
        buffer->offset = at.offset;
    }
}

LayerTable describe_layers(Context *ctx, const CompiledModel *model)
{
    const ScheduleFile *record = model->options.record;
    Survey s = {.ctx = ctx,
                .func = entry_function(ctx, model->module, NULL),
                .layers = NEW_ARRAY(ctx, tosa2c_layer, record->layers.count + 1),
                .layer_count = record->layers.count};
    for (int i = 0; i < s.layer_count; i++)
        s.layers[i + 1] = describe_layer(ctx, &record->layers.items[i]);
    find_lifetimes(&s);
    count_live_bytes(&s, model->code.workspace_bytes);
    share_out_buffers(&s);
    return (LayerTable){s.layers, s.layer_count, (const tosa2c_buffer *const *)s.placed.items,
                        s.placed.count};
}

double layer_cycles(const ScheduleFile *record, const LayerEntry *layer, const double *cycles)
{
    double sum = 0;
    for (int number = first_timed_with(record, layer)->number;
         cycles && !layer->is_timed_with_next && number <= layer->number; number++)
        sum += cycles[number];
    return sum;
}
