#include "passes/codegen/tile_step.h"

#include "support/integer.h"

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
    const Widening w = piece_widening(tile, body, piece);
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
            tile_set_sum(tile, ctx, &piece->accumulators[i], next[i], out);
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
    Expr rows = *piece_operand(tile, body, &first, 1);
    rows.lanes = tile->instruction->m;
    rows.stride = piece_operand(tile, body, &second, 1)->affine->constant - rows.affine->constant;
    Expr columns = *piece_operand(tile, body, &first, 2);
    const int skipped = p < partner ? 0 : tile->instruction->n;
    const Affine start = affine_plus(*columns.affine, skipped * columns.stride);
    columns.affine = affine_intern(ctx, &start);
    columns.lanes = (int)min64(piece_lanes(tile, &first) - skipped, tile->instruction->n);
    if (columns.lanes <= 0)
        return;
    const Expr **sum = tile->pieces.items[p].accumulators;
    const Expr *args[] = {*sum, expr_node(ctx, rows), expr_node(ctx, columns)};
    tile_set_sum(tile, ctx, sum, expr_node(ctx, prim_node(PRIM_DOT, args)), out);
}

/* Column by column, so that only the rows' words stay in registers. */
static void step_blocks(RegisterTile *tile, const Generic *body, const Site *site, StmtList *out)
{
    const int count = tile->pieces.count;
    const Expr **columns = NEW_ARRAY(body->ctx, const Expr *, count);
    for (int p = 0; p < count; p++)
        columns[p] = piece_operand(tile, body, &tile->pieces.items[p], 2);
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
        const Expr *args[] = {piece.accumulators[0], piece_operand(tile, body, &piece, 1),
                              piece_operand(tile, body, &piece, 2)};
        tile_set_sum(tile, body->ctx, piece.accumulators,
                     expr_node(body->ctx, prim_node(half, args)), out);
    }
}

void tile_step(RegisterTile *tile, const Generic *body, const Site *site, StmtList *out)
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
        for (int part = 0; part < piece_part_count(tile, piece); part++) {
            Piece placed = piece_at_step(body, piece_parts(piece)[part], site);
            step_piece(tile, body, &placed, out);
        }
    }
}
