/* tosa2c bench */
#include <stdlib.h>
#include <string.h>

#include "cli/race.h"
#include "cli/system.h"
#include "support/path.h"

#define DEFAULT_STRATEGIES "naive,direct,im2col,winograd,decomposed,auto"

typedef struct {
    const Invocation *invocation;
    Race race;
    const tosa2c_options **options;
} Entries;

/* Each contestant's C goes into a folder of its own. */
static tosa2c_status keep_apart(const Entries *entries, tosa2c_options *options, const char *name)
{
    const char *folder = flag_value(entries->invocation, "keep", NULL);
    if (!folder)
        return TOSA2C_OK;
    char *path = formatted("%s/%zu-%s", folder, entries->race.count, base_name(name));
    const tosa2c_status status = tosa2c_options_set(options, "keep", path);
    free(path);
    return status;
}

static tosa2c_status enter(Entries *entries, const char *option, const char *value,
                           const char *threads)
{
    Race *race = &entries->race;
    tosa2c_options *options = NULL;
    tosa2c_status status = tosa2c_options_copy(entries->invocation->options, &options);
    race->count++;
    race->contestants = or_die(realloc(race->contestants, race->count * sizeof(Contestant)));
    entries->options = or_die(realloc(entries->options, race->count * sizeof(tosa2c_options *)));
    race->contestants[race->count - 1] = (Contestant){.name = or_die(strdup(value))};
    entries->options[race->count - 1] = options;
    if (!status)
        status = tosa2c_options_set(options, option, value);
    if (!status && threads)
        status = tosa2c_options_set(options, "threads", threads);
    return status ? status : keep_apart(entries, options, value);
}

static tosa2c_status enter_all(Entries *entries, const char *threads)
{
    const Invocation *invocation = entries->invocation;
    const char *usual = flag_given(invocation, "schedule") ? "auto" : DEFAULT_STRATEGIES;
    char *strategies = or_die(strdup(flag_value(invocation, "strategy", usual)));
    tosa2c_status status = TOSA2C_OK;
    for (char *rest = strategies; rest && !status;)
        status = enter(entries, "strategy", next_word(&rest, ','), threads);
    free(strategies);
    for (int i = 0; !status && i < invocation->given_count; i++)
        if (strcmp(invocation->given[i].flag->name, "schedule") == 0)
            status = enter(entries, "schedule", invocation->given[i].value, threads);
    return status;
}

static tosa2c_status enter_for_each_thread_count(Entries *entries)
{
    if (!flag_given(entries->invocation, "threads"))
        return enter_all(entries, NULL);
    char *counts = or_die(strdup(flag_value(entries->invocation, "threads", "")));
    tosa2c_status status = TOSA2C_OK;
    for (char *rest = counts; rest && !status;)
        status = enter_all(entries, next_word(&rest, ','));
    free(counts);
    return status;
}

static tosa2c_status report(const Invocation *invocation, Race *race,
                            const tosa2c_measurement *const *measurements)
{
    for (size_t i = 0; i < race->count; i++)
        race->contestants[i].measured = measurements[i];
    race->processor =
        measurements[0]->counts_instructions ? or_die(strdup("QEMU")) : processor_name();
    race_evaluate(race);
    if (format_is(invocation, "csv"))
        race_print_csv(race);
    else if (format_is(invocation, "json"))
        race_print_json(race);
    else if (format_is(invocation, "html"))
        race_print_html(race);
    else
        race_print_text(race);

    tosa2c_status status = TOSA2C_OK;
    for (size_t i = 0; i < race->count; i++)
        if (!measurements[i]->is_right)
            status = fail(TOSA2C_REFUSED, "'%s' and the interpreter give different results",
                          race->contestants[i].name);
    return status;
}

static tosa2c_status run(Invocation *invocation)
{
    Entries entries = {.invocation = invocation, .race = {.model = invocation->model_path}};
    Job job = {0};
    const tosa2c_measurement *const *measurements = NULL;
    tosa2c_status status = enter_for_each_thread_count(&entries);
    if (!status)
        status = job_load(invocation, &job);
    if (!status)
        status = tosa2c_bench(job.model, entries.race.count, entries.options, job.input_count,
                              job.inputs, &measurements);
    job_finish(&job);
    if (!status)
        status = report(invocation, &entries.race, measurements);
    for (size_t i = 0; i < entries.race.count; i++) {
        free(entries.race.contestants[i].name);
        free(entries.race.contestants[i].layers);
    }
    free(entries.race.contestants);
    free(entries.race.processor);
    free(entries.options);
    return status;
}

const Subcommand bench_command = {
    .name = "bench",
    .summary = "Check and time a model under several strategies",
    .usage = "MODEL... [--strategy=A,B,...] [--layers] [OPTION]...",
    .flags =
        (const Flag[]){
            {"strategy", 0, "LIST", "Those to compare; speed-ups are over the first", FLAG_PLAIN},
            {"schedule", 0, "FILE", "A schedule that joins the race; may be repeated", FLAG_PLAIN},
            {"threads", 0, "LIST", "Numbers of threads to try each with", FLAG_PLAIN},
            {"input", 'i', "FILE", "A .npy file for the next argument (default: random)",
             FLAG_PLAIN},
            {"format", 0, "text|csv|json|html", "How to give the results", FLAG_PLAIN},
            {"keep", 0, "DIR", "Also write the C, into a folder for each contestant", FLAG_PLAIN},
            {0},
        },
    .option_groups = COMPILING_OPTIONS | TOSA2C_GROUP_RUN | TOSA2C_GROUP_BENCH,
    .takes_models = true,
    .run = run,
};
