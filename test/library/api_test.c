#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fixture.h"

static tosa2c_context *context;
static tosa2c_options *options;
static tosa2c_model *model;
static struct {
    int count, line;
    char message[512];
} errors;

static void remember(const tosa2c_diagnostic *diagnostic, void *user)
{
    ck_assert_ptr_eq(user, &errors);
    if (diagnostic->severity != TOSA2C_ERROR)
        return;
    errors.count++;
    errors.line = diagnostic->line;
    snprintf(errors.message, sizeof errors.message, "%s", diagnostic->message);
}

static void assert_holds(const char *text, const char *part)
{
    ck_assert_msg(strstr(text, part), "'%s' is not in: %.300s", part, text);
}

static void set_up(void)
{
    errors.count = 0;
    context = tosa2c_context_create(remember, &errors);
    ck_assert_int_eq(tosa2c_options_create(context, &options), TOSA2C_OK);
    ck_assert_int_eq(load_model(context, &model), TOSA2C_OK);
}

static void tear_down(void)
{
    tosa2c_context_destroy(context);
}

static void set(const char *name, const char *value)
{
    ck_assert_int_eq(tosa2c_options_set(options, name, value), TOSA2C_OK);
}

static const char *printed(void)
{
    const tosa2c_file *text = NULL;
    ck_assert_int_eq(tosa2c_print(model, NULL, &text), TOSA2C_OK);
    return text->bytes;
}

START_TEST(a_syntax_error_is_located_and_the_context_lives_on)
{
    const char text[] = "\n\nfunc.func @main( {";
    tosa2c_model *bad = NULL;
    ck_assert_int_eq(tosa2c_load_memory(context, "bad", text, strlen(text), &bad), TOSA2C_REFUSED);
    ck_assert_ptr_null(bad);
    ck_assert_int_eq(errors.line, 3);
    ck_assert_int_eq(tosa2c_validate(model, NULL), TOSA2C_OK);
}
END_TEST

static const struct {
    const char *name, *value, *message;
} bad_options[] = {
    {"traget", "generic", "did you mean 'target'"},
    {"target", "generik", "did you mean 'generic'"},
    {"target", NULL, "needs a value"},
    {"threads", "0", "takes 1 to"},
    {"threads", "two", "takes an integer"},
    {"no-fusion", "maybe", "takes true or false"},
    {"profile", "pro_int,main", "pro_int, pro_fp"},
    {"shape", "0=1x", "as in 0=1x49x10x1"},
    {"shape", "0=99999999999999999999", "as in 0=1x49x10x1"},
    {"pass-pipeline", "canonicalise", "did you mean 'canonicalize'"},
    {"mlir-print-ir-after", "cse,inlin", "did you mean 'inline'"},
};

START_TEST(a_bad_option_is_a_usage_error)
{
    ck_assert_int_eq(tosa2c_options_set(options, bad_options[_i].name, bad_options[_i].value),
                     TOSA2C_BAD_USAGE);
    ck_assert_int_eq(errors.count, 1);
    assert_holds(errors.message, bad_options[_i].message);
}
END_TEST

START_TEST(validation_follows_the_options)
{
    set("profile", "pro_int");
    ck_assert_int_eq(tosa2c_validate(model, options), TOSA2C_REFUSED);
    assert_holds(errors.message, "pro_fp");
    set("profile", "pro_fp");
    ck_assert_int_eq(tosa2c_validate(model, options), TOSA2C_OK);
}
END_TEST

START_TEST(each_op_says_what_it_needs)
{
    const tosa2c_needs *needs = NULL;
    ck_assert_int_eq(tosa2c_query_needs(model, &needs), TOSA2C_OK);
    ck_assert_str_eq(needs->profiles[0], "pro_fp");
    ck_assert_ptr_null(needs->profiles[1]);
    ck_assert_ptr_null(needs->extensions[0]);
    ck_assert_uint_eq(needs->op_count, 4);
    const tosa2c_op_needs *matmul = needs->ops[2];
    ck_assert_str_eq(matmul->op, "tosa.matmul");
    ck_assert_int_eq(matmul->line, 5);
    ck_assert(matmul->has_type_row);
    ck_assert_str_eq(matmul->any_profile[0], "pro_fp");
}
END_TEST

static void count_bytes(const char *text, size_t length, void *user)
{
    assert_holds(text, "IR Dump After tosa-infer-shapes");
    *(size_t *)user += length;
}

START_TEST(passes_change_the_model_and_dump_to_the_handler)
{
    size_t traced = 0;
    tosa2c_set_trace_handler(context, count_bytes, &traced);
    set("shape", "0=1x1x2");
    set("pass-pipeline", "tosa-infer-shapes");
    set("mlir-print-ir-after", "tosa-infer-shapes");
    ck_assert_int_eq(tosa2c_run_passes(model, options), TOSA2C_OK);
    assert_holds(printed(), "tosa.abs %2 : (tensor<1x1x3xf32>)");
    ck_assert_uint_gt(traced, 0);
}
END_TEST

START_TEST(a_model_on_which_passes_failed_is_refused)
{
    set("pass-pipeline", "prepare{profile=pro_int}");
    ck_assert_int_eq(tosa2c_run_passes(model, options), TOSA2C_REFUSED);
    const tosa2c_code *code = NULL;
    ck_assert_int_eq(tosa2c_compile(model, NULL, &code), TOSA2C_REFUSED);
    assert_holds(errors.message, "load it again");
}
END_TEST

START_TEST(both_ways_to_run_give_the_answer_and_keep_the_model)
{
    const char *before = printed();
    const tosa2c_tensor *input = NULL;
    const tosa2c_results *results = NULL;
    ck_assert_int_eq(create_input(context, &input), TOSA2C_OK);
    ck_assert_int_eq((_i ? tosa2c_run : tosa2c_interpret)(model, NULL, 1, &input, &results),
                     TOSA2C_OK);
    ck_assert_uint_eq(results->count, 1);
    ck_assert_str_eq(results->tensors[0]->element_type, "f32");
    ck_assert_uint_eq(results->tensors[0]->size, sizeof output_values);
    for (size_t i = 0; i < sizeof output_values / sizeof(float); i++)
        ck_assert_double_eq(tosa2c_tensor_at(results->tensors[0], i), output_values[i]);
    ck_assert_str_eq(printed(), before);
}
END_TEST

START_TEST(a_bad_tensor_is_refused)
{
    const tosa2c_tensor *tensor = NULL;
    const int64_t negative[] = {-1};
    const int64_t huge[] = {INT64_MAX, INT64_MAX};
    ck_assert_int_eq(tosa2c_tensor_create(context, "float", 0, NULL, "", &tensor), TOSA2C_REFUSED);
    ck_assert_int_eq(tosa2c_tensor_create(context, "i8", 1, negative, "", &tensor), TOSA2C_REFUSED);
    ck_assert_int_eq(tosa2c_tensor_create(context, "i8", 99, huge, "", &tensor), TOSA2C_REFUSED);
    ck_assert_int_eq(tosa2c_tensor_create(context, "i8", 2, huge, "", &tensor),
                     TOSA2C_OUT_OF_MEMORY);
    ck_assert_ptr_null(tensor);
}
END_TEST

static bool same_files(const tosa2c_code *a, const tosa2c_code *b)
{
    bool same = a->file_count == b->file_count;
    for (size_t i = 0; same && i < a->file_count; i++)
        same = strcmp(a->files[i]->name, b->files[i]->name) == 0 &&
               a->files[i]->size == b->files[i]->size &&
               memcmp(a->files[i]->bytes, b->files[i]->bytes, a->files[i]->size) == 0;
    return same;
}

/* Returns its argument if every compile gave that code. */
static void *compile_often(void *expected)
{
    bool same = true;
    for (int round = 0; same && round < 50; round++) {
        tosa2c_context *own = tosa2c_context_create(NULL, NULL);
        tosa2c_model *loaded = NULL;
        const tosa2c_code *code = NULL;
        same = !load_model(own, &loaded) && !tosa2c_compile(loaded, NULL, &code) &&
               same_files(code, expected);
        tosa2c_context_destroy(own);
    }
    return same ? expected : NULL;
}

START_TEST(two_threads_compile_at_once)
{
    const tosa2c_code *code = NULL;
    ck_assert_int_eq(tosa2c_compile(model, NULL, &code), TOSA2C_OK);
    ck_assert_str_eq(code->prefix, "small");
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, compile_often, (void *)code), 0);
    for (int i = 0; i < 2; i++) {
        void *result = NULL;
        ck_assert_int_eq(pthread_join(threads[i], &result), 0);
        ck_assert_ptr_eq(result, code);
    }
}
END_TEST

START_TEST(the_callers_locale_is_restored)
{
    const locale_t own = newlocale(LC_ALL_MASK, "C.UTF-8", (locale_t)0);
    const locale_t before = uselocale(own);
    assert_holds(printed(), "5.000000e-01");
    ck_assert(uselocale(before) == own);
    freelocale(own);
}
END_TEST

/* Reading 0.1, folding the sum and printing it each round. */
static const char *folded_sum(void)
{
    const char text[] =
        "func.func @main() -> tensor<f32> {\n"
        "  %a = \"tosa.const\"() <{values = dense<0.1> : tensor<f32>}> : () -> tensor<f32>\n"
        "  %b = \"tosa.const\"() <{values = dense<1.0> : tensor<f32>}> : () -> tensor<f32>\n"
        "  %0 = tosa.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>\n"
        "  return %0 : tensor<f32>\n}\n";
    ck_assert_int_eq(tosa2c_load_memory(context, "sum", text, strlen(text), &model), TOSA2C_OK);
    set("pass-pipeline", "tosa-layerwise-constant-fold,canonicalize");
    ck_assert_int_eq(tosa2c_run_passes(model, options), TOSA2C_OK);
    return printed();
}

START_TEST(the_callers_rounding_mode_is_ignored_and_restored)
{
    fesetround(FE_DOWNWARD);
    feclearexcept(FE_ALL_EXCEPT);
    const char *text = folded_sum();
    ck_assert_int_eq(fetestexcept(FE_ALL_EXCEPT), 0);
    ck_assert_int_eq(fegetround(), FE_DOWNWARD);
    fesetround(FE_TONEAREST);
    assert_holds(text, "dense<1.100000e+00>");
}
END_TEST

START_TEST(an_idle_context_has_nothing_to_interrupt)
{
    ck_assert(!tosa2c_interrupt(context));
    ck_assert_int_eq(tosa2c_validate(model, NULL), TOSA2C_OK);
}
END_TEST

START_TEST(only_another_context_replaces_a_file_that_was_read)
{
    char path[] = "/tmp/tosa2c-api-XXXXXX";
    close(mkstemp(path));
    const tosa2c_file *file = NULL;
    ck_assert_int_eq(tosa2c_file_write(context, path, "first", 5), TOSA2C_OK);
    ck_assert_int_eq(tosa2c_file_read(context, path, &file), TOSA2C_OK);
    ck_assert_int_eq(tosa2c_file_write(context, path, "second", 6), TOSA2C_REFUSED);
    assert_holds(errors.message, "would destroy the input");

    tosa2c_context *other = tosa2c_context_create(NULL, NULL);
    ck_assert_int_eq(tosa2c_file_write(other, path, "another", 7), TOSA2C_OK);
    ck_assert_int_eq(tosa2c_file_read(other, path, &file), TOSA2C_OK);
    ck_assert_str_eq(file->bytes, "another");
    tosa2c_context_destroy(other);
    unlink(path);
}
END_TEST

START_TEST(compiling_a_file_lists_the_files_without_their_bytes)
{
    char path[] = "/tmp/tosa2c-model-XXXXXX";
    close(mkstemp(path));
    ck_assert_int_eq(tosa2c_file_write(context, path, model_text, strlen(model_text)), TOSA2C_OK);
    set("name", "small");
    const tosa2c_code *listed = NULL;
    const tosa2c_code *whole = NULL;
    ck_assert_int_eq(tosa2c_compile_file(context, path, options, NULL, &listed), TOSA2C_OK);
    unlink(path);
    ck_assert_int_eq(tosa2c_compile(model, options, &whole), TOSA2C_OK);
    ck_assert_int_eq(listed->weight_bytes, whole->weight_bytes);
    ck_assert_uint_eq(listed->file_count, whole->file_count);
    for (size_t i = 0; i < whole->file_count; i++)
        ck_assert_str_eq(listed->files[i]->name, whole->files[i]->name);
    ck_assert_int_eq(tosa2c_code_write(context, listed, path), TOSA2C_REFUSED);
    assert_holds(errors.message, "has not kept the bytes");
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("api");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_syntax_error_is_located_and_the_context_lives_on);
    tcase_add_loop_test(tests, a_bad_option_is_a_usage_error, 0,
                        sizeof bad_options / sizeof bad_options[0]);
    tcase_add_test(tests, validation_follows_the_options);
    tcase_add_test(tests, each_op_says_what_it_needs);
    tcase_add_test(tests, passes_change_the_model_and_dump_to_the_handler);
    tcase_add_test(tests, a_model_on_which_passes_failed_is_refused);
    tcase_add_loop_test(tests, both_ways_to_run_give_the_answer_and_keep_the_model, 0, 2);
    tcase_add_test(tests, a_bad_tensor_is_refused);
    tcase_add_test(tests, two_threads_compile_at_once);
    tcase_add_test(tests, the_callers_locale_is_restored);
    tcase_add_test(tests, the_callers_rounding_mode_is_ignored_and_restored);
    tcase_add_test(tests, an_idle_context_has_nothing_to_interrupt);
    tcase_add_test(tests, only_another_context_replaces_a_file_that_was_read);
    tcase_add_test(tests, compiling_a_file_lists_the_files_without_their_bytes);
    return run_suite("library", tests);
}
