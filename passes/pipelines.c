/* The named pipelines. Each is a list of passes in the order in which they run. */
#include "passes/pipeline.h"
#include "tosa/environment.h"

static void add(Pipeline *pipeline, const char *text)
{
    pipeline_append(pipeline, text);
}

static const PassOption environment_options[] = {
    {"profile", OPTION_LIST, "Validate strictly, for these profiles", profile_names},
    {"extension", OPTION_LIST, "Validate strictly, for these extensions", extension_names},
    {"level", OPTION_WORD, "Validate strictly, for this level", level_names},
    {"tosa-version", OPTION_WORD, "Validate for this version, not the model's own", version_names},
    {0},
};

static void to_one_function(Pipeline *p, const char *scope)
{
    add(p, "bind-entry");
    add(p, "tfl-to-tosa");
    pipeline_set_option(p, "scope", scope);
    add(p, "onnx-to-tosa");
    add(p, "inline{ignore-no-inline}");
    add(p, "symbol-dce");
}

/* Each of several entry points goes through these passes alone, before they are linked. */
static void isolate(Pipeline *p, const PassRun *given)
{
    to_one_function(p, pass_option(given, "scope"));
}

/* Leaves entry points of valid TOSA with static shapes. Nothing is optimised yet, so diagnostics
 * speak of the ops as they were written, and the interpreter depends on no rewrite but those of the
 * 1.1 draft. */
static void prepare(Pipeline *p, const PassRun *given)
{
    const bool strict = pass_option(given, "profile") || pass_option(given, "extension") ||
                        pass_option(given, "level");
    to_one_function(p, NULL);
    add(p, "tosa-infer-shapes");
    if (!strict)
        add(p, "repair-departures");
    add(p, strict ? "tosa-validate{default-to-full-target strict-op-spec-alignment}"
                  : "tosa-validate{default-to-full-target allow-departures}");
    for (const PassOption *option = environment_options; option->name; option++)
        pipeline_set_option(p, option->name, pass_option(given, option->name));
    add(p, "check-entry");
    add(p, "rewrite-draft-ops");
    add(p, "seal-weights");
    add(p, "stream-windows");
    add(p, "bind-state");
}

static void simplify(Pipeline *p)
{
    add(p, "prepare-strategy");
    add(p, "canonicalize");
    add(p, "tosa-reduce-transposes");
    add(p, "tosa-layerwise-constant-fold{keep-narrow-weights}");
    add(p, "update-state");
    add(p, "canonicalize");
    add(p, "cse");
    add(p, "drop-zero-filters");
    add(p, "split-patches");
    add(p, "split-channels");
}

static void lower(Pipeline *p)
{
    add(p, "tosa-to-scf");
    add(p, "tosa-to-tensor");
    add(p, "tosa-to-linalg-named");
    add(p, "tosa-to-linalg");
    add(p, "tosa-to-arith");
    add(p, "tosa-lower-effects");
}

static void generate(Pipeline *p)
{
    add(p, "fuse");
    add(p, "narrow-ranges");
    add(p, "join-pieces");
    add(p, "order-for-memory");
    add(p, "tabulate");
    add(p, "apply-strategy");
    add(p, "plan-contractions");
    add(p, "split-reductions");
    add(p, "fill-lanes");
    add(p, "stage-operands");
    add(p, "stage-pools");
    add(p, "cut-finishes");
    add(p, "specialize-rescales");
    add(p, "tie-weights");
    add(p, "group-rows");
    add(p, "group-for-memory");
    add(p, "pad-in-place");
    add(p, "compute-in-place");
    add(p, "pack-bytes");
    add(p, "schedule-loops");
    add(p, "pack-weights");
    add(p, "bufferize");
    add(p, "count-accesses");
    add(p, "generate-loops");
    add(p, "plan-memory");
    add(p, "verify-plan");
    add(p, "verify-accesses");
}

static void compile(Pipeline *p, const PassRun *given)
{
    prepare(p, given);
    simplify(p);
    add(p, "note-checksums");
    lower(p);
    generate(p);
}

static void tosa_to_linalg(Pipeline *p, const PassRun *given)
{
    if (!pass_flag(given, "disable-tosa-decompositions"))
        add(p, "tosa-optional-decompositions");
    add(p, "canonicalize");
    add(p, "tosa-infer-shapes");
    add(p, "tosa-make-broadcastable");
    add(p, "tosa-layerwise-constant-fold");
    add(p, "tosa-validate");
    add(p, "rewrite-draft-ops");
    lower(p);
}

static const NamedPipeline compile_pipeline = {
    {
        .name = "compile",
        .summary = "Every pass between reading a model and printing its C",
        .anchor = ANCHOR_MODULE,
        .options = environment_options,
    },
    compile,
};

static const NamedPipeline prepare_pipeline = {
    {
        .name = "prepare",
        .summary = "The start of 'compile': one function of valid TOSA with static shapes",
        .anchor = ANCHOR_MODULE,
        .options = environment_options,
    },
    prepare,
};

static const NamedPipeline isolate_pipeline = {
    {
        .name = "isolate",
        .summary = "The start of 'prepare': one function of TOSA that calls nothing",
        .anchor = ANCHOR_MODULE,
        .options =
            (const PassOption[]){
                {"scope", OPTION_INT, "As for tfl-to-tosa", NULL},
                {0},
            },
    },
    isolate,
};

static const NamedPipeline tosa_to_linalg_pipeline = {
    {
        .name = "tosa-to-linalg-pipeline",
        .summary = "Decompose, clean up, validate against the attached target, and lower",
        .anchor = ANCHOR_ANY,
        .options =
            (const PassOption[]){
                {"disable-tosa-decompositions", OPTION_FLAG, "Leave out the decompositions", NULL},
                {0},
            },
    },
    tosa_to_linalg,
};

const NamedPipeline *const named_pipelines[] = {
    &compile_pipeline, &prepare_pipeline, &isolate_pipeline, &tosa_to_linalg_pipeline, NULL,
};
