#include "passes/frontend/ports.h"

/* A dictionary for each port, from the function's attribute `name`. Those it lacks are empty. */
static const Attr **port_dicts(Context *ctx, const Op *func, const char *name, int count)
{
    const Attr *old = op_attr(func, name);
    const Attr **dicts = NEW_ARRAY(ctx, const Attr *, count);
    for (int i = 0; i < count; i++) {
        const bool has_old =
            old && old->kind == ATTR_ARRAY && i < old->count && old->items[i]->kind == ATTR_DICT;
        dicts[i] = has_old ? old->items[i] : attr_dict(ctx, NULL, 0, NULL);
    }
    return dicts;
}

static const Attr *with_entry(Context *ctx, const Attr *dict, NamedAttr entry)
{
    VEC(NamedAttr) entries = {0};
    for (int i = 0; i < dict->count; i++)
        VEC_PUSH(ctx, &entries, dict->entries[i]);
    VEC_PUSH(ctx, &entries, entry);
    return attr_dict(ctx, NULL, entries.count, entries.items);
}

static const Attr *with_quantization(Context *ctx, const Attr *dict, const Quant *quant)
{
    if (!quant || quant->per_axis || dict_get(dict, "tosa2c.scale"))
        return dict;
    const Attr *scale = attr_scalar(ctx, ELEM_F64, (Scalar){.f = quant->scale});
    const Attr *zero_point = attr_int(ctx, ELEM_I64, quant->zero_point);
    dict = with_entry(ctx, dict, (NamedAttr){"tosa2c.scale", scale});
    return with_entry(ctx, dict, (NamedAttr){"tosa2c.zero_point", zero_point});
}

void describe_ports(Context *ctx, Op *func, const char *name, int count, const Quant *const *quants)
{
    const Attr **dicts = port_dicts(ctx, func, name, count);
    for (int i = 0; i < count; i++)
        dicts[i] = with_quantization(ctx, dicts[i], quants[i]);
    if (count)
        op_set_attr(ctx, func, name, attr_array(ctx, count, dicts));
}

void add_argument_attr(Context *ctx, Op *func, int index, NamedAttr attr)
{
    const int count = func->regions[0].arguments.count;
    const Attr **dicts = port_dicts(ctx, func, "arg_attrs", count);
    if (!dict_get(dicts[index], attr.name))
        dicts[index] = with_entry(ctx, dicts[index], attr);
    op_set_attr(ctx, func, "arg_attrs", attr_array(ctx, count, dicts));
}
