#include "passes/codegen/naming.h"

#include <string.h>

#include "loops/analysis/table.h"
#include "passes/codegen/load_order.h"
#include "support/integer.h"
#include "support/text.h"

/* The deepest nesting of calls that still reads well on a line or two. */
enum { MAX_INLINE_HEIGHT = 2 };

typedef struct {
    const Expr *first; /* access */
    int count;
    int variable; /* 0 until it is declared */
} Run;

typedef struct {
    Context *ctx;
    const Target *target;
    Function *function;
    StmtList *out;
    int next_value, next_pointer;
    VEC(Run) runs;
} Namer;

static bool is_numbered(const char *name, const char *stem)
{
    if (strncmp(name, stem, strlen(stem)) != 0)
        return false;
    const char *number = name + strlen(stem);
    return *number && !number[strspn(number, "0123456789")];
}

/* Temporaries, accumulators and the counter of lanes get their names without this test, so those
 * names are reserved. */
static bool is_taken(const Function *function, const char *name)
{
    if (is_numbered(name, "t") || is_numbered(name, "acc") || strcmp(name, "first_lane") == 0)
        return true;
    for (int i = 0; i < function->variables.count; i++)
        if (function->variables.items[i].name &&
            strcmp(function->variables.items[i].name, name) == 0)
            return true;
    return false;
}

int declare_unique(Context *ctx, Function *function, Variable variable)
{
    const char *stem = variable.name;
    for (int n = 2; is_taken(function, variable.name); n++)
        variable.name = format_string(ctx, "%s_%d", stem, n);
    return function_declare(ctx, function, variable);
}

int declare_buffer(Context *ctx, Function *function, const Value *buffer, bool is_written)
{
    const char *name = is_written ? "out" : "in";
    if (value_static(buffer))
        name = table_role(buffer) ? table_role(buffer) : "table";
    return declare_unique(
        ctx, function,
        (Variable){name, buffer->type->elem, .is_pointer = true, .is_written = is_written});
}

/* Where a tile takes every register, the C compiler would work out each operand's address ahead of
 * the loops, and keep them all on the stack. */
static bool wants_own_pointer(const Namer *namer, const Expr *access)
{
    return namer->target->costs->load_order && access->depth;
}

/* A gather's offsets are a vector, and need not start inside the buffer. */
static bool may_share_pointer(const Namer *namer, const Expr *access)
{
    return access->kind == EXPR_LOAD && (access->axes || wants_own_pointer(namer, access)) &&
           !is_byte_lookup(access) && !(access->arg_count && access->args[0]->lanes);
}

static Run *find_run(Namer *namer, const Expr *access)
{
    for (int i = namer->runs.count - 1; i >= 0; i--) {
        const Expr *first = namer->runs.items[i].first;
        if (first->slot == access->slot && first->args[0] == access->args[0] &&
            memcmp(first->affine->scale, access->affine->scale, sizeof first->affine->scale) == 0)
            return &namer->runs.items[i];
    }
    VEC_PUSH(namer->ctx, &namer->runs, (Run){.first = access});
    return &VEC_LAST(&namer->runs);
}

static const Expr *with_named_args(Rewriter *rewriter, const Expr *expr)
{
    Expr node = *expr;
    for (int i = 0; i < node.arg_count; i++) {
        /* A guarded load must not be hoisted, nor its address be formed. */
        const bool is_guarded = node.kind == EXPR_WHEN && i == 1 && node.args[i]->kind == EXPR_LOAD;
        node.args[i] =
            is_guarded ? with_named_args(rewriter, node.args[i]) : rewrite(rewriter, node.args[i]);
    }
    return expr_node(rewriter->ctx, node);
}

static void start_pointer(Namer *namer, Run *run, const Expr *access, const Expr *address)
{
    Context *ctx = namer->ctx;
    Variable pointer = namer->function->variables.items[access->slot];
    pointer.name = format_string(ctx, "%s_at%d", pointer.name, namer->next_pointer++);
    pointer.is_pinned = wants_own_pointer(namer, access);
    *run = (Run){access, run->count, function_declare(ctx, namer->function, pointer)};
    stmt_add(ctx, namer->out, (Stmt){STMT_LET, run->variable, .address = address}, NULL, NULL);
}

static const Expr *relative_to(Context *ctx, const Run *run, const Expr *access)
{
    const Affine distance =
        affine_constant(access->affine->constant - run->first->affine->constant);
    Expr node = *access;
    node.slot = run->variable;
    node.affine = affine_intern(ctx, &distance);
    node.arg_count = 0;
    return expr_node(ctx, node);
}

static bool is_out_of_reach(const Namer *namer, const Run *run, const Expr *access)
{
    const int reach = namer->target->costs->load_reach;
    const int64_t distance = access->affine->constant - run->first->affine->constant;
    return reach && access->depth && abs64(distance) * elem_bytes(access->storage) > reach;
}

static const Expr *through_pointer(Rewriter *rewriter, const Expr *access)
{
    Namer *namer = rewriter->user;
    Context *ctx = namer->ctx;
    if (!may_share_pointer(namer, access) || find_run(namer, access)->count < 2)
        return with_named_args(rewriter, access);
    if (!find_run(namer, access)->variable) {
        const Expr *address = with_named_args(rewriter, access);
        start_pointer(namer, find_run(namer, access), access, address);
    }
    Run *run = find_run(namer, access);
    if (is_out_of_reach(namer, run, access))
        start_pointer(namer, run, access, relative_to(ctx, run, access));
    return relative_to(ctx, run, access);
}

static const char *fresh_name(Namer *namer)
{
    return format_string(namer->ctx, "t%d", namer->next_value++);
}

/* A loaded value is named after its buffer, whether or not it is then copied to all lanes. */
static const char *value_name(Namer *namer, const Expr *value)
{
    const Expr *load = value->kind == EXPR_SPLAT ? value->args[0] : value;
    if (load->kind != EXPR_LOAD)
        return fresh_name(namer);
    return format_string(namer->ctx, "%s_v%d", namer->function->variables.items[load->slot].name,
                         namer->next_value++);
}

static bool is_trivial(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT || expr->kind == EXPR_VARIABLE ||
           (expr->kind == EXPR_INDEX && !expr->lanes);
}

static bool is_spread(const Namer *namer, const Expr *value)
{
    if (expr_is_prim(value, PRIM_DOT))
        return is_spread(namer, value->args[0]);
    return value->kind == EXPR_VARIABLE ? namer->function->variables.items[value->slot].is_spread
                                        : expr_is_prim(value, PRIM_SPREAD);
}

static const Expr *name_node(Rewriter *rewriter, const Expr *expr)
{
    Namer *namer = rewriter->user;
    if (is_trivial(expr))
        return expr;
    const bool is_shared = expr->use_count > 1;
    const Expr *value = through_pointer(rewriter, expr);
    if (!is_shared && value->height <= MAX_INLINE_HEIGHT)
        return value;
    const Variable temporary = {value_name(namer, expr),
                                value->depth ? value->storage : value->type, value->lanes != 0,
                                .depth = value->depth, .is_spread = is_spread(namer, value)};
    const int variable = function_declare(namer->ctx, namer->function, temporary);
    stmt_add(namer->ctx, namer->out, (Stmt){STMT_LET, .variable = variable}, value, NULL);
    return variable_value(namer->ctx, namer->function, variable, value->range, 0);
}

static bool is_straight(const Stmt *stmt)
{
    return stmt->kind == STMT_LET || stmt->kind == STMT_SET || stmt->kind == STMT_STORE;
}

static void count_uses(Namer *namer, Stmt *const *stmts, int count)
{
    const uint64_t stamp = context_stamp(namer->ctx);
    ExprList nodes = {0};
    namer->runs.count = 0;
    for (int i = 0; i < count; i++) {
        for (int v = 0; v < stmts[i]->values.count; v++)
            expr_collect(namer->ctx, stmts[i]->values.items[v], stamp, &nodes);
        /* Counted twice, the values of a wide store get a line each. */
        for (int v = 0; stmts[i]->values.count > 1 && v < stmts[i]->values.count; v++)
            expr_collect(namer->ctx, stmts[i]->values.items[v], stamp, &nodes);
        const Expr *address = stmts[i]->address;
        /* Stores that will share a pointer compute its offset once. */
        if (address &&
            (!may_share_pointer(namer, address) || find_run(namer, address)->count++ == 0))
            expr_collect(namer->ctx, address->args[0], stamp, &nodes);
    }
    for (int i = 0; i < nodes.count; i++) {
        const Expr *node = nodes.items[i];
        if (may_share_pointer(namer, node) && find_run(namer, node)->count++ > 0 && node->arg_count)
            ((Expr *)node->args[0])->use_count--;
    }
}

static void name_straight_line(Namer *namer, Stmt *const *stmts, int count)
{
    Rewriter rewriter = {namer->ctx, name_node, namer, 0};
    const ExprList *early = order_loads(namer->ctx, namer->target, stmts, count);
    count_uses(namer, stmts, count);
    for (int i = 0; i < count; i++) {
        Stmt *stmt = stmts[i];
        for (int n = 0; n < early[i].count; n++) {
            ((Expr *)early[i].items[n])->use_count++;
            rewrite(&rewriter, early[i].items[n]);
        }
        for (int v = 0; v < stmt->values.count; v++)
            stmt->values.items[v] = rewrite(&rewriter, stmt->values.items[v]);
        if (stmt->address)
            stmt->address = through_pointer(&rewriter, stmt->address);
        if (stmt->kind == STMT_LET && !namer->function->variables.items[stmt->variable].name)
            namer->function->variables.items[stmt->variable].name = fresh_name(namer);
        VEC_PUSH(namer->ctx, namer->out, stmt);
    }
}

/* Takes the namer by value, so that the numbers of an inner scope are free again after it. */
static void name_list(Namer namer, StmtList *list)
{
    StmtList named = {0};
    namer.out = &named;
    namer.runs.capacity = namer.runs.count = 0;
    for (int i = 0; i < list->count;) {
        int length = 0;
        while (i + length < list->count && is_straight(list->items[i + length]))
            length++;
        if (length) {
            name_straight_line(&namer, &list->items[i], length);
            i += length;
        } else {
            name_list(namer, &list->items[i]->body);
            VEC_PUSH(namer.ctx, &named, list->items[i]);
            i++;
        }
    }
    *list = named;
}

void name_values(Context *ctx, const Target *target, Function *function)
{
    name_list((Namer){.ctx = ctx, .target = target, .function = function}, &function->body);
}
