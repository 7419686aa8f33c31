/* Chooses the function to compile and makes the types of its arguments static. The other functions
 * become private, and those that it never reaches go. A linked module is left as it is.
 *
 *     func.func @main(%x: tensor<?x?x3xf32>)     bind-entry{shape=0=1x8x3}
 *     func.func @main(%x: tensor<1x8x3xf32>)
 */
#include "ir/builtin.h"
#include "passes/entry/cut.h"
#include "passes/entry/entry.h"
#include "passes/entry/shapes.h"
#include "passes/registry.h"

static void hide_other_functions(Context *ctx, const Op *module, Op *entry)
{
    FOR_EACH_OP (op, &module->regions[0])
        if (builtin_code(op) == BUILTIN_FUNC && op != entry)
            op_set_attr(ctx, op, "sym_visibility", attr_string(ctx, "private"));
    op_remove_attr(entry, "sym_visibility");
}

static void run(const PassRun *run)
{
    Context *ctx = run->ctx;
    if (is_linked(run->root))
        return;
    Op *entry = entry_function(ctx, run->root, pass_option(run, "entry"));
    if (pass_option(run, "stop-at"))
        cut_at(ctx, entry, pass_option(run, "stop-at"));
    if (pass_option(run, "shape"))
        bind_shapes(ctx, entry, pass_option(run, "shape"));
    bind_batches(ctx, entry);
    hide_other_functions(ctx, run->root, entry);
    symbol_dce_pass.run(&(PassRun){ctx, run->root, .pass = &symbol_dce_pass});
}

const Pass bind_entry_pass = {
    .name = "bind-entry",
    .summary = "Choose the function to compile, and make its arguments' shapes static",
    .anchor = ANCHOR_MODULE,
    .options =
        (const PassOption[]){
            {"entry", OPTION_WORD, "The function (default: main, or the only public one)", NULL},
            {"shape", OPTION_LIST, "Extents of arguments, as in 0=1x49x10x1", NULL},
            {"stop-at", OPTION_LIST, "The tensors that become its results", NULL},
            {0},
        },
    .run = run,
};
