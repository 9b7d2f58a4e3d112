// Conjugate gradients on the GPU. Their twin is cpu/cg.c.
//
// plain:    a kernel for each line of the algorithm. The host waits for each dot product.
// tuned:    three launches and one wait an iteration. Blocks leave their parts of a dot product for
//           whoever needs the sum: the next kernel, or the host, in whose memory they write.
//           The host reads the residual while the third kernel runs.
// cusparse: the same around cuSPARSE's product, which takes a fourth launch.
#include "rows.cuh"
#include "workloads/cg/cg.h"

namespace {

// A dot product reaches the host as a number for each block, which the blocks write in its memory.
double *parts_on_host;
cudaEvent_t parts_ready;

__device__ void store_partial_sum(double *parts, double own) {
    own = block_sum(own);
    if (threadIdx.x == 0)
        parts[blockIdx.x] = own;
}

const char *await_sum(unsigned blocks, double &sum) {
    RETURN_IF_FAILED(cause(cudaEventSynchronize(parts_ready)));
    sum = 0;
    for (unsigned block = 0; block < blocks; block++)
        sum += parts_on_host[block];
    return nullptr;
}

const char *open_plain(BeCall *call) {
    cg_open(call);
    if (parts_on_host)
        return nullptr;
    RETURN_IF_FAILED(cause(cudaEventCreateWithFlags(&parts_ready, cudaEventDisableTiming)));
    return cause(cudaHostAlloc(&parts_on_host, MAX_BLOCKS * sizeof(double), cudaHostAllocMapped));
}

template <typename T>
__global__ void begin_plain(size_t n, const T *b, T *x, T *r, T *p) {
    size_t i = thread_number();
    if (i < n) {
        x[i] = 0;
        r[i] = p[i] = b[i];
    }
}

// y = a x + b y
template <typename T>
__global__ void mix(size_t n, double a, const T *x, double b, T *y) {
    size_t i = thread_number();
    if (i < n)
        y[i] = static_cast<T>(a) * x[i] + static_cast<T>(b) * y[i];
}

// The host has room for MAX_BLOCKS parts, so in a long vector a thread takes several elements.
template <typename T>
__global__ void dot_parts(size_t n, const T *a, const T *b, double *parts) {
    double sum = 0;
    for (size_t i = thread_number(); i < n; i += thread_count())
        sum += static_cast<double>(a[i]) * b[i];
    store_partial_sum(parts, sum);
}

template <typename T>
const char *dot_plain(cudaStream_t stream, size_t n, const T *a, const T *b, double &sum) {
    unsigned blocks = std::min(blocks_for(n, THREADS), MAX_BLOCKS);
    dot_parts<<<blocks, THREADS, 0, stream>>>(n, a, b, parts_on_host);
    cudaEventRecord(parts_ready, stream);
    return await_sum(blocks, sum);
}

template <typename T>
const char *solve_plain(const BeCall *call) {
    cudaStream_t stream = stream_of(call);
    size_t n = call->problem->items;
    unsigned blocks = blocks_for(n, THREADS);
    T *x = buffer<T>(call, CSR_OUT), *r = static_cast<T *>(call->scratch), *p = r + cg_stride(call),
      *q = p + cg_stride(call);
    double rr = 0, pq = 0, next = 0;
    begin_plain<<<blocks, THREADS, 0, stream>>>(n, buffer<T>(call, CSR_IN), x, r, p);
    RETURN_IF_FAILED(dot_plain(stream, n, r, r, rr));
    double negligible = cg_negligible(call->problem->dtype, rr);
    for (size_t step = 0; step < shape_of<CsrShape>(call).steps; step++) {
        multiply_plain(call, p, q);
        RETURN_IF_FAILED(dot_plain(stream, n, p, q, pq));
        double alpha = rr > negligible ? rr / pq : 0;
        mix<<<blocks, THREADS, 0, stream>>>(n, alpha, p, 1, x);
        mix<<<blocks, THREADS, 0, stream>>>(n, -alpha, q, 1, r);
        RETURN_IF_FAILED(dot_plain(stream, n, r, r, next));
        mix<<<blocks, THREADS, 0, stream>>>(n, 1, r, rr > negligible ? next / rr : 0, p);
        rr = next;
    }
    return launch_failure();
}

const char *run_plain(const BeCall *call) {
    return with_real(call, [call](auto zero) { return solve_plain<decltype(zero)>(call); });
}

template <typename T>
struct Vectors {
    T *x, *r, *p, *q;
    size_t count;
    double *pq_parts, *rr_parts, *rr_parts_on_host; // a number for each block
};

template <typename T>
__global__ void begin(Vectors<T> v, const T *b) {
    double rr = 0;
    for (size_t i = thread_number(); i < v.count; i += thread_count()) {
        v.x[i] = 0;
        v.r[i] = v.p[i] = b[i];
        rr += b[i] * b[i];
    }
    store_partial_sum(v.rr_parts_on_host, rr);
}

template <typename T>
__global__ void multiply_and_dot(Vectors<T> v, Csr<T> matrix) {
    double pq = 0;
    matrix.multiply(v.p, [&](size_t row, T sum) { pq += v.p[row] * (v.q[row] = sum); });
    store_partial_sum(v.pq_parts, pq);
}

template <typename T>
__global__ void dot(Vectors<T> v) {
    double pq = 0;
    for (size_t i = thread_number(); i < v.count; i += thread_count())
        pq += v.p[i] * v.q[i];
    store_partial_sum(v.pq_parts, pq);
}

__device__ double sum_of_parts(const double *parts, unsigned count) {
    double sum = 0;
    for (unsigned i = threadIdx.x; i < count; i += THREADS)
        sum += parts[i];
    return block_sum(sum);
}

// With an `rr` of 0, nothing moves.
template <typename T>
__global__ void update_residual(Vectors<T> v, double rr, unsigned pq_count) {
    double pq = sum_of_parts(v.pq_parts, pq_count), next = 0;
    T alpha = rr > 0 ? static_cast<T>(rr / pq) : 0;
    for (size_t i = thread_number(); i < v.count; i += thread_count()) {
        T r = v.r[i] -= alpha * v.q[i];
        next += r * r;
    }
    next = block_sum(next);
    if (threadIdx.x == 0)
        v.rr_parts[blockIdx.x] = v.rr_parts_on_host[blockIdx.x] = next;
}

// x is updated here, and not with r, so that p is read only once.
template <typename T>
__global__ void update_x_and_p(Vectors<T> v, double rr, unsigned pq_count) {
    double pq = sum_of_parts(v.pq_parts, pq_count), next = sum_of_parts(v.rr_parts, gridDim.x);
    T alpha = rr > 0 ? static_cast<T>(rr / pq) : 0, beta = rr > 0 ? static_cast<T>(next / rr) : 0;
    for (size_t i = thread_number(); i < v.count; i += thread_count()) {
        T p = v.p[i], r = v.r[i];
        v.x[i] += alpha * p;
        v.p[i] = r + beta * p;
    }
}

const char *open_tuned(BeCall *call) {
    RETURN_IF_FAILED(open_plain(call));
    call->scratch_bytes += size_t{2} * MAX_BLOCKS * sizeof(double);
    return nullptr;
}

const char *open_cusparse(BeCall *call) {
    RETURN_IF_FAILED(open_tuned(call));
    return cusparse_open(call);
}

template <typename T>
const char *solve(const BeCall *call, bool by_cusparse) {
    cudaStream_t stream = stream_of(call);
    T *r = static_cast<T *>(call->scratch);
    size_t stride = cg_stride(call);
    auto *parts = reinterpret_cast<double *>(r + 3 * stride);
    Vectors<T> v{buffer<T>(call, CSR_OUT),
                 r,
                 r + stride,
                 r + 2 * stride,
                 call->count,
                 parts,
                 parts + MAX_BLOCKS,
                 parts_on_host};
    Csr<T> matrix(call);
    unsigned blocks = grid_stride_blocks<update_x_and_p<T>>(call, v.count, 2 * THREADS);
    unsigned pq_blocks =
        by_cusparse ? blocks
                    : grid_stride_blocks<multiply_and_dot<T>>(call, matrix.threads(), THREADS);
    double rr = 0;
    begin<<<blocks, THREADS, 0, stream>>>(v, buffer<T>(call, CSR_IN));
    cudaEventRecord(parts_ready, stream);
    RETURN_IF_FAILED(await_sum(blocks, rr));
    double negligible = cg_negligible(call->problem->dtype, rr);
    for (size_t step = 0; step < shape_of<CsrShape>(call).steps; step++) {
        if (by_cusparse) {
            RETURN_IF_FAILED(cusparse_multiply(call, v.p, v.q));
            dot<<<pq_blocks, THREADS, 0, stream>>>(v);
        } else {
            multiply_and_dot<<<pq_blocks, THREADS, 0, stream>>>(v, matrix);
        }
        double last = rr > negligible ? rr : 0;
        update_residual<<<blocks, THREADS, 0, stream>>>(v, last, pq_blocks);
        cudaEventRecord(parts_ready, stream);
        update_x_and_p<<<blocks, THREADS, 0, stream>>>(v, last, pq_blocks);
        RETURN_IF_FAILED(await_sum(blocks, rr));
    }
    return launch_failure();
}

template <bool BY_CUSPARSE>
const char *run(const BeCall *call) {
    return with_real(call, [call](auto zero) { return solve<decltype(zero)>(call, BY_CUSPARSE); });
}

} // namespace

void cg_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "cg", "plain", BE_GPU, REALS, BE_PLAIN,
         "a kernel for each line of the algorithm", open_plain, run_plain, nullptr},
        {sizeof(BeVariant), "cg", "tuned", BE_GPU, REALS, 0, "three fused kernels", open_tuned,
         run<false>, nullptr},
        {sizeof(BeVariant), "cg", "cusparse", BE_GPU, REALS, CUSPARSE_TRAITS,
         "the same, with cuSPARSE's product", open_cusparse, run<true>, cusparse_close},
    };
    add_variants(registrar, variants);
}
