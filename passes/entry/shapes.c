#include "passes/entry/shapes.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "support/diagnostic.h"
#include "support/text.h"
#include "support/words.h"

static bool parse_dims(const char *text, ShapeBinding *binding)
{
    for (char *end = NULL; *text; text = end + (*end == 'x' && end[1])) {
        if (!isdigit((unsigned char)*text) || binding->rank == MAX_RANK)
            return false;
        errno = 0;
        binding->dims[binding->rank++] = strtoll(text, &end, 10);
        if (errno)
            return false;
    }
    return true;
}

static ShapeBinding parse_binding(Context *ctx, const char *item)
{
    const char *equals = strrchr(item, '=');
    ShapeBinding binding = {0};
    if (!equals || equals == item || !parse_dims(equals + 1, &binding))
        diag_fatal(ctx, NO_LOC,
                   "--shape takes an argument's index or name and its extents, as in "
                   "0=1x49x10x1, not '%s'",
                   item);
    binding.argument = intern_bytes(ctx, item, (size_t)(equals - item));
    return binding;
}

ShapeBindings parse_shape_bindings(Context *ctx, const char *text)
{
    ShapeBindings bindings = {0};
    const Words items = split_at_commas(ctx, text);
    for (int i = 0; i < items.count; i++)
        VEC_PUSH(ctx, &bindings, parse_binding(ctx, items.items[i]));
    return bindings;
}

typedef struct {
    const char *argument;
    Words shapes;
} ShapeList;

typedef VEC(ShapeList) ShapeLists;

static ShapeLists parse_lists(Context *ctx, const char *text)
{
    ShapeLists lists = {0};
    const Words items = split_at_commas(ctx, text);
    for (int i = 0; i < items.count; i++) {
        const char *item = items.items[i];
        const bool goes_on = lists.count && isdigit((unsigned char)*item) && !strchr(item, '=');
        if (goes_on)
            item = format_string(ctx, "%s=%s", VEC_LAST(&lists).argument, item);
        const char *argument = parse_binding(ctx, item).argument;
        if (!goes_on)
            VEC_PUSH(ctx, &lists, (ShapeList){.argument = argument});
        VEC_PUSH(ctx, &VEC_LAST(&lists).shapes, intern(ctx, strrchr(item, '=') + 1));
    }
    return lists;
}

static ShapeChoice choice_at(Context *ctx, const ShapeLists *lists, int place)
{
    Text bindings = {.ctx = ctx};
    Text name = {.ctx = ctx};
    const char *named = NULL;
    for (const ShapeList *list = lists->items; list < lists->items + lists->count; list++) {
        const char *shape = list->shapes.items[list->shapes.count > 1 ? place : 0];
        text_printf(&bindings, "%s%s=%s", bindings.length ? "," : "", list->argument, shape);
        if (list->shapes.count == 1 || shape == named)
            continue;
        text_printf(&name, "%s%s", named ? "_" : "", shape);
        named = shape;
    }
    return (ShapeChoice){text_finish(&bindings), text_finish(&name)};
}

ShapeChoices shape_choices(Context *ctx, const char *text)
{
    ShapeChoices choices = {0};
    if (!text) {
        VEC_PUSH(ctx, &choices, (ShapeChoice){NULL, ""});
        return choices;
    }
    const ShapeLists lists = parse_lists(ctx, text);
    const ShapeList *longest = lists.items;
    for (const ShapeList *list = lists.items; list < lists.items + lists.count; list++) {
        if (list->shapes.count > 1 && longest->shapes.count > 1 &&
            list->shapes.count != longest->shapes.count)
            diag_fatal(ctx, NO_LOC,
                       "--shape: '%s' has %d shapes, but '%s' has %d; give each as many, or one",
                       longest->argument, longest->shapes.count, list->argument,
                       list->shapes.count);
        longest = list->shapes.count > longest->shapes.count ? list : longest;
    }
    for (int place = 0; place < longest->shapes.count; place++)
        VEC_PUSH(ctx, &choices, choice_at(ctx, &lists, place));
    return choices;
}
