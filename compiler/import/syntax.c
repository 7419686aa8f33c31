#include "import/syntax.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Locations share their parts, so their full text can be exponentially longer than the file. */
enum { MAX_ORIGIN_TEXT = 2048 };

const Attr *opaque_attr(Context *ctx, const char *text)
{
    return attr_bytes(ctx, ATTR_OPAQUE, text, strlen(text));
}

const Type *opaque_type(Context *ctx, const char *text)
{
    return type_intern(ctx, &(Type){.kind = TYPE_OPAQUE, .text = text});
}

const Type *named_type(Context *ctx, const char *name, size_t length)
{
    const size_t sign = length > 2 && name[0] == 's' && name[1] == 'i';
    const Elem elem = elem_from_name(name + sign, length - sign);
    return elem ? type_scalar(ctx, elem) : opaque_type(ctx, intern_bytes(ctx, name, length));
}

void quant_set_full_range(UniformQuant *quant)
{
    quant->max = (int64_t)((UINT64_C(1) << (quant->bits - quant->is_signed)) - 1);
    quant->min = quant->is_signed ? -quant->max - 1 : 0;
}

static void append_scale(Text *text, double scale, int64_t zero_point)
{
    const size_t start = text->length;
    text_printf(text, "%.6e", scale);
    if (strtod(text_string(text) + start, NULL) != scale) {
        text->length = start;
        text_printf(text, "%#.17g", scale);
    }
    if (zero_point)
        text_printf(text, ":%" PRId64, zero_point);
}

const Type *quant_stored_type(Context *ctx, const UniformQuant *quant, Quant summary)
{
    const char *storage = format_string(ctx, "%s%d", quant->is_signed ? "i" : "ui", quant->bits);
    const Elem elem = elem_from_name(storage, strlen(storage));
    if (!elem)
        return opaque_type(ctx, summary.text);
    return type_intern(ctx, &(Type){.kind = TYPE_SCALAR, .elem = elem, .quant = &summary});
}

const Type *quant_element_type(Context *ctx, const UniformQuant *quant)
{
    const bool per_axis = quant->axis >= 0;
    UniformQuant full = *quant;
    quant_set_full_range(&full);
    Text text = {.ctx = ctx};
    text_printf(&text, "!quant.uniform<%c%d", quant->is_signed ? 'i' : 'u', quant->bits);
    if (quant->min != full.min || quant->max != full.max)
        text_printf(&text, "<%" PRId64 ":%" PRId64 ">", quant->min, quant->max);
    text_printf(&text, ":%s", quant->expressed_type);
    if (per_axis)
        text_printf(&text, ":%" PRId64, quant->axis);
    text_puts(&text, per_axis ? ", {" : ", ");
    for (int i = 0; i < quant->count; i++) {
        text_puts(&text, i ? "," : "");
        append_scale(&text, quant->scales[i], quant->zero_points[i]);
    }
    text_puts(&text, per_axis ? "}>" : ">");

    return quant_stored_type(ctx, quant,
                             (Quant){text_finish(&text), quant->scales[0], quant->zero_points[0],
                                     per_axis, quant->axis, quant->count, quant->scales,
                                     quant->zero_points});
}

static void append_string(Text *text, const char *string)
{
    text_putc(text, '"');
    text_escape(text, string, MAX_ORIGIN_TEXT);
    text_putc(text, '"');
}

static const Origin *finish_origin(Text *text, const char *layer)
{
    if (text->length > MAX_ORIGIN_TEXT) {
        text->length = 0;
        if (layer)
            append_string(text, layer);
        else
            text_puts(text, origin_unknown()->text);
    }
    Origin *origin = NEW(text->ctx, Origin);
    *origin = (Origin){.text = text_finish(text), .layer = layer};
    return origin;
}

const Attr *origin_attr(Context *ctx, const Origin *origin)
{
    return opaque_attr(ctx, format_string(ctx, "loc(%s)", origin->text));
}

const Origin *origin_unknown(void)
{
    static const Origin unknown = {.text = "unknown"};
    return &unknown;
}

const Origin *origin_file(Context *ctx, const char *file, const char *position)
{
    Text text = {.ctx = ctx};
    append_string(&text, file);
    text_puts(&text, position);
    return finish_origin(&text, NULL);
}

const Origin *origin_name(Context *ctx, const char *name, const Origin *child)
{
    Text text = {.ctx = ctx};
    append_string(&text, name);
    if (child && child != origin_unknown())
        text_printf(&text, "(%s)", child->text);
    return finish_origin(&text, *name ? name : NULL);
}

const Origin *origin_callsite(Context *ctx, const Origin *callee, const Origin *caller)
{
    Text text = {.ctx = ctx};
    text_printf(&text, "callsite(%s at %s)", callee->text, caller->text);
    return finish_origin(&text, callee->layer ? callee->layer : caller->layer);
}

/* TensorFlow fuses the op's type, written "Conv2D:", with the layer's name. */
static bool names_layer(const Origin *origin)
{
    return origin->layer && origin->layer[strlen(origin->layer) - 1] != ':';
}

const Origin *origin_fused(Context *ctx, const char *metadata, int count,
                           const Origin *const *parts)
{
    Text text = {.ctx = ctx};
    const char *layer = NULL;
    text_puts(&text, "fused");
    if (metadata) {
        text_putc(&text, '<');
        append_string(&text, metadata);
        text_putc(&text, '>');
    }
    text_putc(&text, '[');
    for (int i = 0; i < count; i++) {
        if (text.length <= MAX_ORIGIN_TEXT)
            text_printf(&text, "%s%s", i ? ", " : "", parts[i]->text);
        if (!layer && names_layer(parts[i]))
            layer = parts[i]->layer;
    }
    text_putc(&text, ']');
    return finish_origin(&text, layer);
}
