#include "loops/port_quant.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "support/diagnostic.h"

/* Gives the end of the item, or NULL if it is malformed. */
static const char *parse_item(Context *ctx, const char *text, PortQuant *quant)
{
    const size_t length = strcspn(text, "=");
    if (!length || !text[length])
        return NULL;
    char *end = NULL;
    quant->port = intern_bytes(ctx, text, length);
    quant->scale = strtod(text + length + 1, &end);
    if (*end != ',' || !(quant->scale >= FLT_MIN && quant->scale <= FLT_MAX))
        return NULL;
    const char *digits = end + 1;
    quant->zero_point = strtoll(digits, &end, 10);
    return end != digits && (!*end || *end == ',') ? end : NULL;
}

PortQuants parse_port_quants(Context *ctx, const char *text)
{
    PortQuants quants = {0};
    do {
        PortQuant quant = {0};
        const char *end = parse_item(ctx, text, &quant);
        if (!end)
            diag_fatal(ctx, NO_LOC,
                       "--quant takes an input or output, a positive scale and a zero point, as in "
                       "in0=0.5847,83, not '%s'",
                       text);
        VEC_PUSH(ctx, &quants, quant);
        text = end;
    } while (*text++);
    return quants;
}
