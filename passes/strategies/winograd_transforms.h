/* The three transforms of F(size, 3) along one side or two, for a size of 2 or 4. */
#ifndef TOSA2C_PASSES_STRATEGIES_WINOGRAD_TRANSFORMS_H
#define TOSA2C_PASSES_STRATEGIES_WINOGRAD_TRANSFORMS_H

#include "loops/expr.h"

enum { WINOGRAD_TAPS = 3, WINOGRAD_MAX_SPAN = 6 };

typedef struct {
    Elem type;           /* f32 or i32 */
    int size, span;      /* a tile's outputs and inputs along a side */
    double inner, outer; /* the points are 0, +-inner, for size 4 also +-outer, and infinity */
    /* Along each side, the sums come out `gain` times too large. The filter at infinity lacks a
     * factor of that, `late_gain`, which the output transform makes up for. */
    double gain, late_gain;
    /* How many times larger than their source a transformed input and filter may be. */
    int input_growth, filter_growth;
    int sides; /* with one, a tile is a single row */
} WinogradForm;

const WinogradForm *winograd_form(Context *ctx, Elem type, int size, int sides);

/* How many values a tile has with `length` along each side. */
static inline int winograd_area(const WinogradForm *form, int length)
{
    return form->sides == 2 ? length * length : length;
}

/* Along all sides. */
double winograd_gain(const WinogradForm *form);

typedef const Expr *WinogradTile[WINOGRAD_MAX_SPAN][WINOGRAD_MAX_SPAN];

/* Both work in place on `span` values a side; the output's then has `size`. */
void winograd_input(Context *ctx, const WinogradForm *form, WinogradTile tile);
void winograd_output(Context *ctx, const WinogradForm *form, WinogradTile tile);

/* Takes the gain out of an integer of the output, whose sum must lie in winograd_exact_sums(). */
const Expr *winograd_sum(Context *ctx, const WinogradForm *form, const Expr *output);
Range winograd_exact_sums(const WinogradForm *form);

/* From 3 row-major values a side to `span`. */
void winograd_filter(const WinogradForm *form, const double *filter, double *transformed);

#endif
