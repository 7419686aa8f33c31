#include "import/reader.h"

#include <inttypes.h>
#include <string.h>

#include "import/upgrade/upgrade.h"
#include "ir/builtin.h"
#include "ir/complete.h"
#include "loops/ops.h"
#include "support/integer.h"
#include "tosa/ops.h"

enum { MAX_EXPANSION_FACTOR = 1000 };

static void define_op(Reader *reader, const char *name, const OpDef *def)
{
    map_put(reader->ctx, &reader->op_defs, intern(reader->ctx, name), def);
}

void reader_allow_for(Reader *reader, const Source *source)
{
    reader->expansion_left += (int64_t)source->length * MAX_EXPANSION_FACTOR;
}

Reader reader_create(Context *ctx, Source *source)
{
    static const struct {
        const char *name;
        BuiltinCode code;
    } other_names[] = {
        {"module", BUILTIN_MODULE},         {"func", BUILTIN_FUNC},
        {"builtin.func", BUILTIN_FUNC},     {"return", BUILTIN_RETURN},
        {"std.return", BUILTIN_RETURN},     {"call", BUILTIN_CALL},
        {"std.call", BUILTIN_CALL},         {"constant", BUILTIN_CONSTANT},
        {"std.constant", BUILTIN_CONSTANT},
    };
    Reader reader = {.ctx = ctx, .source = source};
    reader_allow_for(&reader, source);
    for (int i = 0; i < COUNT_OF(other_names); i++)
        define_op(&reader, other_names[i].name, &builtin_ops[other_names[i].code]);
    for (int code = BUILTIN_NONE + 1; code < BUILTIN_COUNT; code++)
        define_op(&reader, builtin_ops[code].name, &builtin_ops[code]);
    for (int code = TOSA_NONE + 1; code < TOSA_COUNT; code++)
        define_op(&reader, tosa_ops[code].def.name, &tosa_ops[code].def);
    for (int code = LOOP_NONE + 1; code < LOOP_COUNT; code++)
        define_op(&reader, loop_ops[code].name, &loop_ops[code]);
    for (const OpDef *def = retired_ops; def->name; def++)
        define_op(&reader, def->name, def);
    for (int i = 0; i < GLOBAL_OP_COUNT; i++)
        define_op(&reader, global_ops[i].name, &global_ops[i]);
    return reader;
}

const OpDef *reader_op_def(const Reader *reader, const char *name)
{
    return map_get(&reader->op_defs, name);
}

static void reach_depth(Reader *reader, Loc loc, int depth)
{
    if (depth > MAX_NESTING)
        diag_fatal(reader->ctx, loc, "nesting is deeper than the limit of %d levels", MAX_NESTING);
    if (depth > reader->deepest)
        reader->deepest = depth;
}

void reader_enter(Reader *reader, Loc loc)
{
    reach_depth(reader, loc, ++reader->depth);
}

void reader_leave(Reader *reader)
{
    reader->depth--;
}

void reader_count_op(Reader *reader, Loc loc)
{
    if (++reader->op_count > MAX_OPS)
        diag_fatal(reader->ctx, loc, "the model has more ops than the limit of %d", MAX_OPS);
}

void reader_expand(Reader *reader, Loc loc, Expansion expansion)
{
    reach_depth(reader, loc, reader->depth + expansion.depth);
    reader->expansion_left -= expansion.bytes;
    if (reader->expansion_left < 0)
        diag_fatal(reader->ctx, loc,
                   "shared attributes and types expand past the limit of %d times the file's size",
                   MAX_EXPANSION_FACTOR);
}

Expansion expansion_begin(Reader *reader)
{
    const Expansion begun = {reader->deepest, reader->expansion_left};
    reader->deepest = reader->depth;
    return begun;
}

Expansion expansion_end(Reader *reader, Expansion begun, size_t bytes)
{
    const Expansion cost = {reader->deepest - reader->depth,
                            begun.bytes - reader->expansion_left + (int64_t)bytes};
    reader->deepest = begun.depth;
    reader->expansion_left = begun.bytes;
    return cost;
}

const Type *reader_shaped_type(const Reader *reader, Loc loc, TypeKind kind, const Type *element,
                               int64_t rank, const int64_t *dims)
{
    Context *ctx = reader->ctx;
    if (rank > MAX_RANK)
        diag_fatal(ctx, loc, "rank %" PRId64 " is above the limit of %d", rank, MAX_RANK);
    if (element->kind != TYPE_SCALAR && element->kind != TYPE_OPAQUE)
        diag_fatal(ctx, loc, "a tensor's elements must be scalars");
    int64_t bytes = elem_bytes(element->elem);
    for (int d = 0; d < rank; d++) {
        if (dims[d] < 0 && dims[d] != DYNAMIC)
            diag_fatal(ctx, loc, "dimension %d has the negative size %" PRId64, d, dims[d]);
        bytes = saturating_mul(bytes, max64(dims[d], 1));
    }
    if (bytes == INT64_MAX)
        diag_fatal(ctx, loc, "the tensor's size is above the limit of 2^63 - 2 bytes");
    Type type = *element;
    type.kind = kind;
    type.rank = (int)rank;
    type.dims = dims;
    return type_intern(ctx, &type);
}

const Attr *reader_dict(const Reader *reader, Loc loc, const char *dialect_name, int count,
                        const NamedAttr *entries)
{
    const Attr *dict = attr_dict(reader->ctx, dialect_name, count, entries);
    for (int i = 1; i < count; i++)
        if (strcmp(dict->entries[i - 1].name, dict->entries[i].name) == 0)
            diag_fatal(reader->ctx, loc, "attribute %s is given twice",
                       quoted_name(reader->ctx, dict->entries[i].name));
    return dict;
}

void reader_set_attrs(const Reader *reader, Op *op, int count, const NamedAttr *entries)
{
    if (!count)
        return;
    const Attr *dict = reader_dict(reader, op->loc, NULL, count, entries);
    for (int i = 0; i < count; i++)
        op_set_attr(reader->ctx, op, dict->entries[i].name, dict->entries[i].value);
}

Op *reader_add_function(Reader *reader, Op *module, Loc loc, const char *name)
{
    Context *ctx = reader->ctx;
    const Builder b = builder_at_end(ctx, &module->regions[0], loc);
    reader_count_op(reader, loc);
    Op *func = op_create(&b, &builtin_ops[BUILTIN_FUNC], 0, NULL, 0, NULL);
    op_add_regions(ctx, func, 1);
    op_set_attr(ctx, func, "sym_name", attr_string(ctx, name));
    return func;
}

const Attr *port_named(Context *ctx, const char *name)
{
    return attr_dict(ctx, NULL, 1, &(NamedAttr){PORT_NAME_ATTR, attr_string(ctx, name)});
}

bool is_tosa_name(const char *name)
{
    return has_prefix(name, "tosa.");
}

void refuse_block_scaling(Context *ctx, Loc loc, const char *name)
{
    diag_fatal(ctx, loc,
               "%s belongs to the block scaling (MX formats) of the TOSA 1.1 draft, which tosa2c "
               "does not compile; export the model without block-scaled types",
               quoted_name(ctx, name));
}

void refuse_unknown_ops(Context *ctx, Loc loc, int count, const char *const *names)
{
    if (is_tosa_name(names[0]) && strstr(names[0], "_block_scaled"))
        refuse_block_scaling(ctx, loc, names[0]);
    if (is_tosa_name(names[0]))
        diag_fatal(ctx, loc,
                   "%s is not an op of TOSA 1.0, of the 1.1 draft or of an earlier version",
                   quoted_name(ctx, names[0]));
    VEC(const char *) foreign = {0};
    for (int i = 0; i < count; i++)
        if (!is_tosa_name(names[i]))
            VEC_PUSH(ctx, &foreign, names[i]);
    refuse_foreign_ops(ctx, loc, foreign.count, foreign.items);
}

Op *reader_top_module(Op *implicit)
{
    Op *only = implicit->regions[0].first;
    if (builtin_code(only) != BUILTIN_MODULE || only->next || only->region_count != 1)
        return implicit;
    op_move(&(Builder){0}, only);
    return only;
}
