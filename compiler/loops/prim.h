/* The closed table of scalar primitives that bodies are made of.
 *
 * Bodies compute in i32, i64, f32 and f64; narrower types exist only in memory. A truth value is an
 * i32 that is 0 or 1. Every primitive is defined for all arguments, as in the runtime's headers. */
#ifndef TOSA2C_LOOPS_PRIM_H
#define TOSA2C_LOOPS_PRIM_H

#include "loops/affine.h"

typedef enum {
    /* On any type. Integers wrap; min and max propagate NaN. */
    PRIM_ADD,
    PRIM_SUB,
    PRIM_MUL,
    PRIM_DIV,
    PRIM_MAC, /* (sum, a, b): sum + a * b; floats round once or twice, as the target likes */
    PRIM_ABS,
    PRIM_MIN,
    PRIM_MAX,
    PRIM_EQ,
    PRIM_LT,
    PRIM_LE,
    PRIM_SELECT, /* (truth, a, b) */

    /* On integers; a shift count has the type of what it shifts. */
    PRIM_REM, /* by a positive constant */
    PRIM_AND,
    PRIM_OR,
    PRIM_XOR,
    PRIM_SHL,
    PRIM_SHR,
    PRIM_USHR,
    PRIM_CLZ,          /* gives an i32 */
    PRIM_SCALE,        /* apply_scale_32(value, multiplier, shift); also MUL with a shift */
    PRIM_SCALE_DOUBLE, /* the same with double rounding */
    PRIM_SCALE_16,     /* apply_scale_16(i64 value, i32 multiplier, i32 shift) */
    PRIM_MUL_HIGH,     /* the upper half of a product of 64 bits */
    PRIM_MUL_Q31,
    PRIM_MAC_HIGH,    /* (sum, a, b): sum + mul_high(a, b) */
    PRIM_SHL_SAT,     /* an i32 shifted left by 0 to 31, and saturated */
    PRIM_CHECK_INDEX, /* (index, extent): sets the status and gives 0 if out of range */

    /* On words of four signed bytes. */
    PRIM_MIN_I8X4,
    PRIM_MAX_I8X4,

    /* On floats. */
    PRIM_NEG,
    PRIM_IF_NEGATIVE, /* (i32, a, b): of two f32, the first where the integer is negative */
    PRIM_MINNUM,
    PRIM_MAXNUM,
    PRIM_AT_LEAST, /* max and min of an f32 and a bound that is no NaN */
    PRIM_AT_MOST,
    PRIM_FLOOR,
    PRIM_CEIL,
    PRIM_SQRT,
    PRIM_FRACTION,   /* x - floor(x) of an f32, and 0 for an infinity */
    PRIM_TIMES_EXP2, /* x * 2^floor(y) */
    PRIM_EXP,        /* these seven call libm for each lane */
    PRIM_LOG,
    PRIM_TANH,
    PRIM_ERF,
    PRIM_SIN,
    PRIM_COS,
    PRIM_POW,
    PRIM_WRAP_ANGLE, /* takes whole turns off an f32 whose magnitude is above TOSA_LARGE_ANGLE */
    PRIM_ROUND_F16,  /* to the nearest f32 that the narrower type holds */
    PRIM_ROUND_BF16,
    PRIM_ROUND_F8E4M3,
    PRIM_ROUND_F8E5M2,

    /* Conversions. From a float, to_i32 takes an f32 and to_i64 an f64; both round and saturate. */
    PRIM_TO_I32,
    PRIM_TO_I64,
    PRIM_TO_F32,
    PRIM_TO_F64,
    PRIM_NEAREST,  /* to_i32 of an f32 that is known to fit */
    PRIM_TRUNCATE, /* the same, for a whole number; only stored loop IR has it */
    PRIM_TO_BITS,
    PRIM_FROM_BITS,
    PRIM_NIBBLE, /* (word, place): one of its eight signed nibbles, from the lowest, as an f32 */

    /* A target's multiply-accumulate row: (sum, a, b), where a and b hold several elements. */
    PRIM_DOT,

    /* Only in kernels. */
    PRIM_CLAMP,  /* (value, low, high) of a scalar, between constants */
    PRIM_ANY,    /* of a vector of truths, as a scalar */
    PRIM_FIRST,  /* a vector's first lane, as a scalar */
    PRIM_SPREAD, /* moves a vector's lanes into scalar registers, and back */
    PRIM_JOIN,
    PRIM_EVEN_LANES, /* a vector with two scalars in lanes 0 and 2 */
    PRIM_ODD_LANES,  /* (vector, a, b): the same with two more in lanes 1 and 3 */
    PRIM_DOT_EVEN,   /* the two instructions that make up a dot of overlaid weights */
    PRIM_DOT_ODD,
    PRIM_LOW_HALVES, /* of two vectors, side by side */
    PRIM_HIGH_HALVES,
    PRIM_EVENS, /* every second or third lane of two or three vectors */
    PRIM_ODDS,
    PRIM_THIRDS,
    PRIM_APPEND,  /* (a, b, n): the first n lanes of two vectors, side by side */
    PRIM_ZIP_LOW, /* in each four lanes, the first or the last two of two vectors, in turn */
    PRIM_ZIP_HIGH,
    PRIM_WEAVE,   /* (a, b, n): the n-th vector of two vectors' lanes in turn */
    PRIM_BRAID_0, /* the same of three vectors */
    PRIM_BRAID_1,
    PRIM_BRAID_2,
    PRIM_PERMUTE, /* (a, lanes): for each lane, that of `a` which its low bits name */
    PRIM_COUNT
} Prim;

enum { MAX_ARGS = 3 };

typedef enum {
    PRIM_COMMUTES = 1 << 0,
    PRIM_UNTYPED = 1 << 1, /* its runtime function has no type suffix */
    PRIM_LIBM = 1 << 2     /* its name is that of a function in <math.h> */
} PrimFlag;

#define TYPE_BIT(elem) (1U << (elem))

typedef struct {
    const char *name;
    int arity;
    unsigned types; /* that its subject may have */
    Elem result;    /* ELEM_NONE for the type of its subject */
    unsigned flags;
    const char *infix; /* the C operator, where it means the same */
} PrimInfo;

extern const PrimInfo prims[PRIM_COUNT];

/* The argument whose type selects the primitive's form. */
static inline int prim_subject(Prim prim)
{
    return prim == PRIM_SELECT || prim == PRIM_IF_NEGATIVE;
}

/* The type in which values of a tensor's element type are computed. */
Elem compute_type(Elem storage);

/* `type` is that of the subject. Not for dot. */
Scalar prim_evaluate(Prim prim, Elem type, const Scalar *args);

/* An interval around the integer result, were it not to wrap. */
Range prim_range(Prim prim, Elem type, const Range *args);

#endif
