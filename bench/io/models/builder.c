#include "builder.h"

#include "support/memory.h"
#include "support/text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

bool builder_start(Model *model, double features, double outputs, Error *error) {
    if (!is_index(features - 1, MODEL_MAX_FEATURES))
        return REFUSE(error, "it claims %.15g features, and a model may have 1 to %d", features,
                      MODEL_MAX_FEATURES);
    if (!is_index(outputs - 1, MODEL_MAX_OUTPUTS))
        return REFUSE(error, "it claims %.15g outputs, and a model may have 1 to %d", outputs,
                      MODEL_MAX_OUTPUTS);
    model->features = (size_t)features;
    model->outputs = (size_t)outputs;
    model->bases = calloc(model->outputs, sizeof *model->bases);
    return model->bases || FAIL_MEMORY(error);
}

bool builder_add_category(Model *model, uint32_t category, Error *error) {
    if (model->category_count == MODEL_MAX_CATEGORIES)
        return REFUSE(error, "the model's category sets pass the limit of %d members in all",
                      MODEL_MAX_CATEGORIES);
    uint32_t *categories = memory_grow(model->categories, model->category_count, sizeof category);
    if (!categories)
        return FAIL_MEMORY(error);
    model->categories = categories;
    categories[model->category_count++] = category;
    return true;
}

bool builder_name_feature(Model *model, const char *name, size_t bytes, Error *error) {
    FeatureNames *names = memory_grow(model->feature_names, model->named_features, sizeof *names);
    if (!names)
        return FAIL_MEMORY(error);
    model->feature_names = names;
    names[model->named_features] = (FeatureNames){.name = strndup(name, bytes)};
    return names[model->named_features++].name || FAIL_MEMORY(error);
}

bool builder_set_feature(const Model *model, double feature, ModelNode *node, Error *error) {
    if (!is_index(feature, (double)model->features))
        return REFUSE(error, "it tests feature %.15g, and the model's features are 0 to %zu",
                      feature, model->features - 1);
    node->feature = (uint32_t)feature;
    return true;
}

static ShortString name_node(const TreeSource *source, size_t index) {
    return index < source->first_leaf ? short_string("node %zu", index)
                                      : short_string("leaf %zu", index - source->first_leaf);
}

static bool read_checked(const TreeSource *source, size_t index, ModelNode *node, Error *error) {
    if (!source->read_node(source->file_tree, index, node, error))
        return false;
    if (node->kind == NODE_LEAF && !(fabs(node->value) <= FLT_MAX))
        return REFUSE(error, "its value, %g, is not a finite f32", node->value);
    return true;
}

static bool append_node(Model *model, const TreeSource *source, size_t index, bool *reached,
                        Error *error) {
    if (reached[index])
        return REFUSE(error, "%s is reached twice, through a cycle or from two parents",
                      name_node(source, index).text);
    reached[index] = true;
    ModelNode node = {0};
    if (!read_checked(source, index, &node, error))
        return FAIL_WITHIN(error, "%s", name_node(source, index).text);
    if (model->node_count == MODEL_MAX_NODES)
        return REFUSE(error, "the model passes the limit of %d nodes", MODEL_MAX_NODES);
    ModelNode *nodes = memory_grow(model->nodes, model->node_count, sizeof node);
    if (!nodes)
        return FAIL_MEMORY(error);
    model->nodes = nodes;
    nodes[model->node_count++] = node;
    return true;
}

/* Breadth first, with the model's own nodes as the queue: depth costs no stack. */
static bool append_nodes(Model *model, const TreeSource *source, bool *reached, Error *error) {
    size_t next = model->node_count;
    if (!append_node(model, source, 0, reached, error))
        return false;
    for (; next < model->node_count; next++) {
        const ModelNode parent = model->nodes[next];
        if (parent.kind == NODE_LEAF)
            continue;
        model->nodes[next].left = (uint32_t)model->node_count;
        model->nodes[next].right = (uint32_t)model->node_count + 1;
        if (!append_node(model, source, parent.left, reached, error) ||
            !append_node(model, source, parent.right, reached, error))
            return false;
    }
    return true;
}

bool builder_add_tree(Model *model, const TreeSource *source, size_t output, Error *error) {
    ModelTree *trees = memory_grow(model->trees, model->tree_count, sizeof *trees);
    if (!trees)
        return FAIL_MEMORY(error);
    model->trees = trees;
    trees[model->tree_count++] = (ModelTree){(uint32_t)model->node_count, (uint32_t)output};
    bool *reached = calloc(source->count, sizeof *reached);
    const bool added = reached ? append_nodes(model, source, reached, error) : FAIL_MEMORY(error);
    free(reached);
    return added;
}
