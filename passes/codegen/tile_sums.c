#include "passes/codegen/tile_sums.h"

#include "loops/usual_path.h"
#include "passes/codegen/naming.h"
#include "passes/codegen/prefetch.h"
#include "passes/codegen/stores.h"
#include "support/integer.h"
#include "support/text.h"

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

static bool are_rows_of_one_column(const RegisterTile *tile, const Generic *body, const Piece *a,
                                   const Piece *b)
{
    return piece_operand(tile, body, a, 2) == piece_operand(tile, body, b, 2) &&
           piece_operand(tile, body, a, 1)->args[0] == piece_operand(tile, body, b, 1)->args[0];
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

static const Expr *with_matrix_sums(const RegisterTile *tile, Context *ctx, const Piece *piece,
                                    const Expr *init)
{
    Expr sums = *tile->matrix_sums;
    const Affine offset =
        affine_plus(site_affine(&piece->site, sums.affine), piece->site.axes[tile->lane_axis].low);
    sums.affine = affine_intern(ctx, &offset);
    sums.lanes = init->lanes ? (int)piece_lanes(tile, piece) : 0;
    return expr_node(ctx, prim_node(PRIM_ADD, (const Expr *[]){init, expr_node(ctx, sums)}));
}

static const Expr *initial_sum(const RegisterTile *tile, const Generic *body, const Piece *piece,
                               int i)
{
    const Accumulator *sum = &body->accumulators.items[i];
    const Widening w = piece_widening(tile, body, piece);
    const Expr *init = widen_fully(&w, sum->shortcut ? sum->shortcut : sum->init);
    if (tile->matrix_sums)
        return with_matrix_sums(tile, body->ctx, piece, init);
    if (tile->instruction->m == 1)
        return init;
    const Piece *partner = &tile->pieces.items[piece->partner];
    const Widening other = piece_widening(tile, body, partner);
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

void tile_sums_init(RegisterTile *tile, const Generic *body, StmtList *out)
{
    if (tile->instruction->m > 1)
        pair_rows(tile, body);
    for (int p = 0, sums = 0; p < tile->pieces.count; p++) {
        Piece *piece = &tile->pieces.items[p];
        if (tile->instruction->n == 1 && piece_lanes(tile, piece) > 1)
            split_lanes(body->ctx, tile, piece);
        for (int part = 0; part < piece_part_count(tile, piece); part++)
            init_piece(tile, body, &piece_parts(piece)[part], &sums, out);
    }
}

bool tile_sums_fill_registers(const RegisterTile *tile)
{
    int64_t sums = 0;
    for (int p = 0; p < tile->pieces.count; p++)
        sums += piece_part_count(tile, &tile->pieces.items[p]);
    return tile->instruction->n == 1 && sums == tile->instruction->scalar_sums;
}

/* Whether a witness is not finite. It tests the bits, since flags such as -ffast-math would drop a
 * test of the float. */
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

StmtList *tile_sums_restart(RegisterTile *tile, const Generic *body, StmtList *out)
{
    Context *ctx = body->ctx;
    const Expr *fails = expr_int(ctx, ELEM_I32, 0);
    StmtList restart = {0};
    for (int p = 0; p < tile->pieces.count; p++) {
        Piece *piece = &tile->pieces.items[p];
        const Widening w = piece_widening(tile, body, piece);
        Expr any = *widen(&w, witnesses_fail(body));
        if (any.lanes) {
            any = prim_node(PRIM_ANY, (const Expr *[]){expr_node(ctx, any)});
            any.lanes = 0;
        }
        fails = expr_binary(ctx, PRIM_OR, expr_node(ctx, any), fails);
        for (int i = 0; i < body->accumulators.count; i++)
            tile_set_sum(tile, ctx, &piece->accumulators[i],
                         widen_fully(&w, body->accumulators.items[i].init), &restart);
    }
    const int truth =
        declare_unique(ctx, tile->function, (Variable){"overflows", .type = ELEM_I32});
    stmt_add(ctx, out, (Stmt){STMT_LET, .variable = truth}, fails, NULL);
    fails = variable_value(ctx, tile->function, truth, (Range){0, 1}, 0);
    return &stmt_add(ctx, out, (Stmt){STMT_BLOCK, .body = restart}, fails, NULL)->body;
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
    const Widening w = piece_widening(tile, body, &tile->pieces.items[0]);
    const Expr *word = widen(&w, body->stores.items[0].value->args[0]);
    const Generic usual = generic_branch(body, true);
    const Generic general = generic_branch(body, false);
    tile_sums_finish(tile, &usual,
                     &stmt_add(ctx, out, (Stmt){.kind = STMT_BLOCK}, word, NULL)->body);
    tile_sums_finish(
        tile, &general,
        &stmt_add(ctx, out, (Stmt){.kind = STMT_BLOCK}, expr_with_int(ctx, PRIM_EQ, word, 0), NULL)
             ->body);
}

void tile_sums_finish(RegisterTile *tile, const Generic *body, StmtList *out)
{
    Context *ctx = body->ctx;
    if (generic_is_forked(body)) {
        finish_either_way(tile, body, out);
        return;
    }
    const int start = out->count;
    for (int p = 0; p < tile->pieces.count && !tile->pieces.items[p].is_spare; p++) {
        const Piece piece = finished_piece(tile, ctx, p);
        const Widening w = piece_widening(tile, body, &piece);
        add_stores(&w, tile->is_block, out);
    }
    if (tile->is_block)
        return;
    merge_stores(ctx, tile->target, out, start);
    prefetch_stores(body, tile->target, out, start);
}
