/* A cache that slides, as in
 *
 *     %new = concat(%old[1:], %row)       or       %all = concat(%old, %row);  %new = %all[1:]
 *
 * becomes a ring: the new row replaces the oldest, and a second variable says where the oldest now
 * lies. No reader may need the rows in order. A matrix product along the rows takes its other
 * operand in the ring's order instead, and one across them has its result put in order. */
#include "passes/state/update_state.h"

#include "support/text.h"
#include "tosa/shape.h"

/* For a smaller state, sliding the rows is cheaper than reordering its products. */
enum { MIN_RING_ELEMENTS = 256, MAX_READER_DEPTH = 32 };

typedef struct {
    int axis;
    Value *fresh;
    bool is_at_end; /* the fresh rows; else they come first */
    Op *concat, *slice;
    bool joins_first; /* the slice comes after the concatenation */
} Slide;

static bool is_slice_of_rows(Context *ctx, const Op *op, int axis, int64_t first)
{
    const int64_t *starts = tosa_code(op) == TOSA_SLICE ? tosa_shape_operand(ctx, op, 1) : NULL;
    return starts && starts[axis] == first &&
           type_with_rows(ctx, op_operand_type(op, 0), axis, op_result(op)->type->dims[axis]) ==
               op_result(op)->type;
}

static bool find_slide(Context *ctx, Step step, Slide *s)
{
    Op *last = op_operand(step.write, 0)->op;
    const Value *old = step.read ? op_result(step.read) : NULL;
    s->joins_first = tosa_code(last) == TOSA_SLICE;
    s->concat = s->joins_first ? op_operand(last, 0)->op : last;
    if (!old || tosa_code(s->concat) != TOSA_CONCAT || s->concat->operand_count != 2)
        return false;
    s->axis = (int)op_int(s->concat, "axis");
    for (int kept = 0; kept < 2; kept++) {
        s->fresh = op_operand(s->concat, 1 - kept);
        s->is_at_end = kept == 0;
        s->slice = s->joins_first ? last : op_operand(s->concat, kept)->op;
        const int64_t rows = s->fresh->type->dims[s->axis];
        if (rows && rows < old->type->dims[s->axis] &&
            is_slice_of_rows(ctx, s->slice, s->axis, s->is_at_end ? rows : 0) &&
            (s->joins_first ? op_operand(s->concat, kept) : op_operand(s->slice, 0)) == old)
            return s->joins_first || value_has_one_use(op_result(s->slice));
    }
    return false;
}

static bool is_product(const Use *use, int axis)
{
    return tosa_code(use->user) == TOSA_MATMUL && operand_index(use) < 2 && axis > 0;
}

/* The axis in the user's result. It is LOST_AXIS if another operand has rows along it too, since
 * those would have to be rotated alike. */
static int axis_alone_through(const Use *use, int axis)
{
    const Op *op = use->user;
    const int after = axis_through(op, operand_index(use), axis);
    for (int i = 0; after != LOST_AXIS && i < op->operand_count; i++)
        if (i != operand_index(use) && axis_before(op, i, after) != LOST_AXIS)
            return LOST_AXIS;
    return after;
}

/* A product's result or its other operand must be reordered, and that must cost less than sliding
 * the state did. */
static bool is_cheap_to_reorder(const Use *use, int axis)
{
    enum { MOST_GROWTH = 4 };
    const Op *matmul = use->user;
    const bool is_summed = axis_through(matmul, operand_index(use), axis) == LOST_AXIS;
    const Value *moved = is_summed ? op_operand(matmul, 1 - operand_index(use)) : op_result(matmul);
    return !value_static(moved) &&
           type_count(moved->type) / MOST_GROWTH <= type_count(use->value->type);
}

/* Whether every reader, apart from the slide's own ops, leads to matrix products. Adds their number
 * to `count`. */
static bool leads_to_products(const Value *value, int axis, const Slide *slide, const Op *write,
                              int depth, int *count)
{
    FOR_EACH_USE (use, value) {
        const Op *user = use->user;
        if (user == slide->concat || user == slide->slice || user == write)
            continue;
        if (is_product(use, axis)) {
            if (!is_cheap_to_reorder(use, axis))
                return false;
            ++*count;
            continue;
        }
        const int after = axis_alone_through(use, axis);
        if (after == LOST_AXIS || depth == MAX_READER_DEPTH ||
            !leads_to_products(op_result(user), after, slide, write, depth + 1, count))
            return false;
    }
    return true;
}

/* A tensor as a ring. Its rows are those of `ring`, from `head` to the end and on from the start.
 * Those of `fresh` come after them if `is_at_end`, and else before. */
typedef struct {
    int axis;
    Value *ring, *head;
    Value *fresh; /* or NULL */
    bool is_at_end;
} Rows;

/* (first + i) modulo `period`, for sums below twice that. */
static Value *wrapped_places(const Builder *b, Value *first, int64_t count, int64_t period)
{
    Value *places = make_binary(b, TOSA_ADD, first, make_iota(b, ELEM_I32, 0, 1, count));
    return make_select(b, make_with(b, TOSA_GREATER_EQUAL, places, (double)period),
                       make_with(b, TOSA_SUB, places, (double)period), places);
}

static Value *rotated(const Builder *b, Value *x, int axis, Value *first)
{
    const int64_t rows = x->type->dims[axis];
    return gather_rows(b, x, axis, places_along(b, wrapped_places(b, first, rows, rows), x, axis));
}

static Value *in_order(const Builder *b, const Rows *rows)
{
    Value *kept = rotated(b, rows->ring, rows->axis, rows->head);
    if (!rows->fresh)
        return kept;
    Value *parts[] = {rows->fresh, kept, rows->fresh};
    return join_rows(b, 2, parts + rows->is_at_end, rows->axis);
}

static Value *redo_with(const Builder *b, const Use *use, Value *part, int axis, int after)
{
    Value **operands = op_operand_values(b->ctx, use->user);
    operands[operand_index(use)] = part;
    return redo_on_rows(b, use->user, operands, after, part->type->dims[axis]);
}

static Rows rows_through(const Builder *b, const Use *use, Rows rows)
{
    const int axis = rows.axis;
    rows.axis = axis_through(use->user, operand_index(use), axis);
    rows.ring = redo_with(b, use, rows.ring, axis, rows.axis);
    if (rows.fresh)
        rows.fresh = redo_with(b, use, rows.fresh, axis, rows.axis);
    return rows;
}

static Value *partial_product(const Builder *b, const Use *use, Value *own, Value *other)
{
    Value **operands = op_operand_values(b->ctx, use->user);
    operands[operand_index(use)] = own;
    operands[1 - operand_index(use)] = other;
    return redo_on_rows(b, use->user, operands, 0, own->type->dims[0]);
}

/* For a product that sums over the ring's rows. Its other operand is rotated to the ring's order,
 * and fresh rows get a product of their own. */
static Value *product_along_rows(const Builder *b, const Use *use, const Rows *rows)
{
    Value *other = op_operand(use->user, 1 - operand_index(use));
    const int axis = 3 - rows->axis;
    const int64_t period = rows->ring->type->dims[rows->axis];
    const int64_t fresh = other->type->dims[axis] - period;
    Value *kept = slice_rows(b, other, axis, rows->is_at_end ? 0 : fresh, period);
    Value *sum =
        partial_product(b, use, rows->ring,
                        rotated(b, kept, axis, make_from(b, TOSA_SUB, (double)period, rows->head)));
    if (!fresh)
        return sum;
    Value *rest = partial_product(b, use, rows->fresh,
                                  slice_rows(b, other, axis, rows->is_at_end ? period : 0, fresh));
    return TOSA_BUILD(b, TOSA_ADD, sum->type, sum, rest);
}

/* Two sums round twice where the result is narrower than the accumulator. */
static bool may_split_sum(const Op *matmul)
{
    const Elem elem = op_result(matmul)->type->elem;
    return elem == ELEM_F32 || elem == ELEM_I32;
}

static Value *product_of(const Builder *b, const Use *use, const Rows *rows)
{
    if (axis_through(use->user, operand_index(use), rows->axis) == LOST_AXIS)
        return rows->fresh && !may_split_sum(use->user) ? NULL : product_along_rows(b, use, rows);
    const Rows result = rows_through(b, use, *rows);
    return in_order(b, &result);
}

/* Rewrites the readers of the op's result to work on `rows`. The op itself is replaced by the rows
 * in order, which is dead code if every reader could take the ring. */
static void serve_readers(Context *ctx, Op *op, Rows rows, int depth)
{
    VEC(const Use *) uses = {0};
    FOR_EACH_USE (use, op_result(op))
        VEC_PUSH(ctx, &uses, use);
    for (int i = 0; i < uses.count; i++) {
        const Use *use = uses.items[i];
        if (!use->user->parent)
            continue;
        const Builder b = builder_before(ctx, use->user);
        Value *product = is_product(use, rows.axis) ? product_of(&b, use, &rows) : NULL;
        if (product)
            op_replace(use->user, &product);
        else if (depth < MAX_READER_DEPTH && axis_alone_through(use, rows.axis) != LOST_AXIS)
            serve_readers(ctx, use->user, rows_through(&b, use, rows), depth + 1);
    }
    const Builder b = builder_before(ctx, op);
    op_replace(op, (Value *[]){in_order(&b, &rows)});
}

/* Writes the fresh rows into the ring, and moves its head. If only the write reads the new state,
 * that is done at the end, once the old rows have been read. */
static void advance(Context *ctx, Op *write, const Slide *slide, Rows old, const Op *head)
{
    Op *last = op_operand(write, 0)->op;
    const Builder b = builder_before(ctx, value_has_one_use(op_result(last)) ? write : last);
    const int64_t period = old.ring->type->dims[old.axis];
    const int64_t count = slide->fresh->type->dims[old.axis];
    const int64_t step = slide->is_at_end ? count : period - count;
    Rows next = old;
    next.head = wrapped_places(&b, make_with(&b, TOSA_ADD, old.head, (double)step), 1, period);
    Value *places = wrapped_places(&b, slide->is_at_end ? old.head : next.head, count, period);
    next.ring = scatter_rows(&b, old.ring, old.axis, places_along(&b, places, old.ring, old.axis),
                             slide->fresh);
    make_write(&b, head, next.head);
    op_set_operand(write, 0, next.ring);
    if (op_result(last)->uses)
        serve_readers(ctx, last, next, 0);
    else
        op_erase(last);
}

static void use_ring(Context *ctx, Step *step, int axis, const Op *head)
{
    if (!step->read) {
        const Builder b = builder_before(ctx, step->write);
        make_write(&b, head, make_splat(&b, ELEM_I32, SHAPE(1), 0));
        return;
    }
    Slide slide = {0};
    if (step->write)
        find_slide(ctx, *step, &slide);
    const Builder b = builder_before(ctx, step->read);
    Op *in_order = step->read;
    step->read = op_clone(&b, in_order, NULL);
    const Rows old = {.axis = axis, .ring = op_result(step->read), .head = make_read(&b, head)};
    if (step->write)
        advance(ctx, step->write, &slide, old, head);
    if (slide.joins_first)
        serve_readers(ctx, slide.concat,
                      (Rows){axis, old.ring, old.head, slide.fresh, slide.is_at_end}, 0);
    serve_readers(ctx, in_order, old, 0);
}

static bool readers_take_ring(Context *ctx, Step step, int axis, int *products)
{
    Slide slide = {.axis = axis};
    if (step.write && (!find_slide(ctx, step, &slide) || slide.axis != axis))
        return false;
    const Op *const versions[] = {step.read, slide.concat, slide.slice};
    for (int i = 0; i < COUNT_OF(versions); i++)
        if (versions[i] &&
            !leads_to_products(op_result(versions[i]), axis, &slide, step.write, 0, products))
            return false;
    return true;
}

void make_ring(Variables *variables, State *state)
{
    Context *ctx = variables->ctx;
    int axis = LOST_AXIS;
    int products = 0;
    for (int i = 0; i < state->steps.count && axis == LOST_AXIS; i++) {
        Slide slide;
        if (state->steps.items[i].write && find_slide(ctx, state->steps.items[i], &slide))
            axis = slide.axis;
    }
    if (axis == LOST_AXIS ||
        type_count(tosa_variable_type(ctx, state->variable)) < MIN_RING_ELEMENTS)
        return;
    for (int i = 0; i < state->steps.count; i++)
        if (state->steps.items[i].read &&
            !readers_take_ring(ctx, state->steps.items[i], axis, &products))
            return;
    if (!products)
        return;
    const Op *head =
        add_variable(variables, state->variable->loc,
                     format_string(ctx, "%s_head", op_string(state->variable, "sym_name")),
                     attr_splat(ctx, type_tensor_1d(ctx, ELEM_I32, 1), (Scalar){0}));
    for (int i = 0; i < state->steps.count; i++)
        use_ring(ctx, &state->steps.items[i], axis, head);
}
