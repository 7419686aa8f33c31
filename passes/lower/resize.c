/* Resize. Rows and columns find their samples apart, so the channels stay contiguous.
 *
 * A bilinear one that adds many rows first stretches those that it has. The others then lie between
 * two whole rows, which fill vectors whatever the channels are. */
#include "passes/lower/sampling.h"
#include "support/integer.h"

typedef struct {
    Lowering *l;
    Value *input;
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
    const int64_t extent = r->input->type->dims[d + 1];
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
    if (d == 2)
        return expr_gather(&l->g, r->input, affine_offset(r->input->type, pixel.index),
                           pixel.place);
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

static const Expr *blend_columns(const Resize *r, int y)
{
    Context *ctx = r->l->ctx;
    const Expr *pixels[2];
    for (int x = 0; x < 2; x++)
        pixels[x] = expr_convert(ctx, load_pixel(r, y, x), compute_type(r->l->type->elem));
    return blend(ctx, pixels, r->samplings[1].weights);
}

static Sampling unchanged(Lowering *l, const char *name, int64_t extent)
{
    const Affine index = parallel_axis(&l->g, name, extent);
    return (Sampling){.output = index, .index = {index, index}};
}

/* Gives the input's rows at the result's width. */
static Value *stretch_rows(Lowering *l)
{
    const int64_t *out = l->type->dims;
    Resize r = {l, op_operand(l->op, 0), .batch = parallel_axis(&l->g, "n", out[0])};
    const int64_t dims[] = {out[0], r.input->type->dims[1], out[2], out[3]};
    r.samplings[0] = unchanged(l, "ih", dims[1]);
    r.samplings[1] = sampling_axes(l, r.input->type, 1, true);
    r.channel = parallel_axis(&l->g, "c", out[3]);
    const Expr *value = blend_columns(&r, 0);
    const Type *type = type_tensor(l->ctx, value->type, 4, dims);
    const Affine index[] = {r.batch, r.samplings[0].output, r.samplings[1].output, r.channel};
    generic_store(&l->g, generic_result(&l->g, type), affine_offset(type, index), value);
    return op_result(emit_generic(l));
}

static bool pays_to_stretch_first(const Lowering *l)
{
    const Target *target = l->options->target;
    const int64_t channels = l->type->dims[3];
    const bool fills_vectors = 4 * channels >= 3 * round_up(channels, target->lanes);
    const int64_t rows = op_operand_type(l->op, 0)->dims[1];
    return target_has(target, HAS_AMPLE_MEMORY) && l->options->optimize == OPTIMIZE_SPEED &&
           2 * l->type->dims[1] >= (fills_vectors ? 6 : 3) * rows && l->type->dims[2] > 1;
}

void lower_resize(Lowering *l)
{
    const bool is_bilinear = op_string_is(l->op, "mode", "BILINEAR");
    const bool is_stretched = is_bilinear && pays_to_stretch_first(l);
    Resize r = {l, .input = is_stretched ? stretch_rows(l) : op_operand(l->op, 0)};
    r.batch = parallel_axis(&l->g, "n", l->type->dims[0]);
    r.samplings[0] = sampling_axes(l, r.input->type, 0, is_bilinear);
    r.samplings[1] = is_stretched ? unchanged(l, "ow", l->type->dims[2])
                                  : sampling_axes(l, r.input->type, 1, is_bilinear);
    r.channel = parallel_axis(&l->g, "c", l->type->dims[3]);
    const Affine out[] = {r.batch, r.samplings[0].output, r.samplings[1].output, r.channel};
    const Expr *rows[2];
    for (int y = 0; y <= is_bilinear; y++)
        rows[y] = is_bilinear && !is_stretched ? blend_columns(&r, y) : load_pixel(&r, y, 0);
    finish_op(l, out, is_bilinear ? blend(l->ctx, rows, r.samplings[0].weights) : rows[0]);
}
