/* What was an attribute and is now an operand, and the reverse:
 *
 *     tosa.negate %x {quantization_info = #tosa.unary_quant<input_zp = 3, output_zp = -1>}
 *  => tosa.negate %x, const(3), const(-1) */
#include <inttypes.h>
#include <string.h>

#include "import/upgrade/steps.h"
#include "support/integer.h"

enum { MAX_RESCALE_SHIFT = 62 };

static void append_operand(Context *ctx, Op *op, Value *value)
{
    op_append_operands(ctx, op, 1, &value);
}

static Value *build_shape(Context *ctx, Op *op, int64_t length, const int64_t *values)
{
    if (length > 2 * (int64_t)MAX_RANK)
        op_fatal(ctx, op, "has a shape of %" PRId64 " entries; the limit on rank is %d", length,
                 MAX_RANK);
    const Builder b = builder_before(ctx, op);
    return tosa_const_shape(&b, (int)length, values);
}

void append_shape(Context *ctx, Op *op, int64_t length, const int64_t *values)
{
    append_operand(ctx, op, build_shape(ctx, op, length, values));
}

Elem tensor_elem(Context *ctx, const Op *op, const Type *type)
{
    if (type->kind != TYPE_TENSOR || !type->elem)
        op_fatal(ctx, op, "needs tensors of integers or floats that TOSA knows");
    return type->elem;
}

static void check_range(Context *ctx, const Op *op, const char *name, int64_t value, int64_t min,
                        int64_t max)
{
    if (value < min || value > max)
        op_fatal(ctx, op, "%s is %" PRId64 ", outside its type's range [%" PRId64 ", %" PRId64 "]",
                 name, value, min, max);
}

static const Attr *quantization_entry(Context *ctx, const Op *op, const char *name)
{
    const Attr *info = op_attr(op, "quantization_info");
    if (!info)
        return NULL;
    const Attr *entry = dict_get(info, strcmp(name, "input1_zp") == 0 ? "input_zp" : name);
    if (!entry)
        op_fatal(ctx, op, "attribute 'quantization_info' lacks %s", name);
    return entry;
}

/* The zero point is an attribute of its own, or in quantization_info, or else 0. An unsigned one
 * keeps its bits in a signless type. */
static void append_zero_point(Context *ctx, Op *op, const char *name, const Type *type,
                              bool is_unsigned)
{
    const Attr *entry = op_attr(op, name) ? NULL : quantization_entry(ctx, op, name);
    if (entry)
        op_set_attr(ctx, op, name, entry);
    const int64_t zero_point = op_attr(op, name) ? take_int(ctx, op, name) : 0;
    const Elem elem = tensor_elem(ctx, op, type);
    Scalar value = {.i = zero_point};
    if (elem_is_float(elem))
        value.f = (double)zero_point;
    else if (is_unsigned && elem_bits(elem) < 63)
        check_range(ctx, op, name, zero_point, 0, (INT64_C(1) << elem_bits(elem)) - 1);
    else
        check_range(ctx, op, name, zero_point, elem_min(elem), elem_max(elem));
    const Builder b = builder_before(ctx, op);
    append_operand(ctx, op, tosa_const_scalar(&b, elem, value));
}

/* Two zero points follow the data. The second belongs to the second operand, or to the result if
 * there is only one. */
bool upgrade_zero_points(Context *ctx, Op *op, int data_operands)
{
    if (op->operand_count != data_operands)
        return false;
    const OperandSpec *specs = tosa_ops[op->def->code].operands + data_operands;
    const Type *second = data_operands > 1 ? op_operand_type(op, 1) : op_result(op)->type;
    append_zero_point(ctx, op, specs[0].name, op_operand_type(op, 0), false);
    append_zero_point(ctx, op, specs[1].name, second, false);
    op_remove_attr(op, "quantization_info");
    return true;
}

bool upgrade_rounding(Context *ctx, Op *op)
{
    if (!op_attr(op, "double_round") || op_attr(op, "rounding_mode"))
        return false;
    const char *mode = take_int(ctx, op, "double_round") ? "DOUBLE_ROUND" : "SINGLE_ROUND";
    op_set_attr(ctx, op, "rounding_mode", attr_string(ctx, mode));
    return true;
}

static void append_vector(Context *ctx, Op *op, const char *name, Elem elem, int64_t count,
                          const int64_t *values)
{
    for (int64_t i = 0; i < count; i++)
        check_range(ctx, op, name, values[i], elem_min(elem), elem_max(elem));
    const Builder b = builder_before(ctx, op);
    const Type *type = type_tensor_1d(ctx, elem, count);
    append_operand(ctx, op, tosa_const(&b, attr_dense_ints(ctx, type, values)));
}

/* Converters gave a channel of zero weights an arbitrary shift. One above 62 yields 0, so it
 * becomes a multiplier of 0. */
static void append_scales(Context *ctx, Op *op)
{
    const Attr *multiplier = take_ints(ctx, op, "multiplier", ANY_LENGTH);
    const int64_t count = multiplier->count;
    int64_t *multipliers = COPY_ARRAY(ctx, int64_t, multiplier->ints, count);
    int64_t *shifts =
        COPY_ARRAY(ctx, int64_t, take_ints(ctx, op, "shift", (int)count)->ints, count);
    for (int64_t i = 0; i < count; i++) {
        if (shifts[i] > MAX_RESCALE_SHIFT) {
            shifts[i] = MAX_RESCALE_SHIFT;
            multipliers[i] = 0;
        }
    }
    const bool scale32 = take_int(ctx, op, "scale32");
    op_set_attr(ctx, op, "scale32", attr_bool(ctx, scale32));
    append_vector(ctx, op, "multiplier", scale32 ? ELEM_I32 : ELEM_I16, count, multipliers);
    append_vector(ctx, op, "shift", ELEM_I8, count, shifts);
}

static void append_rescale_zero_point(Context *ctx, Op *op, const char *name, const char *flag,
                                      const Type *type)
{
    const bool is_flagged = op_attr(op, flag) && take_int(ctx, op, flag);
    const bool is_unsigned = is_flagged || elem_is_unsigned(type->elem);
    op_set_attr(ctx, op, flag, attr_bool(ctx, is_unsigned));
    append_zero_point(ctx, op, name, type, is_unsigned);
}

bool upgrade_rescale(Context *ctx, Op *op)
{
    const bool had_flag = upgrade_rounding(ctx, op);
    if (op->operand_count == 1 && op_attr(op, "multiplier"))
        append_scales(ctx, op);
    if (op->operand_count != 3 || !op_attr(op, "input_zp"))
        return had_flag;
    append_rescale_zero_point(ctx, op, "input_zp", "input_unsigned", op_operand_type(op, 0));
    append_rescale_zero_point(ctx, op, "output_zp", "output_unsigned", op_result(op)->type);
    return true;
}

bool upgrade_mul(Context *ctx, Op *op)
{
    if (op->operand_count != 2)
        return false;
    const int64_t shift = op_attr(op, "shift") ? take_int(ctx, op, "shift") : 0;
    append_vector(ctx, op, "shift", ELEM_I8, 1, &shift);
    return true;
}

/* Returns how many integers the constant operand has. */
static int read_constant_operand(Context *ctx, const Op *op, int index, const char *name,
                                 int64_t values[2 * MAX_RANK])
{
    const Attr *dense = value_constant(op_operand(op, index));
    if (!dense || elem_is_float(dense->type->elem) || dense->count > 2 * (int64_t)MAX_RANK)
        op_fatal(ctx, op, "needs its %s as a short constant of integers, since TOSA 1.0", name);
    for (int i = 0; i < dense->count; i++)
        values[i] = dense_at(dense, i).i;
    return (int)dense->count;
}

/* The old constant must go, because it may be an i64, which TOSA 1.0 refuses. */
static void erase_if_unused(Value *constant)
{
    if (!constant->uses)
        op_erase(constant->op);
}

bool upgrade_pad(Context *ctx, Op *op)
{
    if (op->operand_count < 2)
        return false;
    Value *padding = op_operand(op, 1);
    const bool is_old = padding->type->kind == TYPE_TENSOR || op->operand_count == 2 ||
                        op_attr(op, "quantization_info") || op_attr(op, "input_zp");
    if (padding->type->kind == TYPE_TENSOR) {
        int64_t amounts[2 * MAX_RANK];
        const int count = read_constant_operand(ctx, op, 1, "padding", amounts);
        op_set_operand(op, 1, build_shape(ctx, op, count, amounts));
        erase_if_unused(padding);
    }
    if (op->operand_count == 2)
        append_zero_point(ctx, op, "input_zp", op_operand_type(op, 0), false);
    op_remove_attr(op, "quantization_info");
    op_remove_attr(op, "input_zp");
    return is_old;
}

/* TensorFlow writes MLIR's own mark of a dynamic extent where TOSA has -1. */
static int64_t *take_extents(Context *ctx, Op *op, const char *name, int length, int64_t *count)
{
    const Attr *ints = take_ints(ctx, op, name, length);
    int64_t *extents = NEW_ARRAY(ctx, int64_t, ints->count);
    for (int64_t i = 0; i < ints->count; i++)
        extents[i] = ints->ints[i] == DYNAMIC ? -1 : ints->ints[i];
    *count = ints->count;
    return extents;
}

bool upgrade_shape_attr(Context *ctx, Op *op, const char *name)
{
    if (op->operand_count != 1 || !op_attr(op, name))
        return false;
    int64_t count;
    const int64_t *extents = take_extents(ctx, op, name, ANY_LENGTH, &count);
    append_shape(ctx, op, count, extents);
    return true;
}

/* A size of -1 runs to the end. */
bool upgrade_slice(Context *ctx, Op *op)
{
    if (op->operand_count != 1 || !op_attr(op, "start"))
        return false;
    const Type *input = op_operand_type(op, 0);
    const Attr *start = take_ints(ctx, op, "start", ANY_LENGTH);
    int64_t count;
    int64_t *size = take_extents(ctx, op, "size", (int)start->count, &count);
    for (int d = 0; d < min64(count, input->rank); d++)
        if (size[d] == -1 && input->dims[d] != DYNAMIC && start->ints[d] >= 0)
            size[d] = input->dims[d] - start->ints[d];
    append_shape(ctx, op, count, start->ints);
    append_shape(ctx, op, count, size);
    return true;
}

bool upgrade_transpose(Context *ctx, Op *op)
{
    if (op->operand_count != 2 || op_attr(op, "perms"))
        return false;
    Value *input = op_operand(op, 0);
    Value *operand = op_operand(op, 1);
    int64_t perms[2 * MAX_RANK];
    const int count = read_constant_operand(ctx, op, 1, "permutation", perms);
    op_set_attr(ctx, op, "perms", attr_ints(ctx, ELEM_I64, count, perms));
    op_set_operands(ctx, op, 1, &input);
    erase_if_unused(operand);
    return true;
}
