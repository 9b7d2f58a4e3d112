/* One XGBoost tree: parallel lists with an entry for each node, pruned ones included. */
#include "support/macros.h"
#include "xgboost.h"

#include <math.h>
#include <stdlib.h>

/* XGBoost treats a category of this size or more as being in no set. */
#define CATEGORY_END 0x1p24

typedef struct {
    uint32_t first, count; /* among the model's categories */
    bool is_given;
} Set;

typedef struct {
    Model *model;
    size_t count;
    Numbers lefts, rights, features, conditions, defaults, types; /* [count] */
    Numbers owners, segments, sizes, members;                     /* the category sets */
    Set *sets;                                                    /* [count] */
    Numbers vectors;                                              /* [leaves or count x width] */
    bool vectors_are_by_node;
    size_t width, column; /* of the leaves, and the part of them that is being read */
    double weight;
} Tree;

static bool add_set(Tree *tree, size_t start, size_t size, Set *set, Error *error) {
    const double *members = tree->members.values + start;
    *set = (Set){.first = (uint32_t)tree->model->category_count, .is_given = true};
    for (size_t i = 0; i < size; i++) {
        if (!is_index(members[i], 0x1p31) || (i > 0 && members[i] <= members[i - 1]))
            return REFUSE(error, "category %.15g is out of order or range", members[i]);
        if (members[i] < CATEGORY_END &&
            !builder_add_category(tree->model, (uint32_t)members[i], error))
            return false;
    }
    set->count = (uint32_t)tree->model->category_count - set->first;
    return true;
}

static bool add_sets(Tree *tree, Error *error) {
    const double members = (double)tree->members.count;
    double taken = 0;
    for (size_t i = 0; i < tree->owners.count; i++) {
        const double owner = tree->owners.values[i];
        const double start = tree->segments.values[i], size = tree->sizes.values[i];
        if (!is_index(owner, (double)tree->count))
            return REFUSE(error, "categories_nodes names node %.15g, and the tree has %zu", owner,
                          tree->count);
        if (!is_index(start - taken, members + 1) || !is_index(size, members - start + 1))
            return REFUSE(error, "node %.0f: its categories overlap others or are out of range",
                          owner);
        if (!add_set(tree, (size_t)start, (size_t)size, &tree->sets[(size_t)owner], error))
            return FAIL_WITHIN(error, "node %.0f", owner);
        taken = start + size;
    }
    return true;
}

static bool read_sets(Value file_tree, Tree *tree, Error *error) {
    if (!value_numbers(file_tree, "categories_nodes", &tree->owners, error))
        return false;
    const size_t count = tree->owners.count;
    if (count == 0)
        return true;
    tree->sets = calloc(tree->count, sizeof *tree->sets);
    if (!tree->sets)
        return FAIL_MEMORY(error);
    return value_counted(file_tree, "categories_segments", count, &tree->segments, error) &&
           value_counted(file_tree, "categories_sizes", count, &tree->sizes, error) &&
           value_numbers(file_tree, "categories", &tree->members, error) &&
           (tree->members.values || REFUSE(error, "categories is missing")) &&
           add_sets(tree, error);
}

/* Older files have no leaf_weights, but a vector for every node in base_weights. */
static bool read_vectors(Value file_tree, Tree *tree, Error *error) {
    double width = 1;
    if (!value_parameter(file_tree, "tree_param.size_leaf_vector", &width, error))
        return false;
    if (is_index(width, 2))
        return true;
    if (width != (double)tree->model->outputs)
        return REFUSE(error, "its leaves hold %.15g values, and the model has %zu outputs", width,
                      tree->model->outputs);
    tree->width = tree->model->outputs;
    tree->vectors_are_by_node = !value_at(file_tree, "leaf_weights").at;
    const char *key = tree->vectors_are_by_node ? "base_weights" : "leaf_weights";
    const size_t needed = tree->vectors_are_by_node ? tree->count : (tree->count + 1) / 2;
    return value_numbers(file_tree, key, &tree->vectors, error) &&
           (tree->vectors.count >= needed * tree->width ||
            REFUSE(error, "%s has %zu values, and needs %zu", key, tree->vectors.count,
                   needed * tree->width));
}

static bool read_lists(Value file_tree, Tree *tree, Error *error) {
    double nodes = 0;
    if (!value_parameter(file_tree, "tree_param.num_nodes", &nodes, error))
        return false;
    if (!is_index(nodes - 1, MODEL_MAX_NODES))
        return REFUSE(error, "num_nodes is %.15g, and may be 1 to %d", nodes, MODEL_MAX_NODES);
    const size_t count = tree->count = (size_t)nodes;
    return value_counted(file_tree, "left_children", count, &tree->lefts, error) &&
           value_counted(file_tree, "right_children", count, &tree->rights, error) &&
           value_counted(file_tree, "split_indices", count, &tree->features, error) &&
           value_counted(file_tree, "split_conditions", count, &tree->conditions, error) &&
           value_counted(file_tree, "default_left", count, &tree->defaults, error) &&
           (!value_at(file_tree, "split_type").at ||
            value_counted(file_tree, "split_type", count, &tree->types, error)) &&
           read_sets(file_tree, tree, error) && read_vectors(file_tree, tree, error);
}

static bool read_leaf(const Tree *tree, size_t index, ModelNode *node, Error *error) {
    double value = tree->conditions.values[index];
    if (tree->width > 1) {
        const size_t vectors = tree->vectors.count / tree->width;
        const double row = tree->vectors_are_by_node ? (double)index : tree->rights.values[index];
        if (!is_index(row, (double)vectors))
            return REFUSE(error, "it is leaf %.15g, and the tree has %zu", row, vectors);
        value = tree->vectors.values[(size_t)row * tree->width + tree->column];
    }
    node->value = value * tree->weight;
    return true;
}

static bool read_child(const Tree *tree, double child, uint32_t *index, Error *error) {
    if (!is_index(child, (double)tree->count))
        return REFUSE(error, "its child %.15g is out of range for a tree of %zu nodes", child,
                      tree->count);
    *index = (uint32_t)child;
    return true;
}

/* XGBoost tests x < t, which in f32 is x <= the value just below t. If t is minus infinity or NaN
 * there is no such value, so the children are swapped and the test becomes x <= infinity. */
static void set_threshold(float threshold, ModelNode *node) {
    node->kind = NODE_THRESHOLD;
    if (threshold > -INFINITY) {
        node->value = nextafterf(threshold, -INFINITY);
        return;
    }
    const uint32_t left = node->left;
    node->left = node->right;
    node->right = left;
    node->missing_left = !node->missing_left;
    node->value = INFINITY;
}

static bool set_categories(const Tree *tree, size_t index, ModelNode *node, Error *error) {
    if (!tree->sets || !tree->sets[index].is_given)
        return REFUSE(error, "it is categorical, and is not in categories_nodes");
    node->kind = NODE_CATEGORIES;
    node->members_right = true;
    node->first_category = tree->sets[index].first;
    node->category_count = tree->sets[index].count;
    return true;
}

static bool read_node(const void *file_tree, size_t index, ModelNode *node, Error *error) {
    const Tree *tree = file_tree;
    if (tree->lefts.values[index] == -1)
        return read_leaf(tree, index, node, error);
    if (!builder_set_feature(tree->model, tree->features.values[index], node, error) ||
        !read_child(tree, tree->lefts.values[index], &node->left, error) ||
        !read_child(tree, tree->rights.values[index], &node->right, error))
        return false;
    node->missing_left = tree->defaults.values[index] != 0;
    const double type = tree->types.values ? tree->types.values[index] : 0;
    if (type == 1)
        return set_categories(tree, index, node, error);
    set_threshold((float)tree->conditions.values[index], node);
    return type == 0 || REFUSE(error, "split_type %.15g is unknown", type);
}

/* A tree with vectors for leaves becomes one tree an output. */
static bool add_columns(Tree *tree, double output, Error *error) {
    if (!is_index(output, (double)tree->model->outputs))
        return REFUSE(error, "it adds to output %.15g, and the model's outputs are 0 to %zu",
                      output, tree->model->outputs - 1);
    const TreeSource source = {tree->count, tree, read_node, tree->count};
    for (; tree->column < tree->width; tree->column++)
        if (!builder_add_tree(tree->model, &source, tree->width > 1 ? tree->column : (size_t)output,
                              error))
            return false;
    return true;
}

bool xgboost_add_tree(const Booster *booster, size_t number, Value file_tree, Error *error) {
    Tree tree = {.model = booster->model, .width = 1};
    tree.weight = booster->weights.values ? booster->weights.values[number] : 1;
    const bool added = read_lists(file_tree, &tree, error) &&
                       add_columns(&tree, booster->outputs.values[number], error);
    const Numbers lists[] = {tree.lefts,    tree.rights,  tree.features, tree.conditions,
                             tree.defaults, tree.types,   tree.owners,   tree.segments,
                             tree.sizes,    tree.members, tree.vectors};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i].values);
    free(tree.sets);
    return added || FAIL_WITHIN(error, "tree %zu", number);
}
