#ifndef CPU_MLP_NETWORK_H
#define CPU_MLP_NETWORK_H

#include "../build.h"
#include "workloads/mlp/mlp.h"

#include <math.h>

#define mlp_open_plain PER_BUILD(mlp_open_plain)
#define mlp_run_plain PER_BUILD(mlp_run_plain)
#define mlp_open_tuned PER_BUILD(mlp_open_tuned)
#define mlp_run_tuned PER_BUILD(mlp_run_tuned)
const char *mlp_open_plain(BeCall *call);
const char *mlp_run_plain(const BeCall *call);
const char *mlp_open_tuned(BeCall *call);
const char *mlp_run_tuned(const BeCall *call);

/* The inputs or the parameters. */
typedef struct {
    const void *values;
    bool is_bf16;
} Values;

static inline Values values_of(const BeCall *call, size_t buffer) {
    return (Values){call->buffers[buffer], call->problem->dtype == BE_BF16};
}

static inline Values values_from(Values all, size_t first) {
    return (Values){(const char *)all.values + first * (all.is_bf16 ? 2 : 4), all.is_bf16};
}

static inline float value_at(Values values, size_t i) {
    return values.is_bf16 ? be_bf16_value(((const uint16_t *)values.values)[i])
                          : ((const float *)values.values)[i];
}

/* Writes a row's probabilities, and returns the log of their normaliser. */
static inline float softmax(const float *logits, size_t classes, float *probabilities) {
    float most = logits[0], sum = 0;
    for (size_t j = 1; j < classes; j++)
        most = logits[j] > most ? logits[j] : most;
    for (size_t j = 0; j < classes; j++)
        sum += probabilities[j] = expf(logits[j] - most);
    for (size_t j = 0; j < classes; j++)
        probabilities[j] /= sum;
    return most + logf(sum);
}

/* Returns a row's share of the mean cross-entropy, and writes its derivative by each logit. */
static inline float cross_entropy(const float *logits, size_t classes, int32_t label, size_t batch,
                                  float *delta) {
    float loss = softmax(logits, classes, delta) - logits[label];
    delta[label] -= 1;
    for (size_t j = 0; j < classes; j++)
        delta[j] /= (float)batch;
    return loss / (float)batch;
}

/* The same for the mean squared error of one linear output. */
static inline float squared_error(float output, float target, size_t batch, float *delta) {
    float miss = output - target;
    *delta = 2 * miss / (float)batch;
    return miss * miss / (float)batch;
}

/* Takes a row's last layer. Forward writes the row's result. Train writes the loss's derivative by
 * each output, and returns the row's share of the mean loss. */
static inline float finish_row(const BeCall *call, size_t row, const float *outputs, float *delta) {
    const MlpShape *shape = call->problem->shape;
    size_t width = shape->layers[shape->layer_count - 1].outputs, batch = call->problem->items;
    const void *labels = call->buffers[MLP_LABELS];
    if (shape->train && shape->regression)
        return squared_error(*outputs, ((const float *)labels)[row], batch, delta);
    if (shape->train)
        return cross_entropy(outputs, width, ((const int32_t *)labels)[row], batch, delta);
    float *result = (float *)call->buffers[MLP_OUTPUT] + row * width;
    if (shape->regression)
        *result = *outputs;
    else
        softmax(outputs, width, result);
    return 0;
}

#endif
