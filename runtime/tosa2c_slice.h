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

/* A slice takes its first piece at any price, so that every call gets on. */
TOSA_INLINE int tosa_affords(tosa_budget *budget, int32_t work)
{
    if (work > budget->left && budget->left < budget->whole)
        budget->is_spent = 1;
    else
        budget->left = work < budget->left ? budget->left - work : 0;
    return !budget->is_spent;
}

/* Pays for as many of a loop's trips as it can, notes them as done, and gives their end. */
TOSA_INLINE int32_t tosa_take_trips(tosa_budget *budget, int32_t *done, int32_t from, int32_t end,
                                    int32_t work_of_trip)
{
    const int32_t wanted = end > from ? end - from : 0;
    int32_t trips = budget->whole ? budget->left / work_of_trip : wanted;
    if (trips == 0 && budget->left == budget->whole)
        trips = 1;
    if (trips < wanted) {
        budget->is_spent = 1;
        *done += trips;
        return from + trips;
    }
    if (budget->whole)
        tosa_affords(budget, wanted * work_of_trip);
    *done = 0;
    return end;
}

/* A counter of steps or trips is 0 again once its statement is through. */
TOSA_INLINE void tosa_advance(const tosa_budget *budget, int32_t *done)
{
    *done += !budget->is_spent;
}

TOSA_INLINE void tosa_finish(const tosa_budget *budget, int32_t *done)
{
    if (!budget->is_spent)
        *done = 0;
}

/* A variable waits in `count` words between two slices. They may be counters next, so they are
 * left as zeros. */
#define TOSA_KEEP(variable, words, count)                                                          \
    ((void)sizeof(char[sizeof(variable) <= (count) * sizeof(int32_t) ? 1 : -1]),                   \
     tosa_memcpy(words, &(variable), sizeof(variable)))
#define TOSA_TAKE(variable, words)                                                                 \
    (tosa_memcpy(&(variable), words, sizeof(variable)), tosa_memset(words, 0, sizeof(variable)))

/* `errors` gathers the status of the slices so far. */
TOSA_INLINE int tosa_end_slice(const tosa_budget *budget, int32_t *errors, int status)
{
    status |= (int)*errors;
    *errors = budget->is_spent ? status : 0;
    return budget->is_spent ? TOSA2C_UNFINISHED : status;
}

#endif
