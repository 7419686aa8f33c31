/* For --updatable-weights: seals each constant that training or quantizing could change, so that no
 * later pass can depend on its elements (see ir/attr.h).
 *
 *     %w = tosa.const dense<[1, 0]>       ->    %w = tosa.const <sealed>
 *     %y = tosa.clamp %x {-7, 127}              %y = minimum(maximum(%x, <sealed>), <sealed>)
 *
 * Sealing too much only costs speed, so a constant stays open only where its use makes it a part of
 * the structure. Each use gets its own, since exporters merge constants that happen to be equal. */
#include <string.h>

#include "ir/builtin.h"
#include "passes/frontend/ports.h"
#include "passes/registry.h"
#include "passes/state/rows.h"
#include "tosa/build.h"

/* Larger tensors are not equal by chance: their readers share weights on purpose. */
enum { MOST_COPIED_ELEMENTS = 1024, MOST_INDEX_STEPS = 64 };

typedef struct SharedWeights {
    int number;
    const Op *reader; /* the latest function that has these weights */
    struct SharedWeights *next;
} SharedWeights;

typedef struct {
    Context *ctx;
    int origin_count;
    Map by_fingerprint;      /* the first of a list of SharedWeights */
    bool has_offset_weights; /* some integer weights of the model have a zero point */
} Sealer;

static const char *role_of(const Use *use)
{
    const OperandSpec *specs = tosa_ops[tosa_code(use->user)].operands;
    const char *name =
        operand_index(use) < MAX_OPERAND_SPECS ? specs[operand_index(use)].name : NULL;
    return name ? name : "";
}

static bool is_zero_point(const Use *use)
{
    return strstr(role_of(use), "_zp");
}

static bool is_rearranged_constant(const Value *value)
{
    while (tosa_code(value->op) == TOSA_RESHAPE || tosa_code(value->op) == TOSA_TRANSPOSE ||
           tosa_code(value->op) == TOSA_TILE)
        value = op_operand(value->op, 0);
    return value_static(value);
}

static bool is_zero_point_of_weights(const Use *use)
{
    return strcmp(role_of(use), "weight_zp") == 0 ||
           (tosa_code(use->user) == TOSA_MATMUL && operand_index(use) >= 2 &&
            is_rearranged_constant(op_operand(use->user, operand_index(use) - 2)));
}

static void note_offset_weights(Op *op, void *user)
{
    for (int i = 0; i < op->operand_count; i++) {
        const Attr *known = value_constant(op_operand(op, i));
        if (known && known->count && known->type->elem == ELEM_I8 &&
            is_zero_point_of_weights(&op->operands[i]) && dense_at(known, 0).i)
            ((Sealer *)user)->has_offset_weights = true;
    }
}

/* Whether all that is computed from it is the indices of gathers and scatters. */
static bool only_gives_indices(const Use *use, int *steps)
{
    const Op *op = use->user;
    const TosaCode code = tosa_code(op);
    if (code == TOSA_GATHER || code == TOSA_SCATTER)
        return operand_index(use) == 1;
    const bool passes_on = op_has_trait(op, TRAIT_ELEMENTWISE) || code == TOSA_REDUCE_SUM ||
                           (code >= TOSA_CONCAT && code <= TOSA_TRANSPOSE);
    if (!passes_on || code == TOSA_APPLY_SCALE || elem_is_float(op_result(op)->type->elem) ||
        ++*steps > MOST_INDEX_STEPS)
        return false;
    FOR_EACH_USE (next, op_result(op))
        if (!only_gives_indices(next, steps))
            return false;
    return true;
}

/* Whether the elements are 0, 1, 2 and so on. Such a constant holds the positions that a mask
 * compares. */
static bool counts_up(const Attr *elements)
{
    for (int64_t i = 0; i < elements->count; i++)
        if (dense_at(elements, i).i != i)
            return false;
    return elements->count > 3;
}

/* Whether this use makes the constant a part of the model's structure, which retraining does not
 * change. */
static bool is_structure(const Sealer *sealer, const Use *use)
{
    const Elem elem = use->value->type->elem;
    const TosaCode code = tosa_code(use->user);
    if (is_zero_point(use))
        return elem_bits(elem) != 8 || elem_is_float(elem) ||
               (is_zero_point_of_weights(use) && !sealer->has_offset_weights);
    if (code == TOSA_MUL && operand_index(use) == 2)
        return true;
    if (elem_is_float(elem))
        return (code == TOSA_PAD && operand_index(use) == 2) ||
               (code == TOSA_POW && operand_index(use) == 1);
    return elem_bits(elem) >= 32 &&
           (only_gives_indices(use, &(int){0}) || counts_up(value_constant(use->value)));
}

/* Numbers the large weights. Equal ones get one number if they lie in different entry points, and
 * different numbers if they lie in the same one. */
static int origin_of(Sealer *sealer, Value *constant)
{
    Context *ctx = sealer->ctx;
    const Op *func = enclosing_function(constant->op);
    const uint64_t fingerprint = dense_fingerprint(value_constant(constant));
    const void *key = intern_bytes(ctx, &fingerprint, sizeof fingerprint);
    if (!map_get(&sealer->by_fingerprint, key))
        map_put(ctx, &sealer->by_fingerprint, key, NEW(ctx, SharedWeights));
    SharedWeights *origin = map_get(&sealer->by_fingerprint, key);
    for (; origin->reader == func; origin = origin->next)
        origin->next = origin->next ? origin->next : NEW(ctx, SharedWeights);
    origin->reader = func;
    origin->number = origin->number ? origin->number : ++sealer->origin_count;
    return origin->number;
}

static void seal_uses(Sealer *sealer, Value *constant)
{
    Context *ctx = sealer->ctx;
    const Attr *elements = dense_with_type(ctx, value_constant(constant), constant->type);
    const bool is_shared = elements->count > MOST_COPIED_ELEMENTS;
    const Attr *shared =
        is_shared ? dense_sealed(ctx, elements, origin_of(sealer, constant)) : NULL;
    for (Use *use = constant->uses, *next; use; use = next) {
        next = use->next;
        const Builder b = builder_before(ctx, use->user);
        if (!is_structure(sealer, use))
            use_set(use, tosa_const(&b, shared ? shared
                                               : dense_sealed(ctx, dense_copy(ctx, elements), 0)));
    }
}

static Value *bounded(const Builder *b, const Op *clamp, TosaCode code, Value *x, const char *bound)
{
    int64_t ones[MAX_RANK];
    for (int d = 0; d < x->type->rank; d++)
        ones[d] = 1;
    const Type *type = type_tensor(b->ctx, x->type->elem, x->type->rank, ones);
    const Attr *limit = attr_splat(b->ctx, type, op_attr(clamp, bound)->scalar);
    return TOSA_BUILD(b, code, x->type, x, tosa_const(b, dense_sealed(b->ctx, limit, 0)));
}

/* Only a clamp of integers is sealed. The bounds of a float's belong to an activation function, and
 * quantizing does not change them. */
static void seal_clamp(Context *ctx, Op *op)
{
    const Builder b = builder_before(ctx, op);
    if (elem_is_float(op_result(op)->type->elem))
        return;
    Value *raised = bounded(&b, op, TOSA_MAXIMUM, op_operand(op, 0), "min_val");
    op_replace(op, (Value *[]){bounded(&b, op, TOSA_MINIMUM, raised, "max_val")});
}

static void seal_op(Op *op, void *user)
{
    Sealer *sealer = user;
    const Attr *initial = op_attr(op, "initial_value");
    if (tosa_code(op) == TOSA_VARIABLE && initial && initial->kind == ATTR_DENSE && initial->data)
        op_set_attr(sealer->ctx, op, "initial_value", dense_sealed(sealer->ctx, initial, 0));
    else if (tosa_code(op) == TOSA_CLAMP)
        seal_clamp(sealer->ctx, op);
    else if (op->result_count == 1 && value_constant(op_result(op)) &&
             op_result(op)->type->kind == TYPE_TENSOR)
        seal_uses(sealer, op_result(op));
}

static void note_scales(Context *ctx, Op *func, const char *name, int count,
                        const Type *const *types)
{
    const Quant **quants = NEW_ARRAY(ctx, const Quant *, count);
    for (int i = 0; i < count; i++)
        quants[i] = types[i]->quant;
    describe_ports(ctx, func, name, count, quants);
}

/* Moves the scales from the types to the ports' attributes. Rewrites compare types, and must not
 * depend on a scale. */
static void drop_scales(Op *op, void *ctx)
{
    if (builtin_code(op) == BUILTIN_FUNC) {
        note_scales(ctx, op, "arg_attrs", func_type(op)->input_count, func_type(op)->inputs);
        note_scales(ctx, op, "res_attrs", func_type(op)->result_count, func_type(op)->results);
    }
    for (int i = 0; i < op->result_count; i++)
        if (op->results[i].type->quant)
            op->results[i].type =
                type_with_elem(ctx, op->results[i].type, op->results[i].type->elem);
    for (int r = 0; r < op->region_count; r++) {
        for (int i = 0; i < op->regions[r].arguments.count; i++) {
            Value *argument = op->regions[r].arguments.items[i];
            if (argument->type->quant)
                argument->type = type_with_elem(ctx, argument->type, argument->type->elem);
        }
    }
    if (builtin_code(op) == BUILTIN_FUNC && op->region_count && op->regions[0].first)
        func_update_type(ctx, op);
}

static void run(const PassRun *run)
{
    Sealer sealer = {.ctx = run->ctx};
    if (!run->codegen->updatable_weights)
        return;
    op_walk(run->root, drop_scales, run->ctx);
    op_walk(run->root, note_offset_weights, &sealer);
    op_walk(run->root, seal_op, &sealer);
    erase_dead_ops(run->root);
}

const Pass seal_weights_pass = {
    .name = "seal-weights",
    .summary = "With --updatable-weights, hide the weights' values from all later passes",
    .anchor = ANCHOR_MODULE,
    .needs_lowered = FAMILY_TFLITE,
    .run = run,
};
