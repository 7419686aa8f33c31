/* What the interpreter promises beyond the values of ops, which the end-to-end tests check. */
#include <stdio.h>
#include <string.h>

#include "import/import.h"
#include "ir/builtin.h"
#include "support/file.h"
#include "test/unit/suite.h"
#include "tosa/interpret.h"

static Context *ctx;
static char last_error[256];

static void remember(const Diagnostic *diagnostic, void *user)
{
    (void)user;
    snprintf(last_error, sizeof last_error, "%s", diagnostic->message);
}

static void set_up(void)
{
    ctx = context_create(remember, NULL);
}

static void tear_down(void)
{
    context_destroy(ctx);
}

/* A module whose main function takes one integer and returns one. */
typedef struct {
    const char *text;
    const Op *main;
    Interpreter *interpreter;
    int64_t value;
} Program;

static void load_guarded(Context *context, void *argument)
{
    Program *p = argument;
    const Op *module =
        import_module(context, source_from_bytes(context, "test", p->text, strlen(p->text)));
    const Map symbols = module_symbols(context, module);
    p->main = map_get(&symbols, intern(context, "main"));
    p->interpreter = interpreter_create(context, module);
}

static Program load(const char *text)
{
    Program p = {.text = text};
    ck_assert_msg(context_guard(ctx, load_guarded, &p), "%s", last_error);
    return p;
}

static void run_guarded(Context *context, void *argument)
{
    Program *p = argument;
    const Attr *input = attr_splat(context, func_type(p->main)->inputs[0], (Scalar){.i = p->value});
    const Attr *output;
    interpreter_run(p->interpreter, p->main, &input, &output);
    p->value = dense_at(output, 0).i;
}

/* -1 for an error. */
static int64_t run(Program p, int64_t input)
{
    p.value = input;
    return context_guard(ctx, run_guarded, &p) ? p.value : -1;
}

#define T "tensor<1x1xi32>"
#define MAIN "func.func @main(%x: " T ") -> " T " {\n"
#define BINARY " : (" T ", " T ") -> " T "\n"
#define CONSTANT(value, type)                                                                      \
    "\"tosa.const\"() <{values = dense<" value "> : " type "}> : () -> " type "\n"
#define RETURN(value) "return " value " : " T "\n}\n"

// clang-format off
static const char running_sum[] =
    "tosa.variable @sum = dense<100> : " T "\n" MAIN
    "%old = tosa.variable_read @sum : " T "\n"
    "%new = tosa.add %old, %x" BINARY
    "tosa.variable_write @sum, %new : " T "\n" RETURN("%old");

static const char countdown[] = MAIN
    "%one = " CONSTANT("1", T)
    "%r = tosa.while_loop (%i = %x) : (" T ") -> " T " {\n"
    "  %more = tosa.greater %i, %one : (" T ", " T ") -> tensor<1x1xi1>\n"
    "  tosa.yield %more : tensor<1x1xi1>\n"
    "} do {\n"
    "^bb0(%i: " T "):\n"
    "  %next = tosa.sub %i, %one" BINARY
    "  tosa.yield %next : " T "\n"
    "}\n" RETURN("%r");

static const char lookup[] =
    "func.func @main(%x: " T ") -> tensor<1x1x1xi32> {\n"
    "%rows = " CONSTANT("[[[7], [8]]]", "tensor<1x2x1xi32>")
    "%r = tosa.gather %rows, %x : (tensor<1x2x1xi32>, " T ") -> tensor<1x1x1xi32>\n"
    "return %r : tensor<1x1x1xi32>\n}";

static const char self_quotient[] = MAIN "%r = tosa.intdiv %x, %x" BINARY RETURN("%r");

static const char recursion[] = MAIN "%r = call @main(%x) : (" T ") -> " T "\n" RETURN("%r");

#define VAST "tensor<1000000x1000000xi32>"
static const char vast_sum[] =
    "func.func @main(%x: " VAST ") -> " VAST " {\n"
    "%r = tosa.add %x, %x : (" VAST ", " VAST ") -> " VAST "\n"
    "return %r : " VAST "\n}";
// clang-format on

START_TEST(variables_last_as_long_as_their_interpreter)
{
    const Program p = load(running_sum);
    ck_assert_int_eq(run(p, 1), 100);
    ck_assert_int_eq(run(p, 20), 101);
    ck_assert_int_eq(run(p, 0), 121);
    ck_assert_int_eq(run(load(running_sum), 0), 100);
}
END_TEST

/* Each allocation starts with the link to the one before it, then the link to the one after. */
static int live_allocations(void)
{
    int count = 0;
    for (void *const *link = (void *)ctx->allocations; link; link = link[1])
        count++;
    return count;
}

START_TEST(a_long_loop_keeps_no_dead_tensor)
{
    const Program p = load(countdown);
    ck_assert_int_eq(run(p, 3), 1);
    const int before = live_allocations();
    ck_assert_int_eq(run(p, 50000), 1);
    ck_assert_int_le(live_allocations(), before + 1);
}
END_TEST

START_TEST(a_bad_index_is_an_error_that_leaves_the_interpreter_usable)
{
    const Program p = load(lookup);
    ck_assert_int_eq(run(p, 2), -1);
    ck_assert_ptr_nonnull(strstr(last_error, "index is out of range"));
    ck_assert_int_eq(run(p, -1), -1);
    ck_assert_int_eq(run(p, 1), 8);
}
END_TEST

static void note_violation(const Op *op, const Attr *const *results, const char *violation,
                           void *user)
{
    ck_assert_ptr_eq(results[0]->type, op_result(op)->type);
    *(const char **)user = violation;
}

START_TEST(other_violations_give_a_value_and_are_observed)
{
    const Program p = load(self_quotient);
    const char *violation = NULL;
    interpreter_observe(p.interpreter, note_violation, &violation);
    ck_assert_int_eq(run(p, 0), 0);
    ck_assert_pstr_eq(violation, "a divisor is zero");
    ck_assert_int_eq(run(p, 5), 1);
    ck_assert_ptr_null(violation);
}
END_TEST

START_TEST(recursion_is_refused)
{
    ck_assert_int_eq(run(load(recursion), 0), -1);
    ck_assert_ptr_nonnull(strstr(last_error, "recursive"));
}
END_TEST

START_TEST(splats_stay_splats)
{
    const Program p = load(vast_sum);
    ck_assert_int_eq(run(p, 21), 42);
    const Op *add = p.main->regions[0].first;
    const Attr *splat = attr_splat(ctx, op_result(add)->type, (Scalar){.i = 1});
    const EvaluationCost cost = evaluation_cost(add, (const Attr *[]){splat, splat});
    ck_assert_int_eq(cost.work, 1);
    ck_assert_int_eq(cost.bytes, 4);
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("interpret");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, variables_last_as_long_as_their_interpreter);
    tcase_add_test(tests, a_long_loop_keeps_no_dead_tensor);
    tcase_add_test(tests, a_bad_index_is_an_error_that_leaves_the_interpreter_usable);
    tcase_add_test(tests, other_violations_give_a_value_and_are_observed);
    tcase_add_test(tests, recursion_is_refused);
    tcase_add_test(tests, splats_stay_splats);
    return run_suite("interpret", tests);
}
