/* Attributes whose spelling changed, but not their meaning:
 *
 *     pad = [0, 1], axis = 1 : i64, mode = "BILINEAR"
 *  => pad = array<i64: 0, 1>, axis = 1 : i32, mode = #tosa.resize_mode<BILINEAR> */
#include <inttypes.h>
#include <string.h>

#include "import/upgrade/steps.h"
#include "import/upgrade/upgrade.h"

static bool is_integer(const Attr *attr)
{
    return attr->kind == ATTR_SCALAR && !elem_is_float(attr->type->elem);
}

static bool fits(Elem elem, int64_t value)
{
    return value >= elem_min(elem) && value <= elem_max(elem);
}

const Attr *attr_as_ints(Context *ctx, const Attr *attr, Elem elem)
{
    if (attr->kind == ATTR_INTS && attr->type->elem == elem)
        return attr;
    if (attr->kind != ATTR_INTS && attr->kind != ATTR_ARRAY)
        return NULL;
    int64_t *ints = NEW_ARRAY(ctx, int64_t, attr->count);
    for (int64_t i = 0; i < attr->count; i++) {
        if (attr->kind == ATTR_ARRAY && !is_integer(attr->items[i]))
            return NULL;
        ints[i] = attr->kind == ATTR_ARRAY ? attr->items[i]->scalar.i : attr->ints[i];
        if (!fits(elem, ints[i]))
            return NULL;
    }
    return attr_ints(ctx, elem, attr->count, ints);
}

/* The attribute in today's spelling, or NULL to leave it as it is. */
static const Attr *normalized(Context *ctx, const AttrSpec *spec, const Attr *attr)
{
    switch (spec->kind) {
    case ATTR_INTS: return attr_as_ints(ctx, attr, spec->elem);
    case ATTR_SCALAR:
        if (spec->elem == ELEM_I32 && is_integer(attr) && attr->type->elem == ELEM_I64 &&
            fits(ELEM_I32, attr->scalar.i))
            return attr_int(ctx, ELEM_I32, attr->scalar.i);
        return NULL;
    case ATTR_ENUM:
        if (attr->kind == ATTR_STRING || (attr->kind == ATTR_ENUM && !*attr->dialect_name))
            return attr_enum(ctx, spec->enum_name, attr->string);
        return NULL;
    case ATTR_STRING: return attr->kind == ATTR_SYMBOL ? attr_string(ctx, attr->string) : NULL;
    default: return NULL;
    }
}

bool normalize_attrs(Context *ctx, Op *op)
{
    bool had_list = false;
    for (const AttrSpec *const *spec = tosa_ops[op->def->code].attrs; *spec; spec++) {
        const Attr *attr = op_attr(op, (*spec)->name);
        const Attr *current = attr ? normalized(ctx, *spec, attr) : NULL;
        if (current) {
            op_set_attr(ctx, op, (*spec)->name, current);
            had_list |= attr->kind == ATTR_ARRAY;
        }
    }
    return had_list;
}

static const AttrSpec *find_spec(TosaCode code, const char *name)
{
    for (const AttrSpec *const *spec = tosa_ops[code].attrs; *spec; spec++)
        if (strcmp((*spec)->name, name) == 0)
            return *spec;
    return NULL;
}

/* Whether an attribute of this name affects the result of some op. Strings and types, such as a
 * `name`, do not. */
static bool affects_some_op(const char *name)
{
    for (TosaCode code = TOSA_NONE + 1; code < TOSA_COUNT; code++) {
        const AttrSpec *spec = find_spec(code, name);
        if (spec)
            return spec->kind == ATTR_SCALAR || spec->kind == ATTR_INTS || spec->kind == ATTR_ENUM;
    }
    return false;
}

void drop_stray_attrs(Context *ctx, Op *op)
{
    for (int i = op->attrs.count - 1; i >= 0; i--) {
        const char *name = op->attrs.items[i].name;
        if (find_spec(tosa_code(op), name) || !affects_some_op(name))
            continue;
        diag_note(ctx, op->loc, "'%s' op takes no attribute '%s', so it is ignored", op->def->name,
                  name);
        op_remove_attr(op, name);
    }
}

bool rename_attr(Context *ctx, Op *op, const char *from, const char *to)
{
    const Attr *attr = op_attr(op, from);
    if (!attr || op_attr(op, to))
        return false;
    op_remove_attr(op, from);
    op_set_attr(ctx, op, to, attr);
    return true;
}

static const Attr *take(Context *ctx, Op *op, const char *name)
{
    const Attr *attr = op_attr(op, name);
    if (!attr)
        op_fatal(ctx, op, "is in a form from before TOSA 1.0, which needs the attribute '%s'",
                 name);
    op_remove_attr(op, name);
    return attr;
}

const Attr *take_attr(Context *ctx, Op *op, const char *name, AttrKind kind)
{
    const Attr *attr = take(ctx, op, name);
    if (attr->kind != kind)
        op_fatal(ctx, op, "attribute '%s' is of the wrong kind", name);
    return attr;
}

int64_t take_int(Context *ctx, Op *op, const char *name)
{
    const Attr *attr = take(ctx, op, name);
    if (!is_integer(attr))
        op_fatal(ctx, op, "attribute '%s' must be an integer", name);
    return attr->scalar.i;
}

double take_float(Context *ctx, Op *op, const char *name)
{
    const Attr *attr = take(ctx, op, name);
    if (attr->kind != ATTR_SCALAR || is_integer(attr))
        op_fatal(ctx, op, "attribute '%s' must be a floating-point number", name);
    return attr->scalar.f;
}

const Attr *take_ints(Context *ctx, Op *op, const char *name, int length)
{
    const Attr *ints = attr_as_ints(ctx, take(ctx, op, name), ELEM_I64);
    if (!ints)
        op_fatal(ctx, op, "attribute '%s' must be a list of integers", name);
    if (length != ANY_LENGTH && ints->count != length)
        op_fatal(ctx, op, "attribute '%s' must hold %d integers, not %" PRId64, name, length,
                 ints->count);
    return ints;
}
