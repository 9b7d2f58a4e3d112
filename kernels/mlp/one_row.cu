// A single row's forward pass in one launch. Blocks share out each layer's units, and wait for the
// layer below with their weights already loaded. The launch is cooperative, which promises that all
// blocks run at once, so nobody waits for a block that has not started.
//
// There is no barrier between layers. A unit travels in one word with the number of its call, so
// whoever reads that number has the unit too.
#include "mlp.cuh"

namespace {

constexpr int THREADS = 512, WARPS = THREADS / WARP;
// How much of a layer's weights a block takes at once.
constexpr int HIDDEN_COLUMNS = 8, HIDDEN_INPUTS = 1024, LAST_COLUMNS = 16, LAST_INPUTS = 128;

using Stamped = volatile unsigned long long;

// A layer's scratch holds at least four rows of floats, so one row of 64-bit words fits.
__device__ Stamped *stamped_units(const Pass &pass, size_t l) {
    return reinterpret_cast<Stamped *>(pass.units_of(l));
}

__device__ float await_input(const Pass &pass, size_t l, unsigned i, unsigned stamp) {
    if (l == 0)
        return pass.inputs[i];
    unsigned long long word = stamped_units(pass, l - 1)[i];
    while (word >> 32 != stamp)
        word = stamped_units(pass, l - 1)[i];
    return __uint_as_float(static_cast<unsigned>(word));
}

// Over the lanes that have the same column.
template <int COLUMNS>
__device__ float column_sum(float value) {
    for (int distance = WARP / 2; distance >= COLUMNS; distance /= 2)
        value += __shfl_xor_sync(WHOLE_WARP, value, distance);
    return value;
}

// Lane j of the first warp gets unit `first + j % COLUMNS`, before any ReLU. Past the layer's end
// that is its last unit.
template <int COLUMNS, int AT_ONCE>
__device__ float weighted_sum(const Pass &pass, size_t l, unsigned first, unsigned stamp) {
    constexpr int STRIDE = THREADS / COLUMNS, EACH = AT_ONCE / STRIDE;
    __shared__ float values[AT_ONCE], of_warps[WARPS * COLUMNS];
    auto inputs = static_cast<unsigned>(pass.shape.layers[l].inputs);
    auto outputs = static_cast<unsigned>(pass.shape.layers[l].outputs);
    unsigned column = min(first + threadIdx.x % COLUMNS, outputs - 1), own = threadIdx.x / COLUMNS;
    const float *of_column = pass.weights_of(l) + column;
    float sum = 0, bias = __ldg(pass.biases_of(l) + column);
    for (unsigned done = 0; done < inputs; done += AT_ONCE) {
        float weights[EACH];
#pragma unroll
        for (int j = 0; j < EACH; j++) {
            unsigned i = done + own + j * STRIDE;
            weights[j] = i < inputs ? __ldg(of_column + i * outputs) : 0;
        }
        __syncthreads();
#pragma unroll
        for (unsigned i = threadIdx.x; i < AT_ONCE; i += THREADS)
            values[i] = done + i < inputs ? await_input(pass, l, done + i, stamp) : 0;
        __syncthreads();
#pragma unroll
        for (int j = 0; j < EACH; j++)
            sum += weights[j] * values[own + j * STRIDE];
    }
    sum = column_sum<COLUMNS>(sum);
    if (threadIdx.x % WARP < COLUMNS)
        of_warps[threadIdx.x / WARP * COLUMNS + threadIdx.x % WARP] = sum;
    __syncthreads();
    sum = 0;
    for (int j = 0; j < WARPS * COLUMNS / WARP && threadIdx.x < WARP; j++)
        sum += of_warps[j * WARP + threadIdx.x];
    return column_sum<COLUMNS>(sum) + bias;
}

__device__ void deliver(const Pass &pass, float logit) {
    bool real = threadIdx.x < pass.shape.layers[pass.last()].outputs;
    float most = logit;
    for (int distance = LAST_COLUMNS / 2; distance > 0; distance /= 2)
        most = fmaxf(most, __shfl_xor_sync(WHOLE_WARP, most, distance));
    float power = real ? expf(logit - most) : 0, sum = warp_sum(power);
    if (real)
        pass.output[threadIdx.x] = pass.shape.regression ? logit : power / sum;
}

// Groups of units are dealt to the blocks in turn, across the layers.
__global__ void __launch_bounds__(THREADS) forward_kernel(Pass pass, unsigned stamp) {
    unsigned group = blockIdx.x;
    for (size_t l = 0; l < pass.last(); l++) {
        auto outputs = static_cast<unsigned>(pass.shape.layers[l].outputs);
        for (; group * HIDDEN_COLUMNS < outputs; group += gridDim.x) {
            float unit =
                weighted_sum<HIDDEN_COLUMNS, HIDDEN_INPUTS>(pass, l, group * HIDDEN_COLUMNS, stamp);
            unsigned column = group * HIDDEN_COLUMNS + threadIdx.x;
            if (threadIdx.x < HIDDEN_COLUMNS && column < outputs)
                stamped_units(pass, l)[column] =
                    1ULL * stamp << 32 | __float_as_uint(fmaxf(unit, 0));
        }
        group -= (outputs + HIDDEN_COLUMNS - 1) / HIDDEN_COLUMNS;
    }
    if (group > 0)
        return;
    float logit = weighted_sum<LAST_COLUMNS, LAST_INPUTS>(pass, pass.last(), 0, stamp);
    if (threadIdx.x < WARP)
        deliver(pass, logit);
}

} // namespace

bool one_row_fits(const BeCall *call) {
    const MlpShape &shape = shape_of<MlpShape>(call);
    return call->problem->items == 1 && call->problem->dtype != BE_BF16 && !shape.train &&
           shape.layers[shape.layer_count - 1].outputs <= LAST_COLUMNS;
}

bool queue_one_row(const BeCall *call, unsigned &calls) {
    Pass pass = pass_of(call);
    if (calls++ == 0) // scratch may hold anything
        cudaMemsetAsync(call->scratch, 0, call->scratch_bytes, stream_of(call));
    unsigned groups = 1;
    for (size_t l = 0; l < pass.last(); l++)
        groups += blocks_for(pass.shape.layers[l].outputs, HIDDEN_COLUMNS);
    void *arguments[] = {&pass, &calls};
    cudaLaunchCooperativeKernel(reinterpret_cast<const void *>(forward_kernel),
                                std::min<unsigned>(groups, gpu_of(call).multiprocessors), THREADS,
                                arguments, 0, stream_of(call));
    return !launch_failure();
}
