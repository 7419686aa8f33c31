/* MinGW-w64's own fmaf() rounds more than once. Passes use it to prove that a processor's fused
 * multiply-add gives the right integers, so it must be exact. This one is linked in its place. */
#include <math.h>
#include <stdint.h>
#include <string.h>

/* The product is exact as a double. The sum is rounded to odd, so that rounding it again, to a
 * float, gives what a single rounding would. */
float fmaf(float a, float b, float addend)
{
    const double product = (double)a * b;
    double sum = product + addend;
    const double taken = sum - product;
    const double lost = (product - (sum - taken)) + (addend - taken);
    uint64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    if (isfinite(sum) && lost != 0 && bits % 2 == 0)
        bits = (lost > 0) == (sum > 0) ? bits + 1 : bits - 1;
    memcpy(&sum, &bits, sizeof sum);
    return (float)sum;
}
