/* Parses a subcommand's words: its own flags, the library's options and, for `opt`, passes. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "support/spelling.h"

enum { NOT_AN_OPTION = 1, HELP_COLUMN = 30, MOST_TYPOS = 2 };

static const Flag help_flag = {"help", 'h', NULL, "Show this help", FLAG_PLAIN};

/* getopt's table: the subcommand's flags, then the library's options, then passes. */
typedef struct {
    struct option *entries;
    const Flag **flags;
    int flag_count, first_pass, count;
    char letters[32];
} Table;

static void add_entry(Table *table, const char *name, int has_value)
{
    table->entries =
        or_die(realloc(table->entries, (size_t)(table->count + 2) * sizeof *table->entries));
    table->entries[table->count++] = (struct option){.name = name, .has_arg = has_value};
    table->entries[table->count] = (struct option){0};
}

static void add_flag(Table *table, const Flag *flag)
{
    table->flags = or_die(realloc(table->flags, (size_t)(table->count + 1) * sizeof(Flag *)));
    table->flags[table->flag_count++] = flag;
    const int has_value = flag->kind == FLAG_BARE_TOO ? optional_argument : required_argument;
    add_entry(table, flag->name, flag->value_name ? has_value : no_argument);
    const size_t length = strlen(table->letters);
    if (flag->letter)
        snprintf(table->letters + length, sizeof table->letters - length, "%c%s", flag->letter,
                 flag->value_name ? ":" : "");
}

/* A subcommand's own flag stands in for an option of the same name. */
static bool takes_option(const Subcommand *command, const tosa2c_option_info *option)
{
    for (const Flag *flag = command->flags; flag->name; flag++)
        if (strcmp(flag->name, option->name) == 0)
            return false;
    return option->group & command->option_groups;
}

static tosa2c_status fill_table(Table *table, const Subcommand *command, tosa2c_context *context)
{
    add_flag(table, &help_flag);
    for (const Flag *flag = command->flags; flag->name; flag++)
        add_flag(table, flag);
    const tosa2c_option_info *option = NULL;
    for (size_t i = 0; (option = tosa2c_option_at(i)); i++)
        if (takes_option(command, option))
            add_entry(table, option->name,
                      option->value_name ? required_argument : optional_argument);
    table->first_pass = table->count;
    if (!command->takes_passes)
        return TOSA2C_OK;
    const tosa2c_pass_info *const *passes = NULL;
    const tosa2c_status status = tosa2c_list_passes(context, &passes);
    for (; !status && *passes; passes++)
        add_entry(table, (*passes)->name, optional_argument);
    return status;
}

static tosa2c_status unknown_flag(const Table *table, const char *command, const char *word)
{
    const int length = (int)strcspn(word, "=");
    const int dashes = (int)strspn(word, "-");
    char *name = copy_of(word + dashes, (size_t)(length - dashes));
    Suggestion suggestion = {.typed = name};
    for (int i = 0; i < table->count; i++)
        suggestion_offer(&suggestion, table->entries[i].name);
    free(name);
    if (suggestion.distance == 0 && word[length])
        return fail(TOSA2C_BAD_USAGE, "'%.*s' takes no value", length, word);
    const bool may_be_mlirs = table->count > table->first_pass && suggestion.distance > MOST_TYPOS;
    return fail(TOSA2C_BAD_USAGE, "'%s' has no option '%.*s'; did you mean '--%s'?%s", command,
                length, word, suggestion.nearest,
                may_be_mlirs ? " Of mlir-opt's passes and flags, tosa2c has those for TOSA: see "
                               "--list-passes and --help. --compile goes on from there to loops"
                             : "");
}

static tosa2c_status check_choice(const Flag *flag, const char *value)
{
    char *choices = or_die(strdup(flag->value_name));
    Suggestion suggestion = {.typed = value};
    for (char *rest = choices; rest;)
        suggestion_offer(&suggestion, next_word(&rest, '|'));
    const tosa2c_status status =
        suggestion.distance == 0
            ? TOSA2C_OK
            : fail(TOSA2C_BAD_USAGE, "--%s takes %s, not '%s'; did you mean '%s'?", flag->name,
                   flag->value_name, value, suggestion.nearest);
    free(choices);
    return status;
}

static tosa2c_status take_flag(Invocation *invocation, const Flag *flag, const char *value)
{
    if (flag->kind == FLAG_OPTION)
        return tosa2c_options_set(invocation->options, flag->name, value);
    invocation->given[invocation->given_count++] = (GivenFlag){flag, value ? value : ""};
    return value && strchr(flag->value_name, '|') ? check_choice(flag, value) : TOSA2C_OK;
}

static tosa2c_status take_pass(const Invocation *invocation, const char *name, const char *options)
{
    if (!options)
        return tosa2c_options_set(invocation->options, "pass-pipeline", name);
    char *text = formatted(*options == '{' ? "%s%s" : "%s{%s}", name, options);
    const tosa2c_status status = tosa2c_options_set(invocation->options, "pass-pipeline", text);
    free(text);
    return status;
}

static void take_model(Invocation *invocation, const char *path)
{
    invocation->model_paths[invocation->model_count++] = path;
    invocation->model_path = invocation->model_paths[0];
}

/* getopt also accepts a prefix of a name. That is refused, since a script that relied on it
 * would break when a flag is added. */
static bool is_spelled_out(const char *word, const char *name)
{
    word += strspn(word, "-");
    return strcspn(word, "=") == strlen(name);
}

static tosa2c_status take_word(const Table *table, Invocation *invocation, int code, int index)
{
    for (int i = 0; code && i < table->flag_count; i++)
        if (table->flags[i]->letter == code)
            index = i;
    if (index < table->flag_count)
        return take_flag(invocation, table->flags[index], optarg);
    if (index < table->first_pass)
        return tosa2c_options_set(invocation->options, table->entries[index].name, optarg);
    return take_pass(invocation, table->entries[index].name, optarg);
}

/* Finds the flag of a word such as -o=FILE. mlir-opt accepts that, but getopt would read it as
 * the start of a long name. */
static const Flag *letter_with_equals(const Table *table, const char *word)
{
    for (int i = 0; word[0] == '-' && word[1] && word[2] == '=' && i < table->flag_count; i++)
        if (table->flags[i]->letter == word[1] && table->flags[i]->value_name)
            return table->flags[i];
    return NULL;
}

static tosa2c_status parse_words(const Table *table, int argc, char **argv, Invocation *invocation)
{
    tosa2c_status status = TOSA2C_OK;
    while (!status && optind < argc) {
        const char *word = argv[optind];
        const Flag *lettered = letter_with_equals(table, word);
        if (lettered) {
            status = take_flag(invocation, lettered, word + strlen("-o="));
            optind++;
            continue;
        }
        int index = 0;
        const int code = getopt_long_only(argc, argv, table->letters, table->entries, &index);
        if (code == -1)
            break;
        if (code == NOT_AN_OPTION)
            take_model(invocation, optarg);
        else if (code == ':')
            status = fail(TOSA2C_BAD_USAGE, "'%s' needs a value", word);
        else if (code == '?' || (code && word[2] && !optarg) ||
                 (!code && !is_spelled_out(word, table->entries[index].name)))
            status = unknown_flag(table, argv[0], word);
        else
            status = take_word(table, invocation, code, index);
    }
    while (!status && optind < argc)
        take_model(invocation, argv[optind++]);
    return status;
}

tosa2c_status parse_arguments(const Subcommand *command, int argc, char **argv,
                              Invocation *invocation)
{
    /* '-' keeps the words in their order, and ':' leaves the messages to us. */
    Table table = {.letters = "-:"};
    tosa2c_status status = tosa2c_options_create(invocation->context, &invocation->options);
    if (!status)
        status = fill_table(&table, command, invocation->context);
    if (!status)
        status = parse_words(&table, argc, argv, invocation);
    free(table.entries);
    free(table.flags);

    if (!status && invocation->model_count > 1 && !command->takes_models)
        return fail(TOSA2C_BAD_USAGE, "expected one MODEL, but got '%s' and '%s'",
                    invocation->model_paths[0], invocation->model_paths[1]);
    if (!invocation->model_path && command->takes_passes)
        invocation->model_path = "-";
    if (!status && !invocation->model_path && !flag_given(invocation, "help"))
        return fail(TOSA2C_BAD_USAGE, "no MODEL given; usage: tosa2c %s %s", command->name,
                    command->usage);
    return status;
}

const char *flag_value(const Invocation *invocation, const char *name, const char *absent)
{
    for (int i = invocation->given_count - 1; i >= 0; i--)
        if (strcmp(invocation->given[i].flag->name, name) == 0)
            return invocation->given[i].value;
    return absent;
}

bool flag_given(const Invocation *invocation, const char *name)
{
    return flag_value(invocation, name, NULL) != NULL;
}

bool format_is(const Invocation *invocation, const char *format)
{
    return strcmp(flag_value(invocation, "format", "text"), format) == 0;
}

static void print_flag(const Flag *flag)
{
    int width = flag->letter ? printf("  -%c, --%s", flag->letter, flag->name)
                             : printf("  --%s", flag->name);
    if (flag->value_name)
        width += printf(flag->kind == FLAG_BARE_TOO ? "[=%s]" : "=%s", flag->value_name);
    if (width + 2 > HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", flag->summary);
}

void print_help(const Subcommand *command)
{
    printf("%s.\n\nUsage: tosa2c %s %s\n\n", command->summary, command->name, command->usage);
    for (const Flag *flag = command->flags; flag->name; flag++)
        print_flag(flag);
    print_flag(&help_flag);
    unsigned group = 0;
    const tosa2c_option_info *option = NULL;
    for (size_t i = 0; (option = tosa2c_option_at(i)); i++) {
        if (!takes_option(command, option))
            continue;
        if (option->group != group)
            putchar('\n');
        group = option->group;
        print_flag(&(Flag){option->name, 0, option->value_name, option->summary, FLAG_PLAIN});
    }
}
