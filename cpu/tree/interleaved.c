/* Several walks at once, without a branch. One walk is a chain of loads that wait for each other;
 * eight independent chains fill the waits. Leaves point at themselves, so a walk that is done just
 * steps on the spot. */
#include "tree.h"

enum { WALKS = 8 };

/* Takes `count` walks to their leaves. Walk w starts at nodes[roots[w]], and finds slot s at
 * slots[s * slot_stride + w * walk_stride]. */
SPECIALISED void walk(const Forest *forest, bool categories, size_t count,
                      const TreeNode *const *roots, uint32_t depth, const float *slots,
                      size_t slot_stride, size_t walk_stride, float *leaves) {
    size_t at[WALKS] = {0};
    for (uint32_t level = 0, goal = depth < BLIND_STEPS ? depth : BLIND_STEPS;; goal += 2) {
        for (; level < goal; level++) {
            UNROLLED for (size_t w = 0; w < count; w++) {
                const TreeNode *node = &roots[w][at[w]];
                float x = slots[node->slot * slot_stride + w * walk_stride];
                at[w] = (size_t)node->left +
                        (categories ? goes_right(forest, true, *node, x) : x >= node->value);
            }
        }
        if (level >= depth)
            break;
        size_t moving = 0;
        UNROLLED for (size_t w = 0; w < count; w++) {
            moving |= roots[w][at[w]].left ^ at[w];
        }
        if (!moving)
            break;
    }
    UNROLLED for (size_t w = 0; w < count; w++) {
        leaves[w] += roots[w][at[w]].value;
    }
}

/* Eight rows down one tree. */
SPECIALISED void walk_rows(const Forest *forest, bool categories, Tree tree, const float *columns,
                           size_t rows, float *margins) {
    const TreeNode *root = forest->nodes + tree.root;
    const TreeNode *const roots[WALKS] = {root, root, root, root, root, root, root, root};
    for (size_t row = 0; row < rows; row += WALKS)
        walk(forest, categories, WALKS, roots, tree.depth, columns + row, BLOCK_ROWS, 1,
             margins + row);
}

void tree_walk_interleaved(const Forest *forest, Range trees, const void *state,
                           const float *columns, size_t rows, float *margins) {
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
                            const float *slots, float *sums) {
    const TreeNode *roots[WALKS];
    uint32_t depth = 0;
    UNROLLED for (size_t w = 0; w < count; w++) {
        roots[w] = forest->nodes + trees[w].root;
        depth = trees[w].depth > depth ? trees[w].depth : depth;
    }
    walk(forest, categories, count, roots, depth, slots, 1, 0, sums);
}

SPECIALISED float walk_one_row(const Forest *forest, bool categories, Range trees,
                               const float *slots) {
    float sums[WALKS] = {0}, margin = 0;
    size_t t = trees.first, end = trees.first + trees.count;
    for (; t + WALKS <= end; t += WALKS)
        walk_trees(forest, categories, WALKS, forest->trees + t, slots, sums);
    for (; t < end; t++)
        walk_trees(forest, categories, 1, forest->trees + t, slots, sums);
    for (size_t w = 0; w < WALKS; w++)
        margin += sums[w];
    return margin;
}

float tree_walk_one_row(const Forest *forest, Range trees, const float *slots) {
    return has_categories(forest) ? walk_one_row(forest, true, trees, slots)
                                  : walk_one_row(forest, false, trees, slots);
}
