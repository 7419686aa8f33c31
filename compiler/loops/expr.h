/* Scalar expressions: the bodies of generics and, once widened, the values in kernels.
 *
 * Nodes are interned and simplified as they are built, so equal expressions are one pointer and
 * common subexpressions need no pass. Integer nodes carry a range. */
#ifndef TOSA2C_LOOPS_EXPR_H
#define TOSA2C_LOOPS_EXPR_H

#include "loops/prim.h"
#include "support/containers.h"

typedef enum {
    EXPR_CONSTANT,
    EXPR_INDEX,       /* the value of `affine` */
    EXPR_LOAD,        /* of input `slot` at `affine`, plus args[0] if that is set */
    EXPR_WITHIN,      /* args[0] where 0 <= `affine` < `extent`, else args[1] */
    EXPR_ACCUMULATOR, /* number `slot` */
    EXPR_PRIM,
    /* Only in kernels: */
    EXPR_VARIABLE, /* number `slot` */
    EXPR_WHEN,     /* the load args[1] if args[0] is true, else args[2] */
    EXPR_SPLAT     /* args[0] in every lane */
} ExprKind;

enum { MAX_INPUTS = 64 };
typedef uint64_t InputSet;

typedef enum {
    EXPR_WRAPS = 1 << 0, /* this node's arithmetic may overflow, or a load's index its one byte */
    /* The rest hold if they do for any node below. */
    EXPR_HAS_ACCUMULATOR = 1 << 1,
    EXPR_HAS_CHECK = 1 << 2,
    EXPR_HAS_WIDE = 1 << 3, /* i64 or f64 */
    EXPR_HAS_WITHIN = 1 << 4,
    EXPR_HAS_ARITHMETIC = 1 << 5, /* anything but plain loads, constants and `within` */
    EXPR_HAS_SCALE = 1 << 6
} ExprFlag;

typedef struct Expr Expr;
struct Expr {
    ExprKind kind;
    Prim prim;
    Elem type;
    Elem storage; /* of a load, and of any operand of a dot */
    int slot;
    int depth; /* of an operand of a dot: the consecutive elements in each lane; else 0 */
    int lanes; /* 0 for a scalar; of a vector load, how many lanes it fills */
    int arg_count;
    const Affine *affine;
    int64_t extent;
    int64_t stride;  /* of a vector load or index: the distance from one lane to the next */
    int64_t version; /* tells apart two reads that must not be one */
    Scalar value;
    Range range;
    const Expr *args[MAX_ARGS];

    /* These are derived from the fields above, except for EXPR_WRAPS. Interning compares all that
     * comes before `inputs`. */
    unsigned flags;
    int height;
    InputSet inputs;
    AxisSet axes;

    /* Scratch, valid while `stamp` is that of the running walk. */
    uint64_t stamp;
    const Expr *memo;
    int use_count;
};

const Expr *expr_constant(Context *ctx, Elem type, Scalar value);
const Expr *expr_int(Context *ctx, Elem type, int64_t value);
const Expr *expr_float(Context *ctx, Elem type, double value);

const Expr *expr_prim(Context *ctx, Prim prim, const Expr *const *args);
const Expr *expr_unary(Context *ctx, Prim prim, const Expr *a);
const Expr *expr_binary(Context *ctx, Prim prim, const Expr *a, const Expr *b);
const Expr *expr_ternary(Context *ctx, Prim prim, const Expr *a, const Expr *b, const Expr *c);

/* With an integer constant of a's type as the second argument. */
const Expr *expr_with_int(Context *ctx, Prim prim, const Expr *a, int64_t b);

/* To another compute type. Integers wrap; floats round to nearest and saturate into integers. */
const Expr *expr_convert(Context *ctx, const Expr *value, Elem type);

/* The value that a tensor of `storage` would hold: an integer wraps, a float rounds. */
const Expr *expr_narrow(Context *ctx, const Expr *value, Elem storage);

/* The same integer, known to lie in `range` for reasons that its arguments do not show. */
const Expr *expr_assume(Context *ctx, const Expr *value, Range range);

static inline bool expr_is_prim(const Expr *expr, Prim prim)
{
    return expr->kind == EXPR_PRIM && expr->prim == prim;
}

static inline bool expr_is_int(const Expr *expr, int64_t value)
{
    return expr->kind == EXPR_CONSTANT && !elem_is_float(expr->type) && expr->value.i == value;
}

/* How many neighbouring elements one lane of a load holds. */
static inline int load_width(const Expr *load)
{
    return load->depth ? load->depth : 1;
}

/* Whether a load reads a table of 256 bytes by the low byte of its offset or, if it is a load of
 * words, by each of its four. */
static inline bool is_byte_lookup(const Expr *load)
{
    return load->flags & EXPR_WRAPS;
}

/* The first says whether the arguments' types suit the primitive. The second gives its node,
 * without simplifying it. */
bool prim_accepts(Prim prim, const Expr *const *args);
Expr prim_node(Prim prim, const Expr *const *args);

/* Interns a node as it stands; only its derived fields are filled in. */
const Expr *expr_node(Context *ctx, Expr node);

/* Rewrites from the top down, each shared node once. `replace` gives the new node, or NULL to have
 * the arguments rewritten. */
typedef struct Rewriter Rewriter;
struct Rewriter {
    Context *ctx;
    const Expr *(*replace)(Rewriter *rewriter, const Expr *expr);
    void *user;
    uint64_t stamp; /* 0 to start afresh */
};

const Expr *rewrite(Rewriter *rewriter, const Expr *expr);
const Expr *rewrite_args(Rewriter *rewriter, const Expr *expr);
/* A rewriter that puts `to` in the place of `from`. */
Rewriter rewriter_replacing(Context *ctx, const Expr *from, const Expr *to);

typedef VEC(const Expr *) ExprList;

/* Appends the nodes below and including `expr` that do not yet bear `stamp`, arguments first, and
 * counts their uses. Gives their number; `nodes` may be NULL. */
int expr_collect(Context *ctx, const Expr *expr, uint64_t stamp, ExprList *nodes);
ExprList expr_nodes(Context *ctx, const Expr *expr);

#endif
