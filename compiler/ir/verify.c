/* The rules that hold for all IR. */
#include "ir/verify.h"

#include "ir/builtin.h"

typedef struct {
    Context *ctx;
    unsigned skipped_families;
    const Map *symbols; /* of the module; NULL in a function alone */
    int scope;          /* a value is visible from here if it has this `number` */
} Verifier;

static void verify_op(const Verifier *v, Op *op);

static void number_arguments(Block *block, int number)
{
    for (int i = 0; i < block->arguments.count; i++)
        block->arguments.items[i]->number = number;
}

static void number_results(Op *op, int number)
{
    for (int i = 0; i < op->result_count; i++)
        op->results[i].number = number;
}

static void verify_block(const Verifier *v, Block *block)
{
    number_arguments(block, v->scope);
    FOR_EACH_OP (op, block) {
        for (int i = 0; i < op->operand_count; i++) {
            INVARIANT(v->ctx, op_operand(op, i));
            if (op_operand(op, i)->number != v->scope)
                op_error(v->ctx, op, "operand #%d does not dominate this use", i);
        }
        if (op_has_trait(op, TRAIT_TERMINATOR) && op->next)
            op_error(v->ctx, op, "must be the last operation in the parent block");
        verify_op(v, op);
        number_results(op, v->scope);
    }
    number_arguments(block, 0);
    FOR_EACH_OP (op, block)
        number_results(op, 0);
}

/* A scope's number is negative and new, so that no `number` left behind by a pass can equal it. */
static int new_scope(Context *ctx)
{
    return -2 - (int)(context_stamp(ctx) % (1U << 30));
}

static void verify_op(const Verifier *v, Op *op)
{
    Verifier inside = *v;
    Map symbols = {0};
    if (builtin_code(op) == BUILTIN_MODULE && op->region_count) {
        symbols = module_symbols(v->ctx, op);
        inside.symbols = &symbols;
    }
    if (op->def->family == FAMILY_BUILTIN)
        verify_builtin(v->ctx, op, inside.symbols);
    else if (op->def->verify && !(op->def->family & v->skipped_families))
        op->def->verify(v->ctx, op);

    if (op_has_trait(op, TRAIT_ISOLATED))
        inside.scope = new_scope(v->ctx);
    for (int r = 0; r < op->region_count; r++)
        verify_block(&inside, &op->regions[r]);
    map_clear(v->ctx, &symbols);
}

static bool verify_root(Context *ctx, Op *root, unsigned skipped_families)
{
    const int errors_before = ctx->error_count;
    verify_op(&(Verifier){ctx, skipped_families, .scope = new_scope(ctx)}, root);
    return ctx->error_count == errors_before;
}

bool verify(Context *ctx, Op *root)
{
    return verify_root(ctx, root, 0);
}

bool verify_structure(Context *ctx, Op *root)
{
    return verify_root(ctx, root, FAMILY_TOSA);
}
