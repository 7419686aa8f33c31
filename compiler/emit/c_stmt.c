#include "emit/c_stmt.h"

#include <inttypes.h>

#include "emit/c_access.h"
#include "emit/c_text.h"

static const char *value_type(Context *ctx, const Variable *variable)
{
    if (variable->is_spread)
        return "tosa_vsums";
    if (variable->depth)
        return format_string(ctx, "tosa_%s%sx%d", variable->lanes ? "v" : "",
                             c_storage_suffix(variable->type), variable->depth);
    if (variable->lanes)
        return format_string(ctx, "tosa_v%s", c_storage_suffix(variable->type));
    return c_storage_type(variable->type);
}

const char *c_declaration(Context *ctx, const Variable *variable, const char *qualifier)
{
    return format_string(ctx, "%s%s %s%s%s", variable->is_written ? "" : "const ",
                         value_type(ctx, variable), variable->is_pointer ? "*" : "", qualifier,
                         variable->name);
}

void c_block_move(Printing *p, const Stmt *stmt, const char *first, const char *count)
{
    CScope *scope = &p->scope;
    const Elem storage = stmt->address->storage;
    const Expr *source = stmt->values.items[0];
    const bool may_overlap = p->may_overlap || source->slot == stmt->address->slot;
    text_printf(scope->out, "tosa_%s(",
                stmt->kind == STMT_FILL ? "memset"
                : may_overlap           ? "memmove"
                                        : "memcpy");
    c_address_after(scope, stmt->address, first);
    text_puts(scope->out, ", ");
    if (stmt->kind == STMT_FILL && source->kind != EXPR_CONSTANT) {
        c_expr(scope, source);
    } else if (stmt->kind == STMT_FILL) {
        Scalar stored = {0};
        elem_store(storage, &stored, 0, source->value);
        text_printf(scope->out, "%d", *(const unsigned char *)&stored);
    } else {
        c_address_after(scope, source, first);
    }
    if (count && elem_bytes(storage) == 1)
        text_printf(scope->out, ", (size_t)%s)", count);
    else if (count)
        text_printf(scope->out, ", (size_t)%s * %dU)", count, elem_bytes(storage));
    else
        text_printf(scope->out, ", %" PRId64 ")", stmt->count * elem_bytes(storage));
}

void c_call(Text *out, const CallTarget *function, int first_word, int count,
            const char *const *arguments)
{
    VEC(const char *) all = {0};
    if (function->progress_words) {
        VEC_PUSH(out->ctx, &all, "budget");
        VEC_PUSH(out->ctx, &all, format_string(out->ctx, "&progress[%d]", first_word));
    }
    for (int i = 0; i < count; i++)
        VEC_PUSH(out->ctx, &all, arguments[i]);
    for (int i = 0; i < function->constants.count; i++) {
        Text literal = {.ctx = out->ctx};
        c_literal(&literal, function->constants.items[i]->type,
                  function->constants.items[i]->value);
        VEC_PUSH(out->ctx, &all, text_finish(&literal));
    }
    c_list(out, function->name, all.count, all.items);
}

void c_call_statement(Printing *p, const Stmt *stmt, int first_word)
{
    Text *out = p->scope.out;
    const char **arguments = NEW_ARRAY(out->ctx, const char *, stmt->values.count);
    for (int i = 0; i < stmt->values.count; i++) {
        Text argument = {.ctx = out->ctx};
        p->scope.out = &argument;
        if (stmt->values.items[i]->kind == EXPR_LOAD)
            c_address(&p->scope, stmt->values.items[i]);
        else
            c_expr(&p->scope, stmt->values.items[i]);
        arguments[i] = text_finish(&argument);
    }
    p->scope.out = out;
    c_call(out, &p->functions[stmt->variable], first_word, stmt->values.count, arguments);
}

void c_assigned_value(CScope *scope, const Stmt *stmt)
{
    text_puts(scope->out, " = ");
    if (stmt->address)
        c_address(scope, stmt->address);
    else
        c_expr(scope, stmt->values.items[0]);
}

/* A lone block or vector is given twice. */
static void print_operand_pair(CScope *scope, const Expr *first, const Expr *last)
{
    text_puts(scope->out, ", ");
    c_address(scope, first);
    text_puts(scope->out, ", ");
    c_address(scope, last);
    text_printf(scope->out, ", %" PRId64, first->stride);
}

static void print_products(CScope *scope, const Stmt *stmt)
{
    const Expr *const *loads = stmt->values.items;
    text_printf(scope->out, "tosa_matrix_add(&%s_matrix",
                scope->function->variables.items[stmt->variable].name);
    print_operand_pair(scope, loads[0], loads[stmt->count - 1]);
    print_operand_pair(scope, loads[stmt->count], VEC_LAST(&stmt->values));
    text_putc(scope->out, ')');
}

static void print_simple(Printing *p, const Stmt *stmt)
{
    CScope *scope = &p->scope;
    const Variable *variables = scope->function->variables.items;
    if (stmt->kind == STMT_STORE) {
        c_store(scope, stmt);
    } else if (stmt->kind == STMT_COPY || stmt->kind == STMT_FILL) {
        c_block_move(p, stmt, NULL, NULL);
    } else if (stmt->kind == STMT_CALL) {
        c_call_statement(p, stmt, 0);
    } else if (stmt->kind == STMT_PREFETCH) {
        c_prefetch(scope, stmt->address);
    } else if (stmt->kind == STMT_PRODUCTS) {
        print_products(scope, stmt);
    } else {
        if (stmt->kind == STMT_LET)
            text_puts(scope->out, c_declaration(scope->out->ctx, &variables[stmt->variable], ""));
        else
            c_variable(scope, stmt->variable);
        c_assigned_value(scope, stmt);
    }
    text_puts(scope->out, ";\n");
}

const char *c_loop_counter(CScope *scope, const Stmt *stmt)
{
    if (stmt->axis != NO_AXIS)
        scope->axis_variables[stmt->axis] = stmt->variable;
    return scope->function->variables.items[stmt->variable].name;
}

static void print_for_header(CScope *scope, const Stmt *stmt)
{
    const char *name = c_loop_counter(scope, stmt);
    text_printf(scope->out, "for (int32_t %s = ", name);
    c_expr(scope, stmt->values.items[0]);
    text_printf(scope->out, "; %s < ", name);
    c_expr(scope, stmt->values.items[1]);
    text_printf(scope->out, "; %s++) ", name);
}

/* Where the last part may be short, unrolling makes its length a constant. */
static void print_parts_header(Text *out, int64_t lanes, int depth)
{
    if (lanes > 4 && (lanes & (lanes - 1))) {
        text_puts(out, "TOSA_UNROLL\n");
        c_indent(out, depth);
    }
    text_printf(out,
                "for (int32_t first_lane = 0; first_lane < %" PRId64 "; first_lane += TOSA_LANES) ",
                lanes);
}

static void print_parallel_header(Printing *p, const Stmt *stmt, int depth)
{
    Text *out = p->scope.out;
    const char *band = p->scope.function->variables.items[stmt->variable].name;
    const char *bands = p->scope.function->variables.items[stmt->variable + 1].name;
    p->has_bands = true;
    text_printf(out, "const int %s = tosa_bands(%" PRId64 ");\n", bands, stmt->count);
    text_printf(
        out, "#ifdef _OPENMP\n#pragma omp parallel for num_threads(%s) schedule(static)\n#endif\n",
        bands);
    c_indent(out, depth);
    text_printf(out, "for (int %s = 0; %s < %s; %s++) ", band, band, bands, band);
}

/* On Arm, integer code needs it too: a vector that saturates sets a flag in the same register. */
bool c_uses_float_state(const Printing *p)
{
    return p->scope.floats || target_has(p->scope.target, STORES_SATURATE);
}

/* A band only calls functions. Those are already printed, so their use of floats is known. */
static void print_band(Printing *p, const StmtList *body, int depth)
{
    const bool switches = c_uses_float_state(p);
    if (switches) {
        c_line(p->scope.out, depth, "tosa_float_state callers_floats;");
        c_line(p->scope.out, depth, "tosa_enter_floats(&callers_floats);");
    }
    if (p->has_matrix) {
        c_line(p->scope.out, depth, "tosa_matrix_state callers_matrix;");
        c_line(p->scope.out, depth, "tosa_save_matrix(&callers_matrix);");
    }
    c_statements(p, body, depth);
    if (p->has_matrix)
        c_line(p->scope.out, depth, "tosa_restore_matrix(&callers_matrix);");
    if (switches)
        c_line(p->scope.out, depth, "tosa_leave_floats(&callers_floats);");
}

static void print_matrix(Printing *p, const Stmt *stmt, int depth)
{
    Text *out = p->scope.out;
    const char *name = p->scope.function->variables.items[stmt->variable].name;
    const Stmt *products = matrix_products(stmt);
    const int blocks = (int)products->count;
    p->has_matrix = true;
    c_line(out, depth, "tosa_matrix %s_matrix;", name);
    c_line(out, depth, "tosa_matrix_start(&%s_matrix, %d, %d, %d, %d);", name, blocks,
           products->values.items[0]->lanes, products->values.count - blocks,
           products->values.items[blocks]->lanes);
    c_statement(p, stmt->body.items[0], depth);
    c_line(out, depth, "const int32_t *%s = tosa_matrix_end(&%s_matrix);", name, name);
    for (int i = 1; i < stmt->body.count; i++)
        c_statement(p, stmt->body.items[i], depth);
}

static void print_pin(const Printing *p, const Stmt *stmt, int depth)
{
    if (stmt->kind != STMT_LET && stmt->kind != STMT_FOR)
        return;
    const Variable *variable = &p->scope.function->variables.items[stmt->variable];
    if (!variable->is_pinned)
        return;
    c_line(p->scope.out, depth, "TOSA_PIN(%s);", variable->name);
}

static bool is_bare_block(const Stmt *stmt)
{
    return stmt->kind == STMT_BLOCK && !stmt->values.count;
}

/* A block that is all of a list has the list's scope, and needs no braces of its own. */
static const StmtList *unwrapped(const StmtList *list)
{
    while (list->count == 1 && is_bare_block(list->items[0]))
        list = &list->items[0]->body;
    return list;
}

static bool declares_names(const StmtList *list)
{
    for (int i = 0; i < list->count; i++)
        if (list->items[i]->kind == STMT_LET || list->items[i]->kind == STMT_PARALLEL)
            return true;
    return false;
}

void c_statement(Printing *p, const Stmt *stmt, int depth)
{
    Text *out = p->scope.out;
    if (is_bare_block(stmt) && !declares_names(unwrapped(&stmt->body))) {
        c_statements(p, &stmt->body, depth);
        return;
    }
    c_indent(out, depth);
    if (stmt->kind == STMT_FOR) {
        print_for_header(&p->scope, stmt);
    } else if (stmt->kind == STMT_PARALLEL) {
        print_parallel_header(p, stmt, depth);
    } else if (stmt->kind == STMT_PARTS) {
        print_parts_header(out, stmt->count, depth);
    } else if (stmt->kind != STMT_BLOCK && stmt->kind != STMT_MATRIX) {
        print_simple(p, stmt);
        print_pin(p, stmt, depth);
        return;
    } else if (stmt->values.count) {
        text_puts(out, "if (");
        c_condition(&p->scope, stmt->values.items[0]);
        text_puts(out, ") ");
    }
    text_puts(out, "{\n");
    print_pin(p, stmt, depth + 1);
    const bool was_in_parts = p->scope.is_in_parts;
    p->scope.is_in_parts |= stmt->kind == STMT_PARTS;
    if (stmt->kind == STMT_PARALLEL)
        print_band(p, &stmt->body, depth + 1);
    else if (stmt->kind == STMT_MATRIX)
        print_matrix(p, stmt, depth + 1);
    else
        c_statements(p, &stmt->body, depth + 1);
    p->scope.is_in_parts = was_in_parts;
    c_line(out, depth, "}");
}

void c_statements(Printing *p, const StmtList *list, int depth)
{
    list = unwrapped(list);
    for (int i = 0; i < list->count; i++)
        c_statement(p, list->items[i], depth);
}
