#include "passes/entry/entry.h"

#include <string.h>

#include "ir/builtin.h"
#include "support/spelling.h"
#include "support/text.h"

enum { LISTED_FUNCTIONS = 8 };

static OpList defined_functions(Context *ctx, const Op *module, bool only_public)
{
    OpList functions = {0};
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

static Op *function_named(const OpList *functions, const char *name)
{
    for (int i = 0; i < functions->count; i++)
        if (op_string_is(functions->items[i], "sym_name", name))
            return functions->items[i];
    for (int i = 0; i < functions->count; i++)
        if (is_exported_as(functions->items[i], name))
            return functions->items[i];
    return NULL;
}

static const char *list_names(Context *ctx, const OpList *functions)
{
    Text text = {.ctx = ctx};
    for (int i = 0; i < functions->count && i < LISTED_FUNCTIONS; i++)
        text_printf(&text, "%s%s", i ? ", " : "", op_string(functions->items[i], "sym_name"));
    if (functions->count > LISTED_FUNCTIONS)
        text_puts(&text, "...");
    return text_finish(&text);
}

static Op *named_entry(Context *ctx, const Op *module, const OpList *all, const char *name)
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
    const OpList all = defined_functions(ctx, module, false);
    if (!all.count)
        diag_fatal(ctx, module->loc, "the model defines no function");
    name = name ? name : op_string(module, CHOSEN_ENTRY_ATTR);
    if (name)
        return named_entry(ctx, module, &all, name);

    const OpList exported = defined_functions(ctx, module, true);
    const OpList *candidates = exported.count ? &exported : &all;
    Op *entry = candidates->count == 1 ? candidates->items[0] : function_named(candidates, "main");
    if (!entry)
        diag_fatal(ctx, module->loc,
                   "the model has %d functions and no 'main'; choose one with --entry: %s",
                   candidates->count, list_names(ctx, candidates));
    return entry;
}

OpList entry_points(Context *ctx, const Op *module)
{
    return defined_functions(ctx, module, false);
}

const char *list_entry_points(Context *ctx, const Op *module)
{
    const OpList entries = entry_points(ctx, module);
    return list_names(ctx, &entries);
}

/* The first signature name of each function that has any. */
static Words signatures(Context *ctx, const OpList *functions)
{
    Words names = {0};
    for (int i = 0; i < functions->count; i++) {
        const Attr *own = op_attr(functions->items[i], EXPORTED_NAMES_ATTR);
        if (own && own->kind == ATTR_ARRAY && own->count && own->items[0]->kind == ATTR_STRING)
            VEC_PUSH(ctx, &names, own->items[0]->string);
    }
    return names;
}

static Words without_repeats(Context *ctx, Words all)
{
    Words names = {0};
    for (int i = 0; i < all.count; i++) {
        int earlier = 0;
        while (all.items[earlier] != all.items[i])
            earlier++;
        if (earlier == i)
            VEC_PUSH(ctx, &names, all.items[i]);
    }
    return names;
}

Words requested_entries(Context *ctx, const Op *module, const char *list)
{
    const OpList all = defined_functions(ctx, module, false);
    /* A function's own name may hold a comma. */
    if (list && !function_named(&all, list))
        return without_repeats(ctx, split_at_commas(ctx, list));
    Words names = list || function_named(&all, "main") ? (Words){0} : signatures(ctx, &all);
    if (names.count < 2) {
        names.count = 0;
        VEC_PUSH(ctx, &names, list);
    }
    return names;
}

void require_inlined(Op *op, void *ctx)
{
    if (builtin_code(op) == BUILTIN_CALL)
        op_fatal(ctx, op, "cannot be inlined: '%s' is recursive or has no body",
                 op_string(op, "callee"));
}

/* The signature that bufferize recorded. It is checked, since a file of loop IR may have lost or
 * changed it. */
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
    return name ? format_string(ctx, "argument %d (%s)", index, quoted_name(ctx, name))
                : format_string(ctx, "argument %d", index);
}
