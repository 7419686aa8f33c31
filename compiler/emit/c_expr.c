#include "emit/c_expr.h"

#include <inttypes.h>
#include <math.h>

#include "emit/c_access.h"
#include "emit/c_text.h"

/* Bitwise operators and shifts share a level, so that they are parenthesised among each other and
 * around sums, as compilers' warnings ask. */
typedef enum { CHOICE, BITWISE, SUM, PRODUCT, UNARY } Precedence;

static void print(CScope *scope, const Expr *expr, Precedence outer);

static bool is_unsigned(Elem storage)
{
    return *c_storage_suffix(storage) == 'u' && !c_small_float(storage);
}

/* An operand of an operator. MISRA C keeps unsigned values apart from signed ones. */
static void print_term(CScope *scope, const Expr *expr, Precedence outer)
{
    if (expr->kind == EXPR_LOAD && !expr->depth && expr->type == ELEM_I32 &&
        is_unsigned(expr->storage))
        text_puts(scope->out, "(int32_t)");
    print(scope, expr, outer);
}

const char *c_use_variable(CScope *scope, int variable)
{
    scope->is_used[variable] = true;
    return scope->function->variables.items[variable].name;
}

void c_variable(CScope *scope, int variable)
{
    text_puts(scope->out, c_use_variable(scope, variable));
}

const char *c_width_prefix(const Expr *expr)
{
    return expr->lanes ? "v" : "";
}

static bool is_comparison(const Expr *expr)
{
    return expr_is_prim(expr, PRIM_EQ) || expr_is_prim(expr, PRIM_LT) ||
           expr_is_prim(expr, PRIM_LE);
}

/* C's operator serves where it is defined for all values that can reach it. */
static bool is_infix(const Expr *expr)
{
    if (expr->lanes || !prims[expr->prim].infix || is_comparison(expr))
        return false;
    if (expr->prim == PRIM_SHR)
        return range_contains((Range){0, elem_bits(expr->type) - 1}, expr->args[1]->range);
    if (expr->prim == PRIM_DIV && !elem_is_float(expr->type))
        return expr->args[1]->range.low > 0;
    return !(expr->flags & EXPR_WRAPS) || expr->prim >= PRIM_REM;
}

static Precedence precedence(const Expr *expr)
{
    if (expr->kind == EXPR_WHEN || (expr_is_prim(expr, PRIM_SELECT) && !expr->lanes))
        return CHOICE;
    if (expr->kind == EXPR_INDEX && !expr->lanes) {
        const AxisSet axes = affine_axes(expr->affine);
        const bool is_one_axis = __builtin_popcount(axes) == 1 && !expr->affine->constant;
        return is_one_axis && expr->affine->scale[__builtin_ctz(axes)] == 1 ? UNARY : SUM;
    }
    if (expr->kind != EXPR_PRIM || !is_infix(expr))
        return UNARY;
    if (expr->prim == PRIM_ADD || expr->prim == PRIM_SUB)
        return SUM;
    return expr->prim >= PRIM_AND ? BITWISE : PRODUCT;
}

/* MISRA C lets a cast of an operator's result narrow it, but not widen it or change its kind. The
 * runtime has functions for the rest. */
static bool is_cast(const Expr *expr)
{
    if (expr->lanes || expr->prim < PRIM_TO_I32 || expr->prim > PRIM_TO_F64)
        return false;
    const Elem from = expr->args[0]->type;
    const bool is_plain = precedence(expr->args[0]) == UNARY;
    if (elem_is_float(from) != elem_is_float(expr->type))
        return is_plain && !elem_is_float(from);
    return is_plain || elem_bytes(expr->type) < elem_bytes(from);
}

static void print_infix(CScope *scope, const Expr *expr)
{
    const Precedence own = precedence(expr);
    const Expr *right = expr->args[1];
    if (expr->prim == PRIM_SUB && expr_is_int(expr->args[0], 0)) {
        text_putc(scope->out, '-');
        print_term(scope, right, UNARY);
        return;
    }
    print_term(scope, expr->args[0], own == BITWISE ? PRODUCT : own);
    if (expr->prim == PRIM_ADD && right->kind == EXPR_CONSTANT && right->type == ELEM_I32 &&
        right->value.i < 0 && right->value.i > INT32_MIN) {
        text_printf(scope->out, " - %" PRId64, -right->value.i);
        return;
    }
    text_printf(scope->out, " %s ", prims[expr->prim].infix);
    print_term(scope, right, own == PRODUCT ? UNARY : PRODUCT);
}

/* Special values matter where a float is compared or rounded to an integer. Floats that only stand
 * in for integers never are: they end in a conversion that knows them to fit, or in their bits. */
static void note_floats(CScope *scope, const Expr *expr)
{
    const bool tells_apart =
        is_comparison(expr) || expr_is_prim(expr, PRIM_TO_I32) || expr_is_prim(expr, PRIM_TO_I64);
    if (tells_apart && elem_is_float(expr->args[0]->type))
        scope->floats = ANY_FLOATS;
    else if (elem_is_float(expr->type) && scope->floats == NO_FLOATS)
        scope->floats = FINITE_FLOATS;
}

/* Tests of indices, which `&&` joins. Tests of data are joined by `&`, which needs no branch. */
static bool is_guard(const Expr *expr)
{
    if (expr_is_prim(expr, PRIM_AND))
        return is_guard(expr->args[0]) && is_guard(expr->args[1]);
    if (expr->kind == EXPR_VARIABLE)
        return range_contains((Range){0, 1}, expr->range);
    return is_comparison(expr) &&
           (expr->args[0]->kind == EXPR_INDEX || expr->args[1]->kind == EXPR_INDEX) &&
           !(expr->flags & EXPR_HAS_CHECK);
}

void c_condition(CScope *scope, const Expr *expr)
{
    if (is_comparison(expr)) {
        note_floats(scope, expr);
        print_term(scope, expr->args[0], SUM);
        text_printf(scope->out, " %s ", prims[expr->prim].infix);
        print_term(scope, expr->args[1], SUM);
    } else if (expr_is_prim(expr, PRIM_AND) && is_guard(expr)) {
        c_condition(scope, expr->args[0]);
        text_puts(scope->out, " && ");
        c_condition(scope, expr->args[1]);
    } else {
        print_term(scope, expr, SUM);
        text_puts(scope->out, " != 0");
    }
}

static void print_choice(CScope *scope, const Expr *expr)
{
    c_condition(scope, expr->args[0]);
    text_puts(scope->out, " ? ");
    print_term(scope, expr->args[1], SUM);
    text_puts(scope->out, " : ");
    print_term(scope, expr->args[2], SUM);
}

static void print_function_name(CScope *scope, const Expr *expr)
{
    Text *out = scope->out;
    const PrimInfo *info = &prims[expr->prim];
    const Elem subject = expr->args[prim_subject(expr->prim)]->type;
    const bool is_fabs = expr->prim == PRIM_ABS && elem_is_float(subject);
    if (!expr->lanes && (is_fabs || info->flags & PRIM_LIBM)) {
        text_printf(out, "%s%s", is_fabs ? "fabs" : info->name, subject == ELEM_F32 ? "f" : "");
        return;
    }
    const bool leaves_lanes = expr->prim == PRIM_ANY || expr->prim == PRIM_FIRST;
    text_printf(out, "tosa_%s%s", c_width_prefix(leaves_lanes ? expr->args[0] : expr), info->name);
    if (expr->prim == PRIM_DOT)
        text_printf(out, "_%s_%sx%d", c_storage_suffix(expr->args[1]->storage),
                    c_storage_suffix(expr->args[2]->storage), expr->args[2]->depth);
    else if (!(info->flags & PRIM_UNTYPED))
        text_printf(out, "_%s", c_storage_suffix(subject));
}

static void print_prim(CScope *scope, const Expr *expr)
{
    Text *out = scope->out;
    scope->divides_vectors |= expr->lanes && !elem_is_float(expr->type) &&
                              (expr->prim == PRIM_DIV || expr->prim == PRIM_REM);
    if (is_infix(expr)) {
        print_infix(scope, expr);
    } else if (is_comparison(expr) && !expr->lanes) {
        text_puts(out, "tosa_from_bool(");
        c_condition(scope, expr);
        text_putc(out, ')');
    } else if (is_cast(expr)) {
        text_printf(out, "(%s)", c_storage_type(expr->type));
        print(scope, expr->args[0], UNARY);
    } else {
        print_function_name(scope, expr);
        text_puts(out, expr->prim == PRIM_CHECK_INDEX ? "(&status, " : "(");
        for (int i = 0; i < expr->arg_count; i++) {
            text_puts(out, i ? ", " : "");
            c_expr(scope, expr->args[i]);
        }
        text_putc(out, ')');
    }
}

/* An infinity or a NaN stays in the kernel, as its caller's file may be built with fast math. */
static bool may_be_passed(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && (!elem_is_float(expr->type) || isfinite(expr->value.f));
}

static void print_spread_constant(CScope *scope, const Expr *constant)
{
    const int place = scope->constants.count;
    VEC_PUSH(scope->out->ctx, &scope->constants, constant);
    if (!scope->family)
        return;
    if (scope->family->parameter_of[place] == NOT_A_PARAMETER)
        c_expr(scope, constant);
    else
        text_printf(scope->out, CONSTANT_PARAMETER, scope->family->parameter_of[place]);
}

static void print(CScope *scope, const Expr *expr, Precedence outer)
{
    Text *out = scope->out;
    const Precedence own = precedence(expr);
    scope->has_whole_vectors |= expr->lanes && !scope->is_in_parts;
    note_floats(scope, expr);
    text_puts(out, own < outer ? "(" : "");
    if (own == CHOICE) {
        print_choice(scope, expr);
    } else if (expr->kind == EXPR_CONSTANT) {
        c_literal(out, expr->type, expr->value);
    } else if (expr->kind == EXPR_VARIABLE) {
        c_variable(scope, expr->slot);
    } else if (expr->kind == EXPR_INDEX) {
        c_index(scope, expr);
    } else if (expr->kind == EXPR_LOAD) {
        c_load(scope, expr);
    } else if (expr->kind == EXPR_SPLAT) {
        text_printf(out, "tosa_%ssplat_%s(", c_width_prefix(expr), c_storage_suffix(expr->type));
        if (may_be_passed(expr->args[0]))
            print_spread_constant(scope, expr->args[0]);
        else
            c_expr(scope, expr->args[0]);
        text_putc(out, ')');
    } else {
        INVARIANT(out->ctx, expr->kind == EXPR_PRIM);
        print_prim(scope, expr);
    }
    text_puts(out, own < outer ? ")" : "");
}

void c_expr(CScope *scope, const Expr *expr)
{
    print(scope, expr, CHOICE);
}

void c_operand(CScope *scope, const Expr *expr)
{
    print(scope, expr, UNARY);
}

void c_summand(CScope *scope, const Expr *expr)
{
    print_term(scope, expr, SUM);
}

void c_narrowed(CScope *scope, const Expr *expr, Elem storage)
{
    if (is_unsigned(storage) && precedence(expr) != UNARY) {
        text_printf(scope->out, "tosa_low_%s(", c_storage_suffix(storage));
        c_expr(scope, expr);
        text_putc(scope->out, ')');
    } else {
        text_printf(scope->out, "(%s)", c_storage_type(storage));
        c_operand(scope, expr);
    }
}
