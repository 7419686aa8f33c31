/* Det, by Gauss's elimination with the largest pivot of each column. */
#include "passes/frontend/control.h"
#include "passes/frontend/division.h"
#include "passes/frontend/indexing.h"
#include "passes/onnx/rules.h"

enum { MATRICES, IS_LEFT, PRODUCT, CARRIED };

/* Rows are never really exchanged. The determinant changes its sign once for each remaining row
 * above the pivot's, and this says whether their number is odd. */
static Value *is_odd_exchange(const Builder *b, Value *is_left, Value *is_above)
{
    Value *passed = make_cast(b, make_binary(b, TOSA_LOGICAL_AND, is_left, is_above), ELEM_I32);
    passed = make_reduction(b, TOSA_REDUCE_SUM, passed, axis_bit(1), true);
    return make_cast(b, make_with(b, TOSA_BITWISE_AND, passed, 1), ELEM_I1);
}

static void eliminate(const Builder *b, Value *index, Value **at)
{
    const Elem elem = at[MATRICES]->type->elem;
    Value *column = make_gather(b, at[MATRICES], index, 2, 0);
    Value *sizes = make_unary(b, TOSA_ABS, column);
    sizes = make_select(b, at[IS_LEFT], sizes, make_scalar(b, elem, -1));
    Value *best = make_unsqueeze(b, make_argmax(b, sizes, 1), 1);
    Value *pivot = make_gather(b, column, best, 1, 1);
    Value *rows = make_positions(b, ELEM_I32, 2, 1, column->type->dims[1]);
    Value *is_odd = is_odd_exchange(b, at[IS_LEFT], make_binary(b, TOSA_GREATER, best, rows));
    at[PRODUCT] = make_binary(b, TOSA_MUL, at[PRODUCT],
                              make_select(b, is_odd, make_unary(b, TOSA_NEGATE, pivot), pivot));
    Value *is_other = make_unary(b, TOSA_LOGICAL_NOT, make_binary(b, TOSA_EQUAL, rows, best));
    at[IS_LEFT] = make_binary(b, TOSA_LOGICAL_AND, at[IS_LEFT], is_other);
    Value *is_changed = make_binary(b, TOSA_LOGICAL_AND, at[IS_LEFT], make_cast(b, pivot, ELEM_I1));
    Value *factors = make_exact_divide(b, column, pivot);
    factors = make_unsqueeze(b, make_select(b, is_changed, factors, make_scalar(b, elem, 0)), 2);
    Value *taken = make_binary(b, TOSA_MUL, factors, make_gather(b, at[MATRICES], best, 1, 1));
    at[MATRICES] = make_binary(b, TOSA_SUB, at[MATRICES], taken);
}

Value *onnx_det(const Node *n)
{
    const Builder *b = n->b;
    Value *x = n->in[0];
    require_least_rank(n, x, 2);
    Shape batch = shape_of(x);
    batch.rank -= 2;
    const int64_t count = extent_product(x, 0, batch.rank);
    const int64_t size = batch.dims[batch.rank];
    require_count(n, "columns", batch.dims[batch.rank + 1], size);
    if (!type_count(x->type))
        return make_splat(b, x->type->elem, batch, 1);
    Value *initial[CARRIED];
    initial[MATRICES] = make_reshape(b, x, SHAPE(count, size, size));
    initial[IS_LEFT] = make_splat(b, ELEM_I1, SHAPE(count, size), true);
    initial[PRODUCT] = make_splat(b, x->type->elem, SHAPE(count, 1), 1);
    const CountedLoop loop = begin_counted(b, size, CARRIED, initial);
    eliminate(&loop.b, loop.index, loop.carried);
    return make_reshape(b, end_counted(&loop, NULL)[PRODUCT], batch);
}
