#include "execute/layer_dump.h"

#include <string.h>

#include "execute/npy.h"
#include "loops/kernel.h"
#include "support/file.h"
#include "support/output.h"

typedef struct {
    const Type *type;
    const char *bytes; /* NULL if it did not run */
} LayerOutput;

typedef struct {
    Context *ctx;
    VEC(LayerOutput) layers; /* by number */
} Dump;

/* Of a layer's kernels, the last gives its result. */
static void note_type(Op *op, void *user)
{
    Dump *dump = user;
    const Kernel *kernel = kernel_properties(op);
    if (!kernel)
        return;
    while (dump->layers.count <= kernel->layer)
        VEC_PUSH(dump->ctx, &dump->layers, (LayerOutput){0});
    dump->layers.items[kernel->layer].type =
        type_with_kind(dump->ctx, op_operand_type(op, kernel_output(op)), TYPE_TENSOR);
}

static void find_outputs(Dump *dump, const Source *record)
{
    for (size_t at = 0; at < record->length;) {
        struct {
            uint64_t layer, bytes;
        } head;
        INVARIANT(dump->ctx, sizeof head <= record->length - at);
        memcpy(&head, record->bytes + at, sizeof head);
        at += sizeof head;
        INVARIANT(dump->ctx,
                  head.layer < (uint64_t)dump->layers.count && head.bytes <= record->length - at);
        LayerOutput *output = &dump->layers.items[head.layer];
        if (output->type && head.bytes == (uint64_t)type_bytes(output->type))
            output->bytes = record->bytes + at;
        at += head.bytes;
    }
}

void write_layer_dump(Context *ctx, const Op *module, const char *record_path,
                      const char *directory)
{
    Dump dump = {.ctx = ctx};
    op_walk((Op *)module, note_type, &dump);
    const Source *record = read_scratch_file(ctx, record_path);
    find_outputs(&dump, record);
    VEC(OutputFile) files = {0};
    for (int layer = 1; layer < dump.layers.count; layer++) {
        const LayerOutput *output = &dump.layers.items[layer];
        if (!output->bytes)
            continue;
        const void *aligned = arena_copy(ctx, output->bytes, (size_t)type_bytes(output->type), 1);
        Text npy = {.ctx = ctx};
        npy_write(&npy, attr_dense(ctx, output->type, aligned));
        VEC_PUSH(ctx, &files,
                 (OutputFile){format_string(ctx, "layer%d.npy", layer), npy.bytes,
                              .length = npy.length});
    }
    heap_free(ctx, record->storage);
    output_files(ctx, directory, files.count, files.items);
}
