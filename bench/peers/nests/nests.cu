// Competent first ports of nests.c: a warp or a thread for each result, and no tiling or library.
// It prints each one's name and the median seconds of a launch and a wait, with its data in place.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

constexpr int rows = 4096, classes = 2048, edge = 1024, warp = 32, block = 128;

template <typename Combine>
__device__ float across_warp(float value, Combine combine) {
    for (int distance = warp / 2; distance > 0; distance /= 2)
        value = combine(value, __shfl_xor_sync(~0U, value, distance));
    return value;
}

__device__ float warp_sum(float value) {
    return across_warp(value, [](float a, float b) { return a + b; });
}

__device__ size_t warp_number() {
    return (size_t{blockIdx.x} * blockDim.x + threadIdx.x) / warp;
}

__global__ void matvec(int n, const float *matrix, const float *x, float *y) {
    size_t row = warp_number();
    float sum = 0;
    for (int column = threadIdx.x % warp; column < n; column += warp)
        sum += matrix[row * n + column] * x[column];
    y[row] = warp_sum(sum);
}

__global__ void pairs(int n, const float *x, const float *y, const float *z, float *potential) {
    size_t body = warp_number();
    float sum = 0;
    for (int other = threadIdx.x % warp; other < n; other += warp) {
        float dx = x[body] - x[other], dy = y[body] - y[other], dz = z[body] - z[other];
        sum += 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01F);
    }
    potential[body] = warp_sum(sum);
}

__global__ void softmax(const float *scores, float *shares) {
    const float *in = scores + warp_number() * classes;
    float *out = shares + warp_number() * classes, largest = in[0], sum = 0;
    for (int k = threadIdx.x % warp; k < classes; k += warp)
        largest = fmaxf(largest, in[k]);
    largest = across_warp(largest, [](float a, float b) { return fmaxf(a, b); });
    for (int k = threadIdx.x % warp; k < classes; k += warp)
        sum += out[k] = expf(in[k] - largest);
    sum = warp_sum(sum);
    for (int k = threadIdx.x % warp; k < classes; k += warp)
        out[k] /= sum;
}

__global__ void product(int n, const float *a, const float *b, float *c) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * warp + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

__global__ void transpose(int n, const float *from, float *to) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * warp + threadIdx.x;
    to[row * n + column] = from[column * n + row];
}

__global__ void tiny() {}

template <typename Launch>
static bool print_time(const char *name, Launch launch) {
    std::vector<double> seconds(101);
    for (double &taken : seconds) {
        auto start = std::chrono::steady_clock::now();
        launch();
        if (cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess)
            return false;
        taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    std::sort(seconds.begin(), seconds.end());
    return std::printf("%s %.9f\n", name, seconds[seconds.size() / 2]) > 0;
}

int main() {
    std::vector<float> values(size_t{rows} * rows);
    for (size_t i = 0; i < values.size(); i++)
        values[i] = 0.5F + float(i * 7919 % 1009) / 1009;
    size_t count = values.size(), bytes = count * sizeof(float);
    float *in = nullptr;
    if (cudaMalloc(&in, 2 * bytes) != cudaSuccess ||
        cudaMemcpy(in, values.data(), bytes, cudaMemcpyHostToDevice) != cudaSuccess)
        return 1;
    float *out = in + count;
    const int blocks = rows * warp / block;
    const dim3 tile(warp, 8);
    bool done =
        print_time("matvec", [&] { matvec<<<blocks, block>>>(rows, in, in + rows, out); }) &&
        print_time("pairs",
                   [&] { pairs<<<blocks, block>>>(rows, in, in + rows, in + count / 2, out); }) &&
        print_time("softmax", [&] { softmax<<<blocks, block>>>(in, out); }) &&
        print_time("transpose",
                   [&] { transpose<<<dim3(rows / warp, rows / 8), tile>>>(rows, in, out); }) &&
        print_time("product",
                   [&] {
                       product<<<dim3(edge / warp, edge / 8), tile>>>(edge, in, in + count / 2,
                                                                      out);
                   }) &&
        print_time("tiny", [&] { tiny<<<1, warp>>>(); });
    return done ? 0 : 1;
}
