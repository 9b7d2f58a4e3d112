// Conjugate gradients on the GPU. Their twin is cpu/cg.c.
//
// tuned:    three launches and one wait an iteration. Blocks leave their parts of a dot product for
//           whoever needs the sum: the next kernel, or the host, in whose memory they write.
// cusparse: the same around cuSPARSE's product, which takes a fourth launch.
#include "rows.cuh"
#include "workloads/cg.h"

PLAIN_RUNG(cg_plain)

namespace {

template <typename T>
struct Vectors {
    T *x, *r, *p, *q;
    size_t count;
    double *pq_parts, *rr_parts; // a number for each block
};

__device__ void leave_part(double *parts, double own) {
    own = block_sum(own);
    if (threadIdx.x == 0)
        parts[blockIdx.x] = own;
}

template <typename T>
__global__ void begin(Vectors<T> v, const T *b) {
    double rr = 0;
    for (size_t i = thread_number(); i < v.count; i += thread_count()) {
        v.x[i] = 0;
        v.r[i] = v.p[i] = b[i];
        rr += b[i] * b[i];
    }
    leave_part(v.rr_parts, rr);
}

template <typename T>
__global__ void multiply_and_dot(Vectors<T> v, Csr<T> matrix) {
    double pq = 0;
    matrix.multiply(v.p, [&](size_t row, T sum) { pq += v.p[row] * (v.q[row] = sum); });
    leave_part(v.pq_parts, pq);
}

template <typename T>
__global__ void dot(Vectors<T> v) {
    double pq = 0;
    for (size_t i = thread_number(); i < v.count; i += thread_count())
        pq += v.p[i] * v.q[i];
    leave_part(v.pq_parts, pq);
}

// With an `rr` of 0, nothing moves.
template <typename T>
__global__ void advance(Vectors<T> v, double rr, unsigned pq_count) {
    double pq = 0, next = 0;
    for (unsigned i = threadIdx.x; i < pq_count; i += THREADS)
        pq += v.pq_parts[i];
    pq = block_sum(pq);
    T alpha = rr > 0 ? static_cast<T>(rr / pq) : 0;
    for (size_t i = thread_number(); i < v.count; i += thread_count()) {
        T r = v.r[i] - alpha * v.q[i];
        v.x[i] += alpha * v.p[i];
        v.r[i] = r;
        next += r * r;
    }
    leave_part(v.rr_parts, next);
}

template <typename T>
__global__ void turn(Vectors<T> v, T beta) {
    for (size_t i = thread_number(); i < v.count; i += thread_count())
        v.p[i] = v.r[i] + beta * v.p[i];
}

double *parts_on_host;

const char *open_tuned(BeCall *call) {
    cg_open(call);
    call->scratch_bytes += MOST_BLOCKS * sizeof(double);
    return parts_on_host ? nullptr
                         : cause(cudaHostAlloc(&parts_on_host, MOST_BLOCKS * sizeof(double),
                                               cudaHostAllocMapped));
}

const char *open_cusparse(BeCall *call) {
    RETURN_IF_FAILED(open_tuned(call));
    return cusparse_open(call);
}

const char *await_residual(cudaStream_t stream, unsigned blocks, double &rr) {
    RETURN_IF_FAILED(cause(cudaStreamSynchronize(stream)));
    rr = 0;
    for (unsigned block = 0; block < blocks; block++)
        rr += parts_on_host[block];
    return nullptr;
}

template <typename T>
const char *solve(const BeCall *call, bool by_cusparse) {
    cudaStream_t stream = stream_of(call);
    T *r = static_cast<T *>(call->scratch);
    size_t stride = cg_stride(call);
    Vectors<T> v{buffer<T>(call, CSR_OUT),
                 r,
                 r + stride,
                 r + 2 * stride,
                 call->count,
                 reinterpret_cast<double *>(r + 3 * stride),
                 parts_on_host};
    Csr<T> matrix(call);
    unsigned blocks = striding_blocks(call, v.count, 2 * THREADS);
    unsigned pq_blocks = by_cusparse ? blocks : striding_blocks(call, matrix.threads(), THREADS);
    double rr = 0, next = 0;
    begin<<<blocks, THREADS, 0, stream>>>(v, buffer<T>(call, CSR_IN));
    RETURN_IF_FAILED(await_residual(stream, blocks, rr));
    double negligible = cg_negligible(call->problem->dtype, rr);
    for (size_t step = 0; step < shape_of<CsrShape>(call).steps; step++, rr = next) {
        if (by_cusparse) {
            RETURN_IF_FAILED(cusparse_multiply(call, v.p, v.q));
            dot<<<pq_blocks, THREADS, 0, stream>>>(v);
        } else {
            multiply_and_dot<<<pq_blocks, THREADS, 0, stream>>>(v, matrix);
        }
        advance<<<blocks, THREADS, 0, stream>>>(v, rr > negligible ? rr : 0, pq_blocks);
        RETURN_IF_FAILED(await_residual(stream, blocks, next));
        turn<<<blocks, THREADS, 0, stream>>>(v, static_cast<T>(rr > negligible ? next / rr : 0));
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
         "a kernel for each line of the algorithm", cg_open, cg_plain, nullptr},
        {sizeof(BeVariant), "cg", "tuned", BE_GPU, REALS, 0, "three fused kernels", open_tuned,
         run<false>, nullptr},
        {sizeof(BeVariant), "cg", "cusparse", BE_GPU, REALS, CUSPARSE_TRAITS,
         "the same, with cuSPARSE's product", open_cusparse, run<true>, cusparse_close},
    };
    add_variants(registrar, variants);
}
