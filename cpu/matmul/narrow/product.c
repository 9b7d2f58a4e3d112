/* One thread's block of C, for any engine. As in ../blocked.c, a piece of B is packed to stay in
 * the L2 cache, and the rows of A pass it in strips. Here the strips are packed too. Both are
 * padded with zeros, so an engine sees only whole tiles and whole words. */
#include "narrow.h"

#include <math.h>

enum {
    B_WORDS = PACK_BYTES * 3 / 2 / sizeof(Word),
    MOST_WORDS = 512,
    A_ROW = MOST_WORDS + LINE_REALS, /* no power of two, or the rows would share their cache sets */
    STRIP_WORDS = MOST_TILE_ROWS * A_ROW,
    RUN = 256, /* columns that are converted at a time */
};
_Static_assert((B_WORDS + 2 * STRIP_WORDS) * sizeof(Word) <= NARROW_PACK_BYTES, "the pack fits");

/* A part of a factor. */
typedef struct {
    const char *corner;
    size_t stride_bytes, value_bytes;
    Convert *convert;
} Source;

static Source source_at(Factor factor, Form form, size_t i, size_t j) {
    size_t bytes = be_dtype_bytes(factor.dtype);
    return (Source){address_in(factor, i, j), (factor.step == 1 ? factor.row : factor.step) * bytes,
                    bytes, narrow_converter(factor.dtype, form)};
}

static size_t packed_words(const Engine *engine, size_t depth) {
    return round_up(divide_up(depth, engine->group), engine->word_unit);
}

/* Word j gets value j of each of the group's rows. */
static void interleave(Word *restrict to, Word rows[restrict][RUN], size_t group, size_t first,
                       size_t count) {
    if (group == 1) {
        for (size_t j = 0; j < count; j += 4)
            memcpy(to + j, rows[0] + first + j, 4 * sizeof *to);
    } else if (group == 2) {
        typedef uint16_t Half __attribute__((may_alias));
        const Half *even = (const Half *)rows[0] + first, *odd = (const Half *)rows[1] + first;
        for (size_t j = 0; j < count; j++)
            to[j] = even[j] | (uint32_t)odd[j] << 16;
    } else {
        const uint8_t *bytes = (const uint8_t *)rows + first;
        for (size_t j = 0; j < count; j++)
            to[j] = bytes[j] | (uint32_t)bytes[sizeof *rows + j] << 8 |
                    (uint32_t)bytes[2 * sizeof *rows + j] << 16 |
                    (uint32_t)bytes[3 * sizeof *rows + j] << 24;
    }
}

/* `depth` rows of `count` values become tiles of [words x width] words. `width` divides RUN, or is
 * all that there is. */
static void pack_across(const Engine *engine, Source from, size_t depth, size_t count, size_t width,
                        Word *to) {
    _Alignas(CACHE_LINE_BYTES) Word rows[4][RUN];
    size_t words = packed_words(engine, depth), group = engine->group, bytes = sizeof(Word) / group;
    for (size_t word = 0; word < words; word++) {
        for (size_t first = 0; first < count; first += RUN) {
            size_t run = smaller(RUN, count - first), padded = round_up(run, width);
            for (size_t g = 0, p = word * group; g < group; g++, p++) {
                size_t taken = p < depth ? run : 0;
                if (taken > 0) {
                    const char *values =
                        from.corner + p * from.stride_bytes + first * from.value_bytes;
                    for (size_t at = 0; at < run * from.value_bytes; at += CACHE_LINE_BYTES)
                        prefetch_to_l2((const void *)values,
                                       (8 * from.stride_bytes + at) / sizeof(real));
                    from.convert(rows[g], values, taken);
                }
                if (taken < padded)
                    memset((char *)rows[g] + taken * bytes, 0, (padded - taken) * bytes);
            }
            for (size_t j = 0; j < run; j += width)
                interleave(to + (first + j) * words + word * width, rows, group, j, width);
        }
    }
}

/* A transposed A is packed as B is, into the room after the strip, and then turned. */
static void pack_strip(const Engine *engine, Factor a, size_t row, size_t rows, Range depth,
                       Word *strip) {
    Source from = source_at(a, engine->a_form, row, depth.first);
    size_t words = packed_words(engine, depth.count);
    size_t bytes = depth.count * sizeof(Word) / engine->group;
    if (a.step != 1) {
        size_t width = round_up(rows, 4);
        pack_across(engine, from, depth.count, rows, width, strip + STRIP_WORDS);
        for (size_t r = 0; r < rows; r++)
            for (size_t word = 0; word < words; word++)
                strip[r * A_ROW + word] = strip[STRIP_WORDS + word * width + r];
    }
    for (size_t r = 0; r < rows && a.step == 1; r++) {
        from.convert(strip + r * A_ROW, from.corner + r * from.stride_bytes, depth.count);
        if (bytes < words * sizeof(Word))
            memset((char *)(strip + r * A_ROW) + bytes, 0, words * sizeof(Word) - bytes);
    }
    for (size_t r = rows; r < engine->rows; r++)
        memset(strip + r * A_ROW, 0, words * sizeof(Word));
}

/* A tile that reaches past C's edge is computed beside it. */
static void multiply_edge(const Engine *engine, WordTile tile) {
    _Alignas(CACHE_LINE_BYTES) Word beside[MOST_TILE_ROWS * MOST_TILE_COLUMNS];
    WordTile whole = tile;
    whole.c = beside;
    whole.c_row = engine->columns;
    if (tile.accumulate)
        memset(beside, 0, engine->rows * engine->columns * sizeof(Word));
    for (size_t r = 0; r < tile.rows && tile.accumulate; r++)
        memcpy(beside + r * whole.c_row, tile.c + r * tile.c_row, tile.columns * sizeof(Word));
    engine->multiply(&whole);
    for (size_t r = 0; r < tile.rows; r++)
        memcpy(tile.c + r * tile.c_row, beside + r * whole.c_row, tile.columns * sizeof(Word));
}

static void multiply_piece(const Engine *engine, const NarrowProduct *product, Block piece,
                           Range depth, Word *pack) {
    Word *strip = pack + B_WORDS;
    WordTile tile = {.a = strip,
                     .a_row = A_ROW,
                     .c_row = product->c_row,
                     .words = packed_words(engine, depth.count),
                     .accumulate = product->accumulate || depth.first > 0};
    pack_across(engine, source_at(product->b, engine->b_form, depth.first, piece.columns.first),
                depth.count, piece.columns.count, engine->columns, pack);
    for (size_t i = piece.rows.first, end = i + piece.rows.count; i < end; i += engine->rows) {
        tile.rows = smaller(engine->rows, end - i);
        pack_strip(engine, product->a, i, tile.rows, depth, strip);
        for (size_t j = 0; j < piece.columns.count; j += engine->columns) {
            tile.columns = smaller(engine->columns, piece.columns.count - j);
            tile.b = pack + j * tile.words;
            tile.c = (Word *)product->c + i * product->c_row + piece.columns.first + j;
            if (tile.rows == engine->rows && tile.columns == engine->columns)
                engine->multiply(&tile);
            else
                multiply_edge(engine, tile);
        }
    }
}

void narrow_block(const Engine *engine, const NarrowProduct *product, Block block, void *pack) {
    /* The other engines always pack, so that both ways compete. */
    bool widens = engine->b_form == FORM_F32 || engine->b_form == FORM_I16;
    if (block.rows.count == 0 || block.columns.count == 0 ||
        (widens && narrow_thin_block(product, block, pack)))
        return;
    size_t depth_unit = engine->group * engine->word_unit;
    size_t depths = divide_up(product->k, engine->group * engine->most_words);
    size_t words = packed_words(engine, divide_up(product->k, depths));
    /* AMX gets through a piece so quickly that fewer passes over A are worth a fuller cache. */
    size_t room = engine->begin ? B_WORDS : PACK_REALS;
    size_t widths =
        divide_up(block.columns.count, room / words / engine->columns * engine->columns);
    if (engine->begin)
        engine->begin();
    for (size_t w = 0; w < widths; w++) {
        Block piece = {block.rows, share_of(block.columns.count, engine->columns, w, widths)};
        piece.columns.first += block.columns.first;
        for (size_t d = 0; d < depths; d++)
            multiply_piece(engine, product, piece, share_of(product->k, depth_unit, d, depths),
                           pack);
    }
    if (engine->end)
        engine->end();
}

/* A block's cost is in cycles for a step of k: its tiles, and the packing of its rows and columns.
 */
Block narrow_part(const Engine *engine, const NarrowProduct *product, size_t index, size_t parts) {
    const double cycles_a_value = 0.5 / (double)engine->group;
    size_t best = 1;
    double best_cost = INFINITY;
    for (size_t across = 1; across <= parts; across++) {
        double rows = (double)round_up(divide_up(product->m, parts / across), engine->rows);
        double columns = (double)round_up(divide_up(product->n, across), engine->columns);
        double cost =
            rows * columns / (double)engine->products_a_cycle + (rows + columns) * cycles_a_value;
        if (cost < best_cost) {
            best_cost = cost;
            best = across;
        }
    }
    if (index >= parts / best * best)
        return (Block){{0, 0}, {0, 0}};
    return (Block){share_of(product->m, engine->rows, index / best, parts / best),
                   share_of(product->n, engine->columns, index % best, best)};
}
