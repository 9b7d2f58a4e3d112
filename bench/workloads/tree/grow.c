/* A random forest of irregular trees, shaped as trained ones are: splits are uneven, and a branch
 * that few rows reach tends to end early. */
#include "parts.h"

#include "support/memory.h"
#include "workloads/builtin.h"

typedef struct {
    uint32_t parent, depth;
    float share; /* of all rows that reach it */
} Origin;

typedef struct {
    const ForestSpec *spec;
    Model *model;
    Origin *origins; /* of the present tree's nodes */
    size_t root;
    uint64_t draws;
} Grower;

static double draw(Grower *grower) {
    return random_fraction(scramble(~grower->spec->seed), grower->draws++);
}

/* Cuts what the splits above have left of the feature's range, so that no branch is dead. */
static double threshold_for(const Grower *grower, size_t node, uint32_t feature, double fraction) {
    const double *spans = grower->spec->spans;
    double low = spans ? spans[2 * (size_t)feature] : -1,
           high = spans ? spans[2 * (size_t)feature + 1] : 1;
    for (; node > 0; node = grower->origins[node].parent) {
        const ModelNode *parent =
            &grower->model->nodes[grower->root + grower->origins[node].parent];
        if (parent->feature == feature && grower->root + node == parent->left)
            high = fmin(high, parent->value);
        else if (parent->feature == feature)
            low = fmax(low, parent->value);
    }
    return (1 - fraction) * low + fraction * high;
}

static bool choose_categories(Grower *grower, ModelNode *node) {
    Model *model = grower->model;
    node->kind = NODE_CATEGORIES;
    node->members_right = draw(grower) < 0.5;
    node->first_category = (uint32_t)model->category_count;
    for (uint32_t category = 0; category < GROWN_CATEGORIES; category++) {
        if (draw(grower) < 0.6)
            continue;
        uint32_t *all = memory_grow(model->categories, model->category_count, sizeof *all);
        if (!all)
            return false;
        model->categories = all;
        all[model->category_count++] = category;
        node->category_count++;
    }
    return true;
}

/* Turns node i of the present tree, which has `count` so far, into a split with two children. */
static bool split(Grower *grower, size_t i, size_t count) {
    const ForestSpec *spec = grower->spec;
    uint32_t feature = (uint32_t)(draw(grower) * (double)spec->features),
             left = (uint32_t)(grower->root + count);
    double fraction = 0.15 + 0.7 * draw(grower);
    Origin origin = grower->origins[i];
    ModelNode *node = &grower->model->nodes[grower->root + i];
    *node = (ModelNode){.value = threshold_for(grower, i, feature, fraction),
                        .left = left,
                        .right = left + 1,
                        .feature = feature,
                        .kind = NODE_THRESHOLD,
                        .missing_left = !spec->mixed || draw(grower) < 0.5,
                        .zero_is_missing = spec->mixed && draw(grower) < 0.1};
    for (size_t side = 0; side < 2; side++)
        grower->origins[count + side] = (Origin){
            (uint32_t)i, origin.depth + 1, origin.share * (float)(side ? 1 - fraction : fraction)};
    return !spec->mixed || (feature + 1) % CATEGORY_SPACING != 0 || choose_categories(grower, node);
}

/* Breadth first. */
static bool grow_tree(Grower *grower) {
    size_t count = 1;
    grower->root = grower->model->node_count;
    grower->origins[0] = (Origin){0, 0, 1};
    for (size_t i = 0; i < count; i++) {
        Origin origin = grower->origins[i];
        bool rare = ldexp(origin.share, (int)origin.depth) < 0.5;
        if (origin.depth == grower->spec->depth ||
            (origin.depth >= 2 && draw(grower) < (rare ? 0.4 : 0.04))) {
            grower->model->nodes[grower->root + i] =
                (ModelNode){.value = (float)(2 * draw(grower) - 1)};
            continue;
        }
        if (!split(grower, i, count))
            return false;
        count += 2;
    }
    grower->model->node_count += count;
    return true;
}

bool tree_grow(const ForestSpec *spec, Model *model) {
    size_t max_nodes = (size_t)2 << spec->depth;
    *model = (Model){.features = spec->features,
                     .outputs = spec->outputs,
                     .trees = malloc(spec->trees * sizeof(ModelTree)),
                     .nodes = malloc(spec->trees * max_nodes * sizeof(ModelNode)),
                     .bases = calloc(spec->outputs, sizeof(double))};
    Grower grower = {spec, model, malloc(max_nodes * sizeof(Origin)), 0, 0};
    bool grown = model->trees && model->nodes && model->bases && grower.origins;
    for (size_t t = 0; t < spec->trees && grown; t++) {
        model->trees[model->tree_count++] =
            (ModelTree){(uint32_t)model->node_count, (uint32_t)(t % spec->outputs)};
        grown = grow_tree(&grower);
    }
    free(grower.origins);
    return grown;
}
