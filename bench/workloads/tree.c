/* A random forest of irregular trees, shaped as trained ones are: splits are uneven, and a branch
 * that few rows reach tends to end early. Each row's margin is checked against a walk in f64. */
#include "builtin.h"

#include <float.h>

enum { MOST_DEPTH = 15, MOST_TREES = 100000, MOST_FEATURES = 65535, MOST_NODES = 1 << 26 };

typedef struct {
    uint16_t parent, depth;
    float share; /* of all rows that reach it */
} Origin;

typedef struct {
    TreeNode *nodes;
    Origin *origins;
    size_t features, depth;
    uint64_t seed, draws;
} Grower;

static double draw(Grower *grower) {
    return random_fraction(grower->seed, grower->draws++);
}

/* Cuts what the splits above have left of the feature's range, so that no branch is dead. */
static float threshold_for(const Grower *grower, size_t node, uint16_t feature, double fraction) {
    double low = -1, high = 1;
    for (; node > 0; node = grower->origins[node].parent) {
        TreeNode parent = grower->nodes[grower->origins[node].parent];
        if (parent.feature == feature && node == parent.left)
            high = fmin(high, parent.value);
        else if (parent.feature == feature)
            low = fmax(low, parent.value);
    }
    return (float)(low + fraction * (high - low));
}

/* Grows one tree, breadth first, and returns its number of nodes. */
static size_t grow_tree(Grower *grower, uint32_t *depth) {
    size_t count = 1;
    grower->origins[0] = (Origin){0, 0, 1};
    for (size_t i = 0; i < count; i++) {
        Origin origin = grower->origins[i];
        bool rare = ldexp(origin.share, origin.depth) < 0.5;
        *depth = origin.depth;
        if (origin.depth == grower->depth ||
            (origin.depth >= 2 && draw(grower) < (rare ? 0.4 : 0.04))) {
            grower->nodes[i] =
                (TreeNode){(float)(2 * draw(grower) - 1), (uint16_t)grower->features, (uint16_t)i};
            continue;
        }
        uint16_t feature = (uint16_t)(draw(grower) * (double)grower->features);
        double fraction = 0.15 + 0.7 * draw(grower);
        grower->nodes[i] =
            (TreeNode){threshold_for(grower, i, feature, fraction), feature, (uint16_t)count};
        for (int side = 0; side < 2; side++)
            grower->origins[count++] =
                (Origin){(uint16_t)i, (uint16_t)(origin.depth + 1),
                         origin.share * (float)(side ? 1 - fraction : fraction)};
    }
    return count;
}

static size_t forest_bytes(const TreeShape *shape) {
    return shape->trees * sizeof(Tree) + shape->nodes * sizeof(TreeNode);
}

/* The shape, with the forest after it in the same block. */
static TreeShape *grow_forest(size_t tree_count, size_t depth, size_t features, uint64_t seed) {
    size_t most_nodes = (size_t)2 << depth;
    TreeShape *shape =
        malloc(sizeof *shape + tree_count * (sizeof(Tree) + most_nodes * sizeof(TreeNode)));
    Grower grower = {NULL, malloc(most_nodes * sizeof(Origin)), features, depth, scramble(~seed),
                     0};
    if (!shape || !grower.origins) {
        free(shape);
        free(grower.origins);
        return NULL;
    }
    Tree *trees = (Tree *)(shape + 1);
    *shape = (TreeShape){(uint32_t)tree_count, 0, (uint32_t)features, trees};
    for (size_t t = 0; t < tree_count; t++) {
        trees[t].root = shape->nodes;
        grower.nodes = (TreeNode *)(trees + tree_count) + shape->nodes;
        shape->nodes += (uint32_t)grow_tree(&grower, &trees[t].depth);
    }
    free(grower.origins);
    return shape;
}

typedef struct {
    double margin, magnitude; /* the sum of the leaves, and of their absolute values */
} ExpectedRow;

static const char *describe(const BeRequest *request, BeProblem *problem) {
    size_t trees = 100, depth = 8, features = 32;
    const char *wrong = count_option(request, "trees", 1, MOST_TREES, &trees);
    wrong = wrong ? wrong : count_option(request, "depth", 0, MOST_DEPTH, &depth);
    wrong = wrong ? wrong : count_option(request, "features", 1, MOST_FEATURES, &features);
    if (wrong)
        return wrong;
    if (trees << (depth + 1) > MOST_NODES)
        return refuse("%zu trees of depth %zu could pass the limit of 2^26 nodes", trees, depth);
    problem->shape = grow_forest(trees, depth, features, request->seed);
    if (!problem->shape)
        return "out of memory";
    APPEND(problem->params, " trees=%zu depth=%zu features=%zu", trees, depth, features);
    problem->work = (double)problem->items * (double)trees;
    problem->reference_bytes = problem->items * sizeof(ExpectedRow);
    be_add_buffer(problem, BE_IN | BE_PER_ITEM, features * sizeof(float));
    be_add_buffer(problem, BE_IN | BE_MODEL, forest_bytes(problem->shape));
    be_add_buffer(problem, BE_OUT | BE_PER_ITEM, sizeof(float));
    return NULL;
}

static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    const TreeShape *shape = problem->shape;
    if (buffer == TREE_FOREST)
        memcpy(data, shape->forest, forest_bytes(shape));
    else
        fill_uniform(data, BE_F32, problem->items * shape->features, seed);
}

static const char *expect(const BeProblem *problem, void *const *buffers, void *reference) {
    const TreeShape *shape = problem->shape;
    const TreeNode *nodes = (const TreeNode *)(shape->forest + shape->trees);
    ExpectedRow *expected = reference;
#pragma omp parallel for if (problem->work >= PARALLEL_ITEMS / 8.0)
    for (size_t i = 0; i < problem->items; i++) {
        const float *row = (const float *)buffers[TREE_ROWS] + i * shape->features;
        expected[i] = (ExpectedRow){0, 0};
        for (size_t t = 0; t < shape->trees; t++) {
            const TreeNode *root = nodes + shape->forest[t].root, *node = root;
            while (node->feature < shape->features)
                node = root + node->left + (row[node->feature] >= node->value);
            expected[i].margin += node->value;
            expected[i].magnitude += fabsf(node->value);
        }
    }
    return NULL;
}

/* Only the order of the additions is free, and their errors add like a random walk. */
static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    const ExpectedRow *expected = reference;
    const float *margins = buffers[TREE_MARGINS];
    double noise = FLT_EPSILON * (1 + sqrt(((const TreeShape *)problem->shape)->trees)), worst = 0;
#pragma omp parallel for reduction(max : worst) if (problem->items >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++)
        worst = fmax(worst, excess(margins[i] - expected[i].margin, noise * expected[i].magnitude));
    return worst;
}

const BeWorkload tree_workload = {
    .struct_bytes = sizeof(BeWorkload),
    .name = "tree",
    .summary = "rows scored by a forest of irregular decision trees",
    .size_unit = "rows",
    .work_unit = "walk",
    .traits = BE_SLICEABLE | BE_BRANCHY,
    .dtypes = BE_F32,
    .usual_dtype = BE_F32,
    .usual_size = 1 << 16,
    .options = (const char *const[]){"trees", "depth", "features", NULL},
    .axis = "size",
    .smallest = 1,
    .largest = 1 << 20,
    .growth = 4,
    .awkward_sizes = (const size_t[]){1, 7, 9, 15, 17, 127, 129, 1021, 0},
    .awkward_options =
        (const char *const[]){
            "", "size=131 trees=1 depth=0 features=1", "size=131 trees=131 depth=12 features=5",
            "size=4507 trees=37 depth=8 features=101", "size=6007 trees=3 depth=4 features=401",
            "size=301 trees=2 depth=15 features=12", "size=35003 trees=57 depth=4 features=7",
            "size=35003 trees=5 depth=5 features=8", NULL},
    .describe = describe,
    .generate = generate,
    .expect = expect,
    .verify = verify,
};
