/* Copies every window of a convolution's input, which leaves a matrix product.
 *
 *     acc += pad(x)[oh + kh, ow + kw, ic] * w[oc, kh, kw, ic]
 * ->
 *     patches[oh, ow, kh, kw, ic] = pad(x)[oh + kh, ow + kw, ic]
 *     acc += patches[oh, ow, kh, kw, ic] * w[oc, kh, kw, ic]
 */
#include "loops/analysis/access.h"
#include "loops/analysis/contraction.h"
#include "loops/analysis/table.h"
#include "passes/strategies/strategy.h"

enum { MAX_PATCH_ELEMENTS = 1 << 27 };

/* What the operand reads, below conversions and zero points: those stay with the product. */
static const Expr *window_of(const Expr *operand)
{
    while (operand->kind == EXPR_PRIM &&
           (operand->arg_count == 1 ||
            (operand->arg_count == 2 && operand->args[1]->kind == EXPR_CONSTANT)))
        operand = operand->args[0];
    return operand;
}

/* Whether the window is more than a matrix already. */
static bool slides(const Generic *g, const Expr *window)
{
    return window->kind == EXPR_WITHIN ||
           (window->kind == EXPR_LOAD && !offset_is_injective(g, window->affine, window->axes));
}

/* Gives the load that takes the window's place in `g`. */
static const Expr *copy_patches(const Builder *b, Generic *g, const Expr *window)
{
    Generic patches = generic_start(g->ctx, "im2col", g->sources);
    patches.layer = g->layer;
    Substitution s = {.from = g, .to = &patches};
    Affine stored = {0};
    Affine loaded = {0};
    int64_t dims[MAX_AXES];
    for (int reductions = 0; reductions < 2; reductions++) {
        for (int a = 0; a < g->axes.count; a++) {
            const Axis *axis = &g->axes.items[a];
            if (axis->is_reduction != reductions || !(window->axes & AXIS_BIT(a)))
                continue;
            dims[patches.axes.count] = axis->extent;
            s.axes[a] = parallel_axis(&patches, axis->name, axis->extent);
            stored = affine_add_scaled(s.axes[a], stored, axis->extent);
            loaded = affine_add_scaled(affine_axis(a), loaded, axis->extent);
        }
    }
    const Elem storage =
        elem_is_float(window->type) ? window->type : narrowest_storage(window->range, window->type);
    const int result =
        generic_result(&patches, type_tensor(g->ctx, storage, patches.axes.count, dims));
    generic_store(&patches, result, stored,
                  expr_convert(g->ctx, substitute(&s, window), compute_type(storage)));
    const Expr *load = expr_load_like(g, op_result(generic_emit(b, &patches)), loaded, NULL,
                                      &(Expr){.range = window->range});
    return expr_convert(g->ctx, load, window->type);
}

static bool rewrite_as_product(Context *ctx, Op *op, const CodegenOptions *options)
{
    Generic g = generic_of(ctx, op);
    Contraction c;
    if (!match_contraction(&g, options->target->lanes, &c) || c.a_varies_by_lane)
        return false;
    const Expr *window = window_of(c.a);
    if (!slides(&g, window) || (window->flags & EXPR_HAS_CHECK) ||
        generic_points(&g, window->axes) > MAX_PATCH_ELEMENTS || g.inputs.count == MAX_INPUTS)
        return false;

    const Builder b = builder_before(ctx, op);
    Rewriter to_patches = rewriter_replacing(ctx, window, copy_patches(&b, &g, window));
    Accumulator *sum = &g.accumulators.items[0];
    sum->step = rewrite(&to_patches, sum->step);
    const Generic product = generic_rebuilt(&g);
    generic_replace(op, &product);
    return true;
}

const Strategy im2col_strategy = {
    .name = "im2col",
    .summary = "Patches of a convolution's input, then a matrix product",
    .rewrite = rewrite_as_product,
};
