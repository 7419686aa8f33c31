/* Holds the functions that are written in primitives to the specification's error bounds. */
#include <float.h>
#include <math.h>

#include "passes/lower/functions.h"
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

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static const Function functions[] = {
    {PRIM_EXP, exp, exp_bound}, {PRIM_LOG, log, log_bound},           {PRIM_TANH, tanh, tanh_bound},
    {PRIM_ERF, erf, erf_bound}, {PRIM_COUNT, sigmoid, sigmoid_bound},
};

/* One function's nodes, arguments first, for a target that fuses a mac or for one that does not. */
typedef struct {
    Context *ctx;
    const Function *function;
    bool fuses;
    ExprList nodes;
    int (*args)[MAX_ARGS]; /* of each node, as places in `nodes` */
    Scalar *values;
} Program;

static Program program_for(int number)
{
    Context *ctx = context_create(NULL, NULL);
    Program p = {.ctx = ctx, .function = &functions[number / 2], .fuses = number % 2};
    const Expr *x = expr_node(ctx, (Expr){.kind = EXPR_VARIABLE, .type = ELEM_F32});
    const Prim prim = p.function->prim;
    expr_collect(ctx, prim == PRIM_COUNT ? expand_sigmoid(ctx, x) : expand_function(ctx, prim, x),
                 context_stamp(ctx), &p.nodes);
    p.args = arena_alloc(ctx, (size_t)p.nodes.count, sizeof *p.args);
    p.values = NEW_ARRAY(ctx, Scalar, p.nodes.count);
    for (int i = 0; i < p.nodes.count; i++)
        for (int a = 0; a < p.nodes.items[i]->arg_count; a++)
            while (p.nodes.items[p.args[i][a]] != p.nodes.items[i]->args[a])
                p.args[i][a]++;
    return p;
}

static double evaluate(const Program *p, float x)
{
    for (int i = 0; i < p->nodes.count; i++) {
        const Expr *node = p->nodes.items[i];
        Scalar args[MAX_ARGS];
        for (int a = 0; a < MAX_ARGS; a++)
            args[a] = p->values[p->args[i][a]];
        if (node->kind != EXPR_PRIM)
            p->values[i] = node->kind == EXPR_CONSTANT ? node->value : (Scalar){.f = x};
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
    const double got = evaluate(p, x);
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

START_TEST(is_exact_at_special_values)
{
    const Program p = program_for(_i);
    check_point(&p, INFINITY);
    check_point(&p, -INFINITY);
    check_point(&p, NAN);
    for (int sign = -1; sign <= 1; sign += 2) {
        const double zero = copysign(0, sign);
        const double got = evaluate(&p, (float)zero);
        ck_assert(got == p.function->reference(zero));
        ck_assert(!signbit(got) == !signbit(p.function->reference(zero)));
    }
    context_destroy(p.ctx);
}
END_TEST

int main(void)
{
    const int programs = 2 * COUNT_OF(functions);
    TCase *tests = tcase_create("functions");
    tcase_add_loop_test(tests, meets_the_bound_at_every_magnitude, 0, programs);
    tcase_add_loop_test(tests, meets_the_bound_where_it_bends, 0, programs);
    tcase_add_loop_test(tests, is_exact_at_special_values, 0, programs);
    return run_suite("functions", tests);
}
