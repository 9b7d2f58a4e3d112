/* A forest of decision trees, in one form whichever library trained it. */
#ifndef MODELS_MODEL_H
#define MODELS_MODEL_H

#include "breakeven.h"
#include "feature_names.h"

typedef enum { NODE_LEAF, NODE_THRESHOLD, NODE_CATEGORIES } NodeKind;

/* A missing value goes left if `missing_left`, and else right. NaN is missing; so, under
 * `zero_is_missing`, is whatever lies within MODEL_ZERO of zero. Any other x goes left
 *   - at a threshold, if x <= value;
 *   - at categories, if x, cut to a whole number towards zero, is among the node's; or, under
 *     `members_right`, if it is not. */
typedef struct {
    double value;         /* the threshold, which may be infinite but not NaN; or a leaf's value */
    uint32_t left, right; /* among the model's nodes */
    uint32_t feature;
    uint32_t first_category, category_count; /* among the model's; ascending, and below 2^31 */
    uint8_t kind;                            /* a NodeKind */
    bool missing_left, zero_is_missing, members_right;
} ModelNode;

#define MODEL_ZERO ((double)1e-35F)

typedef struct {
    uint32_t root, output;
} ModelTree;

/* Each feature's spans, from which model_draw_rows samples. */
typedef struct {
    struct DrawnSpan *spans;
    size_t count;
    size_t *starts; /* [features + 1], among the spans */
} Axes;

/* Every node is reached exactly once, from one tree's root, and comes after its parent. Leaves are
 * finite as f32. An output's margin is its base plus the leaves that a row reaches in its trees. */
typedef struct BeModel {
    const char *path;             /* NULL if it was generated */
    char format[32];              /* "XGBoost JSON" */
    bool rounds_to_f32;           /* rows are rounded to f32 first, and every threshold is an f32 */
    bool negative_is_no_category; /* so -0.5 is not category 0 */
    size_t features, outputs;
    size_t tree_count, node_count, category_count;
    ModelTree *trees;
    ModelNode *nodes;
    uint32_t *categories;
    double *bases; /* [outputs] */
    Axes axes;     /* empty until it is prepared for drawing */
    FeatureNames *feature_names;
    size_t named_features; /* all of them, or none */
    /* Kept here by whoever compiles the model, for f32 and for f64 rows: a malloc block or NULL. */
    struct CompiledForest *compiled[2];
} Model;

/* Knows the format by the content. On failure there is nothing to free. */
bool model_read(const char *path, Model *model, Error *error);
void model_free(Model *model);

/* The reference: one row's margins, and for each the sum of its terms' absolute values. */
void model_score(const Model *model, const double *row, double *margins, double *magnitudes);

/* Fills [count x features] of f32 or f64 with rows that spread over the model's branches: each
 * feature is drawn from around its own thresholds, or from its categories. False without memory. */
bool model_draw_rows(const Model *model, BeDtype dtype, size_t count, uint64_t seed, void *rows);
/* Optional: sorts the thresholds once, which model_draw_rows otherwise does on every call. */
void model_prepare_drawing(Model *model);

#endif
