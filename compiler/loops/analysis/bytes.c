#include "loops/analysis/bytes.h"

#include "loops/analysis/table.h"

const Expr *byte_table_index(const Generic *g, const Expr *load)
{
    if (load->kind != EXPR_LOAD || load->depth ||
        !is_byte_table(g->inputs.items[load->slot], load) ||
        !value_static(g->inputs.items[load->slot]))
        return NULL;
    const Expr *index = load->args[0];
    const bool is_masked = expr_is_prim(index, PRIM_AND) && expr_is_int(index->args[1], UINT8_MAX);
    return is_masked ? index->args[0] : index;
}

static bool arguments_fit(const Expr *extreme, Elem byte)
{
    const Expr *a = extreme->args[0];
    return (a->kind == EXPR_ACCUMULATOR ? byte == ELEM_I8
                                        : range_contains(elem_range(byte), a->range)) &&
           range_contains(elem_range(byte), extreme->args[1]->range);
}

bool compares_signed_bytes(const Expr *extreme)
{
    return arguments_fit(extreme, ELEM_I8);
}

static bool is_bytewise_prim(const Expr *node)
{
    if (node->prim == PRIM_MIN || node->prim == PRIM_MAX)
        return arguments_fit(node, ELEM_I8) || arguments_fit(node, ELEM_U8);
    if (node->prim == PRIM_ADD)
        return node->args[1]->kind == EXPR_CONSTANT;
    return node->prim == PRIM_AND || node->prim == PRIM_OR || node->prim == PRIM_XOR;
}

bool is_bytewise(const Generic *g, const Expr *value)
{
    /* Shared nodes are visited again, so a deep body is not worth the walk. */
    enum { MAX_HEIGHT = 12 };
    if (value->type != ELEM_I32 || value->height > MAX_HEIGHT)
        return false;
    switch (value->kind) {
    case EXPR_CONSTANT:
    case EXPR_ACCUMULATOR: return true;
    case EXPR_LOAD:
        if (byte_table_index(g, value))
            return is_bytewise(g, byte_table_index(g, value));
        return !value->depth && (value->storage == ELEM_I8 || value->storage == ELEM_U8);
    case EXPR_WITHIN: break;
    case EXPR_PRIM:
        if (is_bytewise_prim(value))
            break;
        return false;
    default: return false;
    }
    return is_bytewise(g, value->args[0]) && is_bytewise(g, value->args[1]);
}
