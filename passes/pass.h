/* What a pass is. The manager owns pipelines, verification between passes, dumps and timing. */
#ifndef TOSA2C_PASSES_PASS_H
#define TOSA2C_PASSES_PASS_H

#include "ir/collector.h"
#include "loops/options.h"
#include "loops/stage.h"

typedef struct Pass Pass;

typedef enum {
    OPTION_FLAG, /* `name`, `name=true` or `name=false` */
    OPTION_INT,
    OPTION_WORD,
    OPTION_LIST /* words with commas between them */
} PassOptionKind;

typedef struct {
    const char *name;
    PassOptionKind kind;
    const char *summary;
    const char *const *choices; /* the words allowed, ending in NULL; NULL for any */
} PassOption;

/* Lets a command line written for mlir-opt through. */
#define IGNORED_OPTION(name, kind)                                                                 \
    {                                                                                              \
        name, kind, "Accepted as in MLIR; no effect", NULL                                         \
    }

/* One run of a pass. It fails by reporting an error, fatal or not. */
typedef struct {
    Context *ctx;
    Op *root; /* a module or a function */
    const Pass *pass;
    const char *const *values; /* of pass->options, already checked; NULL where not given */
    const CodegenOptions *codegen;
    Collector *collector; /* or NULL */
} PassRun;

typedef enum {
    ANCHOR_FUNCTION, /* given a module, it runs on each function that has a body */
    ANCHOR_MODULE,
    ANCHOR_ANY /* runs on whichever the pipeline names */
} Anchor;

struct Pass {
    const char *name;
    const char *summary;
    Anchor anchor;
    unsigned needs_lowered; /* the families that must be gone */
    /* Stages of the loop IR. The module must have reached `needs`, and must not be past
     * `leaves`. */
    Stage needs, leaves;
    const Pass *after;         /* a pass that is run first, if the pipeline left it out */
    const PassOption *options; /* ends with a NULL name; or NULL */
    void (*run)(const PassRun *run);
};

/* The options after a layer's strategy has adjusted them. Layer 0 stands for the whole model. */
CodegenOptions layer_options(const CodegenOptions *options, int layer);

const char *pass_option(const PassRun *run, const char *name); /* NULL if not given */
bool pass_flag(const PassRun *run, const char *name);
int64_t pass_int(const PassRun *run, const char *name, int64_t absent);

/* Does op_walk() and then erase_dead_ops(), for a pass that replaces weights. It releases the
 * old weights as it goes, so `visit` must keep no constant from one call to the next. */
void walk_replacing_constants(const PassRun *run, void (*visit)(Op *op, void *user), void *user);

#endif
