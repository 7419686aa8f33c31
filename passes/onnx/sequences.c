/* Sequences and optional values, which exist only at compile time. */
#include <inttypes.h>

#include "passes/frontend/indexing.h"
#include "passes/onnx/rules.h"
#include "support/integer.h"

typedef struct {
    int count;
    Value **items;
} Tensors;

/* Each edit copies the list, so a loop that grows a sequence takes quadratic time. The copies
 * therefore count towards the limit on the model's size. */
static Tensors tensors_of(const Node *n, int index)
{
    const Op *marker = n->in[index]->op;
    n->frame->translation->node_count += marker->operand_count / 16;
    return (Tensors){marker->operand_count, op_operand_values(n->ctx, marker)};
}

Value *onnx_sequence_empty(const Node *n)
{
    return make_sequence(n->b, 0, NULL);
}

Value *onnx_sequence_construct(const Node *n)
{
    return make_sequence(n->b, n->op->operand_count, n->in);
}

Value *onnx_sequence_length(const Node *n)
{
    return make_scalar(n->b, ELEM_I64, n->in[0]->op->operand_count);
}

/* A position from -count to `last`, counted from the start. The default is `last`. */
static int position(const Node *n, int index, int count, int last)
{
    const int64_t given = n->in[index] ? operand_int(n, index, "position") : last;
    if (given < -count || given > last || last < 0)
        node_fail(n, "has the position %" PRId64 " in a sequence of %d", given, count);
    return (int)(given < 0 ? given + count : given);
}

/* Tensors of one shape can be chosen from at run time. */
Value *onnx_sequence_at(const Node *n)
{
    const Builder *b = n->b;
    const Tensors all = tensors_of(n, 0);
    bool is_uniform = all.count && !known_elements(n, n->in[1]);
    for (int i = 0; i < all.count; i++)
        is_uniform &= all.items[i]->type == all.items[0]->type;
    if (!is_uniform)
        return all.items[position(n, 1, all.count, all.count - 1)];
    Value *index = indices_along(n, make_rank_0(b, n->in[1]), all.count);
    return make_gather(b, make_stack(b, all.count, all.items, 0), index, 0, 0);
}

Value *onnx_sequence_insert(const Node *n)
{
    const Tensors old = tensors_of(n, 0);
    const int at = position(n, 2, old.count, old.count);
    Value **items = NEW_ARRAY(n->ctx, Value *, old.count + 1);
    for (int i = 0; i <= old.count; i++)
        items[i] = i == at ? n->in[1] : old.items[i - (i > at)];
    return make_sequence(n->b, old.count + 1, items);
}

Value *onnx_sequence_erase(const Node *n)
{
    const Tensors all = tensors_of(n, 0);
    for (int i = position(n, 1, all.count, all.count - 1); i + 1 < all.count; i++)
        all.items[i] = all.items[i + 1];
    return make_sequence(n->b, all.count - 1, all.items);
}

Value *onnx_concat_from_sequence(const Node *n)
{
    const Tensors all = tensors_of(n, 0);
    if (!all.count)
        node_fail(n, "has an empty sequence");
    const bool stacks = node_int(n, "new_axis", 0);
    const int axis =
        checked_axis(n->b, node_required_int(n, "axis"), all.items[0]->type->rank + stacks);
    return (stacks ? make_stack : make_concat)(n->b, all.count, all.items, axis);
}

Value *onnx_split_to_sequence(const Node *n)
{
    const int axis = node_axis(n, 0, n->in[0]->type->rank);
    const int64_t extent = n->in[0]->type->dims[axis];
    Ints sizes = operand_ints(n, 1, "sizes");
    if (!n->in[1] || !n->in[1]->type->rank) {
        const int64_t size = min64(sizes.count ? sizes.items[0] : 1, INT32_MAX);
        if (size < 1)
            node_fail(n, "has parts of size %" PRId64, size);
        sizes = equal_parts(n, extent, size, ceil_div(extent, size));
    }
    Value **parts = NEW_ARRAY(n->ctx, Value *, sizes.count + 1);
    split_into(n, axis, sizes, parts);
    for (int i = 0; i < sizes.count && !n->in[1] && !node_int(n, "keepdims", 1); i++)
        parts[i] = make_squeeze(n->b, parts[i], axis);
    return make_sequence(n->b, sizes.count, parts);
}

static Value **map_one(const Node *n, int place, int count)
{
    Value **arguments = COPY_ARRAY(n->ctx, Value *, n->in, n->op->operand_count);
    for (int i = 0; i < n->op->operand_count; i++) {
        if (!n->in[i] || !is_sequence(n->in[i]))
            continue;
        require_count(n, "sequence", n->in[i]->op->operand_count, count);
        arguments[i] = op_operand(n->in[i]->op, place);
    }
    return lower_graph(n, n->b, "body", n->op->operand_count, arguments, n->op->result_count);
}

Value *onnx_sequence_map(const Node *n)
{
    const int count = n->in[0]->op->operand_count;
    Value ***mapped = NEW_ARRAY(n->ctx, Value **, count + 1);
    for (int place = 0; place < count; place++)
        mapped[place] = map_one(n, place, count);
    Value **items = NEW_ARRAY(n->ctx, Value *, count + 1);
    for (int r = 0; r < n->op->result_count; r++) {
        for (int place = 0; place < count; place++) {
            items[place] = mapped[place][r];
            if (!items[place]->type->elem)
                node_fail(n, "can only make sequences of tensors of numbers");
        }
        n->results[r] = make_sequence(n->b, count, items);
    }
    return n->results[0];
}

Value *onnx_optional(const Node *n)
{
    return n->in[0] ? n->in[0] : make_empty_optional(n->b);
}

Value *onnx_optional_has_element(const Node *n)
{
    return make_scalar(n->b, ELEM_I1, n->in[0] && !is_empty_optional(n->in[0]));
}

Value *onnx_optional_get_element(const Node *n)
{
    if (is_empty_optional(n->in[0]))
        node_fail(n, "has an optional that is empty");
    return n->in[0];
}
