/* Operators that combine the elements along axes. */

#include "passes/frontend/conversion.h"
#include "passes/frontend/division.h"
#include "passes/frontend/functions.h"
#include "passes/frontend/selection.h"
#include "passes/onnx/rules.h"

static Axes reduced_axes(const Node *n)
{
    const int rank = n->in[0]->type->rank;
    const Ints listed = listed_ints(n, "axes", 1);
    Axes axes = listed.count || node_int(n, "noop_with_empty_axes", 0) ? 0 : axes_from(0, rank);
    for (int i = 0; i < listed.count; i++)
        axes |= axis_bit(checked_axis(n->b, listed.items[i], rank));
    return axes;
}

static Value *reduced(const Node *n, TosaCode code, Value *x)
{
    return make_reduction(n->b, code, x, reduced_axes(n), node_int(n, "keepdims", 1));
}

Value *onnx_reduce(const Node *n)
{
    return reduced(n, (TosaCode)n->variant, n->in[0]);
}

/* The greatest of no elements is the least number of their type. */
Value *onnx_reduce_extreme(const Node *n)
{
    const Builder *b = n->b;
    const Elem elem = n->in[0]->type->elem;
    const bool is_max = n->variant == TOSA_REDUCE_MAX;
    if (elem == ELEM_I1)
        return reduced(n, is_max ? TOSA_REDUCE_ANY : TOSA_REDUCE_ALL, n->in[0]);
    Value *x = make_widened(b, n->in[0]);
    if (reduced_count(x, reduced_axes(n)))
        return make_conversion(b, reduced(n, (TosaCode)n->variant, x), elem);
    const Shape shape = shape_of(reduced(n, TOSA_REDUCE_SUM, x));
    return make_broadcast(b, is_max ? make_lowest(b, elem) : make_highest(b, elem), shape);
}

Value *onnx_reduce_mean(const Node *n)
{
    Value *x = n->in[0];
    const Elem elem = x->type->elem;
    const double count = (double)reduced_count(x, reduced_axes(n));
    if (!elem_is_float(elem))
        return make_integer_mean(n->b, given_operand(n, n->op, 0), reduced_axes(n),
                                 node_int(n, "keepdims", 1));
    if (!needs_exact_quotient(n))
        return make_mean(n->b, x, reduced_axes(n), node_int(n, "keepdims", 1));
    Value *sums = reduced(n, TOSA_REDUCE_SUM, x);
    return make_exact_divide(n->b, sums, make_scalar(n->b, elem, count));
}

Value *onnx_reduce_l1(const Node *n)
{
    return reduced(n, TOSA_REDUCE_SUM, make_unary(n->b, TOSA_ABS, n->in[0]));
}

Value *onnx_reduce_sum_square(const Node *n)
{
    return reduced(n, TOSA_REDUCE_SUM, make_square(n->b, n->in[0]));
}

static Value *as_real(const Builder *b, Value *x)
{
    return elem_is_float(x->type->elem) ? x : make_cast(b, x, ELEM_F64);
}

Value *onnx_reduce_l2(const Node *n)
{
    return make_sqrt(n->b, reduced(n, TOSA_REDUCE_SUM, make_square(n->b, as_real(n->b, n->in[0]))));
}

Value *onnx_reduce_log_sum(const Node *n)
{
    return make_unary(n->b, TOSA_LOG, reduced(n, TOSA_REDUCE_SUM, as_real(n->b, n->in[0])));
}

/* The greatest element is subtracted first so that no power overflows, unless it is infinite. The
 * final sum is over extents of 1, and only applies `keepdims`. */
Value *onnx_reduce_log_sum_exp(const Node *n)
{
    const Builder *b = n->b;
    Value *x = as_real(b, n->in[0]);
    if (!type_count(x->type))
        return onnx_reduce_log_sum(n);
    Value *shift = make_reduction(b, TOSA_REDUCE_MAX, x, reduced_axes(n), true);
    Value *is_finite = make_is_finite(b, shift);
    shift = make_select(b, is_finite, shift, make_scalar(b, x->type->elem, 0));
    Value *powers = make_unary(b, TOSA_EXP, make_binary(b, TOSA_SUB, x, shift));
    Value *logs = make_binary(b, TOSA_ADD, make_log_of_sum(b, powers, reduced_axes(n)), shift);
    return reduced(n, TOSA_REDUCE_SUM, logs);
}

/* Exporters spell a log-softmax or a log-sum-exp as Log(ReduceSum(Exp(x))). A plain sum would round
 * the small terms away, so that pattern goes to make_log_of_sum(). */
Value *onnx_log(const Node *n)
{
    const Op *sum = op_operand(n->op, 0)->op;
    if (!is_operator(sum, "ReduceSum") || !is_operator(op_operand(sum, 0)->op, "Exp"))
        return make_unary(n->b, TOSA_LOG, n->in[0]);
    Value *terms = make_widened(n->b, given_operand(n, sum, 0));
    if (terms->type->rank != n->in[0]->type->rank)
        return make_unary(n->b, TOSA_LOG, n->in[0]);
    Axes axes = 0;
    for (int d = 0; d < terms->type->rank; d++)
        axes |= n->in[0]->type->dims[d] == 1 ? axis_bit(d) : 0;
    return make_log_of_sum(n->b, terms, axes);
}

Value *onnx_arg_extreme(const Node *n)
{
    const Builder *b = n->b;
    Value *x = n->in[0];
    const int axis = node_axis(n, 0, x->type->rank);
    const bool takes_last = node_int(n, "select_last_index", 0);
    x = takes_last ? make_reverse(b, x, axis) : x;
    Value *index = (n->variant == TOSA_REDUCE_MAX ? make_argmax : make_argmin)(b, x, axis);
    if (takes_last)
        index = make_from(b, TOSA_SUB, (double)x->type->dims[axis] - 1, index);
    index = make_cast(b, index, ELEM_I64);
    return node_int(n, "keepdims", 1) ? make_unsqueeze(b, index, axis) : index;
}

Value *onnx_cumulate(const Node *n)
{
    const int axis = checked_axis(n->b, operand_int(n, 1, "axis"), n->in[0]->type->rank);
    return make_running(n->b, (Running)n->variant, n->in[0], axis, node_int(n, "exclusive", 0),
                        node_int(n, "reverse", 0));
}

Value *onnx_log_cum_sum_exp(const Node *n)
{
    const int axis = node_axis(n, 0, n->in[0]->type->rank);
    return make_running(n->b, RUNNING_LOG_SUM_EXP, n->in[0], axis, false, false);
}

Value *onnx_top_k(const Node *n)
{
    const Builder *b = n->b;
    const int axis = node_axis(n, -1, n->in[0]->type->rank);
    const int last = n->in[0]->type->rank - 1;
    const int64_t k = n->in[1] ? operand_int(n, 1, "k") : node_required_int(n, "k");
    const bool takes_least = !node_int(n, "largest", 1);
    Value *x = make_moved_axis(b, n->in[0], axis, last);
    const Selection best = make_top_k(b, takes_least ? make_reversed_order(b, x) : x, k);
    n->results[1] = make_moved_axis(b, make_cast(b, best.indices, ELEM_I64), last, axis);
    return make_moved_axis(b, takes_least ? make_reversed_order(b, best.values) : best.values, last,
                           axis);
}
