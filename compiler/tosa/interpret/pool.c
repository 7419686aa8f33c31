/* Tensor operators: the pools. */
#include "runtime/tosa2c_integer.h"
#include "support/integer.h"
#include "tosa/interpret/evaluation.h"

/* The part of one result's window that lies inside the input. */
typedef struct {
    int64_t first; /* the offset of its top left element */
    int64_t height, width;
} Window;

static Scalar window_at(const Evaluation *e, Window window, int64_t i)
{
    const int64_t *dims = operand_dims(e, 0);
    const int64_t pixel = i / window.width * dims[2] + i % window.width;
    return dense_at(e->in[0], window.first + pixel * dims[3]);
}

static void for_each_window(Evaluation *e, Scalar (*pool)(Evaluation *e, Window window))
{
    const int64_t *kernel = op_ints(e->op, "kernel");
    const int64_t *stride = op_ints(e->op, "stride");
    const int64_t *pad = op_ints(e->op, "pad");
    const int64_t *dims = operand_dims(e, 0);
    Index out = {0};
    for (int64_t i = 0; i < e->count; i++, index_next(&out, e->type)) {
        const int64_t iy = out.at[1] * stride[0] - pad[0];
        const int64_t ix = out.at[2] * stride[1] - pad[2];
        const int64_t y = min64(max64(iy, 0), dims[1]);
        const int64_t x = min64(max64(ix, 0), dims[2]);
        const Window window = {.first =
                                   ((out.at[0] * dims[1] + y) * dims[2] + x) * dims[3] + out.at[3],
                               .height = max64(min64(iy + kernel[0], dims[1]) - y, 0),
                               .width = max64(min64(ix + kernel[1], dims[2]) - x, 0)};
        tensor_write(e, i, pool(e, window));
    }
}

static Scalar average(Evaluation *e, Window window)
{
    const Elem acc_elem = is_float(e) ? ELEM_F64 : ELEM_I32;
    const Scalar input_zp = tensor_read(e, 1, 0);
    const int64_t count = window.height * window.width;
    Scalar acc = is_float(e) ? real(0) : integer(0);
    for (int64_t i = 0; i < count; i++)
        acc =
            apply_add(e, acc_elem, acc, apply_sub(e, acc_elem, window_at(e, window, i), input_zp));
    if (is_float(e))
        return real(acc.f / (double)count + tensor_read(e, 2, 0).f);
    require(e, count > 0 && count <= INT32_MAX, "a window is empty or too large");
    const int32_t divisor = (int32_t)min64(max64(count, 1), INT32_MAX);
    acc.i = apply_scale_32(e, acc.i, tosa_reciprocal_multiplier(divisor),
                           tosa_reciprocal_shift(divisor));
    return saturate(e->type->elem, apply_add(e, acc_elem, acc, tensor_read(e, 2, 0)).i);
}

static Scalar largest(Evaluation *e, Window window)
{
    Scalar acc = max_identity(e);
    for (int64_t i = 0; i < window.height * window.width; i++)
        acc = apply_max(e, acc, window_at(e, window, i));
    return acc;
}

static void avg_pool2d(Evaluation *e)
{
    for_each_window(e, average);
}

static void max_pool2d(Evaluation *e)
{
    for_each_window(e, largest);
}

static int64_t window_size(const Op *op)
{
    return saturating_mul(op_ints(op, "kernel")[0], op_ints(op, "kernel")[1]);
}

const Operator pool_operators[TOSA_COUNT] = {
    [TOSA_AVG_POOL2D] = {.tensor = avg_pool2d, .work = window_size},
    [TOSA_MAX_POOL2D] = {.tensor = max_pool2d, .splat = SPLAT_IF_FIRST_IS, .work = window_size},
};
