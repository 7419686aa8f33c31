/* tosa2c runtime: vectors of TOSA_LANES 32-bit lanes, which the target's header defines.
 *
 * A vector is made of parts as wide as the build's own registers: GNU vector types where the
 * compiler has them, else scalars. The same operators then serve both. */
#ifndef TOSA2C_LANES_H
#define TOSA2C_LANES_H

#include "tosa2c_float.h"
#include "tosa2c_integer.h"

/* The floats that stand in for an integer rescale are proved for roundings to f32. */
#if defined(TOSA_STRICT_FLOATS) &&                                                                 \
    ((defined(__i386__) && !defined(__SSE2_MATH__)) ||                                             \
     (defined(__FLT_EVAL_METHOD__) && __FLT_EVAL_METHOD__ % 16 != 0))
#error "this model needs floats without excess precision; on x86 add -msse2 -mfpmath=sse, or \
compile it again with --target=scalar"
#endif

#if !TOSA_GNU_VECTORS
#define TOSA_PART_LANES 1
#elif defined(TOSA_GROUPS_REGISTERS)
#define TOSA_PART_LANES TOSA_LANES
#elif (defined(__AVX512F__) || defined(TOSA_TIER_AVX512)) && TOSA_LANES >= 16
#define TOSA_PART_LANES 16
#elif (defined(__AVX2__) || defined(TOSA_TIER_AVX2)) && TOSA_LANES >= 8
#define TOSA_PART_LANES 8
#else
#define TOSA_PART_LANES 4
#endif
#define TOSA_PARTS (TOSA_LANES / TOSA_PART_LANES)
#define TOSA_FIRST_LANE(part) ((part)*TOSA_PART_LANES)

#if TOSA_GNU_VECTORS
#define TOSA_PART_OF(type) TOSA_VECTOR_SIZE(TOSA_PART_LANES * sizeof(type)) type
#define TOSA_LANE(vector, lane) ((vector).part[(lane) / TOSA_PART_LANES][(lane) % TOSA_PART_LANES])
#define TOSA_MASK(comparison) (comparison)
#define TOSA_CONVERT(part, type) TOSA_CONVERT_VECTOR(part, type)
#define TOSA_COPY_BITS(to, type, from) ((to) = (type)(from))
#else
#define TOSA_PART_OF(type) type
#define TOSA_LANE(vector, lane) ((vector).part[lane])
#define TOSA_MASK(comparison) (-(comparison))
#define TOSA_CONVERT(part, type) ((type)(part))
#define TOSA_COPY_BITS(to, type, from) tosa_memcpy(&(to), &(from), sizeof(type))
#endif

/* An initializer for each lane of a part. Adding a float to zeros would flush a subnormal on
 * Helium. */
#if TOSA_PART_LANES == 1
#define TOSA_COPIES(x) x
#elif TOSA_PART_LANES == 4
#define TOSA_COPIES(x) x, x, x, x
#elif TOSA_PART_LANES == 8
#define TOSA_COPIES(x) x, x, x, x, x, x, x, x
#else
#define TOSA_COPIES(x) x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x
#endif

typedef TOSA_PART_OF(int8_t) tosa_part_i8;
typedef TOSA_PART_OF(uint8_t) tosa_part_u8;
typedef TOSA_PART_OF(int16_t) tosa_part_i16;
typedef TOSA_PART_OF(uint16_t) tosa_part_u16;
typedef TOSA_PART_OF(int32_t) tosa_part_i32;
typedef TOSA_PART_OF(uint32_t) tosa_part_u32;
typedef TOSA_PART_OF(float) tosa_part_f32;

/* Arithmetic that may wrap is done on unsigned lanes, and comes back through this. */
TOSA_INLINE tosa_part_i32 tosa_signed_part(tosa_part_u32 part)
{
    return (tosa_part_i32)part;
}

typedef struct {
    tosa_part_i32 part[TOSA_PARTS];
} tosa_vi32;

typedef struct {
    tosa_part_f32 part[TOSA_PARTS];
} tosa_vf32;

/* Runs a statement with `i` as each part's number. Kernels inline thousands of these, and as loops
 * they would take GCC minutes to unroll. */
#if TOSA_PARTS == 1
#define TOSA_EACH_PART(statement) TOSA_AT_PART(0, statement)
#elif TOSA_PARTS == 2
#define TOSA_EACH_PART(statement)                                                                  \
    TOSA_AT_PART(0, statement);                                                                    \
    TOSA_AT_PART(1, statement)
#elif TOSA_PARTS == 4
#define TOSA_EACH_PART(statement)                                                                  \
    TOSA_AT_PART(0, statement);                                                                    \
    TOSA_AT_PART(1, statement);                                                                    \
    TOSA_AT_PART(2, statement);                                                                    \
    TOSA_AT_PART(3, statement)
#else
#define TOSA_EACH_PART(statement)                                                                  \
    for (int i = 0; i < TOSA_PARTS; i++) {                                                         \
        statement;                                                                                 \
    }
#endif
#define TOSA_AT_PART(number, statement)                                                            \
    do {                                                                                           \
        const int i = (number);                                                                    \
        statement;                                                                                 \
    } while (0)

/* Loops that the C compiler unrolls, so that each lane has a constant number. */
#define TOSA_EACH(i, count) TOSA_UNROLL for (int i = 0; i < (count); i++)
#define TOSA_EACH_LANE(i) TOSA_EACH (i, TOSA_LANES)

/* Sets each lane `i` of a vector. The values meet in an array, since a write to one lane reads the
 * others: GCC drops their earlier values as dead, and then finds them uninitialized. */
#define TOSA_SET_LANES(vector, type, value)                                                        \
    do {                                                                                           \
        type lanes[TOSA_LANES];                                                                    \
        for (int i = 0; i < TOSA_LANES; i++) {                                                     \
            lanes[i] = (value);                                                                    \
        }                                                                                          \
        tosa_memcpy(&(vector), lanes, sizeof lanes);                                               \
    } while (0)

#endif
