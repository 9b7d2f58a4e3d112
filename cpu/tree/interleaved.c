/* Several walks at once, without a branch. One walk is a chain of loads that wait for each other;
 * eight independent chains fill the waits. Leaves point at themselves, so every walk simply takes
 * as many steps as its tree is deep. */
#include "tree.h"

enum { WALKS = 8 };

SPECIALISED size_t step(const TreeNode *node, const float *row, size_t feature_stride) {
    return (size_t)node->left + (row[node->feature * feature_stride] >= node->value);
}

/* Eight rows down one tree. */
static void walk_rows(const TreeNode *nodes, uint32_t depth, const float *columns, float *margins) {
    size_t at[WALKS] = {0};
    for (uint32_t level = 0; level < depth; level++) {
        UNROLLED for (size_t walk = 0; walk < WALKS; walk++) {
            at[walk] = step(&nodes[at[walk]], columns + walk, BLOCK_ROWS);
        }
    }
    UNROLLED for (size_t walk = 0; walk < WALKS; walk++) {
        margins[walk] += nodes[at[walk]].value;
    }
}

void tree_walk_interleaved(const Forest *forest, const void *state, const float *columns,
                           size_t rows, float *margins) {
    (void)state;
    for (size_t t = 0; t < forest->tree_count; t++) {
        Tree tree = forest->trees[t];
        for (size_t row = 0; row < rows; row += WALKS)
            walk_rows(forest->nodes + tree.root, tree.depth, columns + row, margins + row);
    }
}

/* One row down `count` trees. */
SPECIALISED float walk_trees(size_t count, const Tree *trees, const TreeNode *nodes,
                             const float *row) {
    size_t at[WALKS] = {0};
    uint32_t depth = 0;
    UNROLLED for (size_t walk = 0; walk < count; walk++) {
        depth = trees[walk].depth > depth ? trees[walk].depth : depth;
    }
    for (uint32_t level = 0; level < depth; level++) {
        UNROLLED for (size_t walk = 0; walk < count; walk++) {
            at[walk] = step(&nodes[trees[walk].root + at[walk]], row, 1);
        }
    }
    float sum = 0;
    UNROLLED for (size_t walk = 0; walk < count; walk++) {
        sum += nodes[trees[walk].root + at[walk]].value;
    }
    return sum;
}

float tree_walk_one_row(const Forest *forest, const float *row) {
    float margin = 0;
    size_t t = 0;
    for (; t + WALKS <= forest->tree_count; t += WALKS)
        margin += walk_trees(WALKS, forest->trees + t, forest->nodes, row);
    for (; t < forest->tree_count; t++)
        margin += walk_trees(1, forest->trees + t, forest->nodes, row);
    return margin;
}
