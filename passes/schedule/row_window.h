/* How a group's member reaches the rows of a tensor that another member makes. */
#ifndef TOSA2C_PASSES_SCHEDULE_ROW_WINDOW_H
#define TOSA2C_PASSES_SCHEDULE_ROW_WINDOW_H

#include "loops/group.h"

/* The rows of a member's result, for one point of the shared axes. */
typedef struct {
    int64_t size, count;
    int64_t slice; /* the elements from one such point to the next */
} Rows;

/* The same elements, with each row cut into several. */
static inline Rows rows_in_parts(Rows rows, int64_t parts)
{
    return (Rows){rows.size / parts, rows.count * parts, rows.slice};
}

/* False if rows interleave. */
bool find_rows(const Generic *producer, Rows *rows);

/* The reader's row r takes the rows stride * r + `rows`. */
typedef struct {
    int64_t stride;
    Range rows;
} RowWindow;

/* False if some load of the slot has no such form. */
bool find_row_window(const Generic *reader, int slot, Rows rows, RowWindow *window);

/* These rewrite a member for a ring. Its type is its capacity in rows, by their size. */
Generic reading_ring(const Generic *reader, int slot, Rows rows, Value *ring, int64_t capacity);
void store_in_ring(Generic *g, const Type *ring);

#endif
