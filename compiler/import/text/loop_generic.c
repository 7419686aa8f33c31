/* The custom form of loop.generic. */
#include <string.h>

#include "import/text/loop_ir.h"
#include "import/upgrade/loop_ir.h"

/* Inputs, results and accumulators are named by their positions. */
static const char *expect_numbered(Parser *p, const char *prefix, int number)
{
    const char *name = intern(p->ctx, format_string(p->ctx, "%s%d", prefix, number));
    expect_word(p, name);
    return name;
}

static int parse_numbered(Parser *p, const char *prefix, int count)
{
    const Span word = peek_word(p);
    const size_t length = strlen(prefix);
    int64_t number = word.length > length && memcmp(word.bytes, prefix, length) == 0 ? 0 : count;
    for (size_t i = length; i < word.length && number < count; i++)
        number = is_digit(word.bytes[i]) ? 10 * number + word.bytes[i] - '0' : count;
    if (number >= count)
        fail_expecting(
            p, format_string(p->ctx, "one of the %d names that start at '%s0'", count, prefix));
    parse_word(p);
    return (int)number;
}

static const Type *parse_array_type(Parser *p)
{
    expect(p, ":");
    const char *at = p->at;
    const Type *type = parse_type(p);
    if ((type->kind != TYPE_TENSOR && type->kind != TYPE_BUFFER) || type->elem == ELEM_NONE)
        fail_at(p, at, "expected a tensor or a memref of numbers");
    return type;
}

/* ins ::= `ins(` (name `=` operand `:` type),* `)` */
static void parse_ins(BodyParser *b, Generic *g, OpState *state)
{
    Parser *p = b->p;
    expect_word(p, "ins");
    expect(p, "(");
    for (int i = 0; list_goes_on(p, i, ")"); i++) {
        const char *at = p->at;
        if (i == MAX_INPUTS)
            fail_at(p, at, "a generic has more than the limit of %d inputs", MAX_INPUTS);
        define_name(b, at, expect_numbered(p, "in", i), (Meaning){.slot = i});
        expect(p, "=");
        VEC_PUSH(p->ctx, &state->operands, parse_operand(p));
        const Type *type = parse_array_type(p);
        check_operand_types(p, state, i, 1, &type);
        VEC_PUSH(p->ctx, &g->inputs, VEC_LAST(&state->operands).value);
    }
}

/* outs ::= `outs(` (name (`=` input)? `:` type),* `)` */
static void parse_outs(Parser *p, Generic *g, OpState *state)
{
    expect_word(p, "outs");
    expect(p, "(");
    for (int i = 0; list_goes_on(p, i, ")"); i++) {
        expect_numbered(p, "out", i);
        const int destination =
            accept(p, "=") ? parse_numbered(p, "in", g->inputs.count) : NO_DESTINATION;
        const Type *type = parse_array_type(p);
        VEC_PUSH(p->ctx, &g->results, (Result){type, destination});
        if (type->kind == TYPE_TENSOR)
            VEC_PUSH(p->ctx, &state->result_types, type);
    }
}

/* axis ::= (`parallel` | `reduction`) name `in` extent fields? */
static bool accept_axis(BodyParser *b, Generic *g)
{
    Parser *p = b->p;
    Axis axis = {.is_reduction = accept_word(p, "reduction")};
    if (!axis.is_reduction && !accept_word(p, "parallel"))
        return false;
    if (memchr(p->at, '$', peek_word(p).length))
        fail_expecting(p, "a name without '$'");
    const char *at = p->at;
    const char *name = parse_word(p);
    add_axis_name(b, at, name);
    axis.name = intern_bytes(p->ctx, name, strcspn(name, "."));
    expect_word(p, "in");
    axis.extent = parse_size(p, 2);
    axis = implied_axis(g, &axis, g->axes.count);
    accept_fields(p, axis_fields, &axis);
    VEC_PUSH(p->ctx, &g->axes, axis);
    return true;
}

static void parse_let(BodyParser *b)
{
    const char *at = b->p->at;
    const char *name = parse_word(b->p);
    expect(b->p, "=");
    define_name(b, at, name, (Meaning){.expr = parse_expr(b)});
}

static void parse_init(BodyParser *b, Generic *g)
{
    const char *at = b->p->at;
    const char *name = expect_numbered(b->p, "acc", g->accumulators.count);
    expect(b->p, "=");
    define_name(b, at, name, (Meaning){.expr = generic_accumulator(g, parse_expr(b))});
}

static void parse_step(BodyParser *b, const Generic *g)
{
    const char *at = b->p->at;
    const int number = parse_numbered(b->p, "acc", g->accumulators.count);
    Accumulator *accumulator = &g->accumulators.items[number];
    if (accumulator->step)
        fail_at(b->p, at, "the accumulator already has a step");
    expect(b->p, "=");
    accumulator->step = parse_typed_expr(b, accumulator->init->type);
}

static void parse_shortcut(BodyParser *b, const Generic *g)
{
    Accumulator *accumulator =
        &g->accumulators.items[parse_numbered(b->p, "acc", g->accumulators.count)];
    accept_fields(b->p, shortcut_fields, accumulator);
    expect(b->p, "=");
    accumulator->shortcut = parse_typed_expr(b, accumulator->init->type);
}

static void parse_store(BodyParser *b, Generic *g)
{
    Store store = {.result = parse_numbered(b->p, "out", g->results.count)};
    store.offset = parse_offset(b, g->results.items[store.result].type, &store.scatter);
    accept_fields(b->p, store_fields, &store);
    expect(b->p, "=");
    store.value = parse_typed_expr(b, compute_type(g->results.items[store.result].type->elem));
    VEC_PUSH(b->p->ctx, &g->stores, store);
}

/* statement ::= (`let` | `init` | `step`) name `=` expr | `shortcut` name fields? `=` expr
 *             | `store` name offset fields? `=` expr */
static void parse_statement(BodyParser *b, Generic *g)
{
    if (accept_word(b->p, "let"))
        parse_let(b);
    else if (accept_word(b->p, "init"))
        parse_init(b, g);
    else if (accept_word(b->p, "step"))
        parse_step(b, g);
    else if (accept_word(b->p, "shortcut"))
        parse_shortcut(b, g);
    else if (accept_word(b->p, "store"))
        parse_store(b, g);
    else
        fail_expecting(b->p, "'let', 'init', 'step', 'shortcut', 'store' or '}'");
}

/* generic ::= name fields? dict? ins outs `{` axis* statement* `}` */
void parse_generic_op(Parser *p, OpState *state)
{
    ReadGeneric *read = NEW(p->ctx, ReadGeneric);
    Generic *g = &read->generic;
    const char *name = parse_c_name(p);
    *g = generic_start(p->ctx, name, name);
    BodyParser b = {.p = p, .body.generic = g};
    accept_fields(p, read_generic_fields, read);
    accept_attr_dict(p, state);
    parse_ins(&b, g, state);
    parse_outs(p, g, state);
    expect(p, "{");
    while (accept_axis(&b, g))
        continue;
    while (!accept(p, "}"))
        parse_statement(&b, g);
    for (int i = 0; i < g->accumulators.count; i++)
        if (!g->accumulators.items[i].step)
            fail_at(p, state->at, "'loop.generic' op has no step for acc%d", i);
    map_clear(p->ctx, &b.meanings);
    g->inputs.count = 0;
    state->properties = g;
}
