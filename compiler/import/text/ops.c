/* Ops, regions and the names of values in MLIR text. */
#include <inttypes.h>
#include <string.h>

#include "import/text/parser.h"
#include "ir/builtin.h"
#include "ir/print.h"
#include "onnx/ops.h"
#include "tflite/ops.h"

/* `%name` stands for `count` consecutive values. */
typedef struct Binding {
    const char *name;
    const char *at;
    int64_t count;
    Value *values;
    int position; /* in the parser's scope */
    struct Binding *shadowed;
} Binding;

typedef VEC(Binding *) BindingList;

static Binding *binding_of(const Parser *p, const char *name)
{
    const int64_t number = value_number(p, name, strlen(name));
    if (number < 0)
        return map_get(&p->bindings, name);
    return p->numbered_bindings ? p->numbered_bindings[number] : NULL;
}

static void set_binding(Parser *p, const char *name, Binding *binding)
{
    const int64_t number = value_number(p, name, strlen(name));
    if (number < 0) {
        map_put(p->ctx, &p->bindings, name, binding);
        return;
    }
    if (!p->numbered_bindings)
        p->numbered_bindings = NEW_ARRAY(p->ctx, Binding *, numbered_value_limit(p));
    p->numbered_bindings[number] = binding;
}

static const Binding *visible_binding(const Parser *p, const char *name)
{
    const Binding *binding = binding_of(p, name);
    return binding && binding->position >= p->first_visible ? binding : NULL;
}

static void bind(Parser *p, Binding *binding)
{
    const Binding *earlier = visible_binding(p, binding->name);
    if (earlier)
        fail_at(p, binding->at, "%s is already defined on line %d",
                quoted_name(p->ctx, binding->name), loc_line(p->ctx, loc_at(p, earlier->at)));
    binding->position = p->scope.count;
    binding->shadowed = binding_of(p, binding->name);
    set_binding(p, binding->name, binding);
    VEC_PUSH(p->ctx, &p->scope, binding);
}

/* operand ::= `%` name (`#` index)? */
Operand parse_operand(Parser *p)
{
    const char *at = p->at;
    const char *name = parse_sigil_name(p, '%');
    const int64_t index = p->at == p->token_end && accept(p, "#") ? parse_integer(p) : 0;
    const Binding *binding = visible_binding(p, name);
    if (!binding && p->in_bare_cond_if && has_prefix(name, "%arg"))
        fail_at(p, at,
                "%s is not defined: LLVM 19 to 21 print 'tosa.cond_if' without its operands, and "
                "they cannot be recovered; export the model as bytecode, or with "
                "--mlir-print-op-generic",
                quoted_name(p->ctx, name));
    if (!binding)
        fail_at(p, at, "%s is not defined before this use", quoted_name(p->ctx, name));
    if (index < 0 || index >= binding->count)
        fail_at(p, at, "%s names %" PRId64 " values, so it has no #%" PRId64,
                quoted_name(p->ctx, name), binding->count, index);
    return (Operand){&binding->values[index], name, at};
}

bool operand_is_next(const Parser *p)
{
    Parser ahead = *p;
    return *p->at == '%' && visible_binding(p, parse_sigil_name(&ahead, '%'));
}

void accept_operands(Parser *p, OpState *state)
{
    for (bool more = *p->at == '%'; more; more = accept(p, ","))
        VEC_PUSH(p->ctx, &state->operands, parse_operand(p));
}

void resolve_unstated_type(const Parser *p, Value *value, const Type *type)
{
    if (value->type != type && value->type == unstated_type(p))
        value->type = type;
}

void check_operand_types(const Parser *p, const OpState *state, int first, int count,
                         const Type *const *types)
{
    if (state->operands.count - first != count)
        fail_at(p, state->at, "'%s' op has %d operands, but types for %d", state->def->name,
                state->operands.count, first + count);
    for (int i = 0; i < count; i++) {
        const Operand *operand = &state->operands.items[first + i];
        resolve_unstated_type(p, operand->value, types[i]);
        if (operand->value->type != types[i])
            fail_at(p, operand->at, "'%s' op uses %s as %s, but it is defined as %s",
                    state->def->name, quoted_name(p->ctx, operand->name),
                    type_string(p->ctx, types[i]), type_string(p->ctx, operand->value->type));
    }
}

void parse_signature(Parser *p, OpState *state)
{
    expect(p, ":");
    const Type *type = parse_function_type(p);
    check_operand_types(p, state, 0, type->input_count, type->inputs);
    for (int i = 0; i < type->result_count; i++)
        VEC_PUSH(p->ctx, &state->result_types, type->results[i]);
}

void accept_attr_dict(Parser *p, OpState *state)
{
    if (p->at[0] == '{' && p->at[1] != '-')
        parse_attr_entries(p, &state->attrs);
}

/* properties ::= `<` (dict | entry,*) `>` */
void accept_properties(Parser *p, OpState *state)
{
    if (!accept(p, "<"))
        return;
    if (*p->at != '{') {
        parse_entries(p, &state->attrs, ">");
        return;
    }
    parse_attr_entries(p, &state->attrs);
    expect(p, ">");
}

void add_attr(const Parser *p, OpState *state, const char *name, const Attr *value)
{
    VEC_PUSH(p->ctx, &state->attrs, (NamedAttr){name, value});
}

static void bind_argument(Parser *p, Block *block, Argument argument)
{
    Binding *binding = NEW(p->ctx, Binding);
    *binding = (Binding){.name = argument.name,
                         .at = argument.at,
                         .count = 1,
                         .values = block_add_argument(p->ctx, block, argument.type)};
    bind(p, binding);
}

/* label ::= `^` name (`(` (`%` name `:` type location?),* `)`)? `:` */
static void parse_block_label(Parser *p, Block *block)
{
    parse_sigil_name(p, '^');
    const bool has_arguments = accept(p, "(");
    for (int i = 0; has_arguments && list_goes_on(p, i, ")"); i++) {
        Argument argument = {.at = p->at};
        argument.name = parse_sigil_name(p, '%');
        expect(p, ":");
        argument.type = parse_type(p);
        accept_trailing_location(p, NULL);
        bind_argument(p, block, argument);
    }
    expect(p, ":");
}

Block *add_empty_region(const Parser *p, OpState *state)
{
    VEC_PUSH(p->ctx, &state->regions, NEW(p->ctx, Block));
    return VEC_LAST(&state->regions);
}

/* region ::= `{` label? op* `}` */
Block *parse_region(Parser *p, OpState *state, const ArgumentList *arguments)
{
    Block *block = add_empty_region(p, state);
    const int outer_count = p->scope.count;
    const int outer_first_visible = p->first_visible;
    if (state->def->traits & TRAIT_ISOLATED)
        p->first_visible = outer_count;
    reader_enter(p->reader, loc_at(p, p->at));
    expect(p, "{");
    for (int i = 0; arguments && i < arguments->count; i++)
        bind_argument(p, block, arguments->items[i]);
    if (*p->at == '^' && !block->arguments.count)
        parse_block_label(p, block);
    while (!accept(p, "}")) {
        if (*p->at == '^')
            fail_at(p, p->at, "a region must be one block; TOSA has no branches");
        parse_op(p, block);
    }
    reader_leave(p->reader);
    while (p->scope.count > outer_count) {
        const Binding *binding = VEC_POP(&p->scope);
        set_binding(p, binding->name, binding->shadowed);
    }
    p->first_visible = outer_first_visible;
    return block;
}

/* generic-form ::= `(` operands `)` properties? (`(` region,* `)`)? dict? signature */
static void parse_generic_form(Parser *p, OpState *state)
{
    expect(p, "(");
    accept_operands(p, state);
    expect(p, ")");
    accept_properties(p, state);
    const bool has_regions = accept(p, "(");
    for (int i = 0; has_regions && list_goes_on(p, i, ")"); i++)
        parse_region(p, state, NULL);
    accept_attr_dict(p, state);
    parse_signature(p, state);
}

/* results ::= (`%` name (`:` count)?),+ `=` */
static BindingList accept_result_names(Parser *p)
{
    BindingList names = {0};
    for (bool more = *p->at == '%'; more; more = list_goes_on(p, 1, "=")) {
        Binding *binding = NEW(p->ctx, Binding);
        binding->at = p->at;
        binding->name = parse_sigil_name(p, '%');
        binding->count = accept(p, ":") ? parse_integer(p) : 1;
        if (binding->count < 1 || binding->count > INT32_MAX)
            fail_at(p, binding->at, "a name must stand for 1 to 2^31 - 1 results");
        VEC_PUSH(p->ctx, &names, binding);
    }
    return names;
}

static int64_t named_count(BindingList names)
{
    int64_t count = 0;
    for (int i = 0; i < names.count; i++)
        count += names.items[i]->count;
    return count;
}

static void bind_results(Parser *p, const OpState *state, Op *op, BindingList names)
{
    const int64_t named = named_count(names);
    if (names.count && named != op->result_count)
        fail_at(p, state->at, "'%s' op has %d results, but names for %" PRId64, op->def->name,
                op->result_count, named);
    Value *next = op->results;
    for (int i = 0; i < names.count; next += names.items[i++]->count) {
        names.items[i]->values = next;
        bind(p, names.items[i]);
    }
}

static Op *create_op(Parser *p, const OpState *state, Block *block)
{
    Context *ctx = p->ctx;
    const Builder b = builder_at_end(ctx, block, loc_at(p, state->at));
    Value **operands = NEW_ARRAY(ctx, Value *, state->operands.count);
    for (int i = 0; i < state->operands.count; i++)
        operands[i] = state->operands.items[i].value;
    reader_count_op(p->reader, b.loc);
    Op *op = op_create(&b, state->def, state->operands.count, operands, state->result_types.count,
                       state->result_types.items);
    op->properties = state->properties;
    reader_set_attrs(p->reader, op, state->attrs.count, state->attrs.items);
    op_add_regions(ctx, op, state->regions.count);
    for (int r = 0; r < op->region_count; r++)
        region_take(&op->regions[r], state->regions.items[r]);
    return op;
}

/* op ::= results? (string generic-form | name custom-form) location? */
void parse_op(Parser *p, Block *block)
{
    const BindingList names = accept_result_names(p);
    OpState state = {.at = p->at};
    const bool is_generic = *p->at == '"';
    if (!is_generic && !peek_word(p).length)
        fail_expecting(p, "an op");
    const char *name = parse_word_or_string(p);
    state.def = reader_op_def(p->reader, name);
    if (!state.def && is_generic)
        state.def =
            has_prefix(name, ONNX_PREFIX) ? onnx_op_named(p->ctx, name) : tfl_op_named(name);
    const bool is_foreign = !state.def;
    if (is_foreign)
        state.def = foreign_op_def(p, name, state.at);
    /* Only LLVM 13 and 14 have other names for func.func. */
    if (state.def == &builtin_ops[BUILTIN_FUNC])
        p->booleans_in_bits = strcmp(name, state.def->name) != 0;
    if (is_generic)
        parse_generic_form(p, &state);
    else if (is_foreign)
        parse_foreign_form(p, &state, named_count(names));
    else
        parse_custom_form(p, &state);
    Op *op = create_op(p, &state, block);
    bind_results(p, &state, op, names);
    accept_trailing_location(p, op);
}
