#include "passes/onnx/scaling.h"

#include <inttypes.h>
#include <math.h>

#include "ir/print.h"
#include "passes/frontend/movement.h"
#include "passes/frontend/ports.h"
#include "passes/onnx/rules.h"
#include "passes/qdq/qdq.h"
#include "support/integer.h"

/* How one of ONNX's integer types is held: after `offset` is subtracted, its numbers lie from -half
 * to half - 1 in `elem`. */
typedef struct {
    Elem elem;
    int64_t half, offset;
} Storage;

static const Storage storages[ONNX_DATA_TYPE_COUNT] = {
    [ONNX_INT2] = {ELEM_I4, 2, 0},       [ONNX_UINT2] = {ELEM_I4, 2, 2},
    [ONNX_INT4] = {ELEM_I4, 8, 0},       [ONNX_UINT4] = {ELEM_I4, 8, 8},
    [ONNX_INT8] = {ELEM_I8, 128, 0},     [ONNX_UINT8] = {ELEM_I8, 128, 128},
    [ONNX_INT16] = {ELEM_I16, 32768, 0}, [ONNX_UINT16] = {ELEM_I16, 32768, 32768},
};

Scaling operand_scaling(const Node *n, int index, int64_t axis)
{
    return (Scaling){n->in[index], n->in[index + 1], axis, .block = 0};
}

int64_t signed_zero(const Value *x)
{
    return -storages[data_type_of(x->type)].offset;
}

/* Turns codes, which hold each number's bits, into signed numbers. Weights are too large for the
 * builders to fold, so constants are converted in a loop here. */
static Value *from_codes(const Builder *b, Value *codes, Storage storage)
{
    const int64_t sign = storage.offset ? 0 : storage.half;
    const Attr *known = value_constant(codes);
    if (!known || known->is_splat) {
        Value *x = make_centered(b, make_signed(b, codes), -UNSIGNED_OFFSET);
        x = make_with(b, TOSA_BITWISE_XOR, x, (double)sign);
        return make_cast(b, make_centered(b, x, storage.half), storage.elem);
    }
    int8_t *numbers = arena_alloc(b->ctx, (size_t)known->count + 1, 1);
    for (int64_t i = 0; i < known->count; i++)
        numbers[i] =
            (int8_t)(((dense_at(known, i).i ^ sign) & (2 * storage.half - 1)) - storage.half);
    return tosa_const(
        b, attr_dense(b->ctx, type_with_elem(b->ctx, known->type, storage.elem), numbers));
}

Value *as_signed(const Node *n, Value *x)
{
    if (!x->type->elem)
        return from_codes(n->b, codes_of(x), storages[data_type_of(x->type)]);
    return signed_zero(x) ? make_signed(n->b, x) : x;
}

static Value *from_signed(const Builder *b, Value *x, DataType type)
{
    const Storage storage = storages[type];
    if (data_types[type].elem)
        return storage.offset ? make_unsigned(b, x) : make_cast(b, x, storage.elem);
    x = make_with(b, TOSA_BITWISE_AND, make_centered(b, x, -storage.offset),
                  (double)(2 * storage.half - 1));
    x = make_cast(b, make_centered(b, x, UNSIGNED_OFFSET), ELEM_I8);
    return make_coded(b, folded_throughout(b, make_unsigned(b, x)), type);
}

/* The tensor whose elements these are, after they were moved or had their sign changed. */
static const Value *origin(const Value *x)
{
    while ((chooses_from(x->op, 0) && !chooses_from(x->op, 1)) || tosa_code(x->op) == TOSA_RESCALE)
        x = op_operand(x->op, 0);
    return x;
}

/* Integers that are met with two different scales or zero points get the scale 0, which stands for
 * none. */
static void note_scale(const Node *n, const Value *x, double scale, int64_t zero_point)
{
    Map *scales = &n->frame->translation->scales;
    const Quant *old = map_get(scales, origin(x));
    const bool agrees = !old || (old->scale == scale && old->zero_point == zero_point);
    const Quant quant = {.scale = agrees ? scale : 0, .zero_point = zero_point};
    map_put(n->ctx, scales, origin(x), COPY_ARRAY(n->ctx, Quant, &quant, 1));
}

static void describe(Translation *t, Op *func, const char *name, int count, Value *const *ports)
{
    const Quant **quants = NEW_ARRAY(t->ctx, const Quant *, count);
    for (int i = 0; i < count; i++) {
        const Quant *quant = map_get(&t->scales, origin(ports[i]));
        quants[i] = quant && quant->scale > 0 ? quant : NULL;
    }
    describe_ports(t->ctx, func, name, count, quants);
}

void describe_scales(Translation *t, Op *func)
{
    const Block *body = &func->regions[0];
    describe(t, func, "arg_attrs", body->arguments.count, body->arguments.items);
    describe(t, func, "res_attrs", body->last->operand_count,
             op_operand_values(t->ctx, body->last));
}

/* Operands that broadcast against each other. With blocks the axis is padded and cut in two. */
typedef struct {
    Value *x, *scale, *zero_point; /* the last two in f32 */
    int axis;
    bool has_blocks;
} Aligned;

static Value *parameter(const Node *n, Value *x, Shape shape)
{
    return make_reshape(n->b, folded_throughout(n->b, make_cast(n->b, x, ELEM_F32)), shape);
}

static Aligned in_blocks(const Node *n, Value *x, Scaling s, Shape *parameters)
{
    const Builder *b = n->b;
    const int axis = checked_axis(b, s.axis, x->type->rank);
    const int64_t block = min64(s.block, max64(x->type->dims[axis], 1));
    Shape shape = shape_of(x);
    shape.dims[axis] = ceil_div(shape.dims[axis], block);
    require_shape(n, s.scale, "scales", shape);
    *parameters = shape = shape_of(make_unsqueeze(b, s.scale, axis + 1));
    shape.dims[axis + 1] = block;
    if (x->type->dims[axis] % block)
        x = folded(b, make_extent(b, x, axis, shape.dims[axis] * block));
    return (Aligned){make_reshape(b, x, shape), .axis = axis, .has_blocks = true};
}

static Aligned align(const Node *n, Value *x, Scaling s)
{
    const int64_t count = type_count(s.scale->type);
    Aligned a = {.x = x};
    Shape shape = {0};
    if (!elem_is_float(s.scale->type->elem))
        node_fail(n, "needs floats for its scale, not %s", type_string(n->ctx, s.scale->type));
    if (s.block && count != 1) {
        a = in_blocks(n, x, s, &shape);
    } else if (count != 1) {
        a.axis = checked_axis(n->b, s.axis, x->type->rank);
        require_shape(n, s.scale, "scales", SHAPE(x->type->dims[a.axis]));
        for (int d = a.axis; d < x->type->rank; d++)
            shape_push(n->b, &shape, d == a.axis ? count : 1);
    }
    a.scale = parameter(n, s.scale, shape);
    if (type_count(s.zero_point->type) != 1)
        require_count(n, "zero points", type_count(s.zero_point->type), count);
    a.zero_point =
        parameter(n, s.zero_point, type_count(s.zero_point->type) == 1 ? (Shape){0} : shape);
    return a;
}

static Value *unaligned(const Builder *b, const Aligned *a, Value *x, Shape shape)
{
    if (!a->has_blocks)
        return x;
    const int64_t extent = shape.dims[a->axis];
    shape.dims[a->axis] = extent_product(x, a->axis, a->axis + 2);
    return make_slice_along(b, make_reshape(b, x, shape), a->axis, 0, extent);
}

static Value *signed_zero_point(const Node *n, Value *zero_point, DataType type)
{
    if (!zero_point)
        return make_scalar(n->b, ELEM_I32, (double)-storages[type].offset);
    if (data_type_of(zero_point->type) != type)
        node_fail(n, "needs a zero point of %s, not of %s", data_types[type].name,
                  data_types[data_type_of(zero_point->type)].name);
    return as_signed(n, zero_point);
}

static bool is_one_number(const Value *x, double *number)
{
    const Attr *known = value_constant(x);
    const bool is_one = known && known->count && dense_is_uniform(known);
    *number = is_one ? dense_at(known, 0).f : NAN;
    return is_one;
}

/* A matrix may be weights, so it is not folded even if it is small. compute_in_integers() must
 * still find its integers. */
Value *scaled_numbers(const Node *n, Value *x, Scaling scaling)
{
    const Builder *b = n->b;
    const Aligned a = align(n, x, scaling);
    const bool may_be_weights = x->type->rank > 1 && type_count(x->type);
    Value *real = may_be_weights ? tosa_cast(b, a.x, ELEM_F32) : make_cast(b, a.x, ELEM_F32);
    double zero_point = 0;
    /* An activation keeps the subtraction even for a zero point of 0, since retraining may change
     * that. */
    if (!value_constant(x) || !is_one_number(a.zero_point, &zero_point) || zero_point != 0)
        real = make_binary(b, TOSA_SUB, real, a.zero_point);
    real = unaligned(b, &a, make_binary(b, TOSA_MUL, real, a.scale), shape_of(x));
    return may_be_weights || !value_constant(x) ? real : folded_throughout(b, real);
}

Value *dequantize_tensor(const Node *n, Value *x, Scaling scaling)
{
    const Attr *scale = known_elements(n, scaling.scale);
    scaling.zero_point = signed_zero_point(n, scaling.zero_point, data_type_of(x->type));
    const Attr *zero_point = known_elements(n, scaling.zero_point);
    Value *real = scaled_numbers(n, as_signed(n, x), scaling);
    if (scale && zero_point && scale->count == 1 && !elem_is_float(x->type->elem))
        note_scale(n, x, dense_at(scale, 0).f, dense_at(zero_point, 0).i - signed_zero(x));
    return real;
}

/* Quantizes a constant at compile time; NULL if anything is data. A model from quantization-aware
 * training holds all its weights in floats. */
static Value *quantized_weights(const Node *n, const Aligned *a, Storage storage, Elem elem)
{
    const Attr *reals = known_elements(n, a->x);
    const Attr *scales = value_constant(a->scale);
    const Attr *zero_points = value_constant(a->zero_point);
    if (!reals || reals->is_splat || !scales || !zero_points)
        return NULL;
    const int64_t inner = extent_product(a->x, a->axis + 1 + a->has_blocks, a->x->type->rank);
    const int64_t run = a->has_blocks ? inner * a->x->type->dims[a->axis + 1] : inner;
    void *data = arena_alloc(n->ctx, (size_t)reals->count + 1, (size_t)elem_bytes(elem));
    for (int64_t i = 0; i < reals->count; i++) {
        const int64_t at = a->has_blocks ? i / run * inner + i % inner : i / run % scales->count;
        const float steps = (float)dense_at(reals, i).f / (float)dense_at(scales, at).f;
        const double level = (isnan(steps) ? 0 : nearbyintf(steps)) +
                             dense_at(zero_points, at % zero_points->count).f;
        const double kept = fmin(fmax(level, (double)-storage.half), (double)storage.half - 1);
        elem_store(elem, data, i, (Scalar){.i = (int64_t)kept});
    }
    return tosa_const(n->b, attr_dense(n->ctx, type_with_elem(n->ctx, reals->type, elem), data));
}

static Value *steps_of(const Builder *b, const Aligned *a, Elem precision)
{
    return make_cast(b, make_cast(b, make_steps(b, a->x, a->scale), precision), ELEM_F32);
}

/* Gives i8 or i16. */
static Value *to_integers(const Node *n, const Aligned *a, Storage storage, Elem precision)
{
    const Builder *b = n->b;
    const Elem elem = storage.elem == ELEM_I16 ? ELEM_I16 : ELEM_I8;
    const double half = (double)storage.half;
    double scale = 0;
    double zero_point = 0;
    Value *x = precision == ELEM_F32 ? quantized_weights(n, a, storage, elem) : NULL;
    if (x)
        return x;
    if (precision == ELEM_F32 && !value_constant(a->x) && is_one_number(a->scale, &scale) &&
        is_one_number(a->zero_point, &zero_point) && scale > 0 && isnormal((float)scale)) {
        x = make_pending_quantize(b, a->x, (Quantization){elem, (float)scale, (int64_t)zero_point});
        note_scale(n, x, scale, (int64_t)zero_point + storage.offset);
        return storage.elem == elem ? x : make_clamp(b, x, -half, half - 1);
    }
    x = make_cast(b, make_clamp(b, steps_of(b, a, precision), -2 * half, 2 * half), ELEM_I32);
    x = make_binary(b, TOSA_ADD, x, make_cast(b, a->zero_point, ELEM_I32));
    return make_cast(b, make_clamp(b, x, -half, half - 1), elem);
}

static Value *to_small_floats(const Node *n, const Aligned *a, Elem elem, Elem precision)
{
    Value *x = make_binary(n->b, TOSA_ADD, steps_of(n->b, a, precision), a->zero_point);
    return make_cast(n->b, saturated_for_float8(n, x, elem), elem);
}

Value *quantize_tensor(const Node *n, Value *real, Scaling scaling, DataType type, Elem precision)
{
    const Builder *b = n->b;
    const Elem elem = data_types[type].elem;
    const bool is_float = elem == ELEM_F8E4M3 || elem == ELEM_F8E5M2;
    if (!is_float && !storages[type].elem)
        node_fail(n, "gives %s, to which tosa2c does not quantize", data_types[type].name);
    scaling.zero_point = signed_zero_point(n, scaling.zero_point, type);
    const Aligned a = align(n, real, scaling);
    if (is_float)
        return unaligned(b, &a, to_small_floats(n, &a, elem, precision), shape_of(real));
    Value *x = unaligned(b, &a, to_integers(n, &a, storages[type], precision), shape_of(real));
    return folded(b, from_signed(b, x, type));
}
