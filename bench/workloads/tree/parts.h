/* What the tree workload is made of: growing a model, and compiling one for the variants. */
#ifndef WORKLOADS_TREE_PARTS_H
#define WORKLOADS_TREE_PARTS_H

#include "forest.h"
#include "io/models/model.h"

typedef struct {
    size_t trees, depth, features, outputs;
    bool mixed;          /* with categories, and missing values that go either way */
    const double *spans; /* [features x 2]: each one's least and greatest value; NULL for -1 to 1 */
    uint64_t seed;
} ForestSpec;

/* In a mixed forest, every so many features is a category below GROWN_CATEGORIES. */
enum { CATEGORY_SPACING = 4, GROWN_CATEGORIES = 70 };

/* False without memory. Free the model either way. */
bool tree_grow(const ForestSpec *spec, Model *model);

/* The same, but the model is grown once for all successive problems that ask for it. NULL without
 * memory, which may be released too. */
const Model *tree_acquire_grown(const ForestSpec *spec);
void tree_release_grown(const Model *model);

/* Gives the shape a block of `bytes`, which the model keeps, so that only the first call for a type
 * does the work. Returns NULL, or the limit that the model passes. */
const char *tree_compile(const Model *model, BeDtype dtype, TreeShape *shape, size_t *bytes);

#endif
