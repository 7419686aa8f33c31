/* The op table: what each TOSA operator takes and gives, stated once for the importers, the
 * verifier, the validator and the manual. Ops are in the form of TOSA 1.0, or of the 1.1 draft,
 * with MLIR's names. */
#ifndef TOSA2C_TOSA_OPS_H
#define TOSA2C_TOSA_OPS_H

#include "ir/op.h"

/* Those of 1.0 in the specification's order, then those of 1.1; the last two are MLIR's own. */
typedef enum {
    TOSA_NONE,
    TOSA_ARGMAX,
    TOSA_AVG_POOL2D,
    TOSA_CONV2D,
    TOSA_CONV3D,
    TOSA_DEPTHWISE_CONV2D,
    TOSA_FFT2D,
    TOSA_MATMUL,
    TOSA_MAX_POOL2D,
    TOSA_RFFT2D,
    TOSA_TRANSPOSE_CONV2D,
    TOSA_CLAMP,
    TOSA_ERF,
    TOSA_SIGMOID,
    TOSA_TANH,
    TOSA_ADD,
    TOSA_ARITHMETIC_RIGHT_SHIFT,
    TOSA_BITWISE_AND,
    TOSA_BITWISE_OR,
    TOSA_BITWISE_XOR,
    TOSA_INTDIV,
    TOSA_LOGICAL_AND,
    TOSA_LOGICAL_LEFT_SHIFT,
    TOSA_LOGICAL_RIGHT_SHIFT,
    TOSA_LOGICAL_OR,
    TOSA_LOGICAL_XOR,
    TOSA_MAXIMUM,
    TOSA_MINIMUM,
    TOSA_MUL,
    TOSA_POW,
    TOSA_SUB,
    TOSA_TABLE,
    TOSA_ABS,
    TOSA_BITWISE_NOT,
    TOSA_CEIL,
    TOSA_CLZ,
    TOSA_COS,
    TOSA_EXP,
    TOSA_FLOOR,
    TOSA_LOG,
    TOSA_LOGICAL_NOT,
    TOSA_NEGATE,
    TOSA_RECIPROCAL,
    TOSA_RSQRT,
    TOSA_SIN,
    TOSA_SELECT,
    TOSA_EQUAL,
    TOSA_GREATER,
    TOSA_GREATER_EQUAL,
    TOSA_REDUCE_ALL,
    TOSA_REDUCE_ANY,
    TOSA_REDUCE_MAX,
    TOSA_REDUCE_MIN,
    TOSA_REDUCE_PRODUCT,
    TOSA_REDUCE_SUM,
    TOSA_CONCAT,
    TOSA_PAD,
    TOSA_RESHAPE,
    TOSA_REVERSE,
    TOSA_SLICE,
    TOSA_TILE,
    TOSA_TRANSPOSE,
    TOSA_GATHER,
    TOSA_SCATTER,
    TOSA_RESIZE,
    TOSA_CAST,
    TOSA_RESCALE,
    TOSA_CONST,
    TOSA_IDENTITY,
    TOSA_CUSTOM,
    TOSA_COND_IF,
    TOSA_WHILE_LOOP,
    TOSA_VARIABLE,
    TOSA_VARIABLE_WRITE,
    TOSA_VARIABLE_READ,
    TOSA_CONST_SHAPE,
    TOSA_DIM,
    TOSA_CONCAT_SHAPE,
    TOSA_SLICE_SHAPE,
    TOSA_ADD_SHAPE,
    TOSA_SUB_SHAPE,
    TOSA_MUL_SHAPE,
    TOSA_MIN_SHAPE,
    TOSA_MAX_SHAPE,
    TOSA_DIV_FLOOR_SHAPE,
    TOSA_DIV_CEIL_SHAPE,
    TOSA_MOD_SHAPE,
    TOSA_EXP2_SHAPE,
    TOSA_LOG2_FLOOR_SHAPE,
    TOSA_LOG2_CEIL_SHAPE,
    TOSA_ASSERT_EQUAL_SHAPE,
    TOSA_ARGMIN,
    TOSA_AVG_POOL2D_ADAPTIVE,
    TOSA_MATMUL_T,
    TOSA_MAX_POOL2D_ADAPTIVE,
    TOSA_ROW_GATHER,
    TOSA_APPLY_SCALE,
    TOSA_YIELD,
    TOSA_COUNT
} TosaCode;

/* The operands of a convolution. */
enum { CONV_INPUT, CONV_WEIGHT, CONV_BIAS, CONV_INPUT_ZP, CONV_WEIGHT_ZP };

typedef enum {
    OPERAND_TENSOR,
    OPERAND_CONSTANT, /* a tensor that must be constant without the dynamic extension */
    OPERAND_SHAPE,
    OPERAND_LIST, /* any number of tensors; comes last */
    OPERAND_SHAPE_LIST
} OperandKind;

/* The type variables of an op. All operands and results in one slot have the same element type. */
typedef enum {
    SLOT_IN,
    SLOT_WEIGHT, /* or the table */
    SLOT_BIAS,
    SLOT_INDEX,
    SLOT_OUT,
    SLOT_ACC, /* the attribute acc_type */
    SLOT_COUNT,
    SLOT_FREE = SLOT_COUNT /* tied to no other type */
} TypeSlot;

enum { ANY_RANK = 0, NONZERO_RANK = -1, ONE_ELEMENT = -2 };

typedef struct {
    const char *name;
    OperandKind kind;
    TypeSlot slot;
    /* A rank, or one of the three constants above. For a shape it is the length, or ANY_RANK. */
    int rank;
    Elem elem; /* the only one allowed, or ELEM_NONE */
} OperandSpec;

static inline bool spec_is_list(const OperandSpec *spec)
{
    return spec->kind == OPERAND_LIST || spec->kind == OPERAND_SHAPE_LIST;
}

/* One combination of element types that the specification gives an op. */
typedef struct {
    unsigned profiles;      /* any one of them */
    unsigned extensions;    /* all of them */
    bool is_draft;          /* new in 1.1 */
    Elem elems[SLOT_COUNT]; /* ELEM_NONE in the slots that the op does not use */
} TypeRow;

typedef enum { KIND_BOOL = 1 << 0, KIND_INTEGER = 1 << 1, KIND_FLOAT = 1 << 2 } ElemKind;

typedef struct Check Check;

typedef struct {
    const char *name;
    AttrKind kind;
    Elem elem;  /* of a scalar or of ints; ELEM_NONE for the op's own element type */
    int length; /* of ints; 0 for any */
    bool optional;
    const char *enum_name;
    /* Of an enum. The list ends with NULL, and an optional enum defaults to the first. */
    const char *const *keywords;
} AttrSpec;

enum { MAX_OPERAND_SPECS = 6, MAX_ATTR_SPECS = 5, ANY_RESULT_COUNT = -1 };

typedef struct {
    OpDef def;
    int result_count;
    int region_count;
    OperandSpec operands[MAX_OPERAND_SPECS + 1]; /* ends with a NULL name */
    const AttrSpec *attrs[MAX_ATTR_SPECS + 1];   /* ends with NULL */
    TypeSlot result_slot;
    const TypeRow *rows; /* ends with a row that has no profile; NULL for MLIR's own ops */
    unsigned more_kinds; /* ElemKinds of input and output that compile though no row has them */
    /* Checks what the operand and attribute specs cannot say, and gives the results' shape. */
    void (*rule)(Check *c);
} TosaOp;

extern const TosaOp tosa_ops[TOSA_COUNT];

/* How many operands come before the op's list; all of them, if it takes none. */
static inline int fixed_operand_count(const TosaOp *entry)
{
    int count = 0;
    while (entry->operands[count].name && !spec_is_list(&entry->operands[count]))
        count++;
    return count;
}

static inline bool takes_operand_count(const TosaOp *entry, int count)
{
    const int fixed = fixed_operand_count(entry);
    return entry->operands[fixed].name ? count >= fixed : count == fixed;
}

static inline TosaCode tosa_code(const Op *op)
{
    return op && op->def->family == FAMILY_TOSA ? (TosaCode)op->def->code : TOSA_NONE;
}

/* Whether it declares, reads or writes a variable. */
static inline bool tosa_uses_variable(TosaCode code)
{
    return code >= TOSA_VARIABLE && code <= TOSA_VARIABLE_READ;
}

static inline bool tosa_is_draft(TosaCode code)
{
    return code >= TOSA_DIM && code <= TOSA_ROW_GATHER;
}

/* Whether its result is a !tosa.shape. */
static inline bool tosa_gives_shape(TosaCode code)
{
    return code >= TOSA_CONST_SHAPE && code <= TOSA_LOG2_CEIL_SHAPE;
}

#endif
