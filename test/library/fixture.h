/* A small model with a known answer, for the tests of the public library. */
#ifndef TOSA2C_TEST_LIBRARY_FIXTURE_H
#define TOSA2C_TEST_LIBRARY_FIXTURE_H

#include <tosa2c/tosa2c.h>

#include "test/unit/suite.h"

static const char model_text[] =
    "func.func @main(%x: tensor<?x1x2xf32>) -> tensor<?x1x3xf32> {\n"
    "  %zero = \"tosa.const\"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>\n"
    "  %w = \"tosa.const\"() <{values = dense<[[[1.0, -2.0, 0.5], [3.0, 1.0, 0.25]]]>\n"
    "      : tensor<1x2x3xf32>}> : () -> tensor<1x2x3xf32>\n"
    "  %0 = tosa.matmul %x, %w, %zero, %zero\n"
    "      : (tensor<?x1x2xf32>, tensor<1x2x3xf32>, tensor<1xf32>, tensor<1xf32>)\n"
    "      -> tensor<?x1x3xf32>\n"
    "  %1 = tosa.abs %0 : (tensor<?x1x3xf32>) -> tensor<?x1x3xf32>\n"
    "  return %1 : tensor<?x1x3xf32>\n"
    "}\n";
static const int64_t input_shape[] = {1, 1, 2};
static const float input_values[] = {4, 2};
static const float output_values[] = {10, 6, 2.5F};

static inline tosa2c_status load_model(tosa2c_context *context, tosa2c_model **model)
{
    return tosa2c_load_memory(context, "small.mlir", model_text, sizeof model_text - 1, model);
}

static inline tosa2c_status create_input(tosa2c_context *context, const tosa2c_tensor **input)
{
    return tosa2c_tensor_create(context, "f32", 3, input_shape, input_values, input);
}

#endif
