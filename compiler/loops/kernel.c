#include "loops/kernel.h"

int function_declare(Context *ctx, Function *function, Variable variable)
{
    VEC_PUSH(ctx, &function->variables, variable);
    return function->variables.count - 1;
}

const Expr *variable_value(Context *ctx, const Function *function, int variable, Range range,
                           int64_t version)
{
    const Variable *v = &function->variables.items[variable];
    return expr_node(ctx, (Expr){.kind = EXPR_VARIABLE,
                                 .type = v->depth ? ELEM_I32 : v->type,
                                 .storage = v->depth ? v->type : ELEM_NONE,
                                 .depth = v->depth,
                                 .lanes = v->lanes,
                                 .slot = variable,
                                 .version = version,
                                 .range = range});
}

Stmt *stmt_add(Context *ctx, StmtList *list, Stmt stmt, const Expr *first, const Expr *second)
{
    if (first)
        VEC_PUSH(ctx, &stmt.values, first);
    if (second)
        VEC_PUSH(ctx, &stmt.values, second);
    Stmt *added = COPY_ARRAY(ctx, Stmt, &stmt, 1);
    VEC_PUSH(ctx, list, added);
    return added;
}

int kernel_output(const Op *op)
{
    const Function *entry = &VEC_LAST(&kernel_properties(op)->functions);
    int output = op->operand_count - 1;
    while (output > 0 && !entry->variables.items[output].is_written)
        output--;
    return output;
}

static bool only_prefetches_after_first(const StmtList *list)
{
    bool holds = list->count > 0;
    for (int i = 1; i < list->count; i++)
        holds &= list->items[i]->kind == STMT_PREFETCH;
    return holds;
}

const Stmt *matrix_products(const Stmt *matrix)
{
    const Stmt *stmt = matrix->body.count ? matrix->body.items[0] : NULL;
    while (stmt && stmt->kind == STMT_FOR && only_prefetches_after_first(&stmt->body))
        stmt = stmt->body.items[0];
    return stmt && stmt->kind == STMT_PRODUCTS ? stmt : NULL;
}
