/* What the tuned tree walks share: rows are taken in blocks, and a block's slots are transposed, so
 * that they stay in the nearest cache while the whole forest passes over them. */
#ifndef CPU_TREE_H
#define CPU_TREE_H

#include "../build.h"
#include "workloads/tree/forest.h"

enum { BLOCK_ROWS = 128, GROUP_ROWS = 16 };

/* Fills `columns`, which is [slots x BLOCK_ROWS], from these rows. The last row is repeated up to a
 * multiple of GROUP_ROWS. */
#define tree_fill_columns PER_BUILD(tree_fill_columns)
void tree_fill_columns(const Forest *forest, const void *rows, Range block, float *columns);

/* Adds the leaves of these trees to margins[0 .. rows). `rows` is a multiple of GROUP_ROWS. */
typedef void WalkBlock(const Forest *forest, Range trees, const void *state, const float *columns,
                       size_t rows, double *margins);

#define tree_walk_interleaved PER_BUILD(tree_walk_interleaved)
#define tree_walk_one_row PER_BUILD(tree_walk_one_row)
WalkBlock tree_walk_interleaved;
float tree_walk_one_row(const Forest *forest, Range trees, const float *slots);

/* Each of these walks needs a state, which is one malloc block, or NULL without memory. */
#define tree_walk_masked PER_BUILD(tree_walk_masked)
#define tree_masked_tops PER_BUILD(tree_masked_tops)
WalkBlock tree_walk_masked;
void *tree_masked_tops(const Forest *forest);

#if defined(__AVX512F__)
WalkBlock tree_walk_gathered;
void *tree_gathered_tables(const Forest *forest);
#endif

#endif
