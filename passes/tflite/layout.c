/* Operators that move elements to places known at compile time. */
#include <inttypes.h>

#include "passes/tflite/rules.h"

Value *tfl_transpose(const Layer *l)
{
    Shape order = known_shape(l, 1, "permutation");
    for (int d = 0; d < order.rank; d++)
        order.dims[d] = checked_axis(l->b, order.dims[d], l->in[0]->type->rank);
    return make_transpose(l->b, l->in[0], order);
}

Value *tfl_reverse(const Layer *l)
{
    const Shape axes = known_shape(l, 1, "axes");
    Value *x = l->in[0];
    for (int i = 0; i < axes.rank; i++)
        x = make_reverse(l->b, x, checked_axis(l->b, axes.dims[i], x->type->rank));
    return x;
}

Value *tfl_tile(const Layer *l)
{
    return make_tile(l->b, l->in[0], known_shape(l, 1, "multiples"));
}

static const int64_t *padding_of(const Layer *l)
{
    return known_ints_of_count(l, 1, "padding", 2 * l->in[0]->type->rank).items;
}

static Value *zero_of_result(const Layer *l)
{
    return make_scalar(l->b, l->in[0]->type->elem, (double)lowered_zero(declared_result(l)));
}

Value *tfl_pad(const Layer *l)
{
    return make_pad(l->b, l->in[0], padding_of(l), l->in[2] ? l->in[2] : zero_of_result(l));
}

Value *tfl_mirror_pad(const Layer *l)
{
    return make_mirror_pad(l->b, l->in[0], padding_of(l), layer_option_is(l, "mode", "SYMMETRIC"));
}

Value *tfl_concatenation(const Layer *l)
{
    Value *list = lower_list_update(l);
    if (list)
        return list;
    const int count = l->op->operand_count;
    Value **parts = COPY_ARRAY(l->ctx, Value *, l->in, count);
    for (int i = 0; i < count; i++)
        if (declared_operand(l, i)->quant && declared_result(l)->quant &&
            declared_operand(l, i)->quant != declared_result(l)->quant)
            parts[i] =
                make_requantize(l->b, parts[i], operand_quantization(l, i), result_quantization(l));
    const int axis = checked_axis(l->b, layer_int(l, "axis"), parts[0]->type->rank);
    return activated(l, make_concat(l->b, count, parts, axis));
}

Value *tfl_pack(const Layer *l)
{
    return make_stack(l->b, l->op->operand_count, l->in,
                      checked_axis(l->b, layer_int(l, "axis"), l->in[0]->type->rank + 1));
}

/* One part for each result. Without `sizes` they are equal. */
static Value *split(const Layer *l, Value *x, int axis, const int64_t *sizes)
{
    const int64_t extent = x->type->dims[axis];
    int64_t start = 0;
    for (int i = 0; i < l->op->result_count; i++) {
        const int64_t size = sizes ? sizes[i] : extent / l->op->result_count;
        l->results[i] = make_slice_along(l->b, x, axis, start, size);
        start += size;
    }
    if (start != extent)
        layer_fail(l, "cannot split %" PRId64 " elements into these %d parts", extent,
                   l->op->result_count);
    return l->results[0];
}

Value *tfl_unpack(const Layer *l)
{
    const int axis = checked_axis(l->b, layer_int(l, "axis"), l->in[0]->type->rank);
    split(l, l->in[0], axis, NULL);
    for (int i = 0; i < l->op->result_count; i++)
        l->results[i] = make_squeeze(l->b, l->results[i], axis);
    return l->results[0];
}

Value *tfl_split(const Layer *l)
{
    return split(l, l->in[1], known_axis(l, 0, l->in[1]->type->rank), NULL);
}

/* A size of -1 takes what the others leave. */
Value *tfl_split_v(const Layer *l)
{
    const int count = l->op->result_count;
    const int axis = known_axis(l, 2, l->in[0]->type->rank);
    int64_t *sizes =
        COPY_ARRAY(l->ctx, int64_t, known_ints_of_count(l, 1, "sizes", count).items, count);
    int64_t rest = l->in[0]->type->dims[axis];
    for (int i = 0; i < count; i++)
        rest -= sizes[i] == -1 ? 0 : sizes[i];
    for (int i = 0; i < count; i++)
        sizes[i] = sizes[i] == -1 ? rest : sizes[i];
    return split(l, l->in[0], axis, sizes);
}

static Value *rearranged(const Layer *l, Value *x, Shape split_shape, Shape order, Shape result)
{
    return make_reshape(l->b, make_transpose(l->b, make_reshape(l->b, x, split_shape), order),
                        result);
}

static int64_t checked_block(const Layer *l, int64_t size)
{
    if (size < 1 || size > INT16_MAX)
        layer_fail(l, "has the block size %" PRId64, size);
    return size;
}

Value *tfl_space_to_depth(const Layer *l)
{
    require_rank(l->b, l->in[0], 4, "input");
    const int64_t *dims = l->in[0]->type->dims;
    const int64_t block = checked_block(l, layer_int(l, "block_size"));
    const int64_t height = dims[1] / block;
    const int64_t width = dims[2] / block;
    return rearranged(l, l->in[0], SHAPE(dims[0] * height, block, width, block * dims[3]),
                      SHAPE(0, 2, 1, 3), SHAPE(dims[0], height, width, block * block * dims[3]));
}

Value *tfl_depth_to_space(const Layer *l)
{
    require_rank(l->b, l->in[0], 4, "input");
    const int64_t *dims = l->in[0]->type->dims;
    const int64_t block = checked_block(l, layer_int(l, "block_size"));
    const int64_t depth = dims[3] / (block * block);
    return rearranged(l, l->in[0], SHAPE(dims[0] * dims[1], dims[2], block, block * depth),
                      SHAPE(0, 2, 1, 3), SHAPE(dims[0], dims[1] * block, dims[2] * block, depth));
}

/* The blocks and margins of an image. A sequence is an image of width 1. */
typedef struct {
    Value *image;
    int64_t height, width; /* of a block */
    int64_t margins[8];    /* before and after each axis */
} Blocks;

static Blocks blocks_of(const Layer *l)
{
    const int axes = l->in[0]->type->rank == 3 ? 1 : 2;
    Blocks blocks = {.image = axes == 1 ? make_unsqueeze(l->b, l->in[0], 2) : l->in[0]};
    require_rank(l->b, blocks.image, 4, "input");
    const int64_t *sizes = known_ints_of_count(l, 1, "block shape", axes).items;
    const int64_t *margins = known_ints_of_count(l, 2, "margins", 2 * axes).items;
    blocks.height = checked_block(l, sizes[0]);
    blocks.width = axes == 1 ? 1 : checked_block(l, sizes[1]);
    for (int i = 0; i < 2 * axes; i++)
        blocks.margins[2 + i] = margins[i];
    return blocks;
}

static Value *with_input_rank(const Layer *l, Value *image)
{
    return l->in[0]->type->rank == 3 ? make_squeeze(l->b, image, 2) : image;
}

Value *tfl_space_to_batch(const Layer *l)
{
    const Blocks blocks = blocks_of(l);
    Value *x = make_pad(l->b, blocks.image, blocks.margins, zero_of_result(l));
    const int64_t *dims = x->type->dims;
    const int64_t height = dims[1] / blocks.height;
    const int64_t width = dims[2] / blocks.width;
    x = rearranged(l, x, SHAPE(dims[0], height, blocks.height, width, blocks.width, dims[3]),
                   SHAPE(2, 4, 0, 1, 3, 5),
                   SHAPE(blocks.height * blocks.width * dims[0], height, width, dims[3]));
    return with_input_rank(l, x);
}

Value *tfl_batch_to_space(const Layer *l)
{
    const Blocks blocks = blocks_of(l);
    const int64_t *dims = blocks.image->type->dims;
    const int64_t batch = dims[0] / (blocks.height * blocks.width);
    Value *x = rearranged(l, blocks.image,
                          SHAPE(blocks.height, blocks.width, batch, dims[1], dims[2], dims[3]),
                          SHAPE(2, 3, 0, 4, 1, 5),
                          SHAPE(batch, dims[1] * blocks.height, dims[2] * blocks.width, dims[3]));
    for (int axis = 1; axis <= 2; axis++) {
        const int64_t *crop = blocks.margins + 2 * axis;
        x = make_slice_along(l->b, x, axis, crop[0], x->type->dims[axis] - crop[0] - crop[1]);
    }
    return with_input_rank(l, x);
}
