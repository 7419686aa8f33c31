/* tosa2c runtime: what lets a run stop when its budget is spent, and go on in the next call. */
#ifndef TOSA2C_SLICE_H
#define TOSA2C_SLICE_H

#include "tosa2c_base.h"

/* What NAME_run_slice() returns while there is work left. */
#define TOSA2C_UNFINISHED (-1)

typedef struct {
    int32_t whole; /* 0 for no limit */
    int32_t left;
    int is_spent; /* every function then returns at once */
} tosa_budget;

/* A slice takes its first piece at any price, so that every call makes progress. */
TOSA_INLINE int tosa_affords(tosa_budget *budget, int32_t work)
{
    if (work > budget->left && budget->left < budget->whole) {
        budget->is_spent = 1;
    } else {
        budget->left = work < budget->left ? budget->left - work : 0;
    }
    return budget->is_spent == 0;
}

/* Pays for as many of a loop's trips as it can, notes them as done, and gives their end. */
TOSA_INLINE int32_t tosa_take_trips(tosa_budget *budget, int32_t *done, int32_t from, int32_t end,
                                    int32_t work_of_trip)
{
    const int32_t wanted = end > from ? end - from : 0;
    int32_t trips = budget->whole != 0 ? budget->left / work_of_trip : wanted;
    if (trips == 0 && budget->left == budget->whole) {
        trips = 1;
    }
    if (trips < wanted) {
        budget->is_spent = 1;
        *done += trips;
        return from + trips;
    }
    if (budget->whole != 0) {
        (void)tosa_affords(budget, wanted * work_of_trip);
    }
    *done = 0;
    return end;
}

/* A counter of steps or trips is 0 again once its statement has finished. */
TOSA_INLINE void tosa_advance(const tosa_budget *budget, int32_t *done)
{
    *done += budget->is_spent == 0 ? 1 : 0;
}

TOSA_INLINE void tosa_finish(const tosa_budget *budget, int32_t *done)
{
    if (budget->is_spent == 0) {
        *done = 0;
    }
}

/* Between two slices a variable is saved in `count` words; the build fails if it does not fit.
 * Taking it back clears the words, since they may serve as counters next. */
#define TOSA_KEEP(variable, words, count)                                                          \
    do {                                                                                           \
        (void)sizeof(char[sizeof(variable) <= sizeof(int32_t[count]) ? 1 : -1]);                   \
        tosa_memcpy(words, &(variable), sizeof(variable));                                         \
    } while (0)
#define TOSA_TAKE(variable, words)                                                                 \
    do {                                                                                           \
        tosa_memcpy(&(variable), words, sizeof(variable));                                         \
        tosa_memset(words, 0, sizeof(variable));                                                   \
    } while (0)

/* `errors` gathers the status of the slices so far. */
TOSA_INLINE int tosa_end_slice(const tosa_budget *budget, int32_t *errors, int status)
{
    const int gathered = status | (int)*errors;
    *errors = budget->is_spent != 0 ? gathered : 0;
    return budget->is_spent != 0 ? TOSA2C_UNFINISHED : gathered;
}

#endif
