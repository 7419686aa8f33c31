/* tosa2c runtime: x86-64 with AVX-512, and AMX for the sums of large tiles.
 *
 * A tile has one or two blocks of rows, by one or two vectors. Registers 0 to 3 hold its sums, 4
 * and 5 the rows' bytes, and 6 and 7 the columns'. Where AMX may not be used, vectors stand in. */
#ifndef TOSA2C_AMX_H
#define TOSA2C_AMX_H

#include "tosa2c_amx_state.h"
#include "tosa2c_avx512.h"

/* The sums lie as [block][row][vector][lane]. */
#define TOSA_MATRIX_ROW 32
#define TOSA_MATRIX_BLOCK 512

typedef struct {
    TOSA_ALIGNED(64) int32_t sums[2 * TOSA_MATRIX_BLOCK];
    int32_t blocks;
    int32_t rows;
    int32_t vectors;
    int32_t words; /* of four bytes, in each row of a step */
    int32_t is_in_registers;
} tosa_matrix;

TOSA_INLINE void tosa_matrix_add_vector(int32_t *sums, const uint8_t *row, const int8_t *columns,
                                        int64_t stride, int32_t words)
{
    tosa_vi32 sum = tosa_vload_i32(sums);
    for (int64_t k = 0; k < words; k++) {
        sum = tosa_vdot_u8_i8x4(sum, tosa_vsplat_i32(tosa_load_word(&row[4 * k])),
                                tosa_vload_word(&columns[k * stride]));
    }
    tosa_vstore_i32(sums, sum);
}

TOSA_SELDOM void tosa_matrix_add_by_vectors(tosa_matrix *m, const uint8_t *a0, const uint8_t *a1,
                                            int64_t a_stride, const int8_t *b0, const int8_t *b1,
                                            int64_t b_stride)
{
    for (int64_t block = 0; block < m->blocks; block++) {
        const uint8_t *a = block == 0 ? a0 : a1;
        for (int64_t row = 0; row < m->rows; row++) {
            int32_t *sums = &m->sums[block * TOSA_MATRIX_BLOCK + row * TOSA_MATRIX_ROW];
            tosa_matrix_add_vector(sums, &a[row * a_stride], b0, b_stride, m->words);
            if (m->vectors == 2) {
                tosa_matrix_add_vector(&sums[TOSA_LANES], &a[row * a_stride], b1, b_stride,
                                       m->words);
            }
        }
    }
}

#if TOSA_HAS_AMX
/* Each in both dialects of assembly. */
#define TOSA_AMX_ZERO(tile) __asm__ volatile("tilezero {%%|}" tile : :)
#define TOSA_AMX_LOAD(tile, from, stride)                                                          \
    __asm__ volatile("tileloadd {(%0,%1), %%" tile "|" tile ", [%0+%1]}"                           \
                     :                                                                             \
                     : "r"(from), "r"(stride)                                                      \
                     : "memory")
#define TOSA_AMX_DOT(sums, a, b)                                                                   \
    __asm__ volatile("tdpbusd {%%" b ", %%" a ", %%" sums "|" sums ", " a ", " b "}" : :)
#define TOSA_AMX_STORE(tile, to)                                                                   \
    __asm__ volatile("tilestored {%%" tile ", (%0,%1)|[%0+%1], " tile "}"                          \
                     :                                                                             \
                     : "r"(to), "r"((int64_t)TOSA_MATRIX_ROW * 4)                                  \
                     : "memory")

/* The registers' shapes take as long to set as a small tile takes to sum, so they stay set from one
 * tile to the next. Whoever set these shapes before had the system's permission. */
TOSA_INLINE int32_t tosa_amx_shape(int32_t rows, int32_t words)
{
    const uint32_t height = (uint32_t)rows * 0x01010101U;
    const uint32_t depth = (uint32_t)words * 0x01010101U;
    const int32_t whole = 0x00400040;
    /* The palette, each register's bytes in a row as a half-word, and its rows as a byte. */
    const __m512i wanted =
        _mm512_setr_epi32(1, 0, 0, 0, whole, whole, words * 0x00040004, whole, 0, 0, 0, 0,
                          (int32_t)height, (int32_t)((height >> 16) | (depth << 16)), 0, 0);
    __m512i current;
    TOSA_AMX_GET_SHAPES(current);
    if (_mm512_cmpneq_epi32_mask(current, wanted) != 0U) {
        if (tosa_amx_permit() == 0) {
            return 0;
        }
        TOSA_AMX_SET_SHAPES(wanted);
    }
    TOSA_AMX_ZERO("tmm0");
    TOSA_AMX_ZERO("tmm1");
    TOSA_AMX_ZERO("tmm2");
    TOSA_AMX_ZERO("tmm3");
    return 1;
}
#endif

TOSA_INLINE void tosa_matrix_start(tosa_matrix *m, int32_t blocks, int32_t rows, int32_t vectors,
                                   int32_t words)
{
    m->blocks = blocks;
    m->rows = rows;
    m->vectors = vectors;
    m->words = words;
#if TOSA_HAS_AMX
    m->is_in_registers = tosa_amx_is_enabled() != 0 ? tosa_amx_shape(rows, words) : 0;
#else
    m->is_in_registers = 0;
#endif
    if (m->is_in_registers == 0) {
        tosa_memset(m->sums, 0, sizeof m->sums);
    }
}

/* a0 and a1 are each block's first row, and b0 and b1 each vector's first word. */
TOSA_INLINE void tosa_matrix_add(tosa_matrix *m, const uint8_t *a0, const uint8_t *a1,
                                 int64_t a_stride, const int8_t *b0, const int8_t *b1,
                                 int64_t b_stride)
{
    if (m->is_in_registers == 0) {
        tosa_matrix_add_by_vectors(m, a0, a1, a_stride, b0, b1, b_stride);
        return;
    }
#if TOSA_HAS_AMX
    TOSA_AMX_LOAD("tmm4", a0, a_stride);
    TOSA_AMX_LOAD("tmm6", b0, b_stride);
    TOSA_AMX_DOT("tmm0", "tmm4", "tmm6");
    if (m->vectors == 2) {
        TOSA_AMX_LOAD("tmm7", b1, b_stride);
        TOSA_AMX_DOT("tmm1", "tmm4", "tmm7");
    }
    if (m->blocks == 2) {
        TOSA_AMX_LOAD("tmm5", a1, a_stride);
        TOSA_AMX_DOT("tmm2", "tmm5", "tmm6");
        if (m->vectors == 2) {
            TOSA_AMX_DOT("tmm3", "tmm5", "tmm7");
        }
    }
#endif
}

TOSA_INLINE const int32_t *tosa_matrix_end(tosa_matrix *m)
{
#if TOSA_HAS_AMX
    if (m->is_in_registers != 0) {
        TOSA_AMX_STORE("tmm0", m->sums);
        if (m->vectors == 2) {
            TOSA_AMX_STORE("tmm1", &m->sums[TOSA_LANES]);
        }
        if (m->blocks == 2) {
            TOSA_AMX_STORE("tmm2", &m->sums[TOSA_MATRIX_BLOCK]);
        }
        if (m->blocks == 2 && m->vectors == 2) {
            TOSA_AMX_STORE("tmm3", &m->sums[TOSA_MATRIX_BLOCK + TOSA_LANES]);
        }
    }
#endif
    return m->sums;
}

#endif
