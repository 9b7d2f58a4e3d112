/* The top of a tree without walking it. Its first 31 splits have 32 exits, a bit each. Every split
 * is tested for a whole vector of rows, and one that sends a row right rules out the exits on its
 * left; the row's exit is the first that remains. That is more tests than a walk makes, but none
 * waits for another, and none needs a gather. The idea is that of QuickScorer (Lucchese et al.,
 * 2015). */
#include "../simd.h"
#include "walk.h"

#include <stdlib.h>

enum { EXITS = 32, VECTORS = 8 };

typedef struct {
    struct {
        float threshold;
        uint32_t column, left_exits;
    } splits[EXITS - 1];
    uint16_t exits[EXITS]; /* nodes, from left to right */
    double values[EXITS];  /* theirs */
    uint32_t split_count, exit_count;
    uint32_t walk_level; /* of the highest exit that is no leaf; the tree's depth if all are */
} Top;

/* Nodes are in breadth-first order, so those before `end` are the top. Returns its exits' bits. */
static uint32_t add_to_top(const Forest *forest, const TreeNode *nodes, uint16_t at, size_t end,
                           uint32_t level, Top *top) {
    TreeNode node = nodes[at];
    if (at >= end || node.slot >= forest->sizes.leaf_slot) {
        if (node.slot != forest->sizes.leaf_slot && level < top->walk_level)
            top->walk_level = level;
        top->exits[top->exit_count] = at;
        top->values[top->exit_count] = node.value;
        return 1U << top->exit_count++;
    }
    uint32_t left = add_to_top(forest, nodes, node.left, end, level + 1, top),
             split = top->split_count++;
    top->splits[split].threshold = node.value;
    top->splits[split].column = (uint32_t)node.slot * BLOCK_ROWS;
    top->splits[split].left_exits = left;
    return left | add_to_top(forest, nodes, (uint16_t)(node.left + 1), end, level + 1, top);
}

void *tree_masked_tops(const Forest *forest) {
    Top *tops = calloc(forest->sizes.tree_count, sizeof *tops);
    for (size_t t = 0; t < forest->sizes.tree_count && tops; t++) {
        const TreeNode *nodes = forest->nodes + forest->trees[t].root;
        size_t end = 0;
        for (size_t splits = 0; end <= 2 * splits && splits < EXITS - 1; end++)
            splits += nodes[end].slot != forest->sizes.leaf_slot;
        tops[t].walk_level = forest->trees[t].depth;
        add_to_top(forest, nodes, 0, end, 0, &tops[t]);
    }
    return tops;
}

SPECIALISED void rule_out_exits(size_t vectors, const Top *top, const float *columns,
                                uint32_t *ruled_out) {
    Integers bits[VECTORS] = {{0}};
    for (size_t s = 0; s < top->split_count; s++) {
        const Vector threshold = broadcast(top->splits[s].threshold);
        const Integers left_exits = (int32_t)top->splits[s].left_exits + (Integers){0};
        const float *column = columns + top->splits[s].column;
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            bits[v] |= (load(column + v * LANES) >= threshold) & left_exits;
        }
    }
    UNROLLED for (size_t v = 0; v < vectors; v++) {
        memcpy(ruled_out + v * LANES, &bits[v], sizeof *bits);
    }
}

SPECIALISED void walk_on(const Forest *forest, bool categories, Tree tree, const Top *top,
                         const uint32_t *ruled_out, const float *columns, size_t rows,
                         double *margins) {
    for (size_t row = 0; row < rows; row += WALKS) {
        Walks walks = walks_of_rows(forest->nodes + tree.root, columns + row);
        UNROLLED for (size_t w = 0; w < WALKS; w++) {
            walks.at[w] = top->exits[__builtin_ctz(~ruled_out[row + w])];
        }
        finish_walks(forest, categories, &walks, top->walk_level, tree.depth, margins + row);
    }
}

void tree_walk_masked(const Forest *forest, Range trees, const void *state, const float *columns,
                      size_t rows, double *margins) {
    for (size_t t = trees.first; t < trees.first + trees.count; t++) {
        const Top *top = (const Top *)state + t;
        uint32_t ruled_out[BLOCK_ROWS] = {0};
        size_t row = 0, stride = (size_t)VECTORS * LANES;
        for (; row + stride <= rows; row += stride)
            rule_out_exits(VECTORS, top, columns + row, ruled_out + row);
        for (; row < rows; row += GROUP_ROWS)
            rule_out_exits(GROUP_ROWS / LANES, top, columns + row, ruled_out + row);
        if (top->walk_level == forest->trees[t].depth)
            for (row = 0; row < rows; row++)
                margins[row] += top->values[__builtin_ctz(~ruled_out[row])];
        else if (has_categories(forest))
            walk_on(forest, true, forest->trees[t], top, ruled_out, columns, rows, margins);
        else
            walk_on(forest, false, forest->trees[t], top, ruled_out, columns, rows, margins);
    }
}
