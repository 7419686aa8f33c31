/* The custom form of loop.kernel. Names are scoped as in the C that it becomes. */
#include "import/text/loop_ir.h"

typedef struct {
    const char *name;
    const Meaning *outer;
} Shadow;

typedef struct {
    BodyParser b;
    const Kernel *kernel;
    Function *function;
    VEC(Shadow) scope;
    int first_local;    /* the variables from here on belong to the current block */
    const Stmt *matrix; /* whose products are still to come; or NULL */
} KernelParser;

static void parse_block(KernelParser *k, StmtList *list);

static int declare(KernelParser *k, const char *at, Variable variable)
{
    Context *ctx = k->b.p->ctx;
    const Meaning *outer = map_get(&k->b.meanings, variable.name);
    if (variable.type == ELEM_NONE)
        fail_at(k->b.p, at, "a variable needs a type");
    if (outer && outer->slot < k->first_local)
        map_put(ctx, &k->b.meanings, variable.name, NULL);
    VEC_PUSH(ctx, &k->scope, (Shadow){variable.name, outer});
    const int slot = function_declare(ctx, k->function, variable);
    define_name(&k->b, at, variable.name, (Meaning){.slot = slot});
    return slot;
}

static int declare_counter(KernelParser *k, const char *at, const char *name)
{
    return declare(k, at, (Variable){.name = name, .type = ELEM_I32});
}

static void add_value(const KernelParser *k, Stmt *stmt, const Expr *value)
{
    VEC_PUSH(k->b.p->ctx, &stmt->values, value);
}

static const Expr *parse_of_kind(KernelParser *k, ExprKind kind, const char *what)
{
    const char *at = k->b.p->at;
    const Expr *expr = parse_expr(&k->b);
    if (expr->kind != kind)
        fail_at(k->b.p, at, "expected %s", what);
    return expr;
}

static const Expr *parse_address(KernelParser *k)
{
    return parse_of_kind(k, EXPR_LOAD, "an element, as in 'name[0]'");
}

/* let ::= name fields? `=` (expr | `&` element) */
static void parse_let(KernelParser *k, Stmt *stmt)
{
    Parser *p = k->b.p;
    const char *at = p->at;
    const char *name = parse_c_name(p);
    const char *fields = p->at;
    accept_fields(p, variable_fields, &(Variable){0});
    expect(p, "=");
    if (accept(p, "&"))
        stmt->address = parse_address(k);
    else
        add_value(k, stmt, parse_expr(&k->b));
    /* The fields override what the value implies, so they are read again now that the value is
     * known. */
    const char *end = p->token_end;
    Variable variable = implied_variable(k->function, stmt);
    variable.name = name;
    p->at = fields;
    accept_fields(p, variable_fields, &variable);
    advance_to(p, end);
    stmt->variable = declare(k, at, variable);
}

/* set ::= name `=` expr */
static void parse_set(KernelParser *k, Stmt *stmt)
{
    const char *at = k->b.p->at;
    const Expr *target = parse_of_kind(k, EXPR_VARIABLE, "a variable");
    if (!k->function->variables.items[target->slot].is_written)
        fail_at(k->b.p, at, "the variable is not declared <written>");
    stmt->variable = target->slot;
    expect(k->b.p, "=");
    add_value(k, stmt, parse_typed_expr(&k->b, target->type));
}

/* store ::= element `=` expr,+
 * copy ::= count element `=` element
 * fill ::= count element `=` constant */
static void parse_write(KernelParser *k, Stmt *stmt)
{
    Parser *p = k->b.p;
    if (stmt->kind != STMT_STORE)
        stmt->count = parse_size(p, 1);
    const char *at = p->at;
    stmt->address = parse_address(k);
    if (!k->function->variables.items[stmt->address->slot].is_written)
        fail_at(p, at, "the pointer is not declared <written>");
    expect(p, "=");
    if (stmt->kind == STMT_COPY)
        add_value(k, stmt, parse_address(k));
    else if (stmt->kind == STMT_FILL)
        add_value(k, stmt, parse_typed_expr(&k->b, stmt->address->type));
    for (bool more = stmt->kind == STMT_STORE; more; more = accept(p, ","))
        add_value(k, stmt, parse_typed_expr(&k->b, stmt->address->type));
}

static void parse_prefetch(KernelParser *k, Stmt *stmt)
{
    stmt->address = parse_address(k);
}

/* call ::= name `(` expr,* `)`, of an earlier function */
static void parse_call(KernelParser *k, Stmt *stmt)
{
    Parser *p = k->b.p;
    const char *at = p->at;
    const int count = k->kernel->functions.count;
    while (stmt->variable < count &&
           !accept_word(p, k->kernel->functions.items[stmt->variable].name))
        stmt->variable++;
    if (stmt->variable == count)
        fail_expecting(p, "the name of an earlier function of this kernel");
    expect(p, "(");
    for (int i = 0; list_goes_on(p, i, ")"); i++)
        add_value(k, stmt, parse_expr(&k->b));
    const int wanted = k->kernel->functions.items[stmt->variable].parameter_count;
    if (stmt->values.count != wanted)
        fail_at(p, at, "the function takes %d arguments, not %d", wanted, stmt->values.count);
}

/* for ::= name `=` expr `to` expr */
static void parse_for(KernelParser *k, Stmt *stmt)
{
    Parser *p = k->b.p;
    const char *at = p->at;
    const char *name = parse_c_name(p);
    expect(p, "=");
    add_value(k, stmt, parse_typed_expr(&k->b, ELEM_I32));
    expect_word(p, "to");
    add_value(k, stmt, parse_typed_expr(&k->b, ELEM_I32));
    stmt->variable = declare_counter(k, at, name);
    stmt->axis = k->b.axis_count;
    add_axis_name(&k->b, at, name);
}

/* parallel ::= name `of` name `<=` count */
static void parse_parallel(KernelParser *k, Stmt *stmt)
{
    Parser *p = k->b.p;
    const char *at = p->at;
    stmt->variable = declare_counter(k, at, parse_c_name(p));
    expect_word(p, "of");
    declare_counter(k, at, parse_c_name(p));
    expect(p, "<=");
    stmt->count = parse_size(p, 1);
}

static void parse_lanes(KernelParser *k, Stmt *stmt)
{
    stmt->count = parse_size(k->b.p, 1);
}

/* matrix ::= name */
static void parse_matrix(KernelParser *k, Stmt *stmt)
{
    const char *at = k->b.p->at;
    stmt->variable = declare(k, at, (Variable){parse_c_name(k->b.p), ELEM_I32, .is_pointer = true});
    k->matrix = stmt;
}

static bool are_alike(const Expr *const *loads, int64_t count, Elem storage)
{
    bool alike = count >= 1 && count <= MATRIX_BLOCKS;
    for (int i = 0; alike && i < count; i++)
        alike = loads[i]->storage == storage && loads[i]->lanes >= 1 &&
                loads[i]->lanes <= MATRIX_SIDE && loads[i]->lanes == loads[0]->lanes &&
                loads[i]->depth == loads[0]->depth && loads[i]->stride == loads[0]->stride &&
                !(loads[i]->arg_count && loads[i]->args[0]->lanes);
    return alike;
}

/* products ::= count element,+ */
static void parse_products(KernelParser *k, Stmt *stmt)
{
    Parser *p = k->b.p;
    const char *at = p->at;
    if (!k->matrix || matrix_products(k->matrix) != stmt)
        fail_at(p, at, "products must come first in a matrix");
    stmt->variable = k->matrix->variable;
    stmt->count = parse_size(p, 1);
    for (bool more = true; more; more = accept(p, ","))
        add_value(k, stmt, parse_address(k));
    const Expr *const *a = stmt->values.items;
    const int64_t vectors = stmt->values.count - stmt->count;
    if (vectors < 1 || !are_alike(a, stmt->count, ELEM_U8) ||
        !are_alike(a + stmt->count, vectors, ELEM_I8) || a[0]->depth != 4 * a[stmt->count]->lanes ||
        a[stmt->count]->depth != 4 * MATRIX_SIDE)
        fail_at(p, at, "the matrix unit cannot multiply blocks of these shapes and types");
}

static void parse_if(KernelParser *k, Stmt *stmt)
{
    add_value(k, stmt, parse_typed_expr(&k->b, ELEM_I32));
}

static const struct {
    const char *keyword;
    void (*parse)(KernelParser *k, Stmt *stmt);
    StmtKind kind;
    bool has_body;
} statements[] = {
    {"let", parse_let, STMT_LET, false},
    {"set", parse_set, STMT_SET, false},
    {"store", parse_write, STMT_STORE, false},
    {"copy", parse_write, STMT_COPY, false},
    {"fill", parse_write, STMT_FILL, false},
    {"prefetch", parse_prefetch, STMT_PREFETCH, false},
    {"call", parse_call, STMT_CALL, false},
    {"for", parse_for, STMT_FOR, true},
    {"parallel", parse_parallel, STMT_PARALLEL, true},
    {"if", parse_if, STMT_BLOCK, true},
    {"block", NULL, STMT_BLOCK, true},
    {"lanes", parse_lanes, STMT_PARTS, true},
    {"matrix", parse_matrix, STMT_MATRIX, true},
    {"products", parse_products, STMT_PRODUCTS, false},
    /* From version 1, where vectors were whole outside this statement. It reads as a plain
     * block. */
    {"parts", NULL, STMT_BLOCK, true},
};

static void parse_statement(KernelParser *k, StmtList *list)
{
    Parser *p = k->b.p;
    const char *at = p->at;
    int form = 0;
    while (form < COUNT_OF(statements) && !accept_word(p, statements[form].keyword))
        form++;
    if (form == COUNT_OF(statements))
        fail_expecting(p, "a statement or '}'");
    Stmt *stmt = stmt_add(p->ctx, list, (Stmt){.kind = statements[form].kind}, NULL, NULL);
    if (!statements[form].has_body) {
        statements[form].parse(k, stmt);
        return;
    }
    const int outer_names = k->scope.count;
    const int outer_axes = k->b.axis_count;
    const int outer_first_local = k->first_local;
    k->first_local = k->function->variables.count;
    if (statements[form].parse)
        statements[form].parse(k, stmt);
    parse_block(k, &stmt->body);
    if (stmt->kind == STMT_MATRIX && !matrix_products(stmt))
        fail_at(p, at, "a matrix must start with its products, in loops that else only prefetch");
    while (k->scope.count > outer_names) {
        const Shadow shadow = VEC_POP(&k->scope);
        map_put(p->ctx, &k->b.meanings, shadow.name, shadow.outer);
    }
    k->b.axis_count = outer_axes;
    k->first_local = outer_first_local;
}

static void parse_block(KernelParser *k, StmtList *list)
{
    Parser *p = k->b.p;
    reader_enter(p->reader, loc_at(p, p->at));
    expect(p, "{");
    while (!accept(p, "}"))
        parse_statement(k, list);
    reader_leave(p->reader);
}

/* function ::= `function` name fields? `(` (name `:` type fields?),* `)` `{` statement* `}` */
static Function parse_function(Parser *p, const Kernel *kernel)
{
    Function function = {.loc = loc_at(p, p->at)};
    KernelParser k = {
        .b = {.p = p, .body.function = &function}, .kernel = kernel, .function = &function};
    expect_word(p, "function");
    function.name = parse_c_name(p);
    accept_fields(p, function_fields, &function);
    if (function.sources && !function.description)
        function.description = "";
    expect(p, "(");
    for (; list_goes_on(p, function.parameter_count, ")"); function.parameter_count++) {
        const char *at = p->at;
        Variable parameter = {.name = parse_c_name(p)};
        expect(p, ":");
        parameter.type = parse_elem(p);
        accept_fields(p, variable_fields, &parameter);
        declare(&k, at, parameter);
        if (parameter.is_axis)
            add_axis_name(&k.b, at, parameter.name);
    }
    parse_block(&k, &function.body);
    map_clear(p->ctx, &k.b.meanings);
    return function;
}

/* kernel ::= fields? (operands `:` types)? (`attributes` dict)? `{` function+ `}` */
void parse_kernel_op(Parser *p, OpState *state)
{
    Kernel *kernel = NEW(p->ctx, Kernel);
    TypeList types = {0};
    accept_fields(p, kernel_fields, kernel);
    accept_operands(p, state);
    if (accept(p, ":"))
        parse_types(p, &types);
    check_operand_types(p, state, 0, types.count, types.items);
    if (accept_word(p, "attributes"))
        accept_attr_dict(p, state);
    expect(p, "{");
    do {
        const Function function = parse_function(p, kernel);
        VEC_PUSH(p->ctx, &kernel->functions, function);
    } while (!accept(p, "}"));
    state->properties = kernel;
}
