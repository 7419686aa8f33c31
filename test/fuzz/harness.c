#define _GNU_SOURCE /* NOLINT: for memfd_create() */
#include "test/fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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

const char *as_file(const char *bytes, size_t size)
{
    static int file = -1;
    static char path[32];
    if (file < 0)
        file = memfd_create("input", 0);
    if (ftruncate(file, 0) != 0 || pwrite(file, bytes, size, 0) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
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
