/* AMX has eight tile registers of 16 rows by 64 bytes, and one instruction adds the product of two
 * to a third. Here four hold a 32 x 32 tile of C, two hold A and two B, so that each load serves
 * two products:
 *
 *           6  7    <- B: 16 words of k, for 16 columns each
 *   A -> 4  0  1
 *        5  2  3 */
#include "instructions.h"
#include "narrow.h"

#if defined(HAVE_NARROW_INSTRUCTIONS)
enum { EDGE = 16, ROW_BYTES = 64, REGISTERS = 8, C_EDGE = 2 * EDGE };

static void begin(void) {
    struct {
        uint8_t palette, first_row, reserved[14];
        uint16_t row_bytes[16];
        uint8_t rows[16];
    } configuration = {.palette = 1};
    for (size_t tile = 0; tile < REGISTERS; tile++) {
        configuration.row_bytes[tile] = ROW_BYTES;
        configuration.rows[tile] = EDGE;
    }
    tiles_configure(&configuration);
}

static void end(void) {
    tiles_release();
}

#define ADD_PRODUCT(c, a, b)                                                                       \
    do {                                                                                           \
        if (dtype == BE_BF16)                                                                      \
            TILE_DOT_BF16(c, a, b);                                                                \
        else if (dtype == BE_F16)                                                                  \
            TILE_DOT_F16(c, a, b);                                                                 \
        else                                                                                       \
            TILE_DOT_I8(c, a, b);                                                                  \
    } while (0)

/* Each step also prefetches a row of the next tile of C, which lies to the right, B's words of the
 * step after next, and its share of the rows ahead. All at once, those would hold up the tile. */
SPECIALISED void multiply(BeDtype dtype, const WordTile *tile) {
    const size_t a_stride = tile->a_row * sizeof(Word), c_stride = tile->c_row * sizeof(Word);
    const size_t b_stride = C_EDGE * sizeof(Word), words = tile->words, c_row = tile->c_row;
    const Word *a = tile->a, *lower_a = a + EDGE * tile->a_row, *b = tile->b;
    Word *c = tile->c, *lower_c = c + EDGE * c_row;
    const RowsAhead ahead = tile->ahead;
    const size_t share = round_up(divide_up(ahead.bytes, words / EDGE), CACHE_LINE_BYTES);
    if (tile->accumulate) {
        TILE_LOAD(0, c, c_stride);
        TILE_LOAD(1, c + EDGE, c_stride);
        TILE_LOAD(2, lower_c, c_stride);
        TILE_LOAD(3, lower_c + EDGE, c_stride);
    } else {
        TILE_ZERO(0);
        TILE_ZERO(1);
        TILE_ZERO(2);
        TILE_ZERO(3);
    }
    for (size_t word = 0, row = 0; word < words; word += EDGE, row++) {
        TILE_LOAD(4, a + word, a_stride);
        TILE_LOAD(6, b + word * C_EDGE, b_stride);
        ADD_PRODUCT(0, 4, 6);
        TILE_LOAD(7, b + word * C_EDGE + EDGE, b_stride);
        ADD_PRODUCT(1, 4, 7);
        TILE_LOAD(5, lower_a + word, a_stride);
        ADD_PRODUCT(2, 5, 6);
        ADD_PRODUCT(3, 5, 7);
        prefetch_to_l2((const real *)c, row * c_row + C_EDGE);
        prefetch_to_l2((const real *)c, row * c_row + C_EDGE + EDGE);
        prefetch_rows(ahead, row * share, (row + 1) * share);
        UNROLLED for (size_t line = 0; line < EDGE; line++) {
            prefetch_to_l1((const real *)b, (word + (size_t)2 * EDGE + line) * C_EDGE);
            prefetch_to_l1((const real *)b, (word + (size_t)2 * EDGE + line) * C_EDGE + EDGE);
        }
    }
    TILE_STORE(0, c, c_stride);
    TILE_STORE(1, c + EDGE, c_stride);
    TILE_STORE(2, lower_c, c_stride);
    TILE_STORE(3, lower_c + EDGE, c_stride);
}

static void multiply_bf16(const WordTile *tile) {
    multiply(BE_BF16, tile);
}

static void multiply_f16(const WordTile *tile) {
    multiply(BE_F16, tile);
}

static void multiply_i8(const WordTile *tile) {
    multiply(BE_I8, tile);
}

const Engine *amx_engine(BeDtype dtype) {
    static const Engine engines[] = {
        {FORM_BF16, FORM_BF16, C_EDGE, C_EDGE, EDGE, 512, 256, multiply_bf16, NULL, begin, end},
        {FORM_F16, FORM_F16, C_EDGE, C_EDGE, EDGE, 512, 256, multiply_f16, NULL, begin, end},
        {FORM_I8, FORM_I8, C_EDGE, C_EDGE, EDGE, 512, 512, multiply_i8, NULL, begin, end}};
    return has_tiles(dtype) ? &engines[dtype == BE_BF16 ? 0 : dtype == BE_F16 ? 1 : 2] : NULL;
}

/* The products alone, with nothing to load. Their factors vary, as zeros would take less power. */
SPECIALISED double multiply_in_place(BeDtype dtype, size_t flops) {
    const size_t flops_a_round = (size_t)2 * C_EDGE * C_EDGE * ROW_BYTES / be_dtype_bytes(dtype);
    Word words[EDGE * EDGE];
    for (uint32_t i = 0; i < EDGE * EDGE; i++)
        words[i] = 0x3C003C00 | (i * 0x9E3779B9 & 0x81FF81FF);
    begin();
    TILE_LOAD(4, words, (size_t)ROW_BYTES);
    TILE_LOAD(5, words, (size_t)ROW_BYTES);
    TILE_LOAD(6, words, (size_t)ROW_BYTES);
    TILE_LOAD(7, words, (size_t)ROW_BYTES);
    for (size_t round = 0; round < divide_up(flops, flops_a_round); round++) {
        ADD_PRODUCT(0, 4, 6);
        ADD_PRODUCT(1, 4, 7);
        ADD_PRODUCT(2, 5, 6);
        ADD_PRODUCT(3, 5, 7);
    }
    TILE_STORE(3, words, (size_t)ROW_BYTES);
    end();
    return words[0];
}

static double multiply_bf16_in_place(size_t flops) {
    return multiply_in_place(BE_BF16, flops);
}

static double multiply_f16_in_place(size_t flops) {
    return multiply_in_place(BE_F16, flops);
}

static double multiply_i8_in_place(size_t flops) {
    return multiply_in_place(BE_I8, flops);
}

MultiplyAdd *amx_ceiling_loop(BeDtype dtype) {
    if (!has_tiles(dtype) || !tiles_permitted())
        return NULL;
    return dtype == BE_BF16  ? multiply_bf16_in_place
           : dtype == BE_F16 ? multiply_f16_in_place
                             : multiply_i8_in_place;
}
#else
const Engine *amx_engine(BeDtype dtype) {
    (void)dtype;
    return NULL;
}

MultiplyAdd *amx_ceiling_loop(BeDtype dtype) {
    (void)dtype;
    return NULL;
}
#endif

const char *narrow_open(BeCall *call, EngineKind kind) {
    call->state = (void *)engine_for(kind, call->problem->dtype);
#if defined(HAVE_NARROW_INSTRUCTIONS)
    if (kind == ENGINE_AMX && !tiles_permitted())
        return "the kernel does not allow AMX, which needs Linux 5.16";
#endif
    return NULL;
}
