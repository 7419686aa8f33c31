#include "passes/option.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "support/spelling.h"
#include "support/text.h"
#include "support/words.h"

static const char *check_flag(Context *ctx, Loc loc, const PassOption *option, const char *value)
{
    if (!value || strcasecmp(value, "true") == 0 || strcmp(value, "1") == 0)
        return "true";
    if (strcasecmp(value, "false") == 0 || strcmp(value, "0") == 0)
        return "false";
    diag_fatal(ctx, loc, "option '%s' takes true or false, not '%s'", option->name, value);
}

static void check_int(Context *ctx, Loc loc, const PassOption *option, const char *value)
{
    char *end = NULL;
    errno = 0;
    (void)strtoll(value, &end, 10);
    if (errno || end == value || *end)
        diag_fatal(ctx, loc, "option '%s' takes an integer, not '%s'", option->name, value);
}

static void check_choice(Context *ctx, Loc loc, const PassOption *option, const char *word)
{
    Suggestion suggestion = {.typed = word};
    Text names = {.ctx = ctx};
    for (const char *const *choice = option->choices; *choice; choice++)
        if (strcmp(*choice, word) == 0)
            return;
    for (const char *const *choice = option->choices; *choice; choice++) {
        suggestion_offer(&suggestion, *choice);
        text_printf(&names, "%s%s", names.length ? ", " : "", *choice);
    }
    diag_fatal(ctx, loc, "unknown %s '%s'; did you mean '%s'? The choices are: %s", option->name,
               word, suggestion.nearest, text_string(&names));
}

static void check_list(Context *ctx, Loc loc, const PassOption *option, const char *list)
{
    const Words words = split_at_commas(ctx, list);
    for (int i = 0; i < words.count; i++)
        check_choice(ctx, loc, option, words.items[i]);
}

const char *option_check(Context *ctx, Loc loc, const PassOption *option, const char *value)
{
    if (option->kind == OPTION_FLAG)
        return check_flag(ctx, loc, option, value);
    if (!value)
        diag_fatal(ctx, loc, "option '%s' needs a value", option->name);
    if (option->kind == OPTION_INT)
        check_int(ctx, loc, option, value);
    else if (option->choices && option->kind == OPTION_WORD)
        check_choice(ctx, loc, option, value);
    else if (option->choices && *value)
        check_list(ctx, loc, option, value);
    return intern(ctx, value);
}

int option_count(const PassOption *options)
{
    int count = 0;
    while (options && options[count].name)
        count++;
    return count;
}

int option_index(const PassOption *options, const char *name)
{
    for (int i = 0; options && options[i].name; i++)
        if (strcmp(options[i].name, name) == 0)
            return i;
    return -1;
}

const char *pass_option(const PassRun *run, const char *name)
{
    const int index = option_index(run->pass->options, name);
    return index >= 0 && run->values ? run->values[index] : NULL;
}

bool pass_flag(const PassRun *run, const char *name)
{
    const char *value = pass_option(run, name);
    return value && strcmp(value, "true") == 0;
}

int64_t pass_int(const PassRun *run, const char *name, int64_t absent)
{
    const char *value = pass_option(run, name);
    return value ? strtoll(value, NULL, 10) : absent;
}
