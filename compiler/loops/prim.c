#include "loops/prim.h"

#include "runtime/tosa2c_float.h"
#include "runtime/tosa2c_integer.h"
#include "support/integer.h"

enum {
    I32 = TYPE_BIT(ELEM_I32),
    I64 = TYPE_BIT(ELEM_I64),
    F32 = TYPE_BIT(ELEM_F32),
    F64 = TYPE_BIT(ELEM_F64),
    INTS = I32 | I64,
    FLOATS = F32 | F64,
    ALL = INTS | FLOATS
};

const PrimInfo prims[PRIM_COUNT] = {
    [PRIM_ADD] = {"add", 2, ALL, .flags = PRIM_COMMUTES, .infix = "+"},
    [PRIM_SUB] = {"sub", 2, ALL, .infix = "-"},
    [PRIM_MUL] = {"mul", 2, ALL, .flags = PRIM_COMMUTES, .infix = "*"},
    [PRIM_DIV] = {"div", 2, ALL, .infix = "/"},
    [PRIM_MAC] = {"mac", 3, .types = ALL},
    [PRIM_ABS] = {"abs", 1, .types = ALL},
    [PRIM_MIN] = {"min", 2, .types = ALL},
    [PRIM_MAX] = {"max", 2, .types = ALL},
    [PRIM_EQ] = {"eq", 2, ALL, ELEM_I32, PRIM_COMMUTES, .infix = "=="},
    [PRIM_LT] = {"lt", 2, ALL, ELEM_I32, .infix = "<"},
    [PRIM_LE] = {"le", 2, ALL, ELEM_I32, .infix = "<="},
    [PRIM_SELECT] = {"select", 3, .types = ALL},
    [PRIM_REM] = {"rem", 2, I32, .infix = "%"},
    [PRIM_AND] = {"and", 2, INTS, .flags = PRIM_COMMUTES, .infix = "&"},
    [PRIM_OR] = {"or", 2, INTS, .flags = PRIM_COMMUTES, .infix = "|"},
    [PRIM_XOR] = {"xor", 2, INTS, .flags = PRIM_COMMUTES, .infix = "^"},
    [PRIM_SHL] = {"shl", 2, .types = INTS},
    [PRIM_SHR] = {"shr", 2, INTS, .infix = ">>"},
    [PRIM_USHR] = {"ushr", 2, .types = INTS},
    [PRIM_CLZ] = {"clz", 1, INTS, .result = ELEM_I32},
    [PRIM_SCALE] = {"apply_scale_32", 3, I32, .flags = PRIM_UNTYPED},
    [PRIM_SCALE_DOUBLE] = {"apply_scale_32_double", 3, I32, .flags = PRIM_UNTYPED},
    [PRIM_SCALE_16] = {"apply_scale_16", 3, I64, ELEM_I32, .flags = PRIM_UNTYPED},
    [PRIM_MAC_HIGH] = {"mac_high", 3, I32, .flags = PRIM_UNTYPED},
    [PRIM_SHL_SAT] = {"shl_sat", 2, I32, .flags = PRIM_UNTYPED},
    [PRIM_MUL_HIGH] = {"mul_high", 2, I32, .flags = PRIM_UNTYPED},
    [PRIM_MUL_Q31] = {"mul_q31", 2, I32, .flags = PRIM_UNTYPED},
    [PRIM_CHECK_INDEX] = {"check_index", 2, I32, .flags = PRIM_UNTYPED},
    [PRIM_MIN_I8X4] = {"min_i8x4", 2, I32, .flags = PRIM_UNTYPED},
    [PRIM_MAX_I8X4] = {"max_i8x4", 2, I32, .flags = PRIM_UNTYPED},
    [PRIM_NEG] = {"neg", 1, .types = FLOATS},
    [PRIM_IF_NEGATIVE] = {"if_negative", 3, .types = F32},
    [PRIM_MINNUM] = {"minnum", 2, .types = FLOATS},
    [PRIM_MAXNUM] = {"maxnum", 2, .types = FLOATS},
    [PRIM_AT_LEAST] = {"at_least", 2, .types = F32},
    [PRIM_AT_MOST] = {"at_most", 2, .types = F32},
    [PRIM_FLOOR] = {"floor", 1, FLOATS, .flags = PRIM_LIBM},
    [PRIM_CEIL] = {"ceil", 1, FLOATS, .flags = PRIM_LIBM},
    [PRIM_SQRT] = {"sqrt", 1, FLOATS, .flags = PRIM_LIBM},
    [PRIM_FRACTION] = {"fraction", 1, .types = F32},
    [PRIM_TIMES_EXP2] = {"times_exp2", 2, .types = F32},
    [PRIM_EXP] = {"exp", 1, FLOATS, .flags = PRIM_LIBM},
    [PRIM_LOG] = {"log", 1, FLOATS, .flags = PRIM_LIBM},
    [PRIM_TANH] = {"tanh", 1, FLOATS, .flags = PRIM_LIBM},
    [PRIM_ERF] = {"erf", 1, FLOATS, .flags = PRIM_LIBM},
    [PRIM_SIN] = {"sin", 1, FLOATS, .flags = PRIM_LIBM},
    [PRIM_COS] = {"cos", 1, FLOATS, .flags = PRIM_LIBM},
    [PRIM_POW] = {"pow", 2, FLOATS, .flags = PRIM_LIBM},
    [PRIM_WRAP_ANGLE] = {"wrap_angle", 1, .types = F32},
    [PRIM_ROUND_F16] = {"round_f16", 1, F32, .flags = PRIM_UNTYPED},
    [PRIM_ROUND_BF16] = {"round_bf16", 1, F32, .flags = PRIM_UNTYPED},
    [PRIM_ROUND_F8E4M3] = {"round_f8e4m3", 1, F32, .flags = PRIM_UNTYPED},
    [PRIM_ROUND_F8E5M2] = {"round_f8e5m2", 1, F32, .flags = PRIM_UNTYPED},
    [PRIM_TO_I32] = {"to_i32", 1, I64 | F32, .result = ELEM_I32},
    [PRIM_TO_I64] = {"to_i64", 1, I32 | F64, .result = ELEM_I64},
    [PRIM_TO_F32] = {"to_f32", 1, INTS | F64, .result = ELEM_F32},
    [PRIM_TO_F64] = {"to_f64", 1, INTS | F32, .result = ELEM_F64},
    [PRIM_NEAREST] = {"nearest", 1, F32, .result = ELEM_I32},
    [PRIM_TRUNCATE] = {"truncate", 1, F32, .result = ELEM_I32},
    [PRIM_TO_BITS] = {"to_bits", 1, F32, .result = ELEM_I32},
    [PRIM_FROM_BITS] = {"from_bits", 1, I32, .result = ELEM_F32},
    [PRIM_NIBBLE] = {"nibble", 2, I32, .result = ELEM_F32},
    [PRIM_DOT] = {"dot", 3, .types = I32},
    [PRIM_CLAMP] = {"clamp", 3, .types = I32},
    [PRIM_ANY] = {"any", 1, .types = I32},
    [PRIM_FIRST] = {"first", 1, .types = F32},
    [PRIM_SPREAD] = {"spread", 1, .types = I32},
    [PRIM_LOW_HALVES] = {"low_halves", 2, .types = I32},
    [PRIM_HIGH_HALVES] = {"high_halves", 2, .types = I32},
    [PRIM_EVENS] = {"evens", 2, .types = I32 | F32},
    [PRIM_ODDS] = {"odds", 2, .types = I32 | F32},
    [PRIM_THIRDS] = {"thirds", 3, .types = I32 | F32},
    [PRIM_APPEND] = {"append", 3, .types = I32},
    [PRIM_ZIP_LOW] = {"zip_low", 2, .types = I32},
    [PRIM_ZIP_HIGH] = {"zip_high", 2, .types = I32},
    [PRIM_WEAVE] = {"weave", 3, .types = I32},
    [PRIM_BRAID_0] = {"braid0", 3, .types = I32},
    [PRIM_BRAID_1] = {"braid1", 3, .types = I32},
    [PRIM_BRAID_2] = {"braid2", 3, .types = I32},
    [PRIM_PERMUTE] = {"permute", 2, .types = I32},
    [PRIM_JOIN] = {"join", 1, .types = I32},
    [PRIM_EVEN_LANES] = {"even_lanes", 2, .types = I32},
    [PRIM_ODD_LANES] = {"odd_lanes", 3, .types = I32},
    [PRIM_DOT_EVEN] = {"dot_even", 3, .types = I32, .flags = PRIM_UNTYPED},
    [PRIM_DOT_ODD] = {"dot_odd", 3, .types = I32, .flags = PRIM_UNTYPED},
};

Elem compute_type(Elem storage)
{
    if (elem_is_float(storage))
        return storage == ELEM_F64 ? ELEM_F64 : ELEM_F32;
    return elem_max(storage) > INT32_MAX ? ELEM_I64 : ELEM_I32;
}

/* i32 arguments are computed in 64 bits, and the caller wraps the result. */
static int64_t evaluate_integer(Prim prim, Elem type, int64_t a, int64_t b, int64_t c)
{
    const int bits = elem_bits(type);
    const int64_t count = b & (bits - 1);
    int status = 0;
    switch (prim) {
    case PRIM_ADD: return tosa_add_i64(a, b);
    case PRIM_SUB: return tosa_sub_i64(a, b);
    case PRIM_MUL: return tosa_mul_i64(a, b);
    case PRIM_DIV: return tosa_div_i64(a, b);
    case PRIM_MAC: return tosa_mac_i64(a, b, c);
    case PRIM_ABS: return tosa_abs_i64(a);
    case PRIM_MIN: return tosa_min_i64(a, b);
    case PRIM_MAX: return tosa_max_i64(a, b);
    case PRIM_EQ: return a == b;
    case PRIM_LT: return a < b;
    case PRIM_LE: return a <= b;
    case PRIM_REM: return b > 0 ? a % b : 0;
    case PRIM_AND: return a & b;
    case PRIM_OR: return a | b;
    case PRIM_XOR: return a ^ b;
    case PRIM_SHL: return tosa_shl_i64(a, count);
    case PRIM_SHR: return tosa_shr_i64(a, count);
    case PRIM_USHR: return tosa_ushr_i64(bits == 32 ? (int64_t)(uint32_t)a : a, count);
    case PRIM_CLZ: return bits == 32 ? tosa_clz_i32((int32_t)a) : tosa_clz_i64(a);
    case PRIM_SCALE: return tosa_apply_scale_32((int32_t)a, (int32_t)b, (int32_t)c);
    case PRIM_SCALE_DOUBLE: return tosa_apply_scale_32_double((int32_t)a, (int32_t)b, (int32_t)c);
    case PRIM_SCALE_16: return tosa_apply_scale_16(a, (int32_t)b, (int32_t)c);
    case PRIM_MAC_HIGH: return tosa_mac_high((int32_t)a, (int32_t)b, (int32_t)c);
    case PRIM_SHL_SAT: return tosa_shl_sat((int32_t)a, (int32_t)b);
    case PRIM_MUL_HIGH: return tosa_mul_high((int32_t)a, (int32_t)b);
    case PRIM_MUL_Q31: return tosa_mul_q31((int32_t)a, (int32_t)b);
    case PRIM_MIN_I8X4: return tosa_min_i8x4((int32_t)a, (int32_t)b);
    case PRIM_MAX_I8X4: return tosa_max_i8x4((int32_t)a, (int32_t)b);
    case PRIM_CHECK_INDEX: return tosa_check_index(&status, (int32_t)a, (int32_t)b);
    default: return a;
    }
}

/* f32 arguments are computed in f64, and the caller rounds the result. */
static double evaluate_float(Prim prim, double a, double b, double c)
{
    switch (prim) {
    case PRIM_ADD: return a + b;
    case PRIM_SUB: return a - b;
    case PRIM_MUL: return a * b;
    case PRIM_DIV: return a / b;
    case PRIM_MAC: return a + b * c;
    case PRIM_ABS: return fabs(a);
    case PRIM_MIN: return tosa_min_f64(a, b);
    case PRIM_MAX: return tosa_max_f64(a, b);
    case PRIM_NEG: return -a;
    case PRIM_MINNUM: return tosa_minnum_f64(a, b);
    case PRIM_MAXNUM: return tosa_maxnum_f64(a, b);
    case PRIM_AT_LEAST: return tosa_at_least_f32((float)a, (float)b);
    case PRIM_AT_MOST: return tosa_at_most_f32((float)a, (float)b);
    case PRIM_FLOOR: return floor(a);
    case PRIM_CEIL: return ceil(a);
    case PRIM_SQRT: return sqrt(a);
    case PRIM_FRACTION: return tosa_fraction_f32((float)a);
    case PRIM_TIMES_EXP2: return tosa_times_exp2_f32((float)a, (float)b);
    case PRIM_EXP: return exp(a);
    case PRIM_LOG: return log(a);
    case PRIM_TANH: return tanh(a);
    case PRIM_ERF: return erf(a);
    case PRIM_SIN: return sin(a);
    case PRIM_COS: return cos(a);
    case PRIM_POW: return pow(a, b);
    case PRIM_WRAP_ANGLE: return tosa_wrap_angle_f32((float)a);
    case PRIM_ROUND_F16: return tosa_round_f16((float)a);
    case PRIM_ROUND_BF16: return tosa_round_bf16((float)a);
    case PRIM_ROUND_F8E4M3: return tosa_round_f8e4m3((float)a);
    case PRIM_ROUND_F8E5M2: return tosa_round_f8e5m2((float)a);
    default: return a;
    }
}

static int64_t float_to_integer(Prim prim, double a, double b)
{
    switch (prim) {
    case PRIM_EQ: return a == b;
    case PRIM_LT: return a < b;
    case PRIM_LE: return a <= b;
    case PRIM_TO_I64: return tosa_to_i64_f64(a);
    case PRIM_TO_BITS: return tosa_to_bits_f32((float)a);
    default: return tosa_to_i32_f32((float)a);
    }
}

static double integer_to_float(Prim prim, int64_t a, int64_t b)
{
    if (prim == PRIM_NIBBLE)
        return tosa_nibble_i32((int32_t)a, (int32_t)b);
    if (prim == PRIM_FROM_BITS)
        return tosa_from_bits_i32((int32_t)a);
    return prim == PRIM_TO_F32 ? (double)(float)a : (double)a;
}

Scalar prim_evaluate(Prim prim, Elem type, const Scalar *args)
{
    const Elem result_type = prims[prim].result ? prims[prim].result : type;
    Scalar result;
    if (prim == PRIM_SELECT)
        return args[0].i ? args[1] : args[2];
    if (prim == PRIM_IF_NEGATIVE)
        return args[0].i < 0 ? args[1] : args[2];
    if (elem_is_float(type) && elem_is_float(result_type))
        result.f = evaluate_float(prim, args[0].f, args[1].f, args[2].f);
    else if (elem_is_float(type))
        result.i = float_to_integer(prim, args[0].f, args[1].f);
    else if (elem_is_float(result_type))
        result.f = integer_to_float(prim, args[0].i, args[1].i);
    else
        result.i = evaluate_integer(prim, type, args[0].i, args[1].i, args[2].i);
    return elem_narrow(result_type, result);
}

static const Range everything = {INT64_MIN, INT64_MAX};

static Range negated(Range a)
{
    return range_mul(a, (Range){-1, -1});
}

static Range shifted_right(Range a, Range count)
{
    return (Range){min64(a.low >> count.low, a.low >> count.high),
                   max64(a.high >> count.low, a.high >> count.high)};
}

static Range bitwise_range(Prim prim, Range a, Range b)
{
    if (prim == PRIM_AND && (a.low >= 0 || b.low >= 0))
        return (Range){0, min64(a.low >= 0 ? a.high : INT64_MAX, b.low >= 0 ? b.high : INT64_MAX)};
    const Range both = range_union(a, b);
    const int64_t widest = max64(max64(both.high, ~both.low), 1);
    const int64_t ones = (int64_t)(UINT64_MAX >> tosa_clz_i64(widest));
    return (Range){both.low < 0 ? ~ones : 0, ones};
}

static Range shift_range(Prim prim, Elem type, Range a, Range count)
{
    if (!range_contains((Range){0, min64(elem_bits(type) - 1, 62)}, count))
        return prim == PRIM_SHR ? range_union(a, (Range){0, 0}) : everything;
    if (prim == PRIM_SHL)
        return range_mul(a, (Range){(int64_t)1 << count.low, (int64_t)1 << count.high});
    if (prim == PRIM_SHR || a.low >= 0)
        return shifted_right(a, count);
    return count.low > 0 ? (Range){0, elem_max(type) >> (count.low - 1)} : everything;
}

static Range scale_range(Range value, Range multiplier, Range shift)
{
    const Range product = range_mul(value, multiplier);
    const int64_t safe = (int64_t)1 << 62;
    if (!range_contains((Range){0, 62}, shift) || !range_contains((Range){-safe, safe}, product))
        return everything;
    return range_add(shifted_right(product, shift), (Range){0, 1});
}

Range prim_range(Prim prim, Elem type, const Range *args)
{
    const Range a = args[0];
    const Range b = args[1];
    if (prim == PRIM_EQ || prim == PRIM_LT || prim == PRIM_LE)
        return (Range){0, 1};
    if (elem_is_float(type))
        return everything;
    switch (prim) {
    case PRIM_ADD: return range_add(a, b);
    case PRIM_SUB: return range_add(a, negated(b));
    case PRIM_MUL: return range_mul(a, b);
    case PRIM_MAC: return range_add(a, range_mul(b, args[2]));
    case PRIM_DIV:
        if (b.low <= 0)
            return everything;
        return (Range){min64(a.low / b.low, a.low / b.high),
                       max64(a.high / b.low, a.high / b.high)};
    case PRIM_REM: return (Range){a.low < 0 ? 1 - b.high : 0, b.high - 1};
    case PRIM_ABS: return (Range){0, range_union(a, negated(a)).high};
    case PRIM_MIN: return (Range){min64(a.low, b.low), min64(a.high, b.high)};
    case PRIM_MAX: return (Range){max64(a.low, b.low), max64(a.high, b.high)};
    case PRIM_SELECT: return range_union(b, args[2]);
    case PRIM_AND:
    case PRIM_OR:
    case PRIM_XOR: return bitwise_range(prim, a, b);
    case PRIM_SHL:
    case PRIM_SHR:
    case PRIM_USHR: return shift_range(prim, type, a, b);
    case PRIM_CLZ: return (Range){0, elem_bits(type)};
    case PRIM_SCALE:
    case PRIM_SCALE_DOUBLE:
    case PRIM_SCALE_16: return scale_range(a, b, args[2]);
    case PRIM_MAC_HIGH: return range_add(a, shifted_right(range_mul(b, args[2]), (Range){32, 32}));
    case PRIM_SHL_SAT: return elem_range(ELEM_I32);
    case PRIM_MUL_HIGH: return shifted_right(range_mul(a, b), (Range){32, 32});
    case PRIM_MUL_Q31: return scale_range(a, b, (Range){31, 31});
    case PRIM_CHECK_INDEX: return (Range){0, max64(b.high - 1, 0)};
    case PRIM_TO_I32:
    case PRIM_TO_I64: return a;
    default: return everything;
    }
}
