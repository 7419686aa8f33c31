/* What the fuzzers share. Besides a sanitizer's report, they stop at an internal error and at a
 * refusal that comes without a message. */
#ifndef TOSA2C_TEST_FUZZ_HARNESS_H
#define TOSA2C_TEST_FUZZ_HARNESS_H

#include <tosa2c/tosa2c.h>

#include "support/process.h"

/* Each fuzzer defines this. The context is new, and is destroyed afterwards. */
void fuzz(tosa2c_context *context, const char *bytes, size_t size);

bool succeeded(tosa2c_status status);

/* It lasts as long as the process. */
const TempDir *scratch_folder(void);

/* Writes a file there, for what is read by path only. The path lasts until the next call. */
const char *as_file(const char *name, const char *bytes, size_t size);

/* Loads a small network with convolutions, and sets the option to the bytes. NULL if refused. */
tosa2c_model *load_with_option(tosa2c_context *context, const char *option, const char *bytes,
                               size_t size, tosa2c_options **options);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
