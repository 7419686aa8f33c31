#include "passes/codegen/register_tile.h"

#include "loops/analysis/contraction.h"
#include "loops/schedule.h"
#include "passes/codegen/naming.h"
#include "passes/codegen/vectorize.h"
#include "support/integer.h"
#include "support/text.h"

RegisterTile register_tile_start(const Generic *g, const Target *target, Function *function)
{
    RegisterTile tile = {.target = target, .function = function, .lane_axis = NO_AXIS};
    tile.spreads_sums = dot_row(g, target).scalar_sums > 0;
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
        if (axis != NO_AXIS && dot_row(body, tile->target).depth && !tile->spreads_sums)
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

static Widening widening(const RegisterTile *tile, const Generic *body, const Piece *piece)
{
    return (Widening){body,
                      tile->target,
                      &piece->site,
                      piece_lanes(tile, piece) > 1 || piece->site.open ? tile->lane_axis : NO_AXIS,
                      piece->accumulators,
                      tile->version};
}

static const Expr *move_lanes(Context *ctx, Prim prim, const Expr *sums)
{
    return expr_node(ctx, (Expr){.kind = EXPR_PRIM,
                                 .prim = prim,
                                 .type = sums->type,
                                 .lanes = 1,
                                 .range = sums->range,
                                 .arg_count = 1,
                                 .args = {sums}});
}

void register_tile_init(RegisterTile *tile, const Generic *body, StmtList *out)
{
    Context *ctx = body->ctx;
    const int count = body->accumulators.count;
    for (int p = 0; p < tile->pieces.count; p++) {
        Piece *piece = &tile->pieces.items[p];
        piece->accumulators = NEW_ARRAY(ctx, const Expr *, count);
        const Widening w = widening(tile, body, piece);
        for (int i = 0; i < count; i++) {
            const Accumulator *sum = &body->accumulators.items[i];
            const Expr *init = widen_fully(&w, sum->shortcut ? sum->shortcut : sum->init);
            const Variable accumulator = {format_string(ctx, "acc%d", p * count + i), init->type,
                                          init->lanes != 0, .is_written = true,
                                          .is_spread = init->lanes && tile->spreads_sums};
            init = accumulator.is_spread ? move_lanes(ctx, PRIM_SPREAD, init) : init;
            const int variable = function_declare(ctx, tile->function, accumulator);
            stmt_add(ctx, out, (Stmt){STMT_LET, .variable = variable}, init, NULL);
            piece->accumulators[i] =
                variable_value(ctx, tile->function, variable, elem_range(init->type), 0);
        }
    }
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
    *accumulator = variable_value(ctx, tile->function, old->slot, old->range, old->value.i + 1);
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
        next[i] = widen_fully(&w, body->accumulators.items[i].step);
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

void register_tile_step(RegisterTile *tile, const Generic *body, const Site *site, StmtList *out)
{
    /* A long unrolled reduction has no register to keep an operand in until a later step. */
    tile->version += tile->target->unrolled_cost > 0;
    for (int p = 0; p < tile->pieces.count; p++) {
        Piece piece = tile->pieces.items[p];
        for (int a = 0; a < body->axes.count; a++) {
            if (body->axes.items[a].is_reduction) {
                piece.site.axes[a] = site->axes[a];
                piece.site.copies[a] = site->copies[a];
            }
        }
        step_piece(tile, body, &piece, out);
    }
}

static void add_block(Context *ctx, const Expr *address, const Expr *value, int64_t count,
                      StmtList *out)
{
    if (value->kind != EXPR_WHEN) {
        const StmtKind kind = value->kind == EXPR_LOAD ? STMT_COPY : STMT_FILL;
        stmt_add(ctx, out, (Stmt){kind, .count = count, .address = address},
                 value->kind == EXPR_SPLAT ? value->args[0] : value, NULL);
        return;
    }
    const Expr *truths[] = {value->args[0], expr_with_int(ctx, PRIM_EQ, value->args[0], 0)};
    for (int side = 0; side < 2; side++) {
        Stmt *branch = stmt_add(ctx, out, (Stmt){.kind = STMT_BLOCK}, truths[side], NULL);
        add_block(ctx, address, value->args[side + 1], count, &branch->body);
    }
}

static bool narrows_by_saturation(const Target *target, const Expr *address)
{
    const Elem storage = address->storage;
    return target->stores_saturate && address->lanes && address->extent == 1 && !address->depth &&
           (storage == ELEM_I8 || storage == ELEM_U8 || storage == ELEM_I16);
}

/* A store itself rounds, or saturates where the target says so. */
static const Expr *without_narrowing(Context *ctx, const Target *target, const Expr *address,
                                     const Expr *value)
{
    const Elem storage = address->storage;
    if (elem_is_float(storage) && value->arg_count == 1 &&
        value == expr_narrow(ctx, value->args[0], storage) && value->args[0]->type == value->type)
        return value->args[0];
    if (!narrows_by_saturation(target, address))
        return value;
    if (expr_is_prim(value, PRIM_MAX) && expr_is_int(value->args[1], elem_min(storage)))
        return value->args[0];
    if (!expr_is_prim(value, PRIM_MIN) || value->args[1]->kind != EXPR_CONSTANT)
        return value;
    const Expr *inner = without_narrowing(ctx, target, address, value->args[0]);
    return expr_is_int(value->args[1], elem_max(storage))
               ? inner
               : expr_binary(ctx, PRIM_MIN, inner, value->args[1]);
}

static bool continues(const Stmt *store, const Expr *address, int lanes)
{
    const Expr *start = store->address;
    const Affine expected = affine_plus(*start->affine, (int64_t)store->values.count * lanes);
    return start->slot == address->slot && start->args[0] == address->args[0] &&
           start->lanes == lanes && address->lanes == lanes &&
           affine_equal(address->affine, &expected);
}

/* Neighbouring vectors narrow together, in twos and fours, with fewer shuffles than one by one. */
static void merge_stores(Context *ctx, const Target *target, StmtList *out, int start)
{
    for (int width = 1; width < target->store_width; width *= 2) {
        int kept = start;
        for (int i = start; i < out->count; i++) {
            Stmt *store = out->items[i];
            Stmt *previous = kept > start ? out->items[kept - 1] : NULL;
            if (previous && previous->values.count == width && store->values.count == width &&
                narrows_by_saturation(target, store->address) &&
                width * elem_bytes(store->address->storage) < 4 &&
                continues(previous, store->address, target->lanes)) {
                for (int v = 0; v < width; v++)
                    VEC_PUSH(ctx, &previous->values, store->values.items[v]);
            } else {
                out->items[kept++] = store;
            }
        }
        out->count = kept;
    }
}

void register_tile_finish(RegisterTile *tile, const Generic *body, StmtList *out)
{
    Context *ctx = body->ctx;
    const int start = out->count;
    for (int p = 0; p < tile->pieces.count; p++) {
        const Piece *piece = &tile->pieces.items[p];
        const Widening w = widening(tile, body, piece);
        if (tile->spreads_sums && piece->accumulators[0]->lanes)
            piece->accumulators[0] = move_lanes(ctx, PRIM_JOIN, piece->accumulators[0]);
        for (int i = 0; i < body->stores.count; i++) {
            const Store *store = &body->stores.items[i];
            const Expr *address = widen_address(&w, store);
            if (tile->is_block && address->lanes)
                add_block(ctx, address, widen(&w, store->value), address->lanes, out);
            else
                stmt_add(
                    ctx, out, (Stmt){STMT_STORE, .address = address},
                    widen_fully(&w, without_narrowing(ctx, tile->target, address, store->value)),
                    NULL);
        }
    }
    if (!tile->is_block)
        merge_stores(ctx, tile->target, out, start);
}
