/* The input of --self-test, as the arguments of tosa_known_input(). */
#ifndef TOSA2C_LOOPS_KNOWN_INPUT_H
#define TOSA2C_LOOPS_KNOWN_INPUT_H

#include "ir/elem.h"

typedef struct {
    int stride;
    unsigned mask;
} KnownInput;

/* Integers of 8 and 16 bits take any value. The others are mostly indices and masks, which 0 and 1
 * suit. Floats are zero, since nothing that depends on them is checked. */
static inline KnownInput known_input(Elem elem)
{
    if (elem_is_float(elem))
        return (KnownInput){1, 0};
    if (elem_bits(elem) == 8 || elem_bits(elem) == 16)
        return (KnownInput){1, 0xFF};
    return (KnownInput){elem_bytes(elem), 1};
}

#endif
