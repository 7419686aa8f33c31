#include "loops/syntax.h"

#include <string.h>

static const char *const marks[] = {"serial", "band", "unroll", "lane", "shared", "matrix", NULL};

// clang-format off
#define FIELD(text, field_kind, Record, member, ...)                                               \
    {.name = (text), .kind = FIELD_##field_kind, .offset = offsetof(Record, member), __VA_ARGS__}
#define PLAIN(text, field_kind, Record, member) FIELD(text, field_kind, Record, member, .words = NULL)
#define NUMBER(text, field_kind, Record, member, low, high)                                        \
    FIELD(text, field_kind, Record, member, .allowed = {low, high})

const Field generic_fields[] = {
    PLAIN("sources", STRING, Generic, sources),
    NUMBER("layer", INT, Generic, layer, 0, INT32_MAX),
    NUMBER("checksum", INT64, Generic, checksum, 0, UINT32_MAX),
    PLAIN("scheduled", BOOL, Generic, is_scheduled),
    PLAIN("threaded", BOOL, Generic, is_threaded),
    PLAIN("direct_sum", BOOL, Generic, needs_direct_sum),
    PLAIN("instruction", STRING, Generic, plan.instruction),
    PLAIN("scalar", BOOL, Generic, plan.is_scalar),
    PLAIN("a", ELEM, Generic, plan.a.storage),
    PLAIN("copy_a", BOOL, Generic, plan.a.may_copy),
    PLAIN("a_along_lanes", BOOL, Generic, plan.a.follows_lanes),
    PLAIN("retype_a", BOOL, Generic, plan.retypes_producer),
    PLAIN("b", ELEM, Generic, plan.b.storage),
    PLAIN("copy_b", BOOL, Generic, plan.b.may_copy),
    PLAIN("b_along_lanes", BOOL, Generic, plan.b.follows_lanes),
    NUMBER("partial_sums", INT64, Generic, plan.partial_sums, 0, 1024),
    NUMBER("pixels", INT64, Generic, plan.pixels, 0, 64),
    PLAIN("narrow_sums", BOOL, Generic, plan.narrows_sums),
    NUMBER("rate", INT64, Generic, pace.rate, 0, INT32_MAX),
    NUMBER("lead", INT64, Generic, pace.lead, -INT32_MAX, INT32_MAX),
    NUMBER("trail", INT64, Generic, pace.trail, -INT32_MAX, INT32_MAX),
    {0},
};

const Field axis_fields[] = {
    FIELD("mark", ENUM, Axis, mark, .words = marks),
    NUMBER("origin", INT, Axis, origin, 0, MAX_AXES - 1),
    NUMBER("step", INT64, Axis, step, 1, MAX_TEXT_NUMBER),
    NUMBER("limit", INT64, Axis, limit, 1, MAX_TEXT_NUMBER),
    {0},
};

const Field shortcut_fields[] = {
    PLAIN("witness", BOOL, Accumulator, is_witness),
    {0},
};

const Field store_fields[] = {
    NUMBER("depth", INT, Store, depth, 0, 16),
    {0},
};

const Field expr_fields[] = {
    PLAIN("type", ELEM, Expr, type),
    PLAIN("storage", ELEM, Expr, storage),
    NUMBER("lanes", INT, Expr, lanes, 0, INT32_MAX),
    NUMBER("stride", INT64, Expr, stride, -MAX_TEXT_NUMBER, MAX_TEXT_NUMBER),
    NUMBER("depth", INT, Expr, depth, 0, 4 * MATRIX_SIDE),
    PLAIN("range", RANGE, Expr, range),
    PLAIN("wraps", BIT, Expr, flags),
    {0},
};

const Field kernel_fields[] = {
    NUMBER("layer", INT, Kernel, layer, 0, INT32_MAX),
    NUMBER("checksum", INT64, Kernel, checksum, 0, UINT32_MAX),
    {0},
};

const Field function_fields[] = {
    PLAIN("status", BOOL, Function, has_status),
    PLAIN("sources", STRING, Function, sources),
    PLAIN("description", STRING, Function, description),
    {0},
};

const Field variable_fields[] = {
    PLAIN("type", ELEM, Variable, type),
    NUMBER("lanes", INT, Variable, lanes, 0, INT32_MAX),
    NUMBER("depth", INT, Variable, depth, 0, 16),
    PLAIN("spread", BOOL, Variable, is_spread),
    PLAIN("axis", BOOL, Variable, is_axis),
    PLAIN("pointer", BOOL, Variable, is_pointer),
    PLAIN("pinned", BOOL, Variable, is_pinned),
    PLAIN("written", BOOL, Variable, is_written),
    {0},
};
// clang-format on

_Static_assert(sizeof(Mark) == sizeof(int) && sizeof(Elem) == sizeof(int),
               "enums are read as ints");

int64_t field_get(const Field *field, const void *record)
{
    const void *member = (const char *)record + field->offset;
    if (field->kind == FIELD_BOOL)
        return *(const bool *)member;
    return field->kind == FIELD_INT64 ? *(const int64_t *)member : *(const int *)member;
}

void field_set(const Field *field, void *record, int64_t value)
{
    void *member = (char *)record + field->offset;
    if (field->kind == FIELD_BOOL)
        *(bool *)member = value;
    else if (field->kind == FIELD_INT64)
        *(int64_t *)member = value;
    else
        *(int *)member = (int)value;
}

static void imply_variable(Expr *node, const Variable *variable)
{
    node->type = variable->depth ? ELEM_I32 : variable->type;
    node->storage = variable->depth ? variable->type : ELEM_NONE;
    node->depth = variable->depth;
    node->lanes = variable->lanes;
}

static void imply_choice(Expr *node, const Expr *inside, const Expr *outside)
{
    node->type = inside->type;
    node->lanes = inside->lanes != 0;
    node->range = range_union(inside->range, outside->range);
}

Expr implied_expr(Body body, const Expr *expr)
{
    Expr node = {.kind = expr->kind,
                 .slot = expr->slot,
                 .affine = expr->affine,
                 .arg_count = expr->arg_count};
    memcpy((void *)node.args, (const void *)expr->args, sizeof node.args);
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return (Expr){
            .type = expr->type, .value = expr->value, .range = {expr->value.i, expr->value.i}};
    case EXPR_INDEX:
        node.type = ELEM_I32;
        node.range = body.generic ? generic_range(body.generic, node.affine) : node.range;
        break;
    case EXPR_LOAD:
        node.storage = body.generic ? body.generic->inputs.items[node.slot]->type->elem
                                    : body.function->variables.items[node.slot].type;
        node.type = compute_type(node.storage);
        node.range = elem_range(node.storage);
        break;
    case EXPR_WITHIN:
        imply_choice(&node, node.args[0], node.args[1]);
        node.extent = expr->extent;
        break;
    case EXPR_ACCUMULATOR:
        node.type = body.generic->accumulators.items[node.slot].init->type;
        node.range = elem_range(node.type);
        break;
    case EXPR_PRIM: node = prim_node(expr->prim, expr->args); break;
    case EXPR_VARIABLE: imply_variable(&node, &body.function->variables.items[node.slot]); break;
    case EXPR_WHEN: imply_choice(&node, node.args[1], node.args[2]); break;
    case EXPR_SPLAT:
        node.type = node.args[0]->type;
        node.lanes = 1;
        break;
    }
    if (body.function) {
        node.range = elem_range(node.type);
        node.flags = 0;
    }
    return node;
}

Axis implied_axis(const Generic *g, const Axis *axis, int position)
{
    Axis implied = {.name = axis->name, .extent = axis->extent, .is_reduction = axis->is_reduction};
    if (g->is_scheduled) {
        implied.origin = position;
        implied.step = 1;
        implied.limit = axis->extent;
    }
    return implied;
}

Variable implied_variable(const Function *function, const Stmt *let)
{
    if (let->address)
        return function->variables.items[let->address->slot];
    const Expr *value = let->values.items[0];
    return (Variable){.type = value->depth ? value->storage : value->type,
                      .lanes = value->lanes != 0,
                      .depth = value->depth};
}
