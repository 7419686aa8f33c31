/* Finds the results whose last bit may decide a whole number, as that of the quotient does in
 * uint8(x / greatest * 255). Those are worth an exact division. The search runs on the source
 * model's ops, since a result's users are not lowered yet. */
#ifndef TOSA2C_PASSES_FRONTEND_LATER_ROUNDING_H
#define TOSA2C_PASSES_FRONTEND_LATER_ROUNDING_H

#include "ir/op.h"

/* What an op does with a float that it is given. */
typedef enum {
    USE_OTHER,      /* it computes something in which a last bit does not show */
    USE_PASSES_ON,  /* plain arithmetic or movement */
    USE_NORMALIZES, /* the division of a layer norm */
    USE_ROUNDS      /* it rounds, compares or casts to integers, or its work is out of sight */
} FloatUse;

typedef FloatUse UserRole(const Op *user);

bool is_rounded_later(Context *ctx, const Value *result, UserRole *role_of);

#endif
