/* One thread's block of C, for any engine. As in ../blocked.c, a piece of B is packed to stay in
 * the L2 cache, and the rows of A pass it in strips. Here the strips are packed too. Both are
 * padded with zeros, so an engine sees only whole tiles and whole words. */
#include "narrow.h"

#include <math.h>

enum {
    B_WORDS = PACK_BYTES * 3 / 2 / sizeof(Word),
    MAX_WORDS = 512,
    A_ROW = MAX_WORDS + LINE_REALS, /* no power of two, or the rows would share their cache sets */
    STRIP_WORDS = MAX_TILE_ROWS * A_ROW,
    FEW_TILES = 4, /* across a piece: too few to pay for a copy of the strip */
};
_Static_assert((B_WORDS + 2 * STRIP_WORDS) * sizeof(Word) <= NARROW_PACK_BYTES, "the pack fits");

static size_t packed_words(const Engine *engine, size_t depth) {
    return round_up(divide_up(depth, group_of(engine->a_form)), engine->word_unit);
}

/* A transposed A is interleaved as B is, into the space after the strip, and then transposed. */
static void pack_transposed(const Engine *engine, const NarrowProduct *product, Range rows,
                            Range depth, Word *strip) {
    Factor a = product->a;
    size_t words = packed_words(engine, depth.count), width = round_up(rows.count, LANES);
    Word *interleaved = strip + STRIP_WORDS;
    narrow_interleave(a.dtype, engine->a_form,
                      (Interleaving){address_in(a, rows.first, depth.first),
                                     a.step * be_dtype_bytes(a.dtype), depth.count,
                                     smaller(width, product->m - rows.first), interleaved, words,
                                     width});
    for (size_t r = 0; r < rows.count; r++)
        for (size_t word = 0; word < words; word++)
            strip[r * A_ROW + word] = interleaved[word * width + r];
}

static void pack_strip(const Engine *engine, const NarrowProduct *product, Range rows, Range depth,
                       Word *strip) {
    Convert *convert = narrow_converter(product->a.dtype, engine->a_form);
    size_t packed_bytes = packed_words(engine, depth.count) * sizeof(Word);
    size_t bytes = depth.count * sizeof(Word) / group_of(engine->a_form);
    if (product->a.step != 1)
        pack_transposed(engine, product, rows, depth, strip);
    for (size_t r = 0; r < rows.count && product->a.step == 1; r++) {
        convert(strip + r * A_ROW, address_in(product->a, rows.first + r, depth.first),
                depth.count);
        if (bytes < packed_bytes)
            memset((char *)(strip + r * A_ROW) + bytes, 0, packed_bytes - bytes);
    }
    for (size_t r = rows.count; r < engine->rows; r++)
        memset(strip + r * A_ROW, 0, packed_bytes);
    for (size_t r = 0; r < engine->rows && engine->annotate; r++)
        engine->annotate(strip + r * A_ROW, packed_bytes / sizeof(Word));
}

/* A tile that reaches past C's edge is computed in a temporary buffer. */
static void multiply_edge(const Engine *engine, WordTile tile) {
    _Alignas(CACHE_LINE_BYTES) Word temporary[MAX_TILE_ROWS * MAX_TILE_COLUMNS];
    WordTile whole = tile;
    whole.c = temporary;
    whole.c_row = engine->columns;
    if (tile.accumulate)
        memset(temporary, 0, engine->rows * engine->columns * sizeof(Word));
    for (size_t r = 0; r < tile.rows && tile.accumulate; r++)
        memcpy(temporary + r * whole.c_row, tile.c + r * tile.c_row, tile.columns * sizeof(Word));
    engine->multiply(&whole);
    for (size_t r = 0; r < tile.rows; r++)
        memcpy(tile.c + r * tile.c_row, temporary + r * whole.c_row, tile.columns * sizeof(Word));
}

/* The share of the strip from row `first` on that one of `tiles` tiles prefetches. */
static RowsAhead rows_ahead(const Engine *engine, const NarrowProduct *product, size_t first,
                            Range depth, size_t tile, size_t tiles) {
    size_t each = divide_up(engine->rows, tiles), bytes = be_dtype_bytes(product->a.dtype);
    size_t row = first + tile * each, end = smaller(first + engine->rows, product->m);
    if (product->a.step != 1 || product->m * product->k <= PACK_BYTES || row >= end)
        return (RowsAhead){0};
    return (RowsAhead){address_in(product->a, row, depth.first), smaller(each, end - row),
                       product->a.row * bytes, depth.count * bytes};
}

/* Whether A's rows already are what packing would make of them. */
static bool lies_packed(const Engine *engine, Factor a, Range depth) {
    size_t group = group_of(engine->a_form), bytes = be_dtype_bytes(a.dtype);
    return bytes * group == sizeof(Word) && group > 1 && !engine->annotate && a.step == 1 &&
           depth.count == packed_words(engine, depth.count) * group &&
           ((uintptr_t)address_in(a, 0, depth.first) | a.row * bytes) % CACHE_LINE_BYTES == 0;
}

static void multiply_piece(const Engine *engine, const NarrowProduct *product, Block piece,
                           Range depth, Word *pack) {
    Word *strip = pack + B_WORDS;
    WordTile tile = {.c_row = product->c_row,
                     .words = packed_words(engine, depth.count),
                     .accumulate = product->accumulate || depth.first > 0};
    Factor a = product->a, b = product->b;
    narrow_interleave(b.dtype, engine->b_form,
                      (Interleaving){address_in(b, depth.first, piece.columns.first),
                                     b.row * be_dtype_bytes(b.dtype), depth.count,
                                     piece.columns.count, pack, tile.words, engine->columns});
    size_t tiles = divide_up(piece.columns.count, engine->columns);
    bool reads_in_place = tiles <= FEW_TILES && lies_packed(engine, a, depth);
    for (size_t i = piece.rows.first, end = i + piece.rows.count; i < end; i += engine->rows) {
        tile.rows = smaller(engine->rows, end - i);
        if (reads_in_place && tile.rows == engine->rows) {
            tile.a = (const void *)address_in(a, i, depth.first);
            tile.a_row = a.row / group_of(engine->a_form);
        } else {
            pack_strip(engine, product, (Range){i, tile.rows}, depth, strip);
            tile.a = strip;
            tile.a_row = A_ROW;
        }
        for (size_t t = 0, j = 0; t < tiles; t++, j += engine->columns) {
            tile.columns = smaller(engine->columns, piece.columns.count - j);
            tile.b = pack + j * tile.words;
            tile.c = (Word *)product->c + i * product->c_row + piece.columns.first + j;
            tile.ahead = rows_ahead(engine, product, i + engine->rows, depth, t, tiles);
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
    size_t depth_unit = group_of(engine->a_form) * engine->word_unit;
    size_t depths = divide_up(product->k, group_of(engine->a_form) * engine->max_words);
    size_t words = packed_words(engine, divide_up(product->k, depths));
    /* AMX gets through a piece so fast that fewer passes over A are worth a fuller cache. */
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
    const double cycles_per_value = 0.5 / (double)group_of(engine->a_form);
    size_t best = 1;
    double best_cost = INFINITY;
    for (size_t across = 1; across <= parts; across++) {
        double rows = (double)round_up(divide_up(product->m, parts / across), engine->rows);
        double columns = (double)round_up(divide_up(product->n, across), engine->columns);
        double cost = rows * columns / (double)engine->products_per_cycle +
                      (rows + columns) * cycles_per_value;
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
