#include "loops/schedule_file.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "loops/layout.h"
#include "support/saved_text.h"

#define MAGIC "tosa2c-schedule"
#define BLANKS " \t"
#define LINE_ENDS "\r\n"
enum { FORMAT_VERSION = 2 };

static int compare_number(const void *number, const void *layer)
{
    return *(const int *)number - ((const LayerEntry *)layer)->number;
}

LayerEntry *find_layer(const ScheduleFile *file, int number)
{
    if (!file || !file->layers.count)
        return NULL;
    return bsearch(&number, file->layers.items, (size_t)file->layers.count, sizeof(LayerEntry),
                   compare_number);
}

typedef struct {
    Context *ctx;
    Source *source;
    const char *next;
    ScheduleFile *file;
} Parser;

static Loc here(Parser *p)
{
    p->next += strspn(p->next, BLANKS);
    return (Loc){.source = p->source, .offset = (size_t)(p->next - p->source->bytes)};
}

static const char *take(Parser *p, const char *stops, const char *what)
{
    const Loc loc = here(p);
    const size_t length = strcspn(p->next, stops);
    if (!length)
        diag_fatal(p->ctx, loc, "expected %s", what);
    p->next += length;
    return intern_bytes(p->ctx, p->next - length, length);
}

static const char *take_word(Parser *p, const char *what)
{
    return take(p, BLANKS LINE_ENDS "#", what);
}

static int take_number(Parser *p, int above)
{
    const Loc loc = here(p);
    char *end = NULL;
    const long number = strtol(take_word(p, "a number"), &end, 10);
    if (*end || number <= above || number > INT_MAX)
        diag_fatal(p->ctx, loc, "expected a number above %d", above);
    return (int)number;
}

/* Moves to the next word; false at the end of the file. */
static bool skip_empty_lines(Parser *p)
{
    for (here(p); strspn(p->next, LINE_ENDS "#"); here(p))
        p->next += *p->next == '#' ? strcspn(p->next, LINE_ENDS) : 1;
    const bool at_end = p->next == p->source->bytes + p->source->length;
    if (!at_end && !*p->next)
        diag_fatal(p->ctx, here(p), "a schedule is UTF-8 text, but here is a zero byte");
    return !at_end;
}

/* 'layer' NUMBER NAME SHAPE STRATEGY */
static void parse_layer(Parser *p, Loc loc)
{
    LayerEntry layer = {.loc = loc};
    layer.number = take_number(p, p->file->layers.count ? VEC_LAST(&p->file->layers).number : 0);
    layer.name = take_word(p, "the layer's name");
    layer.shape = take_word(p, "the layer's shape");
    layer.strategy = take_word(p, "a strategy");
    VEC_PUSH(p->ctx, &p->file->layers, layer);
}

/* 'nest' NUMBER LOOPS */
static void parse_nest(Parser *p, Loc loc)
{
    if (!p->file->layers.count)
        diag_fatal(p->ctx, loc, "a nest must follow its layer");
    LayerEntry *layer = &VEC_LAST(&p->file->layers);
    NestEntry nest = {.number =
                          take_number(p, layer->nests.count ? VEC_LAST(&layer->nests).number : 0)};
    nest.loc = here(p);
    nest.loops = take(p, LINE_ENDS "#", "the nest's loops");
    const char *comment = "# ";
    if (p->file->version == 1 && strncmp(p->next, comment, strlen(comment)) == 0) {
        p->next += strlen(comment);
        const size_t length = strcspn(p->next, LINE_ENDS);
        nest.axes = intern_bytes(p->ctx, p->next, length);
        p->next += length;
    }
    VEC_PUSH(p->ctx, &layer->nests, nest);
}

/* 'plan' NAME WISHES */
static void parse_plan(Parser *p, Loc loc)
{
    if (!p->file->layers.count)
        diag_fatal(p->ctx, loc, "a plan must follow its layer");
    PlanEntry plan = {.name = take_word(p, "the contraction's name")};
    plan.loc = here(p);
    plan.text = take(p, LINE_ENDS "#", "a choice, such as 'weights=i8'");
    VEC_PUSH(p->ctx, &VEC_LAST(&p->file->layers).plans, plan);
}

static void parse_line(Parser *p)
{
    ScheduleFile *file = p->file;
    const Loc loc = here(p);
    const char *word = take_word(p, "a keyword");
    if (strcmp(word, "layer") == 0) {
        parse_layer(p, loc);
    } else if (strcmp(word, "nest") == 0) {
        parse_nest(p, loc);
    } else if (strcmp(word, "plan") == 0) {
        parse_plan(p, loc);
    } else if (strcmp(word, "target") == 0) {
        file->target_loc = here(p);
        file->target = take_word(p, "a target");
    } else if (strcmp(word, "strategy") == 0) {
        file->strategy_loc = here(p);
        file->strategy = take_word(p, "a strategy");
    } else if (strcmp(word, "layers") == 0) {
        file->count_loc = here(p);
        file->layer_count = take_number(p, 0);
    } else {
        diag_fatal(p->ctx, loc,
                   "expected 'target', 'strategy', 'layers', 'layer', 'plan' or 'nest', found %s",
                   quoted_name(p->ctx, word));
    }
    const Loc end = here(p);
    if (!strchr(LINE_ENDS "#", *p->next))
        diag_fatal(p->ctx, end, "expected the end of the line");
}

/* Outside comments they would become part of a word, and the error would be about that word. */
static void refuse_stray_characters(Parser p)
{
    for (; *p.next; p.next += *p.next == '#' ? strcspn(p.next, LINE_ENDS) : 1)
        if (stray_character_advice(p.next))
            diag_fatal(p.ctx, here(&p), "%s", stray_character_advice(p.next));
}

ScheduleFile *schedule_file_parse(Context *ctx, Source *source)
{
    Parser p = {ctx, source, after_byte_order_mark(source->bytes), NEW(ctx, ScheduleFile)};
    refuse_stray_characters(p);
    skip_empty_lines(&p);
    const Loc start = here(&p);
    if (strncmp(p.next, MAGIC, strlen(MAGIC)) != 0)
        diag_fatal(ctx, start, "a schedule starts with '" MAGIC " %d'; 'tosa2c tune' writes one",
                   FORMAT_VERSION);
    p.next += strlen(MAGIC);
    p.file->version = take_number(&p, 0);
    if (p.file->version > FORMAT_VERSION)
        diag_fatal(ctx, start, "this schedule has version %d; this tosa2c reads versions 1 to %d",
                   p.file->version, FORMAT_VERSION);
    while (skip_empty_lines(&p))
        parse_line(&p);
    return p.file;
}

const LayerEntry *first_timed_with(const ScheduleFile *record, const LayerEntry *last)
{
    while (last > record->layers.items && last[-1].is_timed_with_next)
        last--;
    return last;
}

const char *nest_axes(const Generic *g)
{
    Text text = {.ctx = g->ctx};
    for (int a = 0; a < g->axes.count; a++) {
        const Axis *axis = &g->axes.items[a];
        text_printf(&text, "%s%s%s %" PRId64, a ? ", " : "", axis->is_reduction ? "sum " : "",
                    axis->name, axis->extent);
    }
    return text_finish(&text);
}

static void print_nest(Text *out, const NestEntry *nest)
{
    text_printf(out, "  nest %d %s", nest->number, nest->loops);
    if (nest->generic)
        text_printf(out, "  # %s", nest_axes(nest->generic));
    text_putc(out, '\n');
}

void schedule_file_print(Text *out, const ScheduleFile *file)
{
    text_printf(out, MAGIC " %d\ntarget %s\nstrategy %s\n", FORMAT_VERSION, file->target,
                file->strategy);
    if (file->layer_count)
        text_printf(out, "layers %d\n", file->layer_count);
    for (int i = 0; i < file->layers.count; i++) {
        const LayerEntry *layer = &file->layers.items[i];
        const int line = loc_line(out->ctx, layer->loc);
        text_printf(out, "\nlayer %d %s %s %s", layer->number, layer->name, layer->shape,
                    layer->strategy);
        if (line)
            text_printf(out, "  # line %d of the model", line);
        text_putc(out, '\n');
        for (int n = 0; n < layer->plans.count; n++)
            text_printf(out, "  plan %s %s\n", layer->plans.items[n].name,
                        layer->plans.items[n].text);
        for (int n = 0; n < layer->nests.count; n++)
            if (*layer->nests.items[n].loops)
                print_nest(out, &layer->nests.items[n]);
    }
}
