/* The parts of the IR that hold MLIR's syntax as text: quantized types and locations. Text and
 * bytecode readers build them here, so that both give the same spelling. */
#ifndef TOSA2C_IMPORT_SYNTAX_H
#define TOSA2C_IMPORT_SYNTAX_H

#include "ir/attr.h"
#include "support/diagnostic.h"
#include "support/text.h"

/* An attribute or a type that tosa2c does not understand, and keeps as text. */
const Attr *opaque_attr(Context *ctx, const char *text);
const Type *opaque_type(Context *ctx, const char *text);

/* The scalar type with this name, or else an opaque one. */
const Type *named_type(Context *ctx, const char *name, size_t length);

typedef struct {
    bool is_signed;
    int bits; /* 1 to 63 */
    int64_t min, max;
    const char *expressed_type;
    int64_t axis; /* negative for one scale in all */
    int count;    /* at least 1 */
    const double *scales;
    const int64_t *zero_points;
} UniformQuant;

/* Sets `min` and `max` to the whole range of the storage type. */
void quant_set_full_range(UniformQuant *quant);
const Type *quant_element_type(Context *ctx, const UniformQuant *quant);

/* A quantized element type that is described by `summary`. Only the storage type of `quant` is
 * used. */
const Type *quant_stored_type(Context *ctx, const UniformQuant *quant, Quant summary);

const Attr *origin_attr(Context *ctx, const Origin *origin);
const Origin *origin_unknown(void);
const Origin *origin_file(Context *ctx, const char *file, const char *position /* ":1:2" */);
const Origin *origin_name(Context *ctx, const char *name, const Origin *child /* or NULL */);
const Origin *origin_callsite(Context *ctx, const Origin *callee, const Origin *caller);
const Origin *origin_fused(Context *ctx, const char *metadata /* a string, or NULL */, int count,
                           const Origin *const *parts);

#endif
