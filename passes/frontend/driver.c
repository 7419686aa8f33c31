#include "passes/frontend/driver.h"

#include <string.h>

#include "ir/builtin.h"
#include "passes/entry/shapes.h"

void replace_functions(Context *ctx, const OpList *functions, FunctionLowering *lower, void *user)
{
    const int errors_before = ctx->error_count;
    for (int i = 0; i < functions->count; i++) {
        if (op_string_is(functions->items[i], "sym_visibility", "private"))
            continue;
        bind_batches(ctx, functions->items[i]);
        if (ctx->error_count > errors_before)
            return;
        lower(user, functions->items[i]);
    }
    for (int i = 0; i < functions->count; i++)
        op_erase(functions->items[i]);
}

Op *begin_function_like(Context *ctx, Op *source)
{
    const Builder before = builder_before(ctx, source);
    Op *func = op_create(&before, source->def, 0, NULL, 0, NULL);
    op_copy_attrs(ctx, func, source);
    op_add_regions(ctx, func, 1);
    return func;
}

void end_function(const Builder *b, Op *func, int result_count, Value *const *results)
{
    op_create(b, &builtin_ops[BUILTIN_RETURN], result_count, results, 0, NULL);
    func_update_type(b->ctx, func);
}

char signature_letter(const char *letters, int index)
{
    const int count = (int)strcspn(letters, "*>");
    if (index < count)
        return letters[index];
    return letters[count] == '*' ? letters[count - 1] : '\0';
}
