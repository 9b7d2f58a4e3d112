// The top of the network in one kernel: the last layer, any softmax, the loss, and the deltas of
// the last two layers. With few classes these are poor products for cuBLAS, and five launches.
// A warp takes a row, and its lanes share out the row's inputs.
#include "mlp.cuh"

namespace {

constexpr int THREADS = 128, WARPS = THREADS / WARP, MAX_CLASSES = 16, MAX_INPUTS = 640;

struct Head {
    float *below;            // [rows x inputs]: the units of the layer below
    const float *bias_below; // if its bias and ReLU are still to be applied
    const float *weights, *biases;
    const int32_t *labels; // only in training
    float *output;         // [rows x classes]: results, or in training deltas
    float *deltas_below, *losses;
    size_t rows;
    unsigned inputs, classes;
    float row_weight;
    const float *targets; // in place of the labels, in a regression
};

__device__ float warp_max(float value) {
    for (int distance = WARP / 2; distance > 1; distance /= 2)
        value = fmaxf(value, __shfl_xor_sync(WHOLE_WARP, value, distance));
    return value;
}

// PACKETS packets hold an input's weights for all classes; the array is [PACKETS x inputs].
template <int PACKETS>
__device__ float logit_of(const Head &head, const Packet<float> *weights, size_t row,
                          unsigned lane) {
    float sums[MAX_CLASSES] = {};
#pragma unroll 4
    for (unsigned i = lane; i < head.inputs; i += WARP) {
        float unit = head.below[row * head.inputs + i];
        if (head.bias_below)
            unit = fmaxf(unit + head.bias_below[i], 0);
        for (int p = 0; p < PACKETS; p++) {
            Packet<float> packet = weights[p * head.inputs + i];
            for (int j = 0; j < 4; j++)
                sums[4 * p + j] += unit * packet.values[j];
        }
    }
    return warp_sums(sums, lane); // that of class lane / 2
}

template <int PACKETS>
__device__ void pass_back(const Head &head, const Packet<float> *weights, size_t row, unsigned lane,
                          float my_delta) {
    float deltas[4 * PACKETS];
    for (int j = 0; j < 4 * PACKETS; j++)
        deltas[j] = __shfl_sync(WHOLE_WARP, my_delta, 2 * j);
    for (unsigned i = lane; i < head.inputs; i += WARP) {
        float sum = 0, &unit = head.below[row * head.inputs + i];
        for (int p = 0; p < PACKETS; p++) {
            Packet<float> packet = weights[p * head.inputs + i];
            for (int j = 0; j < 4; j++)
                sum += deltas[4 * p + j] * packet.values[j];
        }
        if (head.bias_below)
            unit = fmaxf(unit + head.bias_below[i], 0);
        head.deltas_below[row * head.inputs + i] = unit > 0 ? sum : 0;
    }
}

// The one output is that of class 0, so lanes 0 and 1 hold it.
__device__ void finish_regression(const Head &head, const Packet<float> *weights, size_t row,
                                  unsigned lane, float output) {
    float result = output;
    if (head.targets) {
        float miss = lane < 2 ? output - head.targets[row] : 0;
        result = 2 * miss * head.row_weight;
        if (lane == 0)
            head.losses[row] = miss * miss * head.row_weight;
        pass_back<1>(head, weights, row, lane, result);
    }
    if (lane == 0)
        head.output[row] = result;
}

template <int PACKETS, bool REGRESSION = false>
__global__ void __launch_bounds__(THREADS) head_kernel(Head head) {
    extern __shared__ Packet<float> weights[];
    for (unsigned i = threadIdx.x; i < head.inputs; i += THREADS)
        for (unsigned j = 0; j < 4 * PACKETS; j++)
            weights[j / 4 * head.inputs + i].values[j % 4] =
                j < head.classes ? head.weights[i * head.classes + j] : 0;
    unsigned lane = threadIdx.x % WARP, mine = lane / 2;
    bool real = mine < head.classes, writes = real && lane % 2 == 0;
    float bias = real ? head.biases[mine] : -INFINITY;
    __syncthreads();
    for (size_t row = blockIdx.x * WARPS + threadIdx.x / WARP; row < head.rows;
         row += size_t{gridDim.x} * WARPS) {
        float logit = logit_of<PACKETS>(head, weights, row, lane) + bias;
        if (REGRESSION) {
            finish_regression(head, weights, row, lane, logit);
            continue;
        }
        float most = warp_max(logit), power = expf(logit - most), sum = warp_sum(power) / 2;
        float result = power / sum;
        if (head.labels) {
            bool labelled = static_cast<int>(mine) == head.labels[row];
            result = (result - (labelled ? 1.0F : 0.0F)) * head.row_weight;
            if (labelled && writes)
                head.losses[row] = (most + logf(sum) - logit) * head.row_weight;
            pass_back<PACKETS>(head, weights, row, lane, result);
        }
        if (writes)
            head.output[row * head.classes + mine] = result;
    }
}

} // namespace

bool head_fits(const MlpShape &shape) {
    const MlpLayer &last = shape.layers[shape.layer_count - 1];
    return shape.layer_count > 1 && last.outputs <= MAX_CLASSES && last.inputs <= MAX_INPUTS;
}

void fused_head(const BeCall *call, const Pass &pass, bool add_bias_below) {
    size_t l = pass.last();
    const MlpLayer &layer = pass.shape.layers[l];
    bool train = pass.shape.train;
    Head head{pass.units_of(l - 1),
              add_bias_below ? pass.biases_of(l - 1) : nullptr,
              pass.weights_of(l),
              pass.biases_of(l),
              pass.labels,
              train ? pass.deltas_of(l) : pass.output,
              train ? pass.deltas_of(l - 1) : nullptr,
              pass.losses,
              pass.rows,
              static_cast<unsigned>(layer.inputs),
              static_cast<unsigned>(layer.outputs),
              pass.row_weight,
              pass.targets};
    void (*const kernels[])(Head) = {head_kernel<1>, head_kernel<2>, head_kernel<3>,
                                     head_kernel<4>};
    size_t packets = divide_up(layer.outputs, 4);
    unsigned blocks = std::min(blocks_for(pass.rows, WARPS), 12U * gpu_of(call).multiprocessors);
    size_t bytes = packets * layer.inputs * sizeof(Packet<float>);
    auto kernel = pass.shape.regression ? head_kernel<1, true> : kernels[packets - 1];
    kernel<<<blocks, THREADS, bytes, stream_of(call)>>>(head);
}
