/* The parts of the upgrade. Each upgrade_*() is given an op that may be in any form, old or new,
 * inserts new ops before it, and returns whether the form was old. */
#ifndef TOSA2C_IMPORT_UPGRADE_STEPS_H
#define TOSA2C_IMPORT_UPGRADE_STEPS_H

#include "tosa/build.h"

/* attributes.c */

/* Gives the op's attributes the kinds that the op table states, where their meaning is clear.
 * True if one was a list in the syntax of LLVM 13 to 15. */
bool normalize_attrs(Context *ctx, Op *op);
/* MLIR ignores an attribute of another operator, such as a `dilation` on a pool. Our code that
 * serves several operators would obey it, so it is removed. */
void drop_stray_attrs(Context *ctx, Op *op);
bool rename_attr(Context *ctx, Op *op, const char *from, const char *to);

/* These remove an attribute that an old form must have. */
enum { ANY_LENGTH = -1 };
const Attr *take_attr(Context *ctx, Op *op, const char *name, AttrKind kind);
int64_t take_int(Context *ctx, Op *op, const char *name);
double take_float(Context *ctx, Op *op, const char *name);
const Attr *take_ints(Context *ctx, Op *op, const char *name, int length);

/* operands.c */
void append_shape(Context *ctx, Op *op, int64_t length, const int64_t *values);

/* The element type of a tensor that the op uses or makes; fatal if it has none that TOSA knows. */
Elem tensor_elem(Context *ctx, const Op *op, const Type *type);

bool upgrade_zero_points(Context *ctx, Op *op, int data_operands);
bool upgrade_rounding(Context *ctx, Op *op);
bool upgrade_rescale(Context *ctx, Op *op);
bool upgrade_mul(Context *ctx, Op *op);
bool upgrade_pad(Context *ctx, Op *op);
bool upgrade_shape_attr(Context *ctx, Op *op, const char *name);
bool upgrade_slice(Context *ctx, Op *op);
bool upgrade_transpose(Context *ctx, Op *op);

/* convolutions.c */
bool upgrade_convolution(Context *ctx, Op *op);
bool upgrade_transpose_conv2d(Context *ctx, Op *op);
bool upgrade_avg_pool2d(Context *ctx, Op *op);
void replace_fully_connected(Context *ctx, Op *op);

/* globals.c */
void upgrade_globals(Context *ctx, Op *module);

/* resize.c */
bool upgrade_resize(Context *ctx, Op *op);

#endif
