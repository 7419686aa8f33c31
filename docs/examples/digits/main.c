/* Reads an 8x8 image from standard input, draws it, and says which digit it shows. */
#include <stdio.h>
#include <stdlib.h>

#include "digits.h"

enum { SIDE = 8 };

static _Alignas(DIGITS_WORKSPACE_ALIGN) unsigned char workspace[DIGITS_WORKSPACE_BYTES];

static void draw(const int8_t *pixels)
{
    for (int i = 0; i < DIGITS_IN0_COUNT; i++) {
        char shade = " .+#"[(pixels[i] + 128) / 64];
        printf("%c%c%s", shade, shade, i % SIDE == SIDE - 1 ? "\n" : "");
    }
}

static int read_pixel(int8_t *pixel)
{
    char word[16];
    char *end;
    if (scanf("%15s", word) != 1)
        return 0;
    const long value = strtol(word, &end, 10);
    *pixel = (int8_t)value;
    return !*end && value >= INT8_MIN && value <= INT8_MAX;
}

int main(void)
{
    int8_t pixels[DIGITS_IN0_COUNT];  /* -128 is paper, 127 is ink */
    int8_t scores[DIGITS_OUT0_COUNT]; /* a probability is (score + 128) / 256 */

    for (int i = 0; i < DIGITS_IN0_COUNT; i++) {
        if (!read_pixel(&pixels[i])) {
            fprintf(stderr, "expected %d pixels on standard input\n", DIGITS_IN0_COUNT);
            return 1;
        }
    }
    if (digits_run(workspace, pixels, scores) != 0)
        return 1;

    int best = 0;
    for (int digit = 1; digit < DIGITS_OUT0_COUNT; digit++) {
        if (scores[digit] > scores[best])
            best = digit;
    }
    draw(pixels);
    printf("This is a %d (%d%% sure).\n", best, (scores[best] + 128) * 100 / 256);
    return 0;
}
