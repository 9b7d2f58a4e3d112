// The network one step at a time, as a framework runs it: a product, then a small kernel, and so
// on.
#include "mlp.cuh"

namespace {

constexpr int THREADS = 256;

template <typename T>
__global__ void multiply_elements(DenseOf<T> p) {
    size_t element = size_t{blockIdx.x} * THREADS + threadIdx.x;
    size_t row = element / p.n, column = element % p.n;
    if (row >= p.m)
        return;
    float sum = p.accumulate ? p.c[element] : 0;
    for (size_t i = 0; i < p.k; i++)
        sum += widened(p.a[p.a_transposed ? i * p.m + row : row * p.k + i]) *
               widened(p.b[p.b_transposed ? column * p.k + i : i * p.n + column]);
    p.c[element] = sum;
}

template <typename T>
const char *multiply_plainly(const BeCall *call, const DenseOf<T> &p) {
    multiply_elements<<<blocks_for(p.m * p.n, THREADS), THREADS, 0, stream_of(call)>>>(p);
    return nullptr;
}

const char *run_layered(const BeCall *call, Multiply<float> multiply) {
    Pass pass = pass_of(call);
    cudaStream_t stream = stream_of(call);
    for (size_t l = 0; l <= pass.last(); l++) {
        if (const char *failure = multiply(call, forward_product(pass, l)))
            return failure;
        add_bias(pass, l, stream);
    }
    finish_rows(pass, stream);
    if (!pass.shape.train)
        return launch_failure();
    for (size_t l = pass.last(); l > 0; l--) {
        if (const char *failure = multiply(call, backward_product(pass, l)))
            return failure;
        gate_deltas(pass, l - 1, stream);
    }
    for (size_t l = 0; l <= pass.last(); l++)
        if (const char *failure = multiply(call, gradient_product(pass, l)))
            return failure;
    sum_biases_and_loss(pass, stream);
    return launch_failure();
}

} // namespace

// cuBLAS is column-major, so the operands change places: see kernels/matmul/library.cu.
const char *multiply_with_cublas(const BeCall *call, const Dense &p) {
    int m = static_cast<int>(p.m), n = static_cast<int>(p.n), k = static_cast<int>(p.k);
    const float one = 1, kept = p.accumulate ? 1 : 0;
    return cause(CUBLAS(cublasSgemm)(cublas_for(call), p.b_transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                                     p.a_transposed ? CUBLAS_OP_T : CUBLAS_OP_N, n, m, k, &one, p.b,
                                     p.b_transposed ? k : n, p.a, p.a_transposed ? m : k, &kept,
                                     p.c, n));
}

const char *multiply_with_cublas(const BeCall *call, const DenseOf<Bf16> &p) {
    int m = static_cast<int>(p.m), n = static_cast<int>(p.n), k = static_cast<int>(p.k);
    const float one = 1, kept = p.accumulate ? 1 : 0;
    return cause(gemm_of_any_types()(cublas_for(call), p.b_transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                                     p.a_transposed ? CUBLAS_OP_T : CUBLAS_OP_N, n, m, k, &one, p.b,
                                     CUDA_R_16BF, p.b_transposed ? k : n, p.a, CUDA_R_16BF,
                                     p.a_transposed ? m : k, &kept, p.c, CUDA_R_32F, n,
                                     CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

const char *mlp_run_plain(const BeCall *call) {
    return call->problem->dtype == BE_BF16 ? queue_narrow_pass(call, multiply_plainly<Bf16>)
                                           : run_layered(call, multiply_plainly<float>);
}

const char *mlp_run_cublas(const BeCall *call) {
    return call->problem->dtype == BE_BF16 ? queue_narrow_pass(call, multiply_with_cublas)
                                           : run_layered(call, multiply_with_cublas);
}

const char *mlp_open(BeCall *call) {
    const MlpShape &shape = shape_of<MlpShape>(call);
    size_t rows = call->problem->items, floats = unit_floats(shape, rows);
    if (shape.train)
        floats = 2 * floats + rows + SUM_PARTS * (shape.units + 1);
    call->scratch_bytes = divide_up(floats, 4) * 4 * sizeof(float);
    if (call->problem->dtype == BE_BF16)
        call->scratch_bytes += narrow_scratch_bytes(shape, rows);
    return exceeds_cublas_limit(rows);
}
