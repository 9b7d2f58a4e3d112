/* The network as the textbook has it, one row at a time. Each thread sums its rows' gradients
 * apart, and the sums are added at the end. */
#include "network.h"

#include <omp.h>
#include <string.h>

/* `units` receives every layer's outputs; the last layer's have no ReLU. */
static void forward(const MlpShape *shape, Values parameters, Values row, float *units) {
    Values in = row;
    for (size_t l = 0; l < shape->layer_count; l++) {
        MlpLayer layer = shape->layers[l];
        float *out = units + layer.units_before;
        for (size_t j = 0; j < layer.outputs; j++)
            out[j] = value_at(parameters, layer.biases + j);
        for (size_t i = 0; i < layer.inputs; i++) {
            float input = value_at(in, i);
            for (size_t j = 0; j < layer.outputs; j++)
                out[j] += input * value_at(parameters, layer.weights + i * layer.outputs + j);
        }
        for (size_t j = 0; j < layer.outputs && l + 1 < shape->layer_count; j++)
            out[j] = out[j] > 0 ? out[j] : 0;
        in = (Values){out, false};
    }
}

/* `deltas` is laid out as `units`, and comes with the last layer's filled in. */
static void backward(const MlpShape *shape, Values parameters, Values row, const float *units,
                     float *deltas, float *gradient) {
    for (size_t l = shape->layer_count; l-- > 0;) {
        MlpLayer layer = shape->layers[l];
        Values in = l == 0 ? row : (Values){units + layer.units_before - layer.inputs, false};
        const float *delta = deltas + layer.units_before;
        for (size_t j = 0; j < layer.outputs; j++)
            gradient[layer.biases + j] += delta[j];
        for (size_t i = 0; i < layer.inputs; i++) {
            float input = value_at(in, i);
            for (size_t j = 0; j < layer.outputs; j++)
                gradient[layer.weights + i * layer.outputs + j] += input * delta[j];
        }
        for (size_t i = 0; i < layer.inputs && l > 0; i++) {
            float sum = 0;
            for (size_t j = 0; j < layer.outputs && value_at(in, i) > 0; j++)
                sum += value_at(parameters, layer.weights + i * layer.outputs + j) * delta[j];
            deltas[layer.units_before - layer.inputs + i] = sum;
        }
    }
}

/* A thread's units, deltas and gradient, in whole cache lines. */
static size_t thread_floats(const MlpShape *shape) {
    return round_up(shape->train ? 2 * shape->units + shape->parameters + 1 : shape->units, 16);
}

static void pass_row(const BeCall *call, size_t i, float *units) {
    const MlpShape *shape = call->problem->shape;
    Values parameters = values_of(call, MLP_PARAMETERS);
    Values row = values_from(values_of(call, MLP_INPUTS), i * shape->layers[0].inputs);
    MlpLayer last = shape->layers[shape->layer_count - 1];
    forward(shape, parameters, row, units);
    if (!shape->train) {
        finish_row(call, i, units + last.units_before, NULL);
        return;
    }
    float *deltas = units + shape->units, *gradient = deltas + shape->units;
    gradient[shape->parameters] +=
        finish_row(call, i, units + last.units_before, deltas + last.units_before);
    backward(shape, parameters, row, units, deltas, gradient);
}

const char *mlp_open_plain(BeCall *call) {
    call->scratch_bytes =
        (size_t)call->threads * thread_floats(call->problem->shape) * sizeof(float);
    return NULL;
}

const char *mlp_run_plain(const BeCall *call) {
    const MlpShape *shape = call->problem->shape;
    size_t floats = thread_floats(shape), sums = shape->train ? shape->parameters + 1 : 0;
    float *scratch = call->scratch, *total = call->buffers[MLP_OUTPUT];
#pragma omp parallel num_threads(call->threads)
    {
        float *units = scratch + (size_t)omp_get_thread_num() * floats;
        size_t team = team_size();
        memset(units, 0, floats * sizeof *units);
#pragma omp for
        for (size_t i = call->first; i < call->first + call->count; i++)
            pass_row(call, i, units);
#pragma omp for
        for (size_t i = 0; i < sums; i++) {
            float sum = call->first == 0 ? 0 : total[i];
            for (size_t thread = 0; thread < team; thread++)
                sum += scratch[thread * floats + 2 * shape->units + i];
            total[i] = sum;
        }
    }
    return NULL;
}
