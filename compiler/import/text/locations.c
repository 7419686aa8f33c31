/* Locations in MLIR text. */

#include "import/syntax.h"
#include "import/text/parser.h"

static const Origin *parse_origin(Parser *p);

static const Origin *aliased_origin(const Parser *p, const char *name, const char *at)
{
    const Alias *alias = map_get(&p->aliases, name);
    if (!alias)
        fail_at(p, at, "location %s is not defined; the file may be truncated",
                quoted_name(p->ctx, name));
    if (!alias->origin)
        fail_at(p, at, "%s is not a location", quoted_name(p->ctx, name));
    return alias->origin;
}

/* position ::= `:` line (`:` column (`to` line? `:` column)?)? */
static const char *parse_position(Parser *p)
{
    const char *start = p->at;
    for (int i = 0; i < 2 && accept(p, ":"); i++)
        parse_integer(p);
    if (accept_word(p, "to")) {
        if (*p->at != ':')
            parse_integer(p);
        expect(p, ":");
        parse_integer(p);
    }
    return text_since(p, start);
}

/* string (position | `(` origin `)`)? */
static const Origin *parse_file_or_name(Parser *p)
{
    const char *string = parse_string(p).bytes;
    if (*p->at == ':')
        return origin_file(p->ctx, string, parse_position(p));
    const Origin *child = NULL;
    if (accept(p, "(")) {
        child = parse_origin(p);
        expect(p, ")");
    }
    return origin_name(p->ctx, string, child);
}

/* `callsite` `(` origin `at` origin `)` */
static const Origin *parse_callsite(Parser *p)
{
    expect(p, "(");
    const Origin *callee = parse_origin(p);
    expect_word(p, "at");
    const Origin *caller = parse_origin(p);
    expect(p, ")");
    return origin_callsite(p->ctx, callee, caller);
}

/* `fused` (`<` attribute `>`)? `[` origin,* `]` */
static const Origin *parse_fused(Parser *p)
{
    const char *metadata = NULL;
    if (accept(p, "<")) {
        const Attr *attr = parse_attr(p);
        metadata = attr->kind == ATTR_STRING ? attr->string : NULL;
        expect(p, ">");
    }
    VEC(const Origin *) parts = {0};
    expect(p, "[");
    for (int i = 0; list_goes_on(p, i, "]"); i++)
        VEC_PUSH(p->ctx, &parts, parse_origin(p));
    return origin_fused(p->ctx, metadata, parts.count, parts.items);
}

static const Origin *parse_origin(Parser *p)
{
    const char *start = p->at;
    const Origin *origin = origin_unknown();
    reader_enter(p->reader, loc_at(p, start));
    if (*start == '#')
        origin = aliased_origin(p, parse_sigil_name(p, '#'), start);
    else if (*start == '"')
        origin = parse_file_or_name(p);
    else if (accept_word(p, "callsite"))
        origin = parse_callsite(p);
    else if (accept_word(p, "fused"))
        origin = parse_fused(p);
    else if (!accept_word(p, "unknown"))
        fail_expecting(p, "a location");
    reader_leave(p->reader);
    return origin;
}

const Origin *parse_location(Parser *p)
{
    expect_word(p, "loc");
    expect(p, "(");
    const Origin *origin = parse_origin(p);
    expect(p, ")");
    return origin;
}

static void set_origin(Op *op, const Origin *origin)
{
    if (op && origin != origin_unknown())
        op->loc.origin = origin;
}

void accept_trailing_location(Parser *p, Op *op)
{
    if (!accept_word(p, "loc"))
        return;
    expect(p, "(");
    const char *at = p->at;
    if (*at == '#')
        VEC_PUSH(p->ctx, &p->pending_locations,
                 (Pending){.name = parse_sigil_name(p, '#'), .at = at, .op = op});
    else
        set_origin(op, parse_origin(p));
    expect(p, ")");
}

void resolve_locations(Parser *p)
{
    for (int i = 0; i < p->pending_locations.count; i++) {
        const Pending *use = &p->pending_locations.items[i];
        set_origin(use->op, aliased_origin(p, use->name, use->at));
    }
}
