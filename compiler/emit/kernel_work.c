#include "emit/kernel_work.h"

#include "support/integer.h"

enum { LOOP_WORK = 2, DIVISION_WORK = 6, SCALE_WORK = 10, WIDE_PRODUCT_WORK = 4, LIBM_WORK = 100 };
enum { PRODUCTS_IN_INSTRUCTION = 4 }; /* of a dot, with its loads and their addresses */

static int64_t prim_work(const Expr *expr)
{
    const int64_t lanes = max64(expr->lanes, 1);
    if (prims[expr->prim].flags & PRIM_LIBM)
        return LIBM_WORK * lanes;
    switch (expr->prim) {
    case PRIM_DOT: return max64(lanes * expr->args[1]->depth / PRODUCTS_IN_INSTRUCTION, 2);
    case PRIM_MAC: return 2;
    case PRIM_MUL_HIGH:
    case PRIM_MUL_Q31: return WIDE_PRODUCT_WORK;
    case PRIM_DIV:
    case PRIM_REM: return DIVISION_WORK * lanes;
    case PRIM_SCALE:
    case PRIM_SCALE_DOUBLE:
    case PRIM_SCALE_16: return SCALE_WORK;
    default: return elem_bytes(expr->type) / 4;
    }
}

static int64_t access_work(const Expr *access)
{
    const bool goes_by_lane = access->lanes && !access->depth && access->stride != 1;
    return goes_by_lane ? access->lanes : 1;
}

/* Whatever is used twice has a variable by now, so this is a tree. */
static int64_t expr_work(const Expr *expr)
{
    int64_t work = expr->kind == EXPR_PRIM ? prim_work(expr)
                   : expr->kind == EXPR_LOAD
                       ? access_work(expr)
                       : expr->kind != EXPR_VARIABLE && expr->kind != EXPR_CONSTANT;
    for (int i = 0; i < expr->arg_count; i++)
        work += expr_work(expr->args[i]);
    return work;
}

static int64_t body_work(const Stmt *stmt)
{
    int64_t work = 0;
    for (int i = 0; i < stmt->body.count; i++)
        work = saturating_add(work, stmt_work(stmt->body.items[i]));
    return work;
}

int64_t trip_work(const Stmt *stmt)
{
    if (stmt->kind == STMT_COPY || stmt->kind == STMT_FILL)
        return elem_bytes(stmt->address->storage);
    return saturating_add(LOOP_WORK, body_work(stmt));
}

int64_t stmt_work(const Stmt *stmt)
{
    if (stmt->kind == STMT_COPY || stmt->kind == STMT_FILL)
        return saturating_mul(stmt->count, trip_work(stmt));
    if (stmt->kind == STMT_FOR) {
        const int64_t trips = stmt->values.items[1]->range.high - stmt->values.items[0]->range.low;
        return saturating_mul(max64(trips, 0), trip_work(stmt));
    }
    if (stmt->kind == STMT_PRODUCTS)
        return (int64_t)stmt->values.count * MATRIX_SIDE;
    int64_t work = stmt->address ? expr_work(stmt->address) : 0;
    for (int i = 0; i < stmt->values.count; i++)
        work += expr_work(stmt->values.items[i]);
    return saturating_add(work, body_work(stmt));
}
