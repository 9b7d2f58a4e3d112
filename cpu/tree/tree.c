/* A forest of decision trees on the CPU. Its twin is kernels/tree/.
 *
 * plain:    each row walks each tree until it meets a leaf. Every step waits for two loads, and
 *           where the walk ends cannot be predicted.
 * tuned:    blocks of rows, eight walks at once, no branches; see interleaved.c.
 * gathered: the same blocks, sixteen rows an instruction; see gathered.c. AVX-512 only. */
#include "tree.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

static Forest forest_of(const BeCall *call) {
    const TreeShape *shape = call->problem->shape;
    const Tree *trees = call->buffers[TREE_FOREST];
    return (Forest){trees, (const TreeNode *)(trees + shape->trees), shape->trees, shape->features};
}

static const char *run_plain(const BeCall *call) {
    const Forest forest = forest_of(call);
    const float *rows = call->buffers[TREE_ROWS];
    float *margins = call->buffers[TREE_MARGINS];
#pragma omp parallel for num_threads(call->threads)
    for (size_t i = call->first; i < call->first + call->count; i++) {
        const float *row = rows + i * forest.features;
        float margin = 0;
        for (size_t t = 0; t < forest.tree_count; t++) {
            const TreeNode *root = forest.nodes + forest.trees[t].root, *node = root;
            while (node->feature != forest.features) {
                if (row[node->feature] < node->value)
                    node = root + node->left;
                else
                    node = root + node->left + 1;
            }
            margin += node->value;
        }
        margins[i] = margin;
    }
    return NULL;
}

static size_t block_floats(const BeCall *call) {
    const TreeShape *shape = call->problem->shape;
    return ((size_t)shape->features + 1) * BLOCK_ROWS;
}

/* Too few rows to interleave: interleave each row's trees instead. */
static void score_few(const Forest *forest, const float *rows, size_t count, float *margins,
                      float *row) {
    row[forest->features] = NAN;
    for (size_t i = 0; i < count; i++) {
        memcpy(row, rows + i * forest->features, forest->features * sizeof *row);
        margins[i] = tree_walk_one_row(forest, row);
    }
}

static void score_block(const BeCall *call, WalkBlock *walk, Range block) {
    const Forest forest = forest_of(call);
    size_t first = call->first + block.first, padded = round_up(block.count, GROUP_ROWS);
    const float *rows = (const float *)call->buffers[TREE_ROWS] + first * forest.features;
    float *margins = (float *)call->buffers[TREE_MARGINS] + first;
    float *columns = (float *)call->scratch + (size_t)omp_get_thread_num() * block_floats(call);
    if (block.count < GROUP_ROWS / 2) {
        score_few(&forest, rows, block.count, margins, columns);
        return;
    }
    for (size_t i = 0; i < padded; i++) {
        const float *row = rows + smaller(i, block.count - 1) * forest.features;
        for (size_t feature = 0; feature < forest.features; feature++)
            columns[feature * BLOCK_ROWS + i] = row[feature];
        columns[forest.features * BLOCK_ROWS + i] = NAN;
    }
    float sums[BLOCK_ROWS] = {0};
    walk(&forest, call->state, columns, padded, sums);
    memcpy(margins, sums, block.count * sizeof *sums);
}

static const char *run_blocked(const BeCall *call, WalkBlock *walk) {
    size_t threads = (size_t)call->threads, share = divide_up(call->count, threads);
    size_t rows = share < GROUP_ROWS / 2 ? share : smaller(BLOCK_ROWS, round_up(share, GROUP_ROWS));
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

#if defined(__AVX512F__)
static const char *open_gathered(BeCall *call) {
    call->state = tree_gathered_tables(call->problem->shape);
    return call->state ? open_tuned(call) : "no memory for the node tables";
}

static const char *run_gathered(const BeCall *call) {
    return run_blocked(call, tree_walk_gathered);
}

static void close_gathered(BeCall *call) {
    free(call->state);
}
#endif

void tree_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "tree", "plain", BE_CPU, BE_F32, BE_PLAIN, "a branching walk", NULL,
         run_plain, NULL},
        {sizeof(BeVariant), "tree", "tuned", BE_CPU, BE_F32, 0,
         "blocks of rows, eight branch-free walks at once", open_tuned, run_tuned, NULL},
#if defined(__AVX512F__)
        {sizeof(BeVariant), "tree", "gathered", BE_CPU, BE_F32, 0,
         "sixteen rows an instruction, with the nodes in registers", open_gathered, run_gathered,
         close_gathered},
#endif
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
