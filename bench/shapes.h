/* The buffers and shapes of the built-in workloads: all that cpu/ and kernels/ know of them. */
#ifndef BREAKEVEN_SHAPES_H
#define BREAKEVEN_SHAPES_H

#include "breakeven.h"

/* matmul: C[m x n] = A[m x k] B[k x n], row-major. An item is a row of A and of C. */
enum { MATMUL_A, MATMUL_B, MATMUL_C };

/* dot: one number from two vectors. */
enum { DOT_X, DOT_Y, DOT_SUM };

/* sort: the keys stay as they are, and a sorted copy is made. */
enum { SORT_KEYS, SORT_SORTED };

/* tree: see forest.h. */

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

/* intensity, chains and transfer: out = in, after `steps` rounds of x = x * factor + term on each
 * element. */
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
