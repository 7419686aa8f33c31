#include "loops/schedule_file.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "loops/analysis/access.h"

#define MAGIC "tosa2c-schedule"
#define BLANKS " \t"
#define LINE_ENDS "\r\n"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
enum { FORMAT_VERSION = 1 };

typedef struct {
    Context *ctx;
    int count;
} Numbering;

static void number_layer(Op *op, void *user)
{
    Numbering *numbering = user;
    if (!generic_properties(op) || generic_properties(op)->layer == ++numbering->count)
        return;
    Generic *g = COPY_ARRAY(numbering->ctx, Generic, op->properties, 1);
    g->layer = numbering->count;
    op->properties = g;
}

void number_layers(Context *ctx, Op *root)
{
    op_walk(root, number_layer, &(Numbering){.ctx = ctx});
}

static int compare_number(const void *number, const void *layer)
{
    return *(const int *)number - ((const LayerEntry *)layer)->number;
}

LayerEntry *find_layer(const ScheduleFile *plan, int number)
{
    if (!plan || !plan->layers.count)
        return NULL;
    return bsearch(&number, plan->layers.items, (size_t)plan->layers.count, sizeof(LayerEntry),
                   compare_number);
}

const char *layer_shape(const Generic *g)
{
    Text text = {.ctx = g->ctx};
    for (int a = 0; a < g->axes.count; a++)
        text_printf(&text, "%" PRId64 "x", g->axes.items[a].extent);
    text_puts(&text, elem_name(g->results.items[0].type->elem));
    return text_finish(&text);
}

static void add_tensor(Text *text, const char *separator, const Type *type)
{
    text_puts(text, text->length ? separator : "");
    for (int d = 0; d < type->rank; d++)
        text_printf(text, "%" PRId64 "x", type->dims[d]);
    text_puts(text, elem_name(type->elem));
}

const char *layer_tensors(const Generic *g)
{
    Text text = {.ctx = g->ctx};
    for (int slot = 0; slot < g->inputs.count; slot++)
        if (!generic_updates(g, slot) && !value_constant(g->inputs.items[slot]))
            add_tensor(&text, ", ", g->inputs.items[slot]->type);
    for (int i = 0; i < g->results.count; i++) {
        const Result *result = &g->results.items[i];
        add_tensor(&text, i ? ", " : " -> ",
                   result->destination == NO_DESTINATION
                       ? result->type
                       : g->inputs.items[result->destination]->type);
    }
    return text_finish(&text);
}

typedef struct {
    Context *ctx;
    Source *source;
    const char *next;
    ScheduleFile *plan;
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
    layer.number = take_number(p, p->plan->layers.count ? VEC_LAST(&p->plan->layers).number : 0);
    layer.name = take_word(p, "the layer's name");
    layer.shape = take_word(p, "the layer's shape");
    layer.strategy = take_word(p, "a strategy");
    VEC_PUSH(p->ctx, &p->plan->layers, layer);
}

/* 'nest' NUMBER LOOPS */
static void parse_nest(Parser *p, Loc loc)
{
    if (!p->plan->layers.count)
        diag_fatal(p->ctx, loc, "a nest must follow its layer");
    LayerEntry *layer = &VEC_LAST(&p->plan->layers);
    NestEntry nest = {.number =
                          take_number(p, layer->nests.count ? VEC_LAST(&layer->nests).number : 0)};
    nest.loc = here(p);
    nest.loops = take(p, LINE_ENDS "#", "the nest's loops");
    VEC_PUSH(p->ctx, &layer->nests, nest);
}

static void parse_line(Parser *p)
{
    ScheduleFile *plan = p->plan;
    const Loc loc = here(p);
    const char *word = take_word(p, "a keyword");
    if (strcmp(word, "layer") == 0) {
        parse_layer(p, loc);
    } else if (strcmp(word, "nest") == 0) {
        parse_nest(p, loc);
    } else if (strcmp(word, "target") == 0) {
        plan->target_loc = here(p);
        plan->target = take_word(p, "a target");
    } else if (strcmp(word, "strategy") == 0) {
        plan->strategy_loc = here(p);
        plan->strategy = take_word(p, "a strategy");
    } else if (strcmp(word, "layers") == 0) {
        plan->count_loc = here(p);
        plan->layer_count = take_number(p, 0);
    } else {
        diag_fatal(p->ctx, loc,
                   "expected 'target', 'strategy', 'layers', 'layer' or 'nest', found %s",
                   quoted_name(p->ctx, word));
    }
    const Loc end = here(p);
    if (!strchr(LINE_ENDS "#", *p->next))
        diag_fatal(p->ctx, end, "expected the end of the line");
}

ScheduleFile *schedule_file_parse(Context *ctx, Source *source)
{
    Parser p = {ctx, source, source->bytes, NEW(ctx, ScheduleFile)};
    if (strncmp(p.next, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        p.next += strlen(BYTE_ORDER_MARK);
    skip_empty_lines(&p);
    const Loc start = here(&p);
    if (strncmp(p.next, MAGIC, strlen(MAGIC)) != 0)
        diag_fatal(ctx, start, "a schedule starts with '" MAGIC " %d'; 'tosa2c tune' writes one",
                   FORMAT_VERSION);
    p.next += strlen(MAGIC);
    const int version = take_number(&p, 0);
    if (version != FORMAT_VERSION)
        diag_fatal(ctx, start, "this schedule has version %d; this tosa2c reads version %d",
                   version, FORMAT_VERSION);
    while (skip_empty_lines(&p))
        parse_line(&p);
    return p.plan;
}

static void print_nest(Text *out, const NestEntry *nest)
{
    text_printf(out, "  nest %d %s", nest->number, nest->loops);
    for (int a = 0; nest->generic && a < nest->generic->axes.count; a++) {
        const Axis *axis = &nest->generic->axes.items[a];
        text_printf(out, "%s%s%s %" PRId64, a ? ", " : "  # ", axis->is_reduction ? "sum " : "",
                    axis->name, axis->extent);
    }
    text_putc(out, '\n');
}

void schedule_file_print(Text *out, const ScheduleFile *plan)
{
    text_printf(out, MAGIC " %d\ntarget %s\nstrategy %s\n", FORMAT_VERSION, plan->target,
                plan->strategy);
    if (plan->layer_count)
        text_printf(out, "layers %d\n", plan->layer_count);
    for (int i = 0; i < plan->layers.count; i++) {
        const LayerEntry *layer = &plan->layers.items[i];
        const int line = loc_line(out->ctx, layer->loc);
        text_printf(out, "\nlayer %d %s %s %s", layer->number, layer->name, layer->shape,
                    layer->strategy);
        if (line)
            text_printf(out, "  # line %d of the model", line);
        text_putc(out, '\n');
        for (int n = 0; n < layer->nests.count; n++)
            if (*layer->nests.items[n].loops)
                print_nest(out, &layer->nests.items[n]);
    }
}
