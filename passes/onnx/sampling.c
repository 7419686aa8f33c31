/* Operators that interpolate an image at places given by tensors. */
#include <math.h>

#include "passes/frontend/division.h"
#include "passes/frontend/indexing.h"
#include "passes/frontend/interpolation.h"
#include "passes/onnx/rules.h"
#include "support/integer.h"

static Value *column(const Builder *b, Value *x, int index)
{
    const int last = x->type->rank - 1;
    return make_slice_at(b, x, last, index);
}

/* The grid has its coordinates from -1 to 1, and that of the last axis first. */
Value *onnx_grid_sample(const Node *n)
{
    static const Kernel kernels[] = {KERNEL_LINEAR, KERNEL_LINEAR, KERNEL_NEAREST, KERNEL_CUBIC,
                                     KERNEL_CUBIC};
    const Builder *b = n->b;
    const Type *image = n->in[0]->type;
    const int axes = checked_spatial_axes(n, image->rank - 2);
    Value *grid = make_cast(b, n->in[1], image->elem);
    require_rank(b, grid, image->rank, "grid");
    require_count(n, "coordinates", grid->type->dims[axes + 1], axes);
    const bool aligns = node_int(n, "align_corners", 0);
    const Border borders[] = {BORDER_ZEROS, BORDER_EDGE,
                              aligns ? BORDER_MIRRORED : BORDER_SYMMETRIC};
    Interpolation how = {
        .kernel =
            kernels[NODE_CHOICE(n, "mode", "linear", "bilinear", "nearest", "cubic", "bicubic")],
        .border = borders[NODE_CHOICE(n, "padding_mode", "zeros", "border", "reflection")],
        .combine = TOSA_ADD,
    };
    for (int a = 0; a < axes; a++) {
        Value *x = make_with(b, TOSA_ADD, column(b, grid, axes - 1 - a), 1);
        x = make_with(b, TOSA_MUL, x, (double)(image->dims[2 + a] - aligns) / 2);
        how.places[a] = aligns ? x : make_with(b, TOSA_SUB, x, 0.5);
    }
    return channels_first(b, make_samples(b, channels_last(b, n->in[0]), &how));
}

Value *onnx_affine_grid(const Node *n)
{
    const Builder *b = n->b;
    const Elem elem = n->in[0]->type->elem;
    const Shape size = operand_shape(n, 1, "size");
    const int axes = checked_spatial_axes(n, size.rank - 2);
    const bool aligns = node_int(n, "align_corners", 0);
    require_shape(n, n->in[0], "matrices", SHAPE(size.dims[0], axes, axes + 1));
    Value *matrices = n->in[0];
    for (int a = 0; a < axes; a++)
        matrices = make_unsqueeze(b, matrices, 1);
    Value *grid = column(b, matrices, axes);
    for (int a = 0; a < axes; a++) {
        const int64_t extent = size.dims[2 + a];
        Value *x = make_positions(b, elem, axes + 2, 1 + a, extent);
        x = make_with(b, TOSA_SUB, x, (double)(extent - 1) / 2);
        x = make_with(b, TOSA_MUL, x, 2 / (double)max64(extent - aligns, 1));
        grid = make_binary(b, TOSA_ADD, grid,
                           make_binary(b, TOSA_MUL, x, column(b, matrices, axes - 1 - a)));
    }
    return grid;
}

/* The places that each region samples along the height or the width, as [region, bin * sample]. */
static Value *region_places(const Node *n, int a, int64_t bins, int64_t samples)
{
    const Builder *b = n->b;
    const bool is_shifted =
        node_attr(n, "coordinate_transformation_mode")
            ? !NODE_CHOICE(n, "coordinate_transformation_mode", "half_pixel", "output_half_pixel")
            : n->frame->opset >= 16;
    Value *corners = make_with(b, TOSA_MUL, n->in[1], node_float(n, "spatial_scale", 1));
    corners = make_reshape(b, corners, SHAPE(type_count(n->in[2]->type), 1, 4));
    Value *start = column(b, corners, 1 - a);
    Value *length = make_binary(b, TOSA_SUB, column(b, corners, 3 - a), start);
    length = is_shifted ? length : make_clamp(b, length, 1, INFINITY);
    Value *steps = make_with(b, TOSA_ADD, make_count(b, start->type->elem, bins * samples), 0.5);
    steps = make_binary(b, TOSA_MUL, make_with(b, TOSA_MUL, length, 1 / (double)(bins * samples)),
                        steps);
    return make_binary(b, TOSA_ADD, is_shifted ? make_with(b, TOSA_SUB, start, 0.5) : start, steps);
}

/* A sample within one pixel of the image takes its edge, and one further out is zero. */
Value *onnx_roi_align(const Node *n)
{
    const Builder *b = n->b;
    require_rank(b, n->in[0], 4, "input");
    const int64_t samples = node_size(n, "sampling_ratio", 0, 0);
    if (!samples)
        refuse_dependence_on_data(n, "number of samples, since its sampling_ratio is 0");
    const bool takes_max = NODE_CHOICE(n, "mode", "avg", "max");
    const int64_t bins[] = {node_size(n, "output_height", 1, 1),
                            node_size(n, "output_width", 1, 1)};
    const int64_t regions = type_count(n->in[2]->type);
    Interpolation how = {KERNEL_LINEAR, BORDER_EDGE,
                         .combine = takes_max ? TOSA_MAXIMUM : TOSA_ADD};
    how.images = make_reshape(b, make_index(b, n->in[2]), SHAPE(regions, 1, 1));
    Value *is_near = make_scalar(b, ELEM_I1, true);
    for (int a = 0; a < 2; a++) {
        const double extent = (double)n->in[0]->type->dims[2 + a];
        Value *x = make_unsqueeze(b, region_places(n, a, bins[a], samples), 2 - a);
        is_near = make_binary(b, TOSA_LOGICAL_AND, is_near,
                              make_binary(b, TOSA_EQUAL, x, make_clamp(b, x, -1, extent)));
        how.places[a] = make_clamp(b, x, 0, extent - 1);
    }
    Value *x = make_samples(b, channels_last(b, n->in[0]), &how);
    x = make_select(b, make_unsqueeze(b, is_near, 3), x, make_scalar(b, x->type->elem, 0));
    x = make_reshape(b, x, SHAPE(regions, bins[0], samples, bins[1], samples, x->type->dims[3]));
    const Axes each = axis_bit(2) | axis_bit(4);
    return channels_first(b, takes_max ? make_reduction(b, TOSA_REDUCE_MAX, x, each, false)
                                       : make_mean(b, x, each, false));
}

/* Where each tap of each window lies along an axis, as [tap, window...], before its offset. */
static Value *tap_places(const Node *n, const Sliding *window, int a, int64_t windows)
{
    const Builder *b = n->b;
    const Elem elem = n->in[0]->type->elem;
    Shape kernel = {0};
    shape_append(b, &kernel, window->axes, window->kernel);
    Value *taps =
        make_broadcast(b, make_positions(b, elem, window->axes, a, window->kernel[a]), kernel);
    taps = make_moved_axis(b, make_rank(b, make_flat(b, taps), window->axes + 1), window->axes, 0);
    taps = make_with(b, TOSA_MUL, taps, (double)window->dilation[a]);
    Value *starts = make_with(b, TOSA_MUL, make_positions(b, elem, window->axes, a, windows),
                              (double)window->stride[a]);
    return make_binary(b, TOSA_ADD, taps,
                       make_with(b, TOSA_SUB, starts, (double)window->pad[2 * a]));
}

/* The sampled taps of each window become channels, for a convolution of one point. */
Value *onnx_deform_conv(const Node *n)
{
    const Builder *b = n->b;
    const Shape input = shape_of(n->in[0]);
    const int axes = checked_spatial_axes(n, input.rank - 2);
    require_rank(b, n->in[1], input.rank, "weights");
    const Sliding window = node_window(n, axes, n->in[1]->type->dims + 2);
    const int64_t groups = node_size(n, "offset_group", 1, 1);
    const int64_t taps = extent_product(n->in[1], 2, input.rank);
    require_count(n, "input channels", input.dims[1],
                  node_size(n, "group", 1, 1) * n->in[1]->type->dims[1]);
    Shape image = input;
    image.dims[0] *= groups;
    image.dims[1] /= groups;
    Shape places = SHAPE(image.dims[0], taps);
    for (int a = 0; a < axes; a++)
        shape_push(b, &places, window_count(&window, a, input.dims[2 + a]));
    const int64_t windows =
        type_count(checked_type(b, ELEM_I32, places)) / max64(image.dims[0] * taps, 1);
    Value *offsets = make_reshape(b, n->in[2], SHAPE(image.dims[0], taps, axes, windows));
    Interpolation how = {KERNEL_LINEAR, BORDER_ZEROS, .combine = TOSA_ADD};
    for (int a = 0; a < axes; a++) {
        Value *offset = make_reshape(b, make_slice_along(b, offsets, 2, a, 1), places);
        how.places[a] =
            make_binary(b, TOSA_ADD, offset, tap_places(n, &window, a, places.dims[2 + a]));
    }
    Value *x = make_samples(b, channels_last(b, make_reshape(b, n->in[0], image)), &how);
    if (n->in[4])
        x = make_binary(b, TOSA_MUL, x,
                        make_unsqueeze(b, make_reshape(b, n->in[4], places), places.rank));
    x = make_reshape(b, x, SHAPE(input.dims[0], groups, taps, windows, image.dims[1]));
    Contraction c = {make_transpose(b, x, SHAPE(0, 3, 1, 4, 2)), .bias = n->in[3]};
    c.input = make_reshape(b, c.input, SHAPE(input.dims[0], windows, input.dims[1] * taps));
    c.weights = make_unsqueeze(b, as_matrix(b, n->in[1], 1), 1);
    x = channels_first(b, make_convolution(b, c, &(Sliding){1, {1}, {1}, {1}, {0}}));
    places.dims[0] = input.dims[0];
    places.dims[1] = x->type->dims[1];
    return make_reshape(b, x, places);
}
