/* Part of run.c when a model is measured. After the results, OUTPUTS receives samples, each of
 * 1 + HARNESS_LAYERS doubles: the cost of one call, then each layer's share. The cost is in
 * seconds, or on a board in instructions. */
#include <time.h>

#ifdef HARNESS_ON_BOARD
enum { MAX_SAMPLES = 1 };
static const double seconds_for_sample = 0, seconds_for_all = 0;

static double now(void)
{
    return (double)board_instructions();
}
#else
enum { board_is_traced = 0 };
#define board_note(note) (void)0

enum { MAX_SAMPLES = 100 };
static const double seconds_for_sample = 0.0005, seconds_for_all = 0.03;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}
#endif

static double sample[1 + HARNESS_LAYERS], layer_start;

void harness_enter_layer(void)
{
    if (board_is_traced)
        board_note(NOTE_LAYER_STARTS);
    else
        layer_start = now();
}

void harness_leave_layer(int layer)
{
    if (board_is_traced)
        board_note((uint32_t)layer);
    else if (layer >= 1 && layer <= HARNESS_LAYERS)
        sample[layer] += now() - layer_start;
}

static int trace_call(const char *inputs, const Buffers *buffers)
{
    read_inputs(open_file(inputs, "rb"), buffers->tensors);
    harness_start_state(buffers->weights, buffers->state);
    board_note(NOTE_CALL_STARTS);
    if (harness_call(buffers->pools, buffers->weights, buffers->state, buffers->tensors) != 0)
        return EXIT_FAILURE;
    board_note(NOTE_CALL_ENDS);
    return EXIT_SUCCESS;
}

/* A quick model is called many times for one sample. Each call starts as the first did. */
static void take_sample(const char *inputs, const Buffers *buffers)
{
    long calls = 0;
    memset(sample, 0, sizeof sample);
    const double begun = now();
    do {
        if (HARNESS_IO_IN_WORKSPACE) {
            FILE *file = open_file(inputs, "rb");
            read_inputs(file, buffers->tensors);
            fclose(file);
        }
        harness_start_state(buffers->weights, buffers->state);
        const double start = now();
        harness_call(buffers->pools, buffers->weights, buffers->state, buffers->tensors);
        sample[0] += now() - start;
        calls++;
    } while (now() - begun < seconds_for_sample);
    for (int i = 0; i <= HARNESS_LAYERS; i++)
        sample[i] /= (double)calls;
}

static void append_samples(const char *inputs, const char *outputs, const Buffers *buffers)
{
    FILE *file = open_file(outputs, "ab");
    const double begun = now();
    for (int i = 0; i < MAX_SAMPLES && (i == 0 || now() - begun < seconds_for_all); i++) {
        take_sample(inputs, buffers);
        require(fwrite(sample, sizeof sample, 1, file) == 1, outputs);
    }
    require(fclose(file) == 0, outputs);
}
