#include <string.h>

#include "ir/builtin.h"
#include "ir/print.h"
#include "passes/entry/entry.h"
#include "passes/entry/ports.h"
#include "passes/entry/shapes.h"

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

/* Files give one name to extents that differ, so sharing comes last and overrules nothing. */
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
