/* A matrix product wants its second operand with the result's columns side by side. If those are
 * another axis of a variable, as a cache's positions are for its keys, that axis is stored last.
 * Readers see a transpose of what is stored, which cancels their own. Scatters and gathers work on
 * the stored elements, at indices that are translated. */
#include "passes/state/update_state.h"

#include "passes/tosa/permutation.h"
#include "tosa/shape.h"

enum { MAX_READER_DEPTH = 32 };

typedef struct {
    Context *ctx;
    const Type *type; /* as the model has it */
    int axis;         /* that goes to the end */
    Permutation to_stored, from_stored;
} Layout;

/* Counts the matrix products that the value reaches with this axis as their columns. */
static int count_products(const Value *value, int axis, int depth, Map *seen, Context *ctx)
{
    if (map_get(seen, value) || depth > MAX_READER_DEPTH)
        return 0;
    map_put(ctx, seen, value, value);
    int count = 0;
    FOR_EACH_USE (use, value) {
        const int after = axis_through(use->user, operand_index(use), axis);
        if (tosa_code(use->user) == TOSA_MATMUL)
            count += operand_index(use) == 1 && axis == 2;
        else if (after != LOST_AXIS)
            count += count_products(op_result(use->user), after, depth + 1, seen, ctx);
    }
    return count;
}

typedef VEC(Value *) Values;

/* The variable's old value, and all that reshapes and scatters make of it. */
static Values versions_of(Context *ctx, Value *old)
{
    Values versions = {0};
    VEC_PUSH(ctx, &versions, old);
    for (int i = 0; i < versions.count; i++)
        FOR_EACH_USE (use, versions.items[i]) {
            const TosaCode code = tosa_code(use->user);
            if ((code == TOSA_RESHAPE || code == TOSA_SCATTER) && operand_index(use) == 0)
                VEC_PUSH(ctx, &versions, op_result(use->user));
        }
    return versions;
}

static int products_along(Context *ctx, Step step, const Type *type, int axis)
{
    Values versions = step.read ? versions_of(ctx, op_result(step.read)) : (Values){0};
    if (step.write)
        VEC_PUSH(ctx, &versions, op_operand(step.write, 0));
    Map seen = {0};
    int count = 0;
    for (int i = 0; i < versions.count; i++) {
        const int own = axis_in_reshaped(type, versions.items[i]->type, axis);
        if (own != LOST_AXIS)
            count += count_products(versions.items[i], own, 0, &seen, ctx);
    }
    map_clear(ctx, &seen);
    return count;
}

/* The axis that most products want last. It is LOST_AXIS if the model's own layout is as good. */
static int wanted_axis(Context *ctx, const State *state, const Type *type)
{
    int best = LOST_AXIS;
    int most = 0;
    bool is_last = true;
    for (int axis = type->rank - 1; axis >= 0; axis--) {
        if (type->dims[axis] == 1)
            continue;
        int count = 0;
        for (int i = 0; i < state->steps.count; i++)
            count += products_along(ctx, state->steps.items[i], type, axis);
        if (count > most) {
            best = is_last ? LOST_AXIS : axis;
            most = count;
        }
        is_last = false;
    }
    return best;
}

static Value *as_stored(const Builder *b, const Layout *layout, Value *value)
{
    return tosa_transpose(b, reshape_like(b, value, layout->type), layout->to_stored.from);
}

static Value *as_modelled(const Builder *b, const Layout *layout, Value *stored, const Type *type)
{
    stored = reshape_like(b, stored, permuted_type(b->ctx, layout->type, &layout->to_stored));
    return reshape_like(b, tosa_transpose(b, stored, layout->from_stored.from), type);
}

static Value *times(const Builder *b, Value *x, int64_t factor)
{
    return make_with(b, TOSA_MUL, x, (double)factor);
}

/* An offset (outer * rows + row) * inner + i becomes (outer * inner + i) * rows + row. */
static Value *stored_offsets(const Builder *b, const Layout *layout, Value *offsets)
{
    const int64_t rows = layout->type->dims[layout->axis];
    int64_t inner = 1;
    for (int d = layout->axis + 1; d < layout->type->rank; d++)
        inner *= layout->type->dims[d];
    Value *line = make_with(b, TOSA_INTDIV, offsets, (double)inner);
    Value *outer = make_with(b, TOSA_INTDIV, line, (double)rows);
    Value *i = make_binary(b, TOSA_SUB, offsets, times(b, line, inner));
    Value *row = make_binary(b, TOSA_SUB, line, times(b, outer, rows));
    return make_binary(b, TOSA_ADD,
                       times(b, make_binary(b, TOSA_ADD, times(b, outer, inner), i), rows), row);
}

/* An index into the stored layout for each element that the gather or scatter moves. An index that
 * is out of range becomes -1. */
static Value *stored_indices(const Builder *b, const Layout *layout, const Op *op)
{
    const int64_t *table = op_operand_type(op, 0)->dims;
    Value *given = make_unsqueeze(b, op_operand(op, 1), 2);
    Value *valid = make_clamp(b, given, 0, (double)(table[1] - 1));
    Value *batches =
        make_reshape(b, make_iota(b, ELEM_I32, 0, table[1], table[0]), SHAPE(table[0], 1, 1));
    Value *rows = make_binary(b, TOSA_ADD, make_cast(b, valid, ELEM_I32), batches);
    Value *offsets =
        make_binary(b, TOSA_ADD, times(b, rows, table[2]), make_iota(b, ELEM_I32, 0, 1, table[2]));
    Value *indices = make_select(b, make_binary(b, TOSA_EQUAL, valid, given),
                                 stored_offsets(b, layout, offsets), make_scalar(b, ELEM_I32, -1));
    return make_reshape(b, indices, SHAPE(1, type_count(indices->type)));
}

static Value *as_column(const Builder *b, Value *x)
{
    return tosa_reshape(b, x, 3, (int64_t[]){1, type_count(x->type), 1});
}

static void translate_access(const Layout *layout, Op *op)
{
    const Builder b = builder_before(layout->ctx, op);
    const Type *type = op_result(op)->type;
    Value *table = as_column(&b, as_stored(&b, layout, op_operand(op, 0)));
    Value *indices = stored_indices(&b, layout, op);
    Value *result;
    if (tosa_code(op) == TOSA_GATHER) {
        const Type *column = type_with_rows(b.ctx, table->type, 1, type_count(type));
        result = reshape_like(&b, TOSA_BUILD(&b, TOSA_GATHER, column, table, indices), type);
    } else {
        Value *rows = as_column(&b, op_operand(op, 2));
        result = as_modelled(&b, layout,
                             TOSA_BUILD(&b, TOSA_SCATTER, table->type, table, indices, rows), type);
    }
    op_replace(op, &result);
}

/* Each gather and scatter gets transposes to the stored layout and back, which cancel between two
 * of them. The read goes to the start of the function, since write_as_stored() may move the write
 * up. */
static void read_as_stored(const Layout *layout, Op *read)
{
    Context *ctx = layout->ctx;
    const Values versions = versions_of(ctx, op_result(read));
    OpList accesses = {0};
    for (int i = 0; i < versions.count; i++)
        FOR_EACH_USE (use, versions.items[i]) {
            const TosaCode code = tosa_code(use->user);
            if ((code == TOSA_GATHER || code == TOSA_SCATTER) && operand_index(use) == 0)
                VEC_PUSH(ctx, &accesses, use->user);
        }
    for (int i = 0; i < accesses.count; i++)
        translate_access(layout, accesses.items[i]);
    const Builder b = {ctx, read->parent, read->parent->first, read->loc};
    const Type *type = op_result(read)->type;
    Value *stored = op_result(op_clone(&b, read, NULL));
    stored->type = permuted_type(ctx, type, &layout->to_stored);
    op_replace(read, (Value *[]){as_modelled(&b, layout, stored, type)});
}

/* If no scatter makes the new value, its other readers read it back from the variable. Otherwise
 * fusion would make them a copy in the model's layout. */
static void write_as_stored(const Layout *layout, Op *write, const Op *variable)
{
    Value *value = op_operand(write, 0);
    Builder b = builder_after(layout->ctx, value);
    Value *stored = as_stored(&b, layout, value);
    op_set_operand(write, 0, stored);
    if (!value->op || tosa_code(value->op) == TOSA_RESHAPE ||
        tosa_code(value->op) == TOSA_TRANSPOSE)
        return;
    op_move(&b, write);
    Value *again = make_read(&b, variable);
    again->type = stored->type;
    value_replace_uses(value, as_modelled(&b, layout, again, value->type));
    op_set_operand(stored->op, 0, value);
}

static void declare_as_stored(const Layout *layout, Op *variable)
{
    Context *ctx = layout->ctx;
    const Type *type = permuted_type(ctx, layout->type, &layout->to_stored);
    op_set_attr(ctx, variable, "var_shape",
                attr_dense_ints(ctx, type_tensor_1d(ctx, ELEM_INDEX, type->rank), type->dims));
    const Attr *initial = op_attr(variable, "initial_value");
    if (!initial)
        return;
    const Builder nowhere = {.ctx = ctx, .loc = variable->loc};
    Value *stored = tosa_transpose(&nowhere, tosa_const(&nowhere, initial), layout->to_stored.from);
    op_set_attr(ctx, variable, "initial_value", value_static(folded(&nowhere, stored)));
}

void choose_state_layout(Context *ctx, const State *state)
{
    Layout layout = {.ctx = ctx, .type = tosa_variable_type(ctx, state->variable)};
    layout.axis = wanted_axis(ctx, state, layout.type);
    if (layout.axis == LOST_AXIS)
        return;
    layout.to_stored = permutation_identity(layout.type->rank);
    for (int d = layout.axis; d < layout.type->rank; d++)
        layout.to_stored.from[d] = d + 1 < layout.type->rank ? d + 1 : layout.axis;
    layout.from_stored = permutation_inverse(&layout.to_stored);
    declare_as_stored(&layout, state->variable);
    for (int i = 0; i < state->steps.count; i++) {
        const Step step = state->steps.items[i];
        if (step.read)
            read_as_stored(&layout, step.read);
        if (step.write)
            write_as_stored(&layout, step.write, state->variable);
    }
}
