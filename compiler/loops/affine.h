/* Affine functions of a generic's axes, and the intervals that they span. */
#ifndef TOSA2C_LOOPS_AFFINE_H
#define TOSA2C_LOOPS_AFFINE_H

#include "ir/type.h"

enum { MAX_AXES = 20, NO_AXIS = -1 };

typedef uint32_t AxisSet;
#define AXIS_BIT(axis) ((AxisSet)1 << (axis))

static inline int count_axes(AxisSet axes)
{
    return __builtin_popcount(axes);
}

/* Both need a set that is not empty. */
static inline int first_axis(AxisSet axes)
{
    return __builtin_ctz(axes);
}

static inline int last_axis(AxisSet axes)
{
    return 31 - __builtin_clz(axes);
}

/* An interval that includes both its ends. */
typedef struct {
    int64_t low, high;
} Range;

/* constant + the sum of scale[a] * axis a. A zeroed one is 0. */
typedef struct {
    int64_t constant;
    int64_t scale[MAX_AXES];
} Affine;

Affine affine_constant(int64_t constant);
Affine affine_axis(int axis);
Affine affine_plus(Affine a, int64_t constant);
Affine affine_times(Affine a, int64_t factor);
Affine affine_add(Affine a, Affine b);
Affine affine_add_scaled(Affine a, Affine b, int64_t factor); /* a + b * factor */

/* Puts axes[a] in the place of each axis a. */
Affine affine_compose(const Affine *affine, const Affine *axes);

/* The place of an element in a row-major tensor, from an index for each dimension. */
Affine affine_offset(const Type *type, const Affine *index);

AxisSet affine_axes(const Affine *affine);
bool affine_equal(const Affine *a, const Affine *b);
Range affine_range(const Affine *affine, const Range *axes);
const Affine *affine_intern(Context *ctx, const Affine *affine);

static inline bool range_contains(Range outer, Range inner)
{
    return outer.low <= inner.low && inner.high <= outer.high;
}

static inline Range elem_range(Elem elem)
{
    return (Range){elem_min(elem), elem_max(elem)};
}

/* These saturate at the limits of int64_t. */
Range range_add(Range a, Range b);
Range range_mul(Range a, Range b);
Range range_union(Range a, Range b);

#endif
