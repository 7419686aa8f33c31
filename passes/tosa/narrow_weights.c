#include "passes/tosa/narrow_weights.h"

#include "tosa/ops.h"

/* Fewer weights would save less than their decoding takes in code. */
enum { FEWEST_WEIGHTS = 32 };

/* A shorter term is a bias, which is better rescaled once than for each row. */
enum { FEWEST_TERMS = 1024 };

enum { MOST_STEPS = 64, MOST_UNPACKING_STEPS = 12 };

static bool is_factor(const Use *use)
{
    const Op *user = use->user;
    const int operand = operand_index(use);
    switch (tosa_code(user)) {
    case TOSA_MATMUL: return operand <= 1 && elem_is_float(use->value->type->elem);
    case TOSA_CONV2D:
    case TOSA_CONV3D:
    case TOSA_DEPTHWISE_CONV2D:
    case TOSA_TRANSPOSE_CONV2D: return operand == 1 && elem_is_float(use->value->type->elem);
    default: return false;
    }
}

/* Whether the op applies scales or zero points, which are known by being fewer than the weights. */
static bool adjusts(const Op *op, const Value *weights)
{
    const TosaCode code = tosa_code(op);
    if (code != TOSA_ADD && code != TOSA_SUB && code != TOSA_MUL)
        return false;
    const Value *other = op_operand(op, op_operand(op, 0) == weights);
    return type_count(other->type) < type_count(weights->type) &&
           type_count(op_result(op)->type) == type_count(weights->type);
}

static bool passes_on(const Use *use)
{
    const TosaCode code = tosa_code(use->user);
    return code == TOSA_CAST || code == TOSA_RESHAPE || code == TOSA_TRANSPOSE ||
           code == TOSA_SLICE || code == TOSA_REVERSE || adjusts(use->user, use->value);
}

typedef struct {
    int steps, factors;
} Search;

static bool has_only_factors(const Value *value, Search *search);

/* Whether the use is that of a loop's body handing its argument on unchanged. */
static bool is_handed_on(const Use *use)
{
    const Op *loop = op_parent(use->user);
    return tosa_code(use->user) == TOSA_YIELD && tosa_code(loop) == TOSA_WHILE_LOOP &&
           use->value->block == &loop->regions[1] && use->value->index == operand_index(use);
}

/* Follows weights into a branch, or a loop that hands them on unchanged. Lowering lets the
 * regions capture such an operand, so its decoding can fuse into them. */
static bool enters_regions(const Use *use, Search *search)
{
    const Op *op = use->user;
    const bool is_loop = tosa_code(op) == TOSA_WHILE_LOOP;
    const int index = operand_index(use) - !is_loop;
    for (int r = 0; r < op->region_count; r++)
        if (index < 0 || index >= op->regions[r].arguments.count ||
            !has_only_factors(op->regions[r].arguments.items[index], search))
            return false;
    return !is_loop || (index < op->result_count && index < op->regions[1].last->operand_count &&
                        is_handed_on(&op->regions[1].last->operands[index]) &&
                        has_only_factors(&op->results[index], search));
}

static bool leads_to_factors(const Use *use, Search *search)
{
    const TosaCode code = tosa_code(use->user);
    search->factors += is_factor(use);
    if (is_factor(use) || is_handed_on(use))
        return true;
    if (++search->steps > MOST_STEPS)
        return false;
    if (code == TOSA_WHILE_LOOP || code == TOSA_COND_IF)
        return enters_regions(use, search);
    return passes_on(use) && has_only_factors(op_result(use->user), search);
}

static bool has_only_factors(const Value *value, Search *search)
{
    FOR_EACH_USE (use, value)
        if (!leads_to_factors(use, search))
            return false;
    return true;
}

static bool ends_in_factors(const Value *value)
{
    Search search = {0};
    return has_only_factors(value, &search) && search.factors;
}

static bool widens(const Op *op, const Value *bits)
{
    const Elem from = bits->type->elem;
    const Elem to = op_result(op)->type->elem;
    if (tosa_code(op) != TOSA_CAST)
        return !elem_is_float(from) && adjusts(op, bits);
    return elem_bits(to) > elem_bits(from) || (elem_is_float(to) && !elem_is_float(from));
}

bool starts_decoding(const Op *op)
{
    if (!tosa_code(op) || op->result_count != 1 || !type_is_static(op_result(op)->type))
        return false;
    for (int i = 0; i < op->operand_count && i < 2; i++) {
        const Attr *bits = value_static(op_operand(op, i));
        if (bits && !bits->is_splat && bits->count >= FEWEST_WEIGHTS &&
            widens(op, op_operand(op, i)))
            return ends_in_factors(op_result(op));
    }
    return false;
}

bool unpacks_weights(const Op *op)
{
    for (int steps = 0; steps < MOST_UNPACKING_STEPS && op->result_count == 1 &&
                        op_result(op)->uses && tosa_code(op);
         steps++) {
        if (elem_is_float(op_result(op)->type->elem))
            return steps > 0 && tosa_code(op) == TOSA_CAST && ends_in_factors(op_result(op));
        op = op_result(op)->uses->user;
    }
    return false;
}

/* Whether the op only changes the type, the scale or the zero point of its first operand. */
static bool requantizes(const Op *op)
{
    const TosaCode code = tosa_code(op);
    if (code == TOSA_SUB || code == TOSA_LOGICAL_LEFT_SHIFT)
        return value_static(op_operand(op, 1)) && type_count(op_operand_type(op, 1)) == 1;
    return code == TOSA_CAST || code == TOSA_RESCALE || code == TOSA_RESHAPE;
}

static bool is_requantized_constant(const Value *value)
{
    while (value->op && requantizes(value->op))
        value = op_operand(value->op, 0);
    return value_static(value);
}

bool widens_a_term(const Op *op)
{
    const Attr *bytes = requantizes(op) ? value_static(op_operand(op, 0)) : NULL;
    if (!bytes || bytes->is_splat || bytes->count < FEWEST_TERMS || bytes->type->elem != ELEM_I8 ||
        op_result(op)->type->elem != ELEM_I32)
        return false;
    const Value *term = op_result(op);
    while (value_has_one_use(term) && operand_index(term->uses) == 0 &&
           requantizes(term->uses->user))
        term = op_result(term->uses->user);
    const Op *sum = value_has_one_use(term) ? term->uses->user : NULL;
    return sum && (tosa_code(sum) == TOSA_ADD || tosa_code(sum) == TOSA_SUB) &&
           !is_requantized_constant(op_operand(sum, !operand_index(term->uses)));
}
