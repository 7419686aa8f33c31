/* Runs a pipeline, with verification between its passes, dumps and timing. */
#ifndef TOSA2C_PASSES_MANAGER_H
#define TOSA2C_PASSES_MANAGER_H

#include "ir/print.h"
#include "passes/pipeline.h"

/* Verifying costs more than most passes. The tests cover the order of the steps inside a named
 * pipeline, so VERIFY_OUTER_STEPS verifies only after its last step. */
typedef enum { VERIFY_NEVER, VERIFY_OUTER_STEPS, VERIFY_EVERY_STEP } Verification;

typedef struct {
    const CodegenOptions *codegen;
    Verification verification;
    /* If this is NULL, the manager starts its own collector, which releases only the constants
     * that the passes make. */
    const Collector *collector;

    /* Dumps and timing go to `trace`, which may be NULL. */
    void (*trace)(const char *text, size_t length, void *user);
    void *trace_user;
    PrintOptions print;
    const char *print_before, *print_after; /* names of passes, with commas between; or NULL */
    bool print_before_all, print_after_all;
    bool print_only_changes; /* dump after a pass only if it changed the IR */
    bool print_on_failure;
    bool print_module; /* dump the whole module, not just the pass's function */
    bool print_pipeline;
    bool timing;
} ManagerOptions;

/* Stops after the first pass that reports an error, and jumps to the innermost guard. */
void pipeline_run(const Pipeline *pipeline, Op *module, const ManagerOptions *options);

#endif
