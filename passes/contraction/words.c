#include "passes/contraction/words.h"

#include "loops/analysis/access.h"
#include "loops/analysis/collapse.h"
#include "loops/analysis/table.h"
#include "loops/substitute.h"
#include "loops/usual_path.h"
#include "passes/contraction/methods.h"
#include "passes/contraction/staging.h"
#include "support/integer.h"

typedef struct {
    Builder b;
    Generic g;
    Contraction c;
} Wording;

typedef struct {
    const Expr *weights;
    AxisSet axes;
    Elem storage;
    const Instruction *dot;
    int64_t filters; /* each is one run of the table */
} StaticWords;

static const void *make_words(const Generic *g, const void *user)
{
    const StaticWords *words = user;
    void *table = table_evaluate(g, words->weights, words->axes, words->storage);
    const int64_t count = generic_points(g, words->axes);
    if (words->dot->nibble_run)
        pair_nibbles(table, count, words->dot->nibble_run);
    for (int64_t i = 0; words->dot->overlays_weights && i < count / 2; i++) {
        const int8_t *pair = (const int8_t *)table + 2 * i;
        elem_store(ELEM_I16, table, i, (Scalar){.i = (int16_t)(256 * pair[0] + pair[1])});
    }
    return table;
}

static const void *make_overlay_errors(const Generic *g, const void *user)
{
    const StaticWords *words = user;
    int8_t *bytes = table_evaluate(g, words->weights, words->axes, words->storage);
    const int64_t count = generic_points(g, words->axes);
    int32_t *errors = NEW_ARRAY(g->ctx, int32_t, words->filters);
    for (int64_t i = 1; i < count; i += 2)
        errors[i / (count / words->filters)] += INT8_MAX * bytes[i];
    heap_free(g->ctx, bytes);
    return errors;
}

/* Takes from the start of each sum what overlaid weights will add to it. */
static void correct_start(Wording *f, const Generic *words, StaticWords table, AxisSet filters)
{
    table.filters = generic_points(&f->g, filters);
    Value *errors = table_make(
        &f->b, words, (TableForm){"errors", ELEM_I32, table.filters, table.weights->inputs},
        make_overlay_errors, &table);
    const Expr *error = expr_load(&f->g, errors, table_offset(&f->g, filters));
    const Expr *word = generic_word_of_sums(&f->g);
    const Expr *init = f->g.accumulators.items[0].init;
    const Expr *start = expr_binary(f->g.ctx, PRIM_SUB, word ? init->args[1] : init, error);
    if (expr_is_static(&f->g, start))
        start = table_load(&f->b, &f->g, "bias", start, ELEM_I32);
    f->g.accumulators.items[0].init =
        word ? expr_ternary(f->g.ctx, PRIM_SELECT, word, start, init->args[2]) : start;
}

static int weights_in_an_element(const Instruction *dot)
{
    return dot->nibble_run || dot->overlays_weights ? 2 : 1;
}

static Staged static_words(Wording *f, const Expr *operand, StagingForm form,
                           const Instruction *dot)
{
    Generic words = generic_shell(&f->g);
    Substitution s = {.from = &f->g, .to = &words};
    for (int a = 0; a < f->g.axes.count; a++) {
        Axis axis = f->g.axes.items[a];
        axis.extent = a == form.depth_axis ? ceil_div(axis.extent, form.depth) : axis.extent;
        VEC_PUSH(words.ctx, &words.axes, axis);
        s.axes[a] = affine_axis(a);
    }
    const Affine tap = reduction_axis(&words, "tap", form.depth);
    s.axes[form.depth_axis] = affine_add_scaled(tap, s.axes[form.depth_axis], form.depth);
    const Expr *padded =
        expr_within(&words, s.axes[form.depth_axis], f->g.axes.items[form.depth_axis].extent,
                    substitute(&s, operand), expr_int(words.ctx, ELEM_I32, 0));
    const AxisSet axes = operand->axes | affine_axes(&tap);
    const int64_t count = generic_points(&words, axes) / weights_in_an_element(dot);
    Staged staged = {.offset = table_offset(&words, axes)};
    staged.offset.scale[words.axes.count - 1] = 0;
    for (int a = 0; a < words.axes.count; a++)
        staged.offset.scale[a] /= weights_in_an_element(dot);
    const StaticWords table = {padded, axes, form.storage, .dot = dot};
    const Elem storage = dot->overlays_weights ? ELEM_I16 : form.storage;
    staged.tensor = table_make(
        &f->b, &words, (TableForm){"weights", storage, count, padded->inputs}, make_words, &table);
    if (dot->overlays_weights)
        correct_start(f, &words, table, operand->axes & ~generic_reduction_axes(&f->g));
    return staged;
}

/* The depth axis now counts words, and the step is one dot. */
static void install_dot(Wording *f, const Instruction *dot, int depth_axis, Staged a, Staged b)
{
    Context *ctx = f->g.ctx;
    Generic g = generic_shell(&f->g);
    Substitution s = {.from = &f->g, .to = &g};
    for (int i = 0; i < f->g.axes.count; i++) {
        Axis axis = f->g.axes.items[i];
        axis.extent = i == depth_axis ? ceil_div(axis.extent, dot->k) : axis.extent;
        s.axes[i] = generic_add_axis(&g, axis);
    }
    f->g.accumulators.items[0].step = f->c.accumulator;
    substitute_body(&s);
    Expr word = {.depth = dot->k, .range = elem_range(ELEM_I32)};
    const Expr *x = expr_load_like(&g, a.tensor, affine_compose(&a.offset, s.axes), NULL, &word);
    word.depth /= weights_in_an_element(dot);
    const Expr *y = expr_load_like(&g, b.tensor, affine_compose(&b.offset, s.axes), NULL, &word);
    g.accumulators.items[0].step = expr_ternary(ctx, PRIM_DOT, f->c.accumulator, x, y);
    f->g = g;
}

/* Merges reduction axes, such as kw and a short ic, so that fewer words are part empty. */
static void collapse_reductions(Wording *f)
{
    Generic *g = &f->g;
    g->accumulators.items[0].step =
        expr_ternary(g->ctx, PRIM_MAC, f->c.accumulator, f->c.a, f->c.b);
    *g = generic_collapse(g, generic_parallel_axes(g));
    f->c.a = g->accumulators.items[0].step->args[1];
    f->c.b = g->accumulators.items[0].step->args[2];
}

static void ready_words(Wording *f, const Instruction *dot)
{
    int axis = f->g.plan.a.follows_lanes ? NO_AXIS : contiguous_reduction_axis(&f->g, f->c.a);
    if (axis != NO_AXIS) {
        const int slack = f->g.axes.items[axis].extent % dot->k ? dot->k : 0;
        if (slack || !is_plain_load(f->c.a, dot->a))
            f->c.a =
                staged_load(&f->b, &f->g, f->c.a,
                            (StagingForm){.storage = dot->a, .inner_axis = axis, .slack = slack});
        collapse_reductions(f);
        axis = contiguous_reduction_axis(&f->g, f->c.a);
    }
    StagingForm form = {.storage = dot->a,
                        .inner_axis = f->g.plan.a.follows_lanes ? f->c.lane_axis : NO_AXIS,
                        .depth = dot->k,
                        .depth_axis =
                            axis != NO_AXIS ? axis : fullest_reduction_axis(&f->g, dot->k)};
    Staged a;
    if (axis != NO_AXIS) {
        a = (Staged){f->g.inputs.items[f->c.a->slot], *f->c.a->affine};
        a.offset.scale[axis] = dot->k;
    } else {
        a = stage_operand(&f->b, &f->g, f->c.a, form);
    }
    form.storage = dot->nibble_run ? ELEM_U8 : dot->b;
    form.inner_axis = f->c.lane_axis;
    form.ends_in_zeros = true;
    const Staged b = f->c.b_is_static ? static_words(f, f->c.b, form, dot)
                                      : stage_operand(&f->b, &f->g, f->c.b, form);
    install_dot(f, dot, form.depth_axis, a, b);
}

void use_dot(const Builder *b, Generic *g, Contraction c, const Instruction *dot)
{
    Wording f = {*b, *g, c};
    ready_words(&f, dot);
    *g = f.g;
}
