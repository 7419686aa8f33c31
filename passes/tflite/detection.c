/* TFLite_Detection_PostProcess, which ends an SSD model: it decodes a box for each anchor, and
 * suppresses those that overlap a better one. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "passes/frontend/indexing.h"
#include "passes/frontend/reduce.h"
#include "passes/frontend/selection.h"
#include "passes/tflite/rules.h"
#include "support/integer.h"
#include "tflite/flexbuffer.h"

enum { ENCODINGS, SCORES, ANCHORS };
enum { RESULT_BOXES, RESULT_CLASSES, RESULT_SCORES, RESULT_COUNT };
enum { DEFAULT_DETECTIONS_PER_CLASS = 100 };

/* Vectors of one length, from the best detection on. */
typedef struct {
    Value *boxes, *classes; /* as indices */
    Value *scores;
    Value *is_real; /* false after the last detection */
} Detections;

static float number_option(const Layer *l, const char *key, double fallback)
{
    const float value = (float)custom_option(l->ctx, l->op, key, fallback);
    if (isnan(value))
        layer_fail(l, "needs the option %s", key);
    return value;
}

static int64_t count_option(const Layer *l, const char *key, double fallback)
{
    const float value = number_option(l, key, fallback);
    if (value < 1 || value >= 0x1p24)
        layer_fail(l, "has %g for its option %s", value, key);
    return (int64_t)value;
}

/* Two columns of the encodings from `first` on, each divided by its option, `y` or `x`. */
static Value *scaled_pair(const Layer *l, Value *encodings, int first, const char *y, const char *x)
{
    float *factors = NEW_ARRAY(l->ctx, float, 2);
    factors[0] = 1 / number_option(l, y, NAN);
    factors[1] = 1 / number_option(l, x, NAN);
    if (isinf(factors[0]) || isinf(factors[1]))
        layer_fail(l, "has 0 for its option %s", isinf(factors[0]) ? y : x);
    Value *pair = make_slice_along(l->b, encodings, 1, first, 2);
    const Attr *dense = attr_dense(l->ctx, type_tensor_1d(l->ctx, ELEM_F32, 2), factors);
    return make_binary(l->b, TOSA_MUL, pair, tosa_const(l->b, dense));
}

/* From a centre and a size, relative to the anchor's, to two corners. */
static Value *decoded_boxes(const Layer *l)
{
    const Builder *b = l->b;
    Value *encodings = make_squeeze(b, real_operand(l, ENCODINGS), 0);
    Value *anchors = real_operand(l, ANCHORS);
    Value *size = make_slice_along(b, anchors, 1, 2, 2);
    Value *shift =
        make_binary(b, TOSA_MUL, scaled_pair(l, encodings, 0, "y_scale", "x_scale"), size);
    Value *centre = make_binary(b, TOSA_ADD, shift, make_slice_along(b, anchors, 1, 0, 2));
    Value *growth = make_unary(b, TOSA_EXP, scaled_pair(l, encodings, 2, "h_scale", "w_scale"));
    Value *half = make_with(b, TOSA_MUL, make_binary(b, TOSA_MUL, growth, size), 0.5);
    Value *corners[2] = {make_binary(b, TOSA_SUB, centre, half), NULL};
    corners[1] = make_binary(b, TOSA_ADD, centre, half);
    return make_concat(b, 2, corners, 1);
}

/* Turns rows of the operand SCORES into f32 of [box, class], without the background's column. */
static Value *class_scores(const Layer *l, Value *rows)
{
    const int64_t classes = count_option(l, "num_classes", NAN);
    const int64_t columns = l->in[SCORES]->type->dims[2];
    if (columns != classes && columns != classes + 1)
        layer_fail(l, "has %" PRId64 " classes, but %" PRId64 " scores for each box", classes,
                   columns);
    Value *scores = make_squeeze(l->b, dequantized(l, rows, declared_operand(l, SCORES)), 0);
    return make_slice_along(l->b, scores, 1, columns - classes, classes);
}

/* This operator keeps a box whose score or overlap equals the threshold, and make_suppression()
 * does not. So both thresholds move by one float. */
static Selection suppress(const Layer *l, Value *boxes, Value *scores, int64_t most)
{
    const float least = number_option(l, "nms_score_threshold", 0);
    const float overlap = number_option(l, "nms_iou_threshold", NAN);
    if (overlap <= 0 || overlap > 1)
        layer_fail(l, "has %g for its option nms_iou_threshold", overlap);
    Suppression s = {boxes, scores, .most = most};
    s.score_threshold =
        make_scalar(l->b, ELEM_F32, least ? nextafterf(least, -INFINITY) : -FLT_MIN);
    s.iou_threshold = make_scalar(l->b, ELEM_F32, nextafterf(overlap, INFINITY));
    return make_suppression(l->b, &s);
}

/* Each class suppresses its own boxes, and the best of all classes remain. */
static Detections detect_by_class(const Layer *l, Value *boxes, int64_t most)
{
    const Builder *b = l->b;
    Value *scores = class_scores(l, l->in[SCORES]);
    int64_t each = count_option(l, "detections_per_class", DEFAULT_DETECTIONS_PER_CLASS);
    each = min64(each, most);
    const Selection found = suppress(l, boxes, make_transpose(b, scores, SHAPE(1, 0)), each);
    Value *found_scores = make_flat(b, found.values);
    const Selection best = make_top_k(b, found_scores, min64(most, type_count(found_scores->type)));
    Detections d = {.scores = best.values, .is_real = make_is_chosen(b, best.values)};
    d.boxes = make_gather(b, make_flat(b, found.indices), best.indices, 0, 0);
    d.classes = make_with(b, TOSA_INTDIV, best.indices, (double)each);
    return d;
}

/* A box competes with the score of its best class. Each box that remains is listed once for each of
 * its `each` best classes. Their scores are read from the operand again, so that no copy of all
 * scores must be kept. */
static Detections detect_by_box(const Layer *l, Value *boxes, int64_t most, int64_t each)
{
    const Builder *b = l->b;
    Value *scores = class_scores(l, l->in[SCORES]);
    Value *greatest = make_reduction(b, TOSA_REDUCE_MAX, scores, axis_bit(1), false);
    const Selection found = suppress(l, boxes, make_unsqueeze(b, greatest, 0), most);
    Value *indices = make_reshape(b, found.indices, SHAPE(most, 1));
    Value *is_real = make_reshape(b, make_is_chosen(b, found.values), SHAPE(most, 1));
    const int64_t listed = min64(each, scores->type->dims[1]);
    Value *rows = make_gather(b, l->in[SCORES], make_flat(b, indices), 1, 0);
    const Selection best = make_top_k(b, class_scores(l, rows), listed);
    is_real = make_tile(b, is_real, SHAPE(1, listed));
    Detections d = {.boxes = make_flat(b, make_tile(b, indices, SHAPE(1, each)))};
    d.classes = make_flat(b, make_pad_along(b, best.indices, 1, 0, each - listed, 0));
    d.scores = make_flat(b, make_pad_along(b, best.values, 1, 0, each - listed, 0));
    d.is_real = make_flat(b, make_pad_along(b, is_real, 1, 0, each - listed, 0));
    return d;
}

/* With a batch of 1, and zeros in the rows after the last detection. */
static Value *as_result(const Builder *b, Value *is_real, Value *x, int64_t rows)
{
    if (x->type->rank > 1)
        is_real = make_unsqueeze(b, is_real, 1);
    x = make_cast(b, x, ELEM_F32);
    x = make_select(b, is_real, x, make_scalar(b, ELEM_F32, 0));
    return make_unsqueeze(b, make_pad_along(b, x, 0, 0, rows - x->type->dims[0], 0), 0);
}

static void check_shapes(const Layer *l)
{
    require_rank(l->b, l->in[ENCODINGS], 3, "boxes");
    require_rank(l->b, l->in[SCORES], 3, "scores");
    const int64_t *dims = l->in[ENCODINGS]->type->dims;
    const int64_t count = max64(dims[1], 1);
    require_operand_shape(l, ENCODINGS, SHAPE(1, count, max64(dims[2], 4)));
    require_operand_shape(l, SCORES, SHAPE(1, count, l->in[SCORES]->type->dims[2]));
    require_operand_shape(l, ANCHORS, SHAPE(count, 4));
}

Value *tfl_detection(const Layer *l)
{
    const Builder *b = l->b;
    check_shapes(l);
    const int64_t most = count_option(l, "max_detections", NAN);
    const int64_t each = count_option(l, "max_classes_per_detection", NAN);
    const bool is_regular = number_option(l, "use_regular_nms", 0) != 0;
    Value *boxes = decoded_boxes(l);
    const Detections d =
        is_regular ? detect_by_class(l, boxes, most) : detect_by_box(l, boxes, most, each);
    l->results[RESULT_CLASSES] = as_result(b, d.is_real, d.classes, most * each);
    l->results[RESULT_SCORES] = as_result(b, d.is_real, d.scores, most * each);
    Value *counted = is_regular ? d.is_real : make_strided_slice(b, d.is_real, 0, 0, each, most);
    l->results[RESULT_COUNT] =
        make_reduction(b, TOSA_REDUCE_SUM, make_cast(b, counted, ELEM_F32), axis_bit(0), true);
    return as_result(b, d.is_real, make_gather(b, boxes, d.boxes, 0, 0), most * each);
}
