#include "loops/affine.h"

#include <string.h>

#include "support/containers.h"
#include "support/integer.h"

Affine affine_constant(int64_t constant)
{
    return (Affine){.constant = constant};
}

Affine affine_axis(int axis)
{
    Affine affine = {0};
    affine.scale[axis] = 1;
    return affine;
}

Affine affine_plus(Affine a, int64_t constant)
{
    a.constant = saturating_add(a.constant, constant);
    return a;
}

static void accumulate(Affine *sum, const Affine *term, int64_t factor)
{
    sum->constant = saturating_add(sum->constant, saturating_mul(term->constant, factor));
    for (int a = 0; a < MAX_AXES; a++)
        if (term->scale[a])
            sum->scale[a] = saturating_add(sum->scale[a], saturating_mul(term->scale[a], factor));
}

Affine affine_add_scaled(Affine a, Affine b, int64_t factor)
{
    accumulate(&a, &b, factor);
    return a;
}

Affine affine_times(Affine a, int64_t factor)
{
    return affine_add_scaled((Affine){0}, a, factor);
}

Affine affine_add(Affine a, Affine b)
{
    return affine_add_scaled(a, b, 1);
}

Affine affine_compose(const Affine *affine, const Affine *axes)
{
    Affine composed = affine_constant(affine->constant);
    for (int a = 0; a < MAX_AXES; a++)
        if (affine->scale[a])
            accumulate(&composed, &axes[a], affine->scale[a]);
    return composed;
}

Affine affine_offset(const Type *type, const Affine *index)
{
    Affine offset = {0};
    int64_t stride = 1;
    for (int d = type->rank - 1; d >= 0; d--) {
        accumulate(&offset, &index[d], stride);
        stride = saturating_mul(stride, type->dims[d]);
    }
    return offset;
}

AxisSet affine_axes(const Affine *affine)
{
    AxisSet axes = 0;
    for (int a = 0; a < MAX_AXES; a++)
        if (affine->scale[a])
            axes |= AXIS_BIT(a);
    return axes;
}

bool affine_equal(const Affine *a, const Affine *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

Range affine_range(const Affine *affine, const Range *axes)
{
    Range range = {affine->constant, affine->constant};
    for (int a = 0; a < MAX_AXES; a++)
        if (affine->scale[a])
            range =
                range_add(range, range_mul(axes[a], (Range){affine->scale[a], affine->scale[a]}));
    return range;
}

const Affine *affine_intern(Context *ctx, const Affine *affine)
{
    return intern_bytes(ctx, affine, sizeof *affine);
}

Range range_add(Range a, Range b)
{
    return (Range){saturating_add(a.low, b.low), saturating_add(a.high, b.high)};
}

static Range range_scaled(Range a, int64_t factor)
{
    const int64_t one = saturating_mul(a.low, factor);
    const int64_t other = saturating_mul(a.high, factor);
    return (Range){min64(one, other), max64(one, other)};
}

Range range_mul(Range a, Range b)
{
    return range_union(range_scaled(a, b.low), range_scaled(a, b.high));
}

Range range_union(Range a, Range b)
{
    return (Range){min64(a.low, b.low), max64(a.high, b.high)};
}
