/* Operators whose result is as long as the data says. They compile only where that is constant. */
#include "passes/frontend/indexing.h"
#include "passes/onnx/rules.h"

enum { MAX_FILTERED = 1 << 24 };

/* The offsets of the elements that are not zero. */
static Ints nonzero_places(const Node *n, int index)
{
    const Attr *elements = operand_elements(n, index, "result's size");
    if (elements->count > MAX_FILTERED)
        node_fail(n, "has more than the limit of %d elements to choose from", MAX_FILTERED);
    VEC(int64_t) places = {0};
    for (int64_t i = 0; i < elements->count; i++) {
        const Scalar x = dense_at(elements, i);
        if (elem_is_float(elements->type->elem) ? x.f != 0 : x.i != 0)
            VEC_PUSH(n->ctx, &places, i);
    }
    return (Ints){places.count, places.items};
}

Value *onnx_non_zero(const Node *n)
{
    const Value *x = n->in[0];
    const int rank = x->type->rank;
    const Ints places = nonzero_places(n, 0);
    int64_t *coordinates = NEW_ARRAY(n->ctx, int64_t, (int64_t)rank * places.count + 1);
    for (int64_t d = 0; d < rank; d++)
        for (int i = 0; i < places.count; i++)
            coordinates[d * places.count + i] =
                places.items[i] / extent_product(x, (int)d + 1, rank) % x->type->dims[d];
    return make_ints(n->b, ELEM_I64, SHAPE(rank, places.count), coordinates);
}

Value *onnx_compress(const Node *n)
{
    const Builder *b = n->b;
    const Ints places = nonzero_places(n, 1);
    Value *x = node_attr(n, "axis") ? n->in[0] : make_flat(b, n->in[0]);
    const int axis = node_axis(n, 0, x->type->rank);
    Value *indices = make_ints(b, ELEM_I32, SHAPE(places.count), places.items);
    return make_gather(b, x, indices_along(n, indices, x->type->dims[axis]), axis, 0);
}

Value *onnx_sized_by_data(const Node *n)
{
    refuse_dependence_on_data(n, "result's size");
}
