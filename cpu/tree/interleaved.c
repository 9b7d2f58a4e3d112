/* Eight walks at once: eight rows down one tree, or when rows are few, one row down eight. */
#include "walk.h"

SPECIALISED void walk_rows(const Forest *forest, bool categories, Tree tree, const float *columns,
                           size_t rows, double *margins) {
    for (size_t row = 0; row < rows; row += WALKS) {
        Walks walks = walks_of_rows(forest->nodes + tree.root, columns + row);
        finish_walks(forest, categories, &walks, 0, tree.depth, margins + row);
    }
}

void tree_walk_interleaved(const Forest *forest, Range trees, const void *state,
                           const float *columns, size_t rows, double *margins) {
    (void)state;
    for (size_t t = trees.first; t < trees.first + trees.count; t++) {
        if (has_categories(forest))
            walk_rows(forest, true, forest->trees[t], columns, rows, margins);
        else
            walk_rows(forest, false, forest->trees[t], columns, rows, margins);
    }
}

/* One row down `count` trees. */
SPECIALISED void walk_trees(const Forest *forest, bool categories, size_t count, const Tree *trees,
                            const float *slots, double *sums) {
    Walks walks = {.count = count, .slots = slots, .slot_stride = 1};
    uint32_t depth = 0;
    UNROLLED for (size_t w = 0; w < count; w++) {
        walks.roots[w] = forest->nodes + trees[w].root;
        depth = trees[w].depth > depth ? trees[w].depth : depth;
    }
    finish_walks(forest, categories, &walks, 0, depth, sums);
}

SPECIALISED float walk_one_row(const Forest *forest, bool categories, Range trees,
                               const float *slots) {
    double sums[WALKS] = {0}, margin = 0;
    size_t t = trees.first, end = trees.first + trees.count;
    for (; t + WALKS <= end; t += WALKS)
        walk_trees(forest, categories, WALKS, forest->trees + t, slots, sums);
    for (; t < end; t++)
        walk_trees(forest, categories, 1, forest->trees + t, slots, sums);
    for (size_t w = 0; w < WALKS; w++)
        margin += sums[w];
    return (float)margin;
}

float tree_walk_one_row(const Forest *forest, Range trees, const float *slots) {
    return has_categories(forest) ? walk_one_row(forest, true, trees, slots)
                                  : walk_one_row(forest, false, trees, slots);
}
