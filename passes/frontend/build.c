#include "passes/frontend/build.h"

#include <inttypes.h>

#include "ir/print.h"
#include "passes/tosa/fold.h"
#include "support/integer.h"
#include "tosa/repair.h"
#include "tosa/shape.h"
#include "tosa/validate.h"

/* A builder folds results up to the size of a table for all bytes. Larger constants are weights,
 * and the later passes choose how those are stored. */
enum { MAX_FOLDED_ELEMENTS = 256, MAX_FOLDED_WORK = 1 << 16, MAX_FOLDED_DEPTH = 200 };

/* folded() has limits too, since a few bytes of a model can describe a huge tensor. */
enum { MAX_REQUESTED_WORK = 1 << 26, MAX_WORK_FOR_EACH_BYTE = 8 };

void build_fail(const Builder *b, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_report(b->ctx, SEVERITY_ERROR, b->loc, "the layer is malformed: ", format, arguments);
    va_end(arguments);
    context_escape(b->ctx);
}

void require_rank(const Builder *b, const Value *value, int rank, const char *role)
{
    if (value->type->rank != rank)
        build_fail(b, "its %s must have rank %d, but is %s", role, rank,
                   type_string(b->ctx, value->type));
}

void require_output_elements(const Builder *b, int index, const Value *result)
{
    if (!type_count(result->type))
        diag_fatal(b->ctx, result->op ? result->op->loc : b->loc,
                   "the model's output #%d is empty, of type %s; remove that output, or give the "
                   "inputs a shape for which it has elements",
                   index, type_string(b->ctx, result->type));
}

int checked_axis(const Builder *b, int64_t axis, int rank)
{
    if (axis < -rank || axis >= rank)
        build_fail(b, "there is no axis %" PRId64 " in a tensor of rank %d", axis, rank);
    return (int)(axis < 0 ? axis + rank : axis);
}

Shape shape_of(const Value *value)
{
    Shape shape = {.rank = value->type->rank};
    for (int d = 0; d < shape.rank; d++)
        shape.dims[d] = value->type->dims[d];
    return shape;
}

void shape_push(const Builder *b, Shape *shape, int64_t extent)
{
    if (shape->rank == MAX_RANK)
        build_fail(b, "it needs a rank above the limit of %d", MAX_RANK);
    shape->dims[shape->rank++] = extent;
}

void shape_append(const Builder *b, Shape *shape, int count, const int64_t *dims)
{
    for (int d = 0; d < count; d++)
        shape_push(b, shape, dims[d]);
}

int64_t extent_product(const Value *value, int first, int end)
{
    int64_t product = 1;
    for (int d = first; d < end; d++)
        product *= value->type->dims[d];
    return product;
}

const Type *checked_type(const Builder *b, Elem elem, Shape shape)
{
    int64_t count = 1;
    for (int d = 0; d < shape.rank; d++) {
        if (shape.dims[d] < 0)
            build_fail(b, "it gives a tensor the extent %" PRId64, shape.dims[d]);
        count = saturating_mul(count, max64(shape.dims[d], 1));
    }
    if (count > INT32_MAX)
        diag_fatal(b->ctx, b->loc, "the layer has a tensor of more than the limit of %d elements",
                   INT32_MAX);
    return type_tensor(b->ctx, elem, shape.rank, shape.dims);
}

/* Data that fails a REQUIRE of the specification still has a defined result in tosa2c, so it folds.
 * A bad index does not, since it must remain an error at run time. */
static Value *evaluate(const Builder *b, const Foldable *foldable)
{
    Op *op = foldable->op;
    const Attr *result = NULL;
    const char *violation = evaluate_op(b->ctx, op, foldable->operands, &result);
    if (violation && (tosa_code(op) == TOSA_GATHER || tosa_code(op) == TOSA_SCATTER))
        return op_result(op);
    return tosa_const(b, result);
}

Value *folded(const Builder *b, Value *value)
{
    Foldable foldable;
    if (!value->op || value->op->result_count != 1 ||
        !find_foldable(b->ctx, value->op, &foldable) ||
        foldable.cost.work - MAX_REQUESTED_WORK > MAX_WORK_FOR_EACH_BYTE * foldable.operand_bytes)
        return value;
    return evaluate(b, &foldable);
}

/* Folds copies of the ops, since another user may want the weights as narrow as they are stored. */
static Value *folded_to_depth(const Builder *b, Value *value, int depth, Map *known)
{
    Op *op = value->op;
    if (!op || value_constant(value) || op->region_count || !op_is_pure(op) || !depth)
        return value;
    if (map_get(known, value))
        return map_get(known, value);
    Value **operands = op_operand_values(b->ctx, op);
    for (int i = 0; i < op->operand_count; i++) {
        operands[i] = folded_to_depth(b, operands[i], depth - 1, known);
        if (!value_constant(operands[i]))
            return value;
    }
    Op *copy = op_create(b, op->def, op->operand_count, operands, op->result_count,
                         op_result_types(b->ctx, op));
    op_copy_attrs(b->ctx, copy, op);
    Value *result = folded(b, &copy->results[value->index]);
    result = value_constant(result) ? result : value;
    op_erase(copy);
    map_put(b->ctx, known, value, result);
    return result;
}

Value *folded_throughout(const Builder *b, Value *value)
{
    Map known = {0};
    value = folded_to_depth(b, value, MAX_FOLDED_DEPTH, &known);
    map_clear(b->ctx, &known);
    return value;
}

static Value *folded_if_cheap(const Builder *b, Value *value)
{
    Foldable foldable;
    if (type_count(value->type) > MAX_FOLDED_ELEMENTS ||
        !find_foldable(b->ctx, value->op, &foldable) || foldable.cost.work > MAX_FOLDED_WORK)
        return value;
    return evaluate(b, &foldable);
}

static bool has_empty_operand(const Op *op)
{
    for (int i = 0; i < op->operand_count; i++)
        if (op_operand(op, i)->type->kind == TYPE_TENSOR && !type_count(op_operand(op, i)->type))
            return true;
    return false;
}

Value *make_op(const Builder *b, TosaCode code, Elem elem, const NamedAttr *attrs, int count,
               Value *const *operands)
{
    Context *ctx = b->ctx;
    Value *value = tosa_build(b, code, type_tensor(ctx, elem, UNRANKED, NULL), count, operands);
    for (; attrs && attrs->name; attrs++)
        op_set_attr(ctx, value->op, attrs->name, attrs->value);
    value->type = tosa_inferred_type(ctx, value->op);
    /* TOSA has no empty tensors. Such an op either gives no elements, or is a matrix product of
     * depth 0, which gives zeros. */
    if (has_empty_operand(value->op) && type_is_static(value->type) &&
        (!type_count(value->type) || code == TOSA_MATMUL)) {
        const Shape shape = shape_of(value);
        op_erase(value->op);
        return make_splat(b, elem, shape, 0);
    }
    repair_departures(ctx, value->op);
    const char *problem = tosa_op_problem(ctx, value->op);
    if (problem || !type_is_static(value->type))
        build_fail(b, "as '%s', %s", value->op->def->name,
                   problem ? problem : "its result has no shape");
    checked_type(b, elem, shape_of(value));
    if (!type_count(value->type))
        return make_splat(b, elem, shape_of(value), 0);
    return folded_if_cheap(b, value);
}

Value *make_splat(const Builder *b, Elem elem, Shape shape, double value)
{
    const Scalar scalar =
        elem_is_float(elem) ? (Scalar){.f = value} : (Scalar){.i = (int64_t)value};
    return tosa_const(b, attr_splat(b->ctx, checked_type(b, elem, shape), scalar));
}

Value *make_scalar(const Builder *b, Elem elem, double value)
{
    return make_splat(b, elem, (Shape){0}, value);
}

Value *make_ints(const Builder *b, Elem elem, Shape shape, const int64_t *values)
{
    return tosa_const(b, attr_dense_ints(b->ctx, checked_type(b, elem, shape), values));
}

Value *make_iota(const Builder *b, Elem elem, int64_t first, int64_t step, int64_t count)
{
    const Type *type = checked_type(b, elem, SHAPE(count));
    void *data = arena_alloc(b->ctx, (size_t)count + 1, (size_t)elem_bytes(elem));
    for (int64_t i = 0; i < count; i++)
        elem_store(elem, data, i, (Scalar){.i = first + i * step});
    return tosa_const(b, attr_dense(b->ctx, type, data));
}

Value *make_reals(const Builder *b, Elem elem, Shape shape, const double *values)
{
    const Type *type = checked_type(b, elem, shape);
    void *data = arena_alloc(b->ctx, (size_t)type_count(type) + 1, (size_t)elem_bytes(elem));
    for (int64_t i = 0; i < type_count(type); i++)
        elem_store(elem, data, i, (Scalar){.f = values[i]});
    return tosa_const(b, attr_dense(b->ctx, type, data));
}
