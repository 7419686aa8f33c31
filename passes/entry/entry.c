#include "passes/entry/entry.h"

#include <string.h>

#include "ir/builtin.h"
#include "ir/print.h"
#include "support/spelling.h"
#include "support/text.h"

enum { LISTED_FUNCTIONS = 8, LONGEST_SHOWN_NAME = 80 };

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

/* Each function that has signatures, under the first of them. */
static EntryNames signatures(Context *ctx, const OpList *functions)
{
    EntryNames names = {0};
    for (int i = 0; i < functions->count; i++) {
        const Attr *own = op_attr(functions->items[i], EXPORTED_NAMES_ATTR);
        if (own && own->kind == ATTR_ARRAY && own->count && own->items[0]->kind == ATTR_STRING)
            VEC_PUSH(ctx, &names, own->items[0]->string);
    }
    return names;
}

static void add_name(Context *ctx, EntryNames *names, const char *name)
{
    for (int i = 0; i < names->count; i++)
        if (names->items[i] == name)
            return;
    VEC_PUSH(ctx, names, name);
}

EntryNames requested_entries(Context *ctx, const Op *module, const char *list)
{
    const OpList all = defined_functions(ctx, module, false);
    EntryNames names = {0};
    if (!list && !function_named(&all, "main"))
        names = signatures(ctx, &all);
    if (list && !function_named(&all, list))
        for (const char *at = list; *at; at += strcspn(at, ","), at += *at == ',')
            add_name(ctx, &names, intern_bytes(ctx, at, strcspn(at, ",")));
    if (names.count < 2) {
        const char *only = list && names.count ? names.items[0] : list;
        names.count = 0;
        VEC_PUSH(ctx, &names, only);
    }
    return names;
}

void require_inlined(Op *op, void *ctx)
{
    if (builtin_code(op) == BUILTIN_CALL)
        op_fatal(ctx, op, "cannot be inlined: '%s' is recursive or has no body",
                 op_string(op, "callee"));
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
    return name ? format_string(ctx, "argument %d (%s)", index, quoted_name(ctx, name))
                : format_string(ctx, "argument %d", index);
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
