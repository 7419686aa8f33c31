/* Applies the table of lowerings, and refuses what the loop IR cannot express. */
#include <inttypes.h>
#include <string.h>

#include "ir/builtin.h"
#include "passes/lower/lowering.h"
#include "support/integer.h"
#include "support/text.h"
#include "tosa/validate.h"

void refuse_op(const Lowering *l, const char *format, ...)
{
    const char *prefix =
        format_string(l->ctx, "failed to legalize operation '%s': ", l->op->def->name);
    va_list arguments;
    va_start(arguments, format);
    diag_report(l->ctx, SEVERITY_ERROR, l->op->loc, prefix, format, arguments);
    va_end(arguments);
    context_escape(l->ctx);
}

static void check_type(const Lowering *l, const char *role, int index, const Type *type)
{
    if (type->kind == TYPE_SHAPE)
        return;
    if (type->kind != TYPE_TENSOR || type->elem == ELEM_NONE)
        refuse_op(l, "%s %d is not a tensor of numbers", role, index);
    if (!type_is_static(type))
        refuse_op(l, "%s %d %s; bind the arguments with --shape, or run tosa-infer-shapes first",
                  role, index, type->rank == UNRANKED ? "is unranked" : "has a dynamic shape");
    if (type_count(type) > INT32_MAX)
        refuse_op(l, "%s %d has more than the limit of %" PRId32 " elements", role, index,
                  INT32_MAX);
    if (type_count(type) == 0 && tosa_code(l->op) != TOSA_CONCAT)
        refuse_op(l, "%s %d has a dimension of size zero", role, index);
}

static void check_indices(const Lowering *l, const Affine *affine)
{
    if (!affine)
        return;
    /* The terms may be summed in any order. */
    const Range range = generic_range(&l->g, affine);
    const Range limits = {-INT32_MAX, INT32_MAX};
    if (!range_contains(limits, range) || range.high - range.low > INT32_MAX)
        refuse_op(l,
                  "its indices run from %" PRId64 " to %" PRId64 ", which needs more than 32 bits",
                  range.low, range.high);
}

static Generic start_generic(Context *ctx, const Op *op)
{
    const char *name = strchr(op->def->name, '.') + 1;
    Generic g = generic_start(ctx, tosa_code(op) == TOSA_DEPTHWISE_CONV2D ? "depthwise" : name,
                              op->def->name);
    g.needs_direct_sum = op_int(op, "local_bound");
    return g;
}

Op *emit_generic(Lowering *l)
{
    /* Only a guarded index can leave its tensor, and so outgrow 32 bits. */
    if (generic_flags(&l->g) & EXPR_HAS_WITHIN) {
        const ExprList nodes = generic_nodes(&l->g);
        for (int i = 0; i < nodes.count; i++)
            check_indices(l, nodes.items[i]->affine);
    }
    Op *generic = generic_emit(&l->b, &l->g);
    l->g = start_generic(l->ctx, l->op);
    return generic;
}

void replace_with(Lowering *l, Value *value)
{
    Op *source = view_source(value)->op;
    if (op_attr(l->op, "tosa2c.checksum") && generic_properties(source) &&
        source->result_count == 1) {
        Generic *g = COPY_ARRAY(l->ctx, Generic, source->properties, 1);
        g->checksum = (uint32_t)op_int(l->op, "tosa2c.checksum");
        source->properties = g;
    }
    op_replace(l->op, &value);
}

void finish_op(Lowering *l, const Affine *index, const Expr *value)
{
    generic_store(&l->g, generic_result(&l->g, l->type), affine_offset(l->type, index),
                  expr_narrow(l->ctx, value, l->type->elem));
    replace_with(l, op_result(emit_generic(l)));
}

static void erase_unused_constants(const Op *erased)
{
    for (int i = 0; i < erased->operand_count; i++) {
        Op *source = op_operand(erased, i)->op;
        if (source && source->parent && op_has_trait(source, TRAIT_CONSTANT) && op_is_dead(source))
            op_erase(source);
    }
}

/* A tensor.cast between static shapes is an identity. Any other is left for the op that needs
 * it. */
static const Rule *rule_for(const Op *op)
{
    const bool is_identity = builtin_code(op) == BUILTIN_CAST &&
                             type_is_static(op_operand_type(op, 0)) &&
                             type_is_static(op_result(op)->type);
    return &lowering_rules[is_identity ? TOSA_IDENTITY : tosa_code(op)];
}

typedef struct {
    const PassRun *run;
    unsigned shares;
    Op *op;
} Walk;

static void lower_op(Context *ctx, void *argument)
{
    const Walk *walk = argument;
    Op *op = walk->op;
    Lowering l = {.ctx = ctx,
                  .options = walk->run->codegen,
                  .op = op,
                  .b = builder_before(ctx, op),
                  .type = op->result_count ? op_result(op)->type : NULL,
                  .g = start_generic(ctx, op)};
    for (int i = 0; i < op->operand_count; i++)
        check_type(&l, "operand", i, op_operand_type(op, i));
    for (int i = 0; i < op->result_count && tosa_code(op) != TOSA_CONST; i++)
        check_type(&l, "result", i, op->results[i].type);
    const char *problem = tosa_op_problem(ctx, op);
    if (problem)
        refuse_op(&l, "%s", problem);
    (rule_for(op)->element ? lower_elementwise : rule_for(op)->lower)(&l);
    erase_unused_constants(op);
}

static void visit(Op *op, void *user)
{
    Walk *walk = user;
    walk->op = op;
    if (tosa_code(op) == TOSA_CONST_SHAPE && op_is_dead(op))
        op_erase(op);
    else if (rule_for(op)->share & walk->shares)
        context_guard(walk->run->ctx, lower_op, walk);
}

void lower_ops(const PassRun *run, unsigned shares)
{
    op_walk(run->root, visit, &(Walk){run, .shares = shares});
}
