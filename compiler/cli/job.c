#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

/* The cursor goes back to the start, so that the next line replaces this one. */
static void show_progress(double done, const char *activity, void *user)
{
    Job *job = user;
    job->shows_progress = true;
    fprintf(stderr, "%3.0f%% %-30s\r", 100 * done, activity);
    fflush(stderr);
}

tosa2c_status job_load(const Invocation *invocation, Job *job)
{
    if (isatty(STDERR_FILENO))
        tosa2c_set_progress_handler(invocation->context, show_progress, job);
    job->inputs = or_die(calloc((size_t)invocation->given_count + 1, sizeof(tosa2c_tensor *)));
    tosa2c_status status = tosa2c_load_files(invocation->context, invocation->model_count,
                                             invocation->model_paths, &job->model);
    for (int i = 0; !status && i < invocation->given_count; i++)
        if (strcmp(invocation->given[i].flag->name, "input") == 0)
            status = tosa2c_tensor_load(invocation->context, invocation->given[i].value,
                                        &job->inputs[job->input_count++]);
    return status;
}

void job_finish(Job *job)
{
    if (job->shows_progress) {
        fprintf(stderr, "%35s\r", "");
        fflush(stderr);
    }
    free(job->inputs);
}
