/* The coefficients are minimax fits. Each function meets the specification's
 * bound whether or not the target fuses a mac. */
#include "passes/lower/functions.h"

#include <float.h>
#include <math.h>

#include "loops/analysis/table.h"
#include "passes/lower/real_math.h"
#include "runtime/tosa2c_float.h"

/* x + k ln 2. The larger part of ln 2 is short enough for its product to be exact. */
static const Expr *add_ln2_times(Context *ctx, const Expr *x, const Expr *k)
{
    return mac(ctx, mac(ctx, x, k, real(ctx, 0x1.0bfbe8p-15)), k, real(ctx, 0x1.62ep-1));
}

/* exp(x) is mantissa * power, where `power` is a power of two. */
typedef struct {
    const Expr *mantissa, *power;
} Exponential;

/* exp(sign * x) = 2^k * exp(r), where sign * x = k ln 2 + r. At k = -127 the power is 0. Since k
 * stops at 127, a larger argument makes r grow until the product overflows. */
static Exponential split_exp(Context *ctx, const Expr *x, double sign, const double *series,
                             int count)
{
    /* Adding this rounds to an integer, and leaves the biased exponent in the low bits. */
    const float anchor = 0x1.8p23F + EXPONENT_BIAS;
    x = with_real(ctx, sign > 0 ? PRIM_AT_LEAST : PRIM_AT_MOST, x, -88 * sign);
    const Expr *sum = mac(ctx, real(ctx, anchor), x, real(ctx, sign * M_LOG2E));
    sum = with_real(ctx, PRIM_AT_MOST, sum, anchor + EXPONENT_BIAS);
    const Expr *r = mac(ctx, x, with_real(ctx, PRIM_SUB, sum, anchor), real(ctx, -sign * M_LN2));
    const Expr *bits = expr_with_int(ctx, PRIM_SHL, to_bits(ctx, sum), FRACTION_BITS);
    return (Exponential){polynomial(ctx, r, series, count), from_bits(ctx, bits)};
}

/* exp(sign * x) = 2^floor(t) * 2^fraction(t), where t = sign * x / ln 2. */
static const Expr *exp_by_scaling(Context *ctx, const Expr *x, double sign)
{
    static const double series[] = {
        1, 0.693151295, 0.240164444, 0.0557999127, 0.00901702885, 0.00186713063};
    const Expr *t = with_real(ctx, PRIM_MUL, x, sign * M_LOG2E);
    const Expr *mantissa =
        polynomial(ctx, expr_unary(ctx, PRIM_FRACTION, t), series, COUNT_OF(series));
    return expr_binary(ctx, PRIM_TIMES_EXP2, mantissa, t);
}

static const Expr *expand_exp(Context *ctx, const Target *target, const Expr *x)
{
    static const double series[] = {
        1, 1, 0.49999994, 0.166665211, 0.041668389, 0.00836873613, 0.0013814558};
    if (target_has(target, SCALES_FLOATS))
        return exp_by_scaling(ctx, x, 1);
    const Exponential e = split_exp(ctx, x, 1, series, COUNT_OF(series));
    return expr_binary(ctx, PRIM_MUL, e.mantissa, e.power);
}

/* 1 + exp(-x). Where this series has lost its accuracy, the sigmoid is subnormal. */
static const Expr *sigmoid_divisor(Context *ctx, const Target *target, const Expr *x)
{
    static const double series[] = {
        1, -0.999999702, 0.499991506, -0.166676372, 0.0418979637, -0.00829030853};
    if (x->type != ELEM_F32)
        return with_real(ctx, PRIM_ADD, expr_unary(ctx, PRIM_EXP, expr_unary(ctx, PRIM_NEG, x)), 1);
    if (target_has(target, SCALES_FLOATS))
        return with_real(ctx, PRIM_ADD, exp_by_scaling(ctx, x, -1), 1);
    const Exponential e = split_exp(ctx, x, -1, series, COUNT_OF(series));
    return mac(ctx, real(ctx, 1), e.mantissa, e.power);
}

/* The bits that a positive subnormal would have if exponents went on below 0. Read as an
 * integer, its bits count steps of 2^-149. That avoids float arithmetic on it, in which Helium
 * would take it for zero. */
static const Expr *normalized_bits(Context *ctx, const Expr *x)
{
    const Expr *steps = expr_convert(ctx, to_bits(ctx, x), ELEM_F32);
    return expr_with_int(ctx, PRIM_SUB, to_bits(ctx, steps),
                         (EXPONENT_BIAS - 1 + FRACTION_BITS) << FRACTION_BITS);
}

/* A positive, finite x as 2^k (1 + f), where 1 + f lies within a factor of sqrt(2) of 1. */
typedef struct {
    const Expr *k;
    const Expr *f;
} Binade;

static Binade binade_of(Context *ctx, const Expr *x)
{
    const int32_t lowest = tosa_to_bits_f32((float)M_SQRT1_2);
    const Expr *bits =
        choose(ctx, with_real(ctx, PRIM_LT, x, FLT_MIN), normalized_bits(ctx, x), to_bits(ctx, x));
    bits = expr_with_int(ctx, PRIM_SUB, bits, lowest);
    const Expr *k = expr_convert(ctx, expr_with_int(ctx, PRIM_SHR, bits, FRACTION_BITS), ELEM_F32);
    bits = expr_with_int(ctx, PRIM_AND, bits, (1 << FRACTION_BITS) - 1);
    const Expr *significand = from_bits(ctx, expr_with_int(ctx, PRIM_ADD, bits, lowest));
    return (Binade){k, with_real(ctx, PRIM_SUB, significand, 1)};
}

/* Gives `value`, unless x is zero, infinite or NaN. Then it gives the logarithm of x, which is
 * the same in every base. */
static const Expr *or_log_of_extreme(Context *ctx, const Expr *value, const Expr *x)
{
    value = choose(ctx, with_real(ctx, PRIM_LE, x, FLT_MAX), value, x);
    return choose(ctx, with_real(ctx, PRIM_EQ, x, 0), real(ctx, -INFINITY), value);
}

/* k ln 2 + log(1 + f). */
static const Expr *expand_log(Context *ctx, const Expr *x)
{
    static const double series[] = {-0.499999911, 0.333339512, -0.250017524, 0.199620426,
                                    -0.165706083, 0.149184391, -0.143068761, 0.0873249471};
    const Binade binade = binade_of(ctx, x);
    const Expr *f = binade.f;
    const Expr *value = mac(ctx, f, square(ctx, f), polynomial(ctx, f, series, COUNT_OF(series)));
    value = or_log_of_extreme(ctx, add_ln2_times(ctx, value, binade.k), x);
    return choose(ctx, with_real(ctx, PRIM_LT, x, 0), real(ctx, NAN), value);
}

/* x P(x^2) / Q(x^2), which passes 1 soon after x = 9. With fused multiply-adds, rounding first
 * brings it to 1 at a known place, so stopping x there bounds the result too. */
static const Expr *expand_tanh(Context *ctx, const Target *target, const Expr *x)
{
    static const double p[] = {1, 0.133839816, 0.00349899707, 2.06612785e-05, 1.3419843e-08};
    static const double q[] = {1, 0.46717304, 0.0258902106, 0.00032910399, 7.8047384e-07};
    const bool fuses = target_has(target, FUSES_MAC);
    x = limited(ctx, x, fuses ? 0x1.001b9cp3 : 10);
    const Expr *x2 = square(ctx, x);
    const Expr *numerator = expr_binary(ctx, PRIM_MUL, x, polynomial(ctx, x2, p, COUNT_OF(p)));
    const Expr *ratio = expr_binary(ctx, PRIM_DIV, numerator, polynomial(ctx, x2, q, COUNT_OF(q)));
    return fuses ? ratio : limited(ctx, ratio, 1);
}

/* erf(a) for a = |x|, as a polynomial around the nearest of 16 points. The last point gives 1. */
static const Expr *erf_in_pieces(const Builder *b, Generic *g, const Expr *a)
{
    enum { PIECES = 16, TERMS = 6 };
    static const float series[TERMS][PIECES] = {
        {0, 0.309183717F, 0.57367444F, 0.767225683F, 0.888388216F, 0.953269839F, 0.982989728F,
         0.994634569F, 0.998537302F, 0.999656022F, 0.999930322F, 0.999987841F, 0.999998212F,
         0.999999762F, 1, 1},
        {1.12837911F, 1.04256165F, 0.822321355F, 0.553700268F, 0.318273962F, 0.156178325F,
         0.0654234812F, 0.0233959034F, 0.00714231934F, 0.00186136656F, 0.00041411203F,
         7.86496894e-05F, 1.27517415e-05F, 1.76496121e-06F, 2.08542289e-07F, 0},
        {4.22250594e-07F, -0.293211073F, -0.462542772F, -0.467190087F, -0.358055472F, -0.219626084F,
         -0.110408925F, -0.0460677966F, -0.0160771292F, -0.00470041297F, -0.00115352299F,
         -0.000231744038F, -5.39308894e-05F, -4.34472213e-06F, -1.11621202e-05F, 0},
        {-0.376147926F, -0.292570472F, -0.100637048F, 0.0782138631F, 0.16245234F, 0.153841317F,
         0.102395192F, 0.0526565798F, 0.0217246376F, 0.00733024953F, 0.00204564654F,
         0.000475579145F, 9.25625791e-05F, 1.51358981e-05F, 2.0848579e-06F, 0},
        {0.00037163563F, 0.13759914F, 0.180941418F, 0.122717425F, 0.0281416923F, -0.034514524F,
         -0.0490205511F, -0.0360957906F, -0.0187920667F, -0.0083232373F, -0.00307930587F,
         -0.00124879216F, 0.000404579594F, -0.000132524292F, 0.000517558539F, 0},
        {0.110609427F, 0.0730632842F, -0.0114123346F, -0.0639731362F, -0.0611341521F,
         -0.0266135894F, 0.00260247127F, 0.0128277065F, 0.0106400298F, 0.0056206421F,
         0.00220325543F, 0.000676158757F, 0.000166835307F, 3.35969198e-05F, 5.57817839e-06F, 0}};
    const double spacing = 9.0 / 32;
    const float anchor = 0x1.8p23F;
    Context *ctx = g->ctx;
    Value *table = table_constant(b, "erf", ELEM_F32, (int64_t)TERMS * PIECES, series);
    a = with_real(ctx, PRIM_AT_MOST, a, (PIECES - 1) * spacing);
    const Expr *rounded = mac(ctx, real(ctx, anchor), a, real(ctx, 1 / spacing));
    const Expr *piece = expr_with_int(ctx, PRIM_AND, to_bits(ctx, rounded), PIECES - 1);
    const Expr *r = mac(ctx, a, with_real(ctx, PRIM_SUB, rounded, anchor), real(ctx, -spacing));
    const Expr *sum = NULL;
    for (int64_t term = TERMS - 1; term >= 0; term--) {
        const Expr *coefficient = expr_gather(g, table, affine_constant(term * PIECES), piece);
        sum = sum ? mac(ctx, coefficient, sum, r) : coefficient;
    }
    return sum;
}

/* erf(a) for a = |x|, as a P(a^2) below 1, and as 1 - Q(a - 1)^4 from there on. */
static const Expr *erf_near_or_far(Context *ctx, const Expr *a)
{
    static const double p[] = {1.128379121,  -0.376123279, 0.11280182,
                               -0.026711354, 0.0049175946, -0.000563157781};
    static const double q[] = {0.629769564,    -0.415487975,  0.00436128071, 0.0506081283,
                               -0.00320773991, -0.0061931191, 0.00182923884, -0.000157278831};
    a = with_real(ctx, PRIM_AT_MOST, a, 4.125);
    const Expr *near =
        expr_binary(ctx, PRIM_MUL, a, polynomial(ctx, square(ctx, a), p, COUNT_OF(p)));
    const Expr *root = polynomial(ctx, with_real(ctx, PRIM_SUB, a, 1), q, COUNT_OF(q));
    const Expr *far = expr_binary(ctx, PRIM_SUB, real(ctx, 1), square(ctx, square(ctx, root)));
    return choose(ctx, with_real(ctx, PRIM_LT, a, 1), near, far);
}

static const Expr *expand_erf(const Builder *b, Generic *g, const Target *target, const Expr *x)
{
    Context *ctx = g->ctx;
    const Expr *a = expr_unary(ctx, PRIM_ABS, x);
    const Expr *magnitude =
        target_has(target, PERMUTES_LANES) ? erf_in_pieces(b, g, a) : erf_near_or_far(ctx, a);
    const Expr *sign = expr_with_int(ctx, PRIM_AND, to_bits(ctx, x), INT32_MIN);
    return from_bits(ctx, expr_binary(ctx, PRIM_OR, to_bits(ctx, magnitude), sign));
}

/* The integer nearest to a * b, whose magnitude is below 2^22. */
static const Expr *rounded_product(Context *ctx, const Expr *a, const Expr *b)
{
    const float anchor = 0x1.8p23F;
    const Expr *sum = mac(ctx, real(ctx, anchor), a, b);
    return expr_with_int(ctx, PRIM_SUB, to_bits(ctx, sum), tosa_to_bits_f32(anchor));
}

/* The sine of x plus some quarter turns: ±sin(r) or ±cos(r), where x = k pi / 2 + r. */
static const Expr *expand_sine(Context *ctx, const Expr *x, int quarter_turns)
{
    static const double sine[] = {1, -0.166666538, 0.00833209511, -0.0001950554};
    static const double cosine[] = {1, -0.5, 0.0416666418, -0.00138871302, 2.44120802e-05};
    /* The parts of pi / 2. All but the last have 8 bits, and k has 16, so their products are
     * exact. */
    static const double half_pi[] = {0x1.92p0, 0x1.fap-12, 0x1.54p-20, 0x1.10b462p-30};
    const Expr *r = expr_unary(ctx, PRIM_WRAP_ANGLE, x);
    const Expr *k = rounded_product(ctx, r, real(ctx, M_2_PI));
    for (int i = 0; i < COUNT_OF(half_pi); i++)
        r = mac(ctx, r, expr_convert(ctx, k, ELEM_F32), real(ctx, -half_pi[i]));
    const Expr *r2 = square(ctx, r);
    const Expr *odd = expr_binary(ctx, PRIM_MUL, r, polynomial(ctx, r2, sine, COUNT_OF(sine)));
    const Expr *even = polynomial(ctx, r2, cosine, COUNT_OF(cosine));
    const Expr *quadrant = expr_with_int(ctx, PRIM_ADD, k, quarter_turns);
    const Expr *value = choose(ctx, expr_with_int(ctx, PRIM_AND, quadrant, 1), even, odd);
    const Expr *sign =
        expr_with_int(ctx, PRIM_SHL, expr_with_int(ctx, PRIM_SHR, quadrant, 1), SIGN_BIT);
    return from_bits(ctx, expr_binary(ctx, PRIM_XOR, to_bits(ctx, value), sign));
}

static const Expr *times_power_of_two(Context *ctx, const Expr *x, const Expr *n)
{
    const Expr *biased = expr_with_int(ctx, PRIM_ADD, n, EXPONENT_BIAS);
    return expr_binary(ctx, PRIM_MUL, x,
                       from_bits(ctx, expr_with_int(ctx, PRIM_SHL, biased, FRACTION_BITS)));
}

/* x^y = 2^n 2^r, where x = 2^k (1 + f) and n + r = y k + y log2(1 + f). The product y k is
 * exact, so the error does not grow with the exponent of x. */
const Expr *expand_power_of_magnitude(Context *ctx, const Expr *x, const Expr *y)
{
    static const double logarithm[] = {1.44269502,  -0.721347511, 0.480903745, -0.360682607,
                                       0.28830561,  -0.239790171, 0.20885016,  -0.193286121,
                                       0.163526103, -0.0799722672};
    static const double power[] = {
        1, 0.693147182, 0.240226477, 0.0555035956, 0.00961850584, 0.00133910251, 0.000153267916};
    const Binade binade = binade_of(ctx, x);
    const Expr *series = polynomial(ctx, binade.f, logarithm, COUNT_OF(logarithm));
    const Expr *fraction = or_log_of_extreme(ctx, expr_binary(ctx, PRIM_MUL, binade.f, series), x);
    /* With an exponent this large, the power of every float but 1 is zero or infinite. */
    y = limited(ctx, y, 0x1p31);
    const Expr *total =
        expr_binary(ctx, PRIM_MUL, y, expr_binary(ctx, PRIM_ADD, binade.k, fraction));
    const Expr *n = rounded_product(ctx, limited(ctx, total, 160), real(ctx, 1));

    const Expr *y_high = from_bits(ctx, expr_with_int(ctx, PRIM_AND, to_bits(ctx, y), -(1 << 12)));
    const Expr *r = expr_unary(ctx, PRIM_NEG, expr_convert(ctx, n, ELEM_F32));
    r = mac(ctx, mac(ctx, r, y_high, binade.k), y, fraction);
    r = mac(ctx, r, expr_binary(ctx, PRIM_SUB, y, y_high), binade.k);
    const Expr *value = polynomial(ctx, limited(ctx, r, 1), power, COUNT_OF(power));
    /* Scaling in two steps lets the result be subnormal or infinite. */
    const Expr *half = expr_with_int(ctx, PRIM_SHR, n, 1);
    return times_power_of_two(ctx, times_power_of_two(ctx, value, half),
                              expr_binary(ctx, PRIM_SUB, n, half));
}

const Expr *expand_function(const Builder *b, Generic *g, const Target *target, Prim function,
                            const Expr *x)
{
    Context *ctx = g->ctx;
    if (x->type != ELEM_F32)
        return expr_unary(ctx, function, x);
    switch (function) {
    case PRIM_EXP: return expand_exp(ctx, target, x);
    case PRIM_LOG: return expand_log(ctx, x);
    case PRIM_TANH: return expand_tanh(ctx, target, x);
    case PRIM_SIN: return expand_sine(ctx, x, 0);
    case PRIM_COS: return expand_sine(ctx, x, 1);
    default: return expand_erf(b, g, target, x);
    }
}

const Expr *expand_sigmoid(Context *ctx, const Target *target, const Expr *x)
{
    return expr_binary(ctx, PRIM_DIV, expr_float(ctx, x->type, 1), sigmoid_divisor(ctx, target, x));
}
