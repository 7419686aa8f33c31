#include "loops/analysis/table.h"

#include <string.h>

#include "ir/builtin.h"
#include "ir/collector.h"
#include "ir/unseal.h"

typedef struct {
    const Expr *expr;
    const Attr *constant;
    int args[MAX_ARGS];
    int64_t index; /* the value of expr->affine at the current point */
    Scalar value;
} Node;

Elem narrowest_storage(Range range, Elem wide)
{
    const Elem narrow[] = {ELEM_I8, ELEM_U8, ELEM_I16};
    for (int i = 0; i < COUNT_OF(narrow); i++)
        if (range_contains(elem_range(narrow[i]), range))
            return narrow[i];
    return wide;
}

Affine table_offset(const Generic *g, AxisSet axes)
{
    Affine offset = {0};
    int64_t stride = 1;
    for (int a = g->axes.count - 1; a >= 0; a--) {
        if (axes & AXIS_BIT(a)) {
            offset.scale[a] = stride;
            stride *= g->axes.items[a].extent;
        }
    }
    return offset;
}

static Node *prepare(const Generic *g, const ExprList *exprs)
{
    Node *nodes = NEW_ARRAY(g->ctx, Node, exprs->count);
    for (int i = 0; i < exprs->count; i++) {
        const Expr *expr = exprs->items[i];
        ((Expr *)expr)->use_count = i;
        nodes[i] = (Node){.expr = expr, .value = expr->value};
        nodes[i].index = expr->affine ? expr->affine->constant : 0;
        if (expr->kind == EXPR_LOAD)
            nodes[i].constant = value_constant(g->inputs.items[expr->slot]);
        for (int k = 0; k < expr->arg_count; k++)
            nodes[i].args[k] = expr->args[k]->use_count;
    }
    return nodes;
}

static Scalar evaluate(const Node *node, const Node *nodes)
{
    const Expr *expr = node->expr;
    const Scalar args[MAX_ARGS] = {nodes[node->args[0]].value, nodes[node->args[1]].value,
                                   nodes[node->args[2]].value};
    switch (expr->kind) {
    case EXPR_INDEX: return (Scalar){.i = node->index};
    case EXPR_WITHIN: return args[node->index < 0 || node->index >= expr->extent];
    case EXPR_PRIM:
        return prim_evaluate(expr->prim, expr->args[prim_subject(expr->prim)]->type, args);
    case EXPR_LOAD: {
        /* Out of range, a guard above discards the value. */
        const int64_t at = node->index + (expr->arg_count ? args[0].i : 0);
        return dense_at(node->constant, at >= 0 && at < node->constant->count ? at : 0);
    }
    default: return node->value;
    }
}

static void advance(const Generic *g, AxisSet axes, int64_t *point, Node *nodes, int count)
{
    for (int a = g->axes.count - 1; a >= 0; a--) {
        if (!(axes & AXIS_BIT(a)))
            continue;
        const int64_t move = point[a] + 1 < g->axes.items[a].extent ? 1 : -point[a];
        point[a] += move;
        for (int i = 0; i < count; i++)
            if (nodes[i].expr->affine)
                nodes[i].index += move * nodes[i].expr->affine->scale[a];
        if (move > 0)
            return;
    }
}

bool reads_sealed(const Generic *g, InputSet inputs)
{
    for (int slot = 0; slot < g->inputs.count; slot++)
        if ((inputs >> slot & 1) && dense_is_sealed(value_static(g->inputs.items[slot])))
            return true;
    return false;
}

void *table_evaluate(const Generic *g, const Expr *expr, AxisSet axes, Elem storage)
{
    INVARIANT(g->ctx, !reads_sealed(g, expr->inputs));
    const ExprList exprs = expr_nodes(g->ctx, expr);
    Node *nodes = prepare(g, &exprs);
    const int64_t count = generic_points(g, axes);
    if (count > INT32_MAX)
        diag_fatal(g->ctx, NO_LOC, "a table of %s has more than the limit of %d elements", g->name,
                   INT32_MAX);
    void *data = heap_alloc(g->ctx, (size_t)count, (size_t)elem_bytes(storage));
    int64_t point[MAX_AXES] = {0};
    for (int64_t at = 0; at < count; at++) {
        for (int i = 0; i < exprs.count; i++)
            nodes[i].value = evaluate(&nodes[i], nodes);
        elem_store(storage, data, at, nodes[exprs.count - 1].value);
        advance(g, axes, point, nodes, exprs.count);
    }
    return data;
}

Value *table_constant(const Builder *b, const char *role, Elem storage, int64_t count,
                      const void *data)
{
    Context *ctx = b->ctx;
    Value *value =
        build_constant(b, attr_dense_collected(ctx, type_tensor_1d(ctx, storage, count), data));
    op_set_attr(ctx, value->op, "tosa2c.role", attr_string(ctx, role));
    return value;
}

const char *table_role(const Value *constant)
{
    /* It becomes a name in the C, and may have been read from text. */
    const char *role = op_string(constant->op, "tosa2c.role");
    return role && *role && !role[strspn(role, "abcdefghijklmnopqrstuvwxyz_")] ? role : NULL;
}

Value *table_make(const Builder *b, const Generic *g, TableForm form, TableMaker *make,
                  const void *user)
{
    Context *ctx = b->ctx;
    if (!reads_sealed(g, form.inputs))
        return table_constant(b, form.role, form.storage, form.count, make(g, user));
    Generic open = generic_unshared(g);
    open.inputs.items = COPY_ARRAY(ctx, Value *, g->inputs.items, g->inputs.count);
    for (int slot = 0; slot < g->inputs.count; slot++)
        if (reads_sealed(g, form.inputs & (InputSet)1 << slot))
            open.inputs.items[slot] = build_constant(
                &(Builder){.ctx = ctx}, dense_unsealed(ctx, value_static(g->inputs.items[slot])));
    Value *table = table_constant(b, form.role, form.storage, form.count, make(&open, user));
    int origin = 0;
    for (int slot = 0; slot < g->inputs.count && !origin; slot++)
        if (form.inputs >> slot & 1)
            origin = dense_origin_for(value_constant(table), value_static(g->inputs.items[slot]));
    op_set_attr(ctx, table->op, "value", dense_sealed(ctx, value_constant(table), origin));
    return table;
}

typedef struct {
    const Expr *expr;
    AxisSet axes;
    Elem storage;
} Evaluation;

static const void *make_by_evaluation(const Generic *g, const void *user)
{
    const Evaluation *e = user;
    return table_evaluate(g, e->expr, e->axes, e->storage);
}

Value *table_of(const Builder *b, const Generic *g, const char *role, const Expr *expr,
                AxisSet axes, Elem storage)
{
    return table_make(b, g, (TableForm){role, storage, generic_points(g, axes), expr->inputs},
                      make_by_evaluation, &(Evaluation){expr, axes, storage});
}

const Expr *table_load(const Builder *b, Generic *g, const char *role, const Expr *expr,
                       Elem storage)
{
    if (expr->kind == EXPR_CONSTANT)
        return expr;
    const bool has_range_only = reads_sealed(g, expr->inputs) && !elem_is_float(storage);
    if (has_range_only && expr->range.low == expr->range.high)
        return expr_int(g->ctx, compute_type(storage), expr->range.low);
    const Expr *load =
        expr_load(g, table_of(b, g, role, expr, expr->axes, storage), table_offset(g, expr->axes));
    return has_range_only && range_contains(load->range, expr->range)
               ? expr_assume(g->ctx, load, expr->range)
               : load;
}

bool is_byte_table(const Value *table, const Expr *load)
{
    return (load->storage == ELEM_I8 || load->storage == ELEM_U8) && load->arg_count &&
           type_count(table->type) == BYTE_VALUES && affine_equal(load->affine, &(Affine){0});
}
