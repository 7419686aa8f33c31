/* Resize. Each output row and column finds its samples and their weights in small tables, so the
 * channels stay contiguous. */
#include "passes/lower/lowering.h"
#include "support/integer.h"

/* Output o lies at (o * denominator + offset) / numerator of the input. */
typedef struct {
    int64_t numerator, denominator, offset;
    int64_t input, output;
    int64_t stride; /* of the input's dimension, in elements */
    bool is_float;
    int side; /* the sample before that place, 0, or after it, 1 */
} Scale;

static Scale scale_of(const Lowering *l, int64_t d)
{
    const int64_t *dims = op_operand_type(l->op, 0)->dims;
    return (Scale){.numerator = dense_at(constant_shape(l, 1), 2 * d).i,
                   .denominator = dense_at(constant_shape(l, 1), 2 * d + 1).i,
                   .offset = dense_at(constant_shape(l, 2), d).i,
                   .input = dims[d + 1],
                   .output = l->type->dims[d + 1],
                   .stride = d ? dims[3] : dims[2] * dims[3],
                   .is_float = elem_is_float(l->type->elem)};
}

static int64_t position(const Scale *s, int64_t o)
{
    return saturating_add(saturating_mul(o, s->denominator), s->offset);
}

static int64_t remainder_at(const Scale *s, int64_t o)
{
    const int64_t remainder = position(s, o) % s->numerator;
    return remainder < 0 ? remainder + s->numerator : remainder;
}

static int64_t sample(const Scale *s, int64_t o, int side)
{
    const int64_t i = saturating_add(floor_div(position(s, o), s->numerator), side);
    return min64(max64(i, 0), s->input - 1);
}

static int64_t nearest(const Scale *s, int64_t o)
{
    return sample(s, o, remainder_at(s, o) >= s->numerator - remainder_at(s, o));
}

static Scalar nearest_entry(const void *scale, int64_t o)
{
    const Scale *s = scale;
    return (Scalar){.i = nearest(s, o) * s->stride};
}

static Scalar sample_entry(const void *scale, int64_t o)
{
    const Scale *s = scale;
    return (Scalar){.i = sample(s, o, s->side) * s->stride};
}

static Scalar weight_entry(const void *scale, int64_t o)
{
    const Scale *s = scale;
    const int64_t share = s->side ? remainder_at(s, o) : s->numerator - remainder_at(s, o);
    return s->is_float ? (Scalar){.f = (double)share / (double)s->numerator} : (Scalar){.i = share};
}

static const Expr *look_up(Lowering *l, const Scale *s, Elem elem, TableEntry *entry, Affine o)
{
    return expr_load(&l->g, build_table(l, elem, s->output, entry, s), o);
}

/* How often each input is repeated, if that is all that the nearest samples do; else 0. */
static int64_t repeats(const Scale *s)
{
    if (s->output % s->input)
        return 0;
    const int64_t count = s->output / s->input;
    for (int64_t o = 0; o < s->output; o++)
        if (nearest(s, o) != o / count)
            return 0;
    return count;
}

static void resize_nearest(Lowering *l, const Scale *s)
{
    Value *input = op_operand(l->op, 0);
    Affine out[4];
    Affine in[4] = {{0}};
    const Expr *place = expr_int(l->ctx, ELEM_I32, 0);
    in[0] = out[0] = parallel_axis(&l->g, "n", l->type->dims[0]);
    for (int d = 0; d < 2; d++) {
        const int64_t count = repeats(&s[d]);
        if (count) {
            in[d + 1] = parallel_axis(&l->g, d ? "iw" : "ih", s[d].input);
            out[d + 1] =
                affine_add_scaled(parallel_axis(&l->g, d ? "rw" : "rh", count), in[d + 1], count);
        } else {
            out[d + 1] = parallel_axis(&l->g, d ? "ow" : "oh", s[d].output);
            place = expr_binary(l->ctx, PRIM_ADD, place,
                                look_up(l, &s[d], ELEM_I32, nearest_entry, out[d + 1]));
        }
    }
    in[3] = out[3] = parallel_axis(&l->g, "c", l->type->dims[3]);
    finish_op(l, out, expr_gather(&l->g, input, affine_offset(input->type, in), place));
}

static const Expr *blend(Context *ctx, const Expr *const *values, const Expr *const *weights)
{
    return expr_ternary(ctx, PRIM_MAC, expr_binary(ctx, PRIM_MUL, values[0], weights[0]), values[1],
                        weights[1]);
}

static void resize_bilinear(Lowering *l, Scale *s)
{
    Context *ctx = l->ctx;
    Value *input = op_operand(l->op, 0);
    const Elem type = compute_type(l->type->elem);
    Affine out[4];
    named_axes(l, (const char *const[]){"n", "oh", "ow", "c"}, out);
    const Expr *places[2][2];
    const Expr *weights[2][2];
    for (int d = 0; d < 2; d++) {
        for (int side = 0; side < 2; side++) {
            s[d].side = side;
            places[d][side] = look_up(l, &s[d], ELEM_I32, sample_entry, out[d + 1]);
            weights[d][side] = look_up(l, &s[d], type, weight_entry, out[d + 1]);
        }
    }
    const Affine offset = affine_offset(input->type, (Affine[]){out[0], {0}, {0}, out[3]});
    const Expr *rows[2];
    for (int y = 0; y < 2; y++) {
        const Expr *pixels[2];
        for (int x = 0; x < 2; x++) {
            const Expr *place = expr_binary(ctx, PRIM_ADD, places[0][y], places[1][x]);
            pixels[x] = expr_convert(ctx, expr_gather(&l->g, input, offset, place), type);
        }
        rows[y] = blend(ctx, pixels, weights[1]);
    }
    finish_op(l, out, blend(ctx, rows, weights[0]));
}

void lower_resize(Lowering *l)
{
    Scale scales[2] = {scale_of(l, 0), scale_of(l, 1)};
    if (op_string_is(l->op, "mode", "BILINEAR"))
        resize_bilinear(l, scales);
    else
        resize_nearest(l, scales);
}
