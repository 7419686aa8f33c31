/* Removes the channels of an integer network that carry no information.
 *
 *     conv2d (64 filters, 40 of them zero)         conv2d (24 filters)
 *     rescale, clamp, depthwise_conv2d ...   ->    the same on 24 channels
 *     conv2d (64 inputs)                           conv2d (24 inputs), the rest in its bias
 *
 * A web is a convolution (the producer), the channelwise ops after it, and the convolutions that
 * read them (the consumers). A channel goes if each consumer gives it no weight, or sees in it a
 * constant that its bias can take over. Dropping inputs makes later filters zero, and dropping
 * filters leaves earlier channels without weights, so the webs are visited forwards and then
 * backwards. */
#include <string.h>

#include "ir/collector.h"
#include "loops/options.h"
#include "passes/registry.h"
#include "passes/tosa/channel_range.h"
#include "support/integer.h"
#include "tosa/build.h"
#include "tosa/validate.h"

typedef struct {
    Op *op;
    int input;          /* the node that feeds it */
    ChannelRange range; /* of the current channel; for a consumer, in its input */
    int64_t *bias;      /* of a consumer, with the dropped channels in it */
} Node;

typedef struct {
    Context *ctx;
    int lanes;
    VEC(Node) nodes; /* the producer first, and each after its input */
    int64_t channels;
    bool *is_dropped;
    int64_t *kept; /* `kept_count` channels, in order; dropped ones fill the last vector */
    int64_t kept_count;
} Web;

static bool is_consumer(const Web *web, int node)
{
    return node > 0 && tosa_code(web->nodes.items[node].op) == TOSA_CONV2D;
}

static bool find_web(Web *web, Op *producer)
{
    web->nodes.count = 0;
    web->channels = channel_count(op_result(producer));
    VEC_PUSH(web->ctx, &web->nodes, (Node){.op = producer});
    for (int node = 0; node < web->nodes.count; node++) {
        if (is_consumer(web, node))
            continue;
        FOR_EACH_USE (use, op_result(web->nodes.items[node].op)) {
            if ((!is_constant_conv(use->user) && !is_channelwise(use->user)) ||
                tosa_op_problem(web->ctx, use->user))
                return false;
            VEC_PUSH(web->ctx, &web->nodes, (Node){.op = use->user, .input = node});
        }
    }
    return web->channels > 1 && !tosa_op_problem(web->ctx, producer);
}

static bool is_padded(const Op *conv)
{
    const int64_t *pad = op_ints(conv, "pad");
    return pad[0] || pad[1] || pad[2] || pad[3];
}

/* Whether the consumer can do without the channel. With `commit`, its bias takes it over. */
static bool absorb_channel(const Node *consumer, int64_t channel, bool commit)
{
    const Op *conv = consumer->op;
    const Attr *weights = value_constant(op_operand(conv, CONV_WEIGHT));
    const int64_t *dims = weights->type->dims;
    const int64_t taps = dims[1] * dims[2];
    const int64_t weight_zp = operand_at(conv, CONV_WEIGHT_ZP, 0);
    const int64_t value = consumer->range.low - operand_at(conv, CONV_INPUT_ZP, 0);
    const bool is_constant =
        consumer->range.low == consumer->range.high && (value == 0 || !is_padded(conv));
    for (int64_t filter = 0; filter < dims[0]; filter++) {
        int64_t bias = consumer->bias[filter];
        for (int64_t tap = 0; tap < taps; tap++) {
            const int64_t weight =
                dense_at(weights, (filter * taps + tap) * dims[3] + channel).i - weight_zp;
            if (weight && !is_constant)
                return false;
            bias += weight * value;
        }
        if (abs64(bias) > elem_max(op_operand_type(conv, CONV_BIAS)->elem))
            return false;
        if (commit)
            consumer->bias[filter] = bias;
    }
    return true;
}

static bool try_to_drop(const Web *web, int64_t channel)
{
    Node *nodes = web->nodes.items;
    nodes[0].range = filter_range(nodes[0].op, channel);
    for (int i = 1; i < web->nodes.count; i++) {
        const ChannelRange input = nodes[nodes[i].input].range;
        nodes[i].range =
            is_consumer(web, i) ? input : channelwise_range(nodes[i].op, channel, input);
        if (is_consumer(web, i) && !absorb_channel(&nodes[i], channel, false))
            return false;
    }
    for (int i = 1; i < web->nodes.count; i++)
        if (is_consumer(web, i))
            absorb_channel(&nodes[i], channel, true);
    return true;
}

/* False if every channel is needed. */
static bool choose_channels(Web *web)
{
    web->is_dropped = NEW_ARRAY(web->ctx, bool, web->channels);
    web->kept = NEW_ARRAY(web->ctx, int64_t, web->channels);
    for (int i = 1; i < web->nodes.count; i++) {
        Node *node = &web->nodes.items[i];
        const int64_t filters = is_consumer(web, i) ? channel_count(op_result(node->op)) : 0;
        node->bias = NEW_ARRAY(web->ctx, int64_t, filters);
        for (int64_t filter = 0; filter < filters; filter++)
            node->bias[filter] = operand_at(node->op, CONV_BIAS, filter);
    }
    int64_t needed = 0;
    for (int64_t channel = 0; channel < web->channels; channel++) {
        web->is_dropped[channel] = try_to_drop(web, channel);
        needed += !web->is_dropped[channel];
    }
    /* Sums over channels go in groups of up to four, whatever the lanes. */
    const int64_t multiple = gcd64(web->channels, max64(web->lanes, 4));
    int64_t spare = round_up(max64(needed, 1), multiple) - needed;
    web->kept_count = 0;
    for (int64_t channel = 0; channel < web->channels; channel++)
        if (!web->is_dropped[channel] || spare-- > 0)
            web->kept[web->kept_count++] = channel;
    return needed < web->channels;
}

static const Type *narrowed_type(const Web *web, const Type *type, int axis)
{
    int64_t dims[MAX_RANK];
    memcpy(dims, type->dims, (size_t)type->rank * sizeof *dims);
    dims[axis] = web->kept_count;
    return type_with_dims(web->ctx, type, type->rank, dims);
}

static void set_constant(Context *ctx, Op *op, int operand, const Attr *dense)
{
    const Builder b = builder_before(ctx, op);
    op_set_operand(op, operand, tosa_const(&b, dense));
}

/* Cuts a constant operand down to the kept channels along `axis`. Dropped channels that only
 * fill up a vector get `blank`, unless that is NULL. */
static void compact_operand(const Web *web, Op *op, int operand, int axis, const Scalar *blank)
{
    const Attr *old = value_constant(op_operand(op, operand));
    const Elem elem = old->type->elem;
    if (old->type->dims[axis] != web->channels)
        return;
    const Type *type = narrowed_type(web, type_with_elem(web->ctx, old->type, elem), axis);
    int64_t inner = 1;
    for (int d = axis + 1; d < type->rank; d++)
        inner *= type->dims[d];
    const int64_t count = type_count(type);
    void *data = arena_alloc(web->ctx, (size_t)count, (size_t)elem_bytes(elem));
    for (int64_t i = 0; i < count; i++) {
        const int64_t channel = web->kept[i / inner % web->kept_count];
        const int64_t from =
            (i / inner / web->kept_count * web->channels + channel) * inner + i % inner;
        elem_store(elem, data, i, blank && web->is_dropped[channel] ? *blank : dense_at(old, from));
    }
    set_constant(web->ctx, op, operand, attr_dense_collected(web->ctx, type, data));
}

static void compact_weights(const Web *web, Op *conv, int axis)
{
    const Scalar zero_point = {.i = operand_at(conv, CONV_WEIGHT_ZP, 0)};
    compact_operand(web, conv, CONV_WEIGHT, axis, &zero_point);
}

static void compact_consumer(const Web *web, const Node *node)
{
    const Type *type = type_tensor_1d(web->ctx, op_operand_type(node->op, CONV_BIAS)->elem,
                                      channel_count(op_result(node->op)));
    compact_weights(web, node->op, 3);
    set_constant(web->ctx, node->op, CONV_BIAS, attr_dense_ints(web->ctx, type, node->bias));
}

static void compact_result(const Web *web, Op *op)
{
    const Builder b = builder_before(web->ctx, op);
    Value *result = op_result(op);
    result->type = narrowed_type(web, result->type, result->type->rank - 1);
    switch (tosa_code(op)) {
    case TOSA_CONV2D:
    case TOSA_DEPTHWISE_CONV2D:
        compact_weights(web, op, tosa_code(op) == TOSA_CONV2D ? 0 : 2);
        compact_operand(web, op, CONV_BIAS, 0, NULL);
        break;
    case TOSA_RESCALE:
        compact_operand(web, op, 1, 0, NULL);
        compact_operand(web, op, 2, 0, NULL);
        break;
    case TOSA_RESHAPE:
    case TOSA_SLICE:
        op_set_operand(op, op->operand_count - 1,
                       tosa_const_shape(&b, result->type->rank, result->type->dims));
        break;
    default: break;
    }
}

static void visit_web(Web *web, Op *producer)
{
    if (!is_constant_conv(producer) || !find_web(web, producer) || !choose_channels(web))
        return;
    for (int i = 0; i < web->nodes.count; i++) {
        if (is_consumer(web, i))
            compact_consumer(web, &web->nodes.items[i]);
        else
            compact_result(web, web->nodes.items[i].op);
    }
}

static void visit_regions(Web *web, const Op *parent)
{
    for (int r = 0; r < parent->region_count; r++) {
        FOR_EACH_OP (op, &parent->regions[r]) {
            visit_web(web, op);
            visit_regions(web, op);
        }
        for (Op *op = parent->regions[r].last; op; op = op->previous)
            visit_web(web, op);
    }
}

static void run(const PassRun *run)
{
    const CodegenOptions *codegen = run->codegen;
    if (codegen->keep_zero_filters || strcmp(codegen->strategy, "auto") != 0)
        return;
    Web web = {.ctx = run->ctx, .lanes = codegen->target->lanes};
    visit_regions(&web, run->root);
    erase_dead_ops(run->root);
}

const Pass drop_zero_filters_pass = {
    .name = "drop-zero-filters",
    .summary = "Remove the channels of integer convolutions that are constant or have no weight",
    .anchor = ANCHOR_FUNCTION,
    .run = run,
};
