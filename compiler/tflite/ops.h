/* The operators of a .tflite file, as ops. Each has the name that TensorFlow Lite's schema gives
 * it, in lower case, and the fields of its options as attributes. They print in the generic form:
 *
 *     %y = "tfl.softmax"(%x) <{beta = 1.0 : f32}> : (tensor<1x4xf32>) -> tensor<1x4xf32>
 *
 * Scales and zero points are in the types, and a subgraph is a function. */
#ifndef TOSA2C_TFLITE_OPS_H
#define TOSA2C_TFLITE_OPS_H

#include "ir/op.h"

/* An op's code is the schema's BuiltinOperator, or one of those that follow them here. */
enum {
    TFL_CUSTOM = 32, /* custom_code, custom_options */
    TFL_BUILTIN_COUNT = 210,
    TFL_UNKNOWN = TFL_BUILTIN_COUNT, /* builtin_code: an operator of a later schema */
    TFL_CONST,                       /* value, unless no attribute can hold its elements */
    TFL_NO_VALUE,                    /* in the place of an operand that is left out */
    TFL_VARIABLE,                    /* a tensor that its user updates: name, perhaps value */
    TFL_COUNT
};

typedef enum {
    FIELD_END,
    FIELD_UNUSED,
    FIELD_BOOL,
    FIELD_KEYWORD, /* a byte in the file, a string in the op */
    FIELD_INT,
    FIELD_FLOAT,
    FIELD_INTS,
    FIELD_STRING,
    FIELD_SUBGRAPH, /* an index in the file, a symbol in the op */
    FIELD_ELEMENTS  /* a constant's elements, which are not among the file's options */
} FieldKind;

typedef struct {
    const char *name;
    FieldKind kind;
    int fallback;                /* the schema's default */
    const char *const *keywords; /* ends with NULL */
} OptionField;

/* The schema has a second union of options, whose tags are counted from here. */
enum { SECOND_OPTIONS = 256 };

typedef struct {
    OpDef def;
    int options_tag;           /* in the union BuiltinOptions; 0 if no option matters */
    const OptionField *fields; /* in the schema's order; or NULL */
} TflOp;

extern const TflOp tfl_ops[TFL_COUNT];

/* Element types that are kept as text. */
#define TFL_COMPLEX "complex<f32>"
#define TFL_RESOURCE "!tf_type.resource"
#define TFL_UINT64 "ui64"

/* The attribute of a module that was read from a .tflite file. */
#define TFL_VERSION_ATTR "tfl.schema_version"

static inline bool tfl_is(const Op *op, int code)
{
    return op && op->def == &tfl_ops[code].def;
}

const OpDef *tfl_op_named(const char *name); /* or NULL */

/* The op's attribute, or else the schema's default. A subgraph and elements have no default, and
 * give NULL. */
const Attr *tfl_option(Context *ctx, const Op *op, const char *name);

/* As the runtimes print it: CONV_2D, or a custom operator's own name. */
const char *tfl_operator_name(Context *ctx, const Op *op);

bool holds_tfl_ops(Op *root);

void tfl_verify_op(Context *ctx, const Op *op);

#endif
