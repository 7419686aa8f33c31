/* tosa2c validate */
#include <string.h>

#include "cli/cli.h"

enum { JSON_FORMAT_VERSION = 1 };

static tosa2c_status validate(const Invocation *invocation, const tosa2c_needs **needs)
{
    tosa2c_model *model = NULL;
    const tosa2c_status status = tosa2c_validate_file(invocation->context, invocation->model_path,
                                                      invocation->options, &model);
    return status ? status : tosa2c_query_needs(model, needs);
}

static void print_names(const char *flag, const char *const *names)
{
    printf(" --%s=%s", flag, *names ? "" : "none");
    for (int i = 0; names[i]; i++)
        printf("%s%s", i ? "," : "", names[i]);
}

static tosa2c_status report_as_text(const Invocation *invocation)
{
    const tosa2c_needs *needs = NULL;
    const tosa2c_status status = validate(invocation, &needs);
    if (status)
        return status;
    printf("%s: valid; needs", invocation->model_path);
    print_names("profile", needs->profiles);
    print_names("extension", needs->extensions);
    printf(" --level=%s", needs->level);
    if (strcmp(needs->version, "1.0") != 0)
        printf(" --tosa-version=%s", needs->version);
    putchar('\n');
    return TOSA2C_OK;
}

static void collect_diagnostic(const tosa2c_diagnostic *diagnostic, void *user)
{
    json_t **diagnostics = user;
    *diagnostics = with_item(*diagnostics, diagnostic_to_json(diagnostic));
}

static tosa2c_status report_as_json(Invocation *invocation)
{
    json_t *diagnostics = json_array();
    invocation->handler = collect_diagnostic;
    invocation->handler_user = &diagnostics;
    const tosa2c_needs *needs = NULL;
    const tosa2c_status status = validate(invocation, &needs);
    invocation->handler = NULL;
    invocation->handler_user = NULL;
    print_json(json_pack("{s:i, s:o, s:b, s:o, s:o}", "version", JSON_FORMAT_VERSION, "model",
                         text_to_json(invocation->model_path), "valid", status == TOSA2C_OK,
                         "needs", needs_to_json(needs), "diagnostics", diagnostics));
    return status;
}

static tosa2c_status run(Invocation *invocation)
{
    if (format_is(invocation, "json"))
        return report_as_json(invocation);
    return report_as_text(invocation);
}

const Subcommand validate_command = {
    .name = "validate",
    .summary = "Check a model against the specification and a target's profiles",
    .usage = "MODEL [--profile=LIST] [--extension=LIST] [--level=8k|none]",
    .flags =
        (const Flag[]){
            {"format", 0, "text|json", "How to give the verdict", FLAG_PLAIN},
            {0},
        },
    .option_groups = TOSA2C_GROUP_ENTRY | TOSA2C_GROUP_ENVIRONMENT,
    .run = run,
};
