#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/system.h"
#include "support/spelling.h"

static const Subcommand *const commands[] = {
    &compile_command, &run_command,    &validate_command, &opt_command,
    &bench_command,   &report_command, &tune_command,     NULL,
};

/* For the signal handler. */
static tosa2c_context *_Atomic running_context;
static volatile sig_atomic_t caught_signal;

static void die_of(int signal_number)
{
    (void)signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

/* If the library has temporary files to remove, the signal takes effect only once it has removed
 * them. */
static void on_signal(int signal_number)
{
    caught_signal = signal_number;
    if (!running_context || !tosa2c_interrupt(running_context))
        die_of(signal_number);
}

static void on_diagnostic(const tosa2c_diagnostic *diagnostic, void *user)
{
    const Invocation *invocation = user;
    if (invocation->handler)
        invocation->handler(diagnostic, invocation->handler_user);
    else
        print_diagnostic(stderr, diagnostic);
}

static void on_trace(const char *text, size_t length, void *user)
{
    (void)user;
    fwrite(text, 1, length, stderr);
}

static tosa2c_status invoke(const Subcommand *command, int argc, char **argv)
{
    Invocation invocation = {.given = or_die(calloc((size_t)argc, sizeof(GivenFlag))),
                             .model_paths = or_die(calloc((size_t)argc, sizeof(const char *)))};
    invocation.context = or_die(tosa2c_context_create(on_diagnostic, &invocation));
    tosa2c_set_trace_handler(invocation.context, on_trace, NULL);
    running_context = invocation.context;
    catch_signals(on_signal);

    tosa2c_status status = parse_arguments(command, argc, argv, &invocation);
    if (!status && flag_given(&invocation, "help"))
        print_help(command);
    else if (!status)
        status = command->run(&invocation);

    running_context = NULL;
    tosa2c_context_destroy(invocation.context);
    free(invocation.given);
    free(invocation.model_paths);
    return status;
}

static void print_overview(FILE *out)
{
    fputs("tosa2c compiles TOSA, .tflite and ONNX models to C.\n\nUsage: tosa2c COMMAND MODEL "
          "[OPTION]...\n\n",
          out);
    for (const Subcommand *const *command = commands; *command; command++)
        fprintf(out, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fputs("\n'tosa2c COMMAND --help' lists a command's options; 'tosa2c --version' gives the "
          "version.\n",
          out);
}

static tosa2c_status dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return TOSA2C_BAD_USAGE;
    }
    const char *word = argv[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_overview(stdout);
        return TOSA2C_OK;
    }
    if (strcmp(word, "--version") == 0) {
        printf("tosa2c %s\n", tosa2c_version());
        return TOSA2C_OK;
    }
    Suggestion suggestion = {.typed = word};
    for (const Subcommand *const *command = commands; *command; command++) {
        if (strcmp(word, (*command)->name) == 0)
            return invoke(*command, argc - 1, argv + 1);
        suggestion_offer(&suggestion, (*command)->name);
    }
    suggestion_offer(&suggestion, "--help");
    suggestion_offer(&suggestion, "--version");
    return fail(TOSA2C_BAD_USAGE, "unknown command '%s'; did you mean '%s'?", word,
                strpbrk(word, "./") ? "compile" : suggestion.nearest);
}

int main(int argc, char **argv)
{
    set_up_streams();
    tosa2c_status status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = fail(TOSA2C_REFUSED, "cannot write to standard output: %s", strerror(errno));
    if (caught_signal)
        die_of(caught_signal);
    return status == TOSA2C_OK || status == TOSA2C_BAD_USAGE ? (int)status : 1;
}
