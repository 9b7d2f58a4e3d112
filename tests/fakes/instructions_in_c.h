/* cpu/matmul/narrow/instructions.h, written out in C from the processor manual's account of each
 * instruction. Whatever would make a processor fault ends the program. */
#ifndef CPU_NARROW_INSTRUCTIONS_H
#define CPU_NARROW_INSTRUCTIONS_H
#define HAVE_NARROW_INSTRUCTIONS

#include "simd.h"

#include <stdlib.h>

static inline bool has_dot_products(BeDtype dtype) {
    return dtype != BE_F16;
}

static inline bool has_tiles(BeDtype dtype) {
    (void)dtype;
    return true;
}

static inline bool tiles_permitted(void) {
    return true;
}

static inline Vector dot_bf16(Vector sums, Vector a, Vector b) {
    uint16_t left[2 * LANES], right[2 * LANES];
    memcpy(left, &a, sizeof a);
    memcpy(right, &b, sizeof b);
    for (size_t i = 0; i < sizeof left / sizeof *left; i++)
        sums[i / 2] += be_bf16_value(left[i]) * be_bf16_value(right[i]);
    return sums;
}

static inline Words dot_i8_u8(Words sums, Words a, Words b) {
    int8_t left[VECTOR_BYTES];
    uint8_t right[VECTOR_BYTES];
    uint32_t totals[LANES];
    memcpy(left, &a, sizeof a);
    memcpy(right, &b, sizeof b);
    memcpy(totals, &sums, sizeof sums);
    for (size_t i = 0; i < VECTOR_BYTES; i++)
        totals[i / 4] += (uint32_t)(left[i] * right[i]);
    memcpy(&sums, totals, sizeof sums);
    return sums;
}

typedef struct {
    size_t rows, row_bytes; /* 0 while it is not configured */
    union {
        uint16_t halves[32];
        int8_t bytes[64];
        float reals[16];
        uint32_t words[16];
    } row[16];
} TileRegister;

static inline TileRegister *tile_registers(void) {
    static _Thread_local TileRegister registers[8];
    return registers;
}

static inline TileRegister *configured(size_t tile) {
    if (tile_registers()[tile].rows == 0)
        abort();
    return &tile_registers()[tile];
}

static inline void tiles_release(void) {
    memset(tile_registers(), 0, 8 * sizeof(TileRegister));
}

static inline void tiles_configure(const void *configuration) {
    uint8_t bytes[64], taken[64] = {1};
    memcpy(bytes, configuration, sizeof bytes);
    tiles_release();
    for (size_t tile = 0; tile < 8; tile++) {
        tile_registers()[tile].row_bytes = taken[16 + 2 * tile] = bytes[16 + 2 * tile];
        tile_registers()[tile].rows = taken[48 + tile] = bytes[48 + tile];
        if (bytes[16 + 2 * tile] > 64 || bytes[48 + tile] > 16)
            abort();
    }
    if (memcmp(bytes, taken, sizeof bytes) != 0) /* the palette, or a reserved byte */
        abort();
}

static inline void tile_load(TileRegister *tile, const void *from, size_t stride) {
    memset(tile->row, 0, sizeof tile->row);
    for (size_t r = 0; r < tile->rows && from; r++)
        memcpy(&tile->row[r], (const char *)from + r * stride, tile->row_bytes);
}

static inline void tile_store(const TileRegister *tile, void *to, size_t stride) {
    for (size_t r = 0; r < tile->rows; r++)
        memcpy((char *)to + r * stride, &tile->row[r], tile->row_bytes);
}

/* Word k of a row of A meets row k of B, which has a word for each column of C. */
SPECIALISED void tile_dot(BeDtype dtype, TileRegister *c, const TileRegister *a,
                          const TileRegister *b) {
    if (c == a || c == b || a == b || a->rows != c->rows || a->row_bytes != 4 * b->rows ||
        b->row_bytes != c->row_bytes)
        abort();
    size_t group = 4 / be_dtype_bytes(dtype);
    for (size_t m = 0; m < c->rows; m++) {
        for (size_t p = 0; p < b->rows * group; p++) {
            for (size_t n = 0; n < c->row_bytes / 4; n++) {
                double product = be_number_at(&a->row[m], dtype, p) *
                                 be_number_at(&b->row[p / group], dtype, n * group + p % group);
                if (dtype == BE_I8)
                    c->row[m].words[n] += (uint32_t)(int32_t)product;
                else
                    c->row[m].reals[n] += (float)product;
            }
        }
    }
}

#define TILE_ZERO(tile) tile_load(configured(tile), NULL, 0)
#define TILE_LOAD(tile, from, stride) tile_load(configured(tile), from, stride)
#define TILE_STORE(tile, to, stride) tile_store(configured(tile), to, stride)
#define TILE_DOT_BF16(c, a, b) tile_dot(BE_BF16, configured(c), configured(a), configured(b))
#define TILE_DOT_F16(c, a, b) tile_dot(BE_F16, configured(c), configured(a), configured(b))
#define TILE_DOT_I8(c, a, b) tile_dot(BE_I8, configured(c), configured(a), configured(b))

#endif
