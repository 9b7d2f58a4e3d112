/* Several walks at once, without a branch. One walk is a chain of loads that wait for each other;
 * eight independent chains fill the waits. Leaves point at themselves, so a walk that is done stays
 * where it is. */
#ifndef CPU_TREE_WALK_H
#define CPU_TREE_WALK_H

#include "tree.h"

enum { WALKS = 8 };

typedef struct {
    size_t count;
    const TreeNode *roots[WALKS];
    size_t at[WALKS];
    /* Walk w finds slot s at slots[s * slot_stride + w * walk_stride]. */
    const float *slots;
    size_t slot_stride, walk_stride;
} Walks;

SPECIALISED bool any_walk_goes_on(const Walks *walks) {
    size_t moving = 0;
    UNROLLED for (size_t w = 0; w < walks->count; w++) {
        moving |= walks->roots[w][walks->at[w]].left ^ walks->at[w];
    }
    return moving != 0;
}

/* Takes walks that are at `level` or below to their leaves, and adds those to `sums`. */
SPECIALISED void finish_walks(const Forest *forest, bool categories, Walks *walks, uint32_t level,
                              uint32_t depth, double *sums) {
    for (uint32_t goal = depth < BLIND_STEPS ? depth : BLIND_STEPS;; goal = level + 2) {
        for (; level < goal; level++) {
            UNROLLED for (size_t w = 0; w < walks->count; w++) {
                const TreeNode *node = &walks->roots[w][walks->at[w]];
                float x = walks->slots[node->slot * walks->slot_stride + w * walks->walk_stride];
                walks->at[w] = (size_t)node->left +
                               (categories ? goes_right(forest, true, *node, x) : x >= node->value);
            }
        }
        if (level >= depth || !any_walk_goes_on(walks))
            break;
    }
    UNROLLED for (size_t w = 0; w < walks->count; w++) {
        sums[w] += walks->roots[w][walks->at[w]].value;
    }
}

/* Eight rows of a block, at the root of one tree. */
SPECIALISED Walks walks_of_rows(const TreeNode *root, const float *columns) {
    return (Walks){
        WALKS, {root, root, root, root, root, root, root, root}, {0}, columns, BLOCK_ROWS, 1};
}

#endif
