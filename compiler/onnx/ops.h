/* The nodes of an ONNX file, as ops. Each is named after its domain and operator, keeps its
 * attributes, and prints in the generic form:
 *
 *     %y = "onnx.Softmax"(%x) <{axis = 1 : i64}> : (tensor<1x4xf32>) -> !onnx.value
 *     %z = "onnx.com.microsoft.Gelu"(%y) : (!onnx.value) -> tensor<1x4xf32>
 *
 * Only a graph's inputs and outputs declare their types. An initializer is a Constant, a subgraph
 * is a region, and a model's own function is a func.func. */
#ifndef TOSA2C_ONNX_OPS_H
#define TOSA2C_ONNX_OPS_H

#include "ir/op.h"

typedef enum {
    ONNX_OPERATOR, /* any but those below */
    ONNX_NONE,     /* in the place of an operand that is left out */
    ONNX_YIELD,    /* ends a subgraph */
    ONNX_CALL,     /* of the function that ONNX_FUNCTION_ATTR names */
    ONNX_CODE_COUNT
} OnnxCode;

extern const OpDef onnx_ops[ONNX_CODE_COUNT];

#define ONNX_PREFIX "onnx."
#define ONNX_VALUE "!onnx.value" /* the type of whatever declares none */

#define ONNX_FUNCTION_ATTR "onnx.function"

/* On a function: the version of the default domain, and the values of the attributes that a call
 * leaves out. */
#define ONNX_OPSET_ATTR "onnx.opset"
#define ONNX_DEFAULTS_ATTR "onnx.defaults"

/* Three kinds of attribute are dictionaries, with these keys. */
#define ONNX_REGION_KEY "region"       /* a subgraph: the index of its region */
#define ONNX_REFERENCE_KEY "ref"       /* the name of an attribute of the enclosing function */
#define ONNX_DATA_TYPE_KEY "data_type" /* a tensor whose type has no Elem, */
#define ONNX_CODES_KEY "codes"         /* and its elements, if they fit a byte each */

enum { ONNX_NEWEST_OPSET = 29 };

/* TensorProto.DataType. */
typedef enum {
    ONNX_UNDEFINED,
    ONNX_FLOAT,
    ONNX_UINT8,
    ONNX_INT8,
    ONNX_UINT16,
    ONNX_INT16,
    ONNX_INT32,
    ONNX_INT64,
    ONNX_STRING,
    ONNX_BOOL,
    ONNX_FLOAT16,
    ONNX_DOUBLE,
    ONNX_UINT32,
    ONNX_UINT64,
    ONNX_COMPLEX64,
    ONNX_COMPLEX128,
    ONNX_BFLOAT16,
    ONNX_FLOAT8E4M3FN,
    ONNX_FLOAT8E4M3FNUZ,
    ONNX_FLOAT8E5M2,
    ONNX_FLOAT8E5M2FNUZ,
    ONNX_UINT4,
    ONNX_INT4,
    ONNX_FLOAT4E2M1,
    ONNX_FLOAT8E8M0,
    ONNX_UINT2,
    ONNX_INT2,
    ONNX_FLOAT6E2M3,
    ONNX_FLOAT6E3M2,
    ONNX_DATA_TYPE_COUNT
} DataType;

typedef struct {
    const char *name;
    Elem elem; /* or ELEM_NONE; the element type is then written !onnx.NAME */
    int bits;  /* in a file; 0 if the reader leaves the elements out */
} DataTypeInfo;

extern const DataTypeInfo data_types[ONNX_DATA_TYPE_COUNT];

/* Both return ONNX_UNDEFINED for what they do not know: a number from a later release of ONNX,
 * or a type that is not a tensor of ONNX's elements. */
DataType data_type_numbered(int64_t number);
DataType data_type_of(const Type *tensor);

const Type *data_element_type(Context *ctx, DataType type);
const Type *onnx_value_type(Context *ctx);

static inline bool onnx_is(const Op *op, OnnxCode code)
{
    return op && op->def->family == FAMILY_ONNX && op->def->code == (int)code;
}

/* For any name that starts with ONNX_PREFIX. */
const OpDef *onnx_op_named(Context *ctx, const char *name);

/* As "Conv" or "com.microsoft.Gelu". */
const char *onnx_operator_name(const Op *op);
bool is_operator(const Op *op, const char *name); /* `op` may be NULL */

/* Whether the op is a function of an ONNX model. */
bool is_onnx_function(Op *op);
bool holds_onnx_function(const Op *module);

#endif
