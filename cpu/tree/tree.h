/* What the tuned tree walks share: rows are taken in blocks, and a block is turned on its side so
 * that it stays in the L1 cache while the whole forest passes over it. */
#ifndef CPU_TREE_H
#define CPU_TREE_H

#include "../build.h"

enum { BLOCK_ROWS = 128, GROUP_ROWS = 16 };

typedef struct {
    const Tree *trees;
    const TreeNode *nodes;
    size_t tree_count, features;
} Forest;

/* Adds every tree's leaf to margins[0 .. rows). `columns` is [(features + 1) x BLOCK_ROWS], and
 * `rows` a multiple of GROUP_ROWS. */
typedef void WalkBlock(const Forest *forest, const void *state, const float *columns, size_t rows,
                       float *margins);

#define tree_walk_interleaved PER_BUILD(tree_walk_interleaved)
#define tree_walk_one_row PER_BUILD(tree_walk_one_row)
WalkBlock tree_walk_interleaved;
/* `row` has a NaN after its last feature. */
float tree_walk_one_row(const Forest *forest, const float *row);

#if defined(__AVX512F__)
WalkBlock tree_walk_gathered;
/* The state that tree_walk_gathered needs, as one malloc block, or NULL. */
void *tree_gathered_tables(const TreeShape *shape);
#endif

#endif
