/* The FFTs, as Stockham's radix-2 stages along the width and then the height.
 *
 * Before a stage, a line of length n holds `count` interleaved transforms of `size` frequencies,
 * count * size = n. The stage joins transforms k and k + count / 2 into one of twice the size. */
#include <math.h>

#include "ir/builtin.h"
#include "passes/lower/lowering.h"

/* The tables of twiddle factors grow with it. */
enum { MAX_POINTS = 1 << 20 };

typedef struct {
    Value *parts[2]; /* real and imaginary */
} Signal;

typedef struct {
    int64_t count, size;
    int64_t inner; /* the elements from one entry of the line to the next */
    double sign;   /* of the exponent */
} Butterflies;

/* Along the width, the longer of the two runs lies innermost, where it can fill vectors. */
static bool has_frequencies_inside(const Butterflies *s)
{
    return s->inner == 1 && s->size > s->count;
}

static Affine place(const Butterflies *s, Affine start, Affine frequency, Affine transform)
{
    if (has_frequencies_inside(s))
        return affine_add(start, affine_add_scaled(frequency, transform, s->size));
    return affine_add_scaled(start, affine_add_scaled(transform, frequency, s->count), s->inner);
}

static Scalar cosine_entry(const void *stage, int64_t j)
{
    const Butterflies *s = stage;
    return (Scalar){.f = 2 * j == s->size ? 0 : cos(M_PI * (double)j / (double)s->size)};
}

static Scalar sine_entry(const void *stage, int64_t j)
{
    const Butterflies *s = stage;
    return (Scalar){.f = s->sign * sin(M_PI * (double)j / (double)s->size)};
}

static void twiddle(Lowering *l, const Butterflies *s, Affine frequency, const Expr **z)
{
    Context *ctx = l->ctx;
    const Elem type = z[0]->type;
    const Expr *c = expr_load(&l->g, build_table(l, type, s->size, cosine_entry, s), frequency);
    const Expr *n = expr_load(&l->g, build_table(l, type, s->size, sine_entry, s), frequency);
    const Expr *real = expr_binary(ctx, PRIM_SUB, expr_binary(ctx, PRIM_MUL, z[0], c),
                                   expr_binary(ctx, PRIM_MUL, z[1], n));
    z[1] = expr_ternary(ctx, PRIM_MAC, expr_binary(ctx, PRIM_MUL, z[0], n), z[1], c);
    z[0] = real;
}

static Signal emit_signal(Lowering *l)
{
    Op *op = emit_generic(l);
    return (Signal){{&op->results[0], &op->results[1]}};
}

static Signal butterflies(Lowering *l, Signal in, const Butterflies *s, const Butterflies *next)
{
    Generic *g = &l->g;
    const Type *type = in.parts[0]->type;
    const int64_t span = s->count * s->size * s->inner;
    Affine start = affine_times(parallel_axis(g, "line", type_count(type) / span), span);
    Affine k = has_frequencies_inside(s) ? parallel_axis(g, "k", next->count) : affine_constant(0);
    const Affine j = parallel_axis(g, "j", s->size);
    if (!has_frequencies_inside(s))
        k = parallel_axis(g, "k", next->count);
    start = affine_add(start, parallel_axis(g, "x", s->inner));

    const Expr *even[2];
    const Expr *odd[2];
    for (int p = 0; p < 2; p++) {
        even[p] = expr_load(g, in.parts[p], place(s, start, j, k));
        odd[p] = expr_load(g, in.parts[p], place(s, start, j, affine_plus(k, next->count)));
    }
    if (s->size > 1)
        twiddle(l, s, j, odd);
    for (int p = 0; p < 2; p++) {
        const int result = generic_result(g, type);
        for (int half = 0; half < 2; half++) {
            const Expr *value = expr_binary(l->ctx, half ? PRIM_SUB : PRIM_ADD, even[p], odd[p]);
            generic_store(g, result, place(next, start, affine_plus(j, half * s->size), k),
                          expr_narrow(l->ctx, value, type->elem));
        }
    }
    return emit_signal(l);
}

static Signal transform(Lowering *l, Signal signal, int dimension)
{
    const int64_t *dims = signal.parts[0]->type->dims;
    Butterflies s = {.count = dims[dimension],
                     .size = 1,
                     .inner = dimension == 1 ? dims[2] : 1,
                     .sign = op_int(l->op, "inverse") ? 1 : -1};
    if (s.count > MAX_POINTS)
        refuse_op(l, "it transforms more than the limit of %d points in a line", MAX_POINTS);
    while (s.count > 1) {
        const Butterflies next = {s.count / 2, s.size * 2, s.inner, s.sign};
        signal = butterflies(l, signal, &s, &next);
        s = next;
    }
    return signal;
}

void lower_fft2d(Lowering *l)
{
    const Signal rows = transform(l, (Signal){{op_operand(l->op, 0), op_operand(l->op, 1)}}, 2);
    op_replace(l->op, transform(l, rows, 1).parts);
}

/* The columns past the middle mirror those before it, and are dropped before the second pass. */
void lower_rfft2d(Lowering *l)
{
    Value *input = op_operand(l->op, 0);
    Value *zeros = build_constant(&l->b, attr_splat(l->ctx, input->type, (Scalar){.f = 0}));
    Signal rows = transform(l, (Signal){{input, zeros}}, 2);
    Affine index[3];
    named_axes(l, (const char *const[]){"n", "h", "w"}, index);
    for (int p = 0; p < 2; p++) {
        const Expr *value = load_at(l, rows.parts[p], index);
        generic_store(&l->g, generic_result(&l->g, l->type), affine_offset(l->type, index), value);
    }
    rows = emit_signal(l);
    op_replace(l->op, transform(l, rows, 1).parts);
    if (!zeros->uses)
        op_erase(zeros->op);
}
