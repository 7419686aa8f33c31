/* The input of --self-test, as the arguments of tosa_known_input() and tosa_known_base(). */
#ifndef TOSA2C_LOOPS_KNOWN_INPUT_H
#define TOSA2C_LOOPS_KNOWN_INPUT_H

#include "ir/op.h"

/* On the entry function: the choice for each input. Without it, all are 0. */
#define KNOWN_INPUT_CHOICES "tosa2c.known_inputs"

typedef struct {
    int stride;
    unsigned mask, base;
} KnownInput;

/* Choice 0 is the most varied. The later ones are for an input that gives indices: ever narrower
 * ranges from zero and from the type's lowest value, then single values. */
int known_input_choices(Elem elem);
KnownInput known_input(Elem elem, int choice);

int known_input_choice(const Op *func, int input);

#endif
