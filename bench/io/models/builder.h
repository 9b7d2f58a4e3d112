/* Adds trees to a model, and holds every format to the promises of model.h and to the limits. */
#ifndef MODELS_BUILDER_H
#define MODELS_BUILDER_H

#include "model.h"

#define MODEL_MAX_BYTES ((size_t)2 << 30)
enum {
    MODEL_MAX_NODES = 1 << 27,
    MODEL_MAX_CATEGORIES = 1 << 28,
    MODEL_MAX_FEATURES = 1 << 24,
    MODEL_MAX_OUTPUTS = 10000,
};

#define REFUSE(error, ...) FAIL(error, EXIT_USAGE, __VA_ARGS__)

/* A tree as its file has it: nodes from 0, which is the root, to count - 1. */
typedef struct {
    size_t count;
    const void *file_tree;
    /* Fills in one node, with children numbered as in the file. Called for reachable nodes only. */
    bool (*read_node)(const void *file_tree, size_t index, ModelNode *node, Error *error);
    /* Nodes from this one on are called leaf 0, leaf 1 and so on in messages. */
    size_t first_leaf;
} TreeSource;

/* Whether the number is one of 0, 1, ..., end - 1. */
static inline bool is_index(double number, double end) {
    return number >= 0 && number < end && number == (double)(int64_t)number;
}

/* Comes first. The bases start as zero. */
bool builder_start(Model *model, double features, double outputs, Error *error);
bool builder_add_tree(Model *model, const TreeSource *source, size_t output, Error *error);
bool builder_add_category(Model *model, uint32_t category, Error *error);
/* Names the next feature. Name all of them, or none. */
bool builder_name_feature(Model *model, const char *name, size_t bytes, Error *error);
/* Makes the node test a feature. */
bool builder_set_feature(const Model *model, double feature, ModelNode *node, Error *error);

#endif
