#include "emit/quantization.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

#include "emit/c_text.h"

/* A float holds every value of a type this narrow, and every half between them. */
enum { MAX_QUANTIZED_BITS = 16 };

static int find_port(const EntryPoint *entry, const char *name)
{
    for (int i = 0; i < entry->ports.count; i++) {
        const char *own = entry->ports.items[i].model_name;
        if (strcmp(name, entry->ports.items[i].place) == 0 || (own && strcmp(name, own) == 0))
            return i;
    }
    return -1;
}

static void require_port(const Interface *interface, const char *name)
{
    for (int i = 0; i < interface->entries.count; i++)
        if (find_port(&interface->entries.items[i], name) >= 0)
            return;
    diag_fatal(interface->ctx, NO_LOC,
               "--quant: the model has no input or output '%s'; they are named in0, in1... and "
               "out0, out1...",
               name);
}

static bool can_hold(Elem elem, const PortQuant *quant)
{
    return !elem_is_float(elem) && elem != ELEM_I1 && elem_bits(elem) <= MAX_QUANTIZED_BITS &&
           quant->zero_point >= elem_min(elem) && quant->zero_point <= elem_max(elem) &&
           quant->scale >= FLT_MIN && quant->scale <= FLT_MAX;
}

static const char quantize_comment[] =
    "\n/* Rounds halves away from zero and saturates; NaN gives the least value. */\n";

/* " + KWS_IN0_ZERO_POINT", or nothing for 0. */
static const char *zero_point_term(Context *ctx, char sign, const Port *port,
                                   const PortQuant *quant)
{
    return quant->zero_point ? format_string(ctx, " %c %s_ZERO_POINT", sign, port->macro) : "";
}

static void print_port(Text *out, const EntryPoint *entry, int index, const PortQuant *quant)
{
    const Port *port = &entry->ports.items[index];
    const Elem elem = port->type->elem;
    const char *type = c_storage_type(elem);
    const char *macro = port->macro;
    const char *stem = format_string(out->ctx, "%s_%s", entry->prefix, port->place);
    text_printf(out, "\n#define %s_SCALE %.8ef\n#define %s_ZERO_POINT (%" PRId64 ")\n", macro,
                (double)(float)quant->scale, macro, quant->zero_point);
    text_puts(out, quantize_comment);
    c_line(out, 0, "TOSA_INLINE %s %s_quantize(float real)\n{", type, stem);
    c_line(out, 1,
           "const int32_t value = tosa_quantize(real, %s_SCALE, %" PRId64 ", %" PRId64 ")%s;",
           macro, elem_min(elem) - quant->zero_point, elem_max(elem) - quant->zero_point,
           zero_point_term(out->ctx, '+', port, quant));
    c_line(out, 1, "return (%s)value;\n}\n", type);
    c_line(out, 0, "TOSA_INLINE float %s_dequantize(%s value)\n{", stem, type);
    c_line(out, 1, "return tosa_dequantize((int32_t)value%s, %s_SCALE);\n}",
           zero_point_term(out->ctx, '-', port, quant), macro);
}

static void declare_updatable_port(Text *out, const EntryPoint *entry, int index)
{
    const Port *port = &entry->ports.items[index];
    const Elem elem = port->type->elem;
    const char *type = c_storage_type(elem);
    const char *stem = format_string(out->ctx, "%s_%s", entry->prefix, port->place);
    c_line(out, 0, "\nfloat %s_scale(const void *weights);", stem);
    c_line(out, 0, "int32_t %s_zero_point(const void *weights);", stem);
    text_puts(out, quantize_comment);
    c_line(out, 0, "TOSA_INLINE %s %s_quantize(const void *weights, float real)\n{", type, stem);
    c_line(out, 1, "const int32_t zero = %s_zero_point(weights);", stem);
    c_line(out, 1,
           "const int32_t value = tosa_quantize(real, %s_scale(weights), %s, %" PRId64
           " - zero) + zero;",
           stem,
           elem_min(elem) ? format_string(out->ctx, "%" PRId64 " - zero", elem_min(elem)) : "-zero",
           elem_max(elem));
    c_line(out, 1, "return (%s)value;\n}\n", type);
    c_line(out, 0, "TOSA_INLINE float %s_dequantize(const void *weights, %s value)\n{", stem, type);
    c_line(out, 1,
           "return tosa_dequantize((int32_t)value - %s_zero_point(weights), %s_scale(weights));\n}",
           stem, stem);
}

static bool is_scalar(const Attr *attr, Elem elem)
{
    return attr->kind == ATTR_SCALAR && attr->type->elem == elem;
}

/* From the attributes that a .tflite gives the port, else from its type; else the scale is 0. */
static PortQuant model_quant(const EntryPoint *entry, int index)
{
    const Attr *dicts = op_attr(entry->funcs[0], "arg_attrs");
    const Attr *scale = dicts ? dict_get(dicts->items[index], "tosa2c.scale") : NULL;
    const Attr *zero_point = dicts ? dict_get(dicts->items[index], "tosa2c.zero_point") : NULL;
    if (scale && zero_point && is_scalar(scale, ELEM_F64) && is_scalar(zero_point, ELEM_I64))
        return (PortQuant){NULL, scale->scalar.f, zero_point->scalar.i};
    const Quant *quant = entry->ports.items[index].type->quant;
    return quant && !quant->per_axis ? (PortQuant){NULL, quant->scale, quant->zero_point}
                                     : (PortQuant){0};
}

const PortQuant *port_quants(const EntryPoint *entry)
{
    Context *ctx = entry->interface->ctx;
    PortQuant *known = NEW_ARRAY(ctx, PortQuant, entry->ports.count);
    for (int i = 0; i < entry->ports.count; i++) {
        const PortQuant own = model_quant(entry, i);
        known[i] = can_hold(entry->ports.items[i].type->elem, &own) ? own : (PortQuant){0};
    }
    const char *text = entry->interface->options->quant;
    const PortQuants given = text ? parse_port_quants(ctx, text) : (PortQuants){0};
    for (int i = 0; i < given.count; i++) {
        const PortQuant *quant = &given.items[i];
        const int index = find_port(entry, quant->port);
        if (index < 0) {
            require_port(entry->interface, quant->port);
            continue;
        }
        const Elem elem = entry->ports.items[index].type->elem;
        if (!can_hold(elem, quant))
            diag_fatal(ctx, NO_LOC,
                       "--quant: %s is %s, but must be an integer of at most %d bits that holds "
                       "the zero point %" PRId64,
                       quant->port, elem_name(elem), MAX_QUANTIZED_BITS, quant->zero_point);
        known[index] = *quant;
    }
    return known;
}

bool has_quantized_ports(const Interface *interface)
{
    bool has = false;
    for (int e = 0; e < interface->entries.count; e++) {
        const PortQuant *known = port_quants(&interface->entries.items[e]);
        for (int i = 0; i < interface->entries.items[e].ports.count; i++)
            has |= known[i].scale > 0;
    }
    return has;
}

void print_quantization(Text *out, const EntryPoint *entry)
{
    const PortQuant *known = port_quants(entry);
    for (int i = 0; i < entry->ports.count; i++)
        if (known[i].scale > 0 && !entry->interface->options->updatable_weights)
            print_port(out, entry, i, &known[i]);
}

void declare_quantization(Text *out, const EntryPoint *entry)
{
    const PortQuant *known = port_quants(entry);
    for (int i = 0; i < entry->ports.count; i++)
        if (known[i].scale > 0 && entry->interface->options->updatable_weights)
            declare_updatable_port(out, entry, i);
}

void define_quantization(Text *out, const EntryPoint *entry, Weights *weights)
{
    const PortQuant *known = port_quants(entry);
    for (int i = 0; i < entry->ports.count; i++) {
        if (known[i].scale == 0 || !entry->interface->options->updatable_weights)
            continue;
        const char *place = entry->ports.items[i].place;
        text_printf(out, "float %s_%s_scale(const void *weights)\n{\n    return %s;\n}\n\n",
                    entry->prefix, place,
                    weights_number(weights, ELEM_F32, (Scalar){.f = known[i].scale}));
        text_printf(out, "int32_t %s_%s_zero_point(const void *weights)\n{\n    return %s;\n}\n\n",
                    entry->prefix, place,
                    weights_number(weights, ELEM_I32, (Scalar){.i = known[i].zero_point}));
    }
}
