/* What the subcommands share. They reach the compiler through its public API alone. */
#ifndef TOSA2C_CLI_CLI_H
#define TOSA2C_CLI_CLI_H

#include "support/printf_like.h"
#include "views/json.h"

typedef enum {
    FLAG_PLAIN,
    FLAG_BARE_TOO, /* its value may be left out, and otherwise follows '=' */
    FLAG_OPTION    /* sets the library's option of the same name */
} FlagKind;

/* A flag of one subcommand. The library's options are flags too, without being listed. */
typedef struct {
    const char *name;
    char letter;            /* or 0 */
    const char *value_name; /* NULL for a switch; "a|b" allows only those words */
    const char *summary;
    FlagKind kind;
} Flag;

typedef struct {
    const Flag *flag;
    const char *value; /* "" if none was given */
} GivenFlag;

typedef struct {
    tosa2c_context *context;
    tosa2c_options *options;
    const char *model_path; /* the first of `model_paths` */
    const char **model_paths;
    size_t model_count;
    GivenFlag *given;
    int given_count;
    /* Receives the context's diagnostics instead of standard error, if set. */
    tosa2c_diagnostic_handler *handler;
    void *handler_user;
} Invocation;

typedef struct {
    const char *name;
    const char *summary;
    const char *usage;
    const Flag *flags;      /* ends with a NULL name */
    unsigned option_groups; /* of the library's options that it takes */
    bool takes_passes;      /* passes are flags too, and MODEL defaults to standard input */
    bool takes_models;      /* it takes several MODELs, each an entry point */
    tosa2c_status (*run)(Invocation *invocation);
} Subcommand;

enum {
    COMPILING_OPTIONS = TOSA2C_GROUP_ENTRY | TOSA2C_GROUP_CODE | TOSA2C_GROUP_ENVIRONMENT |
                        TOSA2C_GROUP_PASSES | TOSA2C_GROUP_PRINT
};

extern const Subcommand compile_command, run_command, validate_command, opt_command;
extern const Subcommand bench_command, tune_command, report_command;

/* Fills the invocation from the words after the subcommand's name, which is argv[0]. */
tosa2c_status parse_arguments(const Subcommand *command, int argc, char **argv,
                              Invocation *invocation);
void print_help(const Subcommand *command);

/* The last value given, else `absent`. */
const char *flag_value(const Invocation *invocation, const char *name, const char *absent);
bool flag_given(const Invocation *invocation, const char *name);
bool format_is(const Invocation *invocation, const char *format); /* the default is "text" */

/* Both give a string that the caller frees. */
char *formatted(const char *format, ...) PRINTF_LIKE(1, 2);
char *copy_of(const char *text, size_t length);

/* Cuts the first word off a list, which becomes NULL after its last. */
const char *next_word(char **list, char separator);

/* The length of the LF, CRLF or CR that the text starts with; else 0. */
static inline size_t line_end_length(const char *text)
{
    return text[0] == '\r' ? 1U + (text[1] == '\n') : text[0] == '\n';
}

/* MODEL and the files of the flag "input". Until job_finish(), a terminal shows progress. */
typedef struct {
    tosa2c_model *model;
    const tosa2c_tensor **inputs;
    size_t input_count;
    bool shows_progress;
} Job;

tosa2c_status job_load(const Invocation *invocation, Job *job);
void job_finish(Job *job);

/* Prints "tosa2c: error: ..." and returns the status. */
tosa2c_status fail(tosa2c_status status, const char *format, ...) PRINTF_LIKE(2, 3);

/* Ends the program if the memory is NULL. */
void *or_die(void *memory);

/* Prints to standard output, and releases the value. */
void print_json(json_t *value);

#endif
