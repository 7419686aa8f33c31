#include "passes/state/variables.h"

#include "ir/builtin.h"
#include "support/text.h"

Variables variables_of(Context *ctx, Op *module)
{
    return (Variables){ctx, module, module_symbols(ctx, module)};
}

Op *add_variable(Variables *variables, Loc loc, const char *stem, const Attr *initial)
{
    Context *ctx = variables->ctx;
    const char *name = intern(ctx, stem);
    for (int number = 2; map_get(&variables->symbols, name); number++)
        name = intern(ctx, format_string(ctx, "%s_%d", stem, number));
    Op *variable =
        declare_variable(&(Builder){.ctx = ctx, .loc = loc}, variables->module, name, initial);
    map_put(ctx, &variables->symbols, name, variable);
    return variable;
}
