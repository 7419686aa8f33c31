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

/* Changes to the layers that save RAM at the price of code or work. A field of 0 changes nothing.
 */
typedef struct {
    bool joins_pieces; /* each concatenation becomes one copy, which a group can hold */
    int channel_parts; /* into which each inverted bottleneck is split */
    int patch_stage;   /* patches reach this far, counted in places where the network narrows */
    int patch_strips;
} Splits;

/* What those changes would find to work on. */
typedef struct {
    bool has_pieces, has_bottlenecks;
    int patch_stages;
} SplitSites;

/* What the search for a small memory plan varies from one compile to the next. */
typedef struct {
    bool may_exceed_limits; /* of --max-ram and the pools, since the search judges the plan */
    int64_t ram_goal;       /* a peak that is low enough, so that no more layers need be grouped */
    bool groups_eagerly;    /* even where the peak is below that goal */
    Splits splits;
    SplitSites *sites; /* receives them; or NULL */
} RamTrial;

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
    RamTrial trial;
    int64_t slice_budget; /* the most work in a call of NAME_run_slice(), or 0 */
    bool io_in_workspace;
    bool weights_in_file;
    bool updatable_weights;
    /* The tiers of a target share their ports and their weights, so each is planned with these: */
    bool pins_ports;      /* inputs and outputs get places of their own in the workspace */
    int64_t widest_lanes; /* of any tier, which is the width of the weights' panels; else 0 */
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
