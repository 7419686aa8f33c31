/* Records a target environment on the module, for tosa-validate.
 *
 *     module {                                     tosa-attach-target{profiles=pro_int}
 *     module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.0",
 *                        level = "8k", profiles = [pro_int], extensions = [none]>} {
 */
#include "passes/registry.h"
#include "tosa/environment.h"

static void run(const PassRun *run)
{
    TargetEnv env = {.level = LEVEL_8K};
    const TargetEnvText given = {pass_option(run, "profiles"), pass_option(run, "extensions"),
                                 pass_option(run, "level"),
                                 pass_option(run, "specification_version")};
    const char *problem = target_env_parse(run->ctx, &env, given);
    INVARIANT(run->ctx, !problem);
    target_env_attach(run->ctx, run->root, &env);
}

const Pass tosa_attach_target_pass = {
    .name = "tosa-attach-target",
    .summary = "Record the target's profiles, extensions and level on the module",
    .anchor = ANCHOR_MODULE,
    .options =
        (const PassOption[]){
            {"profiles", OPTION_LIST, "The target's profiles (default: none)", profile_names},
            {"extensions", OPTION_LIST, "The target's extensions (default: none)", extension_names},
            {"level", OPTION_WORD, "The target's level (default: 8k)", level_names},
            {"specification_version", OPTION_WORD, "The version of TOSA", version_names},
            {0},
        },
    .run = run,
};
