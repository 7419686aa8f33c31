#include "passes/onnx/node.h"

#include <inttypes.h>
#include <string.h>

#include "ir/builtin.h"
#include "ir/print.h"
#include "passes/onnx/cut_advice.h"
#include "support/text.h"

/* No list of extents, axes or parts is longer. */
enum { MAX_LISTED_INTS = MAX_OPS };

/* The argument for --stop-at, as "=a,b", or nothing. A function goes as a whole. */
static const char *cut_before(const Node *n)
{
    while (n->frame->caller)
        n = n->frame->caller;
    const char *names = advised_cut(n->ctx, n->op);
    return *names ? format_string(n->ctx, "=%s", shell_word(n->ctx, names)) : "";
}

void refuse_dependence_on_data(const Node *n, const char *role)
{
    op_error(n->ctx, n->op,
             "depends on the model's data for its %s, but tosa2c needs every size at compile time",
             role);
    diag_note(n->ctx, NO_LOC,
              "cut the graph before this node with --stop-at%s, and do the rest in your own code; "
              "or, if an input of the model decides the size, make that input an initializer",
              cut_before(n));
    context_escape(n->ctx);
}

bool node_gives(const Node *n, int index)
{
    return index < n->op->result_count && n->op->results[index].uses;
}

Value *given_operand(const Node *n, const Op *op, int index)
{
    return map_get(&n->frame->lowered, op_operand(op, index));
}

static const Attr *entry_of(const Attr *attr, const char *key)
{
    return attr && attr->kind == ATTR_DICT ? dict_get(attr, key) : NULL;
}

const Block *node_graph(const Node *n, const char *name)
{
    const Attr *region = entry_of(op_attr(n->op, name), ONNX_REGION_KEY);
    if (!region || region->kind != ATTR_SCALAR || region->scalar.i < 0 ||
        region->scalar.i >= n->op->region_count)
        node_fail(n, "needs a graph of its own for its attribute '%s'", name);
    return &n->op->regions[region->scalar.i];
}

const Attr *node_attr(const Node *n, const char *name)
{
    const Attr *attr = op_attr(n->op, name);
    const Attr *reference = entry_of(attr, ONNX_REFERENCE_KEY);
    if (!reference)
        return attr;
    if (reference->kind != ATTR_STRING || !n->frame->caller)
        node_fail(n, "takes its attribute '%s' from a function, but stands in none", name);
    attr = node_attr(n->frame->caller, reference->string);
    return attr ? attr : entry_of(op_attr(n->frame->func, ONNX_DEFAULTS_ATTR), reference->string);
}

static const Attr *attr_of_kind(const Node *n, const char *name, AttrKind kind, bool is_float,
                                const char *described)
{
    const Attr *attr = node_attr(n, name);
    if (attr && (attr->kind != kind ||
                 (kind == ATTR_SCALAR && elem_is_float(attr->type->elem) != is_float)))
        node_fail(n, "needs %s for its attribute '%s'", described, name);
    return attr;
}

int64_t node_int(const Node *n, const char *name, int64_t fallback)
{
    const Attr *attr = attr_of_kind(n, name, ATTR_SCALAR, false, "an integer");
    return attr ? attr->scalar.i : fallback;
}

int64_t node_required_int(const Node *n, const char *name)
{
    if (!node_attr(n, name))
        node_fail(n, "lacks its attribute '%s'", name);
    return node_int(n, name, 0);
}

int64_t node_size(const Node *n, const char *name, int64_t fallback, int64_t least)
{
    const int64_t size =
        fallback < least ? node_required_int(n, name) : node_int(n, name, fallback);
    if (size < least || size > INT32_MAX)
        node_fail(n, "cannot have %" PRId64 " for its attribute '%s'", size, name);
    return size;
}

double node_float(const Node *n, const char *name, double fallback)
{
    const Attr *attr = attr_of_kind(n, name, ATTR_SCALAR, true, "a float");
    return attr ? attr->scalar.f : (float)fallback;
}

const char *node_string(const Node *n, const char *name, const char *fallback)
{
    const Attr *attr = attr_of_kind(n, name, ATTR_STRING, false, "a string");
    return attr ? attr->string : fallback;
}

Ints node_ints(const Node *n, const char *name)
{
    const Attr *attr = attr_of_kind(n, name, ATTR_INTS, false, "integers");
    return attr && attr->count ? (Ints){(int)attr->count, attr->ints} : (Ints){0};
}

int node_axis(const Node *n, int64_t fallback, int rank)
{
    return checked_axis(n->b, node_int(n, "axis", fallback), rank);
}

int node_choice(const Node *n, const char *name, const char *const *words)
{
    const char *word = node_string(n, name, words[0]);
    for (int i = 0; words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    node_fail(n, "cannot have %s for its attribute '%s'", quoted_name(n->ctx, word), name);
}

Elem node_elem(const Node *n, const char *name, Elem fallback)
{
    if (fallback && !node_attr(n, name))
        return fallback;
    const DataTypeInfo *info = &data_types[data_type_numbered(node_required_int(n, name))];
    if (!info->elem)
        node_fail(n, "gives %s, a type that tosa2c lacks", info->name);
    return info->elem;
}

const Attr *known_elements(const Node *n, Value *value)
{
    return value_constant(folded_throughout(n->b, value));
}

const Attr *operand_elements(const Node *n, int index, const char *role)
{
    if (!n->in[index])
        node_fail(n, "cannot do without its %s", role);
    const Attr *elements = known_elements(n, n->in[index]);
    if (!elements)
        refuse_dependence_on_data(n, role);
    return elements;
}

Ints operand_ints(const Node *n, int index, const char *role)
{
    if (!n->in[index])
        return (Ints){0};
    const Type *type = n->in[index]->type;
    if (elem_is_float(type->elem) || type_count(type) > MAX_LISTED_INTS)
        node_fail(n, "needs a list of integers for its %s, not %s", role,
                  type_string(n->ctx, type));
    const Attr *elements = operand_elements(n, index, role);
    int64_t *items = NEW_ARRAY(n->ctx, int64_t, elements->count + 1);
    for (int64_t i = 0; i < elements->count; i++)
        items[i] = dense_at(elements, i).i;
    return (Ints){(int)elements->count, items};
}

int64_t operand_int(const Node *n, int index, const char *role)
{
    const Ints ints = operand_ints(n, index, role);
    require_count(n, role, ints.count, 1);
    return ints.items[0];
}

double operand_number(const Node *n, int index, const char *role)
{
    const Attr *elements = operand_elements(n, index, role);
    require_count(n, role, elements->count, 1);
    const Scalar number = dense_at(elements, 0);
    return elem_is_float(elements->type->elem) ? number.f : (double)number.i;
}

Shape operand_shape(const Node *n, int index, const char *role)
{
    const Ints extents = operand_ints(n, index, role);
    Shape shape = {0};
    shape_append(n->b, &shape, extents.count, extents.items);
    return shape;
}

Ints listed_ints(const Node *n, const char *name, int index)
{
    return n->in[index] ? operand_ints(n, index, name) : node_ints(n, name);
}

Shape distinct_axes(const Node *n, Ints listed, int rank)
{
    Shape axes = {0};
    bool is_taken[MAX_RANK] = {0};
    for (int i = 0; i < (listed.items ? listed.count : rank); i++) {
        const int axis = listed.items ? checked_axis(n->b, listed.items[i], rank) : i;
        if (is_taken[axis])
            node_fail(n, "names axis %d twice", axis);
        is_taken[axis] = true;
        shape_push(n->b, &axes, axis);
    }
    return axes;
}

void require_count(const Node *n, const char *role, int64_t count, int64_t wanted)
{
    if (count != wanted)
        node_fail(n, "has %" PRId64 " numbers for its %s, but needs %" PRId64, count, role, wanted);
}

void require_shape(const Node *n, const Value *x, const char *role, Shape shape)
{
    const Type *wanted = checked_type(n->b, x->type->elem, shape);
    if (x->type != wanted)
        node_fail(n, "needs %s for its %s, not %s", type_string(n->ctx, wanted), role,
                  type_string(n->ctx, x->type));
}

void require_least_rank(const Node *n, const Value *x, int rank)
{
    if (x->type->rank < rank)
        node_fail(n, "needs a rank of at least %d, but has %s", rank, type_string(n->ctx, x->type));
}
