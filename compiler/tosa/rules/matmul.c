/* Products of matrices. TOSA 1.0 multiplies [N,H,C] by [N,C,W]. The 1.1 draft takes any axes in
 * place of N, which broadcast, and its matmul_t has the second operand as [...,W,C]. */
#include "tosa/rules/rules.h"

enum { A, B, A_ZP, B_ZP };

static void check_operand_rank(Check *c, int operand)
{
    const int rank = operand_type(c, operand)->rank;
    if (rank != UNRANKED && rank < 2)
        refuse(c,
               "operand #%d must be tosa-conformant tensor of at least rank 2, but got '%s' for %s",
               operand, operand_string(c, operand), operand_name(c, operand));
}

/* Operands line up at their last axes, and one that lacks an axis has an extent of 1 there. */
static int64_t batch_extent(const Check *c, int operand, int d)
{
    const int own = d - (c->rank - operand_type(c, operand)->rank);
    return own < 0 ? 1 : extent(c, operand, own);
}

/* Sets the result's batch extents. Returns false if the operands are known to differ in theirs. */
static bool give_batch(Check *c)
{
    bool is_shared = true;
    for (int d = 0; d < c->rank - 2; d++) {
        const int64_t a = batch_extent(c, A, d);
        const int64_t b = batch_extent(c, B, d);
        if (extents_differ(a, b) && a != 1 && b != 1)
            shared_extent(c, "N", A, d - (c->rank - operand_type(c, A)->rank), B,
                          d - (c->rank - operand_type(c, B)->rank));
        is_shared = is_shared && !extents_differ(a, b);
        c->dims[d] = a == 1 || (a == DYNAMIC && b != 1) ? b : a;
    }
    return is_shared;
}

static bool has_rank_of_1_0(const Type *type)
{
    return type->rank == 3 || type->rank == UNRANKED;
}

void matmul_rule(Check *c)
{
    const bool is_transposed = tosa_code(c->op) == TOSA_MATMUL_T;
    const int a_rank = operand_type(c, A)->rank;
    const int b_rank = operand_type(c, B)->rank;
    const Elem a = c->elems[SLOT_IN];
    const Elem b = c->elems[SLOT_WEIGHT];
    check_operand_rank(c, A);
    check_operand_rank(c, B);
    if (a != b && !(elem_is_float(a) && elem_is_float(b)))
        refuse(c, "expect a and b to have same element type, got '%s' and '%s'", elem_name(a),
               elem_name(b));
    check_zero_point(c, A_ZP, "a");
    check_zero_point(c, B_ZP, "b");
    bool is_batch_shared = true;
    if (!c->malformed && a_rank != UNRANKED && b_rank != UNRANKED) {
        shared_extent(c, "C", A, a_rank - 1, B, b_rank - (is_transposed ? 1 : 2));
        give_shape(c, (int)max64(a_rank, b_rank), NULL);
        is_batch_shared = give_batch(c);
        c->dims[c->rank - 2] = extent(c, A, a_rank - 2);
        c->dims[c->rank - 1] = extent(c, B, b_rank - (is_transposed ? 2 : 1));
    }
    c->loose_result = !declared_type(c) || declared_type(c)->rank == c->rank;
    if (is_transposed)
        return;
    if (!has_rank_of_1_0(operand_type(c, A)) || !has_rank_of_1_0(operand_type(c, B)))
        require_draft_form(c, ALWAYS, "a rank other than 3");
    else if (!is_batch_shared)
        require_draft_form(c, ALWAYS, "broadcasting the batch");
}
