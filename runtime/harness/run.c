/* The program that `tosa2c run` builds around a model:  run INPUTS OUTPUTS [WEIGHTS]
 *
 * For each call, INPUTS holds the bytes of each input in turn, and OUTPUTS receives the model's
 * status as an int32_t, then the bytes of each result. Every buffer has its exact size and starts
 * dirty, so that a sanitizer or a wrong result shows any reliance on more. */
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200112L
#endif

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef HARNESS_ON_BOARD
#include "harness-board.h"
#endif

#ifdef _WIN32
#include "harness-windows.h"
#endif

/* Written for each model: everything here whose name starts with "harness". */
#include "harness-model.h"

enum { DIRT = 0xA5, WEIGHTS_ALIGN = 64 };

static void require(int condition, const char *action)
{
    if (!condition) {
        perror(action);
        exit(EXIT_FAILURE);
    }
}

static void *allocate(size_t bytes, size_t alignment)
{
    void *memory = NULL;
    if (alignment < sizeof memory)
        alignment = sizeof memory;
    require(posix_memalign(&memory, alignment, bytes) == 0, "allocating a buffer");
    return bytes ? memset(memory, DIRT, bytes) : memory;
}

#ifdef HARNESS_CHECK_WEIGHTS
static void *read_weights(const char *path)
{
    FILE *file = fopen(path, "rb");
    require(file && fseek(file, 0, SEEK_END) == 0, path);
    const size_t bytes = (size_t)ftell(file);
    void *weights = allocate(bytes, WEIGHTS_ALIGN);
    rewind(file);
    require(fread(weights, 1, bytes, file) == bytes && fclose(file) == 0, path);
    if (HARNESS_CHECK_WEIGHTS(weights, bytes) != 0) {
        fprintf(stderr, "%s is cut short, damaged or from another compile\n", path);
        exit(EXIT_FAILURE);
    }
    return weights;
}
#endif

typedef struct {
    void *pools[HARNESS_POOLS];
    void *state, *weights;
    void *tensors[HARNESS_TENSORS + 1];
} Buffers;

static FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    require(file != NULL, path);
    return file;
}

static void read_inputs(FILE *file, void *const *tensors)
{
    for (int i = 0; i < HARNESS_INPUTS; i++)
        require(fread(tensors[i], 1, harness_bytes[i], file) == harness_bytes[i], "reading inputs");
}

static void write_outputs(FILE *file, int32_t status, void *const *tensors)
{
    require(fwrite(&status, sizeof status, 1, file) == 1, "writing results");
    for (int i = HARNESS_INPUTS; i < HARNESS_TENSORS; i++)
        require(fwrite(tensors[i], 1, harness_bytes[i], file) == harness_bytes[i],
                "writing results");
}

/* Up to the first that fails. */
static void make_calls(const char *inputs_path, const char *outputs_path, const Buffers *b)
{
    FILE *inputs = open_file(inputs_path, "rb");
    FILE *outputs = open_file(outputs_path, "wb");
    int32_t status = 0;
    harness_start_state(b->weights, b->state);
    for (long call = 0; call < harness_calls && !status; call++) {
        for (int i = 0; i < HARNESS_POOLS; i++)
            if (harness_pool_bytes[i])
                memset(b->pools[i], DIRT, harness_pool_bytes[i]);
        read_inputs(inputs, b->tensors);
        status = harness_call(b->pools, b->weights, b->state, b->tensors);
        write_outputs(outputs, status, b->tensors);
    }
    fclose(inputs);
    require(fclose(outputs) == 0, outputs_path);
}

#ifdef HARNESS_LAYERS
#include "harness-measure.h"
#endif

#ifdef HARNESS_DUMPS_LAYERS
/* OUTPUTS.layers receives, after each kernel, two uint64_t, its layer and a size, then its output.
 */
static FILE *layer_record;

void harness_dump_layer(int layer, const void *output, size_t bytes)
{
    const uint64_t head[] = {(uint64_t)layer, bytes};
    require(fwrite(head, sizeof head, 1, layer_record) == 1 &&
                fwrite(output, 1, bytes, layer_record) == bytes && fflush(layer_record) == 0,
            "saving a layer");
}

static void open_layer_record(const char *outputs_path)
{
    static char path[4096];
    snprintf(path, sizeof path, "%s.layers", outputs_path);
    layer_record = open_file(path, "wb");
}
#endif

int main(int argc, char **argv)
{
    static Buffers b;
    for (int i = 0; i < HARNESS_POOLS; i++)
        b.pools[i] = allocate(harness_pool_bytes[i], harness_alignment);
    b.state = allocate(harness_state_bytes, harness_alignment);
#ifdef HARNESS_CHECK_WEIGHTS
    b.weights = argc > 3 ? read_weights(argv[3]) : NULL;
#else
    (void)argc;
#endif
    for (int i = 0; i < HARNESS_TENSORS; i++)
        b.tensors[i] = HARNESS_IO_IN_WORKSPACE
                           ? (char *)b.pools[harness_places[i].pool] + harness_places[i].offset
                           : allocate(harness_bytes[i], 1);

#ifdef HARNESS_DUMPS_LAYERS
    open_layer_record(argv[2]);
#endif
#ifdef HARNESS_LAYERS
    if (board_is_traced)
        return trace_call(argv[1], &b);
#endif
    make_calls(argv[1], argv[2], &b);
#ifdef HARNESS_LAYERS
    append_samples(argv[1], argv[2], &b);
#endif

    for (int i = 0; i < HARNESS_TENSORS && !HARNESS_IO_IN_WORKSPACE; i++)
        free(b.tensors[i]);
    free(b.weights);
    free(b.state);
    for (int i = 0; i < HARNESS_POOLS; i++)
        free(b.pools[i]);
    return EXIT_SUCCESS;
}
