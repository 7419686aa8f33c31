/* Resize. Rows and columns find their samples apart, so the channels stay contiguous. */
#include "passes/lower/sampling.h"

typedef struct {
    Lowering *l;
    Affine batch, channel;
    Sampling samplings[2];
} Resize;

/* A pixel of the input, as far as the dimensions so far have placed it. */
typedef struct {
    Affine index[4];
    const Expr *place;
    int sides[2];
} Pixel;

static const Expr *load_from(const Resize *r, Pixel pixel, int d);

static const Expr *load_with_index(const Resize *r, Pixel pixel, int d, Affine index)
{
    pixel.index[d + 1] = index;
    return load_from(r, pixel, d + 1);
}

/* Outside the input, the nearer edge stands for a sample. */
static const Expr *load_or_edge(const Resize *r, Pixel pixel, int d, Affine index)
{
    const Generic *g = &r->l->g;
    const int64_t extent = op_operand_type(r->l->op, 0)->dims[d + 1];
    const Range reach = generic_range(g, &index);
    const Expr *first = load_with_index(r, pixel, d, affine_constant(0));
    const Expr *last = load_with_index(r, pixel, d, affine_constant(extent - 1));
    if (extent == 1)
        return first;
    const Expr *edge = reach.low < 0 ? first : last;
    if (reach.low < 0 && reach.high >= extent)
        edge = expr_within(g, affine_plus(index, -reach.low), -reach.low, first, last);
    return expr_within(g, index, extent, load_with_index(r, pixel, d, index), edge);
}

/* Places the pixel along the dimensions from `d` on, and loads it. */
static const Expr *load_from(const Resize *r, Pixel pixel, int d)
{
    Lowering *l = r->l;
    if (d == 2) {
        Value *input = op_operand(l->op, 0);
        return expr_gather(&l->g, input, affine_offset(input->type, pixel.index), pixel.place);
    }
    const Sampling *sampling = &r->samplings[d];
    const int side = pixel.sides[d];
    if (!sampling->places[side])
        return load_or_edge(r, pixel, d, sampling->index[side]);
    pixel.place = expr_binary(l->ctx, PRIM_ADD, pixel.place, sampling->places[side]);
    return load_with_index(r, pixel, d, sampling->index[side]);
}

static const Expr *load_pixel(const Resize *r, int y, int x)
{
    const Pixel pixel = {.index = {[0] = r->batch, [3] = r->channel},
                         .place = expr_int(r->l->ctx, ELEM_I32, 0),
                         .sides = {y, x}};
    return load_from(r, pixel, 0);
}

static const Expr *blend(Context *ctx, const Expr *const *values, const Expr *const *weights)
{
    return expr_ternary(ctx, PRIM_MAC, expr_binary(ctx, PRIM_MUL, values[0], weights[0]), values[1],
                        weights[1]);
}

static const Expr *interpolate(const Resize *r)
{
    Context *ctx = r->l->ctx;
    const Elem type = compute_type(r->l->type->elem);
    const Expr *rows[2];
    for (int y = 0; y < 2; y++) {
        const Expr *pixels[2];
        for (int x = 0; x < 2; x++)
            pixels[x] = expr_convert(ctx, load_pixel(r, y, x), type);
        rows[y] = blend(ctx, pixels, r->samplings[1].weights);
    }
    return blend(ctx, rows, r->samplings[0].weights);
}

void lower_resize(Lowering *l)
{
    const bool is_bilinear = op_string_is(l->op, "mode", "BILINEAR");
    Resize r = {l, .batch = parallel_axis(&l->g, "n", l->type->dims[0])};
    for (int d = 0; d < 2; d++)
        r.samplings[d] = sampling_axes(l, d, is_bilinear);
    r.channel = parallel_axis(&l->g, "c", l->type->dims[3]);
    const Affine out[] = {r.batch, r.samplings[0].output, r.samplings[1].output, r.channel};
    finish_op(l, out, is_bilinear ? interpolate(&r) : load_pixel(&r, 0, 0));
}
