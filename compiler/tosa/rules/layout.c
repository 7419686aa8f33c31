/* Ops that work along axes: reductions and data layout. */
#include <inttypes.h>

#include "tosa/rules/rules.h"

/* An extent or a size that is left to inference. */
enum { INFERRED = -1 };

/* The op's axis, or -1 if it is out of range or the input is unranked. */
static int checked_axis(Check *c, const char *label, int rank)
{
    const int64_t axis = op_int(c->op, "axis");
    if (axis < 0)
        refuse(c,
               tosa_code(c->op) == TOSA_REVERSE ? "expected non-negative %s axis, got %" PRId64
                                                : "%s axis must not be negative, got %" PRId64,
               label, axis);
    else if (rank != UNRANKED && axis >= rank)
        refuse(c, "expect input tensor rank (%d) to be larger than %s axis (%" PRId64 ")", rank,
               label, axis);
    return c->malformed || rank == UNRANKED ? -1 : (int)axis;
}

static void check_rank_is_kept(Check *c, const char *message)
{
    const int rank = operand_type(c, 0)->rank;
    if (rank != UNRANKED && declared_type(c) && declared_type(c)->rank != rank)
        refuse(c, "%s, but got inputRank: %d, outputRank: %d", message, rank,
               declared_type(c)->rank);
}

void argmax_rule(Check *c)
{
    const Type *input = operand_type(c, 0);
    const int64_t axis = op_int(c->op, "axis");
    if (elem_is_float(c->elems[SLOT_OUT]))
        refuse(c, "result tensor is not of integer type, got '%s'", elem_name(c->elems[SLOT_OUT]));
    if (axis < 0 || (input->rank != UNRANKED && axis >= input->rank))
        refuse(c, "specified axis is outside the rank of the tensor: axis %" PRId64 " of '%s'",
               axis, operand_string(c, 0));
    if (c->malformed || input->rank == UNRANKED)
        return;
    c->rank = input->rank - 1;
    for (int d = 0; d < c->rank; d++)
        c->dims[d] = input->dims[d + (d >= axis)];
    if (result_shape_differs(c))
        refuse(c, "expected output shape '%s', got '%s'", ints_string(c->ctx, c->rank, c->dims),
               ints_string(c->ctx, declared_type(c)->rank, declared_type(c)->dims));
    if (input->dims[axis] != DYNAMIC && input->dims[axis] - 1 > elem_max(c->elems[SLOT_OUT]))
        forbid(c, ALWAYS, "the indices of an axis of %" PRId64 " do not fit %s", input->dims[axis],
               elem_name(c->elems[SLOT_OUT]));
}

void reduction_rule(Check *c)
{
    const Type *input = operand_type(c, 0);
    give_shape_of(c, input);
    if (input->rank == 0 && op_int(c->op, "axis") == 0) {
        doubt(c, ALWAYS,
              "operand #0 must be tosa-conformant tensor of at least rank 1, but got '%s'" MENDED,
              operand_string(c, 0));
        return;
    }
    const int axis = checked_axis(c, "reduce", input->rank);
    if (axis < 0)
        return;
    c->dims[axis] = 1;
    check_rank_is_kept(c, "expect output tensor rank to be equal to input tensor rank");
    if (extents_differ(declared_extent(c, axis), 1))
        refuse(c, "expect reduced dimension size to be 1, got %" PRId64, declared_extent(c, axis));
}

void reverse_rule(Check *c)
{
    checked_axis(c, "reverse", operand_type(c, 0)->rank);
    check_rank_is_kept(c, "expect output tensor rank to be equal to input tensor rank");
    identity_rule(c);
}

static void concat_part(Check *c, int axis, int first, int operand)
{
    const Type *part = operand_type(c, operand);
    if (part->rank != UNRANKED && part->rank != c->rank)
        refuse(c,
               "expect all operands to have the same rank, but got %d vs %d on operands %d and %d",
               c->rank, part->rank, first, operand);
    for (int d = 0; d < c->rank; d++) {
        const int64_t own = extent_of(part, d);
        if (d == axis)
            c->dims[d] =
                own == DYNAMIC || c->dims[d] == DYNAMIC ? DYNAMIC : saturating_add(c->dims[d], own);
        else if (extents_differ(own, c->dims[d]))
            refuse(c,
                   "expect all operand shapes to have the same sizes on non-axis dimensions, but "
                   "got %" PRId64 " vs %" PRId64 " at index %d on operands %d and %d",
                   own, c->dims[d], d, first, operand);
        else if (own != DYNAMIC)
            c->dims[d] = own;
    }
}

void concat_rule(Check *c)
{
    const int count = c->op->operand_count;
    check_level(c, LIMIT_LIST, "input1", count);
    if (!count)
        refuse(c, "expect at least one input");
    int first = 0;
    while (first < count && operand_type(c, first)->rank == UNRANKED)
        first++;
    if (first == count)
        return;
    const int64_t axis = op_int(c->op, "axis");
    give_shape(c, operand_type(c, first)->rank, NULL);
    if (axis < 0 || axis >= c->rank) {
        refuse(c,
               "expect axis to be within range 0 < axis < rank(input1[firstRankedTensorIdx]), "
               "got %" PRId64 " for rank %d",
               axis, c->rank);
        return;
    }
    c->dims[axis] = 0;
    for (int i = 0; i < count; i++)
        concat_part(c, (int)axis, first, i);
    if (declared_type(c) && declared_type(c)->rank != c->rank)
        refuse(c, "expect output rank to match inputs rank, got %d vs %d", declared_type(c)->rank,
               c->rank);
    if (extents_differ(c->dims[axis], declared_extent(c, (int)axis)))
        refuse(c,
               "requires sum of axis dimensions of input1 equal to output axis dimension, got "
               "%" PRId64 " and %" PRId64,
               c->dims[axis], declared_extent(c, (int)axis));
}

/* Sets the rank of an op that keeps its input's rank. `rank` is what an operand or attribute
 * implies. Returns false if the op is malformed. */
static bool give_rank(Check *c, int64_t rank)
{
    if (rank < 1 || (declared_type(c) && declared_type(c)->rank == 0))
        refuse(c, "result #0 must be tosa-conformant tensor of at least rank 1, but got '%s'",
               result_string(c));
    else if (rank > MAX_RANK)
        refuse(c, "would have rank %" PRId64 ", beyond MAX_RANK of %d", rank, MAX_RANK);
    else if (!c->malformed)
        give_shape(c, (int)rank, NULL);
    return !c->malformed;
}

static bool input_rank_is_not(const Check *c, int64_t rank)
{
    return operand_type(c, 0)->rank != UNRANKED && operand_type(c, 0)->rank != rank;
}

static void pad_axis(Check *c, int d, const int64_t pair[2])
{
    const int64_t input = extent(c, 0, d);
    if (min64(pair[0], pair[1]) < INFERRED)
        refuse(c,
               "invalid padding values at dimension %d: values must be non-negative or -1 for "
               "dynamic padding, got [%s]",
               d, ints_string(c->ctx, 2, pair));
    else if (min64(pair[0], pair[1]) < 0)
        forbid(c, ALWAYS, "padding value must all be non-negative, got -1 at dimension %d", d);
    else if (input != DYNAMIC)
        c->dims[d] = saturating_add(input, saturating_add(pair[0], pair[1]));
    if (extents_differ(c->dims[d], declared_extent(c, d)))
        refuse(c,
               "mismatch in output shape at dimension %d: expected %" PRId64 " + %" PRId64
               " + %" PRId64 " = %" PRId64 ", but got %" PRId64,
               d, input, pair[0], pair[1], c->dims[d], declared_extent(c, d));
}

void pad_rule(Check *c)
{
    const int64_t length = extent(c, 1, 0);
    const int64_t rank =
        operand_type(c, 0)->rank == UNRANKED ? length / 2 : operand_type(c, 0)->rank;
    check_rank_is_kept(c, "expect same input and output tensor rank");
    if (length != 2 * rank)
        refuse(c,
               "padding tensor must have %" PRId64 " * 2 = %" PRId64 " elements, but got %" PRId64,
               rank, 2 * rank, length);
    int64_t padding[MAX_SHAPE_LENGTH];
    if (give_rank(c, rank) && shape_operand(c, 1, padding))
        for (int d = 0; d < c->rank; d++)
            pad_axis(c, d, &padding[2 * (ptrdiff_t)d]);
}

/* Sets the result's extents from a reshape's shape operand. Returns the axis whose extent must
 * be inferred, or -1. */
static int read_new_shape(Check *c, const int64_t *shape)
{
    int unknown = -1;
    int unknown_count = 0;
    int inferred_count = 0;
    for (int d = 0; d < c->rank; d++) {
        if (shape[d] == DYNAMIC)
            doubt(c, ALWAYS, "new shape has invalid tensor dimension size %" PRId64 MENDED,
                  shape[d]);
        else if (shape[d] < INFERRED)
            refuse(c, "new shape has invalid tensor dimension size %" PRId64, shape[d]);
        c->dims[d] = shape[d] < 0 ? DYNAMIC : shape[d];
        inferred_count += shape[d] == INFERRED;
        unknown_count += shape[d] < 0;
        unknown = shape[d] < 0 ? d : unknown;
    }
    if (inferred_count > 1)
        refuse(c, "expected at most one target dimension to be -1, got [%s]",
               ints_string(c->ctx, c->rank, shape));
    return unknown_count == 1 ? unknown : -1;
}

void reshape_rule(Check *c)
{
    const Type *input = operand_type(c, 0);
    const int64_t rank = extent(c, 1, 0);
    if (rank > MAX_RANK || (declared_type(c) && declared_type(c)->rank != rank)) {
        refuse(c, "new shape does not match result rank: it has %" PRId64 " elements for '%s'",
               rank, result_string(c));
        return;
    }
    give_shape(c, (int)rank, NULL);
    int64_t shape[MAX_SHAPE_LENGTH];
    if (!shape_operand(c, 1, shape))
        return;
    const int unknown = read_new_shape(c, shape);
    int64_t known = 1;
    bool is_whole = true;
    for (int d = 0; d < c->rank; d++) {
        if (extents_differ(c->dims[d], declared_extent(c, d)))
            refuse(c, "new shape is inconsistent with result shape: [%s] for '%s'",
                   ints_string(c->ctx, rank, shape), type_string(c->ctx, declared_type(c)));
        known = c->dims[d] == DYNAMIC ? known : saturating_mul(known, c->dims[d]);
        is_whole = is_whole && c->dims[d] != DYNAMIC;
    }
    if (!type_is_static(input))
        return;
    const int64_t count = type_count(input);
    if (is_whole ? count != known : known && count % known)
        refuse(c, "cannot reshape %" PRId64 " elements into %" PRId64 "%s: '%s' into [%s]", count,
               known, is_whole ? "" : " times a whole number", operand_string(c, 0),
               ints_string(c->ctx, rank, shape));
    else if (unknown >= 0 && known)
        c->dims[unknown] = count / known;
}

static void slice_axis(Check *c, int d, int64_t start, int64_t size)
{
    const int64_t input = extent(c, 0, d);
    if (start < INFERRED)
        misfit(c, "start values must be non-negative, got %" PRId64 " at dimension %d", start, d);
    else if (size < 1 && size != INFERRED)
        misfit(c, "size values must be > 0, got %" PRId64 " at dimension %d", size, d);
    else if (input != DYNAMIC && saturating_add(max64(start, 0), max64(size, 1)) > input)
        misfit(c,
               "start + size must be less than or equal to input dimension size, got start=%" PRId64
               ", size=%" PRId64 " vs input dim size=%" PRId64 " at dimension %d",
               start, size, input, d);
    else if (start < 0)
        forbid(c, ALWAYS, "start values must be non-negative, got -1 at dimension %d", d);
    else if (size == INFERRED && input != DYNAMIC)
        forbid(c, ALLOW_UNALIGNED, "size values must be > 0, got -1 at dimension %d" MENDED, d);
    if (size != INFERRED)
        c->dims[d] = size;
    else if (input != DYNAMIC && start >= 0)
        c->dims[d] = input - start;
}

void slice_rule(Check *c)
{
    const int rank = operand_type(c, 0)->rank;
    if (declared_type(c) && input_rank_is_not(c, declared_type(c)->rank))
        refuse(c, "expect input1 and output to have the same ranks, got %d and %d", rank,
               declared_type(c)->rank);
    c->loose_result = true;
    for (int i = 1; i <= 2; i++)
        if (input_rank_is_not(c, extent(c, i, 0)) || extent(c, i, 0) != extent(c, 1, 0))
            refuse(c, "length of %s is not equal to rank of input shape: %" PRId64 " for '%s'",
                   operand_name(c, i), extent(c, i, 0), operand_string(c, 0));
    int64_t start[MAX_SHAPE_LENGTH];
    int64_t size[MAX_SHAPE_LENGTH];
    if (give_rank(c, extent(c, 1, 0)) && shape_operand(c, 1, start) && shape_operand(c, 2, size))
        for (int d = 0; d < c->rank; d++)
            slice_axis(c, d, start[d], size[d]);
}

void tile_rule(Check *c)
{
    if (input_rank_is_not(c, extent(c, 1, 0)))
        refuse(c, "expect 'multiples' to have rank %d but got %" PRId64 ".",
               operand_type(c, 0)->rank, extent(c, 1, 0));
    if (declared_type(c) && input_rank_is_not(c, declared_type(c)->rank))
        refuse(c, "expect same input and output tensor rank. Got '%s' and '%s'",
               operand_string(c, 0), result_string(c));
    c->loose_result = true;
    int64_t multiples[MAX_SHAPE_LENGTH];
    if (!give_rank(c, extent(c, 1, 0)) || !shape_operand(c, 1, multiples))
        return;
    for (int d = 0; d < c->rank; d++) {
        if (multiples[d] == INFERRED)
            forbid(c, ALWAYS,
                   "expect element of 'multiples' to be positive, got -1 at dimension %d", d);
        else if (multiples[d] < 1)
            refuse(c,
                   "expect element of 'multiples' to be positive integer or -1. Got %" PRId64
                   " at dimension %d",
                   multiples[d], d);
        else if (extent(c, 0, d) != DYNAMIC)
            c->dims[d] = saturating_mul(extent(c, 0, d), multiples[d]);
    }
}

void transpose_rule(Check *c)
{
    const Attr *perms = op_attr(c->op, "perms");
    if (input_rank_is_not(c, perms->count))
        refuse(c, "expected perms attribute to have size %d (input rank) but got size %" PRId64,
               operand_type(c, 0)->rank, perms->count);
    check_rank_is_kept(c, "expected input tensor rank to equal result tensor rank");
    if (!give_rank(c, perms->count))
        return;
    bool used[MAX_RANK] = {0};
    for (int d = 0; d < c->rank && !c->malformed; d++) {
        const int64_t from = perms->ints[d];
        if (from < 0 || from >= c->rank || used[from]) {
            refuse(c, "expected valid permutation indices, got [%s]",
                   ints_string(c->ctx, perms->count, perms->ints));
            return;
        }
        used[from] = true;
        c->dims[d] = extent(c, 0, (int)from);
    }
    const Type *input = operand_type(c, 0);
    const Type *result = declared_type(c);
    if (result && type_is_static(result) && type_is_static(input) &&
        type_count(input) != type_count(result))
        refuse(c,
               "expected input1 and output to have same numbers of elements, got %" PRId64
               " and %" PRId64,
               type_count(input), type_count(result));
    for (int d = 0; d < c->rank; d++)
        if (extents_differ(c->dims[d], declared_extent(c, d)))
            refuse(c,
                   "expected output tensor dim %d to match input dim %" PRId64
                   " with value of %" PRId64 ", got %" PRId64,
                   d, perms->ints[d], c->dims[d], declared_extent(c, d));
}
