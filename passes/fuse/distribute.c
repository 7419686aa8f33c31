#include "passes/fuse/distribute.h"

#include "loops/analysis/access.h"
#include "support/integer.h"

/* Each piece repeats the reader, and a narrow one would run it in vectors that are nearly empty. */
enum { MAX_PIECES = 17, MAX_READER_NODES = 80, MIN_PIECE_WIDTH = 8 };

typedef struct {
    Op *op;
    Affine index[MAX_AXES]; /* of what it stores, in the reader's layout */
} Piece;

typedef struct {
    Generic reader;
    int slot;
    DenseAccess access;
    VEC(Piece) pieces; /* the last to be written comes first */
    const Expr *value; /* that the current piece stores */
} Distribution;

static bool reads_each_in_place(Distribution *d)
{
    const Generic *g = &d->reader;
    if (g->accumulators.count || g->stores.count != 1 || g->stores.items[0].scatter ||
        generic_updates(g, d->slot) || (generic_flags(g) & (EXPR_HAS_WITHIN | EXPR_HAS_CHECK)))
        return false;
    const ExprList nodes = generic_nodes(g);
    const Expr *load = NULL;
    for (int i = 0; i < nodes.count; i++) {
        if (nodes.items[i]->kind != EXPR_LOAD || nodes.items[i]->slot != d->slot)
            continue;
        if (load)
            return false;
        load = nodes.items[i];
    }
    return load && !load->arg_count && !load->affine->constant && nodes.count <= MAX_READER_NODES &&
           load->axes == generic_all_axes(g) && find_dense_access(g, load->affine, &d->access) &&
           generic_points(g, load->axes) == type_count(g->inputs.items[d->slot]->type);
}

static bool add_piece(Distribution *d, Op *op)
{
    const Generic *g = generic_properties(op);
    const Layout *layout = &d->access.layout;
    Piece piece = {.op = op};
    if (!generic_is_open(g) || g->stores.count != 1 || g->results.count != 1 ||
        g->stores.items[0].scatter || g->stores.items[0].depth || !layout->rank ||
        op->operand_count + d->reader.inputs.count > MAX_INPUTS / 2 ||
        generic_size(g) > 4 * MAX_READER_NODES ||
        !delinearize(g, g->stores.items[0].offset, NULL, layout, piece.index, NULL))
        return false;
    const int destination = g->results.items[0].destination;
    if (destination != NO_DESTINATION && (generic_loaded_inputs(g) >> destination & 1))
        return false;
    VEC_PUSH(g->ctx, &d->pieces, piece);
    return generic_points(g, affine_axes(&piece.index[0])) >=
           min64(layout->extents[0], MIN_PIECE_WIDTH);
}

static bool find_pieces(Distribution *d, const Op *reader)
{
    bool has_reduction = false;
    Value *tensor = op_operand(reader, d->slot);
    while (tensor && loop_code(tensor->op) != LOOP_EMPTY) {
        if (!tensor->op || tensor->op->parent != reader->parent || !value_has_one_use(tensor) ||
            d->pieces.count == MAX_PIECES || !add_piece(d, tensor->op))
            return false;
        const Generic *g = generic_properties(tensor->op);
        const int destination = g->results.items[0].destination;
        has_reduction |= g->accumulators.count > 0;
        tensor = destination == NO_DESTINATION ? NULL : op_operand(tensor->op, destination);
    }
    return has_reduction && d->pieces.count > 1;
}

static const Expr *stored_value(Substitution *s, const Expr *load)
{
    const Distribution *d = s->user;
    return load->slot == d->slot ? d->value : NULL;
}

static Generic fused_piece(Distribution *d, const Piece *piece, Value *destination)
{
    Context *ctx = d->reader.ctx;
    const Generic writer = generic_of(ctx, piece->op);
    Generic g = generic_shell(&writer);
    g.sources = joined_sources(ctx, writer.sources, d->reader.sources);
    Substitution written = {.from = &writer, .to = &g};
    substitution_keep_axes(&written);
    substitute_accumulators(&written);
    d->value = substitute(&written, writer.stores.items[0].value);

    Substitution read = {.from = &d->reader, .to = &g, .replace_load = stored_value, .user = d};
    for (int i = 0; i < d->access.layout.rank; i++)
        read.axes[d->access.axes[i]] = piece->index[i];
    const Store *store = &d->reader.stores.items[0];
    const Expr *value = substitute(&read, store->value);
    generic_store(&g, generic_update(&g, destination), affine_compose(store->offset, read.axes),
                  value);
    return g;
}

bool distribute_over_pieces(Context *ctx, Op *reader, int slot)
{
    const Generic *last = generic_properties(op_operand(reader, slot)->op);
    if (!last || last->results.items[0].destination == NO_DESTINATION)
        return false;
    Distribution d = {generic_of(ctx, reader), .slot = slot};
    if (!reads_each_in_place(&d) || !find_pieces(&d, reader))
        return false;
    Builder b = builder_before(ctx, reader);
    const Result *result = &d.reader.results.items[0];
    Value *tensor = result->destination == NO_DESTINATION ? build_empty(&b, result->type)
                                                          : op_operand(reader, result->destination);
    for (int i = d.pieces.count - 1; i >= 0; i--) {
        Generic g = fused_piece(&d, &d.pieces.items[i], tensor);
        g.checksum = i ? 0 : d.reader.checksum;
        b.loc = d.pieces.items[i].op->loc;
        tensor = op_result(generic_emit(&b, &g));
        tensor->op->number = reader->number;
    }
    op_replace(reader, &tensor);
    for (int i = 0; i < d.pieces.count; i++)
        op_erase(d.pieces.items[i].op);
    return true;
}
