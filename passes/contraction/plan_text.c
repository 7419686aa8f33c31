#include "passes/contraction/plan_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "passes/schedule/loop_text.h"
#include "support/text.h"

#define BLANKS " \t"

static int64_t parse_count(Context *ctx, const char *value, Loc loc)
{
    enum { MOST = 64 };
    char *end = NULL;
    const long count = strtol(value, &end, 10);
    if (*end || count < 1 || count > MOST)
        diag_fatal(ctx, loc, "expected a number from 1 to %d", MOST);
    return count == 1 ? 0 : count;
}

static const Instruction *parse_instruction(Context *ctx, const Target *target, const char *name,
                                            Loc loc)
{
    const Instruction *instruction = instruction_named(target, name);
    if (instruction)
        return instruction;
    Text names = {.ctx = ctx};
    for (const Instruction *const *known = target->instructions; *known; known++)
        text_printf(&names, "%s ", (*known)->name);
    diag_fatal(ctx, loc, "expected an instruction of %s, which has: %s%s", target->name,
               text_string(&names), plain_mac.name);
}

static int parse_lanes(const Generic *g, const char *name, Loc loc)
{
    for (int a = 0; a < g->axes.count; a++)
        if (!g->axes.items[a].is_reduction && strcmp(axis_label(g, a), name) == 0)
            return a;
    if (strcmp(name, "none") != 0)
        diag_fatal(g->ctx, loc, "expected a parallel axis of this contraction, or 'none'");
    return NO_AXIS;
}

static void parse_wish(const Generic *g, const Target *target, const char *key, const char *value,
                       Loc loc, Wishes *wishes)
{
    Context *ctx = g->ctx;
    if (strcmp(key, "instruction") == 0) {
        wishes->instruction = parse_instruction(ctx, target, value, loc);
    } else if (strcmp(key, "weights") == 0) {
        wishes->weights = elem_from_name(value, strlen(value));
        if (!wishes->weights)
            diag_fatal(ctx, loc, "expected an element type, such as i8");
    } else if (strcmp(key, "lanes") == 0) {
        wishes->lane_axis = parse_lanes(g, value, loc);
    } else if (strcmp(key, "pixels") == 0) {
        wishes->pixels = parse_count(ctx, value, loc);
    } else if (strcmp(key, "partial_sums") == 0) {
        wishes->partial_sums = parse_count(ctx, value, loc);
    } else {
        diag_fatal(ctx, loc,
                   "expected 'instruction=', 'weights=', 'lanes=', 'pixels=' or 'partial_sums='");
    }
}

Wishes wishes_from_text(const Generic *g, const Target *target, const char *text, Loc loc)
{
    Wishes wishes = NO_WISHES;
    wishes.loc = loc;
    Map given = {0};
    while (*text) {
        const size_t length = strcspn(text, BLANKS);
        const size_t key_length = strcspn(text, BLANKS "=");
        const size_t value_start = key_length + (key_length < length);
        const char *key = intern_bytes(g->ctx, text, key_length);
        if (map_get(&given, key))
            diag_fatal(g->ctx, loc, "'%s' is given twice", key);
        map_put(g->ctx, &given, key, key);
        parse_wish(g, target, key, intern_bytes(g->ctx, text + value_start, length - value_start),
                   loc, &wishes);
        const size_t taken = length + strspn(text + length, BLANKS);
        text += taken;
        loc.offset += taken;
    }
    map_clear(g->ctx, &given);
    return wishes;
}

const char *plan_to_text(const Generic *g)
{
    const ContractionPlan *plan = &g->plan;
    const int axis = plan->is_scalar ? NO_AXIS : generic_marked_axis(g, MARK_LANE);
    Text text = {.ctx = g->ctx};
    text_printf(&text, "instruction=%s", plan->instruction);
    if (plan->b.storage)
        text_printf(&text, " weights=%s", elem_name(plan->b.storage));
    if (plan->partial_sums)
        text_printf(&text, " partial_sums=%" PRId64, plan->partial_sums);
    else
        text_printf(&text, " lanes=%s", axis == NO_AXIS ? "none" : axis_label(g, axis));
    if (plan->pixels)
        text_printf(&text, " pixels=%" PRId64, plan->pixels);
    return text_finish(&text);
}
