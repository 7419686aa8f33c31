/* Computes in 32 bits what the model computes in 64.
 *
 *     %0 = tosa.argmax %x : tensor<4xi64>      ->      %0 = tosa.argmax %x : tensor<4xi32>
 *     return %0                                        %1 = tosa.cast %0 : tensor<4xi64>
 *                                                      return %1
 *
 * Signatures, variables and custom ops keep their types, with casts around them. Arithmetic could
 * overflow or round differently, so it is refused unless the rewrite is aggressive. */
#include <math.h>

#include "ir/builtin.h"
#include "ir/collector.h"
#include "passes/registry.h"
#include "support/integer.h"
#include "tosa/build.h"

typedef struct {
    Context *ctx;
    Elem wide, narrow;
    bool is_aggressive, converts_signatures;
    Map was_wide; /* the values whose type has changed */
    Map casts;    /* from a value to its copy of the other width */
} Narrower;

static bool is_wide(const Narrower *n, const Type *type)
{
    return type->kind == TYPE_TENSOR && type->elem == n->wide;
}

static const Type *narrow_type(const Narrower *n, const Type *type)
{
    return is_wide(n, type) ? type_with_elem(n->ctx, type, n->narrow) : type;
}

static void narrow_value(Narrower *n, Value *value)
{
    if (is_wide(n, value->type))
        map_put(n->ctx, &n->was_wide, value, value);
    value->type = narrow_type(n, value->type);
}

/* Saturates, and clears `is_exact` if that or rounding changes the value. */
static Scalar narrow_scalar(const Narrower *n, Scalar value, bool *is_exact)
{
    if (!elem_is_float(n->wide)) {
        const int64_t clipped = max64(elem_min(n->narrow), min64(value.i, elem_max(n->narrow)));
        *is_exact &= clipped == value.i;
        return (Scalar){.i = clipped};
    }
    const Scalar rounded = elem_narrow(n->narrow, value);
    *is_exact &= rounded.f == value.f || isnan(value.f);
    return rounded;
}

static const Attr *narrow_dense(const Narrower *n, const Attr *dense, bool *is_exact)
{
    const Type *type = narrow_type(n, dense->type);
    if (!dense->data)
        return dense_with_type(n->ctx, dense, type);
    if (dense->is_splat)
        return attr_splat(n->ctx, type, narrow_scalar(n, dense_at(dense, 0), is_exact));
    void *data = arena_alloc(n->ctx, (size_t)dense->count, (size_t)elem_bytes(n->narrow));
    for (int64_t i = 0; i < dense->count; i++)
        elem_store(n->narrow, data, i, narrow_scalar(n, dense_at(dense, i), is_exact));
    return attr_dense_collected(n->ctx, type, data);
}

static bool narrow_attrs(const Narrower *n, Op *op)
{
    bool is_exact = true;
    for (const AttrSpec *const *spec = tosa_ops[tosa_code(op)].attrs; *spec; spec++) {
        const Attr *attr = op_attr(op, (*spec)->name);
        if (!attr || !attr->type || attr->type->elem != n->wide || attr->kind == ATTR_INTS)
            continue;
        if (attr->kind == ATTR_DENSE)
            attr = narrow_dense(n, attr, &is_exact);
        else if (attr->kind == ATTR_SCALAR)
            attr = attr_scalar(n->ctx, n->narrow, narrow_scalar(n, attr->scalar, &is_exact));
        else
            attr = attr_type(n->ctx, type_scalar(n->ctx, n->narrow));
        op_set_attr(n->ctx, op, (*spec)->name, attr);
    }
    return is_exact;
}

static bool makes_no_new_value(const Op *op)
{
    switch (tosa_code(op)) {
    case TOSA_ARGMAX:
    case TOSA_ARGMIN: {
        const Type *input = op_operand_type(op, 0);
        return input->rank == UNRANKED || input->dims[op_int(op, "axis")] < INT32_MAX;
    }
    case TOSA_CAST:
    case TOSA_CLAMP:
    case TOSA_CONCAT:
    case TOSA_COND_IF:
    case TOSA_CONST:
    case TOSA_DIM:
    case TOSA_GATHER:
    case TOSA_IDENTITY:
    case TOSA_PAD:
    case TOSA_RESHAPE:
    case TOSA_REVERSE:
    case TOSA_ROW_GATHER:
    case TOSA_SCATTER:
    case TOSA_SLICE:
    case TOSA_TILE:
    case TOSA_TRANSPOSE:
    case TOSA_WHILE_LOOP:
    case TOSA_YIELD: return true;
    default: return false;
    }
}

static bool takes_narrow_types(const Narrower *n, const Op *op)
{
    const BuiltinCode code = builtin_code(op);
    if (code == BUILTIN_FUNC || code == BUILTIN_CALL || code == BUILTIN_RETURN)
        return n->converts_signatures;
    return tosa_code(op) && (op_has_trait(op, TRAIT_PURE) || tosa_code(op) == TOSA_YIELD);
}

static Value *cast_once(Narrower *n, Value *value, Elem elem)
{
    Value *cast = map_get(&n->casts, value);
    if (!cast) {
        const Builder b = builder_after(n->ctx, value);
        cast = tosa_cast(&b, value, elem);
        map_put(n->ctx, &n->casts, value, cast);
    }
    return cast;
}

static void narrow_op(Narrower *n, Op *op)
{
    bool changes = false;
    for (int i = 0; i < op->operand_count; i++) {
        Value *operand = op_operand(op, i);
        changes |= is_wide(n, operand->type) || map_get(&n->was_wide, operand);
        if (is_wide(n, operand->type))
            op_set_operand(op, i, cast_once(n, operand, n->narrow));
    }
    for (int i = 0; i < op->result_count; i++) {
        changes |= is_wide(n, op->results[i].type);
        narrow_value(n, &op->results[i]);
    }
    for (int r = 0; r < op->region_count; r++)
        for (int i = 0; i < op->regions[r].arguments.count; i++)
            narrow_value(n, op->regions[r].arguments.items[i]);
    if (!changes || !tosa_code(op))
        return;
    const bool attrs_are_exact = narrow_attrs(n, op);
    if (!n->is_aggressive && !(attrs_are_exact && makes_no_new_value(op)))
        diag_error(
            n->ctx, op->loc,
            "failed to legalize operation '%s': its %s in %s; aggressive-rewrite accepts that",
            op->def->name, attrs_are_exact ? "result may differ" : "values do not fit",
            elem_name(n->narrow));
}

static const Type *narrow_signature(const Narrower *n, const Type *type)
{
    const Type **inputs = NEW_ARRAY(n->ctx, const Type *, type->input_count);
    const Type **results = NEW_ARRAY(n->ctx, const Type *, type->result_count);
    for (int i = 0; i < type->input_count; i++)
        inputs[i] = narrow_type(n, type->inputs[i]);
    for (int i = 0; i < type->result_count; i++)
        results[i] = narrow_type(n, type->results[i]);
    return type_function(n->ctx, type->input_count, inputs, type->result_count, results);
}

static void convert(Narrower *n, Op *op)
{
    if (takes_narrow_types(n, op)) {
        narrow_op(n, op);
        if (builtin_code(op) == BUILTIN_FUNC)
            op_set_attr(n->ctx, op, "function_type",
                        attr_type(n->ctx, narrow_signature(n, func_type(op))));
    } else {
        for (int i = 0; i < op->operand_count; i++)
            if (map_get(&n->was_wide, op_operand(op, i)))
                op_set_operand(op, i, cast_once(n, op_operand(op, i), n->wide));
    }
    for (int r = 0; r < op->region_count; r++)
        FOR_EACH_OP (inner, &op->regions[r])
            convert(n, inner);
}

static void run(const PassRun *run)
{
    const bool is_float = run->pass == &tosa_narrow_f64_to_f32_pass;
    Narrower n = {.ctx = run->ctx,
                  .wide = is_float ? ELEM_F64 : ELEM_I64,
                  .narrow = is_float ? ELEM_F32 : ELEM_I32,
                  .is_aggressive = pass_flag(run, "aggressive-rewrite"),
                  .converts_signatures = pass_flag(run, "convert-function-boundaries")};
    convert(&n, run->root);
    map_clear(run->ctx, &n.was_wide);
    map_clear(run->ctx, &n.casts);
}

static const PassOption options[] = {
    {"aggressive-rewrite", OPTION_FLAG, "Narrow every op, even where data may be lost", NULL},
    {"convert-function-boundaries", OPTION_FLAG, "Narrow signatures instead of casting", NULL},
    {0},
};

const Pass tosa_narrow_i64_to_i32_pass = {
    .name = "tosa-narrow-i64-to-i32",
    .summary = "Narrow i64 tensors to i32",
    .anchor = ANCHOR_ANY,
    .options = options,
    .run = run,
};

const Pass tosa_narrow_f64_to_f32_pass = {
    .name = "tosa-narrow-f64-to-f32",
    .summary = "Narrow f64 tensors to f32",
    .anchor = ANCHOR_ANY,
    .options = options,
    .run = run,
};
