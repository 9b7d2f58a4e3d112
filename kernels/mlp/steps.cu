// The small kernels between a network's products. Each makes one pass over its data.
#include "mlp.cuh"

namespace {

constexpr int THREADS = 256;

// GROUP is four floats where the rows are whole packets, and otherwise one.
template <int GROUP>
struct alignas(GROUP * sizeof(float)) Floats {
    float values[GROUP];
};

template <int GROUP>
__global__ void bias_kernel(float *units, const float *biases, size_t count, unsigned width,
                            float floor) {
    size_t first = (size_t{blockIdx.x} * THREADS + threadIdx.x) * GROUP;
    if (first >= count)
        return;
    auto *place = reinterpret_cast<Floats<GROUP> *>(units + first);
    Floats<GROUP> group = *place;
    size_t column = first % width;
    for (int i = 0; i < GROUP; i++)
        group.values[i] = fmaxf(group.values[i] + biases[column + i], floor);
    *place = group;
}

// Each layer's storage is padded to whole packets.
__global__ void gate_kernel(Packet<float> *deltas, const Packet<float> *units, size_t packets) {
    size_t i = size_t{blockIdx.x} * THREADS + threadIdx.x;
    if (i >= packets)
        return;
    Packet<float> delta = deltas[i], unit = units[i];
    for (int j = 0; j < Packet<float>::SIZE; j++)
        delta.values[j] = unit.values[j] > 0 ? delta.values[j] : 0;
    deltas[i] = delta;
}

__global__ void softmax_kernel(Pass pass) {
    size_t row = size_t{blockIdx.x} * THREADS + threadIdx.x;
    if (row >= pass.rows)
        return;
    size_t classes = pass.shape.layers[pass.last()].outputs;
    const float *logits = pass.units_of(pass.last()) + row * classes;
    float most = logits[0], sum = 0;
    for (size_t j = 1; j < classes; j++)
        most = fmaxf(most, logits[j]);
    for (size_t j = 0; j < classes; j++)
        sum += expf(logits[j] - most);
    if (!pass.shape.train) {
        for (size_t j = 0; j < classes; j++)
            pass.output[row * classes + j] = expf(logits[j] - most) / sum;
        return;
    }
    size_t label = pass.labels[row];
    float *deltas = pass.deltas_of(pass.last()) + row * classes;
    for (size_t j = 0; j < classes; j++)
        deltas[j] = (expf(logits[j] - most) / sum - (j == label ? 1.0F : 0.0F)) * pass.row_weight;
    pass.losses[row] = (most + logf(sum) - logits[label]) * pass.row_weight;
}

__global__ void regression_kernel(Pass pass) {
    size_t row = size_t{blockIdx.x} * THREADS + threadIdx.x;
    if (row >= pass.rows)
        return;
    float output = pass.units_of(pass.last())[row];
    if (!pass.shape.train) {
        pass.output[row] = output;
        return;
    }
    float miss = output - pass.targets[row];
    pass.deltas_of(pass.last())[row] = 2 * miss * pass.row_weight;
    pass.losses[row] = miss * miss * pass.row_weight;
}

// Column `unit` of all the layers' deltas side by side, with the losses as one more column.
struct Column {
    const float *values;
    size_t stride;
    float *sum;
};

__device__ Column column_of(const Pass &pass, size_t unit) {
    for (size_t l = 0; l <= pass.last(); l++) {
        const MlpLayer &layer = pass.shape.layers[l];
        size_t j = unit - layer.units_before;
        if (j < layer.outputs)
            return {pass.deltas_of(l) + j, layer.outputs, pass.output + layer.biases + j};
    }
    return {pass.losses, 1, pass.output + pass.shape.parameters};
}

// A block is WARP columns wide and SUM_ROWS deep. Its top row of threads gets the sums.
constexpr int SUM_ROWS = 16;

__device__ float sum_down(const float *values, size_t stride, size_t first, size_t count,
                          size_t step) {
    __shared__ float sums[SUM_ROWS][WARP];
    float sum = 0;
#pragma unroll 8
    for (size_t row = first; row < count; row += step)
        sum += values[row * stride];
    sums[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();
    for (int y = 1; y < SUM_ROWS && threadIdx.y == 0; y++)
        sum += sums[y][threadIdx.x];
    return sum;
}

__global__ void sum_parts_kernel(Pass pass) {
    size_t unit = size_t{blockIdx.x} * WARP + threadIdx.x, columns = pass.shape.units + 1;
    Column column = column_of(pass, unit);
    float sum = sum_down(column.values, column.stride, blockIdx.y * SUM_ROWS + threadIdx.y,
                         unit < columns ? pass.rows : 0, size_t{gridDim.y} * SUM_ROWS);
    if (threadIdx.y == 0 && unit < columns)
        pass.partial_sums[blockIdx.y * columns + unit] = sum;
}

__global__ void sum_totals_kernel(Pass pass, unsigned parts) {
    size_t unit = size_t{blockIdx.x} * WARP + threadIdx.x, columns = pass.shape.units + 1;
    float sum = sum_down(pass.partial_sums + unit, columns, threadIdx.y, unit < columns ? parts : 0,
                         SUM_ROWS);
    if (threadIdx.y == 0 && unit < columns) {
        float *total = column_of(pass, unit).sum;
        *total = pass.accumulate ? *total + sum : sum;
    }
}

} // namespace

void add_bias(const Pass &pass, size_t l, cudaStream_t stream) {
    auto width = static_cast<unsigned>(pass.shape.layers[l].outputs);
    size_t count = pass.rows * width, group = width % 4 == 0 ? 4 : 1;
    auto kernel = group == 4 ? bias_kernel<4> : bias_kernel<1>;
    kernel<<<blocks_for(count, THREADS * group), THREADS, 0, stream>>>(
        pass.units_of(l), pass.biases_of(l), count, width, l < pass.last() ? 0 : -INFINITY);
}

void finish_rows(const Pass &pass, cudaStream_t stream) {
    auto kernel = pass.shape.regression ? regression_kernel : softmax_kernel;
    kernel<<<blocks_for(pass.rows, THREADS), THREADS, 0, stream>>>(pass);
}

void gate_deltas(const Pass &pass, size_t l, cudaStream_t stream) {
    size_t packets = divide_up(pass.rows * pass.shape.layers[l].outputs, Packet<float>::SIZE);
    gate_kernel<<<blocks_for(packets, THREADS), THREADS, 0, stream>>>(
        reinterpret_cast<Packet<float> *>(pass.deltas_of(l)),
        reinterpret_cast<Packet<float> *>(pass.units_of(l)), packets);
}

void sum_biases_and_loss(const Pass &pass, cudaStream_t stream) {
    unsigned across = blocks_for(pass.shape.units + 1, WARP);
    unsigned parts = std::min<unsigned>(SUM_PARTS, blocks_for(pass.rows, size_t{8} * SUM_ROWS));
    sum_parts_kernel<<<dim3(across, parts), dim3(WARP, SUM_ROWS), 0, stream>>>(pass);
    sum_totals_kernel<<<across, dim3(WARP, SUM_ROWS), 0, stream>>>(pass, parts);
}
