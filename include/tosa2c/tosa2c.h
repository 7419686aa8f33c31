/* libtosa2c: loads a TOSA, .tflite or ONNX model, and validates, transforms, runs and compiles it.
 *
 * Everything that a call returns belongs to a context, and lives until that is destroyed. One
 * thread at a time may use a context; different contexts share nothing. The library never prints
 * or exits.
 *
 * Structs that the library hands out may gain fields at their end, so do not allocate them.
 * Wherever options are taken, NULL means the defaults. */
#ifndef TOSA2C_TOSA2C_H
#define TOSA2C_TOSA2C_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef TOSA2C_API
#if defined(__GNUC__) && !defined(_WIN32)
#define TOSA2C_API __attribute__((visibility("default")))
#else
#define TOSA2C_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Any status but TOSA2C_OK comes with at least one diagnostic that is an error. */
typedef enum tosa2c_status {
    TOSA2C_OK = 0,
    TOSA2C_REFUSED = 1,   /* the model or the data; or a file or program that failed */
    TOSA2C_BAD_USAGE = 2, /* an option's name or value */
    TOSA2C_OUT_OF_MEMORY = 3,
    TOSA2C_INTERRUPTED = 4
} tosa2c_status;

TOSA2C_API const char *tosa2c_version(void);

/* Contexts and diagnostics */

typedef struct tosa2c_context tosa2c_context;

typedef enum tosa2c_severity { TOSA2C_NOTE, TOSA2C_WARNING, TOSA2C_ERROR } tosa2c_severity;

/* Lasts only for the call of the handler. */
typedef struct tosa2c_diagnostic {
    tosa2c_severity severity;
    const char *message;
    const char *file;    /* or NULL */
    int line, column;    /* from 1; 0 in a binary file */
    size_t offset;       /* in bytes from the start of the file */
    const char *layer;   /* the framework's name for the layer, or NULL */
    const char *excerpt; /* the source line, cut around the column; or NULL */
    int excerpt_column;  /* from 1 */
} tosa2c_diagnostic;

/* Handlers must not call the library with the context that calls them. */
typedef void tosa2c_diagnostic_handler(const tosa2c_diagnostic *diagnostic, void *user);
typedef void tosa2c_trace_handler(const char *text, size_t length, void *user);
typedef void tosa2c_progress_handler(double done, const char *activity, void *user);

/* Returns NULL when out of memory. The handler may be NULL. */
TOSA2C_API tosa2c_context *tosa2c_context_create(tosa2c_diagnostic_handler *handler, void *user);
TOSA2C_API void tosa2c_context_destroy(tosa2c_context *context);

/* Receives the dumps and timing that options such as "mlir-print-ir-after" ask for. */
TOSA2C_API void tosa2c_set_trace_handler(tosa2c_context *context, tosa2c_trace_handler *handler,
                                         void *user);

/* Told from time to time how far a long call has come, from 0 to 1. */
TOSA2C_API void tosa2c_set_progress_handler(tosa2c_context *context,
                                            tosa2c_progress_handler *handler, void *user);

/* Safe in a signal handler. If a call on the context holds temporary files or a child process, asks
 * it to remove them and return TOSA2C_INTERRUPTED, and returns true. If it returns false, the
 * program can end at once and leave nothing behind. */
TOSA2C_API bool tosa2c_interrupt(tosa2c_context *context);

/* Options, under the names of the command line's flags */

typedef struct tosa2c_options tosa2c_options;

typedef enum tosa2c_option_group {
    TOSA2C_GROUP_ENVIRONMENT = 1 << 0, /* profiles, extensions, level and version */
    TOSA2C_GROUP_ENTRY = 1 << 1,
    TOSA2C_GROUP_CODE = 1 << 2,
    TOSA2C_GROUP_RUN = 1 << 3,
    TOSA2C_GROUP_PASSES = 1 << 4,
    TOSA2C_GROUP_PRINT = 1 << 5,
    TOSA2C_GROUP_BENCH = 1 << 6,
    TOSA2C_GROUP_TUNE = 1 << 7,
    TOSA2C_GROUP_CALLS = 1 << 8
} tosa2c_option_group;

typedef struct tosa2c_option_info {
    const char *name;
    const char *value_name; /* such as "N"; NULL for a switch */
    const char *summary;
    tosa2c_option_group group;
} tosa2c_option_info;

/* NULL past the last. */
TOSA2C_API const tosa2c_option_info *tosa2c_option_at(size_t index);

TOSA2C_API tosa2c_status tosa2c_options_create(tosa2c_context *context, tosa2c_options **options);
TOSA2C_API tosa2c_status tosa2c_options_copy(const tosa2c_options *options, tosa2c_options **copy);

/* The value is copied, and is NULL to turn a switch on. A second value replaces the first, except
 * that "entry", "shape", "stop-at", "pass-pipeline" and lists with commas accumulate. */
TOSA2C_API tosa2c_status tosa2c_options_set(tosa2c_options *options, const char *name,
                                            const char *value);

/* Files. No call replaces a file that its context has read, under any name or link. */

typedef struct tosa2c_file {
    const char *name;
    const char *bytes; /* followed by a zero byte */
    size_t size;
} tosa2c_file;

/* Here and wherever a file is read, the path "-" is standard input. */
TOSA2C_API tosa2c_status tosa2c_file_read(tosa2c_context *context, const char *path,
                                          const tosa2c_file **file);

/* Replaces the file in one step, unless it holds these bytes already. */
TOSA2C_API tosa2c_status tosa2c_file_write(tosa2c_context *context, const char *path,
                                           const void *bytes, size_t size);

/* The regular files that the context has read, such as a model and its external data. The list
 * ends with NULL. */
TOSA2C_API tosa2c_status tosa2c_list_sources(tosa2c_context *context, const char *const **paths);

/* Models */

typedef struct tosa2c_model tosa2c_model;

/* The format is told from the content. Bytes in memory are copied; `name` is for diagnostics. */
TOSA2C_API tosa2c_status tosa2c_load_file(tosa2c_context *context, const char *path,
                                          tosa2c_model **model);
TOSA2C_API tosa2c_status tosa2c_load_memory(tosa2c_context *context, const char *name,
                                            const void *bytes, size_t size, tosa2c_model **model);

/* One model in which each file gives an entry point. It can be compiled, described, run and
 * measured, and tosa2c_run_passes() makes one module of it. */
TOSA2C_API tosa2c_status tosa2c_load_files(tosa2c_context *context, size_t count,
                                           const char *const *paths, tosa2c_model **model);

/* As MLIR text. */
TOSA2C_API tosa2c_status tosa2c_print(const tosa2c_model *model, const tosa2c_options *options,
                                      const tosa2c_file **text);

/* Validation */

/* Reports every violation of the specification, for the environment that the options give, else
 * the one attached to the model, else the largest of TOSA 1.0. */
TOSA2C_API tosa2c_status tosa2c_validate(const tosa2c_model *model, const tosa2c_options *options);

/* Loads and validates in one step, and gives the model if it is valid. Loading alone stops at
 * malformed ops; this reports them together with every other violation. */
TOSA2C_API tosa2c_status tosa2c_validate_file(tosa2c_context *context, const char *path,
                                              const tosa2c_options *options, tosa2c_model **model);

/* Here and below, a list of names ends with NULL. */
typedef struct tosa2c_op_needs {
    const char *op;                   /* such as "tosa.conv2d" */
    int line;                         /* 0 if unknown */
    bool has_type_row;                /* if false, no target takes the op's types */
    const char *const *any_profile;   /* one of these, if there are any */
    const char *const *any_extension; /* one of these, if there are any */
    const char *const *all_extensions;
    const char *level;
    const char *version; /* of TOSA: "1.0" or "1.1.draft" */
} tosa2c_op_needs;

typedef struct tosa2c_needs {
    /* The smallest environment that takes every op. */
    const char *const *profiles;
    const char *const *extensions;
    const char *level;
    size_t op_count;
    const tosa2c_op_needs *const *ops;
    const char *version;
} tosa2c_needs;

TOSA2C_API tosa2c_status tosa2c_query_needs(const tosa2c_model *model, const tosa2c_needs **needs);

/* Passes */

typedef struct tosa2c_pass_info {
    const char *name;
    const char *summary;
    bool is_pipeline;
    size_t option_count;
    const tosa2c_option_info *const *options;
} tosa2c_pass_info;

/* The passes, then the named pipelines; the list ends with NULL. */
TOSA2C_API tosa2c_status tosa2c_list_passes(tosa2c_context *context,
                                            const tosa2c_pass_info *const **passes);

/* Runs the option "pass-pipeline". This is the only call that changes a model; if it fails, later
 * calls refuse that model. */
TOSA2C_API tosa2c_status tosa2c_run_passes(tosa2c_model *model, const tosa2c_options *options);

/* Compiling */

typedef struct tosa2c_port {
    const char *name;         /* the model's own, or else such as "in0" */
    const char *element_type; /* as MLIR spells it */
    int rank;
    const int64_t *shape;
    double scale; /* 0 unless the header gives one */
    int64_t zero_point;
} tosa2c_port;

typedef struct tosa2c_entry {
    const char *name;     /* such as "decode", as the option "entry-point" takes it */
    const char *function; /* such as "llm_decode_run" */
    size_t input_count, output_count;
    const tosa2c_port *const *inputs, *const *outputs;
} tosa2c_entry;

/* One of the memories of the option "pool". */
typedef struct tosa2c_pool {
    const char *name;
    int64_t bytes;    /* that the model needs of it */
    int64_t capacity; /* that the option gave */
} tosa2c_pool;

typedef struct tosa2c_code {
    const char *prefix; /* of every external name, as in kws_run(); also the stem of the files */
    const char *target;
    const char *cflags; /* that the C compiler needs; may be empty */
    int64_t workspace_bytes, state_bytes, weight_bytes;
    bool needs_libm;
    bool has_parallel_loops;
    size_t file_count;
    const tosa2c_file *const *files; /* named within one directory; the runtime's are among them */
    const char *cross_compiler;      /* the usual one; NULL if this machine's own serves */
    /* If no target was chosen, a faster one for this machine; or NULL. */
    const char *faster_target;
    size_t entry_count;
    const tosa2c_entry *const *entries;
    size_t source_count;
    const char *const *sources; /* the files that the context has read, such as external data */
    size_t pool_count; /* 0 without the option "pool"; else the pools add up to the workspace */
    const tosa2c_pool *const *pools;
} tosa2c_code;

TOSA2C_API tosa2c_status tosa2c_compile(const tosa2c_model *model, const tosa2c_options *options,
                                        const tosa2c_code **code);

/* Makes the directory if need be. No file is replaced until all have been written, and one that
 * would not change is left untouched. Writes nothing if a file that tosa2c did not write is in the
 * way. */
TOSA2C_API tosa2c_status tosa2c_code_write(tosa2c_context *context, const tosa2c_code *code,
                                           const char *directory);

/* Loads, compiles and writes in one step, which takes far less memory for a large model: neither
 * the model nor the files are kept, and `code` gives the files' names with no bytes. If `directory`
 * is NULL, nothing is written. */
TOSA2C_API tosa2c_status tosa2c_compile_file(tosa2c_context *context, const char *path,
                                             const tosa2c_options *options, const char *directory,
                                             const tosa2c_code **code);

/* Likewise, with the model of tosa2c_load_files(). */
TOSA2C_API tosa2c_status tosa2c_compile_files(tosa2c_context *context, size_t count,
                                              const char *const *paths,
                                              const tosa2c_options *options, const char *directory,
                                              const tosa2c_code **code);

/* Compiles with the defaults of tosa2c_run(), and builds the shared library DIRECTORY/PREFIX.so
 * for this process to load. A weight file goes beside it, and `code` gives no bytes. Whatever the
 * model and the options, the library exports:
 *
 *     const size_t tosa2c_loaded_bytes, tosa2c_loaded_alignment;
 *     void tosa2c_loaded_reset(void *memory, const void *weights);
 *     const char *tosa2c_loaded_call(int entry, void *memory, const void *weights,
 *                                    void *const *tensors);
 *
 * `memory` has those bytes, for the state and the workspace. `weights` is the weight file's
 * content, or NULL, and both have that alignment. `entry` is an index into the code's entries, and
 * `tensors` are its inputs, then its outputs. A call gives NULL, or says what went wrong. */
TOSA2C_API tosa2c_status tosa2c_build_library(const tosa2c_model *model,
                                              const tosa2c_options *options, const char *directory,
                                              const tosa2c_code **code);

typedef struct tosa2c_layer {
    int number;             /* from 1, as in the generated code and in schedules */
    const char *name;       /* such as "conv2d" */
    const char *model_name; /* the framework's name for it, or NULL */
    int line;               /* in the model; 0 if unknown */
    const char *shape, *strategy, *schedule;
    bool runs_with_next; /* row by row, in one kernel */
    int64_t macs, weight_bytes, live_bytes;
    int64_t code_bytes;     /* 0 if the code was not built, or the layer shares another's kernel */
    double modelled_cycles; /* its share of the report's; 0 if it counts under the next layer */
} tosa2c_layer;

/* A part of the workspace, and the layers during which it is in use. */
typedef struct tosa2c_buffer {
    int64_t offset, bytes;
    int first_layer, last_layer;
    int pool; /* from 0; the offset counts from its start */
} tosa2c_buffer;

/* With the option `stream`: an op of the model that works along time. */
typedef struct tosa2c_streamed_layer {
    const char *op;
    const char *model_name; /* or NULL */
    int line;
    int64_t rows;          /* along time, in its result for a whole window */
    int64_t rows_per_call; /* how many of those each call computes */
    const char *reason;    /* why a call computes more than the new rows; or NULL */
} tosa2c_streamed_layer;

typedef struct tosa2c_report {
    const char *target;
    int64_t macs, workspace_bytes, state_bytes, weight_bytes;
    size_t layer_count;
    const tosa2c_layer *const *layers;
    size_t buffer_count;
    const tosa2c_buffer *const *buffers;
    const char *compiler; /* the version of the one that built the code; NULL if none did */
    int64_t code_bytes;   /* all that the linked model has in flash besides its weights */
    int64_t static_bytes; /* the data that it takes from the C library */
    int64_t ram_bytes;    /* workspace, state, static data and stack */
    int64_t flash_bytes;  /* weights and code */
    size_t streamed_layer_count;
    const tosa2c_streamed_layer *const *streamed_layers;
    /* The MACs, layers and buffers are this entry point's; the sizes cover all. */
    const char *entry;
    size_t entry_count;
    const tosa2c_entry *const *entries;
    size_t pool_count;
    const tosa2c_pool *const *pools;
    double modelled_cycles; /* of one call on Cortex-M; 0 if it could not be traced under QEMU */
    bool counts_stack;      /* the code was built, and the C compiler gave its frames */
    int64_t stack_bytes;    /* on the deepest path of calls; else 0 */
} tosa2c_report;

/* Describes what tosa2c_compile() makes with the same options. To count the code, it builds and
 * links the model if the option "cc" is set, or a microcontroller's own compiler is installed. */
TOSA2C_API tosa2c_status tosa2c_make_report(const tosa2c_model *model,
                                            const tosa2c_options *options,
                                            const tosa2c_report **made);

/* Running */

/* Elements lie in row-major order as in generated code: i1 and i4 take one byte, i48 takes eight,
 * and floats narrower than f32 are their bit patterns. */
typedef struct tosa2c_tensor {
    const char *element_type; /* as MLIR spells it: "i8", "f32", "bf16" */
    int rank;
    const int64_t *shape;
    const void *data;
    size_t count; /* of elements */
    size_t size;  /* in bytes */
} tosa2c_tensor;

/* Copies the shape and the data. */
TOSA2C_API tosa2c_status tosa2c_tensor_create(tosa2c_context *context, const char *element_type,
                                              int rank, const int64_t *shape, const void *data,
                                              const tosa2c_tensor **tensor);

/* Reads a .npy file. */
TOSA2C_API tosa2c_status tosa2c_tensor_load(tosa2c_context *context, const char *path,
                                            const tosa2c_tensor **tensor);

/* Likewise, for values to compare a result with: tosa2c_results_write() then leaves out the result
 * that would replace this file, instead of failing. */
TOSA2C_API tosa2c_status tosa2c_tensor_load_expected(tosa2c_context *context, const char *path,
                                                     const tosa2c_tensor **tensor);

/* The element at this row-major index, which must be in range. */
TOSA2C_API double tosa2c_tensor_at(const tosa2c_tensor *tensor, size_t index);

typedef struct tosa2c_results {
    size_t count;
    const tosa2c_tensor *const *tensors;
} tosa2c_results;

/* Both bind the model's unknown extents to those of the inputs, and start its variables afresh.
 * tosa2c_interpret() follows the specification's pseudocode. tosa2c_run() compiles the model,
 * builds it with the C compiler and runs it in a child process. With the option "calls", each input
 * and each result has one more axis, in front, with an element for each call. */
TOSA2C_API tosa2c_status tosa2c_interpret(const tosa2c_model *model, const tosa2c_options *options,
                                          size_t input_count, const tosa2c_tensor *const *inputs,
                                          const tosa2c_results **results);
TOSA2C_API tosa2c_status tosa2c_run(const tosa2c_model *model, const tosa2c_options *options,
                                    size_t input_count, const tosa2c_tensor *const *inputs,
                                    const tosa2c_results **results);

/* Writes out0.npy, out1.npy..., all or none, and makes the directory if need be. */
TOSA2C_API tosa2c_status tosa2c_results_write(tosa2c_context *context,
                                              const tosa2c_results *results, const char *directory);

/* Measuring and tuning. With no inputs, both take seeded random ones. */

/* The most that one core does of one kind of work. */
typedef struct tosa2c_peak {
    const char *name; /* such as "f32", "u8_i8x4", "operations" or "L2" */
    const char *unit; /* "products", "operations" or "bytes" */
    double rate;      /* in a second, or in an instruction where those are counted */
} tosa2c_peak;

typedef struct tosa2c_layer_measurement {
    int number;       /* from 1, as in the generated code and in schedules */
    const char *name; /* such as "conv2d" */
    int line;         /* in the model; 0 if unknown */
    size_t offset;    /* likewise, in bytes */
    const char *strategy;
    bool took_default;   /* the strategy that was asked for does not apply to this layer */
    bool runs_with_next; /* row by row, so its cost is counted under that layer */
    int64_t macs, code_bytes;
    const double *samples;   /* as many as the whole model's */
    int64_t workspace_bytes; /* that are alive while it runs */
    /* The peak that limits it most, and its cost if every thread ran at that; or NULL and 0. */
    const tosa2c_peak *bound;
    double least_cost;
    double modelled_cycles; /* its share of the whole model's */
} tosa2c_layer_measurement;

typedef struct tosa2c_measurement {
    const char *target, *strategy;
    int threads;
    const char *compiler;     /* its version */
    bool is_right;            /* its results agree with the interpreter's */
    bool counts_instructions; /* on an emulated microcontroller; else samples are in seconds */
    int64_t macs, workspace_bytes, weight_bytes, code_bytes;
    size_t sample_count;
    const double *samples; /* each the cost of one call */
    size_t layer_count;    /* 0 without the option "layers" */
    const tosa2c_layer_measurement *const *layers;
    size_t peak_count; /* 0 without "layers", or under an emulator that gives times */
    const tosa2c_peak *const *peaks;
    /* Of one call on Cortex-M; 0 elsewhere, or if the call is too long to trace. */
    double modelled_cycles;
} tosa2c_measurement;

/* Builds the model under each of `count` sets of options, which must agree on the entry and its
 * shapes, and measures the programs in turns. Gives one measurement for each set. */
TOSA2C_API tosa2c_status tosa2c_bench(const tosa2c_model *model, size_t count,
                                      const tosa2c_options *const *options, size_t input_count,
                                      const tosa2c_tensor *const *inputs,
                                      const tosa2c_measurement *const **measurements);

typedef struct tosa2c_tuning {
    double speed_up; /* over the schedule that the search started from */
    int candidates;  /* programs that were built */
    int rejected;    /* candidates that did not build, or gave wrong results */
} tosa2c_tuning;

/* Searches for as long as the option "budget" says. Once the untuned program has been checked, the
 * file at `path` always holds the best schedule so far; the option "schedule" replays it. */
TOSA2C_API tosa2c_status tosa2c_tune(const tosa2c_model *model, const tosa2c_options *options,
                                     size_t input_count, const tosa2c_tensor *const *inputs,
                                     const char *path, const tosa2c_tuning **tuning);

#ifdef __cplusplus
}
#endif

#endif
