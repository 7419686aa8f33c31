#include "passes/tosa/permutation.h"

#include <string.h>

#include "tosa/build.h"

Permutation permutation_identity(int rank)
{
    Permutation identity = {.rank = rank};
    for (int d = 0; d < rank; d++)
        identity.from[d] = d;
    return identity;
}

Permutation permutation_inverse(const Permutation *p)
{
    Permutation inverse = {.rank = p->rank};
    for (int d = 0; d < p->rank; d++)
        inverse.from[p->from[d]] = d;
    return inverse;
}

Permutation permutation_compose(const Permutation *first, const Permutation *second)
{
    Permutation both = {.rank = second->rank};
    for (int d = 0; d < both.rank; d++)
        both.from[d] = first->from[second->from[d]];
    return both;
}

bool permutation_is_identity(const Permutation *p)
{
    for (int d = 0; d < p->rank; d++)
        if (p->from[d] != d)
            return false;
    return true;
}

bool permutation_equal(const Permutation *a, const Permutation *b)
{
    return a->rank == b->rank && memcmp(a->from, b->from, (size_t)a->rank * sizeof *a->from) == 0;
}

bool match_transpose(const Op *op, Permutation *p)
{
    if (tosa_code(op) != TOSA_TRANSPOSE || op_operand_type(op, 0)->rank == UNRANKED ||
        op_result(op)->type->rank == UNRANKED)
        return false;
    p->rank = op_operand_type(op, 0)->rank;
    for (int d = 0; d < p->rank; d++)
        p->from[d] = op_ints(op, "perms")[d];
    return true;
}

bool permutation_is_reshape(const Permutation *p, const Type *input)
{
    int64_t previous = -1;
    int unknown_count = 0;
    for (int d = 0; d < p->rank; d++) {
        const int64_t extent = input->dims[p->from[d]];
        if (extent == 1)
            continue;
        if (p->from[d] < previous)
            return false;
        previous = p->from[d];
        unknown_count += extent == DYNAMIC;
    }
    return unknown_count <= 1;
}

const Type *permuted_type(Context *ctx, const Type *type, const Permutation *p)
{
    int64_t dims[MAX_RANK] = {0};
    for (int d = 0; d < p->rank; d++)
        dims[d] = type->dims[p->from[d]];
    return type_with_dims(ctx, type, p->rank, dims);
}

static int64_t stride_of(const Type *type, int axis)
{
    int64_t stride = 1;
    for (int d = axis + 1; d < type->rank; d++)
        stride *= type->dims[d];
    return stride;
}

/* Appends the axes that cover exactly the strides from `low` up to `high`. */
static bool append_span(const Type *type, int64_t high, int64_t low, Permutation *p)
{
    for (int d = 0; d < type->rank && high > low; d++)
        if (type->dims[d] > 1 && stride_of(type, d) * type->dims[d] == high) {
            p->from[p->rank++] = d;
            high = stride_of(type, d);
        }
    return high == low;
}

/* The layout cuts the axes of `from` into runs that stay next to each other. Each run must
 * correspond to whole axes of `to`. */
bool layout_after_reshape(const Type *from, const Permutation *layout, const Type *to,
                          Permutation *after)
{
    int64_t high = 1;
    int64_t low = 1;
    after->rank = 0;
    for (int d = 0; d < to->rank; d++)
        if (to->dims[d] == 1)
            after->from[after->rank++] = d;
    for (int d = 0; d < layout->rank; d++) {
        const int axis = (int)layout->from[d];
        const int64_t span = stride_of(from, axis) * from->dims[axis];
        if (from->dims[axis] == 1)
            continue;
        if (span != low && !append_span(to, high, low, after))
            return false;
        high = span == low ? high : span;
        low = stride_of(from, axis);
    }
    return append_span(to, high, low, after) && after->rank == to->rank;
}

/* A reshape that only moves axes of extent 1 is a transpose. */
static bool match_moved_units(const Op *op, Permutation *p)
{
    if (tosa_code(op) != TOSA_RESHAPE)
        return false;
    const Type *from = op_operand_type(op, 0);
    const Type *to = op_result(op)->type;
    if (from->rank != to->rank || from->quant != to->quant || !type_is_static(from) ||
        !type_is_static(to))
        return false;
    int next[2] = {0}; /* the axes of `from` to try, for an extent of 1 and for any other */
    p->rank = to->rank;
    for (int d = 0; d < to->rank; d++) {
        int *axis = &next[to->dims[d] != 1];
        while (*axis < from->rank && (from->dims[*axis] == 1) != (to->dims[d] == 1))
            ++*axis;
        if (*axis == from->rank || from->dims[*axis] != to->dims[d])
            return false;
        p->from[d] = (*axis)++;
    }
    return true;
}

Value *simplify_transpose(const Builder *b, const Op *op)
{
    const Type *type = op_result(op)->type;
    Value *input = op_operand(op, 0);
    Permutation p;
    Permutation earlier;
    if (!match_transpose(op, &p))
        return NULL;
    if (match_transpose(input->op, &earlier) || match_moved_units(input->op, &earlier)) {
        p = permutation_compose(&earlier, &p);
        input = op_operand(input->op, 0);
    }
    if (permutation_is_identity(&p) && input->type == type)
        return input;
    Value *result = NULL;
    if (permutation_is_reshape(&p, input->type))
        result = tosa_reshape(b, input, p.rank, permuted_type(b->ctx, input->type, &p)->dims);
    else if (input != op_operand(op, 0))
        result = tosa_transpose(b, input, p.from);
    if (result)
        result->type = type;
    return result;
}
