/* F(m, 3) for convolutions with windows of 3 or 3x3 and unit strides, as three generics:
 *
 *     v[tile, point, ic] = the input tile, transformed
 *     p[tile, point, oc] = sum_ic v[tile, point, ic] * u[point, oc, ic]
 *     y[tile's outputs, oc] = finish(p, transformed back)
 *
 * u is made at compile time. A tile of m x m outputs then costs (m + 2)^2 products instead of
 * 9 m^2. In f32, TOSA allows this where local_bound is false. In integers it changes no bit. Under
 * a dilation of d, a tile takes every d-th input and output, and d tiles lie interleaved.
 *
 * The transforms spread an infinity, or the rounding error of a huge value, over outputs whose
 * windows do not hold it. So f32 inputs are scaled up until any huge one is infinite, and the last
 * generic has the direct sums, with the transform as their shortcut. Each filter is scaled by a
 * power of two as well, so that tiny weights keep their bits and no product overflows. */
#include "passes/strategies/winograd_layer.h"

#include <math.h>
#include <string.h>

#include "loops/analysis/table.h"
#include "loops/substitute.h"
#include "passes/contraction/staging.h"
#include "passes/strategies/winograd_filters.h"

/* The axes of a generic that runs over tiles. */
typedef struct {
    Affine original[MAX_AXES]; /* the convolution's batch and output axes, at the tile's corner */
    Affine number;
    int64_t count;
} Tiles;

static int first_tap(const WinogradLayer *layer)
{
    return layer->ic - layer->form->sides;
}

static Generic start_part(const WinogradLayer *layer, const char *name, Tiles *tiles)
{
    static const char *const tile_names[] = {"tw", "th"};
    static const char *const phase_names[] = {"pw", "ph"};
    Generic part = generic_start(layer->g->ctx, name, layer->g->sources);
    part.layer = layer->g->layer;
    *tiles = (Tiles){.count = layer->tile_count};
    for (int a = 0; a < layer->g->axes.count; a++) {
        if (layer->batch & AXIS_BIT(a)) {
            tiles->original[a] = generic_add_axis(&part, layer->g->axes.items[a]);
            tiles->number =
                affine_add_scaled(tiles->original[a], tiles->number, winograd_extent(layer, a));
        }
    }
    for (int d = layer->form->sides - 1; d >= 0; d--) {
        const int64_t dilation = layer->dilations[d];
        const Affine tile =
            parallel_axis(&part, tile_names[d], winograd_tiles_along(layer, d) / dilation);
        const Affine phase = parallel_axis(&part, phase_names[d], dilation);
        tiles->original[layer->outputs[d]] =
            affine_add_scaled(phase, tile, layer->form->size * dilation);
        tiles->number = affine_add_scaled(affine_add_scaled(phase, tile, dilation), tiles->number,
                                          winograd_tiles_along(layer, d));
    }
    return part;
}

/* The convolution's axes at a tile's value of this row-major number, where a side has `length`. */
static void place_in_tile(const WinogradLayer *layer, const Tiles *tiles, int number, int length,
                          Affine *axes)
{
    memcpy(axes, tiles->original, sizeof tiles->original);
    for (int d = 0; d < layer->form->sides; d++, number /= length)
        axes[layer->outputs[d]].constant += number % length * layer->dilations[d];
}

static const Type *transformed_type(const WinogradLayer *layer, Elem elem, int channel_axis)
{
    const int64_t dims[] = {layer->tile_count, winograd_points(layer),
                            winograd_extent(layer, channel_axis)};
    return type_tensor(layer->g->ctx, elem, 3, dims);
}

static Affine transformed_offset(const Type *type, const Tiles *tiles, Affine point, Affine channel)
{
    return affine_offset(type, (Affine[]){tiles->number, point, channel});
}

/* The convolution's axes, with the outputs rounded up to whole tiles. */
static Generic whole_tiles(const WinogradLayer *layer)
{
    Generic whole = generic_shell(layer->g);
    for (int a = 0; a < layer->g->axes.count; a++)
        generic_add_axis(&whole, layer->g->axes.items[a]);
    for (int d = 0; d < layer->form->sides; d++)
        whole.axes.items[layer->outputs[d]].extent =
            winograd_tiles_along(layer, d) * layer->form->size;
    return whole;
}

static int64_t input_raise(const WinogradLayer *layer)
{
    return max64(-layer->c.a->range.low, 0);
}

/* With zeros past the input's end, where whole tiles overhang it. */
static const Expr *input_at(const WinogradLayer *layer, Substitution *s)
{
    const Expr *input = substitute(s, layer->c.a);
    for (int d = 0; d < layer->form->sides; d++)
        input = expr_within(s->to,
                            affine_add_scaled(s->axes[layer->outputs[d]], s->axes[layer->taps[d]],
                                              layer->dilations[d]),
                            winograd_extent(layer, layer->outputs[d]) +
                                (WINOGRAD_TAPS - 1) * layer->dilations[d],
                            input, expr_int(s->to->ctx, input->type, 0));
    return input;
}

/* The input depends only on each output axis plus its tap, so the output axes can run through all
 * of it, and on with zeros to the end of the last tile. */
static Staged padded_input(const Builder *b, const WinogradLayer *layer)
{
    Generic whole = whole_tiles(layer);
    Substitution s = {.from = layer->g, .to = &whole};
    for (int a = 0; a < whole.axes.count; a++)
        s.axes[a] = affine_axis(a);
    for (int d = 0; d < layer->form->sides; d++) {
        whole.axes.items[layer->outputs[d]].name = d ? "ih" : "iw";
        whole.axes.items[layer->outputs[d]].extent += (WINOGRAD_TAPS - 1) * layer->dilations[d];
        s.axes[layer->taps[d]] = affine_constant(0);
    }
    const Expr *input = input_at(layer, &s);
    if (input->type == ELEM_F32)
        input = expr_binary(whole.ctx, PRIM_MUL, input,
                            expr_float(whole.ctx, ELEM_F32, ldexp(1, INPUT_EXPONENT)));
    const StagingForm form = {layer->pairs_inputs ? ELEM_I16 : input->type,
                              .inner_axis = layer->ic};
    if (layer->pairs_inputs)
        input = expr_with_int(whole.ctx, PRIM_ADD, input, input_raise(layer));
    return stage_operand(b, &whole, input, form);
}

/* The transform is linear, so it can take a word of two inputs as one number, once both are raised
 * to 0 or more. This takes the raise out again, and gives the high half back what a negative low
 * half borrowed from it. */
static void settle_pairs(Context *ctx, const WinogradLayer *layer, WinogradTile tile)
{
    const int span = layer->form->span;
    const int64_t both_halves = 0x10001;
    const int64_t low_sign = 0x8000;
    WinogradTile raised;
    for (int point = 0; point < winograd_points(layer); point++)
        raised[point / span][point % span] = expr_int(ctx, ELEM_I32, input_raise(layer));
    winograd_input(ctx, layer->form, raised);
    for (int point = 0; point < winograd_points(layer); point++) {
        const Expr **word = &tile[point / span][point % span];
        const int64_t excess = raised[point / span][point % span]->value.i * both_halves;
        *word = expr_with_int(ctx, PRIM_ADD, *word, (int32_t)(low_sign - excess));
        *word = expr_with_int(ctx, PRIM_XOR, *word, low_sign);
    }
}

static Value *transform_input(const Builder *b, const WinogradLayer *layer)
{
    const Staged input = padded_input(b, layer);
    const int depth = layer->pairs_inputs ? 2 : 0;
    const int together = layer->pairs_inputs ? 2 : 1;
    const Expr like = {.depth = depth, .range = depth ? elem_range(ELEM_I32) : layer->c.a->range};
    Tiles tiles;
    Generic g = start_part(layer, "winograd_in", &tiles);
    const Affine ic = tiles.original[layer->ic] = affine_times(
        parallel_axis(&g, "ic", winograd_extent(layer, layer->ic) / together), together);
    WinogradTile tile;
    const int span = layer->form->span;
    for (int point = 0; point < winograd_points(layer); point++) {
        Affine axes[MAX_AXES];
        place_in_tile(layer, &tiles, point, span, axes);
        tile[point / span][point % span] =
            expr_load_like(&g, input.tensor, affine_compose(&input.offset, axes), NULL, &like);
    }
    winograd_input(g.ctx, layer->form, tile);
    if (layer->pairs_inputs)
        settle_pairs(g.ctx, layer, tile);
    const Type *type = transformed_type(layer, winograd_storage(layer), layer->ic);
    const int result = generic_result(&g, type);
    for (int point = 0; point < winograd_points(layer); point++) {
        generic_store(&g, result, transformed_offset(type, &tiles, affine_constant(point), ic),
                      tile[point / layer->form->span][point % layer->form->span]);
        VEC_LAST(&g.stores).depth = depth;
    }
    return op_result(generic_emit(b, &g));
}

static Value *multiply(const Builder *b, const WinogradLayer *layer, Value *input, Value *weights)
{
    Context *ctx = layer->g->ctx;
    Tiles tiles;
    Generic g = start_part(layer, "winograd", &tiles);
    const Affine point = parallel_axis(&g, "point", winograd_points(layer));
    const Affine oc = parallel_axis(&g, "oc", winograd_extent(layer, layer->oc));
    const Affine ic = reduction_axis(&g, "ic", winograd_extent(layer, layer->ic));
    const Expr *v = expr_load_like(&g, input, transformed_offset(input->type, &tiles, point, ic),
                                   NULL, &(Expr){.range = layer->inputs});
    const Expr *u = expr_load(&g, weights, affine_offset(input->type, (Affine[]){oc, point, ic}));
    const Expr *sum = generic_accumulator(&g, expr_int(ctx, v->type, 0));
    generic_step(&g, sum, expr_ternary(ctx, PRIM_MAC, sum, v, u));
    const Type *type = transformed_type(layer, sum->type, layer->oc);
    generic_store(&g, generic_result(&g, type), transformed_offset(type, &tiles, point, oc), sum);
    return op_result(generic_emit(b, &g));
}

static const Expr *replace_sum(Rewriter *rewriter, const Expr *expr)
{
    return expr->kind == EXPR_ACCUMULATOR ? rewriter->user : NULL;
}

/* Has `s->to` do what the convolution did with a finished sum of products. */
static void finish(const WinogradLayer *layer, Substitution *s, const Expr *output)
{
    Context *ctx = s->to->ctx;
    const Expr *sum = output;
    if (sum->type == ELEM_I32)
        sum = expr_assume(ctx, winograd_sum(ctx, layer->form, output), layer->sums);
    const Store *store = &s->from->stores.items[0];
    const Expr *init = substitute(s, s->from->accumulators.items[0].init);
    if (init != expr_int(ctx, sum->type, 0))
        sum = expr_binary(ctx, PRIM_ADD, sum, init);
    if (!s->to->results.count) {
        const Result *result = &s->from->results.items[0];
        if (result->destination == NO_DESTINATION)
            generic_result(s->to, result->type);
        else
            generic_update(s->to, s->from->inputs.items[result->destination]);
    }
    const Expr *value = substitute(s, store->value);
    generic_store(s->to, 0, affine_compose(store->offset, s->axes),
                  rewrite(&(Rewriter){ctx, replace_sum, (void *)sum, 0}, value));
}

/* The whole tiles go to a tensor, from which a fourth generic finishes. */
static Generic finish_apart(const Builder *b, const WinogradLayer *layer, const Generic *transform,
                            const Affine *offset)
{
    Value *sums = op_result(generic_emit(b, transform));
    Generic g = generic_shell(layer->g);
    Substitution s = {.from = layer->g, .to = &g};
    for (int a = 0; a < first_tap(layer); a++)
        s.axes[a] = generic_add_axis(&g, layer->g->axes.items[a]);
    finish(layer, &s, expr_load(&g, sums, affine_compose(offset, s.axes)));
    return g;
}

/* Adds the direct sums, with the transform as their shortcut. The corners are the witnesses, since
 * between them they depend on every point of the transform. */
static void guard_with_direct_sums(const WinogradLayer *layer, Generic *g, const Tiles *tiles,
                                   Value *scales, WinogradTile tile)
{
    Context *ctx = g->ctx;
    const int size = layer->form->size;
    const Expr *scale = expr_load(g, scales, tiles->original[layer->oc]);
    Tiles with_taps = *tiles;
    for (int a = first_tap(layer); a <= layer->ic; a++)
        with_taps.original[a] = generic_add_axis(g, layer->g->axes.items[a]);
    for (int output = 0; output < winograd_area(layer->form, size); output++) {
        const int at[] = {output / size, output % size};
        Substitution s = {.from = layer->g, .to = g};
        place_in_tile(layer, &with_taps, output, size, s.axes);
        const Expr *input = input_at(layer, &s);
        const Expr *sum = generic_accumulator(g, expr_float(ctx, ELEM_F32, 0));
        generic_step(g, sum, expr_ternary(ctx, PRIM_MAC, sum, input, substitute(&s, layer->c.b)));
        VEC_LAST(&g->accumulators).shortcut = expr_binary(ctx, PRIM_MUL, tile[at[0]][at[1]], scale);
        VEC_LAST(&g->accumulators).is_witness = at[0] % (size - 1) == 0 && at[1] % (size - 1) == 0;
        tile[at[0]][at[1]] = sum;
    }
}

static Generic transform_output(const Builder *b, const WinogradLayer *layer, Value *products,
                                Value *scales)
{
    Tiles tiles;
    Generic g = start_part(layer, "winograd_out", &tiles);
    const Affine oc = tiles.original[layer->oc] =
        parallel_axis(&g, "oc", winograd_extent(layer, layer->oc));
    WinogradTile tile;
    for (int point = 0; point < winograd_points(layer); point++)
        tile[point / layer->form->span][point % layer->form->span] = expr_load(
            &g, products, transformed_offset(products->type, &tiles, affine_constant(point), oc));
    winograd_output(g.ctx, layer->form, tile);
    if (scales)
        guard_with_direct_sums(layer, &g, &tiles, scales, tile);

    const Generic whole = whole_tiles(layer);
    const AxisSet parallel = AXIS_BIT(first_tap(layer)) - 1;
    const Affine padded_offset = table_offset(&whole, parallel);
    /* Tiles may overhang the result, and a rescale or an exponential is too long to repeat for each
     * output. */
    const bool finishes_apart =
        generic_points(&whole, parallel) > generic_points(layer->g, parallel) ||
        (generic_flags(layer->g) & EXPR_HAS_SCALE) || has_long_finish(layer->g);
    if (finishes_apart)
        generic_result(&g,
                       type_tensor_1d(g.ctx, layer->form->type, generic_points(&whole, parallel)));
    for (int output = 0; output < winograd_area(layer->form, layer->form->size); output++) {
        const int at[] = {output / layer->form->size, output % layer->form->size};
        Substitution s = {.from = layer->g, .to = &g};
        place_in_tile(layer, &tiles, output, layer->form->size, s.axes);
        if (finishes_apart)
            generic_store(&g, 0, affine_compose(&padded_offset, s.axes), tile[at[0]][at[1]]);
        else
            finish(layer, &s, tile[at[0]][at[1]]);
    }
    return finishes_apart ? finish_apart(b, layer, &g, &padded_offset) : g;
}

void winograd_replace(Op *op, const WinogradLayer *layer)
{
    const Builder b = builder_before(layer->g->ctx, op);
    const TransformedFilters filters = transform_filters(&b, layer);
    Value *products = multiply(&b, layer, transform_input(&b, layer), filters.transformed);
    const Generic output = transform_output(&b, layer, products, filters.scales);
    generic_replace(op, &output);
}
