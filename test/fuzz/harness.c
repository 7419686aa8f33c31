#include "test/fuzz/harness.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/output.h"

static const char network[] =
    "!image = tensor<1x6x6x4xf32>\n"
    "!zero = tensor<1xf32>\n"
    "func.func @main(%x: !image) -> !image {\n"
    "  %w = tosa.const values(dense<0.5> : tensor<4x3x3x4xf32>) : () -> tensor<4x3x3x4xf32>\n"
    "  %z = tosa.const values(dense<0.0> : !zero) : () -> !zero\n"
    "  %0 = tosa.conv2d %x, %w, %z, %z, %z pad([1, 1, 1, 1]) stride([1, 1]) dilation([1, 1])\n"
    "    acc_type(f32) : (!image, tensor<4x3x3x4xf32>, !zero, !zero, !zero) -> !image\n"
    "  %1 = tosa.add %0, %x : (!image, !image) -> !image\n"
    "  %2 = tosa.max_pool2d %1 kernel([3, 3]) stride([1, 1]) pad([1, 1, 1, 1])\n"
    "    : (!image) -> !image\n"
    "  return %2 : !image\n"
    "}\n";

static bool error_reported;

static void check_diagnostic(const tosa2c_diagnostic *diagnostic, void *user)
{
    (void)user;
    error_reported |= diagnostic->severity == TOSA2C_ERROR;
    if (strncmp(diagnostic->message, "internal error", strlen("internal error")) == 0) {
        fprintf(stderr, "%s\n", diagnostic->message);
        abort();
    }
}

bool succeeded(tosa2c_status status)
{
    if ((status != TOSA2C_OK) != error_reported)
        abort();
    error_reported = false;
    return status == TOSA2C_OK;
}

static TempDir scratch;

static void remove_scratch_folder(void)
{
    cleanup_pop(scratch.ctx);
    context_destroy(scratch.ctx);
}

const TempDir *scratch_folder(void)
{
    if (!scratch.ctx) {
        temp_dir_push(context_create(NULL, NULL), &scratch, NULL);
        atexit(remove_scratch_folder);
    }
    return &scratch;
}

const char *as_file(const char *name, const char *bytes, size_t size)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", scratch_folder()->path, name);
    write_scratch_file(scratch.ctx, path, bytes, size);
    return path;
}

tosa2c_model *load_with_option(tosa2c_context *context, const char *option, const char *bytes,
                               size_t size, tosa2c_options **options)
{
    tosa2c_model *model;
    char *value = strndup(bytes, size);
    if (!value ||
        !succeeded(tosa2c_load_memory(context, "network", network, strlen(network), &model)) ||
        !succeeded(tosa2c_options_create(context, options)))
        abort();
    const bool is_set = succeeded(tosa2c_options_set(*options, option, value));
    free(value);
    return is_set ? model : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tosa2c_context *context = tosa2c_context_create(check_diagnostic, NULL);
    fuzz(context, (const char *)data, size);
    tosa2c_context_destroy(context);
    return 0;
}
