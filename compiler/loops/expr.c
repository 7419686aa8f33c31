#include "loops/expr.h"

#include "loops/simplify.h"
#include "support/diagnostic.h"
#include "support/integer.h"

static unsigned own_flags(const Expr *node)
{
    unsigned flags = elem_bits(node->type) == 64 ? EXPR_HAS_WIDE : 0;
    switch (node->kind) {
    case EXPR_ACCUMULATOR: return flags | EXPR_HAS_ACCUMULATOR | EXPR_HAS_ARITHMETIC;
    case EXPR_WITHIN: return flags | EXPR_HAS_WITHIN;
    case EXPR_INDEX: return flags | EXPR_HAS_ARITHMETIC;
    case EXPR_LOAD: return flags | (node->arg_count ? EXPR_HAS_ARITHMETIC : 0);
    case EXPR_PRIM:
        flags |= node->prim == PRIM_SCALE || node->prim == PRIM_SCALE_DOUBLE ? EXPR_HAS_SCALE : 0;
        return flags | EXPR_HAS_ARITHMETIC | (node->prim == PRIM_CHECK_INDEX ? EXPR_HAS_CHECK : 0);
    default: return flags;
    }
}

const Expr *expr_node(Context *ctx, Expr node)
{
    node.flags = (node.flags & EXPR_WRAPS) | own_flags(&node);
    node.inputs = node.kind == EXPR_LOAD && node.slot < MAX_INPUTS ? (InputSet)1 << node.slot : 0;
    node.axes = node.affine ? affine_axes(node.affine) : 0;
    node.height = 0;
    node.stamp = 0;
    for (int i = 0; i < MAX_ARGS; i++) {
        if (i >= node.arg_count) {
            node.args[i] = NULL;
            continue;
        }
        node.flags |= node.args[i]->flags & ~(unsigned)EXPR_WRAPS;
        node.inputs |= node.args[i]->inputs;
        node.axes |= node.args[i]->axes;
        if (node.args[i]->height >= node.height)
            node.height = node.args[i]->height + 1;
    }
    if (elem_is_float(node.type))
        node.range = (Range){0};
    return intern_record(ctx, &node, offsetof(Expr, inputs), sizeof node);
}

const Expr *expr_constant(Context *ctx, Elem type, Scalar value)
{
    value = elem_narrow(type, value);
    return expr_node(
        ctx,
        (Expr){.kind = EXPR_CONSTANT, .type = type, .value = value, .range = {value.i, value.i}});
}

const Expr *expr_int(Context *ctx, Elem type, int64_t value)
{
    if (elem_is_float(type))
        return expr_float(ctx, type, (double)value);
    return expr_constant(ctx, type, (Scalar){.i = value});
}

const Expr *expr_float(Context *ctx, Elem type, double value)
{
    return expr_constant(ctx, type, (Scalar){.f = value});
}

static bool fits(Range range, Elem type)
{
    return range.low > INT64_MIN && range.high < INT64_MAX &&
           range_contains(elem_range(type), range);
}

bool prim_accepts(Prim prim, const Expr *const *args)
{
    const Elem subject = args[prim_subject(prim)]->type;
    for (int i = 0; i < prims[prim].arity; i++) {
        const bool is_i32 = i < prim_subject(prim) || (i && prim == PRIM_SCALE_16);
        if (args[i]->type != (is_i32 ? ELEM_I32 : subject))
            return false;
    }
    return prims[prim].types & TYPE_BIT(subject);
}

Expr prim_node(Prim prim, const Expr *const *args)
{
    const PrimInfo *info = &prims[prim];
    const Elem subject = args[prim_subject(prim)]->type;
    Expr node = {.kind = EXPR_PRIM,
                 .prim = prim,
                 .type = info->result ? info->result : subject,
                 .arg_count = info->arity};
    Range ranges[MAX_ARGS] = {{0}};
    for (int i = 0; i < info->arity; i++) {
        node.args[i] = args[i];
        node.lanes |= args[i]->lanes != 0;
        ranges[i] = args[i]->range;
    }
    if (elem_is_float(node.type))
        return node;
    node.range = prim_range(prim, subject, ranges);
    /* An extreme cannot overflow, and its rules rely on a constant argument bounding its range. */
    if (prim != PRIM_MIN && prim != PRIM_MAX && !fits(node.range, node.type)) {
        node.range = elem_range(node.type);
        node.flags = EXPR_WRAPS;
    }
    return node;
}

const Expr *expr_prim(Context *ctx, Prim prim, const Expr *const *args)
{
    INVARIANT(ctx, prim_accepts(prim, args));
    const Expr *simpler = simplify_prim(ctx, prim, args);
    return simpler ? simpler : expr_node(ctx, prim_node(prim, args));
}

const Expr *expr_unary(Context *ctx, Prim prim, const Expr *a)
{
    return expr_ternary(ctx, prim, a, a, a);
}

const Expr *expr_binary(Context *ctx, Prim prim, const Expr *a, const Expr *b)
{
    return expr_ternary(ctx, prim, a, b, b);
}

const Expr *expr_ternary(Context *ctx, Prim prim, const Expr *a, const Expr *b, const Expr *c)
{
    return expr_prim(ctx, prim, (const Expr *[MAX_ARGS]){a, b, c});
}

const Expr *expr_with_int(Context *ctx, Prim prim, const Expr *a, int64_t b)
{
    return expr_binary(ctx, prim, a, expr_int(ctx, a->type, b));
}

const Expr *expr_convert(Context *ctx, const Expr *value, Elem type)
{
    if (value->type == type)
        return value;
    if (type == ELEM_F32 || type == ELEM_F64)
        return expr_unary(ctx, type == ELEM_F32 ? PRIM_TO_F32 : PRIM_TO_F64, value);
    if (type == ELEM_I64 && value->type == ELEM_F32)
        value = expr_unary(ctx, PRIM_TO_F64, value);
    if (type == ELEM_I32 && value->type == ELEM_F64) {
        value = expr_with_int(ctx, PRIM_MAX, expr_unary(ctx, PRIM_TO_I64, value), INT32_MIN);
        value = expr_with_int(ctx, PRIM_MIN, value, INT32_MAX);
    }
    return expr_unary(ctx, type == ELEM_I32 ? PRIM_TO_I32 : PRIM_TO_I64, value);
}

const Expr *expr_narrow(Context *ctx, const Expr *value, Elem storage)
{
    value = expr_convert(ctx, value, compute_type(storage));
    switch (storage) {
    case ELEM_F16: return expr_unary(ctx, PRIM_ROUND_F16, value);
    case ELEM_BF16: return expr_unary(ctx, PRIM_ROUND_BF16, value);
    case ELEM_F8E4M3: return expr_unary(ctx, PRIM_ROUND_F8E4M3, value);
    case ELEM_F8E5M2: return expr_unary(ctx, PRIM_ROUND_F8E5M2, value);
    default: break;
    }
    if (elem_is_float(storage) || range_contains(elem_range(storage), value->range))
        return value;
    if (elem_min(storage) == 0)
        return expr_with_int(ctx, PRIM_AND, value, elem_max(storage));
    const int spare = elem_bits(value->type) - elem_bits(storage);
    return expr_with_int(ctx, PRIM_SHR, expr_with_int(ctx, PRIM_SHL, value, spare), spare);
}

const Expr *expr_assume(Context *ctx, const Expr *value, Range range)
{
    if (range_contains(range, value->range))
        return value;
    Expr node = *value;
    node.range = (Range){max64(range.low, value->range.low), min64(range.high, value->range.high)};
    return expr_node(ctx, node);
}

/* The same kind of node over other arguments, simplified. */
static const Expr *expr_with_args(Context *ctx, const Expr *expr, const Expr *const *args)
{
    bool changed = false;
    Expr node = *expr;
    for (int i = 0; i < expr->arg_count; i++) {
        changed |= args[i] != expr->args[i];
        node.args[i] = args[i];
    }
    if (!changed)
        return expr;
    if (expr->kind == EXPR_PRIM)
        return expr_prim(ctx, expr->prim, args);
    if (expr->kind == EXPR_WITHIN) {
        if (args[0] == args[1])
            return args[0];
        node.type = args[0]->type;
        node.range = range_union(args[0]->range, args[1]->range);
    }
    return expr_node(ctx, node);
}

const Expr *rewrite_args(Rewriter *rewriter, const Expr *expr)
{
    const Expr *args[MAX_ARGS] = {0};
    for (int i = 0; i < expr->arg_count; i++)
        args[i] = rewrite(rewriter, expr->args[i]);
    return expr_with_args(rewriter->ctx, expr, args);
}

const Expr *rewrite(Rewriter *rewriter, const Expr *expr)
{
    if (!expr)
        return NULL;
    if (!rewriter->stamp)
        rewriter->stamp = context_stamp(rewriter->ctx);
    if (expr->stamp == rewriter->stamp)
        return expr->memo;
    const Expr *result = rewriter->replace(rewriter, expr);
    if (!result)
        result = rewrite_args(rewriter, expr);
    Expr *scratch = (Expr *)expr;
    scratch->stamp = rewriter->stamp;
    scratch->memo = result;
    return result;
}

static const Expr *replace_node(Rewriter *rewriter, const Expr *expr)
{
    const Expr *const *from_and_to = rewriter->user;
    return expr == from_and_to[0] ? from_and_to[1] : NULL;
}

Rewriter rewriter_replacing(Context *ctx, const Expr *from, const Expr *to)
{
    const Expr *const from_and_to[] = {from, to};
    return (Rewriter){ctx, replace_node, COPY_ARRAY(ctx, const Expr *, from_and_to, 2), 0};
}

int expr_collect(Context *ctx, const Expr *expr, uint64_t stamp, ExprList *nodes)
{
    if (!expr)
        return 0;
    Expr *scratch = (Expr *)expr;
    if (expr->stamp == stamp) {
        scratch->use_count++;
        return 0;
    }
    scratch->stamp = stamp;
    scratch->use_count = 1;
    int count = 1;
    for (int i = 0; i < expr->arg_count; i++)
        count += expr_collect(ctx, expr->args[i], stamp, nodes);
    if (nodes)
        VEC_PUSH(ctx, nodes, expr);
    return count;
}

ExprList expr_nodes(Context *ctx, const Expr *expr)
{
    ExprList nodes = {0};
    expr_collect(ctx, expr, context_stamp(ctx), &nodes);
    return nodes;
}
