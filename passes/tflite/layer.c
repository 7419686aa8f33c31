#include "passes/tflite/layer.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "ir/print.h"

enum { MAX_KNOWN_INTS = 1 << 16 };

Value *give_layer_results(const Layer *l, Value *const *results)
{
    for (int i = 0; i < l->op->result_count; i++)
        l->results[i] = results[i];
    return l->results[0];
}

int64_t layer_int(const Layer *l, const char *name)
{
    return tfl_option(l->ctx, l->op, name)->scalar.i;
}

float layer_float(const Layer *l, const char *name)
{
    const double value = tfl_option(l->ctx, l->op, name)->scalar.f;
    if (!isfinite(value))
        layer_fail(l, "has %g for its option %s", value, name);
    return (float)value;
}

bool layer_option_is(const Layer *l, const char *name, const char *keyword)
{
    return strcmp(tfl_option(l->ctx, l->op, name)->string, keyword) == 0;
}

void require_operand_shape(const Layer *l, int index, Shape shape)
{
    const Type *type = l->in[index]->type;
    const Type *wanted = checked_type(l->b, type->elem, shape);
    if (type != wanted)
        layer_fail(l, "needs %s for its operand #%d, not %s", type_string(l->ctx, wanted), index,
                   type_string(l->ctx, type));
}

bool has_element(const Type *type, const char *text)
{
    return type->text && strcmp(type->text, text) == 0;
}

Elem lowered_elem(const Type *declared)
{
    if (has_element(declared, TFL_COMPLEX))
        return ELEM_F32;
    if (has_element(declared, TFL_UINT64))
        return ELEM_I64;
    return declared->elem == ELEM_U8 ? ELEM_I8 : declared->elem;
}

static int64_t storage_offset(const Type *declared)
{
    return declared->elem == ELEM_U8 ? UNSIGNED_OFFSET : 0;
}

int64_t lowered_zero(const Type *declared)
{
    return (declared->quant ? declared->quant->zero_point : 0) - storage_offset(declared);
}

static Quantization quantization_of(const Layer *l, const Type *declared)
{
    const Quant *quant = declared->quant;
    if (!quant || quant->per_axis || !isnormal((float)quant->scale) || quant->scale < 0)
        layer_fail(l, "needs one positive scale for its tensor of type %s",
                   type_string(l->ctx, type_with_elem(l->ctx, declared, declared->elem)));
    if (quant->zero_point < elem_min(declared->elem) ||
        quant->zero_point > elem_max(declared->elem))
        layer_fail(l, "has a zero point that %s cannot hold", elem_name(declared->elem));
    return (Quantization){lowered_elem(declared), (float)quant->scale, lowered_zero(declared)};
}

/* The converter gives a constant of zeros the scale 0, and the reader takes that for no
 * quantization. */
static bool is_unscaled_zero(const Layer *l, int index)
{
    const Type *type = declared_operand(l, index);
    const Op *source = op_operand(l->op, index)->op;
    const Attr *known = tfl_is(source, TFL_CONST) ? op_attr(source, "value") : NULL;
    return !type->quant && known && known->count &&
           (type->elem == ELEM_I8 || type->elem == ELEM_I16) && dense_is_uniform(known) &&
           !dense_at(known, 0).i;
}

Quantization operand_quantization(const Layer *l, int index)
{
    if (is_unscaled_zero(l, index))
        return (Quantization){declared_operand(l, index)->elem, FLT_MIN, 0};
    return quantization_of(l, declared_operand(l, index));
}

Quantization result_quantization(const Layer *l)
{
    return quantization_of(l, declared_result(l));
}

bool result_is_quantized_as(const Layer *l, float scale, int64_t zero_point)
{
    const Quantization q = result_quantization(l);
    return q.zero_point == zero_point && fabsf(q.scale - scale) <= scale / 1000;
}

Value *dequantized(const Layer *l, Value *x, const Type *declared)
{
    const Quant *quant = declared->quant;
    if (elem_is_float(x->type->elem))
        return make_cast(l->b, x, ELEM_F32);
    if (!quant || !quant->per_axis) {
        const Quantization q = quantization_of(l, declared);
        return make_dequantize(l->b, x, 0, 1, &(double){q.scale}, &q.zero_point);
    }
    int64_t *zero_points = COPY_ARRAY(l->ctx, int64_t, quant->zero_points, quant->count);
    for (int c = 0; c < quant->count; c++)
        zero_points[c] -= storage_offset(declared);
    return make_dequantize(l->b, x, checked_axis(l->b, quant->axis, x->type->rank), quant->count,
                           quant->scales, zero_points);
}

Value *real_operand(const Layer *l, int index)
{
    if (!l->in[index])
        return NULL;
    if (is_unscaled_zero(l, index))
        return make_splat(l->b, ELEM_F32, shape_of(l->in[index]), 0);
    return dequantized(l, l->in[index], declared_operand(l, index));
}

/* The numbers are clamped to 32 bits, so that nothing computed from a few of them overflows. */
Ints known_ints(const Layer *l, int index, const char *role)
{
    const Attr *known = l->in[index] ? value_constant(l->in[index]) : NULL;
    if (!known)
        layer_fail(l,
                   "takes its %s from data, but tosa2c needs all shapes at compile time; make "
                   "that operand a constant, or cut the model before this layer",
                   role);
    if (elem_is_float(known->type->elem) || known->count > MAX_KNOWN_INTS)
        layer_fail(l, "cannot take %s for its %s", type_string(l->ctx, known->type), role);
    int64_t *items = NEW_ARRAY(l->ctx, int64_t, known->count + 1);
    for (int64_t i = 0; i < known->count; i++) {
        const int64_t item = dense_at(known, i).i;
        items[i] = item < INT32_MIN ? INT32_MIN : item > INT32_MAX ? INT32_MAX : item;
    }
    return (Ints){(int)known->count, items};
}

Ints known_ints_of_count(const Layer *l, int index, const char *role, int count)
{
    const Ints ints = known_ints(l, index, role);
    if (ints.count != count)
        layer_fail(l, "needs %d numbers for its %s, but has %d", count, role, ints.count);
    return ints;
}

int64_t known_int(const Layer *l, int index, const char *role)
{
    return known_ints_of_count(l, index, role, 1).items[0];
}

int known_axis(const Layer *l, int index, int rank)
{
    return checked_axis(l->b, known_int(l, index, "axis"), rank);
}

Shape known_shape(const Layer *l, int index, const char *role)
{
    const Ints ints = known_ints(l, index, role);
    Shape shape = {0};
    shape_append(l->b, &shape, ints.count, ints.items);
    return shape;
}

typedef struct {
    double low, high;
} Bounds;

static Bounds activation_bounds(const Layer *l, bool is_real)
{
    static const struct {
        const char *name;
        Bounds bounds;
    } clamps[] = {
        {"NONE", {-INFINITY, INFINITY}},
        {"RELU", {0, INFINITY}},
        {"RELU_N1_TO_1", {-1, 1}},
        {"RELU6", {0, 6}},
    };
    const char *name = op_string(l->op, "fused_activation_function");
    for (int i = 0; i < COUNT_OF(clamps); i++) {
        const Bounds real = clamps[i].bounds;
        if (strcmp(name ? name : "NONE", clamps[i].name) != 0)
            continue;
        if (!i || is_real || !declared_result(l)->quant)
            return real;
        const Quantization q = result_quantization(l);
        return (Bounds){(double)quantize_real(q, (float)real.low),
                        (double)quantize_real(q, (float)real.high)};
    }
    layer_fail(l, "cannot fuse the activation %s on %s", name, elem_name(declared_result(l)->elem));
}

Value *activated(const Layer *l, Value *x)
{
    if (elem_is_float(x->type->elem) && op_string_is(l->op, "fused_activation_function", "TANH"))
        return make_unary(l->b, TOSA_TANH, x);
    const Bounds bounds = activation_bounds(l, elem_is_float(x->type->elem));
    return make_clamp(l->b, x, bounds.low, bounds.high);
}

Rescaling result_rescaling(const Layer *l, double factor)
{
    const Quantization q = result_quantization(l);
    const Bounds bounds = activation_bounds(l, false);
    Rescaling rescaling = rescaling_by(l->ctx, multiplier_of(factor), q.elem, q.zero_point);
    rescaling.low = bounds.low;
    rescaling.high = bounds.high;
    return rescaling;
}
