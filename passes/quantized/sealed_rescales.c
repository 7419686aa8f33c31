/* A cheap form is exact only for some multipliers, clamps and weights, and sealed ones may be any.
 * So the store gets both ways, and a word among the weights that says which to take:
 *
 *     select(suits, cheap(v), clamp(apply_scale_32(v, m[c], s[c]) + zp, low, high))
 *
 * The structure alone decides what the cheap form is. It suits what converters make: a layer that
 * clamps has its zero point at the bottom of its type. The proofs run as that word is made. */
#include <string.h>

#include "loops/analysis/access.h"
#include "loops/analysis/table.h"
#include "loops/usual_path.h"
#include "passes/quantized/rescale_forms.h"

/* Up to here a zero point fits into the rounding term. */
enum { GREATEST_SHIFT = 51, VALUE_BITS = 29, INPUTS_OF_A_FORM = 12 };

typedef struct {
    Specializer *s;
    const Expr *suits; /* a truth, made of sealed constants */
} Guess;

static void require(Guess *guess, const Expr *truth)
{
    guess->suits = expr_binary(guess->s->g.ctx, PRIM_MIN, guess->suits, truth);
}

static const Expr *narrow_by_elements(Rewriter *rewriter, const Expr *expr)
{
    const Generic *g = rewriter->user;
    if (elem_is_float(expr->type))
        return expr;
    Range range = expr->range;
    if (expr->kind == EXPR_LOAD && !expr->depth && value_constant(g->inputs.items[expr->slot])) {
        dense_bounds(value_constant(g->inputs.items[expr->slot]), &range.low, &range.high);
    } else if (expr->kind == EXPR_ACCUMULATOR && g->accumulators.items[expr->slot].reach) {
        const Accumulator *sum = &g->accumulators.items[expr->slot];
        range = range_add(rewrite(rewriter, sum->init)->range, (Range){-sum->reach, sum->reach});
        range = range_contains(elem_range(expr->type), range) ? range : expr->range;
    }
    return expr_assume(g->ctx, rewrite_args(rewriter, expr), range);
}

/* For a TableMaker: what the constants' elements say of a value of the finish. */
static Range range_in_the_open(const Generic *g, const Expr *expr)
{
    return rewrite(&(Rewriter){g->ctx, narrow_by_elements, (void *)g, 0}, expr)->range;
}

typedef struct {
    const Expr *expr;
    Range range;
} Assumption;

static const void *check_assumption(const Generic *g, const void *user)
{
    const Assumption *assumed = user;
    const int32_t holds = range_contains(assumed->range, range_in_the_open(g, assumed->expr));
    return COPY_ARRAY(g->ctx, int32_t, &holds, 1);
}

/* A table whose last word says whether the proof that made it has succeeded. */
static Value *proved_words(Guess *guess, const char *role, int64_t count, TableMaker *make,
                           const void *user)
{
    Generic *g = &guess->s->g;
    const TableForm form = {role, ELEM_I32, count, generic_loaded_inputs(g)};
    Value *table = table_make(&guess->s->b, g, form, make, user);
    require(guess, expr_load(g, table, affine_constant(count - 1)));
    return table;
}

static const Expr *assumed_in(Guess *guess, const Expr *expr, Range range)
{
    if (!range_contains(range, expr->range))
        proved_words(guess, "suits", 1, check_assumption, &(Assumption){expr, range});
    return expr_assume(guess->s->g.ctx, expr, range);
}

/* A scale with the additions and bounds above it. A bound is NULL if there is none. */
typedef struct {
    const Expr *scale, *zero_point, *low, *high;
    bool has_sealed_floor;
} Chain;

static const Expr *combined(Context *ctx, Prim prim, const Expr *bound, const Expr *operand)
{
    return bound ? expr_binary(ctx, prim, bound, operand) : NULL;
}

static bool match_chain(const Generic *g, const Expr *expr, Chain *c)
{
    Context *ctx = g->ctx;
    if (expr_is_prim(expr, PRIM_SCALE) || expr_is_prim(expr, PRIM_SCALE_DOUBLE)) {
        *c = (Chain){.scale = expr, .zero_point = expr_int(ctx, ELEM_I32, 0)};
        return expr_is_static(g, expr->args[1]) && expr_is_static(g, expr->args[2]) &&
               reads_sealed(g, expr->args[2]->inputs);
    }
    const Prim prim = expr->prim;
    if (expr->kind != EXPR_PRIM || (prim != PRIM_ADD && prim != PRIM_MIN && prim != PRIM_MAX) ||
        !expr_is_fixed(g, expr->args[1]) ||
        !range_contains(elem_range(ELEM_I16), expr->args[1]->range) ||
        !match_chain(g, expr->args[0], c))
        return false;
    const Expr *operand = expr->args[1];
    c->low = combined(ctx, prim, c->low, operand);
    c->high = combined(ctx, prim, c->high, operand);
    if (prim == PRIM_ADD)
        c->zero_point = expr_binary(ctx, PRIM_ADD, c->zero_point, operand);
    c->low = prim == PRIM_MAX && !c->low ? operand : c->low;
    c->high = prim == PRIM_MIN && !c->high ? operand : c->high;
    c->has_sealed_floor |= prim == PRIM_MAX && operand->kind != EXPR_CONSTANT;
    return true;
}

/* The cheap forms clamp only to the range that the structure gives. */
static Rescale rescale_of(Guess *guess, const Chain *c, Range results)
{
    Context *ctx = guess->s->g.ctx;
    const Rescale rescale = {c->scale->args[0],
                             c->scale->args[1],
                             c->scale->args[2],
                             c->zero_point,
                             c->scale->prim == PRIM_SCALE_DOUBLE,
                             c->scale->prim == PRIM_SCALE_DOUBLE && c->has_sealed_floor,
                             results};
    const Expr *least = expr_int(ctx, ELEM_I32, results.low);
    if (c->low)
        require(guess, expr_binary(ctx, PRIM_LE, c->low, least));
    if (c->high)
        require(guess, expr_binary(ctx, PRIM_LE, expr_int(ctx, ELEM_I32, results.high), c->high));
    if (rescale.hides_negatives)
        require(guess, expr_binary(ctx, PRIM_LE, c->zero_point, least));
    return rescale;
}

typedef struct {
    const Rescale *rescale;
    FloatScaleForm form;
    int64_t count; /* of channels */
} Proof;

enum { SCALES, OFFSETS, TRIMS, NEGATIVE_OFFSETS, FIELDS };

static const Expr *number_in_the_open(const Generic *g, const Expr *fixed)
{
    return expr_int(g->ctx, ELEM_I32, *(const int32_t *)table_evaluate(g, fixed, 0, ELEM_I32));
}

static const void *make_channels(const Generic *g, const void *user)
{
    const Proof *proof = user;
    int32_t *words = NEW_ARRAY(g->ctx, int32_t, FIELDS * proof->count + 1);
    Rescale open = *proof->rescale;
    open.value = expr_assume(g->ctx, open.value, range_in_the_open(g, open.value));
    open.zero_point = number_in_the_open(g, open.zero_point);
    Channels channels;
    if (!prove_channels(g, &open, proof->form, &channels))
        return words;
    const void *const fields[FIELDS] = {channels.scales, channels.offsets, channels.trims,
                                        channels.negative_offsets};
    for (int64_t f = 0; f < FIELDS; f++)
        memcpy(words + f * proof->count, fields[f], (size_t)proof->count * sizeof *words);
    words[FIELDS * proof->count] = 1;
    return words;
}

/* The trimmed form is the one that nearly always exists. */
static const Expr *guessed_float_form(Guess *guess, const Rescale *rescale, const Expr *value)
{
    Generic *g = &guess->s->g;
    const AxisSet axes = rescale->multiplier->axes | rescale->shift->axes;
    const Proof proof = {rescale, trimmed_form_for(guess->s->target), generic_points(g, axes)};
    Value *table = proved_words(guess, "scale", FIELDS * proof.count + 1, make_channels, &proof);
    const Expr *fields[FIELDS];
    for (int64_t f = 0; f < FIELDS; f++) {
        fields[f] = expr_load(g, table, affine_plus(table_offset(g, axes), f * proof.count));
        fields[f] = expr_unary(g->ctx, PRIM_FROM_BITS, fields[f]);
    }
    Rescale cheap = *rescale;
    cheap.value = value;
    return trimmed_form(guess->s, &cheap,
                        (ChannelLoads){fields[SCALES], fields[OFFSETS],
                                       sign_matters(rescale) ? fields[NEGATIVE_OFFSETS] : NULL,
                                       fields[TRIMS]});
}

/* A scale above a half shifts the value left, for which only a small value has room. Sums need
 * none, since their scales are far smaller. */
static const Expr *guessed_integer_form(Guess *guess, Rescale rescale, const Expr *value)
{
    const int64_t most = ((int64_t)1 << VALUE_BITS) - 1;
    const Range known = rescale.value->range;
    int room = 0;
    while (room < 24 && range_contains((Range){-(most >> (room + 1)), most >> (room + 1)}, known))
        room++;
    const bool is_sum = rescale.value->flags & EXPR_HAS_ACCUMULATOR && rescale.value->height < 3;
    const int64_t least_shift = (rescale.double_round ? 31 + is_sum : 33) - (is_sum ? 0 : room);
    rescale.value = expr_assume(guess->s->g.ctx, value,
                                assumed_in(guess, rescale.value, (Range){-most, most})->range);
    rescale.multiplier =
        assumed_in(guess, rescale.multiplier, (Range){!rescale.double_round, INT32_MAX});
    rescale.shift = assumed_in(guess, rescale.shift, (Range){least_shift, GREATEST_SHIFT});
    return integer_form(guess->s, &rescale);
}

static bool is_byte(const Expr *expr)
{
    return expr->type == ELEM_I32 && expr->range.high - expr->range.low < BYTE_VALUES;
}

typedef struct {
    const Expr *sum, *terms[2];
    bool is_fused;
} Addition;

/* Below the last rescale of a quantized addition: sums, shifts and rescales of two bytes. */
static bool find_terms(const Generic *g, const Expr *expr, const Expr **terms)
{
    if (expr_is_fixed(g, expr))
        return true;
    const bool is_offset = expr_is_prim(expr, PRIM_ADD) && expr->args[1]->kind == EXPR_CONSTANT;
    if (is_byte(expr) && !is_offset) {
        const int term = terms[0] && terms[0] != expr;
        const bool is_free = !terms[term] || terms[term] == expr;
        terms[term] = expr;
        return is_free;
    }
    if (expr_is_prim(expr, PRIM_ADD) || expr_is_prim(expr, PRIM_SUB))
        return find_terms(g, expr->args[0], terms) && find_terms(g, expr->args[1], terms);
    return (expr_is_prim(expr, PRIM_SHL) || expr_is_prim(expr, PRIM_SCALE) ||
            expr_is_prim(expr, PRIM_SCALE_DOUBLE)) &&
           expr_is_fixed(g, expr->args[1]) && expr_is_fixed(g, expr->args[expr->arg_count - 1]) &&
           find_terms(g, expr->args[0], terms);
}

typedef struct {
    const Generic *g;
    const Addition *addition;
    FloatSum found;
} OpenAddition;

static const Expr *open_addition(Rewriter *rewriter, const Expr *expr)
{
    const OpenAddition *open = rewriter->user;
    for (int t = 0; t < 2; t++)
        if (expr == open->addition->terms[t])
            return open->found.terms[t];
    if (expr->kind != EXPR_LOAD)
        return NULL;
    const Attr *elements = value_constant(open->g->inputs.items[expr->slot]);
    return expr_constant(rewriter->ctx, expr->type, dense_at(elements, expr->affine->constant));
}

static const void *make_addition(const Generic *g, const void *user)
{
    OpenAddition open = {g, user, .found = {.offset = 0}};
    const Addition *addition = user;
    for (int t = 0; t < 2; t++)
        open.found.terms[t] = expr_node(g->ctx, (Expr){.kind = EXPR_VARIABLE,
                                                       .type = ELEM_I32,
                                                       .slot = t,
                                                       .range = addition->terms[t]->range});
    const Expr *sum = rewrite(&(Rewriter){g->ctx, open_addition, &open, 0}, addition->sum);
    int32_t *words = NEW_ARRAY(g->ctx, int32_t, 4);
    words[3] =
        find_float_sum_of_terms(g->ctx, sum, addition->sum->range, addition->is_fused, &open.found);
    memcpy(words, open.found.scales, sizeof open.found.scales);
    memcpy(words + 2, &open.found.offset, sizeof open.found.offset);
    return words;
}

static const Expr *guessed_float_sum(Rewriter *rewriter, const Expr *expr, const Chain *chain)
{
    Guess *guess = rewriter->user;
    Generic *g = &guess->s->g;
    Addition addition = {expr, .is_fused = target_has(guess->s->target, FUSES_MAC)};
    if (!is_worth_a_float_sum(guess->s) || !is_byte(expr) ||
        !find_terms(g, chain->scale, addition.terms) || !addition.terms[1])
        return NULL;
    Value *table = proved_words(guess, "addition", 4, make_addition, &addition);
    const Expr *numbers[3];
    for (int i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = expr_unary(g->ctx, PRIM_FROM_BITS, expr_load(g, table, affine_constant(i)));
    const Expr *terms[] = {rewrite(rewriter, addition.terms[0]),
                           rewrite(rewriter, addition.terms[1])};
    return float_sum_form(guess->s, terms, numbers, numbers[2], expr->range);
}

static const Expr *guess_form(Rewriter *rewriter, const Expr *expr)
{
    Guess *guess = rewriter->user;
    Specializer *s = guess->s;
    Context *ctx = s->g.ctx;
    Chain chain;
    if (expr->type != ELEM_I32 || s->g.inputs.count > MAX_INPUTS - 2 * INPUTS_OF_A_FORM ||
        !match_chain(&s->g, expr, &chain))
        return NULL;
    const Expr *cheap = guessed_float_sum(rewriter, expr, &chain);
    if (!cheap) {
        const Expr *value = rewrite(rewriter, chain.scale->args[0]);
        const Rescale rescale = rescale_of(guess, &chain, expr->range);
        cheap = suits_float_form(s, &rescale) ? guessed_float_form(guess, &rescale, value)
                                              : guessed_integer_form(guess, rescale, value);
    }
    if (!cheap)
        return NULL;
    cheap = expr_with_int(ctx, PRIM_MAX, cheap, expr->range.low);
    return expr_assume(ctx, expr_with_int(ctx, PRIM_MIN, cheap, expr->range.high), expr->range);
}

static const void *make_verdict(const Generic *g, const void *user)
{
    const Guess *guess = user;
    const int32_t *suits = table_evaluate(g, guess->suits, 0, ELEM_I32);
    const Expr *word_of_sums = generic_word_of_sums(g);
    const bool has_note = word_of_sums && expr_is_int(number_in_the_open(g, word_of_sums), 0);
    if (!*suits && !has_note)
        diag_note(g->ctx, guess->s->b.loc,
                  "with these scales and zero points, layer %d rescales in the general way, which "
                  "is slower",
                  g->layer);
    return suits;
}

void fork_sealed_rescales(Specializer *s)
{
    Context *ctx = s->g.ctx;
    if (s->g.stores.count != 1)
        return;
    const Expr *general = s->g.stores.items[0].value;
    Guess guess = {s, expr_int(ctx, ELEM_I32, 1)};
    /* One word serves both: the cheap rescale follows the cheap sums, and only those. */
    const Expr *word_of_sums = generic_word_of_sums(&s->g);
    const Expr *usual = general;
    if (word_of_sums) {
        usual = generic_with_word(&s->g, expr_int(ctx, ELEM_I32, 1)).stores.items[0].value;
        require(&guess, word_of_sums);
    }
    const Expr *cheap = rewrite(&(Rewriter){ctx, guess_form, &guess, 0}, usual);
    if (cheap == usual)
        return;
    const TableForm form = {"suits", ELEM_I32, 1, guess.suits->inputs};
    const Expr *word =
        expr_load(&s->g, table_make(&s->b, &s->g, form, make_verdict, &guess), affine_constant(0));
    s->g.stores.items[0].value = expr_ternary(ctx, PRIM_SELECT, word, cheap, general);
    if (word_of_sums)
        s->g = generic_with_word(&s->g, word);
}
