/* The micro-kernel of ../microkernel.c, on words. Only its step differs between the engines:
 *
 *   widening      bf16 and f16 become f32, and i8 pairs of i16. Every processor has this.
 *   dot products  AVX-512's BF16 and VNNI instructions take two or four steps of k at once. */
#include "instructions.h"
#include "narrow.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

typedef Words UnalignedWords __attribute__((aligned(sizeof(Word)), may_alias));

typedef enum { STEP_F32, STEP_I16, STEP_BF16, STEP_I8 } Step;

static inline Words dot_i16(Words a, Words b) {
#if defined(__AVX512F__)
    return (Words)_mm512_madd_epi16((__m512i)a, (__m512i)b);
#elif defined(__AVX2__)
    return (Words)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#elif defined(__SSE2__)
    return (Words)_mm_madd_epi16((__m128i)a, (__m128i)b);
#else
    return (Words)(((Integers)a >> 16) * ((Integers)b >> 16) +
                   ((Integers)(a << 16) >> 16) * ((Integers)(b << 16) >> 16));
#endif
}

/* A step uses only one of these. With one for both, gcc keeps each sum in two registers. */
typedef struct {
    Vector reals;
    Words integers;
} Sums;

SPECIALISED void add_step(Step step, Sums *sums, Words a, Words b) {
    if (step == STEP_F32)
        sums->reals += (Vector)a * (Vector)b;
    if (step == STEP_I16)
        sums->integers += dot_i16(a, b);
#if defined(HAVE_NARROW_INSTRUCTIONS)
    if (step == STEP_BF16)
        sums->reals = dot_bf16(sums->reals, (Vector)a, (Vector)b);
    if (step == STEP_I8)
        sums->integers = dot_i8_u8(sums->integers, a, b);
#endif
}

SPECIALISED void store_sums(Step step, const Sums *sums, bool accumulate, UnalignedWords *c) {
    if (step == STEP_F32 || step == STEP_BF16)
        *c = (Words)(accumulate ? sums->reals + (Vector)*c : sums->reals);
    else
        *c = accumulate ? sums->integers + *c : sums->integers;
}

SPECIALISED void multiply_part(Step step, size_t rows, size_t vectors, const WordTile *tile) {
    const Word *a = tile->a, *b = tile->b;
    const size_t a_row = tile->a_row, words = tile->words;
    Sums sums[TILE_ROWS][TILE_VECTORS];
    UNROLLED for (size_t r = 0; r < rows; r++) {
        Words start = (Words){0} - (step == STEP_I8 ? a[r * a_row + words] : 0);
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            sums[r][v] = (Sums){.integers = start};
            prefetch_to_l2((const real *)tile->c, r * tile->c_row + v * LANES);
        }
    }
#pragma GCC unroll 4
    for (size_t word = 0; word < words; word++, b += TILE_COLUMNS) {
        Words b_words[TILE_VECTORS];
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            b_words[v] = *(const UnalignedWords *)(b + v * LANES);
            if (v * LANES % LINE_REALS == 0)
                prefetch_to_l1((const real *)b, (size_t)STEPS_AHEAD * TILE_COLUMNS + v * LANES);
        }
        UNROLLED for (size_t r = 0; r < rows; r++) {
            Words a_word = (Words){0} + a[r * a_row + word];
            UNROLLED for (size_t v = 0; v < vectors; v++) {
                add_step(step, &sums[r][v], a_word, b_words[v]);
            }
        }
    }
    UNROLLED for (size_t r = 0; r < rows; r++) {
        UnalignedWords *c = (UnalignedWords *)(tile->c + r * tile->c_row);
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            store_sums(step, &sums[r][v], tile->accumulate, c + v);
        }
    }
}

/* A product with a vector would waste most of a whole tile. */
SPECIALISED void multiply(Step step, const WordTile *tile) {
    prefetch_rows(tile->ahead, 0, tile->ahead.bytes);
    if (tile->rows <= 2)
        multiply_part(step, 2, TILE_VECTORS, tile);
    else if (tile->columns <= LANES)
        multiply_part(step, TILE_ROWS, 1, tile);
    else
        multiply_part(step, TILE_ROWS, TILE_VECTORS, tile);
}

static void multiply_f32(const WordTile *tile) {
    multiply(STEP_F32, tile);
}

static void multiply_i16(const WordTile *tile) {
    multiply(STEP_I16, tile);
}

#define VECTOR_ENGINE(a_form, b_form, group, word_unit, multiply, annotate)                        \
    {                                                                                              \
        a_form, b_form, TILE_ROWS, TILE_COLUMNS, word_unit, PACKED_DEPTH,                          \
            (size_t)2 * LANES *(group), multiply, annotate, NULL, NULL                             \
    }

#if defined(HAVE_NARROW_INSTRUCTIONS)
static void multiply_bf16(const WordTile *tile) {
    multiply(STEP_BF16, tile);
}

/* VNNI takes B unsigned, so B has had 128 added. This is what that adds to a row's sums. */
static void store_offset_correction(Word *row, size_t words) {
    Words sums = {0};
    uint32_t correction = 0;
    for (size_t word = 0; word < words; word += LANES)
        sums = dot_i8_u8(sums, *(const UnalignedWords *)(row + word), (Words){0} + 0x80808080U);
    for (size_t lane = 0; lane < LANES; lane++)
        correction += sums[lane];
    row[words] = correction;
}

static void multiply_i8(const WordTile *tile) {
    multiply(STEP_I8, tile);
}
#endif

const Engine *vector_engine(EngineKind kind, BeDtype dtype) {
    static const Engine as_f32 = VECTOR_ENGINE(FORM_F32, FORM_F32, 1, 1, multiply_f32, NULL),
                        as_i16 = VECTOR_ENGINE(FORM_I16, FORM_I16, 2, 1, multiply_i16, NULL);
    if (kind == ENGINE_WIDENING)
        return dtype == BE_I8 ? &as_i16 : &as_f32;
#if defined(HAVE_NARROW_INSTRUCTIONS)
    static const Engine bf16 = VECTOR_ENGINE(FORM_BF16, FORM_BF16, 2, 1, multiply_bf16, NULL),
                        i8 = VECTOR_ENGINE(FORM_I8, FORM_I8_PLUS_128, 4, LANES, multiply_i8,
                                           store_offset_correction);
    if (has_dot_products(dtype))
        return dtype == BE_I8 ? &i8 : &bf16;
#endif
    return NULL;
}
