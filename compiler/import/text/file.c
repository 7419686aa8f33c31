/* The top level of an MLIR text file. */
#include "import/text/parser.h"
#include "ir/builtin.h"

/* alias ::= `#` name `=` (location | attribute) | `!` name `=` `type`? type */
static void parse_alias_definition(Parser *p)
{
    const char *start = p->at;
    const char *name = parse_sigil_name(p, *start);
    if (map_get(&p->aliases, name))
        fail_at(p, start, "alias %s is already defined", quoted_name(p->ctx, name));
    expect(p, "=");
    Alias *alias = NEW(p->ctx, Alias);
    const Expansion begun = expansion_begin(p->reader);
    if (*start == '!') {
        accept_word(p, "type");
        alias->type = parse_type(p);
    } else if (span_is(peek_word(p), "loc")) {
        alias->origin = parse_location(p);
    } else {
        alias->attr = parse_attr(p);
    }
    alias->expansion = expansion_end(p->reader, begun, (size_t)(p->token_end - start));
    map_put(p->ctx, &p->aliases, name, alias);
}

/* file ::= (op | alias | metadata)* */
Op *read_text(Reader *reader)
{
    Parser parser = parser_create(reader, 0, reader->source->length);
    Parser *p = &parser;
    Op *module = module_create(p->ctx, loc_at(p, p->at));
    Block *top = &module->regions[0];
    while (p->at != p->end) {
        if (*p->at == '#' || *p->at == '!')
            parse_alias_definition(p);
        else if (*p->at == '{')
            parse_file_metadata(p);
        else
            parse_op(p, top);
    }
    resolve_locations(p);
    resolve_resources(p);
    return reader_top_module(module);
}
