/* tosa2c report */

#include "views/report.h"
#include "cli/cli.h"

static tosa2c_status describe(const Invocation *invocation, const tosa2c_model *model,
                              const char *entry, const tosa2c_report **report)
{
    const tosa2c_status status =
        entry ? tosa2c_options_set(invocation->options, "entry-point", entry) : TOSA2C_OK;
    return status ? status : tosa2c_make_report(model, invocation->options, report);
}

static tosa2c_status print_later_entries(const Invocation *invocation, const tosa2c_model *model,
                                         const tosa2c_report *first)
{
    for (size_t i = 1; i < first->entry_count; i++) {
        const tosa2c_report *report = NULL;
        const tosa2c_status status = describe(invocation, model, first->entries[i]->name, &report);
        if (status)
            return status;
        putchar('\n');
        print_report_text(stdout, report);
    }
    return TOSA2C_OK;
}

static tosa2c_status run(Invocation *invocation)
{
    tosa2c_model *model = NULL;
    const tosa2c_report *report = NULL;
    tosa2c_status status = tosa2c_load_files(invocation->context, invocation->model_count,
                                             invocation->model_paths, &model);
    if (!status)
        status = describe(invocation, model, flag_value(invocation, "entry-point", NULL), &report);
    if (status)
        return status;
    if (format_is(invocation, "json"))
        print_json(report_to_json(invocation->model_path, report));
    else if (format_is(invocation, "html"))
        print_report_html(stdout, invocation->model_path, report);
    else
        print_report_text(stdout, report);
    const bool shows_all = format_is(invocation, "text") && !flag_given(invocation, "entry-point");
    return shows_all ? print_later_entries(invocation, model, report) : TOSA2C_OK;
}

const Subcommand report_command = {
    .name = "report",
    .summary = "Show each layer's work, weights, schedule and memory",
    .usage = "MODEL... [--format=text|json|html] [OPTION]...",
    .flags =
        (const Flag[]){
            {"format", 0, "text|json|html", "How to write the report", FLAG_PLAIN},
            {"entry-point", 0, "NAME",
             "Of several, the one to describe (default: each in text, else the first)", FLAG_PLAIN},
            {"cc", 0, "COMMAND", "The C compiler whose code is counted (default: a board's own)",
             FLAG_OPTION},
            {"cflags", 0, "FLAGS", "More flags for it, such as -Os", FLAG_OPTION},
            {0},
        },
    .option_groups = COMPILING_OPTIONS,
    .takes_models = true,
    .run = run,
};
