#include "passes/frontend/ports.h"

static const Attr *with_quantization(Context *ctx, const Attr *dict, const Quant *quant)
{
    VEC(NamedAttr) entries = {0};
    for (int i = 0; dict && dict->kind == ATTR_DICT && i < dict->count; i++)
        VEC_PUSH(ctx, &entries, dict->entries[i]);
    if (quant && !quant->per_axis && !dict_get(dict, "tosa2c.scale")) {
        const Attr *scale = attr_scalar(ctx, ELEM_F64, (Scalar){.f = quant->scale});
        VEC_PUSH(ctx, &entries, (NamedAttr){"tosa2c.scale", scale});
        VEC_PUSH(ctx, &entries,
                 (NamedAttr){"tosa2c.zero_point", attr_int(ctx, ELEM_I64, quant->zero_point)});
    }
    return attr_dict(ctx, NULL, entries.count, entries.items);
}

void describe_ports(Context *ctx, Op *func, const char *name, int count, const Quant *const *quants)
{
    const Attr *old = op_attr(func, name);
    const Attr **dicts = NEW_ARRAY(ctx, const Attr *, count);
    for (int i = 0; i < count; i++) {
        const bool has_old = old && old->kind == ATTR_ARRAY && i < old->count;
        dicts[i] = with_quantization(ctx, has_old ? old->items[i] : NULL, quants[i]);
    }
    if (count)
        op_set_attr(ctx, func, name, attr_array(ctx, count, dicts));
}
