/* Turns a block of rows into slots, a slot at a time, so that each loop does one simple thing. */
#include "tree.h"

/* Binary searches for all rows side by side, since one alone would wait for each of its loads. */
static void rank_column(const Forest *forest, Slot slot, const void *rows, Range block,
                        float *column) {
    const double *cuts = forest->cuts + slot.first_cut;
    double x[BLOCK_ROWS];
    uint64_t below[BLOCK_ROWS] = {0};
    for (size_t i = 0; i < block.count; i++)
        x[i] = slot_input(forest, slot, rows, block.first + i);
    for (size_t count = slot.count; count > 1; count -= count / 2)
        for (size_t i = 0; i < block.count; i++)
            below[i] += count / 2 & -(uint64_t)(cuts[below[i] + count / 2 - 1] < x[i]);
    float sign = slot.kind == SLOT_NEGATED ? -1 : 1;
    for (size_t i = 0; i < block.count; i++)
        column[i] = isnan(x[i]) ? NAN : sign * (float)(int32_t)(below[i] + (cuts[below[i]] < x[i]));
}

static void fill_column(const Forest *forest, Slot slot, const void *rows, Range block,
                        float *column) {
    size_t features = forest->sizes.features;
    if (slot.kind < SLOT_LEAF && slot.count > 0) {
        rank_column(forest, slot, rows, block, column);
    } else if (slot.kind < SLOT_LEAF && !forest->sizes.wide && !slot.zero_is_missing) {
        const float *cells = (const float *)rows + block.first * features + slot.feature;
        float sign = slot.kind == SLOT_NEGATED ? -1 : 1;
        for (size_t i = 0; i < block.count; i++)
            column[i] = sign * cells[i * features];
    } else {
        for (size_t i = 0; i < block.count; i++)
            column[i] = slot_value(forest, slot, rows, block.first + i);
    }
}

/* Reading down a column gives the hardware nothing to prefetch by. */
static void prefetch_rows(const Forest *forest, const void *rows, Range block) {
    size_t row_bytes =
        forest->sizes.features * (forest->sizes.wide ? sizeof(double) : sizeof(float));
    bool dense = forest->sizes.features <= 16 * forest->sizes.slot_count;
    for (size_t at = 0; at < block.count * row_bytes && dense; at += 64)
        __builtin_prefetch((const char *)rows + block.first * row_bytes + at);
}

void tree_fill_columns(const Forest *forest, const void *rows, Range block, float *columns) {
    prefetch_rows(forest, rows, block);
    for (size_t s = 0; s < forest->sizes.slot_count; s++, columns += BLOCK_ROWS) {
        fill_column(forest, forest->slots[s], rows, block, columns);
        for (size_t i = block.count; i % GROUP_ROWS != 0; i++)
            columns[i] = columns[i - 1];
    }
}
