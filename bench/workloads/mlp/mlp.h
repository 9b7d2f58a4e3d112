/* mlp-forward and mlp-train: ReLU layers, then softmax. An item is a row of the batch.
 * Forward gives each row's class probabilities. Train gives the gradient of the batch's mean
 * cross-entropy, laid out as the parameters are, followed by that mean itself.
 *
 * A network of one output is a regression. That output stays linear, the labels are f32 targets in
 * place of i32 classes, and the loss is the mean squared error.
 *
 * In bf16 the inputs and the parameters are bf16, and units and deltas may be rounded to it on
 * their way into a product. Sums, targets and all outputs stay f32. */
#ifndef WORKLOADS_MLP_MLP_H
#define WORKLOADS_MLP_MLP_H

#include "breakeven.h"

enum { MLP_INPUTS, MLP_PARAMETERS, MLP_OUTPUT, MLP_LABELS };
enum { MLP_MAX_LAYERS = 16 };
typedef struct {
    size_t inputs, outputs;
    size_t weights, biases; /* offsets among the parameters, of [inputs x outputs] and [outputs] */
    size_t units_before;    /* the outputs of all earlier layers */
} MlpLayer;

typedef struct {
    bool train, regression;
    size_t layer_count, parameters;
    size_t units; /* the outputs of all layers */
    MlpLayer layers[MLP_MAX_LAYERS];
} MlpShape;

#endif
