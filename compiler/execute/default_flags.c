/* It is not enough for the user's flag to come last. GCC picks its libraries by all the flags that
 * it is given, and lets -march and -mfpu override -mcpu wherever they stand. */
#include "execute/default_flags.h"

#include <string.h>

#include "support/text.h"

typedef enum { PROCESSOR = 1, FPU = 2, FLOAT_ABI = 4, ABI = 8 } Choice;

/* A processor comes with its own FPU, or with none. */
static const struct {
    const char *start;
    Choice made;
    unsigned overridden_by;
} flags[] = {
    {"-mcpu=", PROCESSOR, PROCESSOR},
    {"-march=", PROCESSOR, PROCESSOR},
    {"-mfpu=", FPU, FPU | PROCESSOR},
    {"-mfloat-abi=", FLOAT_ABI, FLOAT_ABI},
    {"-msoft-float", FLOAT_ABI, FLOAT_ABI},
    {"-mhard-float", FLOAT_ABI, FLOAT_ABI},
    {"-mabi=", ABI, ABI},
};

static unsigned choices_in(const Command *words)
{
    unsigned made = 0;
    for (int w = 0; w < words->count; w++)
        for (int i = 0; i < COUNT_OF(flags); i++)
            made |= has_prefix(words->items[w], flags[i].start) ? flags[i].made : 0;
    return made;
}

static bool is_overridden(const char *word, unsigned choices)
{
    for (int i = 0; i < COUNT_OF(flags); i++)
        if (has_prefix(word, flags[i].start) && flags[i].overridden_by & choices)
            return true;
    return false;
}

/* The hard ABI needs an FPU, which the user's processor may lack. softfp uses the FPU if there
 * is one. */
static const char *fit_for_any_processor(const char *word)
{
    return strcmp(word, "-mfloat-abi=hard") == 0 ? "-mfloat-abi=softfp" : word;
}

void add_default_flags(Context *ctx, Command *command, const char *defaults, const char *cflags)
{
    Command users = {0};
    Command ours = {0};
    command_add_words(ctx, &users, cflags ? cflags : "");
    command_add_words(ctx, &ours, defaults);
    const unsigned choices = choices_in(command) | choices_in(&users);
    for (int i = 0; i < ours.count; i++) {
        const char *word = ours.items[i];
        if (!is_overridden(word, choices))
            command_add(ctx, command, choices & PROCESSOR ? fit_for_any_processor(word) : word);
    }
}
