/* The tail of a model is what its user must compute: the refused node, every other node whose size
 * is data, and all that follows them. The cut is the tensors that the tail reads from the rest.
 *
 *     mask = Greater(Gather(scores, 1), 0.5)
 *     kept = GatherND(boxes, NonZero(mask))        gives "scores,boxes" */
#include "passes/onnx/cut_advice.h"

#include "ir/builtin.h"
#include "onnx/ops.h"
#include "support/text.h"

enum { MAX_SHOWN_NAME = 200 };

static const char *const sized_by_data[] = {"Compress", "NonMaxSuppression", "NonZero", "Unique",
                                            NULL};
static const char *const measuring[] = {"Shape", "Size", NULL};
static const char *const selecting[] = {
    "Equal", "Gather", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Slice", "Split", NULL};

/* Both sets hold only ops of the graph itself, which stand for those in their subgraphs too. */
typedef struct {
    Context *ctx;
    const Block *graph;
    Map varying; /* with the model's data */
    Map tail;
} Cut;

static bool is_among(const Op *op, const char *const *names)
{
    while (*names && !is_operator(op, *names))
        names++;
    return *names;
}

static const Op *outermost(const Op *op)
{
    while (builtin_code(op_parent(op)) != BUILTIN_FUNC)
        op = op_parent(op);
    return op;
}

static void add_users(Context *ctx, Map *set, const Value *value)
{
    FOR_EACH_USE (use, value)
        map_put(ctx, set, outermost(use->user), use);
}

static void follow_data(Cut *cut)
{
    for (int i = 0; i < cut->graph->arguments.count; i++)
        add_users(cut->ctx, &cut->varying, cut->graph->arguments.items[i]);
    FOR_EACH_OP (op, cut->graph) {
        if (is_among(op, measuring))
            map_put(cut->ctx, &cut->varying, op, NULL);
        if (map_get(&cut->varying, op) && is_among(op, sized_by_data))
            map_put(cut->ctx, &cut->tail, op, op);
        for (int i = 0; i < op->result_count; i++) {
            if (map_get(&cut->varying, op))
                add_users(cut->ctx, &cut->varying, &op->results[i]);
            if (map_get(&cut->tail, op))
                add_users(cut->ctx, &cut->tail, &op->results[i]);
        }
    }
}

static bool serves_only_tail(const Cut *cut, const Op *op)
{
    for (int i = 0; i < op->result_count; i++)
        FOR_EACH_USE (use, &op->results[i])
            if (use->user == cut->graph->last || !map_get(&cut->tail, outermost(use->user)))
                return false;
    return true;
}

/* A detector picks and compares the scores of each class in turn. With those steps in the tail, the
 * cut is one tensor of scores, not two tensors for each class. */
static void take_selections(Cut *cut)
{
    for (const Op *op = cut->graph->last; op; op = op->previous)
        if (is_among(op, selecting) && serves_only_tail(cut, op))
            map_put(cut->ctx, &cut->tail, op, op);
}

static bool is_needed_after(const Cut *cut, const Value *value)
{
    FOR_EACH_USE (use, value)
        if (use->user == cut->graph->last || map_get(&cut->tail, outermost(use->user)))
            return true;
    return false;
}

const char *advised_cut(Context *ctx, const Op *refused)
{
    refused = outermost(refused);
    Cut cut = {ctx, .graph = refused->parent};
    map_put(ctx, &cut.tail, refused, refused);
    follow_data(&cut);
    take_selections(&cut);
    Text names = {.ctx = ctx};
    FOR_EACH_OP (op, cut.graph) {
        if (!map_get(&cut.varying, op) || map_get(&cut.tail, op))
            continue;
        for (int i = 0; i < op->result_count; i++) {
            const char *name = value_name(&op->results[i]);
            if (name && is_needed_after(&cut, &op->results[i])) {
                text_puts(&names, names.length ? "," : "");
                text_escape(&names, name, MAX_SHOWN_NAME);
            }
        }
    }
    return text_finish(&names);
}
