/* Lets a group pass through a concatenation. Its pieces write into one tensor in turn, which no
 * ring can stand for. So each gets a tensor of its own, and one copy joins their rows.
 *
 *     y[p, 0:8] = a(x);  y[p, 8:24] = b(x)    ->    u = a(x);  v = b(x)
 *                                                   y[p, c] = c < 8 ? u[p, c] : v[p, c - 8] */
#include "loops/analysis/access.h"
#include "loops/layers.h"
#include "loops/substitute.h"
#include "passes/registry.h"
#include "support/integer.h"
#include "support/text.h"

enum { MAX_PIECES = 16 };

typedef struct {
    Op *op;
    int64_t first, width; /* among the elements of the joined axis and those after it */
} Piece;

typedef struct {
    const Type *type;
    int axis;
    int64_t width;
    int count;
    Piece pieces[MAX_PIECES]; /* the last to be written comes first */
} Join;

/* Of a generic that stores once into a tensor that it does not read; else NULL. */
static Value *updated_tensor(Context *ctx, const Op *op)
{
    if (!generic_is_open(generic_properties(op)) || op->result_count != 1)
        return NULL;
    const Generic g = generic_of(ctx, op);
    const int slot = g.results.items[0].destination;
    const bool is_piece = slot != NO_DESTINATION && g.stores.count == 1 &&
                          !g.stores.items[0].scatter && !g.stores.items[0].depth &&
                          !(generic_loaded_inputs(&g) >> slot & 1);
    return is_piece ? g.inputs.items[slot] : NULL;
}

static bool find_pieces(Context *ctx, Op *last, Join *join)
{
    *join = (Join){.type = op_result(last)->type};
    for (Op *op = last; join->count < MAX_PIECES;) {
        const Value *earlier = updated_tensor(ctx, op);
        if (!earlier || !earlier->op || earlier->op->parent != last->parent ||
            !value_has_one_use(earlier) || earlier->type != join->type)
            return false;
        join->pieces[join->count++].op = op;
        op = earlier->op;
        if (loop_code(op) == LOOP_EMPTY)
            return join->count > 1;
    }
    return false;
}

/* Whether the piece fills the same range within every `width` elements. */
static bool measure_piece(Piece *piece, int64_t width, int64_t elements)
{
    const Generic *g = generic_properties(piece->op);
    const AxisSet parallel = generic_parallel_axes(g);
    Affine inner = *g->stores.items[0].offset;
    for (int a = 0; a < g->axes.count; a++)
        inner.scale[a] = inner.scale[a] % width ? inner.scale[a] : 0;
    const Range range = generic_range(g, &inner);
    piece->first = range.low;
    piece->width = range.high - range.low + 1;
    return range_contains((Range){0, width - 1}, range) &&
           offset_is_injective(g, g->stores.items[0].offset, parallel) &&
           generic_points(g, parallel) == elements / width * piece->width;
}

/* The axis lies within a row, so at least one with several points comes before it. */
static bool find_joined_axis(Join *join)
{
    const int64_t elements = type_count(join->type);
    join->width = 1;
    for (join->axis = (int)join->type->rank - 1; join->axis > 0; join->axis--) {
        const int64_t grain = join->width;
        join->width *= join->type->dims[join->axis];
        int64_t end = join->width;
        for (int i = 0; i < join->count && end > 0; i++) {
            Piece *piece = &join->pieces[i];
            const bool fits = measure_piece(piece, join->width, elements) &&
                              piece->first + piece->width == end && piece->width % grain == 0;
            end = fits && (piece->first > 0) == (i + 1 < join->count) ? piece->first : -1;
        }
        if (end == 0)
            return join->width < elements;
    }
    return false;
}

static Value *make_alone(Context *ctx, const Join *join, const Piece *piece)
{
    const Generic whole = generic_of(ctx, piece->op);
    Generic g = generic_rebuilt(&whole);
    int64_t *dims = COPY_ARRAY(ctx, int64_t, join->type->dims, join->type->rank);
    dims[join->axis] = dims[join->axis] * piece->width / join->width;
    g.results.items[0] =
        (Result){type_with_dims(ctx, join->type, join->type->rank, dims), NO_DESTINATION};
    Affine offset = affine_plus(*g.stores.items[0].offset, -piece->first);
    for (int a = 0; a < g.axes.count; a++)
        if (offset.scale[a] % join->width == 0)
            offset.scale[a] = offset.scale[a] / join->width * piece->width;
    g.stores.items[0].offset = affine_intern(ctx, &offset);
    g = generic_rebuilt(&g);
    g.checksum = 0;
    const Builder b = builder_before(ctx, piece->op);
    return op_result(generic_emit(&b, &g));
}

static void emit_join(Context *ctx, const Join *join)
{
    Generic g = generic_start(ctx, "concat", "tosa.concat");
    Affine place = affine_constant(0);
    for (int d = 0; d < join->axis; d++)
        place =
            affine_add_scaled(parallel_axis(&g, format_string(ctx, "d%d", d), join->type->dims[d]),
                              place, join->type->dims[d]);
    const Affine column = parallel_axis(&g, "j", join->width);
    const Expr *value = expr_constant(ctx, compute_type(join->type->elem), (Scalar){0});
    for (int i = 0; i < join->count; i++) {
        const Piece *piece = &join->pieces[i];
        const Affine own = affine_plus(column, -piece->first);
        const Expr *load = expr_load(&g, make_alone(ctx, join, piece),
                                     affine_add_scaled(own, place, piece->width));
        value = expr_within(&g, own, piece->width, load, value);
    }
    generic_store(&g, generic_result(&g, join->type), affine_add_scaled(column, place, join->width),
                  value);
    generic_replace(join->pieces[0].op, &g);
}

static void run(const PassRun *run)
{
    const CodegenOptions *codegen = run->codegen;
    const bool joins = codegen->trial.splits.joins_pieces || pass_flag(run, "always");
    if (!joins && !codegen->trial.sites)
        return;
    VEC(Join) found = {0};
    FOR_EACH_OP (op, &run->root->regions[0]) {
        Join join;
        if (updated_tensor(run->ctx, op) && find_pieces(run->ctx, op, &join) &&
            find_joined_axis(&join))
            VEC_PUSH(run->ctx, &found, join);
    }
    if (codegen->trial.sites)
        codegen->trial.sites->has_pieces |= found.count > 0;
    if (!joins)
        return;
    for (int i = 0; i < found.count; i++)
        emit_join(run->ctx, &found.items[i]);
    erase_dead_ops(run->root);
    number_layers(run->ctx, run->root);
}

const Pass join_pieces_pass = {
    .name = "join-pieces",
    .summary = "For a small memory plan, make each concatenation one copy that a group can hold",
    .needs_lowered = FAMILY_TOSA,
    .options =
        (const PassOption[]){
            {"always", OPTION_FLAG, "Also outside the search for a small memory plan", NULL},
            {0},
        },
    .run = run,
};
