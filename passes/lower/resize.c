/* Resize. The height and the width are sampled separately, so the channels stay contiguous.
 *
 * A bilinear resize may take a pass for each dimension. The pass that blends whole rows fills
 * vectors whatever the channels are. The pass along the width is dearer, so it runs on the side
 * that has fewer rows. */
#include "passes/lower/sampling.h"
#include "support/integer.h"

typedef struct {
    Lowering *l;
    Value *input;
    Sampling samplings[2];
} Resize;

/* A pixel of the input, whose index is filled in one dimension at a time. */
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

static const Expr *blend(Context *ctx, const Expr *const *values, const Expr *const *weights)
{
    return expr_ternary(ctx, PRIM_MAC, expr_binary(ctx, PRIM_MUL, values[0], weights[0]), values[1],
                        weights[1]);
}

/* Interpolates along the dimensions from `d` on, and skips those that have no weights. */
static const Expr *interpolate(const Resize *r, Pixel pixel, int d)
{
    Context *ctx = r->l->ctx;
    if (d == 2)
        return expr_convert(ctx, load_from(r, pixel, 0), compute_type(r->l->type->elem));
    if (!r->samplings[d].weights[0])
        return interpolate(r, pixel, d + 1);
    const Expr *sides[2];
    for (pixel.sides[d] = 0; pixel.sides[d] < 2; pixel.sides[d]++)
        sides[pixel.sides[d]] = interpolate(r, pixel, d + 1);
    return blend(ctx, sides, r->samplings[d].weights);
}

enum { HEIGHT = 1 << 0, WIDTH = 1 << 1 };

/* Resizes the dimensions in the set `resized`. Gives the value of an element, and fills in its
 * index. */
static const Expr *resize(Lowering *l, Value *input, unsigned resized, Affine *index)
{
    Resize r = {l, .input = input};
    index[0] = parallel_axis(&l->g, "n", l->type->dims[0]);
    for (int d = 0; d < 2; d++) {
        if (resized >> d & 1) {
            r.samplings[d] =
                sampling_axes(l, input->type, d, op_string_is(l->op, "mode", "BILINEAR"));
        } else {
            const Affine same = parallel_axis(&l->g, d ? "w" : "h", input->type->dims[d + 1]);
            r.samplings[d] = (Sampling){.output = same, .index = {same}};
        }
        index[d + 1] = r.samplings[d].output;
    }
    index[3] = parallel_axis(&l->g, "c", l->type->dims[3]);
    const Pixel pixel = {.index = {[0] = index[0], [3] = index[3]},
                         .place = expr_int(l->ctx, ELEM_I32, 0)};
    return interpolate(&r, pixel, 0);
}

/* HEIGHT or WIDTH, whichever is resized first; or 0 where one pass does both. */
static unsigned first_pass(const Lowering *l)
{
    const Target *target = l->options->target;
    const int64_t *in = op_operand_type(l->op, 0)->dims;
    const int64_t *out = l->type->dims;
    const double filled = (double)out[3] / (double)round_up(out[3], target->lanes);
    if (!op_string_is(l->op, "mode", "BILINEAR") || !target_has(target, HAS_AMPLE_MEMORY) ||
        l->options->optimize != OPTIMIZE_SPEED || out[1] == 1 || out[2] == 1)
        return 0;
    if (2 * out[1] >= (filled >= 0.75 ? 6 : 3) * in[1])
        return WIDTH;
    const bool fits = saturating_mul(type_count(l->type) / out[2], in[2]) <= INT32_MAX;
    return filled <= 0.5 && in[2] <= 3 * out[2] && fits ? HEIGHT : 0;
}

void lower_resize(Lowering *l)
{
    const unsigned first = first_pass(l);
    Value *input = op_operand(l->op, 0);
    Affine index[4];
    if (first) {
        const Expr *value = resize(l, input, first, index);
        int64_t dims[4];
        for (int d = 0; d < 4; d++)
            dims[d] = d == (first == HEIGHT ? 1 : 2) ? l->type->dims[d] : input->type->dims[d];
        const Type *type = type_tensor(l->ctx, value->type, 4, dims);
        generic_store(&l->g, generic_result(&l->g, type), affine_offset(type, index), value);
        input = op_result(emit_generic(l));
    }
    finish_op(l, index, resize(l, input, (HEIGHT | WIDTH) & ~first, index));
}
