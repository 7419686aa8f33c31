/* tosa2c tune */
#include "cli/cli.h"

static tosa2c_status run(Invocation *invocation)
{
    const char *path = flag_value(invocation, "output", NULL);
    if (!path)
        return fail(TOSA2C_BAD_USAGE, "'tune' needs -o FILE, for the schedule");
    Job job = {0};
    const tosa2c_tuning *tuning = NULL;
    tosa2c_status status = job_load(invocation, &job);
    if (!status)
        status =
            tosa2c_tune(job.model, invocation->options, job.input_count, job.inputs, path, &tuning);
    job_finish(&job);
    if (status == TOSA2C_INTERRUPTED)
        fprintf(stderr, "tosa2c: note: if the search had begun, its best schedule is in '%s'\n",
                path);
    if (!status)
        printf("%s: %.2f times as fast as without tuning; %d programs tried, %d rejected\n", path,
               tuning->speed_up, tuning->candidates, tuning->rejected);
    return status;
}

const Subcommand tune_command = {
    .name = "tune",
    .summary = "Search for each layer's fastest strategy and loops",
    .usage = "MODEL -o FILE [--budget=60s] [OPTION]...",
    .flags =
        (const Flag[]){
            {"output", 'o', "FILE", "Where to write the schedule, for 'compile --schedule'",
             FLAG_PLAIN},
            {"input", 'i', "FILE", "A .npy file for the next argument (default: random)",
             FLAG_PLAIN},
            {0},
        },
    .option_groups = COMPILING_OPTIONS | TOSA2C_GROUP_RUN | TOSA2C_GROUP_TUNE,
    .run = run,
};
