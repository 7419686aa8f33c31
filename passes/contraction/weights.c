#include "passes/contraction/weights.h"

#include "ir/builtin.h"
#include "loops/analysis/table.h"
#include "loops/substitute.h"
#include "support/integer.h"

enum { NIBBLES_IN_WORD = 32 / NIBBLE_BITS };

/* Integers that merely happen to be small keep their bytes, for which there are dots. */
static bool is_nibble(const Generic *g, const Expr *weights, const Expr *node)
{
    if (!(node->axes & generic_reduction_axes(g)) || g->axes.count == MAX_AXES)
        return false;
    if (!elem_is_float(weights->type))
        return node->kind == EXPR_LOAD && node->storage == ELEM_I4;
    return range_contains(elem_range(ELEM_I4), node->range) ||
           range_contains((Range){0, (1 << NIBBLE_BITS) - 1}, node->range);
}

static Elem storage_of(const Generic *g, const Expr *weights, const Expr *node)
{
    if (elem_is_float(node->type))
        return node->kind == EXPR_LOAD ? node->storage : node->type;
    return is_nibble(g, weights, node) ? ELEM_I4 : narrowest_storage(node->range, node->type);
}

/* The one argument with an element for each weight; scales and zero points have fewer. */
static const Expr *decoded_argument(const Expr *node)
{
    const Expr *found = NULL;
    for (int i = 0; node->kind != EXPR_LOAD && i < node->arg_count; i++) {
        if (node->args[i]->axes != node->axes)
            continue;
        if (found)
            return NULL;
        found = node->args[i];
    }
    return found;
}

Decoding find_decoding(const Generic *g, const Expr *weights)
{
    Decoding best = {weights, storage_of(g, weights, weights), 0};
    int ops = 1;
    for (const Expr *node = decoded_argument(weights); node; node = decoded_argument(node), ops++) {
        const Elem storage = storage_of(g, weights, node);
        if (stored_weight_bytes(storage) < stored_weight_bytes(best.storage))
            best = (Decoding){node, storage, ops};
    }
    return best;
}

static void replace_in_step(Generic *g, const Expr *from, const Expr *to)
{
    Rewriter rewriter = rewriter_replacing(g->ctx, from, expr_convert(g->ctx, to, from->type));
    g->accumulators.items[0].step = rewrite(&rewriter, g->accumulators.items[0].step);
}

/* An odd extent leaves some high nibbles empty. */
static int best_axis_to_halve(const Generic *g, AxisSet candidates)
{
    int best = NO_AXIS;
    double best_share = 0;
    for (int a = 0; a < g->axes.count; a++) {
        const int64_t extent = g->axes.items[a].extent;
        const double share = (double)extent / (double)round_up(extent, 2);
        if ((candidates & AXIS_BIT(a)) && share >= best_share) {
            best = a;
            best_share = share;
        }
    }
    return best;
}

/* `s` has the divided axis at its first nibble. */
static const Expr *word_of_nibbles(Substitution s, const Expr *bits, int axis, int places)
{
    Context *ctx = s.to->ctx;
    const Expr *word = expr_int(ctx, ELEM_I32, 0);
    for (int64_t place = 0; place < places; place++, s.axes[axis].constant++) {
        s.rewriter.stamp = 0;
        const Expr *nibble = expr_convert(ctx, substitute(&s, bits), ELEM_I32);
        nibble = expr_with_int(ctx, PRIM_AND, nibble, (1 << NIBBLE_BITS) - 1);
        word = expr_binary(ctx, PRIM_OR, word,
                           expr_with_int(ctx, PRIM_SHL, nibble, place * NIBBLE_BITS));
    }
    return word;
}

static const Expr *nibble_of_word(const Generic *g, const Expr *word, Affine place, bool is_signed)
{
    Context *ctx = g->ctx;
    const int top = 32 - NIBBLE_BITS;
    if (!is_signed)
        return expr_with_int(
            ctx, PRIM_AND,
            expr_binary(ctx, PRIM_SHR, word, expr_index(g, affine_times(place, NIBBLE_BITS))),
            (1 << NIBBLE_BITS) - 1);
    const Expr *to_top = expr_index(g, affine_plus(affine_times(place, -NIBBLE_BITS), top));
    return expr_with_int(ctx, PRIM_SHR, expr_binary(ctx, PRIM_SHL, word, to_top), top);
}

/* A load of a whole word needs no widening, but makes a step four times as long. That suits a
 * product that uses each weight once, and so is mostly decoding. Shared weights may meet such a
 * product in another entry point. */
static int nibbles_in_a_load(const Builder *b, const Generic *g, const Expr *bits, int64_t extent,
                             const Target *target)
{
    const bool is_used_once = bits->axes == generic_all_axes(g) || shares_weights(b->block->parent);
    return is_used_once && extent % NIBBLES_IN_WORD == 0 && target_has(target, HAS_AMPLE_MEMORY)
               ? NIBBLES_IN_WORD
               : 2;
}

static void store_nibbles(const Builder *b, Generic *g, const Expr *bits, const Target *target)
{
    const int axis = best_axis_to_halve(g, bits->axes & generic_reduction_axes(g));
    const int64_t extent = g->axes.items[axis].extent;
    const int places = nibbles_in_a_load(b, g, bits, extent, target);
    const bool is_signed = bits->range.low < 0;
    const Elem byte = is_signed ? ELEM_I8 : ELEM_U8;
    Generic packed = generic_shell(g);
    Substitution s = {.from = g, .to = &packed};
    for (int a = 0; a < g->axes.count; a++) {
        Axis kept = g->axes.items[a];
        kept.extent = a == axis ? ceil_div(extent, places) : kept.extent;
        s.axes[a] = affine_times(generic_add_axis(&packed, kept), a == axis ? places : 1);
    }
    const Expr *word = table_load(b, &packed, "nibbles", word_of_nibbles(s, bits, axis, places),
                                  places == NIBBLES_IN_WORD ? ELEM_I32 : byte);
    const Affine place = generic_add_axis(
        &packed,
        (Axis){.name = "place", .extent = places, .is_reduction = true, .mark = MARK_UNROLL});
    s.axes[axis] = affine_add(s.axes[axis], place);
    substitute_body(&s);
    bits = substitute(&s, bits);
    if (is_signed)
        replace_in_step(&packed, expr_convert(g->ctx, bits, ELEM_F32),
                        expr_binary(g->ctx, PRIM_NIBBLE, word, expr_index(&packed, place)));
    replace_in_step(&packed, bits, nibble_of_word(&packed, word, place, is_signed));

    const Expr *step = packed.accumulators.items[0].step;
    const Expr *zero = expr_int(g->ctx, step->type, 0);
    packed.accumulators.items[0].step =
        expr_ternary(g->ctx, PRIM_MAC, step->args[0],
                     expr_within(&packed, s.axes[axis], extent, step->args[1], zero),
                     expr_within(&packed, s.axes[axis], extent, step->args[2], zero));
    *g = packed;
}

void store_bits(const Builder *b, Generic *g, const Expr *bits, Elem storage, const Target *target)
{
    if (storage == ELEM_I4)
        store_nibbles(b, g, bits, target);
    else if (bits->kind != EXPR_LOAD || bits->arg_count || bits->storage != storage)
        replace_in_step(g, bits, table_load(b, g, "weights", bits, storage));
}

void pair_nibbles(void *weights, int64_t count, int run)
{
    uint8_t *bytes = weights;
    for (int64_t to = 0; to < count / 2; to++) {
        const int64_t high = to + to / run * run;
        bytes[to] = (uint8_t)(bytes[high] << NIBBLE_BITS | (bytes[high + run] & 15));
    }
}
