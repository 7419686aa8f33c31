/* The parts of the upgrade. */
#ifndef TOSA2C_IMPORT_UPGRADE_STEPS_H
#define TOSA2C_IMPORT_UPGRADE_STEPS_H

#include "tosa/build.h"

/* attributes.c */

/* Gives the op's attributes the kinds that the op table states, where their meaning is clear. */
void normalize_attrs(Context *ctx, Op *op);
void rename_attr(Context *ctx, Op *op, const char *from, const char *to);

/* These remove an attribute that an old form must have. A `length` of ANY_LENGTH allows any. */
enum { ANY_LENGTH = -1 };
const Attr *take_attr(Context *ctx, Op *op, const char *name, AttrKind kind);
int64_t take_int(Context *ctx, Op *op, const char *name);
double take_float(Context *ctx, Op *op, const char *name);
const Attr *take_ints(Context *ctx, Op *op, const char *name, int length);

#endif
