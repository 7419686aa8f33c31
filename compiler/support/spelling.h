/* Finds the name that a user probably meant. */
#ifndef TOSA2C_SUPPORT_SPELLING_H
#define TOSA2C_SUPPORT_SPELLING_H

/* Start one as `Suggestion suggestion = {.typed = word}` and offer it each right name. */
typedef struct {
    const char *typed;
    const char *nearest; /* NULL until a name is offered */
    int distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *name);

#endif
