/* If, Loop and Scan. */
#include <string.h>

#include "passes/frontend/control.h"
#include "passes/frontend/conversion.h"
#include "passes/frontend/indexing.h"
#include "passes/onnx/iteration.h"
#include "passes/onnx/rules.h"

static Value *give_results(const Node *n, Value *const *results)
{
    memcpy(n->results, results, (size_t)n->op->result_count * sizeof *results);
    return n->results[0];
}

static Value **lower_branch(const Node *n, const Builder *b, bool is_then)
{
    return lower_graph(n, b, is_then ? "then_branch" : "else_branch", 0, NULL, n->op->result_count);
}

/* Keeps only the results that are used, since the others need not agree in shape. Gives their
 * number. */
static int fill_branch(const Node *n, Branch *branch, bool is_then)
{
    const Builder b = builder_at_end(n->ctx, &branch->block, n->b->loc);
    VEC_PUSH(n->ctx, &n->frame->translation->branches, &branch->block);
    branch->results = lower_branch(n, &b, is_then);
    int count = 0;
    for (int i = 0; i < n->op->result_count; i++) {
        if (!node_gives(n, i))
            continue;
        if (!branch->results[i]->type->elem || !type_count(branch->results[i]->type))
            refuse_dependence_on_data(n, "choice of a sequence, an optional or an empty tensor");
        branch->results[count++] = branch->results[i];
    }
    return count;
}

/* A condition on shapes is known by now. Only its branch is lowered, since the other need not fit
 * those shapes. */
Value *onnx_if(const Node *n)
{
    const Attr *known = known_elements(n, n->in[0]);
    if (known && known->count == 1)
        return give_results(n, lower_branch(n, n->b, dense_at(known, 0).i));
    Branch *branches = NEW_ARRAY(n->ctx, Branch, 2);
    fill_branch(n, &branches[0], true);
    const int count = fill_branch(n, &branches[1], false);
    for (int i = 0; i < count; i++)
        if (branches[0].results[i]->type->rank != branches[1].results[i]->type->rank)
            refuse_dependence_on_data(n, "result's rank");
    Value **results = make_branches(n->b, n->in[0], &branches[0], &branches[1], count);
    n->frame->translation->branches.count -= 2;
    for (int i = 0; i < n->op->result_count; i++)
        n->results[i] = node_gives(n, i) ? *results++ : NULL;
    return n->results[0];
}

/* For each value of the state, whether the body hands it on unchanged. The state is the body's
 * inputs from `first` on, and its first outputs. */
static const bool *kept_state(const Node *n, int first, int count)
{
    const Block *body = node_graph(n, "body");
    bool *is_kept = NEW_ARRAY(n->ctx, bool, count + 1);
    for (int i = 0; i < count && i < body->last->operand_count; i++) {
        const Value *next = op_operand(body->last, i);
        while (is_operator(next->op, "Identity") && next->op->operand_count)
            next = op_operand(next->op, 0);
        is_kept[i] = next->block == body && next->index == first + i;
    }
    return is_kept;
}

/* Counts the node's results from `first` on, which get a row in each trip. Sets `are_needed` if any
 * of them is used. */
static int row_count(const Node *n, int first, bool *are_needed)
{
    if (first < 0 || first > n->op->result_count)
        node_fail(n, "has fewer outputs than values that it carries");
    for (int i = first; i < n->op->result_count; i++)
        *are_needed |= node_gives(n, i);
    return n->op->result_count - first;
}

static Value *as_condition(const Node *n, const Builder *b, Value *x)
{
    if (x->type->elem != ELEM_I1)
        node_fail(n, "needs a bool for its condition");
    return make_rank_0(b, x);
}

static Value **loop_trip(const Iteration *it, const Builder *b, Value *index, Value *const *state)
{
    Value **arguments = NEW_ARRAY(b->ctx, Value *, 1 + it->state_count);
    arguments[0] = make_cast(b, index, ELEM_I64);
    memcpy(arguments + 1, state, (size_t)it->state_count * sizeof *state);
    Value **results = lower_graph(it->n, b, "body", 1 + it->state_count, arguments,
                                  it->state_count + it->row_count);
    results[0] = as_condition(it->n, b, results[0]);
    return results;
}

/* As in the runtimes, the body's condition counts even if the node has none of its own. */
Value *onnx_loop(const Node *n)
{
    const Builder *b = n->b;
    const int carried = n->op->operand_count > 2 ? n->op->operand_count - 2 : 0;
    n->in[1] = n->in[1] ? as_condition(n, b, n->in[1]) : make_scalar(b, ELEM_I1, true);
    for (int i = 1; i <= 1 + carried; i++) {
        if (!n->in[i])
            node_fail(n, "cannot do without its input #%d", i);
        if (n->in[i]->type->elem && type_count(n->in[i]->type) == 1)
            n->in[i] = folded_throughout(b, n->in[i]);
    }
    Iteration it = {n, loop_trip, .state_count = 1 + carried, .initial = n->in + 1,
                    .has_condition = true};
    it.limit =
        n->in[0] ? make_cast(b, make_rank_0(b, n->in[0]), ELEM_I64) : make_highest(b, ELEM_I64);
    it.row_count = row_count(n, carried, &it.needs_rows);
    it.is_kept = kept_state(n, 1, it.state_count);
    return give_results(n, iterate(&it) + 1);
}

typedef struct {
    int count;
    Value **tensors; /* each with its steps first */
} Scanned;

static Value **scan_trip(const Iteration *it, const Builder *b, Value *index, Value *const *state)
{
    const Scanned *scanned = it->user;
    const int count = it->state_count + scanned->count;
    Value **arguments = NEW_ARRAY(b->ctx, Value *, count);
    for (int i = 0; i < count; i++)
        arguments[i] = i < it->state_count
                           ? state[i]
                           : make_gather(b, scanned->tensors[i - it->state_count], index, 0, 0);
    return lower_graph(it->n, b, "body", count, arguments, it->state_count + it->row_count);
}

static int64_t listed_or_zero(const Node *n, const char *name, int index)
{
    const Ints listed = node_ints(n, name);
    return index < listed.count ? listed.items[index] : 0;
}

static Value **scan(const Node *n, int count, Value *const *inputs, const char *directions)
{
    const Builder *b = n->b;
    Scanned scanned = {.count = (int)node_size(n, "num_scan_inputs", 0, 1)};
    Iteration it = {n, scan_trip, &scanned, .state_count = count - scanned.count,
                    .initial = inputs};
    it.row_count = row_count(n, it.state_count, &it.needs_rows);
    it.is_kept = kept_state(n, 0, it.state_count);
    scanned.tensors = NEW_ARRAY(n->ctx, Value *, scanned.count);
    for (int i = 0; i < scanned.count; i++) {
        Value *x = inputs[it.state_count + i];
        x = make_moved_axis(
            b, x, checked_axis(b, listed_or_zero(n, "scan_input_axes", i), x->type->rank), 0);
        scanned.tensors[i] = listed_or_zero(n, directions, i) ? make_reverse(b, x, 0) : x;
        require_count(n, "steps", x->type->dims[0], scanned.tensors[0]->type->dims[0]);
    }
    it.limit = make_scalar(b, ELEM_I64, (double)scanned.tensors[0]->type->dims[0]);
    Value **results = iterate(&it);
    for (int r = 0; r < it.row_count && it.needs_rows; r++) {
        Value *x = results[it.state_count + r];
        x = listed_or_zero(n, "scan_output_directions", r) ? make_reverse(b, x, 0) : x;
        results[it.state_count + r] = make_moved_axis(
            b, x, 0, checked_axis(b, listed_or_zero(n, "scan_output_axes", r), x->type->rank));
    }
    return results;
}

/* In opset 8 every tensor has a batch first, whose samples are scanned one after another. */
static Value *scan_each_sample(const Node *n)
{
    const Builder *b = n->b;
    const int count = n->op->operand_count - 1;
    if (n->in[0] || count < 1)
        node_fail(n,
                  "has sequence lengths, which tosa2c lacks; convert the model to a later opset");
    require_least_rank(n, n->in[1], 1);
    const int64_t batch = n->in[1]->type->dims[0];
    VEC(Value **) samples = {0};
    for (int64_t sample = 0; sample < batch || !sample; sample++) {
        Value **inputs = NEW_ARRAY(n->ctx, Value *, count);
        for (int i = 0; i < count; i++) {
            require_least_rank(n, n->in[1 + i], 1);
            inputs[i] = make_slice_at(b, n->in[1 + i], 0, sample);
        }
        VEC_PUSH(n->ctx, &samples, scan(n, count, inputs, "directions"));
    }
    Value **parts = NEW_ARRAY(n->ctx, Value *, samples.count);
    for (int i = 0; i < n->op->result_count; i++) {
        for (int sample = 0; sample < samples.count; sample++)
            parts[sample] = samples.items[sample][i];
        n->results[i] = node_gives(n, i) ? make_stack(b, samples.count, parts, 0) : NULL;
    }
    return n->results[0];
}

Value *onnx_scan(const Node *n)
{
    const bool has_batch = n->frame->opset < 9;
    for (int i = has_batch; i < n->op->operand_count; i++)
        if (!n->in[i])
            node_fail(n, "cannot do without its input #%d", i);
    if (has_batch)
        return scan_each_sample(n);
    return give_results(n, scan(n, n->op->operand_count, n->in, "scan_input_directions"));
}
