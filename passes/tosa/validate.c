/* Holds each TOSA op to the specification and to the target environment, and changes nothing.
 *
 * As in MLIR, the environment is the module's tosa.target_env, or else both profiles with no
 * extension at level 8k; and the profile and extension of each op's type row count only with
 * strict-op-spec-alignment. */
#include "tosa/validate.h"
#include "passes/registry.h"

static unsigned allowances(const PassRun *run)
{
    if (pass_flag(run, "allow-departures"))
        return VALIDATE_LENIENT;
    return (pass_flag(run, "strict-op-spec-alignment") ? 0
                                                       : ALLOW_UNALIGNED | ALLOW_OUTSIDE_TARGET) |
           (pass_flag(run, "allow-invalid-op-datatype-combinations") ? ALLOW_ANY_TYPES : 0);
}

static void run(const PassRun *run)
{
    Context *ctx = run->ctx;
    TargetEnv env = {.profiles = ALL_PROFILES, .level = LEVEL_8K};
    if (pass_flag(run, "default-to-full-target"))
        env = FULL_TARGET_ENV;
    target_env_attached(ctx, run->root, &env);
    const TargetEnvText given = {pass_option(run, "profile"), pass_option(run, "extension"),
                                 pass_option(run, "level"), pass_option(run, "tosa-version")};
    const char *problem = target_env_parse(ctx, &env, given);
    INVARIANT(ctx, !problem);
    tosa_validate(ctx, run->root, &env, allowances(run));
}

const Pass tosa_validate_pass = {
    .name = "tosa-validate",
    .summary = "Check each op against the specification and the target environment",
    .anchor = ANCHOR_ANY,
    .options =
        (const PassOption[]){
            {"strict-op-spec-alignment", OPTION_FLAG,
             "Also check profiles, extensions and every ERROR_IF", NULL},
            {"allow-invalid-op-datatype-combinations", OPTION_FLAG,
             "Accept element types that are in no row of the op", NULL},
            {"allow-departures", OPTION_FLAG, "Accept all that compiles, and only that", NULL},
            {"default-to-full-target", OPTION_FLAG,
             "With no target attached, allow every profile and extension at level none", NULL},
            {"profile", OPTION_LIST, "Replace the target's profiles", profile_names},
            {"extension", OPTION_LIST, "Replace the target's extensions", extension_names},
            {"level", OPTION_WORD, "Replace the target's level", level_names},
            {"tosa-version", OPTION_WORD, "Replace the target's version", version_names},
            {0},
        },
    .run = run,
};
