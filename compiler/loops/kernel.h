/* Kernels: functions of a few kinds of statement, which a loop.kernel op calls on its operands. */
#ifndef TOSA2C_LOOPS_KERNEL_H
#define TOSA2C_LOOPS_KERNEL_H

#include "loops/generic.h"

typedef struct {
    const char *name;
    Elem type;       /* of what it points to, for a pointer or a dot's operand */
    int lanes;       /* not 0 for a vector */
    int depth;       /* of a dot's operand */
    bool is_spread;  /* a vector whose lanes lie in scalar registers */
    bool is_axis;    /* the parameters that have this are the first axes of affine functions */
    bool is_pointer; /* the `slot` of a load is the number of such a variable */
    bool is_pinned;  /* a pointer or a loop's counter whose value is hidden from the C compiler */
    bool is_written; /* a pointer is stored through; any other variable is set after its declaration
                      */
} Variable;

typedef enum {
    STMT_LET,   /* declares `variable` as values[0], or as the pointer `address` */
    STMT_SET,   /* `variable` = values[0] */
    STMT_STORE, /* the values, one after another, at `address` */
    STMT_COPY,  /* `count` elements from the load values[0] to `address` */
    STMT_FILL,  /* `count` elements at `address` with values[0]: a byte, or a constant whose bytes
                   agree */
    STMT_PREFETCH, /* the cache line of `address`, which may lie outside its buffer */
    STMT_FOR, /* `variable`, which is `axis` in affine functions, from values[0] up to values[1] */
    STMT_PARALLEL, /* `variable` counts the bands, at most `count`, and the next variable is their
                      number */
    STMT_BLOCK,    /* runs if values[0] is true, or always without it */
    STMT_PARTS,    /* runs on `count` lanes of its vectors, as many at a time as the build has */
    STMT_CALL,     /* of the kernel's function number `variable`; a load stands for its address */
    /* Declares `variable` as a pointer to the matrix unit's sums. The first statement of its body
     * makes them, and is a STMT_PRODUCTS in any loops, with any prefetches. The others may read
     * them. */
    STMT_MATRIX,
    /* Adds to those sums. Its first `count` values are loads with a lane for each row of a block,
     * and the others have one for each word of a vector. */
    STMT_PRODUCTS
} StmtKind;

typedef struct Stmt Stmt;
typedef VEC(Stmt *) StmtList;

struct Stmt {
    StmtKind kind;
    int variable;
    int axis;
    int64_t count;
    const Expr *address; /* has the form of a load */
    ExprList values;
    StmtList body;
};

typedef struct {
    const char *name;
    const char *sources, *description; /* for the reader of the C; may be NULL */
    Loc loc;
    int parameter_count; /* the first variables; pointers come first */
    VEC(Variable) variables;
    StmtList body;
    bool has_status;
} Function;

typedef struct {
    int layer;               /* of the last generic in it */
    int64_t checksum;        /* likewise */
    VEC(Function) functions; /* the last takes the op's operands */
} Kernel;

static inline const Kernel *kernel_properties(const Op *op)
{
    return loop_code(op) == LOOP_KERNEL ? op->properties : NULL;
}

/* Which operand of a loop.kernel op holds its result. */
int kernel_output(const Op *op);

int function_declare(Context *ctx, Function *function, Variable variable);

/* Reads of a variable with different versions are different expressions. */
const Expr *variable_value(Context *ctx, const Function *function, int variable, Range range,
                           int64_t version);

/* The STMT_PRODUCTS of a STMT_MATRIX; NULL if its body does not start so. */
const Stmt *matrix_products(const Stmt *matrix);

/* Appends a statement with up to two values; either may be NULL. */
Stmt *stmt_add(Context *ctx, StmtList *list, Stmt stmt, const Expr *first, const Expr *second);

#endif
