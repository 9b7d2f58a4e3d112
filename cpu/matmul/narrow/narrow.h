/* Products of bf16, f16 and i8, summed in f32 or i32.
 *
 * The instructions for these types all work on 32-bit words that hold one, two or four values from
 * consecutive steps of k. So one loop serves them all, and an engine does only the arithmetic:
 *
 *   product.c      cuts C into blocks, packs A and B into words, and walks a block's tiles
 *   convert.c      turns a row of values into the form that an engine packs
 *   interleave.c   does so for several rows, and makes words of their columns
 *   vectors.c      engines that keep a tile in vector registers
 *   amx.c          engines that keep it in AMX's tile registers
 *   thin.c         needs no engine: it takes the blocks with few rows or columns */
#ifndef CPU_NARROW_H
#define CPU_NARROW_H

#include "../../cpu.h"
#include "../gemm.h"

typedef uint32_t Word __attribute__((may_alias));

/* What a value looks like once packed. */
typedef enum {
    FORM_F32, /* with no more bits than the narrow type has */
    FORM_BF16,
    FORM_F16,
    FORM_I16,
    FORM_I8,
    FORM_I8_PLUS_128,
} Form;

/* How many values a word holds. */
SPECIALISED size_t group_of(Form form) {
    return form == FORM_F32 ? 1 : form == FORM_I8 || form == FORM_I8_PLUS_128 ? 4 : 2;
}

/* Rows of A that a later tile needs, and that an engine prefetches while it works. */
typedef struct {
    const void *first;
    size_t rows, stride_bytes, bytes;
} RowsAhead;

/* The bytes from `from` up to `to` of each. */
static inline void prefetch_rows(RowsAhead ahead, size_t from, size_t to) {
    for (size_t row = 0; row < ahead.rows; row++)
        for (size_t at = from; at < to; at += CACHE_LINE_BYTES)
            prefetch_to_l2(ahead.first, (row * ahead.stride_bytes + at) / sizeof(real));
}

/* One whole tile: C = A B, or C += A B. B's words are [words x the engine's columns]. */
typedef struct {
    const Word *a, *b;
    Word *c;
    size_t a_row, c_row, words;
    size_t rows, columns; /* that matter. An engine may compute the others or leave them. */
    bool accumulate;
    RowsAhead ahead;
} WordTile;

enum { MAX_TILE_ROWS = 32, MAX_TILE_COLUMNS = 64 };

typedef struct {
    Form a_form, b_form;
    size_t rows, columns;        /* of a tile */
    size_t word_unit, max_words; /* of k, between two updates of C */
    size_t products_per_cycle;   /* roughly */
    void (*multiply)(const WordTile *tile);
    void (*annotate)(Word *row, size_t words); /* optional: writes a word after a packed row of A */
    void (*begin)(void), (*end)(void);         /* optional: on each thread, around its tiles */
} Engine;

typedef enum { ENGINE_WIDENING, ENGINE_DOT_PRODUCTS, ENGINE_AMX } EngineKind;

/* Its element (i, j) is values[i * row + j * step], and one of those two is 1. f32 values are
 * rounded to bf16. */
typedef struct {
    const void *values;
    BeDtype dtype;
    size_t row, step;
} Factor;

static inline const char *address_in(Factor factor, size_t i, size_t j) {
    return (const char *)factor.values +
           (i * factor.row + j * factor.step) * be_dtype_bytes(factor.dtype);
}

/* As a Product, with B's step 1. */
typedef struct {
    size_t m, n, k;
    Factor a, b;
    void *c;
    size_t c_row;
    bool accumulate;
} NarrowProduct;

/* Of each thread's scratch. */
enum { NARROW_PACK_BYTES = PACK_BYTES * 3 / 2 + (144 << 10) };

#define vector_engine PER_BUILD(vector_engine)
#define amx_engine PER_BUILD(amx_engine)
#define amx_ceiling_loop PER_BUILD(amx_ceiling_loop)
#define narrow_open PER_BUILD(narrow_open)
#define narrow_converter PER_BUILD(narrow_converter)
#define narrow_interleave PER_BUILD(narrow_interleave)
#define narrow_part PER_BUILD(narrow_part)
#define narrow_thin_block PER_BUILD(narrow_thin_block)
#define narrow_block PER_BUILD(narrow_block)

/* NULL if this build or this processor has no such engine. */
const Engine *vector_engine(EngineKind kind, BeDtype dtype);
const Engine *amx_engine(BeDtype dtype);
MultiplyAdd *amx_ceiling_loop(BeDtype dtype);

static inline const Engine *engine_for(EngineKind kind, BeDtype dtype) {
    return kind == ENGINE_AMX ? amx_engine(dtype) : vector_engine(kind, dtype);
}

/* For a variant's `open`: makes the engine ready, as the call's state. */
const char *narrow_open(BeCall *call, EngineKind kind);

/* A vector of bytes or of halves, each in a word of its own. */
SPECIALISED Words load_spread(size_t bytes, const char *from) {
#if defined(__AVX512F__)
    return (Words)(bytes == 1 ? _mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)from))
                              : _mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)from)));
#elif defined(__AVX2__)
    return (Words)(bytes == 1 ? _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)from))
                              : _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)from)));
#else
    Words words = {0};
    UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
        words[lane] = bytes == 1 ? (uint8_t)from[lane] : ((const uint16_t *)from)[lane];
    }
    return words;
#endif
}

/* A vector of bf16, f16 or i8 values, as f32. */
SPECIALISED Vector load_widened(BeDtype dtype, const char *from) {
    if (dtype == BE_BF16)
        return (Vector)(load_spread(2, from) << 16);
#if defined(__AVX512F__)
    if (dtype == BE_I8)
        return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_loadu_si128((const void *)from)));
    return _mm512_cvtph_ps(_mm256_loadu_si256((const void *)from));
#elif defined(__AVX2__)
    if (dtype == BE_I8)
        return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)from)));
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)from));
#else
    Vector values = {0};
    UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
        values[lane] = (float)be_number_at(from, dtype, lane);
    }
    return values;
#endif
}

typedef void Convert(void *restrict to, const void *restrict from, size_t count);
Convert *narrow_converter(BeDtype from, Form to);

/* `depth` rows of `count` values, into tiles of [words x width] words that are padded with zeros.
 * `width` is a multiple of LANES, and `to` aligned. */
typedef struct {
    const char *from;
    size_t stride_bytes, depth, count;
    Word *to;
    size_t words, width;
} Interleaving;
void narrow_interleave(BeDtype dtype, Form form, Interleaving job);

/* Block `index` of the cheapest way to cut C into at most `parts`. It may be empty. */
Block narrow_part(const Engine *engine, const NarrowProduct *product, size_t index, size_t parts);
/* Computes one block on this thread. `pack` holds NARROW_PACK_BYTES. */
void narrow_block(const Engine *engine, const NarrowProduct *product, Block block, void *pack);
/* The same if the block is thin enough; otherwise false. */
bool narrow_thin_block(const NarrowProduct *product, Block block, void *pack);

#endif
