#include "passes/pipeline.h"

#include <string.h>

#include "passes/option.h"
#include "passes/registry.h"
#include "support/spelling.h"

#define SPACES " \t\r\n"

typedef enum { IN_NOTHING, IN_MODULE, IN_FUNCTION } Nesting;

typedef struct {
    Context *ctx;
    Pipeline *pipeline;
    Source *source;
    const char *next;
} Parser;

static const NamedPipeline *find_pipeline(const char *name)
{
    for (const NamedPipeline *const *named = named_pipelines; *named; named++)
        if (strcmp((*named)->as_pass.name, name) == 0)
            return *named;
    return NULL;
}

const Pass *pass_named(Context *ctx, Loc loc, const char *name)
{
    for (const Pass *const *pass = all_passes; *pass; pass++)
        if (strcmp((*pass)->name, name) == 0)
            return *pass;
    if (find_pipeline(name))
        return &find_pipeline(name)->as_pass;

    Suggestion suggestion = {.typed = name};
    for (const Pass *const *pass = all_passes; *pass; pass++)
        suggestion_offer(&suggestion, (*pass)->name);
    for (const NamedPipeline *const *named = named_pipelines; *named; named++)
        suggestion_offer(&suggestion, (*named)->as_pass.name);
    diag_fatal(ctx, loc,
               "'%s' does not refer to a registered pass or pass pipeline; did you mean '%s'?",
               name, suggestion.nearest);
}

/* Skips white space, too. */
static Loc here(Parser *p)
{
    p->next += strspn(p->next, SPACES);
    return (Loc){.source = p->source, .offset = (size_t)(p->next - p->source->bytes)};
}

static bool accept(Parser *p, char c)
{
    here(p);
    if (*p->next != c)
        return false;
    p->next++;
    return true;
}

static const char *take_until(Parser *p, const char *stops)
{
    const size_t length = strcspn(p->next, stops);
    p->next += length;
    return intern_bytes(p->ctx, p->next - length, length);
}

static const char *parse_name(Parser *p, const char *what)
{
    const Loc loc = here(p);
    const char *name = take_until(p, SPACES "(){},=");
    if (!*name)
        diag_fatal(p->ctx, loc, "expected the name of %s", what);
    return name;
}

/* value := bare-word | '"' text '"' | "'" text "'" | '{' text '}' */
static const char *parse_value(Parser *p)
{
    if (!*p->next || !strchr("\"'{", *p->next))
        return take_until(p, SPACES "}");
    const Loc loc = here(p);
    const char *closer = *p->next == '{' ? "}" : *p->next == '"' ? "\"" : "'";
    p->next++;
    const char *value = take_until(p, closer);
    if (!accept(p, *closer))
        diag_fatal(p->ctx, loc, "this value has no closing %s", closer);
    return value;
}

static int find_option(Context *ctx, Loc loc, const Pass *pass, const char *name)
{
    const int index = option_index(pass->options, name);
    if (index >= 0)
        return index;
    Suggestion suggestion = {.typed = name};
    for (int i = 0; i < option_count(pass->options); i++)
        suggestion_offer(&suggestion, pass->options[i].name);
    if (!suggestion.nearest)
        diag_fatal(ctx, loc, "no such option '%s': '%s' takes no options", name, pass->name);
    diag_fatal(ctx, loc, "no such option '%s' of '%s'; did you mean '%s'?", name, pass->name,
               suggestion.nearest);
}

/* options := ['{' (name ['=' value])* '}'] */
static const char **parse_options(Parser *p, const Pass *pass)
{
    const char **values = NEW_ARRAY(p->ctx, const char *, option_count(pass->options));
    const Loc opening = here(p);
    if (!accept(p, '{'))
        return values;
    while (!accept(p, '}')) {
        if (!*p->next)
            diag_fatal(p->ctx, opening, "missing closing '}' after the options of '%s'",
                       pass->name);
        Loc loc = here(p);
        const int index = find_option(p->ctx, loc, pass, parse_name(p, "an option"));
        const char *value = NULL;
        if (accept(p, '=')) {
            loc.offset = (size_t)(p->next - p->source->bytes);
            value = parse_value(p);
        }
        value = option_check(p->ctx, loc, &pass->options[index], value);
        if (pass->options[index].kind == OPTION_LIST && values[index])
            value = format_string(p->ctx, "%s,%s", values[index], value);
        values[index] = value;
    }
    return values;
}

static void parse_pass(Parser *p, Loc loc, const char *name, Nesting nesting)
{
    const Pass *pass = pass_named(p->ctx, loc, name);
    if (nesting == IN_FUNCTION && pass->anchor == ANCHOR_MODULE)
        diag_fatal(p->ctx, loc, "'%s' runs on a 'builtin.module'; move it out of 'func.func(...)'",
                   name);
    const char **values = parse_options(p, pass);
    const NamedPipeline *named = find_pipeline(name);
    if (named) {
        const int first = p->pipeline->steps.count;
        named->expand(p->pipeline, &(PassRun){.ctx = p->ctx, .pass = pass, .values = values});
        for (int i = first; i < p->pipeline->steps.count; i++) {
            p->pipeline->steps.items[i].is_from_named = true;
            p->pipeline->steps.items[i].is_inner |= i < p->pipeline->steps.count - 1;
        }
        return;
    }
    const bool per_function = nesting == IN_FUNCTION || pass->anchor == ANCHOR_FUNCTION;
    VEC_PUSH(p->ctx, &p->pipeline->steps,
             (Step){.pass = pass, .values = values, .per_function = per_function});
}

static Nesting enter_anchor(Parser *p, Loc loc, const char *name, Nesting outer)
{
    const bool is_any = strcmp(name, "any") == 0;
    Nesting inner = IN_FUNCTION;
    if (strcmp(name, "builtin.module") == 0 || (is_any && outer == IN_NOTHING))
        inner = IN_MODULE;
    else if (strcmp(name, "func.func") != 0 && !is_any)
        diag_fatal(p->ctx, loc,
                   "unknown anchor '%s'; passes run on 'builtin.module' or 'func.func'", name);
    if (inner <= outer)
        diag_fatal(p->ctx, loc, "'%s' cannot be nested here", name);
    return inner;
}

/* list := [element (',' element)*]
 * element := anchor '(' list ')' | name options */
static void parse_list(Parser *p, Nesting nesting)
{
    here(p);
    if (!*p->next || *p->next == ')')
        return;
    do {
        const Loc loc = here(p);
        const char *name = parse_name(p, "a pass");
        if (!accept(p, '(')) {
            parse_pass(p, loc, name, nesting);
            continue;
        }
        parse_list(p, enter_anchor(p, loc, name, nesting));
        if (!accept(p, ')'))
            diag_fatal(p->ctx, here(p), "expected ',' or the ')' that closes '%s('", name);
    } while (accept(p, ','));
}

void pipeline_append(Pipeline *pipeline, const char *text)
{
    Source source = {.name = "<pipeline>", .bytes = text, .length = strlen(text)};
    Parser p = {.ctx = pipeline->ctx, .pipeline = pipeline, .source = &source, .next = text};
    parse_list(&p, IN_NOTHING);
    const Loc end = here(&p);
    if (*p.next)
        diag_fatal(p.ctx, end, "expected ',' or the end of the pipeline");
}

void pipeline_set_option(Pipeline *pipeline, const char *name, const char *value)
{
    if (!value)
        return;
    const Step *step = &VEC_LAST(&pipeline->steps);
    const int index = find_option(pipeline->ctx, NO_LOC, step->pass, name);
    step->values[index] = option_check(pipeline->ctx, NO_LOC, &step->pass->options[index], value);
}

static void print_step(Text *out, const Step *step)
{
    char separator = '{';
    text_puts(out, step->pass->name);
    for (int i = 0; i < option_count(step->pass->options); i++) {
        const char *value = step->values[i];
        if (!value)
            continue;
        const bool is_bare = *value && !strpbrk(value, SPACES "{}\"'");
        const char *quote = is_bare ? "" : strchr(value, '"') ? "'" : "\"";
        text_printf(out, "%c%s=%s%s%s", separator, step->pass->options[i].name, quote, value,
                    quote);
        separator = ' ';
    }
    if (separator == ' ')
        text_putc(out, '}');
}

void pipeline_print(Text *out, const Pipeline *pipeline)
{
    const Step *steps = pipeline->steps.items;
    text_puts(out, "builtin.module(");
    for (int i = 0; i < pipeline->steps.count; i++) {
        if (i > 0)
            text_putc(out, ',');
        if (steps[i].per_function && (i == 0 || !steps[i - 1].per_function))
            text_puts(out, "func.func(");
        print_step(out, &steps[i]);
        if (steps[i].per_function && (i + 1 == pipeline->steps.count || !steps[i + 1].per_function))
            text_putc(out, ')');
    }
    text_putc(out, ')');
}
