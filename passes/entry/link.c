#include "passes/entry/link.h"

#include "ir/builtin.h"
#include "passes/entry/entry.h"
#include "support/text.h"

/* Smaller constants are not worth a layout that suits another entry point. */
enum { MIN_SHARED_BYTES = 256 };

typedef struct {
    Context *ctx;
    Op *module;
    Map symbols;
    Map first_readers; /* by the fingerprint of a constant */
    Op *func;          /* that is being added */
} Linker;

static void note_constant(Op *op, void *user)
{
    Linker *l = user;
    const Attr *constant = op->result_count == 1 ? value_constant(op_result(op)) : NULL;
    if (!constant || !constant->data || stored_bytes(constant) < MIN_SHARED_BYTES)
        return;
    const uint64_t fingerprint = dense_fingerprint(constant);
    const void *key = intern_bytes(l->ctx, &fingerprint, sizeof fingerprint);
    Op *first = map_get(&l->first_readers, key);
    if (!first) {
        map_put(l->ctx, &l->first_readers, key, l->func);
    } else if (first != l->func) {
        op_set_attr(l->ctx, first, SHARES_WEIGHTS_ATTR, attr_unit(l->ctx));
        op_set_attr(l->ctx, l->func, SHARES_WEIGHTS_ATTR, attr_unit(l->ctx));
    }
}

/* The name of the first attribute of `a` that `b` lacks, or in which it differs; or NULL. */
static const char *difference(const Op *a, const Op *b)
{
    for (int i = 0; i < a->attrs.count; i++) {
        const Attr *other = op_attr(b, a->attrs.items[i].name);
        if (!other || !attr_equal(a->attrs.items[i].value, other))
            return a->attrs.items[i].name;
    }
    return NULL;
}

static void require_same_variable(Context *ctx, const Op *first, const Op *op)
{
    const char *name = op_string(op, "sym_name");
    if (first->def != op->def || builtin_code(op) == BUILTIN_FUNC)
        diag_fatal(ctx, op->loc, "'%s' would name two things in one program; rename one", name);
    const char *differing = difference(first, op) ? difference(first, op) : difference(op, first);
    if (differing)
        diag_fatal(ctx, op->loc,
                   "entry points share the variable '%s', but disagree on its '%s'; make them "
                   "agree, or compile them apart",
                   name, differing);
}

static void add_symbol(Linker *l, Op *op)
{
    const char *name = op_string(op, "sym_name");
    const Op *first = name ? map_get(&l->symbols, name) : NULL;
    if (first) {
        require_same_variable(l->ctx, first, op);
        return;
    }
    if (name)
        map_put(l->ctx, &l->symbols, name, op);
    const Builder end = builder_at_end(l->ctx, &l->module->regions[0], op->loc);
    op_move(&end, op);
}

/* Takes over the attributes that say which TOSA the part is written in. */
static void add_module_attrs(const Linker *l, const Op *part)
{
    for (int i = 0; i < part->attrs.count; i++) {
        const NamedAttr *attr = &part->attrs.items[i];
        const Attr *known = op_attr(l->module, attr->name);
        if (!has_prefix(attr->name, "tosa."))
            continue;
        if (known && !attr_equal(known, attr->value))
            diag_fatal(l->ctx, part->loc, "the models disagree on '%s'; compile them apart",
                       attr->name);
        op_set_attr(l->ctx, l->module, attr->name, attr->value);
    }
}

static void add_part(Linker *l, const LinkPart *part)
{
    Context *ctx = l->ctx;
    l->func = entry_function(ctx, part->module, NULL);
    op_walk(l->func, require_inlined, ctx);
    op_set_attr(ctx, l->func, "sym_name", attr_string(ctx, part->name));
    op_remove_attr(l->func, EXPORTED_NAMES_ATTR);
    if (part->shapes_of)
        op_set_attr(ctx, l->func, SHAPES_OF_ATTR, attr_string(ctx, part->shapes_of));
    op_walk(l->func, note_constant, l);
    add_module_attrs(l, part->module);
    FOR_EACH_OP (op, &part->module->regions[0])
        if (op == l->func || builtin_code(op) != BUILTIN_FUNC)
            add_symbol(l, op);
}

Op *link_entries(Context *ctx, int count, const LinkPart *parts)
{
    Linker l = {ctx, .module = module_create(ctx, parts[0].module->loc)};
    for (int i = 0; i < count; i++)
        add_part(&l, &parts[i]);
    op_set_attr(ctx, l.module, CHOSEN_ENTRY_ATTR, attr_string(ctx, parts[0].name));
    map_clear(ctx, &l.symbols);
    map_clear(ctx, &l.first_readers);
    return l.module;
}
