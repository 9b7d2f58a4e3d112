/* What a model means: the plain walk that every kernel is checked against. */
#include "model.h"

#include <math.h>
#include <stdlib.h>

void model_free(Model *model) {
    for (size_t i = 0; i < model->named_features; i++)
        feature_names_free(&model->feature_names[i]);
    free(model->feature_names);
    free(model->trees);
    free(model->nodes);
    free(model->categories);
    free(model->bases);
    free(model->axes.spans);
    free(model->axes.starts);
    free(model->compiled[0]);
    free(model->compiled[1]);
    *model = (Model){0};
}

static bool is_member(const Model *model, const ModelNode *node, double x) {
    if (x <= -1 || x >= 0x1p31 || (x < 0 && model->negative_is_no_category))
        return false;
    const uint32_t wanted = (uint32_t)x;
    size_t low = node->first_category, high = low + node->category_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (model->categories[middle] == wanted)
            return true;
        if (model->categories[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

static bool goes_left(const Model *model, const ModelNode *node, double x) {
    if (model->rounds_to_f32)
        x = (float)x;
    if (isnan(x) || (node->zero_is_missing && fabs(x) <= MODEL_ZERO))
        return node->missing_left;
    if (node->kind == NODE_THRESHOLD)
        return x <= node->value;
    return is_member(model, node, x) != node->members_right;
}

void model_score(const Model *model, const double *row, double *margins, double *magnitudes) {
    for (size_t output = 0; output < model->outputs; output++) {
        margins[output] = model->bases[output];
        magnitudes[output] = fabs(model->bases[output]);
    }
    for (size_t t = 0; t < model->tree_count; t++) {
        const ModelTree *tree = &model->trees[t];
        const ModelNode *node = &model->nodes[tree->root];
        while (node->kind != NODE_LEAF)
            node =
                &model
                     ->nodes[goes_left(model, node, row[node->feature]) ? node->left : node->right];
        margins[tree->output] += node->value;
        magnitudes[tree->output] += fabs(node->value);
    }
}
