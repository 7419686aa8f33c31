#include "passes/codegen/register_tile.h"

#include "loops/analysis/contraction.h"
#include "loops/schedule.h"
#include "passes/codegen/naming.h"
#include "passes/codegen/stores.h"
#include "passes/codegen/vectorize.h"
#include "support/integer.h"
#include "support/text.h"

RegisterTile register_tile_start(const Generic *g, const Target *target, Function *function)
{
    RegisterTile tile = {.target = target, .function = function, .lane_axis = NO_AXIS};
    tile.instruction = step_instruction(g, target);
    for (int a = 0; a < g->axes.count; a++) {
        if (g->axes.items[a].mark == MARK_LANE) {
            tile.lane_axis = a;
            tile.is_block =
                g->axes.items[a].extent == g->axes.items[a].limit && is_block_copy(g, a);
        }
    }
    return tile;
}

void register_tile_add(RegisterTile *tile, const Generic *body, const Site *site)
{
    Context *ctx = body->ctx;
    const int axis = tile->lane_axis;
    Piece piece = {.site = *site};
    if (axis == NO_AXIS || !is_guarded_along(body, axis)) {
        /* A last lane on its own is a scalar, unless that would spell out a vector's dot. */
        if (axis != NO_AXIS && is_dot(tile->instruction) && !tile->instruction->scalar_sums)
            piece.site.open = AXIS_BIT(axis);
        VEC_PUSH(ctx, &tile->pieces, piece);
        return;
    }
    const Segments runs = site_segments(site, body, axis);
    for (int i = 0; i < runs.count; i++) {
        const Range run = runs.items[i];
        piece.site.axes[axis] = run;
        const Generic placed = site_body(&piece.site, body);
        const int64_t width = is_guarded_along(&placed, axis) ? 1 : run.high - run.low + 1;
        for (int64_t first = run.low; first <= run.high; first += width) {
            piece.site.axes[axis] = (Range){first, first + width - 1};
            VEC_PUSH(ctx, &tile->pieces, piece);
        }
    }
}

static int64_t piece_lanes(const RegisterTile *tile, const Piece *piece)
{
    if (tile->lane_axis == NO_AXIS)
        return 1;
    return piece->site.axes[tile->lane_axis].high - piece->site.axes[tile->lane_axis].low + 1;
}

static int64_t vector_lanes(const RegisterTile *tile, const Piece *piece)
{
    return piece_lanes(tile, piece) > 1 || piece->site.open ? piece_lanes(tile, piece) : 0;
}

RegisterTile register_tile_take_alike(RegisterTile *tile, const Generic *body, int64_t *lanes)
{
    RegisterTile alike = *tile;
    int kept = 0;
    alike.pieces.count = alike.pieces.capacity = 0;
    *lanes = vector_lanes(tile, &tile->pieces.items[0]);
    for (int p = 0; p < tile->pieces.count; p++) {
        if (p == 0 ||
            (generic_reduction_axes(body) && vector_lanes(tile, &tile->pieces.items[p]) == *lanes))
            VEC_PUSH(body->ctx, &alike.pieces, tile->pieces.items[p]);
        else
            tile->pieces.items[kept++] = tile->pieces.items[p];
    }
    tile->pieces.count = kept;
    return alike;
}

static Widening widening(const RegisterTile *tile, const Generic *body, const Piece *piece)
{
    return (Widening){body,
                      tile->target,
                      &piece->site,
                      vector_lanes(tile, piece) ? tile->lane_axis : NO_AXIS,
                      piece->accumulators,
                      tile->version};
}

static const Expr *move_lanes(Context *ctx, Prim prim, const Expr *const *sums)
{
    Expr node = {.kind = EXPR_PRIM,
                 .prim = prim,
                 .type = sums[0]->type,
                 .lanes = 1,
                 .range = sums[0]->range};
    for (; node.arg_count < prims[prim].arity; node.arg_count++)
        node.args[node.arg_count] = sums[node.arg_count];
    return expr_node(ctx, node);
}

static const Expr *step_operand(const RegisterTile *tile, const Generic *body, const Piece *piece,
                                int which)
{
    const Widening w = widening(tile, body, piece);
    return widen(&w, body->accumulators.items[0].step->args[which]);
}

static bool are_rows_of_one_column(const RegisterTile *tile, const Generic *body, const Piece *a,
                                   const Piece *b)
{
    return step_operand(tile, body, a, 2) == step_operand(tile, body, b, 2) &&
           step_operand(tile, body, a, 1)->args[0] == step_operand(tile, body, b, 1)->args[0];
}

static void pair_rows(RegisterTile *tile, const Generic *body)
{
    for (int p = 0; p < tile->pieces.count; p++)
        tile->pieces.items[p].partner = p;
    for (int p = 0; p < tile->pieces.count; p++) {
        if (tile->pieces.items[p].partner != p)
            continue;
        int q = p + 1;
        while (
            q < tile->pieces.count &&
            (tile->pieces.items[q].partner != q ||
             !are_rows_of_one_column(tile, body, &tile->pieces.items[p], &tile->pieces.items[q])))
            q++;
        if (q == tile->pieces.count) {
            const Piece spare = {tile->pieces.items[p].site, .is_spare = true};
            VEC_PUSH(body->ctx, &tile->pieces, spare);
        }
        tile->pieces.items[p].partner = q;
        tile->pieces.items[q].partner = p;
    }
}

/* Two rows of sums lie as two blocks: the first piece has both rows' low lanes, and its partner
 * their high ones. The same shuffle leads there and back. */
static const Expr *exchange_halves(Context *ctx, const Expr *own, const Expr *partners,
                                   bool is_first)
{
    Expr node = prim_node(is_first ? PRIM_LOW_HALVES : PRIM_HIGH_HALVES,
                          (const Expr *[]){is_first ? own : partners, is_first ? partners : own});
    node.range = range_union(own->range, partners->range);
    node.flags = 0;
    return expr_node(ctx, node);
}

static const Expr *initial_sum(const RegisterTile *tile, const Generic *body, const Piece *piece,
                               int i)
{
    const Accumulator *sum = &body->accumulators.items[i];
    const Widening w = widening(tile, body, piece);
    const Expr *init = widen_fully(&w, sum->shortcut ? sum->shortcut : sum->init);
    if (tile->instruction->m == 1)
        return init;
    const Piece *partner = &tile->pieces.items[piece->partner];
    const Widening other = widening(tile, body, partner);
    return exchange_halves(body->ctx, init, widen_fully(&other, sum->init), piece < partner);
}

static void init_piece(RegisterTile *tile, const Generic *body, Piece *piece, int *sums,
                       StmtList *out)
{
    Context *ctx = body->ctx;
    piece->accumulators = NEW_ARRAY(ctx, const Expr *, body->accumulators.count);
    for (int i = 0; i < body->accumulators.count; i++) {
        const Expr *init = initial_sum(tile, body, piece, i);
        const Variable accumulator = {format_string(ctx, "acc%d", (*sums)++), init->type,
                                      init->lanes != 0, .is_written = true,
                                      .is_spread = init->lanes && tile->instruction->scalar_sums};
        init = accumulator.is_spread ? move_lanes(ctx, PRIM_SPREAD, &init) : init;
        const int variable = function_declare(ctx, tile->function, accumulator);
        stmt_add(ctx, out, (Stmt){STMT_LET, .variable = variable}, init, NULL);
        piece->accumulators[i] =
            variable_value(ctx, tile->function, variable, elem_range(init->type), 0);
    }
}

static void split_lanes(Context *ctx, const RegisterTile *tile, Piece *piece)
{
    piece->lanes = NEW_ARRAY(ctx, Piece, piece_lanes(tile, piece));
    for (int lane = 0; lane < piece_lanes(tile, piece); lane++) {
        const int64_t at = piece->site.axes[tile->lane_axis].low + lane;
        piece->lanes[lane].site = piece->site;
        piece->lanes[lane].site.axes[tile->lane_axis] = (Range){at, at};
    }
}

/* Of the parts that hold a piece's sums. */
static int64_t part_count(const RegisterTile *tile, const Piece *piece)
{
    return piece->lanes ? piece_lanes(tile, piece) : 1;
}

static Piece *parts_of(Piece *piece)
{
    return piece->lanes ? piece->lanes : piece;
}

void register_tile_init(RegisterTile *tile, const Generic *body, StmtList *out)
{
    if (tile->instruction->m > 1)
        pair_rows(tile, body);
    for (int p = 0, sums = 0; p < tile->pieces.count; p++) {
        Piece *piece = &tile->pieces.items[p];
        if (tile->instruction->n == 1 && piece_lanes(tile, piece) > 1)
            split_lanes(body->ctx, tile, piece);
        for (int part = 0; part < part_count(tile, piece); part++)
            init_piece(tile, body, &parts_of(piece)[part], &sums, out);
    }
}

bool register_tile_takes_all_sums(const RegisterTile *tile)
{
    int64_t sums = 0;
    for (int p = 0; p < tile->pieces.count; p++)
        sums += part_count(tile, &tile->pieces.items[p]);
    return tile->instruction->n == 1 && sums == tile->instruction->scalar_sums;
}

/* By its bits, which no C compiler's flag reads otherwise. */
static const Expr *witnesses_fail(const Generic *body)
{
    Context *ctx = body->ctx;
    const int32_t exponent = 0x7F800000;
    const Expr *sum = NULL;
    for (int i = 0; i < body->accumulators.count; i++) {
        const Expr *value =
            expr_node(ctx, (Expr){.kind = EXPR_ACCUMULATOR, .type = ELEM_F32, .slot = i});
        if (body->accumulators.items[i].is_witness)
            sum = sum ? expr_binary(ctx, PRIM_ADD, sum, value) : value;
    }
    const Expr *bits = expr_with_int(ctx, PRIM_AND, expr_unary(ctx, PRIM_TO_BITS, sum), exponent);
    return expr_with_int(ctx, PRIM_EQ, bits, exponent);
}

static void set_accumulator(RegisterTile *tile, Context *ctx, const Expr **accumulator,
                            const Expr *value, StmtList *out)
{
    const Expr *old = *accumulator;
    stmt_add(ctx, out, (Stmt){STMT_SET, .variable = old->slot}, value, NULL);
    *accumulator = variable_value(ctx, tile->function, old->slot, old->range, old->version + 1);
}

StmtList *register_tile_restart(RegisterTile *tile, const Generic *body, StmtList *out)
{
    Context *ctx = body->ctx;
    const Expr *fails = expr_int(ctx, ELEM_I32, 0);
    StmtList restart = {0};
    for (int p = 0; p < tile->pieces.count; p++) {
        Piece *piece = &tile->pieces.items[p];
        const Widening w = widening(tile, body, piece);
        Expr any = *widen(&w, witnesses_fail(body));
        if (any.lanes) {
            any = prim_node(PRIM_ANY, (const Expr *[]){expr_node(ctx, any)});
            any.lanes = 0;
        }
        fails = expr_binary(ctx, PRIM_OR, expr_node(ctx, any), fails);
        for (int i = 0; i < body->accumulators.count; i++)
            set_accumulator(tile, ctx, &piece->accumulators[i],
                            widen_fully(&w, body->accumulators.items[i].init), &restart);
    }
    const int truth =
        declare_unique(ctx, tile->function, (Variable){"overflows", .type = ELEM_I32});
    stmt_add(ctx, out, (Stmt){STMT_LET, .variable = truth}, fails, NULL);
    fails = variable_value(ctx, tile->function, truth, (Range){0, 1}, 0);
    return &stmt_add(ctx, out, (Stmt){STMT_BLOCK, .body = restart}, fails, NULL)->body;
}

static bool steps_read_each_other(const Generic *body)
{
    for (int i = 0; body->accumulators.count > 1 && i < body->accumulators.count; i++) {
        const ExprList nodes = expr_nodes(body->ctx, body->accumulators.items[i].step);
        for (int n = 0; n < nodes.count; n++)
            if (nodes.items[n]->kind == EXPR_ACCUMULATOR && nodes.items[n]->slot != i)
                return true;
    }
    return false;
}

static void step_piece(RegisterTile *tile, const Generic *body, Piece *piece, StmtList *out)
{
    Context *ctx = body->ctx;
    const int count = body->accumulators.count;
    const Widening w = widening(tile, body, piece);
    const Expr **next = NEW_ARRAY(ctx, const Expr *, count);
    const bool are_entangled = steps_read_each_other(body);
    for (int i = 0; i < count; i++) {
        next[i] = widen_step(&w, body->accumulators.items[i].step);
        if (!are_entangled)
            continue;
        const int saved = function_declare(
            ctx, tile->function, (Variable){NULL, next[i]->type, .lanes = next[i]->lanes != 0});
        stmt_add(ctx, out, (Stmt){STMT_LET, .variable = saved}, next[i], NULL);
        next[i] = variable_value(ctx, tile->function, saved, next[i]->range, 0);
    }
    for (int i = 0; i < count; i++)
        if (next[i] != piece->accumulators[i])
            set_accumulator(tile, ctx, &piece->accumulators[i], next[i], out);
}

static Piece piece_at_step(const Generic *body, Piece piece, const Site *site)
{
    for (int a = 0; a < body->axes.count; a++) {
        if (body->axes.items[a].is_reduction) {
            piece.site.axes[a] = site->axes[a];
            piece.site.copies[a] = site->copies[a];
        }
    }
    return piece;
}

/* The rows' words are the lanes of one load, and the block's columns those of another. */
static void step_block(RegisterTile *tile, const Generic *body, int p, const Site *site,
                       StmtList *out)
{
    Context *ctx = body->ctx;
    const int partner = tile->pieces.items[p].partner;
    const Piece first = piece_at_step(body, tile->pieces.items[min64(p, partner)], site);
    const Piece second = piece_at_step(body, tile->pieces.items[max64(p, partner)], site);
    Expr rows = *step_operand(tile, body, &first, 1);
    rows.lanes = tile->instruction->m;
    rows.stride = step_operand(tile, body, &second, 1)->affine->constant - rows.affine->constant;
    Expr columns = *step_operand(tile, body, &first, 2);
    const int skipped = p < partner ? 0 : tile->instruction->n;
    const Affine start = affine_plus(*columns.affine, skipped * columns.stride);
    columns.affine = affine_intern(ctx, &start);
    columns.lanes = (int)min64(piece_lanes(tile, &first) - skipped, tile->instruction->n);
    if (columns.lanes <= 0)
        return;
    const Expr **sum = tile->pieces.items[p].accumulators;
    const Expr *args[] = {*sum, expr_node(ctx, rows), expr_node(ctx, columns)};
    set_accumulator(tile, ctx, sum, expr_node(ctx, prim_node(PRIM_DOT, args)), out);
}

/* Column by column, so that only the rows' words stay in registers. */
static void step_blocks(RegisterTile *tile, const Generic *body, const Site *site, StmtList *out)
{
    const int count = tile->pieces.count;
    const Expr **columns = NEW_ARRAY(body->ctx, const Expr *, count);
    for (int p = 0; p < count; p++)
        columns[p] = step_operand(tile, body, &tile->pieces.items[p], 2);
    for (int first = 0; first < count; first++) {
        const Expr *column = columns[first];
        for (int p = first; column && p < count; p++) {
            if (columns[p] == column) {
                step_block(tile, body, p, site, out);
                columns[p] = NULL;
            }
        }
    }
}

static void step_halves(RegisterTile *tile, const Generic *body, const Site *site, Prim half,
                        StmtList *out)
{
    for (int p = 0; p < tile->pieces.count; p++) {
        const Piece piece = piece_at_step(body, tile->pieces.items[p], site);
        const Expr *args[] = {piece.accumulators[0], step_operand(tile, body, &piece, 1),
                              step_operand(tile, body, &piece, 2)};
        set_accumulator(tile, body->ctx, piece.accumulators,
                        expr_node(body->ctx, prim_node(half, args)), out);
    }
}

void register_tile_step(RegisterTile *tile, const Generic *body, const Site *site, StmtList *out)
{
    /* A long unrolled reduction has no register to keep an operand in until a later step. */
    tile->version += !tile->target->costs->overlaps;
    if (tile->instruction->m > 1) {
        step_blocks(tile, body, site, out);
        return;
    }
    if (tile->instruction->overlays_weights) {
        step_halves(tile, body, site, PRIM_DOT_EVEN, out);
        step_halves(tile, body, site, PRIM_DOT_ODD, out);
        return;
    }
    for (Piece *piece = tile->pieces.items; piece < tile->pieces.items + tile->pieces.count;
         piece++) {
        for (int part = 0; part < part_count(tile, piece); part++) {
            Piece placed = piece_at_step(body, parts_of(piece)[part], site);
            step_piece(tile, body, &placed, out);
        }
    }
}

/* Spare lanes repeat the last sum. */
static const Expr *joined_lanes(const RegisterTile *tile, Context *ctx, const Piece *piece)
{
    const Expr *sums[4];
    for (int lane = 0; lane < COUNT_OF(sums); lane++)
        sums[lane] = piece->lanes[min64(lane, piece_lanes(tile, piece) - 1)].accumulators[0];
    const Expr *evens = move_lanes(ctx, PRIM_EVEN_LANES, (const Expr *[]){sums[0], sums[2]});
    return move_lanes(ctx, PRIM_ODD_LANES, (const Expr *[]){evens, sums[1], sums[3]});
}

/* Gives the piece's sums back in lanes. */
static Piece finished_piece(const RegisterTile *tile, Context *ctx, int p)
{
    Piece piece = tile->pieces.items[p];
    const Expr *sums = NULL;
    if (tile->instruction->m > 1)
        sums =
            exchange_halves(ctx, piece.accumulators[0],
                            tile->pieces.items[piece.partner].accumulators[0], p < piece.partner);
    else if (piece.lanes)
        sums = joined_lanes(tile, ctx, &piece);
    else if (tile->instruction->scalar_sums && piece.accumulators[0]->lanes)
        sums = move_lanes(ctx, PRIM_JOIN, piece.accumulators);
    if (sums)
        piece.accumulators = COPY_ARRAY(ctx, const Expr *, &sums, 1);
    return piece;
}

static void finish_either_way(RegisterTile *tile, const Generic *body, StmtList *out)
{
    Context *ctx = body->ctx;
    const Widening w = widening(tile, body, &tile->pieces.items[0]);
    const Expr *word = widen(&w, body->stores.items[0].value->args[0]);
    const Generic usual = generic_branch(body, true);
    const Generic general = generic_branch(body, false);
    register_tile_finish(tile, &usual,
                         &stmt_add(ctx, out, (Stmt){.kind = STMT_BLOCK}, word, NULL)->body);
    register_tile_finish(
        tile, &general,
        &stmt_add(ctx, out, (Stmt){.kind = STMT_BLOCK}, expr_with_int(ctx, PRIM_EQ, word, 0), NULL)
             ->body);
}

void register_tile_finish(RegisterTile *tile, const Generic *body, StmtList *out)
{
    Context *ctx = body->ctx;
    if (generic_is_forked(body)) {
        finish_either_way(tile, body, out);
        return;
    }
    const int start = out->count;
    for (int p = 0; p < tile->pieces.count && !tile->pieces.items[p].is_spare; p++) {
        const Piece piece = finished_piece(tile, ctx, p);
        const Widening w = widening(tile, body, &piece);
        add_stores(&w, tile->is_block, out);
    }
    if (!tile->is_block)
        merge_stores(ctx, tile->target, out, start);
}
