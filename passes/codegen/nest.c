/* All extents are known, so remainders and borders are peeled into code of their own, and the hot
 * loop keeps neither a bound nor a guard. */
#include "passes/codegen/nest.h"

#include "loops/analysis/access.h"
#include "loops/analysis/contraction.h"
#include "loops/usual_path.h"
#include "passes/codegen/matrix_sums.h"
#include "passes/codegen/naming.h"
#include "passes/codegen/prefetch.h"
#include "passes/codegen/register_tile.h"
#include "passes/codegen/skipped_taps.h"
#include "passes/codegen/tile_step.h"
#include "passes/codegen/tile_sums.h"
#include "support/integer.h"
#include "support/text.h"

/* How many copies of the innermost code peeled borders may make. */
enum { MAX_BORDER_COPIES = 32 };

/* What differs from one path down the nest to another. */
typedef struct {
    Site site;
    int64_t spans[MAX_AXES]; /* of each original axis, in the current tile */
    Generic body;            /* without the guards that are decided by now */
    int copies_left;
    RegisterTile *tile;      /* once the accumulators exist */
    const Expr *matrix_sums; /* once the matrix unit has made them */
} Path;

typedef struct {
    Context *ctx;
    const Generic *g;
    const CodegenOptions *options;
    Function function;
    int loop_variables[MAX_AXES];
    const Expr *band_first, *band_last;
    const Expr *row_guard;    /* that the body has lost; or NULL */
    const MatrixTile *matrix; /* or NULL */
    int matrix_variable;
    Lookahead lookahead;
} Nest;

static void build_from(Nest *nest, Path *path, int axis, StmtList *out);

static bool is_in_tile(const Axis *axis)
{
    return !axis->is_reduction && (axis->mark == MARK_UNROLL || axis->mark == MARK_LANE);
}

/* Gives the axes from `first` on the ranges that they have in the current tile. */
static void open_ranges(const Generic *g, Path *path, int first)
{
    for (int a = first; a < g->axes.count; a++) {
        const Axis *axis = &g->axes.items[a];
        path->site.axes[a] =
            (Range){0, min64(ceil_div(path->spans[axis->origin], axis->step), axis->extent) - 1};
    }
}

/* What lies inside the loop over `a`, under the row's guard if that loop decides it. */
static void build_guarded(Nest *nest, Path *path, int a, StmtList *out)
{
    if (nest->row_guard && affine_axes(nest->row_guard->affine) >> a == 1) {
        const Expr *truth = site_truth(nest->ctx, &path->site, nest->row_guard);
        if (expr_is_int(truth, 0))
            return;
        if (!expr_is_int(truth, 1))
            out = &stmt_add(nest->ctx, out, (Stmt){.kind = STMT_BLOCK}, truth, NULL)->body;
    }
    if (a == nest->lookahead.axis)
        prefetch_weights(nest->g, &nest->lookahead, &path->site, out);
    build_from(nest, path, a + 1, out);
}

static void build_segment(Nest *nest, Path path, int a, Range range, bool is_alone, StmtList *out)
{
    Context *ctx = nest->ctx;
    const Axis *axis = &nest->g->axes.items[a];
    int64_t *span = &path.spans[axis->origin];
    *span = min64(axis->step, *span - range.low * axis->step);
    path.site.axes[a] = range;
    open_ranges(nest->g, &path, a + 1);
    if (generic_flags(&path.body) & EXPR_HAS_WITHIN)
        path.body = site_body(&path.site, &path.body);

    const Expr *first = expr_int(ctx, ELEM_I32, range.low);
    const Expr *last = expr_int(ctx, ELEM_I32, range.high + 1);
    if (axis->mark == MARK_BAND) {
        first = expr_binary(ctx, PRIM_MAX, nest->band_first, first);
        last = expr_binary(ctx, PRIM_MIN, nest->band_last, last);
    }
    Stmt *scope = NULL;
    if (range.low < range.high)
        scope =
            stmt_add(ctx, out, (Stmt){STMT_FOR, nest->loop_variables[a], .axis = a}, first, last);
    else if (axis->mark == MARK_BAND)
        scope = stmt_add(ctx, out, (Stmt){.kind = STMT_BLOCK},
                         expr_binary(ctx, PRIM_LT, first, last), NULL);
    else if (!is_alone && !path.tile)
        scope = stmt_add(ctx, out, (Stmt){.kind = STMT_BLOCK}, NULL, NULL);
    build_guarded(nest, &path, a, scope ? &scope->body : out);
    if (scope && !scope->body.count)
        out->count--;
}

/* Merges the segments into three: the longest, which as a rule has no border, and all that lies on
 * each side of it. If fewer are allowed, one covers all. */
static Segments fewer_segments(Context *ctx, const Segments *segments, int most)
{
    const Range whole = {segments->items[0].low, VEC_LAST(segments).high};
    Range longest = segments->items[0];
    for (int i = 1; i < segments->count; i++)
        if (segments->items[i].high - segments->items[i].low > longest.high - longest.low)
            longest = segments->items[i];
    longest = most < 3 ? whole : longest;
    const Range parts[] = {{whole.low, longest.low - 1}, longest, {longest.high + 1, whole.high}};
    Segments fewer = {0};
    for (int i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].low <= parts[i].high)
            VEC_PUSH(ctx, &fewer, parts[i]);
    return fewer;
}

static void build_loop(Nest *nest, Path path, int a, StmtList *out)
{
    const Axis *axis = &nest->g->axes.items[a];
    const int64_t span = path.spans[axis->origin];
    const int64_t full_tiles = span / axis->step;
    const bool has_remainder = span % axis->step;
    if (axis->mark == MARK_UNROLL) {
        path.site.copies[a] = full_tiles + has_remainder;
        for (int64_t i = 0; i < full_tiles + has_remainder; i++)
            build_segment(nest, path, a, (Range){i, i}, true, out);
        return;
    }
    Segments segments = {0};
    if (full_tiles) {
        path.site.axes[a] = (Range){0, full_tiles - 1};
        segments = site_segments(&path.site, &path.body, a);
        if (segments.count > path.copies_left)
            segments = fewer_segments(nest->ctx, &segments, path.copies_left);
        path.copies_left /= segments.count;
    }
    if (has_remainder)
        VEC_PUSH(nest->ctx, &segments, (Range){full_tiles, full_tiles});
    for (int i = 0; i < segments.count; i++)
        build_segment(nest, path, a, segments.items[i], segments.count == 1, out);
}

/* Adds the tile's pieces for the unrolled axes from `a` on. */
static void unroll_tile(RegisterTile *tile, Path path, int a)
{
    const Generic *g = &path.body;
    while (a < g->axes.count && !is_in_tile(&g->axes.items[a]))
        a++;
    if (a == g->axes.count) {
        register_tile_add(tile, &path.body, &path.site);
        return;
    }
    const Axis *axis = &g->axes.items[a];
    const int64_t span = path.spans[axis->origin];
    if (axis->mark == MARK_LANE) {
        path.site.axes[a] = (Range){0, span - 1};
        unroll_tile(tile, path, a + 1);
        return;
    }
    path.site.copies[a] = ceil_div(span, axis->step);
    for (int64_t i = 0; i * axis->step < span; i++) {
        path.site.axes[a] = (Range){i, i};
        path.spans[axis->origin] = min64(axis->step, span - i * axis->step);
        unroll_tile(tile, path, a + 1);
    }
}

static void build_tile(Nest *nest, Path *path, RegisterTile *tile, int a, StmtList *out)
{
    tile_sums_init(tile, &path->body, out);
    /* A loop that the C compiler can count would take one of the sums' registers for that. */
    for (int loop = 0; tile_sums_fill_registers(tile) && loop < nest->g->axes.count; loop++)
        if (nest->loop_variables[loop])
            nest->function.variables.items[nest->loop_variables[loop]].is_pinned = true;
    path->tile = tile;
    if (nest->g->accumulators.count && !tile->matrix_sums)
        build_from(nest, path, a,
                   generic_has_shortcuts(nest->g) ? tile_sums_restart(tile, &path->body, out)
                                                  : out);
    path->tile = NULL;
    tile_sums_finish(tile, &path->body, out);
}

/* Wraps the pieces in loops over their lanes. */
static void build_in_parts(Nest *nest, Path *path, RegisterTile *tile, int a, StmtList *out)
{
    while (tile->pieces.count) {
        int64_t lanes;
        RegisterTile alike = register_tile_take_alike(tile, &path->body, &lanes);
        const Stmt scope = {.kind = lanes ? STMT_PARTS : STMT_BLOCK, .count = lanes};
        Stmt *loop = stmt_add(nest->ctx, out, scope, NULL, NULL);
        build_tile(nest, path, &alike, a, &loop->body);
        out->count -= !loop->body.count;
    }
}

/* The rows are a loop around the finish, which takes its sums from memory. */
static void build_matrix(Nest *nest, const Path *path, StmtList *out)
{
    const MatrixSite m = {&path->body, nest->options->target, *nest->matrix,
                          &path->site, path->spans,           &nest->lookahead};
    Stmt *matrix = add_matrix(&m, nest->matrix_variable, nest->loop_variables, out);
    for (int64_t block = 0; block < matrix_block_count(&m); block++) {
        Path finish = *path;
        finish.matrix_sums = matrix_block_sums(&m, matrix, block);
        if (m.axes.blocks == NO_AXIS)
            build_from(nest, &finish, m.axes.rows, &matrix->body);
        else
            build_segment(nest, finish, m.axes.blocks, (Range){block, block},
                          matrix_block_count(&m) == 1, &matrix->body);
    }
}

static void build_from(Nest *nest, Path *path, int a, StmtList *out)
{
    const Generic *g = nest->g;
    const bool is_outside =
        a < g->axes.count && !g->axes.items[a].is_reduction && !is_in_tile(&g->axes.items[a]);
    if (nest->matrix && a == nest->matrix->first_sum) {
        build_matrix(nest, path, out);
    } else if (!path->tile && !is_outside) {
        RegisterTile tile = register_tile_start(g, nest->options->target, &nest->function);
        tile.matrix_sums = path->matrix_sums;
        unroll_tile(&tile, *path, a);
        if (target_has(tile.target, RUNS_IN_PARTS) && tile.lane_axis != NO_AXIS && !tile.is_block)
            build_in_parts(nest, path, &tile, a, out);
        else
            build_tile(nest, path, &tile, a, out);
    } else if (a == g->axes.count) {
        tile_step(path->tile, &path->body, &path->site, out);
    } else if (is_in_tile(&g->axes.items[a]) || g->axes.items[a].mark == MARK_SHARED) {
        build_from(nest, path, a + 1, out);
    } else {
        build_loop(nest, *path, a, out);
    }
}

static void declare_parameters(Nest *nest)
{
    const Generic *g = nest->g;
    Function *function = &nest->function;
    for (int slot = 0; slot < g->inputs.count; slot++)
        declare_buffer(nest->ctx, function, g->inputs.items[slot], generic_updates(g, slot));
    for (int a = 0; a < g->axes.count; a++) {
        if (g->axes.items[a].mark == MARK_SHARED)
            declare_unique(nest->ctx, function,
                           (Variable){g->axes.items[a].name, ELEM_I32, .is_axis = true});
        if (g->axes.items[a].mark != MARK_BAND)
            continue;
        const Range range = {0, g->axes.items[a].extent};
        const int first =
            declare_unique(nest->ctx, function, (Variable){"first", .type = ELEM_I32});
        const int last = declare_unique(nest->ctx, function, (Variable){"last", .type = ELEM_I32});
        nest->band_first = variable_value(nest->ctx, function, first, range, 0);
        nest->band_last = variable_value(nest->ctx, function, last, range, 0);
    }
    function->parameter_count = function->variables.count;
}

static void build_loops(Nest *nest, const Generic *g, bool runs_seldom, StmtList *out)
{
    /* The borders of steps that seldom run are not worth a copy of the rest. */
    const bool peels = nest->options->optimize != OPTIMIZE_SIZE && !runs_seldom;
    Path path = {.body = *g, .copies_left = peels ? MAX_BORDER_COPIES : 1};
    nest->g = g;
    if (nest->options->target->costs->overlaps)
        nest->row_guard = take_row_guard(&path.body);
    for (int a = 0; a < g->axes.count; a++) {
        const Axis *axis = &g->axes.items[a];
        path.spans[axis->origin] = axis->limit;
        if (axis->mark == MARK_UNROLL || axis->mark == MARK_LANE || axis->mark == MARK_SHARED)
            continue;
        const char *name =
            axis->step > 1 ? format_string(g->ctx, "%s_block", axis->name) : axis->name;
        nest->loop_variables[a] =
            declare_unique(g->ctx, &nest->function, (Variable){name, .type = ELEM_I32});
    }
    open_ranges(g, &path, 0);
    build_from(nest, &path, 0, out);
}

/* The seldom-run way to the sums: by the instruction's stand-in, and with no reduction unrolled. */
static Generic general_sums(const Generic *g, const Target *target)
{
    Generic general = generic_with_word(g, expr_int(g->ctx, ELEM_I32, 0));
    general.plan.instruction = step_instruction(g, target)->stand_in;
    general.axes.items = COPY_ARRAY(g->ctx, Axis, g->axes.items, g->axes.count);
    for (Axis *axis = general.axes.items; axis < general.axes.items + g->axes.count; axis++)
        if (axis->is_reduction && axis->mark == MARK_UNROLL)
            axis->mark = MARK_SERIAL;
    return general;
}

static StmtList *add_branch(Nest *nest, const Expr *truth)
{
    return &stmt_add(nest->ctx, &nest->function.body, (Stmt){.kind = STMT_BLOCK}, truth, NULL)
                ->body;
}

static void build_either_way(Nest *nest, const Generic *g, const Expr *word)
{
    const Generic usual = generic_with_word(g, expr_int(g->ctx, ELEM_I32, 1));
    const Generic general = general_sums(g, nest->options->target);
    build_loops(nest, &usual, false, add_branch(nest, word));
    build_loops(nest, &general, true, add_branch(nest, expr_with_int(g->ctx, PRIM_EQ, word, 0)));
    nest->g = g;
}

Function build_nest(const Generic *g, const CodegenOptions *options, const Setting *setting)
{
    Nest nest = {
        .ctx = g->ctx, .g = g, .options = options, .lookahead = plan_lookahead(g, setting)};
    declare_parameters(&nest);
    MatrixTile matrix;
    if (uses_matrix_unit(g, options->target, &matrix)) {
        nest.matrix = &matrix;
        nest.matrix_variable = declare_unique(g->ctx, &nest.function,
                                              (Variable){"sums", ELEM_I32, .is_pointer = true});
    } else if (generic_marked_axis(g, MARK_MATRIX) != NO_AXIS) {
        diag_fatal(g->ctx, NO_LOC,
                   "%s has loops for a matrix unit that cannot run them; give each command the "
                   "same --target, and run --pack-weights",
                   g->sources);
    }
    const Expr *word = generic_word_of_sums(g);
    if (word && step_instruction(g, options->target)->stand_in)
        build_either_way(&nest, g, word);
    else
        build_loops(&nest, g, generic_has_shortcuts(g), &nest.function.body);
    nest.function.has_status = generic_flags(g) & EXPR_HAS_CHECK;
    name_values(g->ctx, options->target, &nest.function);
    return nest.function;
}
