// The network in bf16, a step at a time. A product leaves its sums in f32, and the step after it
// also writes them in bf16, for the products to come.
#include "mlp.cuh"

namespace {

constexpr int THREADS = 256;

// Each layer starts on a 16-byte packet, as the quickest products need.
size_t padded_rows(size_t rows) {
    return divide_up(rows, Packet<Bf16>::SIZE) * Packet<Bf16>::SIZE;
}

// A thread takes two neighbours. Every layer's storage has room for a whole number of pairs.
__global__ void activate(const float2 *sums, const Bf16 *biases, __nv_bfloat162 *units,
                         size_t count, unsigned width) {
    size_t pair = size_t{blockIdx.x} * THREADS + threadIdx.x;
    if (2 * pair >= count)
        return;
    unsigned column = 2 * pair % width, next = column + 1 < width ? column + 1 : 0;
    float2 sum = sums[pair];
    units[pair] = __floats2bfloat162_rn(fmaxf(sum.x + widened(biases[column]), 0),
                                        fmaxf(sum.y + widened(biases[next]), 0));
}

__global__ void add_last_bias(float *sums, const Bf16 *biases, size_t count, unsigned width) {
    size_t i = size_t{blockIdx.x} * THREADS + threadIdx.x;
    if (i < count)
        sums[i] += widened(biases[i % width]);
}

// The last layer has no `units`, since it has no ReLU. The biases' gradient sums the f32 deltas.
__global__ void gate(float2 *deltas, const __nv_bfloat162 *units, __nv_bfloat162 *rounded,
                     size_t count) {
    size_t pair = size_t{blockIdx.x} * THREADS + threadIdx.x;
    if (2 * pair >= count)
        return;
    float2 delta = deltas[pair];
    if (units) {
        __nv_bfloat162 unit = units[pair];
        delta = {widened(unit.x) > 0 ? delta.x : 0, widened(unit.y) > 0 ? delta.y : 0};
        deltas[pair] = delta;
    }
    rounded[pair] = __floats2bfloat162_rn(delta.x, delta.y);
}

struct NarrowPass {
    const BeCall *call;
    Multiply<Bf16> *multiply;
    Pass pass;
    const Bf16 *inputs, *parameters;
    Bf16 *units, *deltas;

    size_t start_of(size_t l) const {
        return pass.shape.layers[l].units_before * padded_rows(pass.rows);
    }
    const Bf16 *inputs_of(size_t l) const {
        return l == 0 ? inputs : units + start_of(l - 1);
    }
    const char *product(const Dense &p, const Bf16 *a, const Bf16 *b) const {
        return multiply(call,
                        {a, b, p.c, p.m, p.n, p.k, p.a_transposed, p.b_transposed, p.accumulate});
    }
};

__nv_bfloat162 *as_pairs(Bf16 *values) {
    return reinterpret_cast<__nv_bfloat162 *>(values);
}

const char *forward(const NarrowPass &narrow, size_t l) {
    const Pass &pass = narrow.pass;
    const MlpLayer &layer = pass.shape.layers[l];
    const Bf16 *biases = narrow.parameters + layer.biases;
    size_t count = pass.rows * layer.outputs;
    auto width = static_cast<unsigned>(layer.outputs);
    if (const char *failure = narrow.product(forward_product(pass, l), narrow.inputs_of(l),
                                             narrow.parameters + layer.weights))
        return failure;
    if (l == pass.last())
        add_last_bias<<<blocks_for(count, THREADS), THREADS, 0, stream_of(narrow.call)>>>(
            pass.units_of(l), biases, count, width);
    else
        activate<<<blocks_for(count, 2 * THREADS), THREADS, 0, stream_of(narrow.call)>>>(
            reinterpret_cast<float2 *>(pass.units_of(l)), biases,
            as_pairs(narrow.units + narrow.start_of(l)), count, width);
    return nullptr;
}

// Takes layer l's deltas as their product left them. Gives its gradient, and the deltas below.
const char *backward(const NarrowPass &narrow, size_t l) {
    const Pass &pass = narrow.pass;
    const MlpLayer &layer = pass.shape.layers[l];
    Bf16 *deltas = narrow.deltas + narrow.start_of(l);
    size_t count = pass.rows * layer.outputs;
    gate<<<blocks_for(count, 2 * THREADS), THREADS, 0, stream_of(narrow.call)>>>(
        reinterpret_cast<float2 *>(pass.deltas_of(l)),
        l == pass.last() ? nullptr : as_pairs(narrow.units + narrow.start_of(l)), as_pairs(deltas),
        count);
    const char *failure = narrow.product(gradient_product(pass, l), narrow.inputs_of(l), deltas);
    if (failure || l == 0)
        return failure;
    return narrow.product(backward_product(pass, l), deltas, narrow.parameters + layer.weights);
}

} // namespace

size_t narrow_scratch_bytes(const MlpShape &shape, size_t rows) {
    return (shape.train ? 2 : 1) * padded_rows(rows) * shape.units * sizeof(Bf16);
}

const char *queue_narrow_pass(const BeCall *call, Multiply<Bf16> multiply) {
    const MlpShape &shape = shape_of<MlpShape>(call);
    size_t before = call->scratch_bytes - narrow_scratch_bytes(shape, call->problem->items);
    auto *units = reinterpret_cast<Bf16 *>(static_cast<char *>(call->scratch) + before);
    NarrowPass narrow{call,
                      multiply,
                      pass_of(call),
                      buffer<Bf16>(call, MLP_INPUTS) + call->first * shape.layers[0].inputs,
                      buffer<Bf16>(call, MLP_PARAMETERS),
                      units,
                      units + padded_rows(call->count) * shape.units};
    for (size_t l = 0; l < shape.layer_count; l++)
        if (const char *failure = forward(narrow, l))
            return failure;
    finish_rows(narrow.pass, stream_of(call));
    if (!shape.train)
        return launch_failure();
    for (size_t l = shape.layer_count; l-- > 0;)
        if (const char *failure = backward(narrow, l))
            return failure;
    sum_biases_and_loss(narrow.pass, stream_of(call));
    return launch_failure();
}
