/* The ops of MLIR's builtin, func, arith, tensor and scf dialects that stand around TOSA. */
#ifndef TOSA2C_IR_BUILTIN_H
#define TOSA2C_IR_BUILTIN_H

#include "ir/op.h"

typedef enum {
    BUILTIN_NONE,
    BUILTIN_MODULE,
    BUILTIN_FUNC, /* sym_name, function_type; perhaps sym_visibility, arg_attrs, res_attrs */
    BUILTIN_RETURN,
    BUILTIN_CALL,     /* callee */
    BUILTIN_CONSTANT, /* value */
    BUILTIN_CAST,     /* between tensor types that differ only in what they leave unknown */
    BUILTIN_EXTRACT,  /* a tensor and indices; only a tensor of one element can be compiled */
    BUILTIN_IF,       /* an i1; two regions without arguments, each ending in a yield */
    BUILTIN_WHILE,    /* initial values; a region ending in a condition, one ending in a yield */
    BUILTIN_CONDITION,
    BUILTIN_YIELD,
    BUILTIN_COUNT
} BuiltinCode;

/* On a function: an array of the names of its signatures. The user may choose the function by
 * any of them. */
#define EXPORTED_NAMES_ATTR "tf_saved_model.exported_names"

/* The key of the name in the dictionary of a function's argument or result. */
#define PORT_NAME_ATTR "ml_program.identifier"

/* Arrays of strings that name the extents of a function's argument, and the results of any op.
 * An empty string stands for no name. */
#define EXTENT_NAMES_ATTR "names.extents"
#define RESULT_NAMES_ATTR "names.results"

/* On a linked module, whose functions are all entry points: the name of the one that is run,
 * described, or given a schedule. */
#define CHOSEN_ENTRY_ATTR "tosa2c.chosen_entry"
/* On entry points that differ only in their shapes: the prefix that their names share, which may
 * be empty. */
#define SHAPES_OF_ATTR "tosa2c.shapes_of"
/* On a function whose weights have other readers, and so must not be laid out to suit it alone. */
#define SHARES_WEIGHTS_ATTR "tosa2c.shares_weights"

extern const OpDef builtin_ops[BUILTIN_COUNT];

static inline BuiltinCode builtin_code(const Op *op)
{
    return op && op->def->family == FAMILY_BUILTIN ? (BuiltinCode)op->def->code : BUILTIN_NONE;
}

static inline bool is_linked(const Op *module)
{
    return op_string(module, CHOSEN_ENTRY_ATTR);
}

/* The function that is or holds the op, or NULL. */
Op *enclosing_function(Op *op);

static inline bool shares_weights(Op *op)
{
    return enclosing_function(op) && op_attr(enclosing_function(op), SHARES_WEIGHTS_ATTR);
}

Op *module_create(Context *ctx, Loc loc);
Value *build_constant(const Builder *b, const Attr *dense);

/* Maps each interned sym_name in the module to its op. */
Map module_symbols(Context *ctx, const Op *module);

/* Whether it is a tensor.extract whose indices can only be zeros. */
bool extracts_only_element(const Op *op);

const Type *func_type(const Op *func);

/* The model's own name for an argument or a result, or NULL. */
const char *func_argument_name(const Op *func, int index);
const char *func_result_name(const Op *func, int index);

/* Likewise for an extent of an argument, and for an op's result. */
const char *func_extent_name(const Op *func, int argument, int axis);
const char *value_name(const Value *result);

/* Sets function_type from the body's arguments and returned values. */
void func_update_type(Context *ctx, Op *func);

#endif
