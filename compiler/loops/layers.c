#include "loops/layers.h"

#include <inttypes.h>

#include "support/text.h"

typedef struct {
    Context *ctx;
    int count;
} Numbering;

static void number_layer(Op *op, void *user)
{
    Numbering *numbering = user;
    if (!generic_properties(op) || generic_properties(op)->layer == ++numbering->count)
        return;
    Generic *g = COPY_ARRAY(numbering->ctx, Generic, op->properties, 1);
    g->layer = numbering->count;
    op->properties = g;
}

void number_layers(Context *ctx, Op *root)
{
    op_walk(root, number_layer, &(Numbering){.ctx = ctx});
}

const char *layer_shape(const Generic *g)
{
    Text text = {.ctx = g->ctx};
    for (int a = 0; a < g->axes.count; a++)
        text_printf(&text, "%" PRId64 "x", g->axes.items[a].extent);
    text_puts(&text, elem_name(g->results.items[0].type->elem));
    return text_finish(&text);
}

static void add_tensor(Text *text, const char *separator, const Type *type)
{
    text_puts(text, text->length ? separator : "");
    for (int d = 0; d < type->rank; d++)
        text_printf(text, "%" PRId64 "x", type->dims[d]);
    text_puts(text, elem_name(type->elem));
}

const char *layer_tensors(const Generic *g)
{
    Text text = {.ctx = g->ctx};
    for (int slot = 0; slot < g->inputs.count; slot++)
        if (!generic_updates(g, slot) && !value_static(g->inputs.items[slot]))
            add_tensor(&text, ", ", g->inputs.items[slot]->type);
    for (int i = 0; i < g->results.count; i++) {
        const Result *result = &g->results.items[i];
        add_tensor(&text, i ? ", " : " -> ",
                   result->destination == NO_DESTINATION
                       ? result->type
                       : g->inputs.items[result->destination]->type);
    }
    return text_finish(&text);
}
