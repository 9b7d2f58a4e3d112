// Products for small batches, with the step that follows fused in. Few rows make few tiles, and a
// tile's long sum would be one chain of waits for memory. So the warps of a block share out the
// sum, which puts all its loads in flight at once, and add their parts up in shared memory.
#include "mlp.cuh"

namespace {

// A block computes ROWS x WARP results; each warp takes WARP steps of the sum at a time.
constexpr int ROWS = 8;

// Each lane holds one step's values of A for the tile's rows, and shares them through `shared`.
// b(step) is this lane's column of B.
template <typename ReadB>
__device__ void add_steps(float (&sums)[ROWS], const float (&a)[ROWS], Packet<float> *shared,
                          ReadB b) {
    float b_values[WARP];
#pragma unroll
    for (int step = 0; step < WARP; step++)
        b_values[step] = b(step);
    __syncwarp();
    for (int r = 0; r < ROWS; r++)
        shared[r / 4 * WARP + threadIdx.x].values[r % 4] = a[r];
    __syncwarp();
#pragma unroll
    for (int step = 0; step < WARP; step++) {
        for (int p = 0; p < ROWS / 4; p++) {
            Packet<float> packet = shared[p * WARP + step];
            for (int j = 0; j < 4; j++)
                sums[4 * p + j] += packet.values[j] * b_values[step];
        }
    }
}

// Computes the tile at (first_row, first_column) of a product whose operands are given by
// a(row, step) and b(step, column), and hands each result to finish(row, column, sum). Rows and
// columns beyond the edge are clamped to it and dropped.
template <typename ReadA, typename ReadB, typename Finish>
__device__ void multiply_tile(uint3 extent, unsigned first_row, unsigned first_column, ReadA a,
                              ReadB b, Finish finish) {
    extern __shared__ Packet<float> shared[]; // ROWS x WARP floats for each warp
    const unsigned m = extent.x, n = extent.y, k = extent.z, lane = threadIdx.x;
    unsigned column = first_column + lane, safe_column = min(column, n - 1);
    Packet<float> *mine = shared + threadIdx.y * (ROWS * WARP / 4);
    float sums[ROWS] = {};
    for (unsigned first = threadIdx.y * WARP; first < k; first += blockDim.y * WARP) {
        float a_values[ROWS];
        for (int r = 0; r < ROWS; r++)
            a_values[r] = first + lane < k ? a(min(first_row + r, m - 1), first + lane) : 0;
        add_steps(sums, a_values, mine,
                  [&](int step) { return b(min(first + step, k - 1), safe_column); });
    }
    __syncwarp();
    for (int r = 0; r < ROWS; r++)
        reinterpret_cast<float *>(mine)[r * WARP + lane] = sums[r];
    __syncthreads();
    for (unsigned r = threadIdx.y; r < ROWS; r += blockDim.y) {
        float sum = 0;
        for (unsigned warp = 0; warp < blockDim.y; warp++)
            sum += reinterpret_cast<float *>(shared)[(warp * ROWS + r) * WARP + lane];
        if (first_row + r < m && column < n)
            finish(first_row + r, column, sum);
    }
}

constexpr int MAX_WARPS = 32;

__device__ uint3 extent_of(const Dense &p) {
    return {static_cast<unsigned>(p.m), static_cast<unsigned>(p.n), static_cast<unsigned>(p.k)};
}

__global__ void __launch_bounds__(MAX_WARPS *WARP)
    forward_kernel(Dense p, const float *biases, float floor) {
    uint3 e = extent_of(p);
    multiply_tile(
        e, blockIdx.y * ROWS, blockIdx.x * WARP,
        [&](unsigned row, unsigned step) { return __ldg(p.a + (row * e.z + step)); },
        [&](unsigned step, unsigned column) { return __ldg(p.b + (step * e.y + column)); },
        [&](unsigned row, unsigned column, float sum) {
            p.c[row * e.y + column] = fmaxf(sum + biases[column], floor);
        });
}

// Computes the transposed product, weights x deltas, so that the weights are read along their rows.
__global__ void __launch_bounds__(MAX_WARPS *WARP) backward_kernel(Dense p, const float *units) {
    uint3 e = extent_of(p);
    multiply_tile(
        {e.y, e.x, e.z}, blockIdx.x * ROWS, blockIdx.y * WARP,
        [&](unsigned unit, unsigned step) { return __ldg(p.b + (unit * e.z + step)); },
        [&](unsigned step, unsigned row) { return __ldg(p.a + (row * e.z + step)); },
        [&](unsigned unit, unsigned row, float sum) {
            p.c[row * e.y + unit] = units[row * e.y + unit] > 0 ? sum : 0;
        });
}

// A layer's biases follow its weights, as the weights of one more input that is always 1.
__host__ __device__ unsigned gradient_tiles(const MlpLayer &layer) {
    return static_cast<unsigned>(divide_up(layer.inputs + 1, ROWS) *
                                 divide_up(layer.outputs, WARP));
}

__device__ void sum_losses(const Pass &pass) {
    float sum = 0, *loss = pass.output + pass.shape.parameters;
    for (size_t row = threadIdx.x; row < pass.rows; row += WARP)
        sum += pass.losses[row];
    sum = warp_sum(sum);
    if (threadIdx.x == 0)
        *loss = pass.accumulate ? *loss + sum : sum;
}

// Every layer's gradient in one launch. One block more sums the loss.
__global__ void __launch_bounds__(MAX_WARPS *WARP) gradients_kernel(Pass pass) {
    unsigned tile = blockIdx.x, l = 0;
    for (; l <= pass.last() && tile >= gradient_tiles(pass.shape.layers[l]); l++)
        tile -= gradient_tiles(pass.shape.layers[l]);
    if (l > pass.last()) {
        if (threadIdx.y == 0)
            sum_losses(pass);
        return;
    }
    auto inputs = static_cast<unsigned>(pass.shape.layers[l].inputs);
    auto outputs = static_cast<unsigned>(pass.shape.layers[l].outputs);
    auto across = static_cast<unsigned>(divide_up(outputs, WARP));
    const float *in = pass.inputs_of(l), *deltas = pass.deltas_of(l);
    float *gradient = pass.output + pass.shape.layers[l].weights;
    bool accumulate = pass.accumulate;
    multiply_tile(
        {inputs + 1, outputs, static_cast<unsigned>(pass.rows)}, tile / across * ROWS,
        tile % across * WARP,
        [&](unsigned i, unsigned row) { return i < inputs ? __ldg(in + (row * inputs + i)) : 1; },
        [&](unsigned row, unsigned j) { return __ldg(deltas + (row * outputs + j)); },
        [&](unsigned i, unsigned j, float sum) {
            float &total = gradient[i * outputs + j];
            total = accumulate ? total + sum : sum;
        });
}

template <typename... Arguments>
void launch(void (*kernel)(Arguments...), dim3 grid, size_t steps, cudaStream_t stream,
            Arguments... arguments) {
    unsigned warps = std::min<unsigned>(MAX_WARPS, blocks_for(steps, WARP));
    kernel<<<grid, dim3(WARP, warps), size_t{warps} * ROWS * WARP * sizeof(float), stream>>>(
        arguments...);
}

} // namespace

void fused_forward(const Pass &pass, size_t l, cudaStream_t stream) {
    Dense p = forward_product(pass, l);
    launch(forward_kernel, dim3(blocks_for(p.n, WARP), blocks_for(p.m, ROWS)), p.k, stream, p,
           pass.biases_of(l), l < pass.last() ? 0 : -INFINITY);
}

void fused_backward(const Pass &pass, size_t l, cudaStream_t stream) {
    Dense p = backward_product(pass, l);
    launch(backward_kernel, dim3(blocks_for(p.n, ROWS), blocks_for(p.m, WARP)), p.k, stream, p,
           pass.inputs_of(l));
}

void fused_gradients(const Pass &pass, cudaStream_t stream) {
    unsigned tiles = 1;
    for (size_t l = 0; l <= pass.last(); l++)
        tiles += gradient_tiles(pass.shape.layers[l]);
    launch(gradients_kernel, dim3(tiles), pass.rows, stream, pass);
}
