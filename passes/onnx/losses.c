/* The losses of classifiers. Axis 1 holds the classes. */
#include "passes/frontend/division.h"
#include "passes/frontend/indexing.h"
#include "passes/onnx/rules.h"

static Value *loss_of(const Node *n, Value *log_probabilities)
{
    enum { MEAN, SUM, NONE };
    const Builder *b = n->b;
    const Elem elem = log_probabilities->type->elem;
    Value *labels = make_cast(b, n->in[1], ELEM_I64);
    const int rank = labels->type->rank;
    require_rank(b, log_probabilities, rank + 1, "input");
    Value *is_ignored = make_splat(b, ELEM_I1, shape_of(labels), false);
    if (node_attr(n, "ignore_index"))
        is_ignored = make_binary(
            b, TOSA_EQUAL, labels,
            make_ints(b, ELEM_I64, (Shape){0}, (int64_t[]){node_int(n, "ignore_index", 0)}));
    labels = make_select(b, is_ignored, make_scalar(b, ELEM_I64, 0), labels);
    Value *zero = make_scalar(b, elem, 0);
    Value *weights =
        n->in[2]
            ? make_gather(b, make_reshape(b, n->in[2], SHAPE(log_probabilities->type->dims[1])),
                          labels, 0, 0)
            : make_scalar(b, elem, 1);
    weights = make_select(b, is_ignored, zero, weights);
    Value *losses = make_gather(b, channels_last(b, log_probabilities), labels, rank, rank);
    losses = make_binary(b, TOSA_MUL, make_unary(b, TOSA_NEGATE, losses), weights);
    losses = make_select(b, is_ignored, zero, losses);
    const int reduction = NODE_CHOICE(n, "reduction", "mean", "sum", "none");
    if (reduction == NONE)
        return losses;
    losses = make_reduction(b, TOSA_REDUCE_SUM, losses, axes_from(0, rank), false);
    return reduction == SUM ? losses
                            : make_divide(b, losses,
                                          make_reduction(b, TOSA_REDUCE_SUM, weights,
                                                         axes_from(0, rank), false));
}

Value *onnx_negative_log_likelihood_loss(const Node *n)
{
    require_least_rank(n, n->in[0], 2);
    return loss_of(n, n->in[0]);
}

Value *onnx_softmax_cross_entropy_loss(const Node *n)
{
    require_least_rank(n, n->in[0], 2);
    n->results[1] = make_log_softmax(n->b, n->in[0], 1);
    return loss_of(n, n->results[1]);
}
