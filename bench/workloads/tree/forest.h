/* The tree workload's forest, in the form that cpu/tree/ and kernels/tree/ walk.
 *
 * Real models have missing values that go either way, categories and f64 thresholds. None of that
 * reaches the inner loop: a row is first turned into *slots*, one f32 for each way in which the
 * trees look at a feature. A node then asks one thing, whether its slot is at least its value. */
#ifndef WORKLOADS_TREE_FOREST_H
#define WORKLOADS_TREE_FOREST_H

#include "breakeven.h"

#include <math.h>

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__ inline
#else
#define HOST_DEVICE static inline
#endif

/* A row has a margin for each output: the sum of the leaves that it reaches in that one's trees.
 * Leaves and margins are f32, but a running f32 sum would not do: once it is large, as when the
 * target has a large mean, it rounds every small leaf away. */
enum { TREE_ROWS, TREE_FOREST, TREE_MARGINS };

typedef struct {
    uint32_t root;  /* among all the forest's nodes */
    uint32_t depth; /* steps to its deepest leaf */
} Tree;

/* A tree's nodes are in breadth-first order. A row goes to `left + 1` if its slot is at least the
 * value, and otherwise, NaN included, to `left`. A leaf's slot is always NaN and its `left` is
 * itself, so a walk can take more steps than it needs, with no test for leaves. */
typedef struct __attribute__((aligned(8))) {
    float value; /* the threshold; a leaf's value; or as bits, the start of a set of categories */
    uint16_t slot;
    uint16_t left; /* counted from the tree's root */
} TreeNode;

/* A walk takes this many steps before it starts to test whether it has reached a leaf. */
enum { BLIND_STEPS = 8 };

/* Slots come in this order, with exactly one for the leaves. */
typedef enum {
    SLOT_AS_IS,
    SLOT_NEGATED, /* for nodes that send missing values to the side of the large ones */
    SLOT_LEAF,
    SLOT_CATEGORY, /* as bits: the category; `count` for any other; `count + 1` if missing */
} SlotKind;

typedef struct {
    uint32_t feature;
    /* An f64 feature is replaced by its rank among these cuts, which an f32 holds exactly. */
    uint32_t first_cut, count;
    uint8_t kind;
    bool zero_is_missing, negative_is_no_category;
} Slot;

typedef struct {
    uint32_t features, outputs, tree_count, node_count, slot_count, cut_count;
    uint32_t leaf_slot, largest_tree_nodes;
    bool wide, rounded; /* the rows are f64; and count only as far as an f32 holds them */
    bool direct;        /* the slots are just an f32 row's features */
} ForestSizes;

typedef struct {
    ForestSizes sizes;
    const void *block; /* on the host: what the forest buffer will hold */
} TreeShape;

typedef struct {
    ForestSizes sizes;
    const Tree *trees;
    const TreeNode *nodes;
    const double *cuts;
    const Slot *slots;
    const uint32_t *first_trees; /* [outputs + 1] */
    const uint32_t *sets;        /* a bit for each category, set if it goes to `left + 1` */
} Forest;

/* The arrays lie one after another in the block, which may be on either side. */
static inline Forest forest_in(ForestSizes sizes, const void *block) {
    const Tree *trees = (const Tree *)block;
    const TreeNode *nodes = (const TreeNode *)(trees + sizes.tree_count);
    const double *cuts = (const double *)(nodes + sizes.node_count);
    const Slot *slots = (const Slot *)(cuts + sizes.cut_count);
    const uint32_t *first_trees = (const uint32_t *)(slots + sizes.slot_count);
    Forest forest = {
        sizes, trees, nodes, cuts, slots, first_trees, first_trees + sizes.outputs + 1};
    return forest;
}

HOST_DEVICE uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

HOST_DEVICE float from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* How many of `count` ascending cuts, at least one, are below x. */
HOST_DEVICE uint32_t rank_among(const double *cuts, uint32_t count, double x) {
    uint32_t below = 0;
    for (; count > 1; count -= count / 2)
        below += cuts[below + count / 2 - 1] < x ? count / 2 : 0;
    return below + (cuts[below] < x);
}

/* The row's number that a slot looks at, with NaN for a missing one. */
HOST_DEVICE double slot_input(const Forest *forest, Slot slot, const void *rows, size_t row) {
    size_t cell = row * forest->sizes.features + slot.feature;
    double x = forest->sizes.wide ? ((const double *)rows)[cell] : ((const float *)rows)[cell];
    x = forest->sizes.rounded ? (float)x : x;
    return slot.zero_is_missing && fabs(x) <= (double)1e-35F ? NAN : x;
}

HOST_DEVICE float slot_value(const Forest *forest, Slot slot, const void *rows, size_t row) {
    double x = slot.kind == SLOT_LEAF ? NAN : slot_input(forest, slot, rows, row);
    if (slot.kind == SLOT_CATEGORY) {
        bool known = x < slot.count && (slot.negative_is_no_category ? x >= 0 : x > -1);
        return from_bits(known ? (uint32_t)(int32_t)x : slot.count + (x != x));
    }
    float value = slot.count > 0 && x == x
                      ? (float)rank_among(forest->cuts + slot.first_cut, slot.count, x)
                      : (float)x;
    return slot.kind == SLOT_NEGATED ? -value : value;
}

/* `x` is the value of the node's slot. Pass false for `categories` if the forest has none, which
 * saves a load. */
HOST_DEVICE bool goes_right(const Forest *forest, bool categories, TreeNode node, float x) {
    if (!categories)
        return x >= node.value;
    bool in_set = node.slot > forest->sizes.leaf_slot;
    uint32_t bit = in_set ? bits_of(node.value) + bits_of(x) : 0;
    bool member = forest->sets[bit / 32] >> bit % 32 & 1;
    return in_set ? member : x >= node.value;
}

HOST_DEVICE bool has_categories(const Forest *forest) {
    return forest->sizes.slot_count > forest->sizes.leaf_slot + 1;
}

/* The same for the plain walks, straight from the row, as one would write them. */
HOST_DEVICE bool row_goes_right(const Forest *forest, TreeNode node, const void *rows, size_t row) {
    Slot slot = forest->slots[node.slot];
    if (slot.kind == SLOT_CATEGORY || slot.count == 0)
        return goes_right(forest, slot.kind == SLOT_CATEGORY, node,
                          slot_value(forest, slot, rows, row));
    double x = slot_input(forest, slot, rows, row),
           cut = forest->cuts[slot.first_cut + (uint32_t)fabsf(node.value)];
    return slot.kind == SLOT_NEGATED ? x <= cut : x > cut;
}

#endif
