#include "passes/entry/ports.h"

#include <stdlib.h>
#include <string.h>

#include "ir/builtin.h"
#include "support/spelling.h"
#include "support/text.h"
#include "support/words.h"

enum { MAX_DIGITS = 6 };

static const struct {
    const char *place, *noun, *attrs;
} sides[] = {
    [ARGUMENTS] = {"in", "argument", "arg_attrs"}, [RESULTS] = {"out", "result", "res_attrs"}};

static int port_count(const Op *func, Side side)
{
    return side == ARGUMENTS ? func_type(func)->input_count : func_type(func)->result_count;
}

static const char *port_name(const Op *func, Side side, int index)
{
    return side == ARGUMENTS ? func_argument_name(func, index) : func_result_name(func, index);
}

/* The 2 of "2" and of "in2". */
static int place_number(Side side, const char *word)
{
    word += has_prefix(word, sides[side].place) ? strlen(sides[side].place) : 0;
    const size_t digits = strspn(word, "0123456789");
    return digits && digits <= MAX_DIGITS && !word[digits] ? (int)strtol(word, NULL, 10) : NO_PORT;
}

int port_index(const Op *func, Side side, const char *word)
{
    const int place = place_number(side, word);
    if (place != NO_PORT && place < port_count(func, side))
        return place;
    for (int i = 0; i < port_count(func, side); i++)
        if (port_name(func, side, i) && strcmp(port_name(func, side, i), word) == 0)
            return i;
    return NO_PORT;
}

void refuse_port(Context *ctx, const Op *func, Side side, const char *option, const char *word)
{
    Suggestion suggestion = {.typed = word};
    for (int i = 0; i < port_count(func, side); i++)
        if (port_name(func, side, i))
            suggestion_offer(&suggestion, port_name(func, side, i));
    diag_fatal(ctx, func->loc, "--%s: '%s' has no %s '%s'; it has %d, numbered from 0%s", option,
               op_string(func, "sym_name"), sides[side].noun, word, port_count(func, side),
               suggestion.nearest ? format_string(ctx, "; did you mean '%s'?", suggestion.nearest)
                                  : "");
}

static void remove_port_attrs(Context *ctx, Op *func, Side side, const bool *goes)
{
    const Attr *dicts = op_attr(func, sides[side].attrs);
    if (!dicts)
        return;
    VEC(const Attr *) kept = {0};
    for (int i = 0; i < dicts->count; i++)
        if (!goes[i])
            VEC_PUSH(ctx, &kept, dicts->items[i]);
    op_set_attr(ctx, func, sides[side].attrs, attr_array(ctx, kept.count, kept.items));
}

void remove_ports(Context *ctx, Op *func, Side side, const bool *goes)
{
    Block *body = &func->regions[0];
    Value **values = side == ARGUMENTS ? body->arguments.items : op_operand_values(ctx, body->last);
    int kept = 0;
    for (int i = 0; i < port_count(func, side); i++)
        if (!goes[i])
            values[kept++] = values[i];
    if (side == ARGUMENTS) {
        body->arguments.count = kept;
        for (int i = 0; i < kept; i++)
            values[i]->index = i;
    } else {
        op_set_operands(ctx, body->last, kept, values);
    }
    remove_port_attrs(ctx, func, side, goes);
    func_update_type(ctx, func);
}

/* A word that is no range of places stands for itself. */
static Words expand_range(Context *ctx, Side side, const char *word)
{
    Words words = {0};
    const char *dots = strstr(word, "..");
    const int first =
        dots ? place_number(side, intern_bytes(ctx, word, (size_t)(dots - word))) : NO_PORT;
    if (first == NO_PORT) {
        VEC_PUSH(ctx, &words, word);
        return words;
    }
    const int last = place_number(side, dots + 2);
    if (last < first)
        diag_fatal(ctx, NO_LOC, "--state: a range of %ss goes upwards, as in %s2..%s5, not '%s'",
                   sides[side].noun, sides[side].place, sides[side].place, word);
    for (int place = first; place <= last; place++)
        VEC_PUSH(ctx, &words, format_string(ctx, "%s%d", sides[side].place, place));
    return words;
}

static void add_pairs(Context *ctx, StatePairs *pairs, const char *item)
{
    const char *equals = strchr(item, '=');
    if (!equals || equals == item || !equals[1])
        diag_fatal(ctx, NO_LOC,
                   "--state takes an argument and the result that is its next value, as in "
                   "in2=out1 or in2..in5=out1..out4, not '%s'",
                   item);
    const Words arguments =
        expand_range(ctx, ARGUMENTS, intern_bytes(ctx, item, (size_t)(equals - item)));
    const Words results = expand_range(ctx, RESULTS, equals + 1);
    if (arguments.count != results.count)
        diag_fatal(ctx, NO_LOC, "--state: '%s' names %d argument%s, but %d result%s", item,
                   arguments.count, arguments.count == 1 ? "" : "s", results.count,
                   results.count == 1 ? "" : "s");
    for (int i = 0; i < arguments.count; i++)
        VEC_PUSH(ctx, pairs, (StatePair){arguments.items[i], results.items[i]});
}

StatePairs parse_state_pairs(Context *ctx, const char *text)
{
    StatePairs pairs = {0};
    const Words items = split_at_commas(ctx, text);
    for (int i = 0; i < items.count; i++)
        add_pairs(ctx, &pairs, items.items[i]);
    return pairs;
}

/* Gives the end of the item, or NULL if it is malformed. */
static const char *parse_streamed_port(Context *ctx, const char *text, StreamedPort *port)
{
    const size_t length = strcspn(text, "=");
    if (!length || !text[length])
        return NULL;
    const char *digits = text + length + 1;
    char *end = NULL;
    port->argument = intern_bytes(ctx, text, length);
    port->axis = strtoll(digits, &end, 10);
    if (end == digits || *end != ',')
        return NULL;
    port->hop = strtoll(end + 1, &end, 10);
    return port->hop > 0 && (!*end || *end == ',') ? end : NULL;
}

StreamedPorts parse_streamed_ports(Context *ctx, const char *text)
{
    StreamedPorts ports = {0};
    do {
        StreamedPort port = {0};
        const char *end = parse_streamed_port(ctx, text, &port);
        if (!end)
            diag_fatal(ctx, NO_LOC,
                       "--stream takes an input, its axis of time and a positive number of new "
                       "frames for each call, as in in0=1,2, not '%s'",
                       text);
        VEC_PUSH(ctx, &ports, port);
        text = end;
    } while (*text++);
    return ports;
}
