/* Rewrites a generic over other axes. Fusion, tiling and unrolling are all this. */
#ifndef TOSA2C_LOOPS_SUBSTITUTE_H
#define TOSA2C_LOOPS_SUBSTITUTE_H

#include "loops/generic.h"

/* The `within` nodes around a place in a body, innermost first. */
typedef struct Border {
    const Expr *within;
    const struct Border *outer;
} Border;

/* Carries expressions from one generic into another, whose axes give those of the first. */
typedef struct Substitution Substitution;
struct Substitution {
    const Generic *from;
    Generic *to;
    Affine axes[MAX_AXES];
    /* May give the replacement of a load of `from`, which stands inside `guards`. */
    const Expr *(*replace_load)(Substitution *s, const Expr *load);
    void *user;
    const Border *guards;
    Rewriter rewriter;
};

/* Gives `to` the axes of `from`. */
void substitution_keep_axes(Substitution *s);

const Expr *substitute(Substitution *s, const Expr *expr);

/* `g` with neither axes nor body, to be filled by substitute_body(). */
Generic generic_shell(const Generic *g);
void substitute_accumulators(Substitution *s); /* a part of the next */
void substitute_body(Substitution *s);

/* `g` with its axes free to change, and with `mark` on this one alone; NO_AXIS takes it off. */
Generic generic_with_mark(const Generic *g, int axis, Mark mark);

/* `g` without unused or repeated inputs, and reading through views. */
Generic generic_rebuilt(const Generic *g);

/* `g` with the axis replaced by two, of extent / inner and inner. The second keeps its mark. */
Generic generic_split_axis(const Generic *g, int axis, int64_t inner);

#endif
