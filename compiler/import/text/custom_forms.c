/* The custom forms of TOSA's ops and of those around them, as any release prints them. Each
 * function starts after the op's name. */
#include "import/text/loop_ir.h"
#include "import/text/parser.h"
#include "import/upgrade/upgrade.h"
#include "ir/builtin.h"
#include "ir/print.h"
#include "tosa/ops.h"

static void add_name(const Parser *p, OpState *state, const char *attribute, const char *name)
{
    add_attr(p, state, attribute, attr_string(p->ctx, name));
}

static void accept_keyword_attr_dict(Parser *p, OpState *state)
{
    if (accept_word(p, "attributes"))
        parse_attr_entries(p, &state->attrs);
}

static void accept_visibility(Parser *p, OpState *state)
{
    const Span word = peek_word(p);
    if (span_is(word, "public") || span_is(word, "private") || span_is(word, "nested"))
        add_name(p, state, "sym_visibility", parse_word(p));
}

/* symbol? properties? (`attributes` dict)? region */
static void parse_module(Parser *p, OpState *state)
{
    if (*p->at == '@')
        add_name(p, state, "sym_name", parse_symbol_name(p));
    accept_properties(p, state);
    accept_keyword_attr_dict(p, state);
    parse_region(p, state, NULL);
}

/* The arguments or the results of a function. */
typedef struct {
    TypeList types;
    VEC(const Attr *) dicts;
    bool has_attrs;
} Ports;

/* type dict? */
static void parse_port(Parser *p, Ports *ports)
{
    VEC_PUSH(p->ctx, &ports->types, parse_type(p));
    const Attr *dict = *p->at == '{' ? parse_attr(p) : attr_dict(p->ctx, NULL, 0, NULL);
    VEC_PUSH(p->ctx, &ports->dicts, dict);
    ports->has_attrs |= dict->count > 0;
}

static void add_port_attrs(const Parser *p, OpState *state, const char *name, const Ports *ports)
{
    if (ports->has_attrs)
        add_attr(p, state, name, attr_array(p->ctx, ports->dicts.count, ports->dicts.items));
}

/* `(` ((`%` name `:`)? port location?),* `)` */
static ArgumentList parse_func_arguments(Parser *p, Ports *inputs)
{
    ArgumentList arguments = {0};
    expect(p, "(");
    const bool are_named = *p->at == '%';
    for (int i = 0; list_goes_on(p, i, ")"); i++) {
        Argument argument = {.at = p->at};
        if (are_named) {
            argument.name = parse_sigil_name(p, '%');
            expect(p, ":");
        }
        parse_port(p, inputs);
        accept_trailing_location(p, NULL);
        argument.type = VEC_LAST(&inputs->types);
        if (are_named)
            VEC_PUSH(p->ctx, &arguments, argument);
    }
    return arguments;
}

/* visibility? symbol arguments (`->` (type | `(` port,* `)`))? (`attributes` dict)? region? */
static void parse_func(Parser *p, OpState *state)
{
    accept_visibility(p, state);
    add_name(p, state, "sym_name", parse_symbol_name(p));
    Ports inputs = {0};
    Ports results = {0};
    const ArgumentList arguments = parse_func_arguments(p, &inputs);
    if (accept(p, "->")) {
        const bool is_list = accept(p, "(");
        for (int i = 0; is_list && list_goes_on(p, i, ")"); i++)
            parse_port(p, &results);
        if (!is_list)
            VEC_PUSH(p->ctx, &results.types, parse_type(p));
    }
    const Type *type = type_function(p->ctx, inputs.types.count, inputs.types.items,
                                     results.types.count, results.types.items);
    add_attr(p, state, "function_type", attr_type(p->ctx, type));
    add_port_attrs(p, state, "arg_attrs", &inputs);
    add_port_attrs(p, state, "res_attrs", &results);
    accept_keyword_attr_dict(p, state);
    if (p->at[0] == '{' && p->at[1] != '-')
        parse_region(p, state, &arguments);
    else
        add_empty_region(p, state);
}

/* dict? (operands dict? `:` types)? */
static void parse_terminator(Parser *p, OpState *state)
{
    const int first = state->operands.count;
    accept_attr_dict(p, state);
    accept_operands(p, state);
    if (state->operands.count == first)
        return;
    TypeList types = {0};
    accept_attr_dict(p, state);
    expect(p, ":");
    parse_types(p, &types);
    check_operand_types(p, state, first, types.count, types.items);
}

/* symbol `(` operands `)` dict? signature */
static void parse_call(Parser *p, OpState *state)
{
    add_attr(p, state, "callee", attr_symbol(p->ctx, parse_symbol_name(p)));
    expect(p, "(");
    accept_operands(p, state);
    expect(p, ")");
    accept_attr_dict(p, state);
    parse_signature(p, state);
}

/* dict? attribute */
static void parse_constant(Parser *p, OpState *state)
{
    accept_attr_dict(p, state);
    const char *at = p->at;
    const Attr *value = parse_attr(p);
    if (value->kind != ATTR_DENSE && value->kind != ATTR_SCALAR)
        fail_at(p, at, "'%s' op needs a number or a tensor of numbers", state->def->name);
    add_attr(p, state, "value", value);
    VEC_PUSH(p->ctx, &state->result_types, value->type);
}

/* dict? `:` type, which is that of the op's one operand */
static const Type *parse_operand_type(Parser *p, OpState *state)
{
    accept_attr_dict(p, state);
    expect(p, ":");
    const Type *type = parse_type(p);
    check_operand_types(p, state, 0, 1, &type);
    return type;
}

/* operand dict? `:` type `to` type */
static void parse_cast(Parser *p, OpState *state)
{
    accept_operands(p, state);
    parse_operand_type(p, state);
    expect_word(p, "to");
    VEC_PUSH(p->ctx, &state->result_types, parse_type(p));
}

/* operand `[` operands `]` dict? `:` type */
static void parse_extract(Parser *p, OpState *state)
{
    OpState indices = {0};
    accept_operands(p, state);
    expect(p, "[");
    accept_operands(p, &indices);
    expect(p, "]");
    const char *at = p->at;
    const Type *type = parse_operand_type(p, state);
    if (type->kind != TYPE_TENSOR && type->kind != TYPE_BUFFER)
        fail_at(p, at, "operand #0 must be a ranked tensor");
    VEC_PUSH(p->ctx, &state->result_types, type_of_element(p->ctx, type));
    for (int i = 0; i < indices.operands.count; i++) {
        resolve_unstated_type(p, indices.operands.items[i].value, type_scalar(p->ctx, ELEM_INDEX));
        VEC_PUSH(p->ctx, &state->operands, indices.operands.items[i]);
    }
}

/* A yield of nothing may be left out. */
static void complete_region(const Parser *p, const OpState *state, Block *block)
{
    if (block->last && op_has_trait(block->last, TRAIT_TERMINATOR))
        return;
    const Builder b = builder_at_end(p->ctx, block, loc_at(p, state->at));
    const bool is_tosa = state->def->family == FAMILY_TOSA;
    op_create(&b, is_tosa ? &tosa_ops[TOSA_YIELD].def : &builtin_ops[BUILTIN_YIELD], 0, NULL, 0,
              NULL);
}

/* (`(` (`%` name `=` operand),* `)`)? */
static ArgumentList accept_assignments(Parser *p, OpState *state)
{
    ArgumentList arguments = {0};
    const bool present = accept(p, "(");
    for (int i = 0; present && list_goes_on(p, i, ")"); i++) {
        Argument argument = {.at = p->at};
        argument.name = parse_sigil_name(p, '%');
        expect(p, "=");
        VEC_PUSH(p->ctx, &state->operands, parse_operand(p));
        VEC_PUSH(p->ctx, &arguments, argument);
    }
    return arguments;
}

/* operand assignments (`:` type (`(` types `)`)?)? (`->` result-types)?
 * region (`else` region)? dict?
 * The regions declare their own arguments. */
static void parse_if(Parser *p, OpState *state)
{
    VEC_PUSH(p->ctx, &state->operands, parse_operand(p));
    accept_assignments(p, state);
    const bool has_types = accept(p, ":");
    if (has_types) {
        TypeList types = {0};
        VEC_PUSH(p->ctx, &types, parse_type(p));
        if (*p->at == '(')
            parse_result_types(p, &types);
        check_operand_types(p, state, 0, types.count, types.items);
    }
    resolve_unstated_type(p, state->operands.items[0].value, type_scalar(p->ctx, ELEM_I1));
    if (accept(p, "->"))
        parse_result_types(p, &state->result_types);
    const bool outer = p->in_bare_cond_if;
    const bool is_bare = !has_types && state->def->family == FAMILY_TOSA;
    p->in_bare_cond_if |= is_bare;
    complete_region(p, state, parse_region(p, state, NULL));
    complete_region(p, state,
                    accept_word(p, "else") ? parse_region(p, state, NULL)
                                           : add_empty_region(p, state));
    p->in_bare_cond_if = outer;
    if (is_bare)
        state->def = &capturing_cond_if;
    accept_attr_dict(p, state);
}

/* assignments signature region `do` region (`attributes` dict)? */
static void parse_while(Parser *p, OpState *state)
{
    const ArgumentList arguments = accept_assignments(p, state);
    parse_signature(p, state);
    for (int i = 0; i < arguments.count; i++)
        arguments.items[i].type = state->operands.items[i].value->type;
    parse_region(p, state, &arguments);
    expect_word(p, "do");
    parse_region(p, state, NULL);
    accept_keyword_attr_dict(p, state);
}

/* `(` operand `)` terminator */
static void parse_condition(Parser *p, OpState *state)
{
    expect(p, "(");
    VEC_PUSH(p->ctx, &state->operands, parse_operand(p));
    resolve_unstated_type(p, state->operands.items[0].value, type_scalar(p->ctx, ELEM_I1));
    expect(p, ")");
    parse_terminator(p, state);
}

static const char *parse_variable_name(Parser *p)
{
    return *p->at == '"' ? parse_word_or_string(p) : parse_symbol_name(p);
}

/* visibility? symbol dict? (`=` attribute | `:` type)
 * The upgrade splits the tensor type into `type` and `var_shape`. */
static void parse_variable(Parser *p, OpState *state)
{
    accept_visibility(p, state);
    add_name(p, state, "sym_name", parse_variable_name(p));
    accept_attr_dict(p, state);
    if (accept(p, ":")) {
        add_attr(p, state, "type", attr_type(p->ctx, parse_type(p)));
        return;
    }
    expect(p, "=");
    const char *at = p->at;
    const Attr *value = parse_attr(p);
    if (value->kind != ATTR_DENSE)
        fail_at(p, at, "'tosa.variable' op needs a tensor of numbers as its initial value");
    add_attr(p, state, "initial_value", value);
    add_attr(p, state, "type", attr_type(p->ctx, value->type));
}

/* symbol dict? `:` type */
static void parse_variable_read(Parser *p, OpState *state)
{
    add_name(p, state, "name", parse_variable_name(p));
    accept_attr_dict(p, state);
    expect(p, ":");
    VEC_PUSH(p->ctx, &state->result_types, parse_type(p));
}

/* symbol dict? `,` operand `:` type */
static void parse_variable_write(Parser *p, OpState *state)
{
    add_name(p, state, "name", parse_variable_name(p));
    accept_attr_dict(p, state);
    expect(p, ",");
    accept_operands(p, state);
    parse_operand_type(p, state);
}

/* visibility `mutable`? symbol (`(` attribute `)`)? `:` type dict? */
static void parse_global(Parser *p, OpState *state)
{
    accept_visibility(p, state);
    if (accept_word(p, "mutable"))
        add_attr(p, state, "is_mutable", attr_unit(p->ctx));
    add_name(p, state, "sym_name", parse_symbol_name(p));
    if (accept(p, "(")) {
        add_attr(p, state, "value", parse_attr(p));
        expect(p, ")");
    }
    expect(p, ":");
    add_attr(p, state, "type", attr_type(p->ctx, parse_type(p)));
    accept_attr_dict(p, state);
}

/* symbol (`=` operand)? `:` type dict? */
static void parse_global_access(Parser *p, OpState *state)
{
    add_attr(p, state, "global", attr_symbol(p->ctx, parse_symbol_name(p)));
    if (state->def == &global_ops[GLOBAL_STORE]) {
        expect(p, "=");
        accept_operands(p, state);
        parse_operand_type(p, state);
    } else {
        expect(p, ":");
        VEC_PUSH(p->ctx, &state->result_types, parse_type(p));
    }
    accept_attr_dict(p, state);
}

/* operands clause* properties? dict? signature
 * clause ::= name `(` attribute `)` | name `<` keyword `>` */
static void parse_operator(Parser *p, OpState *state)
{
    accept_operands(p, state);
    while (peek_word(p).length) {
        const char *name = parse_word(p);
        const bool is_keyword = accept(p, "<");
        if (!is_keyword)
            expect(p, "(");
        const Attr *value = parse_attr_or_keyword(p);
        const Attr *ints = attr_as_ints(p->ctx, value, ELEM_I64);
        add_attr(p, state, name, ints ? ints : value);
        expect(p, is_keyword ? ">" : ")");
    }
    accept_properties(p, state);
    accept_attr_dict(p, state);
    parse_signature(p, state);
}

static void parse_builtin_form(Parser *p, OpState *state)
{
    switch ((BuiltinCode)state->def->code) {
    case BUILTIN_MODULE: parse_module(p, state); break;
    case BUILTIN_FUNC: parse_func(p, state); break;
    case BUILTIN_CALL: parse_call(p, state); break;
    case BUILTIN_CONSTANT: parse_constant(p, state); break;
    case BUILTIN_CAST: parse_cast(p, state); break;
    case BUILTIN_EXTRACT: parse_extract(p, state); break;
    case BUILTIN_IF: parse_if(p, state); break;
    case BUILTIN_WHILE: parse_while(p, state); break;
    case BUILTIN_CONDITION: parse_condition(p, state); break;
    default: parse_terminator(p, state); break;
    }
}

/* (`->` result-types)? region */
static void parse_group(Parser *p, OpState *state)
{
    if (accept(p, "->"))
        parse_result_types(p, &state->result_types);
    parse_region(p, state, NULL);
}

/* Reads every version of the loop IR. upgrade/loop_ir.c then fills in what earlier versions
 * leave out. */
static void parse_loop_form(Parser *p, OpState *state)
{
    const Alias *stated = map_get(&p->aliases, intern(p->ctx, LOOP_IR_ALIAS));
    const Attr *version = stated ? stated->attr : NULL;
    if (stated && (!version || version->kind != ATTR_SCALAR || version->scalar.i < 1 ||
                   version->scalar.i > LOOP_IR_VERSION))
        fail_at(p, state->at,
                "this tosa2c reads '" LOOP_IR_ALIAS " = 1' to %d; lower the TOSA model again",
                LOOP_IR_VERSION);
    if (state->def->code == LOOP_GENERIC)
        parse_generic_op(p, state);
    else if (state->def->code == LOOP_KERNEL)
        parse_kernel_op(p, state);
    else if (state->def->code == LOOP_GROUP)
        parse_group(p, state);
    else if (state->def->code == LOOP_YIELD)
        parse_terminator(p, state);
    else
        parse_operator(p, state);
}

void parse_custom_form(Parser *p, OpState *state)
{
    if (state->def->family & (FAMILY_GENERIC | FAMILY_BUFFER)) {
        parse_loop_form(p, state);
        return;
    }
    if (state->def->family == FAMILY_BUILTIN) {
        parse_builtin_form(p, state);
        return;
    }
    if (is_global_op(state->def)) {
        (state->def == &global_ops[GLOBAL] ? parse_global : parse_global_access)(p, state);
        return;
    }
    switch ((TosaCode)state->def->code) {
    case TOSA_COND_IF: parse_if(p, state); break;
    case TOSA_WHILE_LOOP: parse_while(p, state); break;
    case TOSA_YIELD: parse_terminator(p, state); break;
    case TOSA_VARIABLE: parse_variable(p, state); break;
    case TOSA_VARIABLE_READ: parse_variable_read(p, state); break;
    case TOSA_VARIABLE_WRITE: parse_variable_write(p, state); break;
    default: parse_operator(p, state); break;
    }
}
