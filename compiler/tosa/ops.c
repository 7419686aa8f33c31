#include "tosa/ops.h"

#include "tosa/print.h"
#include "tosa/rules/rules.h"

static const char *const nan_modes[] = {"PROPAGATE", "IGNORE", NULL};
static const char *const resize_modes[] = {"NEAREST_NEIGHBOR", "BILINEAR", NULL};
static const char *const rounding_modes[] = {"SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND", NULL};

// clang-format off
#define PLAIN(attr_name, attr_kind) {.name = (attr_name), .kind = (attr_kind)}
#define BOOL(attr_name) {.name = (attr_name), .kind = ATTR_SCALAR, .elem = ELEM_I1}
#define INTS(attr_name, n) {.name = (attr_name), .kind = ATTR_INTS, .elem = ELEM_I64, .length = (n)}

static const AttrSpec
    acc_type = PLAIN("acc_type", ATTR_TYPE),
    allow_broadcast = BOOL("allow_broadcast"),
    axis = {.name = "axis", .kind = ATTR_SCALAR, .elem = ELEM_I32},
    cast_unsigned = {.name = "input_unsigned", .kind = ATTR_SCALAR, .elem = ELEM_I1, .optional = true},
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

/* What a row needs: its profiles, then its extensions. */
#define INT PRO_INT, 0
#define FP PRO_FP, 0
#define BOTH ALL_PROFILES, 0
#define INT4 PRO_INT, EXT_INT4
#define INT16 PRO_INT, EXT_INT16
#define BF PRO_FP, EXT_BF16
#define E4 PRO_FP, EXT_FP8E4M3
#define E5 PRO_FP, EXT_FP8E5M2

/* A row of the 1.1 draft needs the extension of each of its types. */
#define EXTENSION_OF(elem) (ELEM_##elem == ELEM_I64 ? EXT_INT64 : ELEM_##elem == ELEM_BF16 ? EXT_BF16 : \
                            ELEM_##elem == ELEM_F8E4M3 ? EXT_FP8E4M3 : \
                            ELEM_##elem == ELEM_F8E5M2 ? EXT_FP8E5M2 : 0)
#define DRAFT(profiles, a, b, c) profiles, EXTENSION_OF(a) | EXTENSION_OF(b) | EXTENSION_OF(c), true
#define INT64 ALL_PROFILES, EXT_INT64, true

#define ONE(in, ...) {__VA_ARGS__, .elems = {[SLOT_IN] = ELEM_##in}}
#define TO(in, out, ...) {__VA_ARGS__, .elems = {[SLOT_IN] = ELEM_##in, [SLOT_OUT] = ELEM_##out}}
#define POOL(in, acc, ...) {__VA_ARGS__, .elems = {[SLOT_IN] = ELEM_##in, [SLOT_ACC] = ELEM_##acc}}
#define INDEXED_BY(in, index, ...) {__VA_ARGS__, .elems = {[SLOT_IN] = ELEM_##in, [SLOT_INDEX] = ELEM_##index}}
#define INDEXED(in, ...) INDEXED_BY(in, I32, __VA_ARGS__)
#define MIXED(in, weight, out, ...) \
    {__VA_ARGS__, .elems = {[SLOT_IN] = ELEM_##in, [SLOT_WEIGHT] = ELEM_##weight, [SLOT_OUT] = ELEM_##out}}
#define ALIKE(in, out, ...) MIXED(in, in, out, __VA_ARGS__)
#define CONV(in, weight, out, acc, ...) \
    {__VA_ARGS__, .elems = {[SLOT_IN] = ELEM_##in, [SLOT_WEIGHT] = ELEM_##weight, [SLOT_BIAS] = ELEM_##out, \
                            [SLOT_OUT] = ELEM_##out, [SLOT_ACC] = ELEM_##acc}}

#define INTEGERS(...) ONE(I8, __VA_ARGS__), ONE(I16, __VA_ARGS__), ONE(I32, __VA_ARGS__)
#define FLOATS ONE(F16, FP), ONE(BF16, BF), ONE(F32, FP)
#define FP8S ONE(F8E4M3, E4), ONE(F8E5M2, E5)
#define FLOATS_KEPT TO(F16, F16, FP), TO(BF16, BF16, BF), TO(F32, F32, FP)
#define TO_INTEGERS(in, ...) TO(in, I8, __VA_ARGS__), TO(in, I16, __VA_ARGS__), TO(in, I32, __VA_ARGS__)
#define TO_FLOATS(in) TO(in, F16, FP), TO(in, BF16, BF), TO(in, F32, FP)
#define INDEXED_FLOATS INDEXED(F8E4M3, E4), INDEXED(F8E5M2, E5), INDEXED(F16, FP), INDEXED(BF16, BF), \
                       INDEXED(F32, FP)
#define CONVS CONV(I8, I8, I32, I32, INT), CONV(I8, I4, I32, I32, INT4), CONV(I16, I8, I48, I48, INT16), \
              CONV(F8E4M3, F8E4M3, F16, F16, E4), CONV(F8E5M2, F8E5M2, F16, F16, E5), \
              CONV(F16, F16, F16, F16, FP), CONV(F16, F16, F16, F32, FP), \
              CONV(BF16, BF16, BF16, F32, BF), CONV(F32, F32, F32, F32, FP)

/* These make rows of the draft. ARG_I64 is for an argmax that gives i64, and GATHERED for a
 * gather or a scatter. */
#define ARG_I64(in, profiles) TO(in, I64, DRAFT(profiles, in, I64, NONE))
#define GATHERED(in, index, profiles) INDEXED_BY(in, index, DRAFT(profiles, in, index, NONE))
#define DIM_OF(in, profiles) ONE(in, profiles, EXT_SHAPE | EXTENSION_OF(in), true)
#define RESIZED(in, out) TO(in, out, DRAFT(PRO_FP, in, out, NONE))
#define PRODUCT(a, b, out) MIXED(a, b, out, DRAFT(PRO_FP, a, b, out))
#define FLOAT_CONV(in, weight, out, acc) CONV(in, weight, out, acc, DRAFT(PRO_FP, in, weight, acc))
#define INTEGERS_BY(index) GATHERED(I1, index, ALL_PROFILES), GATHERED(I8, index, ALL_PROFILES), \
                           GATHERED(I16, index, ALL_PROFILES), GATHERED(I32, index, ALL_PROFILES)
#define DRAFT_INDEXED INTEGERS_BY(I32), INTEGERS_BY(I64), GATHERED(I64, I64, ALL_PROFILES), \
                      GATHERED(F8E4M3, I64, PRO_FP), GATHERED(F8E5M2, I64, PRO_FP), \
                      GATHERED(F16, I64, PRO_FP), GATHERED(BF16, I64, PRO_FP), GATHERED(F32, I64, PRO_FP)

/* Each applies the macro `row` to pairs of float types, and passes the other arguments after the
 * pair. The small floats are the two of 8 bits, bf16 and f16. */
#define BY_BF16_OR_FP8(row, a, ...) row(a, F8E4M3, __VA_ARGS__), row(a, F8E5M2, __VA_ARGS__), row(a, BF16, __VA_ARGS__)
#define BY_SMALL(row, a, ...) BY_BF16_OR_FP8(row, a, __VA_ARGS__), row(a, F16, __VA_ARGS__)
#define SMALL_PAIRS_BUT_TWO_F16(row, ...) \
    BY_SMALL(row, F8E4M3, __VA_ARGS__), BY_SMALL(row, F8E5M2, __VA_ARGS__), \
    BY_SMALL(row, BF16, __VA_ARGS__), BY_BF16_OR_FP8(row, F16, __VA_ARGS__)
#define PAIRS_BUT_TWO_F32(row, ...) \
    SMALL_PAIRS_BUT_TWO_F16(row, __VA_ARGS__), row(F16, F16, __VA_ARGS__), BY_SMALL(row, F32, __VA_ARGS__), \
    row(F8E4M3, F32, __VA_ARGS__), row(F8E5M2, F32, __VA_ARGS__), row(BF16, F32, __VA_ARGS__), \
    row(F16, F32, __VA_ARGS__)

#define ROWS(...) {__VA_ARGS__, {0}}

static const TypeRow
    add_rows[] = ROWS(ONE(I32, BOTH), FLOATS, ONE(I64, INT64)),
    argmax_rows[] = ROWS(TO(I8, I32, INT), TO(I16, I32, INT16), TO(F8E4M3, I32, E4),
                         TO(F8E5M2, I32, E5), TO(F16, I32, FP), TO(BF16, I32, BF), TO(F32, I32, FP),
                         ARG_I64(I8, ALL_PROFILES), ARG_I64(I16, ALL_PROFILES), ARG_I64(I32, ALL_PROFILES),
                         ARG_I64(I64, ALL_PROFILES), ARG_I64(F8E4M3, PRO_FP), ARG_I64(F8E5M2, PRO_FP),
                         ARG_I64(F16, PRO_FP), ARG_I64(BF16, PRO_FP), ARG_I64(F32, PRO_FP)),
    avg_pool_rows[] = ROWS(POOL(I8, I32, INT), POOL(I16, I32, INT16), POOL(F8E4M3, F16, E4),
                           POOL(F8E5M2, F16, E5), POOL(F16, F16, FP), POOL(F16, F32, FP),
                           POOL(BF16, F32, BF), POOL(F32, F32, FP)),
    bool_rows[] = ROWS(ONE(I1, BOTH)),
    cast_rows[] = ROWS(TO_INTEGERS(I1, INT),
                       TO(I8, I1, INT), TO(I8, I16, INT), TO(I8, I32, INT), TO_FLOATS(I8),
                       TO(I16, I1, INT), TO(I16, I8, INT), TO(I16, I32, INT), TO_FLOATS(I16),
                       TO(I32, I1, INT), TO(I32, I8, INT), TO(I32, I16, INT), TO_FLOATS(I32),
                       TO(F8E4M3, F16, E4), TO(F8E4M3, BF16, E4 | EXT_BF16), TO(F8E4M3, F32, E4),
                       TO(F8E5M2, F16, E5), TO(F8E5M2, BF16, E5 | EXT_BF16), TO(F8E5M2, F32, E5),
                       TO_INTEGERS(F16, FP), TO(F16, F8E4M3, E4), TO(F16, F8E5M2, E5), TO(F16, F32, FP),
                       TO_INTEGERS(BF16, BF), TO(BF16, F8E4M3, E4 | EXT_BF16),
                       TO(BF16, F8E5M2, E5 | EXT_BF16), TO(BF16, F32, BF),
                       TO_INTEGERS(F32, FP), TO(F32, F8E4M3, E4), TO(F32, F8E5M2, E5),
                       TO(F32, F16, FP), TO(F32, BF16, BF),
                       TO(I1, I64, INT64), TO(I32, I64, INT64), TO(I64, I1, INT64), TO(I64, I32, INT64),
                       TO(I1, F32, FP, true), TO(F32, I1, FP, true)),
    clamp_rows[] = ROWS(ONE(I8, INT), ONE(I16, INT16), FLOATS),
    clz_rows[] = ROWS(ONE(I32, INT), ONE(I64, INT64)),
    comparison_rows[] = ROWS(TO(I32, I1, INT), TO(F16, I1, FP), TO(BF16, I1, BF), TO(F32, I1, FP),
                             TO(I64, I1, INT64)),
    concat_rows[] = ROWS(ONE(I1, BOTH), ONE(I8, INT), ONE(I16, INT16), ONE(I32, INT), FP8S, FLOATS,
                         ONE(I64, INT64)),
    control_flow_rows[] = ROWS(ONE(NONE, ALL_PROFILES, EXT_CONTROLFLOW)),
    conv_rows[] = ROWS(CONVS, SMALL_PAIRS_BUT_TWO_F16(FLOAT_CONV, F16, BF16), FLOAT_CONV(F16, F16, F16, BF16),
                       SMALL_PAIRS_BUT_TWO_F16(FLOAT_CONV, F16, F32), PAIRS_BUT_TWO_F32(FLOAT_CONV, F32, F32)),
    data_rows[] = ROWS(ONE(I1, BOTH), ONE(I4, INT4), INTEGERS(BOTH), ONE(I48, INT16), FP8S, FLOATS,
                       ONE(I64, INT64)),
    depthwise_rows[] = ROWS(CONVS, FLOAT_CONV(F8E4M3, F8E4M3, F32, F32), FLOAT_CONV(F8E5M2, F8E5M2, F32, F32)),
    dim_rows[] = ROWS(DIM_OF(I1, ALL_PROFILES), DIM_OF(I8, PRO_INT), DIM_OF(I16, PRO_INT),
                      DIM_OF(I32, PRO_INT), DIM_OF(I64, ALL_PROFILES), DIM_OF(F8E4M3, PRO_FP),
                      DIM_OF(F8E5M2, PRO_FP), DIM_OF(F16, PRO_FP), DIM_OF(BF16, PRO_FP),
                      DIM_OF(F32, PRO_FP)),
    fft_rows[] = ROWS(ONE(F32, PRO_FP, EXT_FFT)),
    float_rows[] = ROWS(FLOATS),
    i32_or_float_rows[] = ROWS(ONE(I32, INT), FLOATS, ONE(I64, INT64)),
    indexed_rows[] = ROWS(INDEXED(I8, INT), INDEXED(I16, INT), INDEXED(I32, INT), INDEXED_FLOATS, DRAFT_INDEXED),
    intdiv_rows[] = ROWS(ONE(I32, BOTH), ONE(I64, INT64)),
    integer_rows[] = ROWS(INTEGERS(INT), ONE(I64, INT64)),
    layout_rows[] = ROWS(ONE(I1, BOTH), INTEGERS(INT), FP8S, FLOATS, ONE(I64, INT64)),
    logical_shift_rows[] = ROWS(INTEGERS(BOTH), ONE(I64, INT64)),
    matmul_rows[] = ROWS(ALIKE(I8, I32, INT), ALIKE(I16, I48, INT16), ALIKE(F8E4M3, F16, E4),
                         ALIKE(F8E5M2, F16, E5), ALIKE(F16, F16, FP), ALIKE(F16, F32, FP),
                         ALIKE(BF16, F32, BF), ALIKE(F32, F32, FP),
                         PRODUCT(F8E4M3, F8E4M3, F32), PRODUCT(F8E5M2, F8E5M2, F32),
                         PRODUCT(F8E4M3, F8E5M2, F16), PRODUCT(F8E4M3, F8E5M2, F32),
                         PRODUCT(F8E5M2, F8E4M3, F16), PRODUCT(F8E5M2, F8E4M3, F32)),
    matmul_t_rows[] = ROWS(ALIKE(I8, I32, INT), ALIKE(I16, I48, INT16), ALIKE(F16, F16, FP), ALIKE(F32, F32, FP),
                           SMALL_PAIRS_BUT_TWO_F16(PRODUCT, BF16), PAIRS_BUT_TWO_F32(PRODUCT, F32)),
    max_pool_rows[] = ROWS(ONE(I8, INT), ONE(I16, INT16), FP8S, FLOATS),
    mul_rows[] = ROWS(TO(I8, I32, INT), TO(I16, I32, INT), TO(I32, I32, BOTH), FLOATS_KEPT,
                      TO(I64, I64, INT64)),
    number_rows[] = ROWS(INTEGERS(INT), FLOATS, ONE(I64, INT64)),
    rescale_rows[] = ROWS(TO_INTEGERS(I8, INT), TO_INTEGERS(I16, INT), TO_INTEGERS(I32, INT),
                          TO_INTEGERS(I48, INT16)),
    resize_rows[] = ROWS(TO(I8, I32, INT), TO(I8, I8, INT), TO(I16, I48, INT16), TO(I16, I16, INT16),
                         FLOATS_KEPT, RESIZED(F8E4M3, F8E4M3), RESIZED(F8E4M3, F8E5M2), RESIZED(F8E5M2, F8E4M3),
                         RESIZED(F8E5M2, F8E5M2)),
    row_gather_rows[] = ROWS(INDEXED_FLOATS, DRAFT_INDEXED, GATHERED(I64, I32, ALL_PROFILES)),
    select_rows[] = ROWS(ONE(I1, BOTH), INTEGERS(INT), FLOATS, ONE(I64, INT64)),
    shape_rows[] = ROWS(ONE(NONE, ALL_PROFILES, EXT_SHAPE)),
    table_rows[] = ROWS(ALIKE(I8, I8, INT), ALIKE(I16, I32, INT16)),
    untyped_rows[] = ROWS(ONE(NONE, BOTH)),
    variable_rows[] = ROWS(ONE(I8, PRO_INT, EXT_VARIABLE), ONE(F16, PRO_FP, EXT_VARIABLE),
                           ONE(F32, PRO_FP, EXT_VARIABLE));

#define TENSOR(name, slot, rank) {name, OPERAND_TENSOR, SLOT_##slot, rank, ELEM_NONE}
#define BOOLS(name, slot) {name, OPERAND_TENSOR, SLOT_##slot, ANY_RANK, ELEM_I1}
#define CONSTANT(name, slot, rank) {name, OPERAND_CONSTANT, SLOT_##slot, rank, ELEM_NONE}
#define SCALAR(name, slot) CONSTANT(name, slot, ONE_ELEMENT)
#define SHIFT(rank) {"shift", OPERAND_CONSTANT, SLOT_FREE, rank, ELEM_I8}
#define COUNT(name) {name, OPERAND_CONSTANT, SLOT_FREE, ONE_ELEMENT, ELEM_I32}
#define SHAPE(name, length) {name, OPERAND_SHAPE, SLOT_FREE, length, ELEM_NONE}
#define LIST(name) {name, OPERAND_LIST, SLOT_FREE, ANY_RANK, ELEM_NONE}
#define ANY_SHAPE(name) TENSOR(name, IN, ANY_RANK)
#define NOT_SCALAR(name) TENSOR(name, IN, NONZERO_RANK)

/* Families of ops. */
#define UNARY(operand, op_rows) .operands = {ANY_SHAPE(operand)}, .rows = (op_rows), .rule = same_shape_rule
#define TRIGONOMETRIC .operands = {ANY_SHAPE("input1")}, .rows = float_rows, .rule = trigonometric_rule
#define PAIR ANY_SHAPE("input1"), ANY_SHAPE("input2")
#define BINARY(op_rows) .operands = {PAIR}, .rows = (op_rows), .rule = broadcast_rule
#define BITWISE BINARY(integer_rows), .more_kinds = KIND_BOOL
#define LOGICAL .operands = {BOOLS("input1", IN), BOOLS("input2", IN)}, .rows = bool_rows, \
                .rule = broadcast_rule
#define COMPARISON .operands = {PAIR}, .result_slot = SLOT_OUT, .rows = comparison_rows, \
                   .rule = comparison_rule
#define REDUCTION(op_rows) .operands = {ANY_SHAPE("input")}, .rows = (op_rows), .rule = reduction_rule
#define CONVOLUTION(rank, op_rows) \
    .operands = {TENSOR("input", IN, rank), TENSOR("weight", WEIGHT, rank), TENSOR("bias", BIAS, 1), \
                 SCALAR("input_zp", IN), SCALAR("weight_zp", WEIGHT)}, \
    .result_slot = SLOT_OUT, .rows = (op_rows)
#define MATRIX_PRODUCT(op_rows) \
    .operands = {ANY_SHAPE("a"), TENSOR("b", WEIGHT, ANY_RANK), SCALAR("a_zp", IN), SCALAR("b_zp", WEIGHT)}, \
    .result_slot = SLOT_OUT, .rows = (op_rows), .rule = matmul_rule
#define SEARCH .operands = {NOT_SCALAR("input")}, .attrs = {&axis, &nan_mode}, .result_slot = SLOT_OUT, \
               .rows = argmax_rows, .rule = argmax_rule
#define WINDOW SHAPE("kernel", 2), SHAPE("stride", 2), SHAPE("pad", 4)
#define ON_SHAPES(op_rule) .result_slot = SLOT_FREE, .rows = shape_rows, .rule = (op_rule)
#define SHAPE_PAIR .operands = {SHAPE("input1", ANY_RANK), SHAPE("input2", ANY_RANK)}
#define SHAPE_BINARY SHAPE_PAIR, ON_SHAPES(shape_arithmetic_rule)
#define SHAPE_UNARY .operands = {SHAPE("input", ANY_RANK)}, ON_SHAPES(shape_arithmetic_rule)
#define CONTROL_FLOW .region_count = 2, .result_slot = SLOT_FREE, .rows = control_flow_rows
#define STATE .rows = variable_rows, .more_kinds = KIND_BOOL

enum {
    EFFECTS = 0,
    PURE = TRAIT_PURE,
    POINTWISE = PURE | TRAIT_ELEMENTWISE,
    SYMMETRIC = POINTWISE | TRAIT_COMMUTATIVE,
    ANY = ANY_RESULT_COUNT
};

#define OP(CODE, op_name, op_traits, results, ...)                                                 \
    [TOSA_##CODE] = {.def = {.name = "tosa." op_name, .family = FAMILY_TOSA, .code = TOSA_##CODE,  \
                             .traits = (op_traits), .verify = tosa_verify_op,                                                \
                             .print = TOSA_##CODE == TOSA_CONST ? NULL : tosa_print},              \
                     .result_count = (results), __VA_ARGS__}

const TosaOp tosa_ops[TOSA_COUNT] = {
    /* Tensor operators */
    OP(ARGMAX, "argmax", PURE, 1, SEARCH),
    OP(AVG_POOL2D, "avg_pool2d", PURE, 1,
       .operands = {TENSOR("input", IN, 4), SCALAR("input_zp", IN), SCALAR("output_zp", IN)},
       .attrs = {&kernel, &stride2, &pad4, &acc_type}, .rows = avg_pool_rows, .rule = avg_pool_rule),
    OP(CONV2D, "conv2d", PURE, 1, CONVOLUTION(4, conv_rows),
       .attrs = {&pad4, &stride2, &dilation2, &acc_type, &local_bound}, .rule = conv_rule),
    OP(CONV3D, "conv3d", PURE, 1, CONVOLUTION(5, conv_rows),
       .attrs = {&pad6, &stride3, &dilation3, &acc_type, &local_bound}, .rule = conv_rule),
    OP(DEPTHWISE_CONV2D, "depthwise_conv2d", PURE, 1, CONVOLUTION(4, depthwise_rows),
       .attrs = {&pad4, &stride2, &dilation2, &acc_type, &local_bound}, .rule = depthwise_rule),
    OP(FFT2D, "fft2d", PURE, 2, .operands = {TENSOR("input_real", IN, 3), TENSOR("input_imag", IN, 3)},
       .attrs = {&inverse, &local_bound}, .rows = fft_rows, .rule = fft_rule),
    OP(MATMUL, "matmul", PURE, 1, MATRIX_PRODUCT(matmul_rows)),
    OP(MAX_POOL2D, "max_pool2d", PURE, 1, .operands = {TENSOR("input", IN, 4)},
       .attrs = {&kernel, &stride2, &pad4, &nan_mode}, .rows = max_pool_rows, .rule = pool_rule),
    OP(RFFT2D, "rfft2d", PURE, 2, .operands = {TENSOR("input_real", IN, 3)}, .attrs = {&local_bound},
       .rows = fft_rows, .rule = rfft_rule),
    OP(TRANSPOSE_CONV2D, "transpose_conv2d", PURE, 1, CONVOLUTION(4, conv_rows),
       .attrs = {&out_pad, &stride2, &acc_type, &local_bound}, .rule = transpose_conv_rule),

    /* Activation functions */
    OP(CLAMP, "clamp", POINTWISE, 1, .operands = {ANY_SHAPE("input")},
       .attrs = {&min_val, &max_val, &nan_mode}, .rows = clamp_rows, .rule = clamp_rule),
    OP(ERF, "erf", POINTWISE, 1, UNARY("input", float_rows)),
    OP(SIGMOID, "sigmoid", POINTWISE, 1, UNARY("input", float_rows)),
    OP(TANH, "tanh", POINTWISE, 1, UNARY("input", float_rows)),

    /* Elementwise binary operators */
    OP(ADD, "add", SYMMETRIC, 1, BINARY(add_rows)),
    OP(ARITHMETIC_RIGHT_SHIFT, "arithmetic_right_shift", POINTWISE, 1, BINARY(integer_rows),
       .attrs = {&round_flag}),
    OP(BITWISE_AND, "bitwise_and", SYMMETRIC, 1, BITWISE),
    OP(BITWISE_OR, "bitwise_or", SYMMETRIC, 1, BITWISE),
    OP(BITWISE_XOR, "bitwise_xor", SYMMETRIC, 1, BITWISE),
    OP(INTDIV, "intdiv", POINTWISE, 1, BINARY(intdiv_rows)),
    OP(LOGICAL_AND, "logical_and", SYMMETRIC, 1, LOGICAL),
    OP(LOGICAL_LEFT_SHIFT, "logical_left_shift", POINTWISE, 1, BINARY(logical_shift_rows)),
    OP(LOGICAL_RIGHT_SHIFT, "logical_right_shift", POINTWISE, 1, BINARY(logical_shift_rows)),
    OP(LOGICAL_OR, "logical_or", SYMMETRIC, 1, LOGICAL),
    OP(LOGICAL_XOR, "logical_xor", SYMMETRIC, 1, LOGICAL),
    OP(MAXIMUM, "maximum", SYMMETRIC, 1, BINARY(i32_or_float_rows), .attrs = {&nan_mode}),
    OP(MINIMUM, "minimum", SYMMETRIC, 1, BINARY(i32_or_float_rows), .attrs = {&nan_mode}),
    OP(MUL, "mul", SYMMETRIC, 1, .operands = {PAIR, SHIFT(ONE_ELEMENT)}, .result_slot = SLOT_OUT,
       .rows = mul_rows, .rule = mul_rule),
    OP(POW, "pow", POINTWISE, 1, BINARY(float_rows)),
    OP(SUB, "sub", POINTWISE, 1, BINARY(add_rows)),
    OP(TABLE, "table", POINTWISE, 1, .operands = {ANY_SHAPE("input1"), CONSTANT("table", WEIGHT, 1)},
       .result_slot = SLOT_OUT, .rows = table_rows, .rule = table_rule),

    /* Elementwise unary operators */
    OP(ABS, "abs", POINTWISE, 1, UNARY("input1", i32_or_float_rows)),
    OP(BITWISE_NOT, "bitwise_not", POINTWISE, 1, UNARY("input1", integer_rows), .more_kinds = KIND_BOOL),
    OP(CEIL, "ceil", POINTWISE, 1, UNARY("input1", float_rows)),
    OP(CLZ, "clz", POINTWISE, 1, UNARY("input1", clz_rows)),
    OP(COS, "cos", POINTWISE, 1, TRIGONOMETRIC),
    OP(EXP, "exp", POINTWISE, 1, UNARY("input1", float_rows)),
    OP(FLOOR, "floor", POINTWISE, 1, UNARY("input1", float_rows)),
    OP(LOG, "log", POINTWISE, 1, UNARY("input1", float_rows)),
    OP(LOGICAL_NOT, "logical_not", POINTWISE, 1, .operands = {BOOLS("input1", IN)}, .rows = bool_rows,
       .rule = same_shape_rule),
    OP(NEGATE, "negate", POINTWISE, 1,
       .operands = {ANY_SHAPE("input1"), SCALAR("input1_zp", IN), SCALAR("output_zp", IN)},
       .rows = number_rows, .rule = negate_rule),
    OP(RECIPROCAL, "reciprocal", POINTWISE, 1, UNARY("input1", float_rows)),
    OP(RSQRT, "rsqrt", POINTWISE, 1, UNARY("input1", float_rows)),
    OP(SIN, "sin", POINTWISE, 1, TRIGONOMETRIC),

    /* Elementwise ternary and comparison operators */
    OP(SELECT, "select", POINTWISE, 1,
       .operands = {BOOLS("input1", FREE), ANY_SHAPE("input2"), ANY_SHAPE("input3")},
       .rows = select_rows, .rule = broadcast_rule),
    OP(EQUAL, "equal", SYMMETRIC, 1, COMPARISON, .more_kinds = KIND_BOOL),
    OP(GREATER, "greater", POINTWISE, 1, COMPARISON),
    OP(GREATER_EQUAL, "greater_equal", POINTWISE, 1, COMPARISON),

    /* Reduction operators */
    OP(REDUCE_ALL, "reduce_all", PURE, 1, REDUCTION(bool_rows), .attrs = {&axis}),
    OP(REDUCE_ANY, "reduce_any", PURE, 1, REDUCTION(bool_rows), .attrs = {&axis}),
    OP(REDUCE_MAX, "reduce_max", PURE, 1, REDUCTION(number_rows), .attrs = {&axis, &nan_mode}),
    OP(REDUCE_MIN, "reduce_min", PURE, 1, REDUCTION(number_rows), .attrs = {&axis, &nan_mode}),
    OP(REDUCE_PRODUCT, "reduce_product", PURE, 1, REDUCTION(float_rows), .attrs = {&axis},
       .more_kinds = KIND_INTEGER),
    OP(REDUCE_SUM, "reduce_sum", PURE, 1, REDUCTION(i32_or_float_rows), .attrs = {&axis}),

    /* Data layout */
    OP(CONCAT, "concat", PURE, 1, .operands = {{"input1", OPERAND_LIST, SLOT_IN, NONZERO_RANK, ELEM_NONE}},
       .attrs = {&axis}, .rows = concat_rows, .rule = concat_rule),
    OP(PAD, "pad", PURE, 1,
       .operands = {NOT_SCALAR("input1"), SHAPE("padding", ANY_RANK), SCALAR("pad_const", IN)},
       .rows = layout_rows, .rule = pad_rule),
    OP(RESHAPE, "reshape", PURE, 1, .operands = {ANY_SHAPE("input1"), SHAPE("shape", ANY_RANK)},
       .rows = layout_rows, .rule = reshape_rule),
    OP(REVERSE, "reverse", PURE, 1, .operands = {NOT_SCALAR("input1")}, .attrs = {&axis},
       .rows = layout_rows, .rule = reverse_rule),
    OP(SLICE, "slice", PURE, 1,
       .operands = {NOT_SCALAR("input1"), SHAPE("start", ANY_RANK), SHAPE("size", ANY_RANK)},
       .rows = layout_rows, .rule = slice_rule),
    OP(TILE, "tile", PURE, 1, .operands = {NOT_SCALAR("input1"), SHAPE("multiples", ANY_RANK)},
       .rows = layout_rows, .rule = tile_rule),
    OP(TRANSPOSE, "transpose", PURE, 1, .operands = {NOT_SCALAR("input1")}, .attrs = {&perms},
       .rows = layout_rows, .rule = transpose_rule),

    /* Scatter, gather and image operators */
    OP(GATHER, "gather", PURE, 1, .operands = {TENSOR("values", IN, 3), TENSOR("indices", INDEX, 2)},
       .rows = indexed_rows, .more_kinds = KIND_BOOL, .rule = gather_rule),
    OP(SCATTER, "scatter", PURE, 1,
       .operands = {TENSOR("values_in", IN, 3), TENSOR("indices", INDEX, 2), TENSOR("input", IN, 3)},
       .rows = indexed_rows, .more_kinds = KIND_BOOL, .rule = scatter_rule),
    OP(RESIZE, "resize", PURE, 1,
       .operands = {TENSOR("input", IN, 4), SHAPE("scale", 4), SHAPE("offset", 2), SHAPE("border", 2)},
       .attrs = {&mode}, .result_slot = SLOT_OUT, .rows = resize_rows, .rule = resize_rule),

    /* Type conversion */
    OP(CAST, "cast", POINTWISE, 1, .operands = {ANY_SHAPE("input")}, .attrs = {&cast_unsigned},
       .result_slot = SLOT_OUT, .rows = cast_rows, .more_kinds = KIND_BOOL, .rule = cast_rule),
    OP(RESCALE, "rescale", PURE, 1,
       .operands = {ANY_SHAPE("input"), CONSTANT("multiplier", FREE, 1), SHIFT(1),
                    SCALAR("input_zp", IN), SCALAR("output_zp", OUT)},
       .attrs = {&scale32, &rounding_mode, &per_channel, &input_unsigned, &output_unsigned},
       .result_slot = SLOT_OUT, .rows = rescale_rows, .rule = rescale_rule),
    OP(APPLY_SCALE, "apply_scale", POINTWISE, 1,
       .operands = {ANY_SHAPE("value"), TENSOR("multiplier", WEIGHT, ANY_RANK),
                    {"shift", OPERAND_TENSOR, SLOT_FREE, ANY_RANK, ELEM_I8}},
       .attrs = {&rounding_mode}, .result_slot = SLOT_OUT, .rule = apply_scale_rule),

    /* Data nodes and custom operators */
    OP(CONST, "const", PURE | TRAIT_CONSTANT, 1, .attrs = {&values}, .rows = data_rows,
       .rule = const_rule),
    OP(CONST_SHAPE, "const_shape", PURE | TRAIT_CONSTANT, 1, .attrs = {&values},
       .result_slot = SLOT_FREE, .rows = untyped_rows, .rule = const_shape_rule),
    OP(IDENTITY, "identity", PURE, 1, .operands = {ANY_SHAPE("input1")}, .rows = data_rows,
       .rule = identity_rule),
    OP(CUSTOM, "custom", EFFECTS, ANY, .operands = {LIST("input_list")},
       .attrs = {&operator_name, &domain_name, &implementation_attrs}, .result_slot = SLOT_FREE,
       .rows = untyped_rows, .rule = custom_rule),

    /* Control flow */
    OP(COND_IF, "cond_if", PURE, ANY, .operands = {BOOLS("condition", FREE), LIST("input_list")},
       CONTROL_FLOW, .rule = cond_if_rule),
    OP(WHILE_LOOP, "while_loop", PURE, ANY, .operands = {LIST("input_list")}, CONTROL_FLOW,
       .rule = while_loop_rule),
    OP(YIELD, "yield", TRAIT_TERMINATOR, 0, .operands = {LIST("inputs")}),

    /* Variables */
    OP(VARIABLE, "variable", EFFECTS, 0, .attrs = {&sym_name, &var_shape, &var_type, &initial_value},
       STATE, .rule = variable_rule),
    OP(VARIABLE_WRITE, "variable_write", EFFECTS, 0, .operands = {ANY_SHAPE("input1")},
       .attrs = {&variable_name}, STATE),
    OP(VARIABLE_READ, "variable_read", EFFECTS, 1, .attrs = {&variable_name}, STATE),

    /* The 1.1 draft's operators on shapes */
    OP(DIM, "dim", PURE, 1, .operands = {NOT_SCALAR("input1")}, .attrs = {&axis},
       .result_slot = SLOT_FREE, .rows = dim_rows, .rule = dim_rule),
    OP(CONCAT_SHAPE, "concat_shape", PURE, 1,
       .operands = {{"input", OPERAND_SHAPE_LIST, SLOT_FREE, ANY_RANK, ELEM_NONE}}, ON_SHAPES(concat_shape_rule)),
    OP(SLICE_SHAPE, "slice_shape", PURE, 1,
       .operands = {SHAPE("input", ANY_RANK), COUNT("start"), COUNT("size")}, ON_SHAPES(slice_shape_rule)),
    OP(ADD_SHAPE, "add_shape", PURE, 1, SHAPE_BINARY),
    OP(SUB_SHAPE, "sub_shape", PURE, 1, SHAPE_BINARY),
    OP(MUL_SHAPE, "mul_shape", PURE, 1, SHAPE_BINARY),
    OP(MIN_SHAPE, "min_shape", PURE, 1, SHAPE_BINARY),
    OP(MAX_SHAPE, "max_shape", PURE, 1, SHAPE_BINARY),
    OP(DIV_FLOOR_SHAPE, "div_floor_shape", PURE, 1, SHAPE_BINARY),
    OP(DIV_CEIL_SHAPE, "div_ceil_shape", PURE, 1, SHAPE_BINARY),
    OP(MOD_SHAPE, "mod_shape", PURE, 1, SHAPE_BINARY),
    OP(EXP2_SHAPE, "exp2_shape", PURE, 1, SHAPE_UNARY),
    OP(LOG2_FLOOR_SHAPE, "log2_floor_shape", PURE, 1, SHAPE_UNARY),
    OP(LOG2_CEIL_SHAPE, "log2_ceil_shape", PURE, 1, SHAPE_UNARY),
    OP(ASSERT_EQUAL_SHAPE, "assert_equal_shape", EFFECTS, 0, SHAPE_PAIR, .attrs = {&allow_broadcast},
       ON_SHAPES(assert_equal_shape_rule)),

    /* Its operators on tensors */
    OP(ARGMIN, "argmin", PURE, 1, SEARCH),
    OP(AVG_POOL2D_ADAPTIVE, "avg_pool2d_adaptive", PURE, 1,
       .operands = {TENSOR("input", IN, 4), SCALAR("input_zp", IN), SCALAR("output_zp", IN), WINDOW},
       .attrs = {&acc_type}, .rows = avg_pool_rows, .rule = avg_pool_rule),
    OP(MATMUL_T, "matmul_t", PURE, 1, MATRIX_PRODUCT(matmul_t_rows)),
    OP(MAX_POOL2D_ADAPTIVE, "max_pool2d_adaptive", PURE, 1, .operands = {TENSOR("input", IN, 4), WINDOW},
       .attrs = {&nan_mode}, .rows = max_pool_rows, .rule = pool_rule),
    OP(ROW_GATHER, "row_gather", PURE, 1,
       .operands = {TENSOR("values", IN, 3), TENSOR("indices", INDEX, 2), COUNT("row_count")},
       .rows = row_gather_rows, .rule = row_gather_rule),
};
// clang-format on
