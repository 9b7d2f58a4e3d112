/* Sixteen rows a step, with AVX-512. All rows descend a tree level by level. One level's nodes lie
 * side by side, so a narrow level fits in registers, where a permutation looks up sixteen nodes at
 * once. That leaves one gather a step, for the rows' slots. */
#include "tree.h"

#if defined(__AVX512F__)
#include <immintrin.h>
#include <stdlib.h>

enum { TABLE_NODES = 32, TABLE_DEPTH = 4, MAX_PERMUTED = 96, MAX_BLENDED = 4 };

/* The nodes' two halves, in separate arrays, padded so that a whole table can always be loaded. */
typedef struct {
    float *values;
    uint32_t *links;  /* slot << 16 | left */
    uint32_t *widths; /* the nodes on each of a tree's levels, from its root's place on */
} Tables;

static void count_levels(const TreeNode *nodes, Tree tree, uint32_t leaf, uint32_t *widths) {
    for (uint32_t level = 0, first = 0, width = 1; level < tree.depth; level++) {
        uint32_t children = 0;
        for (uint32_t i = first; i < first + width; i++)
            children += nodes[tree.root + i].slot == leaf ? 0 : 2;
        *widths++ = width;
        first += width;
        width = children;
    }
}

void *tree_gathered_tables(const Forest *forest) {
    const TreeNode *nodes = forest->nodes;
    size_t room = (size_t)forest->sizes.node_count + TABLE_NODES;
    Tables *tables = calloc(1, sizeof *tables + 3 * room * sizeof(uint32_t));
    if (!tables)
        return NULL;
    tables->values = (float *)(tables + 1);
    tables->links = (uint32_t *)(tables + 1) + room;
    tables->widths = tables->links + room;
    for (size_t i = 0; i < forest->sizes.node_count; i++) {
        tables->values[i] = nodes[i].value;
        tables->links[i] = (uint32_t)nodes[i].slot << 16 | nodes[i].left;
    }
    for (const Tree *tree = forest->trees; tree < forest->trees + forest->sizes.tree_count; tree++)
        count_levels(nodes, *tree, forest->sizes.leaf_slot, tables->widths + tree->root);
    return tables;
}

typedef struct {
    const float *values;   /* of this level's first node */
    const uint32_t *links; /* likewise */
    uint32_t first, width;
    const Forest *categories; /* the forest, if it has any */
    bool sparse;              /* most rows have stopped by now */
} Level;

/* table[index] for the `active` lanes, from `tables` pairs of registers, or from memory if 0. */
SPECIALISED __m512i look_up(int tables, const void *table, __m512i index, __mmask16 active) {
    if (tables == 0)
        return _mm512_mask_i32gather_epi32(_mm512_setzero_si512(), active, index, table, 4);
    const uint32_t *words = table;
    __m512i found = _mm512_setzero_si512();
    UNROLLED for (int t = 0; t < tables; t++, words += TABLE_NODES) {
        __m512i part = _mm512_permutex2var_epi32(_mm512_loadu_si512(words), index,
                                                 _mm512_loadu_si512(words + 16));
        __mmask16 here = _mm512_cmpge_epi32_mask(index, _mm512_set1_epi32(t * TABLE_NODES));
        found = t == 0 ? part : _mm512_mask_mov_epi32(found, here, part);
    }
    return found;
}

/* On a very narrow level, loading each node's whole column is faster than a gather. */
SPECIALISED __m512 blend_slots(Level level, const float *columns, __m512i index) {
    __m512 x = _mm512_loadu_ps(columns + (size_t)(level.links[0] >> 16) * BLOCK_ROWS);
    for (uint32_t i = 1; i < level.width; i++)
        x = _mm512_mask_loadu_ps(x, _mm512_cmpeq_epi32_mask(index, _mm512_set1_epi32((int)i)),
                                 columns + (size_t)(level.links[i] >> 16) * BLOCK_ROWS);
    return x;
}

SPECIALISED __m512 gather_slots(const float *columns, __m512i links, __mmask16 active) {
    _Static_assert(BLOCK_ROWS == 1 << 7, "a slot's column is found by a shift");
    const __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m512i offsets = _mm512_ternarylogic_epi32(_mm512_srli_epi32(links, 16 - 7),
                                                _mm512_set1_epi32(~127), lanes, 0xEA); /* a&b|c */
    return _mm512_mask_i32gather_ps(_mm512_setzero_ps(), active, offsets, columns, 4);
}

/* Settles the lanes that are at a categorical node, whose x and threshold are whole numbers. */
SPECIALISED __mmask16 test_sets(const Forest *forest, __m512i links, __m512 x, __m512 thresholds,
                                __mmask16 active, __mmask16 right) {
    __mmask16 in_set = _mm512_mask_cmpgt_epi32_mask(
        active, _mm512_srli_epi32(links, 16), _mm512_set1_epi32((int)forest->sizes.leaf_slot));
    __m512i bits = _mm512_add_epi32((__m512i)x, (__m512i)thresholds);
    __m512i words = look_up(0, forest->sets, _mm512_srli_epi32(bits, 5), in_set);
    return (__mmask16)(right & ~in_set) |
           _mm512_test_epi32_mask(_mm512_rorv_epi32(words, bits), _mm512_set1_epi32(1));
}

/* Rows that stopped at a leaf on an earlier level are before `first`, and stay there. Returns
 * whether any had not. */
SPECIALISED bool descend(int tables, bool blended, Level level, const float *columns, __m512i *at,
                         size_t groups) {
    bool any = !level.sparse;
    const __m512i first = _mm512_set1_epi32((int)level.first);
    for (size_t group = 0; group < groups; group++, columns += GROUP_ROWS) {
        __mmask16 active = _mm512_cmpge_epi32_mask(at[group], first);
        if (level.sparse && !active)
            continue;
        any = true;
        __m512i index = _mm512_sub_epi32(at[group], first);
        __m512i links = look_up(tables, level.links, index, active);
        __m512 thresholds = (__m512)look_up(tables, level.values, index, active);
        __m512 x =
            blended ? blend_slots(level, columns, index) : gather_slots(columns, links, active);
        __m512i left = _mm512_mask_and_epi32(at[group], active, links, _mm512_set1_epi32(0xFFFF));
        __mmask16 right = _mm512_mask_cmp_ps_mask(active, x, thresholds, _CMP_GE_OQ);
        if (level.categories)
            right = test_sets(level.categories, links, x, thresholds, active, right);
        at[group] = _mm512_mask_add_epi32(left, right, left, _mm512_set1_epi32(1));
    }
    return any;
}

static bool descend_level(Level level, const float *columns, __m512i *at, size_t groups) {
    if (level.width <= MAX_BLENDED)
        return descend(1, true, level, columns, at, groups);
    if (level.width <= TABLE_NODES)
        return descend(1, false, level, columns, at, groups);
    if (level.width <= 2 * TABLE_NODES)
        return descend(2, false, level, columns, at, groups);
    if (level.width <= MAX_PERMUTED)
        return descend(3, false, level, columns, at, groups);
    return descend(0, false, level, columns, at, groups);
}

SPECIALISED void add_leaves(int tables, const float *values, const __m512i *at, size_t groups,
                            double *sums) {
    for (size_t group = 0; group < groups; group++, sums += GROUP_ROWS) {
        __m512i leaves = look_up(tables, values, at[group], 0xFFFF);
        __m512d low = _mm512_cvtps_pd((__m256)_mm512_castsi512_si256(leaves)),
                high = _mm512_cvtps_pd((__m256)_mm512_extracti64x4_epi64(leaves, 1));
        _mm512_storeu_pd(sums, _mm512_add_pd(_mm512_loadu_pd(sums), low));
        _mm512_storeu_pd(sums + 8, _mm512_add_pd(_mm512_loadu_pd(sums + 8), high));
    }
}

void tree_walk_gathered(const Forest *forest, Range trees, const void *state, const float *columns,
                        size_t rows, double *margins) {
    const Tables *tables = state;
    const Forest *categories = has_categories(forest) ? forest : NULL;
    size_t groups = rows / GROUP_ROWS;
    for (size_t t = trees.first; t < trees.first + trees.count; t++) {
        Tree tree = forest->trees[t];
        const float *values = tables->values + tree.root;
        const uint32_t *links = tables->links + tree.root, *widths = tables->widths + tree.root;
        __m512i at[BLOCK_ROWS / GROUP_ROWS] = {{0}};
        for (uint32_t level = 0, first = 0; level < tree.depth; first += widths[level++])
            if (!descend_level((Level){values + first, links + first, first, widths[level],
                                       categories, level >= BLIND_STEPS + 2},
                               columns, at, groups))
                break;
        bool fits_one_table = tree.depth <= TABLE_DEPTH;
        if (fits_one_table)
            add_leaves(1, values, at, groups, margins);
        else
            add_leaves(0, values, at, groups, margins);
    }
}
#endif
