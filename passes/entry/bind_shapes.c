/* Makes the shapes of a function's arguments static. */
#include <string.h>

#include "ir/builtin.h"
#include "ir/print.h"
#include "passes/entry/entry.h"
#include "passes/entry/ports.h"
#include "passes/entry/shapes.h"
#include "support/text.h"

enum { LONGEST_SHOWN_NAME = 80 };

static void bind_argument(Context *ctx, Op *func, int index, int rank, const int64_t *dims)
{
    Value *argument = func->regions[0].arguments.items[index];
    const Type *bound = type_with_dims(ctx, argument->type, rank, dims);
    if (argument->type->kind != TYPE_TENSOR || !type_dims_compatible(argument->type, bound))
        diag_fatal(ctx, func->loc, "--shape: %s is %s, which cannot become %s",
                   describe_argument(ctx, func, index), type_string(ctx, argument->type),
                   type_string(ctx, bound));
    argument->type = bound;
}

/* Gives whether any argument has an extent of that name. */
static bool bind_extents(Context *ctx, Op *func, const char *name, int64_t extent, bool only_open)
{
    bool is_known = false;
    for (int i = 0; i < func->regions[0].arguments.count; i++) {
        const Value *argument = func->regions[0].arguments.items[i];
        for (int axis = 0; axis < argument->type->rank; axis++) {
            const char *own = func_extent_name(func, i, axis);
            if (!own || strcmp(own, name) != 0 ||
                (only_open && argument->type->dims[axis] != DYNAMIC))
                continue;
            int64_t *dims = COPY_ARRAY(ctx, int64_t, argument->type->dims, argument->type->rank);
            dims[axis] = extent;
            bind_argument(ctx, func, i, argument->type->rank, dims);
            is_known = true;
        }
    }
    return is_known;
}

static void share_extents(Context *ctx, Op *func, int index)
{
    const Type *type = func->regions[0].arguments.items[index]->type;
    for (int axis = 0; axis < type->rank; axis++)
        if (func_extent_name(func, index, axis))
            bind_extents(ctx, func, func_extent_name(func, index, axis), type->dims[axis], true);
}

/* Real files give one name to extents that differ. So a bound argument shares its named extents
 * only at the end, and only with those that are still open. */
void bind_shapes(Context *ctx, Op *func, const char *text)
{
    const ShapeBindings bindings = parse_shape_bindings(ctx, text);
    VEC(int) bound = {0};
    for (const ShapeBinding *given = bindings.items; given < bindings.items + bindings.count;
         given++) {
        const int index = port_index(func, ARGUMENTS, given->argument);
        if (index != NO_PORT) {
            bind_argument(ctx, func, index, given->rank, given->dims);
            VEC_PUSH(ctx, &bound, index);
        } else if (given->rank != 1 ||
                   !bind_extents(ctx, func, given->argument, given->dims[0], false)) {
            refuse_port(ctx, func, ARGUMENTS, "shape", given->argument);
        }
    }
    for (int i = 0; i < bound.count; i++)
        share_extents(ctx, func, bound.items[i]);
}

/* As ", or with --shape height=N,width=N"; empty unless each open extent has a name. */
static const char *advice_by_names(Context *ctx, const Op *func, const Value *argument)
{
    Text names = {.ctx = ctx};
    for (int axis = 0; axis < argument->type->rank; axis++) {
        const char *name = func_extent_name(func, argument->index, axis);
        if (argument->type->dims[axis] != DYNAMIC)
            continue;
        if (!name)
            return "";
        text_puts(&names, names.length ? "," : "");
        text_escape(&names, name, LONGEST_SHOWN_NAME);
        text_puts(&names, "=N");
    }
    return names.length
               ? format_string(ctx, ", or with --shape %s", shell_word(ctx, text_finish(&names)))
               : "";
}

static void bind_batch(Context *ctx, Op *func, Value *argument)
{
    const Type *type = argument->type;
    const char *described = describe_argument(ctx, func, argument->index);
    const char *shown =
        type_string(ctx, type->quant ? type_with_elem(ctx, type, type->elem) : type);
    if (type->rank > 0 && type->dims[0] == DYNAMIC) {
        int64_t *dims = COPY_ARRAY(ctx, int64_t, type->dims, type->rank);
        dims[0] = 1;
        argument->type = type_with_dims(ctx, type, type->rank, dims);
    }
    if (type_is_static(argument->type))
        diag_note(ctx, NO_LOC, "%s is %s: compiling for a batch of 1; --shape sets another",
                  described, shown);
    else
        diag_error(ctx, func->loc, "%s is %s: give its extents with --shape %d=AxBx...%s",
                   described, shown, argument->index, advice_by_names(ctx, func, argument));
}

void bind_batches(Context *ctx, Op *func)
{
    const Block *body = &func->regions[0];
    for (int i = 0; i < body->arguments.count; i++) {
        Value *argument = body->arguments.items[i];
        if (argument->type->kind == TYPE_TENSOR && !type_is_static(argument->type))
            bind_batch(ctx, func, argument);
    }
    func_update_type(ctx, func);
}
