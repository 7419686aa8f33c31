#include "tosa/ops.h"

#include <string.h>

#include "tosa/print.h"

static const char *const nan_modes[] = {"PROPAGATE", "IGNORE", NULL};
static const char *const resize_modes[] = {"NEAREST_NEIGHBOR", "BILINEAR", NULL};
static const char *const rounding_modes[] = {"SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND", NULL};

// clang-format off
#define PLAIN(attr_name, attr_kind) {.name = (attr_name), .kind = (attr_kind)}
#define BOOL(attr_name) {.name = (attr_name), .kind = ATTR_SCALAR, .elem = ELEM_I1}
#define INTS(attr_name, n) {.name = (attr_name), .kind = ATTR_INTS, .elem = ELEM_I64, .length = (n)}

static const AttrSpec
    acc_type = PLAIN("acc_type", ATTR_TYPE),
    axis = {.name = "axis", .kind = ATTR_SCALAR, .elem = ELEM_I32},
    dilation2 = INTS("dilation", 2),
    dilation3 = INTS("dilation", 3),
    domain_name = PLAIN("domain_name", ATTR_STRING),
    implementation_attrs = PLAIN("implementation_attrs", ATTR_STRING),
    initial_value = {.name = "initial_value", .kind = ATTR_DENSE, .optional = true},
    input_unsigned = BOOL("input_unsigned"),
    inverse = BOOL("inverse"),
    kernel = INTS("kernel", 2),
    local_bound = {.name = "local_bound", .kind = ATTR_SCALAR, .elem = ELEM_I1, .optional = true},
    max_val = PLAIN("max_val", ATTR_SCALAR),
    min_val = PLAIN("min_val", ATTR_SCALAR),
    mode = {.name = "mode", .kind = ATTR_ENUM, .enum_name = "tosa.resize_mode", .keywords = resize_modes},
    nan_mode = {.name = "nan_mode", .kind = ATTR_ENUM, .optional = true,
                .enum_name = "tosa.nan_mode", .keywords = nan_modes},
    operator_name = PLAIN("operator_name", ATTR_STRING),
    out_pad = INTS("out_pad", 4),
    output_unsigned = BOOL("output_unsigned"),
    pad4 = INTS("pad", 4),
    pad6 = INTS("pad", 6),
    per_channel = BOOL("per_channel"),
    perms = {.name = "perms", .kind = ATTR_INTS, .elem = ELEM_I32},
    round_flag = BOOL("round"),
    rounding_mode = {.name = "rounding_mode", .kind = ATTR_ENUM,
                     .enum_name = "tosa.rounding_mode", .keywords = rounding_modes},
    scale32 = BOOL("scale32"),
    stride2 = INTS("stride", 2),
    stride3 = INTS("stride", 3),
    sym_name = PLAIN("sym_name", ATTR_STRING),
    values = PLAIN("values", ATTR_DENSE),
    var_shape = PLAIN("var_shape", ATTR_DENSE),
    var_type = PLAIN("type", ATTR_TYPE),
    variable_name = PLAIN("name", ATTR_STRING);

#define TENSOR(name) {name, OPERAND_TENSOR}
#define CONSTANT(name) {name, OPERAND_CONSTANT}
#define SHAPE(name) {name, OPERAND_SHAPE}
#define LIST(name) {name, OPERAND_LIST}

#define UNARY .operands = {TENSOR("input1")}
#define BINARY .operands = {TENSOR("input1"), TENSOR("input2")}
#define INPUT .operands = {TENSOR("input")}
#define CONVOLUTION .operands = {TENSOR("input"), TENSOR("weight"), TENSOR("bias"), \
                                 CONSTANT("input_zp"), CONSTANT("weight_zp")}

enum {
    EFFECTS = 0,
    PURE = TRAIT_PURE,
    POINTWISE = PURE | TRAIT_ELEMENTWISE,
    SYMMETRIC = POINTWISE | TRAIT_COMMUTATIVE,
    ANY = ANY_RESULT_COUNT
};

#define OP(CODE, op_name, op_traits, results, ...)                                                 \
    [TOSA_##CODE] = {.def = {.name = "tosa." op_name, .family = FAMILY_TOSA, .code = TOSA_##CODE,  \
                             .traits = (op_traits),                                                \
                             .print = TOSA_##CODE == TOSA_CONST ? NULL : tosa_print},              \
                     .result_count = (results), __VA_ARGS__}

const TosaOp tosa_ops[TOSA_COUNT] = {
    /* Tensor operators */
    OP(ARGMAX, "argmax", PURE, 1, INPUT, .attrs = {&axis, &nan_mode}),
    OP(AVG_POOL2D, "avg_pool2d", PURE, 1,
       .operands = {TENSOR("input"), CONSTANT("input_zp"), CONSTANT("output_zp")},
       .attrs = {&kernel, &stride2, &pad4, &acc_type}),
    OP(CONV2D, "conv2d", PURE, 1, CONVOLUTION,
       .attrs = {&pad4, &stride2, &dilation2, &acc_type, &local_bound}),
    OP(CONV3D, "conv3d", PURE, 1, CONVOLUTION,
       .attrs = {&pad6, &stride3, &dilation3, &acc_type, &local_bound}),
    OP(DEPTHWISE_CONV2D, "depthwise_conv2d", PURE, 1, CONVOLUTION,
       .attrs = {&pad4, &stride2, &dilation2, &acc_type, &local_bound}),
    OP(FFT2D, "fft2d", PURE, 2, .operands = {TENSOR("input_real"), TENSOR("input_imag")},
       .attrs = {&inverse, &local_bound}),
    OP(MATMUL, "matmul", PURE, 1,
       .operands = {TENSOR("a"), TENSOR("b"), CONSTANT("a_zp"), CONSTANT("b_zp")}),
    OP(MAX_POOL2D, "max_pool2d", PURE, 1, INPUT, .attrs = {&kernel, &stride2, &pad4, &nan_mode}),
    OP(RFFT2D, "rfft2d", PURE, 2, .operands = {TENSOR("input_real")}, .attrs = {&local_bound}),
    OP(TRANSPOSE_CONV2D, "transpose_conv2d", PURE, 1, CONVOLUTION,
       .attrs = {&out_pad, &stride2, &acc_type, &local_bound}),

    /* Activation functions */
    OP(CLAMP, "clamp", POINTWISE, 1, INPUT, .attrs = {&min_val, &max_val, &nan_mode}),
    OP(ERF, "erf", POINTWISE, 1, INPUT),
    OP(SIGMOID, "sigmoid", POINTWISE, 1, INPUT),
    OP(TANH, "tanh", POINTWISE, 1, INPUT),

    /* Elementwise binary operators */
    OP(ADD, "add", SYMMETRIC, 1, BINARY),
    OP(ARITHMETIC_RIGHT_SHIFT, "arithmetic_right_shift", POINTWISE, 1, BINARY, .attrs = {&round_flag}),
    OP(BITWISE_AND, "bitwise_and", SYMMETRIC, 1, BINARY),
    OP(BITWISE_OR, "bitwise_or", SYMMETRIC, 1, BINARY),
    OP(BITWISE_XOR, "bitwise_xor", SYMMETRIC, 1, BINARY),
    OP(INTDIV, "intdiv", POINTWISE, 1, BINARY),
    OP(LOGICAL_AND, "logical_and", SYMMETRIC, 1, BINARY),
    OP(LOGICAL_LEFT_SHIFT, "logical_left_shift", POINTWISE, 1, BINARY),
    OP(LOGICAL_RIGHT_SHIFT, "logical_right_shift", POINTWISE, 1, BINARY),
    OP(LOGICAL_OR, "logical_or", SYMMETRIC, 1, BINARY),
    OP(LOGICAL_XOR, "logical_xor", SYMMETRIC, 1, BINARY),
    OP(MAXIMUM, "maximum", SYMMETRIC, 1, BINARY, .attrs = {&nan_mode}),
    OP(MINIMUM, "minimum", SYMMETRIC, 1, BINARY, .attrs = {&nan_mode}),
    OP(MUL, "mul", SYMMETRIC, 1, .operands = {TENSOR("input1"), TENSOR("input2"), CONSTANT("shift")}),
    OP(POW, "pow", POINTWISE, 1, BINARY),
    OP(SUB, "sub", POINTWISE, 1, BINARY),
    OP(TABLE, "table", POINTWISE, 1, .operands = {TENSOR("input1"), CONSTANT("table")}),

    /* Elementwise unary operators */
    OP(ABS, "abs", POINTWISE, 1, UNARY),
    OP(BITWISE_NOT, "bitwise_not", POINTWISE, 1, UNARY),
    OP(CEIL, "ceil", POINTWISE, 1, UNARY),
    OP(CLZ, "clz", POINTWISE, 1, UNARY),
    OP(COS, "cos", POINTWISE, 1, UNARY),
    OP(EXP, "exp", POINTWISE, 1, UNARY),
    OP(FLOOR, "floor", POINTWISE, 1, UNARY),
    OP(LOG, "log", POINTWISE, 1, UNARY),
    OP(LOGICAL_NOT, "logical_not", POINTWISE, 1, UNARY),
    OP(NEGATE, "negate", POINTWISE, 1,
       .operands = {TENSOR("input1"), CONSTANT("input1_zp"), CONSTANT("output_zp")}),
    OP(RECIPROCAL, "reciprocal", POINTWISE, 1, UNARY),
    OP(RSQRT, "rsqrt", POINTWISE, 1, UNARY),
    OP(SIN, "sin", POINTWISE, 1, UNARY),

    /* Elementwise ternary and comparison operators */
    OP(SELECT, "select", POINTWISE, 1,
       .operands = {TENSOR("input1"), TENSOR("input2"), TENSOR("input3")}),
    OP(EQUAL, "equal", SYMMETRIC, 1, BINARY),
    OP(GREATER, "greater", POINTWISE, 1, BINARY),
    OP(GREATER_EQUAL, "greater_equal", POINTWISE, 1, BINARY),

    /* Reduction operators */
    OP(REDUCE_ALL, "reduce_all", PURE, 1, INPUT, .attrs = {&axis}),
    OP(REDUCE_ANY, "reduce_any", PURE, 1, INPUT, .attrs = {&axis}),
    OP(REDUCE_MAX, "reduce_max", PURE, 1, INPUT, .attrs = {&axis, &nan_mode}),
    OP(REDUCE_MIN, "reduce_min", PURE, 1, INPUT, .attrs = {&axis, &nan_mode}),
    OP(REDUCE_PRODUCT, "reduce_product", PURE, 1, INPUT, .attrs = {&axis}),
    OP(REDUCE_SUM, "reduce_sum", PURE, 1, INPUT, .attrs = {&axis}),

    /* Data layout */
    OP(CONCAT, "concat", PURE, 1, .operands = {LIST("input1")}, .attrs = {&axis}),
    OP(PAD, "pad", PURE, 1, .operands = {TENSOR("input1"), SHAPE("padding"), CONSTANT("pad_const")}),
    OP(RESHAPE, "reshape", PURE, 1, .operands = {TENSOR("input1"), SHAPE("shape")}),
    OP(REVERSE, "reverse", PURE, 1, UNARY, .attrs = {&axis}),
    OP(SLICE, "slice", PURE, 1, .operands = {TENSOR("input1"), SHAPE("start"), SHAPE("size")}),
    OP(TILE, "tile", PURE, 1, .operands = {TENSOR("input1"), SHAPE("multiples")}),
    OP(TRANSPOSE, "transpose", PURE, 1, UNARY, .attrs = {&perms}),

    /* Scatter, gather and image operators */
    OP(GATHER, "gather", PURE, 1, .operands = {TENSOR("values"), TENSOR("indices")}),
    OP(SCATTER, "scatter", PURE, 1,
       .operands = {TENSOR("values_in"), TENSOR("indices"), TENSOR("input")}),
    OP(RESIZE, "resize", PURE, 1,
       .operands = {TENSOR("input"), SHAPE("scale"), SHAPE("offset"), SHAPE("border")},
       .attrs = {&mode}),

    /* Type conversion */
    OP(CAST, "cast", POINTWISE, 1, INPUT),
    OP(RESCALE, "rescale", PURE, 1,
       .operands = {TENSOR("input"), CONSTANT("multiplier"), CONSTANT("shift"),
                    CONSTANT("input_zp"), CONSTANT("output_zp")},
       .attrs = {&scale32, &rounding_mode, &per_channel, &input_unsigned, &output_unsigned}),
    OP(APPLY_SCALE, "apply_scale", POINTWISE, 1,
       .operands = {TENSOR("value"), TENSOR("multiplier"), TENSOR("shift")},
       .attrs = {&rounding_mode}),

    /* Data nodes and custom operators */
    OP(CONST, "const", PURE | TRAIT_CONSTANT, 1, .attrs = {&values}),
    OP(CONST_SHAPE, "const_shape", PURE | TRAIT_CONSTANT, 1, .attrs = {&values}),
    OP(IDENTITY, "identity", PURE, 1, UNARY),
    OP(CUSTOM, "custom", EFFECTS, ANY, .operands = {LIST("input_list")},
       .attrs = {&operator_name, &domain_name, &implementation_attrs}),

    /* Control flow */
    OP(COND_IF, "cond_if", PURE, ANY, .region_count = 2,
       .operands = {TENSOR("condition"), LIST("input_list")}),
    OP(WHILE_LOOP, "while_loop", PURE, ANY, .region_count = 2, .operands = {LIST("input_list")}),
    OP(YIELD, "yield", TRAIT_TERMINATOR, 0, .operands = {LIST("inputs")}),

    /* Variables */
    OP(VARIABLE, "variable", EFFECTS, 0, .attrs = {&sym_name, &var_shape, &var_type, &initial_value}),
    OP(VARIABLE_WRITE, "variable_write", EFFECTS, 0, UNARY, .attrs = {&variable_name}),
    OP(VARIABLE_READ, "variable_read", EFFECTS, 1, .attrs = {&variable_name}),
};
// clang-format on

const TosaOp *tosa_op_named(const char *name, size_t length)
{
    for (TosaCode code = TOSA_NONE + 1; code < TOSA_COUNT; code++) {
        const char *candidate = tosa_ops[code].def.name;
        if (strlen(candidate) == length && memcmp(candidate, name, length) == 0)
            return &tosa_ops[code];
    }
    return NULL;
}
