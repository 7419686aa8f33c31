#include "passes/contraction/methods.h"

#include <math.h>

#include "loops/analysis/access.h"
#include "loops/analysis/table.h"
#include "support/integer.h"

int fullest_reduction_axis(const Generic *g, int depth)
{
    int best = NO_AXIS;
    double best_share = 0;
    for (int a = 0; a < g->axes.count; a++) {
        const int64_t extent = g->axes.items[a].extent;
        const double share = (double)extent / (double)round_up(extent, depth);
        if (g->axes.items[a].is_reduction && share >= best_share) {
            best = a;
            best_share = share;
        }
    }
    return best;
}

static bool holds(Elem storage, Range range)
{
    return elem_is_float(storage) || range_contains(elem_range(storage), range);
}

/* Staging interleaves elements a 32-bit word at a time. */
static bool fills_a_word(Elem storage, int depth)
{
    return elem_bytes(storage) * depth == 4;
}

bool needs_paired_lanes(const Operands *o, const Instruction *instruction)
{
    return o->c.a_varies_by_lane &&
           (instruction->n != 1 || contiguous_reduction_run(o->g, o->a) < instruction->k);
}

static bool is_interleaved(const Operands *o, const Instruction *instruction)
{
    return needs_paired_lanes(o, instruction) || contiguous_reduction_axis(o->g, o->a) == NO_AXIS;
}

static bool suits_dot(const Operands *o, const Instruction *dot)
{
    const Generic *g = o->g;
    const bool is_static = o->c.b_is_static;
    /* A vector's dot needs a filter for each lane, and a copy of `b` that is read more than once.
     */
    if (dot->n != 1 &&
        (o->c.lane_axis == NO_AXIS || (!is_static && generic_points(g, ~o->b->axes) == 1)))
        return false;
    return !(generic_reduction_axes(g) & ~(o->a->axes & o->b->axes)) && !expr_is_static(g, o->a) &&
           g->axes.count < MAX_AXES && !((o->a->flags | o->b->flags) & EXPR_HAS_CHECK) &&
           (!is_interleaved(o, dot) || fills_a_word(dot->a, dot->k)) &&
           (is_static || (fills_a_word(dot->b, dot->k) && !dot->nibble_run));
}

/* int4 weights are not worth a dot whose words they would leave a third empty. */
static bool holds_nibbles(Operands *o, const Instruction *dot)
{
    const int64_t run = contiguous_reduction_run(o->g, o->a);
    const int64_t most = INT32_MAX >> NIBBLE_BITS;
    return o->decoding.storage == ELEM_I4 && o->decoding.bits == o->b &&
           2 * round_up(run, dot->k) <= 3 * run && largest_sum(o, elem_range(dot->a), most) <= most;
}

/* Beside a negative neighbour, a weight of -128 would leave the range of a half. Sealed weights
 * are judged as their file is made. */
static bool may_overlay(Operands *o, const Instruction *dot)
{
    if (reads_sealed(o->g, o->b->inputs))
        return o->has_filter_sums && holds(dot->b, o->b->range) && expr_is_static(o->g, o->start);
    const int64_t most = INT32_MAX >> excess_bits(dot);
    return o->c.b_is_static && range_contains((Range){-INT8_MAX, INT8_MAX}, o->b->range) &&
           largest_sum(o, elem_range(dot->a), most) < most;
}

static bool holds_weights(Operands *o, const Instruction *dot)
{
    if (dot->overlays_weights)
        return may_overlay(o, dot);
    return dot->nibble_run ? holds_nibbles(o, dot) : holds(dot->b, o->b->range);
}

static bool is_legal(Operands *o, const Method *method)
{
    const Instruction *instruction = method->instruction;
    if (!holds(method->a, range_add(o->a->range, (Range){method->shift, method->shift})) ||
        (needs_paired_lanes(o, instruction) && !instruction->pairs_lanes))
        return false;
    return !is_dot(instruction) || (suits_dot(o, instruction) && holds_weights(o, instruction));
}

/* Floats stay narrow in a copy only where memory is scarce. */
static Elem plain_storage(const Expr *operand, const Target *target)
{
    if (!elem_is_float(operand->type))
        return narrowest_storage(operand->range, operand->type);
    const bool stays_narrow = operand->kind == EXPR_LOAD && !target_has(target, HAS_AMPLE_MEMORY);
    return stays_narrow ? operand->storage : operand->type;
}

/* An instruction of one product takes `b` as it wants it, or decodes something narrower. */
static void add_methods(Operands *o, const Instruction *instruction, const Target *target,
                        MethodList *methods)
{
    const Elem plain = plain_storage(o->b, target);
    Method method = {instruction, instruction->a ? instruction->a : plain_storage(o->a, target),
                     .b = instruction->b ? instruction->b : plain};
    if (o->has_filter_sums && !holds(method.a, o->a->range))
        method.shift = elem_min(method.a) - o->a->range.low;
    if (!is_legal(o, &method))
        return;
    const Elem storages[] = {method.b, o->is_integer ? plain : o->b->type, o->decoding.storage};
    for (int i = 0; i < (is_dot(instruction) ? 1 : COUNT_OF(storages)); i++) {
        const bool is_new =
            i == 0 || (storages[i] != storages[0] && storages[i] != storages[i - 1]);
        method.b = storages[i];
        if (is_new && method.b)
            VEC_PUSH(o->g->ctx, methods, method);
    }
}

MethodList legal_methods(Operands *o, const Target *target)
{
    MethodList methods = {0};
    for (const Instruction *const *i = target->instructions; *i && o->is_integer; i++)
        add_methods(o, *i, target, &methods);
    add_methods(o, &plain_mac, target, &methods);
    return methods;
}

static double widening_ops(Elem storage, Elem type, const Target *target)
{
    if (storage == type)
        return 0;
    if (elem_is_float(storage))
        return 1 + (storage == ELEM_BF16 ? 1 : target->costs->f16_decode);
    return (storage == ELEM_I4 ? 2 : 1) + elem_is_float(type);
}

static double decoding_ops(const Operands *o, const Method *method, const Target *target)
{
    const Instruction *instruction = method->instruction;
    if (is_dot(instruction))
        return !instruction->n && !fills_a_word(method->b, instruction->k);
    const Elem type = o->b->type;
    if (method->b != o->decoding.storage)
        return widening_ops(method->b, type, target);
    return o->decoding.ops +
           widening_ops(method->b, o->is_integer ? type : o->decoding.bits->type, target);
}

double method_cycles(const Operands *o, const Method *method, const Setting *setting)
{
    const Generic *g = o->g;
    const double weights = (double)generic_points(g, o->b->axes);
    const Product product = {
        .instruction = method->instruction,
        .is_integer = o->is_integer,
        .products = (double)generic_points(g, generic_all_axes(g)),
        .weights = weights,
        .filters = o->c.a_varies_by_lane
                       ? 0
                       : (double)generic_points(g, o->b->axes & generic_parallel_axes(g)),
        .run = is_interleaved(o, method->instruction)
                   ? g->axes.items[fullest_reduction_axis(g, method->instruction->k)].extent
                   : contiguous_reduction_run(g, o->a),
        .weight_bytes = stored_weight_bytes(method->b),
        .decoding_ops = decoding_ops(o, method, setting->target),
        .least_bytes = o->c.b_is_static && o->b->axes
                           ? weights * stored_weight_bytes(o->decoding.storage)
                           : INFINITY,
        .is_compressed = !o->is_integer && o->decoding.storage != o->b->type,
    };
    return product_cycles(setting, &product);
}

static bool spans(Elem storage, Range range)
{
    return elem_is_float(storage) ||
           range.high - range.low <= elem_max(storage) - elem_min(storage);
}

double cheapest_product_cycles(const Setting *setting, Product product, Range a, Range b)
{
    product.instruction = &plain_mac;
    product.weight_bytes = sizeof(int32_t);
    double least = product_cycles(setting, &product);
    for (const Instruction *const *i = setting->target->instructions; *i && product.is_integer;
         i++) {
        if (!spans((*i)->a, a) || !spans((*i)->b, b))
            continue;
        product.instruction = *i;
        product.weight_bytes = stored_weight_bytes((*i)->b);
        least = fmin(least, product_cycles(setting, &product));
    }
    return least;
}
