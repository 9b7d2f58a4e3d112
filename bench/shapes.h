/* The buffers and shapes of the built-in workloads: all that cpu/ and kernels/ know of them. */
#ifndef BREAKEVEN_SHAPES_H
#define BREAKEVEN_SHAPES_H

#include "breakeven.h"

/* matmul: C[m x n] = A[m x k] B[k x n], row-major. An item is a row of A and of C. */
enum { MATMUL_A, MATMUL_B, MATMUL_C };
typedef struct {
    size_t n, k;
} MatmulShape;

/* dot: one number from two vectors. */
enum { DOT_X, DOT_Y, DOT_SUM };

/* sort: the keys stay as they are, and a sorted copy is made. */
enum { SORT_KEYS, SORT_SORTED };

/* tree: each row's margin is the sum of the leaves that it reaches. The forest buffer holds one
 * Tree for each tree, then all their nodes. */
enum { TREE_ROWS, TREE_FOREST, TREE_MARGINS };
typedef struct {
    uint32_t root;  /* among all the forest's nodes */
    uint32_t depth; /* steps to its deepest leaf */
} Tree;

/* A tree's nodes are in breadth-first order. A row goes to `left`, or to `left + 1` if its feature
 * is at least the threshold. A leaf's feature is one past the last, and its `left` is itself: give
 * rows a NaN there, and a walk can take the tree's full depth in steps without a test for leaves.
 */
typedef struct __attribute__((aligned(8))) {
    float value; /* the threshold, or a leaf's value */
    uint16_t feature;
    uint16_t left; /* counted from the tree's root */
} TreeNode;

typedef struct {
    uint32_t trees, nodes, features;
    const Tree *forest; /* on the host: what the forest buffer will hold */
} TreeShape;

/* mlp-forward and mlp-train: ReLU layers, then softmax. An item is a row of the batch.
 * Forward gives each row's class probabilities. Train gives the gradient of the batch's mean
 * cross-entropy, laid out as the parameters are, followed by that mean itself. */
enum { MLP_INPUTS, MLP_PARAMETERS, MLP_OUTPUT, MLP_LABELS };
enum { MLP_MAX_LAYERS = 16 };
typedef struct {
    size_t inputs, outputs;
    size_t weights, biases; /* offsets among the parameters, of [inputs x outputs] and [outputs] */
    size_t units_before;    /* the outputs of all earlier layers */
} MlpLayer;

typedef struct {
    bool train;
    size_t layer_count, parameters;
    size_t units; /* the outputs of all layers */
    MlpLayer layers[MLP_MAX_LAYERS];
} MlpShape;

/* intensity and chains: out = in, after `steps` rounds of x = x * factor + term on each element. */
enum { INTENSITY_IN, INTENSITY_OUT };
typedef struct {
    size_t steps;
    float factor, term;
} IntensityShape;

/* branch: an item's top five bits choose one of 32 paths. Each path is BRANCH_ROUNDS rounds of
 * x = (x ^ x >> shift) * multiplier, with constants of its own compiled in. */
enum { BRANCH_IN, BRANCH_OUT };
enum { BRANCH_PATHS = 32, BRANCH_PATH_SHIFT = 27, BRANCH_ROUNDS = 64 };
#define BRANCH_SHIFT(path) (9 + (path) % 13)
#define BRANCH_MULTIPLIER(path) (0x2C1B3C6DU + 0x01234568U * (uint32_t)(path))

/* Expands to action(0) action(1) ... action(31). */
#define BRANCH_FOUR(action, n) action(n) action((n) + 1) action((n) + 2) action((n) + 3)
#define BRANCH_SIXTEEN(action, n)                                                                  \
    BRANCH_FOUR(action, n)                                                                         \
    BRANCH_FOUR(action, (n) + 4) BRANCH_FOUR(action, (n) + 8) BRANCH_FOUR(action, (n) + 12)
#define BRANCH_EACH_PATH(action) BRANCH_SIXTEEN(action, 0) BRANCH_SIXTEEN(action, 16)

#endif
