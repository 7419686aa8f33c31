/* Holds the functions that are written in primitives to the specification's error bounds. */
#include <float.h>
#include <math.h>

#include "passes/lower/functions.h"
#include "passes/lower/power.h"
#include "runtime/tosa2c_float.h"
#include "test/unit/suite.h"

typedef struct {
    Prim prim; /* PRIM_COUNT for sigmoid */
    double (*reference)(double x);
    double (*bound)(double x, double y); /* for the reference value y */
} Function;

/* calcAbsErrorBound() for f32. */
static double error_bound(double y, double factor, double lowest)
{
    return FLT_EPSILON * fmax(fmax(fabs(y), FLT_MIN) * factor, lowest);
}

static double exp_bound(double x, double y)
{
    return error_bound(y, 3 + 2 * fabs(x), 0);
}

static double log_bound(double x, double y)
{
    (void)x;
    return error_bound(y, 5, 0.5);
}

static double tanh_bound(double x, double y)
{
    return error_bound(y, 4 * (3 + 2 * fabs(x)), 0.5);
}

static double erf_bound(double x, double y)
{
    (void)x;
    return 5 * ldexp(FLT_EPSILON, ilogb(fmax(fabs(y), FLT_MIN)));
}

static double sigmoid_bound(double x, double y)
{
    return error_bound(y, 2 * (1 + fabs(x)), 0);
}

/* The specification allows an error of 2^-11 |x|. This is the bound of docs/numerics.md. */
static double sine_bound(double x, double y)
{
    return 2 * FLT_EPSILON * (fabs(x) > TOSA_LARGE_ANGLE ? 1 : fabs(y)) +
           DBL_EPSILON * fmin(fabs(x), TOSA_LARGE_ANGLE);
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static const Function functions[] = {
    {PRIM_EXP, exp, exp_bound},           {PRIM_LOG, log, log_bound},
    {PRIM_TANH, tanh, tanh_bound},        {PRIM_ERF, erf, erf_bound},
    {PRIM_COUNT, sigmoid, sigmoid_bound}, {PRIM_SIN, sin, sine_bound},
    {PRIM_COS, cos, sine_bound},
};

static const char *const targets[] = {"generic", "x86-64-avx2", "x86-64-avx512-vnni"};

/* One function's nodes for one target, arguments first. */
typedef struct {
    Context *ctx;
    const Function *function;
    bool fuses;
    ExprList nodes;
    int (*args)[MAX_ARGS]; /* of each node, as places in `nodes` */
    Scalar *values;
    const Attr *table;
} Program;

static const Expr *argument(Context *ctx, int slot)
{
    return expr_node(ctx, (Expr){.kind = EXPR_VARIABLE, .type = ELEM_F32, .slot = slot});
}

static Program program_of(Context *ctx, const Expr *value, bool fuses)
{
    Program p = {.ctx = ctx, .fuses = fuses, .nodes = expr_nodes(ctx, value)};
    p.args = arena_alloc(ctx, (size_t)p.nodes.count, sizeof *p.args);
    p.values = NEW_ARRAY(ctx, Scalar, p.nodes.count);
    for (int i = 0; i < p.nodes.count; i++)
        for (int a = 0; a < p.nodes.items[i]->arg_count; a++)
            while (p.nodes.items[p.args[i][a]] != p.nodes.items[i]->args[a])
                p.args[i][a]++;
    return p;
}

static Program program_for(int number)
{
    Context *ctx = context_create(NULL, NULL);
    const Function *function = &functions[number / COUNT_OF(targets)];
    const Target *target = target_named(targets[number % COUNT_OF(targets)]);
    const Expr *x = argument(ctx, 0);
    Generic g = generic_start(ctx, "function", "function");
    const Expr *y = function->prim == PRIM_COUNT
                        ? expand_sigmoid(ctx, target, x)
                        : expand_function(&(Builder){.ctx = ctx}, &g, target, function->prim, x);
    Program p = program_of(ctx, y, target_has(target, FUSES_MAC));
    p.function = function;
    p.table = g.inputs.count ? value_constant(g.inputs.items[0]) : NULL;
    return p;
}

static double evaluate(const Program *p, float x, float y)
{
    for (int i = 0; i < p->nodes.count; i++) {
        const Expr *node = p->nodes.items[i];
        Scalar args[MAX_ARGS];
        for (int a = 0; a < MAX_ARGS; a++)
            args[a] = p->values[p->args[i][a]];
        if (node->kind == EXPR_LOAD)
            p->values[i] = dense_at(p->table, node->affine->constant + args[0].i);
        else if (node->kind != EXPR_PRIM)
            p->values[i] =
                node->kind == EXPR_CONSTANT ? node->value : (Scalar){.f = node->slot ? y : x};
        else if (node->prim == PRIM_MAC && !p->fuses)
            p->values[i].f = (float)(args[0].f + (float)(args[1].f * args[2].f));
        else
            p->values[i] =
                prim_evaluate(node->prim, node->args[prim_subject(node->prim)]->type, args);
    }
    return p->values[p->nodes.count - 1].f;
}

static void check_point(const Program *p, float x)
{
    const double got = evaluate(p, x, 0);
    const double want = p->function->reference(x);
    const bool is_special = !isfinite(x) || !isfinite((float)want);
    const bool is_flushed = got == 0 && fabs(want) < FLT_MIN;
    if (isnan(want)  ? !isnan(got)
        : is_special ? got != (float)want
                     : !is_flushed && !(fabs(got - want) <= p->function->bound(x, want)))
        ck_abort_msg("f(%a) is %a, not %a", x, got, want);
}

START_TEST(meets_the_bound_at_every_magnitude)
{
    const Program p = program_for(_i);
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 65521)
        check_point(&p, tosa_from_bits_i32((int32_t)bits));
    context_destroy(p.ctx);
}
END_TEST

START_TEST(meets_the_bound_where_it_bends)
{
    const Program p = program_for(_i);
    for (int step = -30000; step <= 30000; step++) {
        check_point(&p, (float)step / 5987);
        check_point(&p, (float)step / 331);
    }
    context_destroy(p.ctx);
}
END_TEST

START_TEST(tanh_never_passes_one)
{
    enum { TANH = 2 };
    const Program p = program_for(TANH * COUNT_OF(targets) + _i);
    ck_assert(p.function->prim == PRIM_TANH);
    for (int32_t bits = tosa_to_bits_f32(7.5F); bits < tosa_to_bits_f32(8.25F); bits++)
        if (evaluate(&p, tosa_from_bits_i32(bits), 0) > 1)
            ck_abort_msg("tanh(%a) is above 1", tosa_from_bits_i32(bits));
    context_destroy(p.ctx);
}
END_TEST

START_TEST(is_exact_at_special_values)
{
    const Program p = program_for(_i);
    check_point(&p, INFINITY);
    check_point(&p, -INFINITY);
    check_point(&p, NAN);
    for (int sign = -1; sign <= 1; sign += 2) {
        const double zero = copysign(0, sign);
        const double got = evaluate(&p, (float)zero, 0);
        ck_assert(got == p.function->reference(zero));
        ck_assert(!signbit(got) == !signbit(p.function->reference(zero)));
    }
    context_destroy(p.ctx);
}
END_TEST

/* Either bound is within the specification's. A power that is 0, infinite or NaN is C's. */
static void check_power(const Program *p, double x, double y, double least_bound)
{
    const double got = evaluate(p, (float)x, (float)y);
    const double want = pow(x, y);
    const double growth = fmin(0.7 * fabs(y), 2 * fabs(y * log(fabs(x))));
    const double bound = error_bound(want, fmax(1.5 + growth, least_bound), 0);
    const bool is_special = want == 0 || isinf(want) || y == 0 || fabs(x) == 1;
    const bool is_near = !is_special && fabs(fmin(fabs(got), 0x1p128) - fabs(want)) <= bound;
    if (isnan(want)
            ? !isnan(got)
            : isnan(got) || !signbit(got) != !signbit(want) || !(got == (float)want || is_near))
        ck_abort_msg("pow(%a, %a) is %a, not %a", x, y, got, want);
}

static Program general_power(bool fuses)
{
    Context *ctx = context_create(NULL, NULL);
    return program_of(ctx, expand_power(ctx, argument(ctx, 0), argument(ctx, 1)), fuses);
}

/* Each of these with either sign. They include the last odd and the last fractional floats. */
static const float corners[] = {0,
                                0x1p-149F,
                                0x1p-127F,
                                FLT_MIN,
                                0x1p-64F,
                                0.25F,
                                0.5F,
                                0x1.fffffep-1F,
                                1,
                                0x1.000002p0F,
                                1.5F,
                                2,
                                2.7F,
                                3,
                                4,
                                5,
                                6,
                                7,
                                127,
                                128,
                                149,
                                0x1.fffffep22F,
                                0x1p23F,
                                0x1.000002p23F,
                                0x1.fffffep23F,
                                0x1p24F,
                                0x1.000002p24F,
                                0x1p31F,
                                0x1p64F,
                                FLT_MAX,
                                INFINITY,
                                NAN};
enum { CORNERS = 2 * COUNT_OF(corners) };

static float corner(int number)
{
    return number % 2 ? -corners[number / 2] : corners[number / 2];
}

START_TEST(pow_has_the_special_values_of_c)
{
    const Program p = general_power(_i);
    for (int i = 0; i < CORNERS * CORNERS; i++)
        check_power(&p, corner(i / CORNERS), corner(i % CORNERS), 0);
    context_destroy(p.ctx);
}
END_TEST

START_TEST(pow_meets_the_bound_from_underflow_to_overflow)
{
    const Program p = general_power(_i);
    for (int step = 1; step < 400; step++) {
        const float bases[] = {tosa_from_bits_i32(step * 5347709), 0.5F + (float)step / 263,
                               1 + (float)(step - 200) * FLT_EPSILON};
        for (int b = 0; b < COUNT_OF(bases); b++)
            for (int result = -155; result <= 135; result += 5)
                check_power(&p, bases[b], (float)((result + 0.37) / log2f(bases[b])), 0);
    }
    context_destroy(p.ctx);
}
END_TEST

START_TEST(pow_of_a_constant_exponent_is_as_right)
{
    Context *ctx = context_create(NULL, NULL);
    const float y = corner(_i);
    const Expr *power = expand_power(ctx, argument(ctx, 0), expr_float(ctx, ELEM_F32, y));
    const Program p = program_of(ctx, power, false);
    for (int i = 0; i < CORNERS; i++)
        check_power(&p, corner(i), y, 2.5);
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 4194301)
        check_power(&p, tosa_from_bits_i32((int32_t)bits), y, 2.5);
    if (y == 2 || y == -1)
        ck_assert_ptr_eq(power->args[1], argument(ctx, 0));
    context_destroy(ctx);
}
END_TEST

int main(void)
{
    const int programs = COUNT_OF(targets) * COUNT_OF(functions);
    TCase *tests = tcase_create("functions");
    tcase_add_loop_test(tests, meets_the_bound_at_every_magnitude, 0, programs);
    tcase_add_loop_test(tests, meets_the_bound_where_it_bends, 0, programs);
    tcase_add_loop_test(tests, is_exact_at_special_values, 0, programs);
    tcase_add_loop_test(tests, pow_has_the_special_values_of_c, 0, 2);
    tcase_add_loop_test(tests, tanh_never_passes_one, 0, 2);
    tcase_add_loop_test(tests, pow_meets_the_bound_from_underflow_to_overflow, 0, 2);
    tcase_add_loop_test(tests, pow_of_a_constant_exponent_is_as_right, 0, CORNERS);
    return run_suite("functions", tests);
}
