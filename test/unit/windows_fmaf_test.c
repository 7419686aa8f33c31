/* The fmaf() that is linked on Windows, against this C library's. */
#include <math.h>

#include "support/random.h"
#include "test/unit/suite.h"

float fmaf_for_windows(float a, float b, float addend);
#define fmaf fmaf_for_windows
#include "support/windows/fused_multiply_add.c" /* NOLINT(bugprone-suspicious-include) */
#undef fmaf

/* With few digits, so that many sums lie at or beside a tie. */
static float sparse_float(uint64_t *state)
{
    float digits = 1 + ldexpf(1, -(int)random_below(state, 24));
    digits -= ldexpf(1, -(int)random_below(state, 25));
    digits = random_below(state, 2) ? digits : -digits;
    return ldexpf(digits, (int)random_below(state, 120) - 80);
}

START_TEST(it_rounds_once)
{
    uint64_t state = 1;
    for (int i = 0; i < 2000000; i++) {
        const float a = sparse_float(&state);
        const float b = sparse_float(&state);
        const float addend = sparse_float(&state);
        if (fmaf_for_windows(a, b, addend) != fmaf(a, b, addend))
            ck_abort_msg("%a * %a + %a", a, b, addend);
    }
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("windows_fmaf");
    tcase_add_test(tests, it_rounds_once);
    return run_suite("windows_fmaf", tests);
}
