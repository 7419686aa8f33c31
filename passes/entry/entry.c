#include "passes/entry/entry.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "ir/builtin.h"
#include "ir/print.h"
#include "support/spelling.h"
#include "support/text.h"

enum { LISTED_FUNCTIONS = 8 };

typedef VEC(Op *) Functions;

static Functions defined_functions(Context *ctx, const Op *module, bool only_public)
{
    Functions functions = {0};
    FOR_EACH_OP (op, &module->regions[0]) {
        const bool is_public =
            !op_attr(op, "sym_visibility") || op_string_is(op, "sym_visibility", "public");
        if (builtin_code(op) == BUILTIN_FUNC && op->region_count && op->regions[0].first &&
            (is_public || !only_public))
            VEC_PUSH(ctx, &functions, op);
    }
    return functions;
}

static bool is_exported_as(const Op *func, const char *name)
{
    const Attr *names = op_attr(func, EXPORTED_NAMES_ATTR);
    for (int i = 0; names && names->kind == ATTR_ARRAY && i < names->count; i++)
        if (names->items[i]->kind == ATTR_STRING && strcmp(names->items[i]->string, name) == 0)
            return true;
    return false;
}

static Op *function_named(const Functions *functions, const char *name)
{
    for (int i = 0; i < functions->count; i++)
        if (op_string_is(functions->items[i], "sym_name", name))
            return functions->items[i];
    for (int i = 0; i < functions->count; i++)
        if (is_exported_as(functions->items[i], name))
            return functions->items[i];
    return NULL;
}

static const char *list_names(Context *ctx, const Functions *functions)
{
    Text text = {.ctx = ctx};
    for (int i = 0; i < functions->count && i < LISTED_FUNCTIONS; i++)
        text_printf(&text, "%s%s", i ? ", " : "", op_string(functions->items[i], "sym_name"));
    if (functions->count > LISTED_FUNCTIONS)
        text_puts(&text, "...");
    return text_finish(&text);
}

static Op *named_entry(Context *ctx, const Op *module, const Functions *all, const char *name)
{
    Op *entry = function_named(all, name);
    if (!entry && *name == '@')
        entry = function_named(all, name + 1);
    if (entry)
        return entry;
    Suggestion suggestion = {.typed = name};
    for (int i = 0; i < all->count; i++)
        suggestion_offer(&suggestion, op_string(all->items[i], "sym_name"));
    diag_fatal(ctx, module->loc,
               "--entry: the model defines no function '%s'; did you mean '%s'? It has: %s", name,
               suggestion.nearest, list_names(ctx, all));
}

Op *entry_function(Context *ctx, const Op *module, const char *name)
{
    const Functions all = defined_functions(ctx, module, false);
    if (!all.count)
        diag_fatal(ctx, module->loc, "the model defines no function");
    if (name)
        return named_entry(ctx, module, &all, name);

    const Functions exported = defined_functions(ctx, module, true);
    const Functions *candidates = exported.count ? &exported : &all;
    Op *entry = candidates->count == 1 ? candidates->items[0] : function_named(candidates, "main");
    if (!entry)
        diag_fatal(ctx, module->loc,
                   "the model has %d functions and no 'main'; choose one with --entry: %s",
                   candidates->count, list_names(ctx, candidates));
    return entry;
}

/* What bufferize recorded. A model that was read in that state may have lost or changed it. */
static const Type *recorded_signature(Context *ctx, const Op *entry)
{
    const Attr *recorded = op_attr(entry, "signature");
    const Type *type = recorded && recorded->kind == ATTR_TYPE ? recorded->type : NULL;
    const Type *buffers = func_type(entry);
    bool matches = type && type->kind == TYPE_FUNCTION &&
                   type->input_count == op_int(entry, "input_count") &&
                   type->input_count + type->result_count == buffers->input_count;
    for (int i = 0; matches && i < buffers->input_count; i++) {
        const Type *tensor =
            i < type->input_count ? type->inputs[i] : type->results[i - type->input_count];
        matches = tensor->kind == TYPE_TENSOR && type_is_static(tensor) &&
                  type_bytes(tensor) == type_bytes(buffers->inputs[i]);
    }
    if (!matches)
        op_fatal(ctx, entry,
                 "needs a 'signature' that matches its buffers, as bufferize writes it");
    return type;
}

const Type *entry_signature(Context *ctx, const Op *entry)
{
    return op_attr(entry, "input_count") ? recorded_signature(ctx, entry) : func_type(entry);
}

const char *describe_argument(Context *ctx, const Op *func, int index)
{
    const char *name = func_argument_name(func, index);
    return name ? format_string(ctx, "argument %d ('%s')", index, name)
                : format_string(ctx, "argument %d", index);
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
        diag_error(ctx, func->loc, "%s is %s: give its extents with --shape %d=AxBx...", described,
                   shown, argument->index);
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

static bool parse_dims(const char *text, ShapeBinding *binding)
{
    for (char *end = NULL; *text; text = end + (*end == 'x' && end[1])) {
        if (!isdigit((unsigned char)*text) || binding->rank == MAX_RANK)
            return false;
        errno = 0;
        binding->dims[binding->rank++] = strtoll(text, &end, 10);
        if (errno)
            return false;
    }
    return true;
}

ShapeBindings parse_shape_bindings(Context *ctx, const char *text)
{
    ShapeBindings bindings = {0};
    do {
        const size_t length = strcspn(text, ",");
        const char *item = intern_bytes(ctx, text, length);
        const char *equals = strrchr(item, '=');
        ShapeBinding binding = {0};
        if (!equals || equals == item || !parse_dims(equals + 1, &binding))
            diag_fatal(ctx, NO_LOC,
                       "--shape takes an argument's index or name and its extents, as in "
                       "0=1x49x10x1, not '%s'",
                       item);
        binding.argument = intern_bytes(ctx, item, (size_t)(equals - item));
        VEC_PUSH(ctx, &bindings, binding);
        text += length;
    } while (*text++);
    return bindings;
}
