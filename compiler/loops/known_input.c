#include "loops/known_input.h"

#include "support/integer.h"

enum { MASKS = 9 }; /* 0xFF, 0x7F... 0 */

static bool takes_any_value(Elem elem)
{
    return elem_bits(elem) == 8 || elem_bits(elem) == 16;
}

static int range_count(Elem elem)
{
    return takes_any_value(elem) ? 1 + 2 * MASKS : 2;
}

int known_input_choices(Elem elem)
{
    if (elem_is_float(elem))
        return 1;
    return range_count(elem) + (int)(takes_any_value(elem) ? 0xFF : min64(elem_max(elem), 0xFF));
}

/* Integers of other widths than 8 and 16 bits are mostly indices and masks, so they get only 0
 * and 1. Floats are zero, since the self-test checks nothing that depends on them. */
KnownInput known_input(Elem elem, int choice)
{
    const int size = elem_bytes(elem);
    if (elem_is_float(elem))
        return (KnownInput){.stride = 1};
    if (choice >= range_count(elem))
        return (KnownInput){size, .base = (unsigned)(choice - range_count(elem) + 1)};
    if (!takes_any_value(elem))
        return (KnownInput){size, .mask = choice == 0};
    if (choice == 0)
        return (KnownInput){1, .mask = 0xFF};
    const unsigned sign_bit = 1U << (elem_bits(elem) - 1);
    return (KnownInput){size, 0xFFU >> (choice - 1) % MASKS, choice > MASKS ? sign_bit : 0};
}

int known_input_choice(const Op *func, int input)
{
    const Attr *choices = op_attr(func, KNOWN_INPUT_CHOICES);
    const bool is_given = choices && choices->kind == ATTR_INTS && input < choices->count;
    return is_given ? (int)min64(max64(op_ints(func, KNOWN_INPUT_CHOICES)[input], 0), INT16_MAX)
                    : 0;
}
