/* Classifies one built-in image, with no operating system, heap or standard I/O. */
#include "digits.h"

enum { SIDE = 8, SYS_WRITE0 = 4 };

int semihost(int operation, const void *argument);

static const char *const image[SIDE] = {
    "  ####+ ", "     #+ ", "    +#  ", " +####+ ", "  +##+  ", "   #+   ", "  +#    ", "  #+    ",
};

static _Alignas(DIGITS_WORKSPACE_ALIGN) unsigned char workspace[DIGITS_WORKSPACE_BYTES];

int main(void)
{
    int8_t pixels[DIGITS_IN0_COUNT];
    int8_t scores[DIGITS_OUT0_COUNT];
    for (int i = 0; i < DIGITS_IN0_COUNT; i++) {
        const char shade = image[i / SIDE][i % SIDE];
        pixels[i] = (int8_t)(shade == '#' ? 127 : shade == '+' ? 0 : -128);
    }
    if (digits_run(workspace, pixels, scores) != 0)
        return 1;

    char message[] = "This is a ?.\n";
    int best = 0;
    for (int digit = 1; digit < DIGITS_OUT0_COUNT; digit++)
        if (scores[digit] > scores[best])
            best = digit;
    message[sizeof "This is a " - 1] = (char)('0' + best);
    semihost(SYS_WRITE0, message);
    return 0;
}
