/* TOPK_V2 and NON_MAX_SUPPRESSION_V4 and V5. */
#include "passes/frontend/selection.h"

#include <inttypes.h>

#include "passes/frontend/reduce.h"
#include "passes/tflite/rules.h"

Value *tfl_top_k(const Layer *l)
{
    const Selection best = make_top_k(l->b, l->in[0], known_int(l, 1, "k"));
    const Elem index = l->op->results[1].type->elem;
    if (index != ELEM_I16 && index != ELEM_I32 && index != ELEM_I64)
        layer_fail(l, "needs int16, int32 or int64 for its indices");
    l->results[1] = make_cast(l->b, best.indices, index);
    return best.values;
}

enum { BOXES, SCORES, MOST, IOU_THRESHOLD, SCORE_THRESHOLD, SIGMA };

/* The factor for soft suppression, which only a positive sigma turns on; or NULL. */
static Value *decay_of(const Layer *l)
{
    const Builder *b = l->b;
    if (l->op->operand_count <= SIGMA)
        return NULL;
    Value *sigma = make_rank_0(l->b, l->in[SIGMA]);
    Value *is_soft = make_with(b, TOSA_GREATER, sigma, 0);
    if (value_constant(is_soft) && !dense_at(value_constant(is_soft), 0).i)
        return NULL;
    Value *decay = make_from(b, TOSA_MUL, -0.5, make_unary(b, TOSA_RECIPROCAL, sigma));
    return make_select(b, is_soft, decay, make_scalar(b, ELEM_F32, 0));
}

/* The results are the indices, in V5 their scores, and their count. Zeros follow the last. */
Value *tfl_suppression(const Layer *l)
{
    const Builder *b = l->b;
    require_rank(b, l->in[SCORES], 1, "scores");
    require_operand_shape(l, BOXES, SHAPE(l->in[SCORES]->type->dims[0], 4));
    Suppression s = {l->in[BOXES], .most = known_int(l, MOST, "greatest number of boxes")};
    s.scores = make_unsqueeze(b, l->in[SCORES], 0);
    s.score_threshold = make_rank_0(l->b, l->in[SCORE_THRESHOLD]);
    s.iou_threshold = make_rank_0(l->b, l->in[IOU_THRESHOLD]);
    s.decay = decay_of(l);
    const Selection chosen = make_suppression(b, &s);
    Value *scores = make_squeeze(b, chosen.values, 0);
    Value *is_chosen = make_is_chosen(b, scores);
    l->results[1] = make_select(b, is_chosen, scores, make_scalar(b, ELEM_F32, 0));
    l->results[l->op->result_count - 1] =
        make_reduction(b, TOSA_REDUCE_SUM, make_cast(b, is_chosen, ELEM_I32), axis_bit(0), false);
    return make_squeeze(b, chosen.indices, 0);
}
