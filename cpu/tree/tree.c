/* A forest of decision trees on the CPU. Its GPU twin is kernels/tree/, and workloads/tree/forest.h
 * has the layout.
 *
 * plain:    each row walks each tree until it meets a leaf. Every step waits for two loads, and
 *           where the walk ends cannot be predicted.
 * tuned:    blocks of rows, eight walks at once, no branches; see interleaved.c.
 * masked:   the same, after testing all of a tree's top splits with vectors; see masked.c.
 * gathered: the same blocks, sixteen rows an instruction; see gathered.c. AVX-512 only.
 *
 * All add the leaves up in f64. */
#include "tree.h"

#include <malloc.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

static Forest forest_of(const BeCall *call) {
    return forest_in(((const TreeShape *)call->problem->shape)->sizes, call->buffers[TREE_FOREST]);
}

static Range trees_of(const Forest *forest, size_t output) {
    return (Range){forest->first_trees[output],
                   forest->first_trees[output + 1] - forest->first_trees[output]};
}

SPECIALISED float walk_plainly(const Forest *forest, bool direct, Range trees, const void *rows,
                               size_t i) {
    const float *row = (const float *)rows + i * forest->sizes.features;
    double margin = 0;
    for (size_t t = trees.first; t < trees.first + trees.count; t++) {
        const TreeNode *root = forest->nodes + forest->trees[t].root, *node = root;
        while (node->slot != forest->sizes.leaf_slot) {
            if (direct ? row[node->slot] >= node->value : row_goes_right(forest, *node, rows, i))
                node = root + node->left + 1;
            else
                node = root + node->left;
        }
        margin += node->value;
    }
    return (float)margin;
}

static const char *run_plain(const BeCall *call) {
    const Forest forest = forest_of(call);
    const void *rows = call->buffers[TREE_ROWS];
    float *margins = call->buffers[TREE_MARGINS];
#pragma omp parallel for num_threads(call->threads)
    for (size_t i = call->first; i < call->first + call->count; i++)
        for (size_t k = 0; k < forest.sizes.outputs; k++)
            margins[i * forest.sizes.outputs + k] =
                forest.sizes.direct ? walk_plainly(&forest, true, trees_of(&forest, k), rows, i)
                                    : walk_plainly(&forest, false, trees_of(&forest, k), rows, i);
    return NULL;
}

static size_t block_floats(const BeCall *call) {
    return (size_t)((const TreeShape *)call->problem->shape)->sizes.slot_count * BLOCK_ROWS;
}

/* Too few rows to interleave: interleave each row's trees instead. */
static void score_one(const Forest *forest, const void *rows, size_t i, float *margins,
                      float *slots) {
    size_t copied = forest->sizes.direct ? forest->sizes.features : 0;
    memcpy(slots, (const float *)rows + i * copied, copied * sizeof *slots);
    for (size_t s = copied; s < forest->sizes.slot_count; s++)
        slots[s] = slot_value(forest, forest->slots[s], rows, i);
    for (size_t k = 0; k < forest->sizes.outputs; k++)
        margins[i * forest->sizes.outputs + k] =
            tree_walk_one_row(forest, trees_of(forest, k), slots);
}

static void score_block(const BeCall *call, WalkBlock *walk, Range block) {
    const Forest forest = forest_of(call);
    const void *rows = call->buffers[TREE_ROWS];
    float *margins = call->buffers[TREE_MARGINS];
    float *columns = (float *)call->scratch + (size_t)omp_get_thread_num() * block_floats(call);
    block.first += call->first;
    if (block.count < GROUP_ROWS / 2) {
        for (size_t i = block.first; i < block.first + block.count; i++)
            score_one(&forest, rows, i, margins, columns);
        return;
    }
    tree_fill_columns(&forest, rows, block, columns);
    for (size_t k = 0; k < forest.sizes.outputs; k++) {
        _Alignas(64) double sums[BLOCK_ROWS] = {0};
        walk(&forest, trees_of(&forest, k), call->state, columns, round_up(block.count, GROUP_ROWS),
             sums);
        for (size_t i = 0; i < block.count; i++)
            margins[(block.first + i) * forest.sizes.outputs + k] = (float)sums[i];
    }
}

/* A thread's share is cut into equal blocks. With full ones, a few rows more would give one thread
 * a whole block more than the others. */
static size_t rows_a_block(size_t share) {
    if (share < GROUP_ROWS / 2)
        return share;
    return round_up(divide_up(share, divide_up(share, BLOCK_ROWS)), GROUP_ROWS);
}

static const char *run_blocked(const BeCall *call, WalkBlock *walk) {
    size_t rows = rows_a_block(divide_up(call->count, (size_t)call->threads));
    if (call->count <= rows) {
        score_block(call, walk, (Range){0, call->count});
        return NULL;
    }
#pragma omp parallel num_threads(call->threads)
#pragma omp for schedule(guided) nowait
    for (size_t first = 0; first < call->count; first += rows)
        score_block(call, walk, (Range){first, smaller(rows, call->count - first)});
    return NULL;
}

static const char *open_tuned(BeCall *call) {
    call->scratch_bytes = (size_t)call->threads * block_floats(call) * sizeof(float);
    return NULL;
}

static const char *run_tuned(const BeCall *call) {
    return run_blocked(call, tree_walk_interleaved);
}

static const char *open_with(BeCall *call, void *(*prepare)(const Forest *)) {
    const TreeShape *shape = call->problem->shape;
    const Forest forest = forest_in(shape->sizes, shape->block);
    call->state = prepare(&forest);
    call->state_bytes = malloc_usable_size(call->state);
    return call->state ? open_tuned(call) : "no memory for its tables";
}

static void free_state(BeCall *call) {
    free(call->state);
}

static const char *open_masked(BeCall *call) {
    return open_with(call, tree_masked_tops);
}

static const char *run_masked(const BeCall *call) {
    return run_blocked(call, tree_walk_masked);
}

#if defined(__AVX512F__)
static const char *open_gathered(BeCall *call) {
    return open_with(call, tree_gathered_tables);
}

static const char *run_gathered(const BeCall *call) {
    return run_blocked(call, tree_walk_gathered);
}
#endif

void PER_BUILD(tree_register)(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "tree", "plain", BE_CPU, BE_F32 | BE_F64, BE_PLAIN, "a branching walk",
         NULL, run_plain, NULL},
        {sizeof(BeVariant), "tree", "tuned", BE_CPU, BE_F32 | BE_F64, 0,
         "blocks of rows, eight branch-free walks at once", open_tuned, run_tuned, NULL},
        {sizeof(BeVariant), "tree", "masked", BE_CPU, BE_F32 | BE_F64, 0,
         "the first 31 splits of each tree all tested, a vector of rows at a time", open_masked,
         run_masked, free_state},
#if defined(__AVX512F__)
        {sizeof(BeVariant), "tree", "gathered", BE_CPU, BE_F32 | BE_F64, 0,
         "sixteen rows an instruction, with the nodes in registers", open_gathered, run_gathered,
         free_state},
#endif
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
