#include "loops/print_expr.h"

#include <string.h>

#include "loops/layout.h"

static const char *string_field(const Field *field, const void *record)
{
    return *(const char *const *)(const void *)((const char *)record + field->offset);
}

static Range range_field(const Field *field, const void *record)
{
    return *(const Range *)(const void *)((const char *)record + field->offset);
}

static bool field_differs(const Field *field, const void *a, const void *b)
{
    if (field->kind == FIELD_STRING)
        return string_field(field, a) != NULL;
    if (field->kind == FIELD_RANGE)
        return range_field(field, a).low != range_field(field, b).low ||
               range_field(field, a).high != range_field(field, b).high;
    return field_get(field, a) != field_get(field, b);
}

static void print_field(Text *out, const Field *field, const void *record)
{
    const bool is_truth = field->kind == FIELD_BOOL || field->kind == FIELD_BIT;
    text_puts(out, field->name);
    if (is_truth && field_get(field, record))
        return;
    text_puts(out, " = ");
    switch (field->kind) {
    case FIELD_BOOL:
    case FIELD_BIT: text_puts(out, "false"); break;
    case FIELD_INT:
    case FIELD_INT64: print_integer(out, field_get(field, record)); break;
    case FIELD_ENUM: text_puts(out, field->words[field_get(field, record)]); break;
    case FIELD_ELEM:
        text_puts(out,
                  field_get(field, record) ? elem_name((Elem)field_get(field, record)) : "none");
        break;
    case FIELD_STRING:
        print_quoted(out, string_field(field, record), strlen(string_field(field, record)));
        break;
    case FIELD_RANGE:
        text_putc(out, '[');
        print_integer(out, range_field(field, record).low);
        text_puts(out, ", ");
        print_integer(out, range_field(field, record).high);
        text_putc(out, ']');
        break;
    }
}

void print_fields(Text *out, const Field *fields, const void *record, const void *implied)
{
    bool any = false;
    for (const Field *field = fields; field->name; field++) {
        if (!field_differs(field, record, implied))
            continue;
        text_puts(out, any ? ", " : "<");
        print_field(out, field, record);
        any = true;
    }
    if (any)
        text_putc(out, '>');
}

void print_numbered(Text *out, const char *prefix, int number)
{
    text_puts(out, prefix);
    print_integer(out, number);
}

/* `name` is NULL for the constant. */
static void print_term(Text *out, int64_t scale, const char *name, bool is_first)
{
    if (!is_first)
        text_puts(out, scale < 0 ? " - " : " + ");
    else if (scale < 0)
        text_putc(out, '-');
    if (!name || (scale != 1 && scale != -1)) {
        print_integer(out, scale < 0 && scale > INT64_MIN ? -scale : scale);
        text_puts(out, name ? " * " : "");
    }
    text_puts(out, name ? name : "");
}

static void print_affine(const BodyPrinter *p, const Affine *affine, bool is_first)
{
    for (int a = 0; a < MAX_AXES; a++) {
        if (affine->scale[a]) {
            print_term(p->out, affine->scale[a], p->axis_names[a] ? p->axis_names[a] : "?",
                       is_first);
            is_first = false;
        }
    }
    if (affine->constant || is_first)
        print_term(p->out, affine->constant, NULL, is_first);
}

static bool print_indices(const BodyPrinter *p, const Type *type, const Affine *offset)
{
    Layout layout = {.rank = type->rank};
    Affine index[MAX_AXES];
    if (type->rank < 2 || type->rank > MAX_AXES || !type_is_static(type) || !type_count(type) ||
        type_count(type) > MAX_TEXT_NUMBER)
        return false;
    for (int d = 0; d < type->rank; d++)
        layout.extents[d] = type->dims[type->rank - 1 - d];
    if (!delinearize(p->body.generic, offset, p->guards, &layout, index, NULL))
        return false;
    for (int d = type->rank - 1; d >= 0; d--) {
        print_affine(p, &index[d], true);
        text_puts(p->out, d ? ", " : "]");
    }
    return true;
}

void print_offset(const BodyPrinter *p, const Type *type, const Affine *affine, const Expr *more)
{
    text_putc(p->out, '[');
    if (type && !more && print_indices(p, type, affine))
        return;
    if (more) {
        text_putc(p->out, '(');
        print_expr(p, more);
        text_putc(p->out, ')');
    }
    print_affine(p, affine, !more);
    text_putc(p->out, ']');
}

static void print_node(const BodyPrinter *p, const Expr *expr, bool with_range);

/* In a kernel only the ranges of divisors and shift counts still matter: they let the C use its own
 * operators. */
static bool is_divisor(const Expr *expr, int index)
{
    return index == 1 && (expr_is_prim(expr, PRIM_DIV) || expr_is_prim(expr, PRIM_SHR));
}

static void print_guarded(BodyPrinter p, const Expr *within)
{
    const Border guard = {within, p.guards};
    p.guards = &guard;
    print_expr(&p, within->args[0]);
}

static void print_call(const BodyPrinter *p, const char *name, const Expr *expr)
{
    text_puts(p->out, name);
    text_putc(p->out, '(');
    if (expr->affine)
        print_affine(p, expr->affine, true);
    if (expr->kind == EXPR_WITHIN) {
        text_puts(p->out, " in ");
        print_integer(p->out, expr->extent);
    }
    for (int i = 0; i < expr->arg_count; i++) {
        text_puts(p->out, i || expr->affine ? ", " : "");
        if (expr->kind == EXPR_WITHIN && i == 0 && affine_axes(expr->affine))
            print_guarded(*p, expr);
        else
            print_node(p, expr->args[i], p->body.generic || is_divisor(expr, i));
    }
    text_putc(p->out, ')');
}

static void print_structure(const BodyPrinter *p, const Expr *expr)
{
    const Function *function = p->body.function;
    switch (expr->kind) {
    case EXPR_CONSTANT:
        print_scalar(p->out, expr->type, expr->value);
        if (expr->type != ELEM_I32) {
            text_puts(p->out, " : ");
            text_puts(p->out, elem_name(expr->type));
        }
        break;
    case EXPR_LOAD:
        if (function)
            text_puts(p->out, function->variables.items[expr->slot].name);
        else
            print_numbered(p->out, "in", expr->slot);
        print_offset(p, function ? NULL : p->body.generic->inputs.items[expr->slot]->type,
                     expr->affine, expr->args[0]);
        break;
    case EXPR_ACCUMULATOR: print_numbered(p->out, "acc", expr->slot); break;
    case EXPR_VARIABLE: text_puts(p->out, function->variables.items[expr->slot].name); break;
    case EXPR_INDEX: print_call(p, "index", expr); break;
    case EXPR_WITHIN: print_call(p, "within", expr); break;
    case EXPR_WHEN: print_call(p, "when", expr); break;
    case EXPR_SPLAT: print_call(p, "splat", expr); break;
    case EXPR_PRIM: print_call(p, prims[expr->prim].name, expr); break;
    }
}

static void print_node(const BodyPrinter *p, const Expr *expr, bool with_range)
{
    if (p->body.generic && expr->use_count < 0) {
        print_numbered(p->out, "t", -1 - expr->use_count);
        return;
    }
    const Expr implied = implied_expr(p->body, expr);
    Expr shown = *expr;
    shown.flags &= EXPR_WRAPS;
    if (!with_range || elem_is_float(expr->type))
        shown.range = implied.range;
    print_structure(p, expr);
    print_fields(p->out, expr_fields, &shown, &implied);
}

void print_expr(const BodyPrinter *p, const Expr *expr)
{
    print_node(p, expr, p->body.generic != NULL);
}
