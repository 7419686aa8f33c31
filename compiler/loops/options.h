/* What the user chose about the generated code. */
#ifndef TOSA2C_LOOPS_OPTIONS_H
#define TOSA2C_LOOPS_OPTIONS_H

#include "target/target.h"

typedef enum { OPTIMIZE_SPEED, OPTIMIZE_MEMORY, OPTIMIZE_SIZE } Optimize;

enum { DEFAULT_THREADS = 8, MAX_POOLS = 8 };

/* One of the memories that the workspace is cut into. */
typedef struct {
    const char *name; /* an identifier in lower case */
    int64_t bytes;
} Pool;

/* The fastest first. With none, the workspace is one block of any size. */
typedef struct {
    int count;
    Pool items[MAX_POOLS];
} Pools;

/* Changes to the layers themselves, which the search for a small plan tries. 0 for none. */
typedef struct {
    bool joins_pieces;
    int channel_parts;
    int patch_stage; /* the how-manyth narrowing of the network the patches reach */
    int patch_strips;
} Reforms;

/* Which of them would find something to change. */
typedef struct {
    bool has_pieces, has_bottlenecks;
    int patch_stages;
} Openings;

typedef struct CodegenOptions {
    const char *name; /* as given; the C printer makes an identifier of it */
    const Target *target;
    int threads;
    Optimize optimize;
    const char *strategy;
    const char *quant;  /* the ports' scales and zero points, as --quant gives them; or NULL */
    const char *state;  /* the pairs of ports that --state gives; or NULL */
    const char *stream; /* the windows, as --stream gives them; or NULL */
    const struct ScheduleFile *schedule; /* choices for single layers; or NULL */
    struct ScheduleFile *record;         /* receives every choice that is made; or NULL */
    int64_t max_ram; /* for the workspace and the state together; 0 for no limit */
    Pools pools;
    bool may_exceed_limits; /* those two: the plan is one of several that are tried */
    /* With OPTIMIZE_MEMORY: the peak that is low enough, and whether to group all that stays below
     * it. */
    int64_t ram_goal;
    bool groups_eagerly;
    Reforms reforms;
    Openings *openings; /* receives them; or NULL */
    int64_t
        slice_budget; /* the most work in one call of NAME_run_slice(); 0 for no such function */
    bool io_in_workspace;
    bool weights_in_file;
    bool updatable_weights;
    /* For one of several tiers, which share what follows: */
    bool pins_ports;      /* where the inputs and outputs lie in the workspace */
    int64_t widest_lanes; /* of them all, and so of the panels in which weights lie; else 0 */
    bool no_fusion, no_packing, no_vectors;
    bool keep_zero_filters;
    bool self_test;
    const char *dump_layers; /* the directory for each layer's output; or NULL */
} CodegenOptions;

/* Whether a layer may store its result as the next one wants it. Checksums, dumps and the smallest
 * workspace need it as the model has it. */
static inline bool may_reshape_results(const CodegenOptions *options)
{
    return target_has(options->target, HAS_AMPLE_MEMORY) && options->optimize != OPTIMIZE_MEMORY &&
           !options->self_test && !options->dump_layers;
}

#endif
