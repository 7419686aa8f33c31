#include "passes/tosa/narrow_tables.h"

#include "ir/builtin.h"
#include "tosa/build.h"
#include "tosa/validate.h"

enum { MOST_STEPS = 16 };

typedef struct {
    Builder b;
    Value *indices;
    int64_t rows;       /* of the table */
    int steps;          /* ops that have been looked at */
    int64_t kept_bytes; /* the size of the constants that those ops read */
} Lookup;

/* How many leading dimensions count the table's rows; 0 if a row ends inside one. */
static int row_rank(const Lookup *l, const Type *type)
{
    int64_t rows = 1;
    int rank = 0;
    while (rank < type->rank && rows < l->rows)
        rows *= type->dims[rank++];
    return rows == l->rows ? rank : 0;
}

/* Whether an elementwise op gives all the rows the same elements of this operand. */
static bool serves_all_rows(const Lookup *l, const Op *op, const Value *operand)
{
    for (int d = 0; d < row_rank(l, op_result(op)->type); d++)
        if (operand->type->dims[d] != 1)
            return false;
    return true;
}

/* How many leading operands of the op hold the table's data; 0 if the op is no step of a
 * decoding. */
static int decoded_operands(const Op *op)
{
    switch (tosa_code(op)) {
    case TOSA_CAST:
    case TOSA_RESHAPE: return 1;
    case TOSA_ADD:
    case TOSA_SUB:
    case TOSA_MUL: return 2;
    default: return 0;
    }
}

static bool decodes_row_by_row(Lookup *l, const Value *value)
{
    if (!type_is_static(value->type) || !row_rank(l, value->type) || ++l->steps > MOST_STEPS)
        return false;
    if (value_static(value)) {
        l->kept_bytes += type_bytes(value->type);
        return true;
    }
    const Op *op = value->op;
    const int count = decoded_operands(op);
    for (int i = 0; i < count; i++) {
        const Value *operand = op_operand(op, i);
        const bool broadcasts = tosa_code(op) != TOSA_RESHAPE;
        if (broadcasts &&
            (!type_is_static(operand->type) || operand->type->rank != value->type->rank))
            return false;
        if (broadcasts && serves_all_rows(l, op, operand))
            continue;
        if (!decodes_row_by_row(l, operand) ||
            (broadcasts && row_rank(l, operand->type) != row_rank(l, value->type)))
            return false;
    }
    return count;
}

/* The type with its first `rank` dimensions replaced by a single one of `rows`. */
static const Type *with_rows(const Lookup *l, const Type *type, int rank, int64_t rows)
{
    int64_t dims[MAX_RANK] = {rows};
    for (int d = rank; d < type->rank; d++)
        dims[1 + d - rank] = type->dims[d];
    return type_with_dims(l->b.ctx, type, 1 + type->rank - rank, dims);
}

static Value *reshaped(const Lookup *l, Value *value, const Type *like)
{
    return tosa_reshape(&l->b, value, like->rank, like->dims);
}

static Value *gather_constant(const Lookup *l, Value *constant)
{
    const int64_t width = type_count(constant->type) / l->rows;
    const int64_t dims[] = {1, type_count(l->indices->type), width};
    Value *table = tosa_reshape(&l->b, constant, 3, (int64_t[]){1, l->rows, width});
    return TOSA_BUILD(&l->b, TOSA_GATHER, type_with_dims(l->b.ctx, constant->type, 3, dims), table,
                      l->indices);
}

static Value *wanted_rows(const Lookup *l, Value *value)
{
    const int rank = row_rank(l, value->type);
    const Type *type = with_rows(l, value->type, rank, type_count(l->indices->type));
    const Op *op = value->op;
    if (value_static(value))
        return reshaped(l, gather_constant(l, value), type);
    if (tosa_code(op) == TOSA_RESHAPE)
        return reshaped(l, wanted_rows(l, op_operand(op, 0)), type);
    Value **operands = op_operand_values(l->b.ctx, op);
    for (int i = 0; i < decoded_operands(op); i++)
        operands[i] = serves_all_rows(l, op, operands[i])
                          ? reshaped(l, operands[i], with_rows(l, operands[i]->type, rank, 1))
                          : wanted_rows(l, operands[i]);
    Op *step = op_create(&l->b, op->def, op->operand_count, operands, 1, &type);
    op_copy_attrs(l->b.ctx, step, op);
    return op_result(step);
}

static void visit(Op *op, void *ctx)
{
    if (tosa_code(op) != TOSA_GATHER || tosa_op_problem(ctx, op))
        return;
    Value *table = op_operand(op, 0);
    const Type *result = op_result(op)->type;
    if (!type_is_static(table->type) || !type_is_static(op_operand_type(op, 1)) ||
        !type_is_static(result) || table->type->dims[0] != 1)
        return;
    Lookup l = {builder_before(ctx, op), op_operand(op, 1), .rows = table->type->dims[1]};
    if (decodes_row_by_row(&l, table) && l.kept_bytes < type_bytes(table->type))
        op_replace(op, (Value *[]){reshaped(&l, wanted_rows(&l, table), result)});
}

void gather_before_decoding(Context *ctx, Op *root)
{
    op_walk(root, visit, ctx);
    erase_dead_ops(root);
}
