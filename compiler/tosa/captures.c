#include "tosa/captures.h"

typedef struct {
    Context *ctx;
    Map inside; /* the blocks met so far */
    UseList uses;
} Search;

static void search_block(Search *search, const Block *block)
{
    map_put(search->ctx, &search->inside, block, block);
    FOR_EACH_OP (op, block) {
        for (int i = 0; i < op->operand_count; i++)
            if (!map_get(&search->inside, value_block(op_operand(op, i))))
                VEC_PUSH(search->ctx, &search->uses, &op->operands[i]);
        for (int r = 0; r < op->region_count; r++)
            search_block(search, &op->regions[r]);
    }
}

UseList region_captures(Context *ctx, const Block *region)
{
    Search search = {.ctx = ctx};
    search_block(&search, region);
    map_clear(ctx, &search.inside);
    return search.uses;
}
