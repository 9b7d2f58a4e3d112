// A sparse matrix times a vector, on the GPU. Its twin is cpu/spmv.c.
//
// plain: a thread a row, so neighbouring threads read far apart, and a long row holds up its warp.
// tuned: a few neighbouring threads share a row, and a whole warp a long one.
//
// Both are in rows.cuh, since cg uses them too.
#include "rows.cuh"

namespace {

const char *run_plain(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        using T = decltype(zero);
        multiply_plain(call, buffer<T>(call, CSR_IN), buffer<T>(call, CSR_OUT));
        return launch_failure();
    });
}

template <typename T>
__global__ void multiply(Csr<T> matrix, const T *in, T *out) {
    matrix.multiply(in, [out](size_t row, T sum) { out[row] = sum; });
}

const char *run_tuned(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        using T = decltype(zero);
        Csr<T> matrix(call);
        multiply<<<blocks_for(matrix.threads(), THREADS), THREADS, 0, stream_of(call)>>>(
            matrix, buffer<T>(call, CSR_IN), buffer<T>(call, CSR_OUT));
        return launch_failure();
    });
}

const char *run_cusparse(const BeCall *call) {
    return cusparse_multiply(call, call->buffers[CSR_IN], call->buffers[CSR_OUT]);
}

} // namespace

void spmv_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "spmv", "plain", BE_GPU, REALS, BE_PLAIN, "a thread a row", nullptr,
         run_plain, nullptr},
        {sizeof(BeVariant), "spmv", "tuned", BE_GPU, REALS, 0, "a few threads a row", nullptr,
         run_tuned, nullptr},
        {sizeof(BeVariant), "spmv", "cusparse", BE_GPU, REALS, CUSPARSE_TRAITS, "cuSPARSE",
         cusparse_open, run_cusparse, cusparse_close},
    };
    add_variants(registrar, variants);
}
