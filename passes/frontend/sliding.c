#include "passes/frontend/sliding.h"

#include <inttypes.h>

#include "passes/frontend/layout.h"
#include "support/integer.h"

void pad_to_same(const Builder *b, Sliding *window, const int64_t *extents)
{
    for (int a = 0; a < window->axes; a++) {
        const int64_t stride = window->stride[a];
        if (stride < 1)
            build_fail(b, "it has the stride %" PRId64, stride);
        const int64_t span = window_span(window, a);
        const int64_t total =
            max64((ceil_div(extents[a], stride) - 1) * stride + span - extents[a], 0);
        window->pad[2 * a] = total / 2;
        window->pad[2 * a + 1] = total - total / 2;
    }
}

int64_t window_count(const Sliding *window, int axis, int64_t extent)
{
    const int64_t padded = window->pad[2 * axis] + extent + window->pad[2 * axis + 1];
    return floor_div(padded - window_span(window, axis), window->stride[axis]) + 1;
}

Value *make_window_padding(const Builder *b, Value *x, Sliding *window, Value *fill)
{
    int64_t padding[2 * MAX_RANK] = {0};
    for (int i = 0; i < 2 * window->axes; i++) {
        padding[2 + i] = window->pad[i];
        window->pad[i] = 0;
    }
    return make_pad(b, x, padding, fill);
}
