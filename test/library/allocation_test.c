/* Fails each allocation of the library, and of the Python module's C, in turn. The linker sends its
 * calls to the __wrap_ functions. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "fixture.h"
#include "python/tasks.h"

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void __real_free(void *memory);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);
void __wrap_free(void *memory);

static struct {
    long requests, failing, live;
} heap = {.failing = -1};

static bool grants(void)
{
    if (heap.requests++ != heap.failing)
        return true;
    errno = ENOMEM;
    return false;
}

static void *counted(void *memory)
{
    heap.live += memory != NULL;
    return memory;
}

void *__wrap_malloc(size_t size)
{
    return grants() ? counted(__real_malloc(size)) : NULL;
}

void *__wrap_calloc(size_t count, size_t size)
{
    return grants() ? counted(__real_calloc(count, size)) : NULL;
}

void *__wrap_realloc(void *memory, size_t size)
{
    if (!memory)
        return __wrap_malloc(size);
    return grants() ? __real_realloc(memory, size) : NULL;
}

void __wrap_free(void *memory)
{
    heap.live -= memory != NULL;
    __real_free(memory);
}

static char folder[] = "/tmp/tosa2c-test-XXXXXX";

static tosa2c_status check_and_transform(tosa2c_context *context, tosa2c_model *model)
{
    tosa2c_options *options = NULL;
    const tosa2c_needs *needs = NULL;
    const tosa2c_file *text = NULL;
    tosa2c_status status = tosa2c_options_create(context, &options);
    if (!status)
        status = tosa2c_options_set(options, "pass-pipeline", "prepare, tosa-to-linalg-pipeline");
    if (!status)
        status = tosa2c_validate(model, options);
    if (!status)
        status = tosa2c_query_needs(model, &needs);
    if (!status)
        status = tosa2c_run_passes(model, options);
    return status ? status : tosa2c_print(model, options, &text);
}

static tosa2c_status interpret_to_files(tosa2c_context *context, tosa2c_model *model)
{
    const tosa2c_tensor *tensor = NULL;
    const tosa2c_results *results = NULL;
    tosa2c_status status = create_input(context, &tensor);
    if (!status)
        status = tosa2c_interpret(model, NULL, 1, &tensor, &results);
    if (!status)
        status = tosa2c_results_write(context, results, "results");
    return status ? status : tosa2c_tensor_load(context, "results/out0.npy", &tensor);
}

static tosa2c_status compile_to_files(tosa2c_context *context, tosa2c_model *model)
{
    const tosa2c_code *code = NULL;
    const tosa2c_status status = tosa2c_compile(model, NULL, &code);
    return status ? status : tosa2c_code_write(context, code, "deep/code");
}

static tosa2c_status build_and_run(tosa2c_context *context, tosa2c_model *model)
{
    tosa2c_options *options = NULL;
    const tosa2c_tensor *tensor = NULL;
    const tosa2c_results *results = NULL;
    tosa2c_status status = tosa2c_options_create(context, &options);
    if (!status)
        status = tosa2c_options_set(options, "target", "generic");
    if (!status)
        status = tosa2c_options_set(options, "cflags", "-O0");
    if (!status)
        status = create_input(context, &tensor);
    return status ? status : tosa2c_run(model, options, 1, &tensor, &results);
}

static tosa2c_status report_and_tune(tosa2c_context *context, tosa2c_model *model)
{
    tosa2c_options *options = NULL;
    const tosa2c_tuning *tuning = NULL;
    const tosa2c_report *report = NULL;
    tosa2c_status status = tosa2c_options_create(context, &options);
    if (!status)
        status = tosa2c_options_set(options, "budget", "0");
    if (!status)
        status = tosa2c_tune(model, options, 0, NULL, "schedule", &tuning);
    if (!status)
        status = tosa2c_options_set(options, "optimize", "memory");
    return status ? status : tosa2c_make_report(model, options, &report);
}

static tosa2c_status (*const jobs[])(tosa2c_context *, tosa2c_model *) = {
    check_and_transform, interpret_to_files, compile_to_files, build_and_run, report_and_tune,
};

static void count_errors(const tosa2c_diagnostic *diagnostic, void *user)
{
    *(int *)user += diagnostic->severity == TOSA2C_ERROR;
}

static tosa2c_status attempt(int job, int *errors)
{
    tosa2c_context *context = tosa2c_context_create(count_errors, errors);
    if (!context) {
        ++*errors;
        return TOSA2C_OUT_OF_MEMORY;
    }
    tosa2c_model *model = NULL;
    tosa2c_status status = load_model(context, &model);
    if (!status)
        status = jobs[job](context, model);
    tosa2c_context_destroy(context);
    return status;
}

/* Stops at a temporary directory. */
static int remove_output(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type;
    return strstr(path, "/.tosa2c-") || (place->level > 0 && remove(path) != 0);
}

static int lowest_free_descriptor(void)
{
    const int descriptor = open("/dev/null", O_RDONLY);
    close(descriptor);
    return descriptor;
}

START_TEST(each_failed_allocation_is_a_clean_error)
{
    ck_assert(mkdtemp(folder) && chdir(folder) == 0 && setenv("TMPDIR", folder, 1) == 0);
    const int descriptor = lowest_free_descriptor();
    for (long failing = 0;; failing++) {
        int errors = 0;
        heap.requests = heap.live = 0;
        heap.failing = failing;
        const tosa2c_status status = attempt(_i, &errors);
        const bool failed_one = heap.requests > failing;
        const long leaked = heap.live;
        heap.failing = -1;

        ck_assert_int_eq(leaked, 0);
        ck_assert_int_eq(status, failed_one ? TOSA2C_OUT_OF_MEMORY : TOSA2C_OK);
        ck_assert_int_eq(errors, failed_one);
        ck_assert_int_eq(lowest_free_descriptor(), descriptor);
        ck_assert_int_eq(nftw(folder, remove_output, 8, FTW_DEPTH | FTW_PHYS), 0);
        if (!failed_one) {
            ck_assert_int_gt(failing, 20);
            break;
        }
    }
    ck_assert_int_eq(rmdir(folder), 0);
}
END_TEST

static char *python_answer(const char *task)
{
    const Request request = {task,
                             "code",
                             1,
                             2,
                             (const char *[]){"mod\xC3\xA8le.mlir"},
                             (const char *[]){"mlir-print-ir-after", "inline"}};
    Session session;
    char *answer = session_start(&session) ? session_perform(&session, &request) : NULL;
    session_end(&session);
    return answer;
}

static const char *const python_tasks[] = {"compile", "validate", "report"};

/* Python raises MemoryError for no answer, and for one with that status. */
START_TEST(python_gets_a_whole_answer_or_none)
{
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    FILE *file = fopen("mod\xC3\xA8le.mlir", "w");
    ck_assert(file && fputs(model_text, file) >= 0 && fclose(file) == 0);
    json_set_alloc_funcs(__wrap_malloc, __wrap_free);
    char *whole = python_answer(python_tasks[_i]);
    ck_assert_ptr_eq(strstr(whole, "{\"status\":0,"), whole);
    for (long failing = 0, requests = 0; failing <= requests; failing++) {
        heap.requests = heap.live = 0;
        heap.failing = failing;
        char *answer = python_answer(python_tasks[_i]);
        const long leaked = heap.live - (answer != NULL);
        requests = heap.requests;
        heap.failing = -1;

        ck_assert_int_eq(leaked, 0);
        if (answer && strstr(answer, "{\"status\":3,") != answer)
            ck_assert_str_eq(answer, whole);
        free(answer);
    }
    free(whole);
    ck_assert_int_eq(nftw(folder, remove_output, 8, FTW_DEPTH | FTW_PHYS), 0);
    ck_assert_int_eq(rmdir(folder), 0);
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("allocation");
    tcase_add_loop_test(tests, each_failed_allocation_is_a_clean_error, 0,
                        sizeof jobs / sizeof jobs[0]);
    tcase_add_loop_test(tests, python_gets_a_whole_answer_or_none, 0,
                        sizeof python_tasks / sizeof python_tasks[0]);
    return run_suite("allocation", tests);
}
