// The dense solvers on the GPU, by cuSOLVER. Their twin is cpu/dense.c. A failure shows as a wrong
// answer, since reading cuSOLVER's verdict back would cost a wait that the check makes needless.
//
// For the SVD, QR iteration and the polar decomposition compete. Jacobi's rotations do not, as
// their vectors are too far from orthogonal to pass the check.
#include "libraries.cuh"
#include "patterns.cuh"
#include "workloads/dense/dense.h"

#if __has_include(<cusolverDn.h>)
#include <cusolverDn.h>
#include <vector>

#define CUSOLVER(name, ...)                                                                        \
    library_failure("cuSOLVER", ROUTINE(LIBRARY_CUSOLVER, name)(__VA_ARGS__))

namespace {

// Of the variant that is open.
cusolverDnParams_t params;
std::vector<char> host_work;
size_t work_bytes;

// A call's arguments. Scratch has the verdict, the pivots, a copy of A, V, and then the workspace.
// In `open` there are no buffers yet, and the workspace's size is asked with null pointers.
struct Solver {
    const BeCall *call;
    cusolverDnHandle_t handle;
    cudaDataType type;
    int n, length;
    size_t real_bytes, used = 0;
    int *info;
    int64_t *pivots;
    void *copy, *v, *work;

    Solver(const BeCall *call, bool keeps_copy, bool keeps_v)
        : call(call),
          handle(static_cast<cusolverDnHandle_t>(library_handle(call, LIBRARY_CUSOLVER))),
          type(real_type_of(call)), n(shape_of<DenseShape>(call).n),
          length(shape_of<DenseShape>(call).length),
          real_bytes(be_dtype_bytes(call->problem->dtype)) {
        info = static_cast<int *>(take(sizeof(int)));
        pivots = static_cast<int64_t *>(take(n * sizeof(int64_t)));
        copy = take(keeps_copy ? real_bytes * n * length : 0);
        v = take(keeps_v ? real_bytes * n * n : 0);
        work = take(0);
    }

    void *take(size_t bytes) {
        size_t offset = used;
        used += divide_up(bytes, 256) * 256;
        return call->scratch ? static_cast<char *>(call->scratch) + offset : nullptr;
    }

    void *at(int index) const {
        return call->buffers[index];
    }

    const char *copy_into(void *to, int index) const {
        return cause(cudaMemcpyAsync(to, at(index), be_buffer_bytes(call->problem, index),
                                     cudaMemcpyDeviceToDevice, stream_of(call)));
    }
};

template <typename Ask>
const char *open_solver(BeCall *call, bool keeps_copy, bool keeps_v, Ask ask) {
    Solver solver(call, keeps_copy, keeps_v);
    size_t host_bytes = 0;
    if (!params)
        RETURN_IF_FAILED(CUSOLVER(cusolverDnCreateParams, &params));
    RETURN_IF_FAILED(CUSOLVER(cusolverDnSetStream, solver.handle, stream_of(call)));
    RETURN_IF_FAILED(ask(solver, &host_bytes));
    host_work.resize(host_bytes);
    call->scratch_bytes = solver.used + work_bytes;
    return nullptr;
}

#define WORKSPACES(s) (s).work, work_bytes, host_work.data(), host_work.size(), (s).info

const char *open_solve(BeCall *call) {
    return open_solver(call, true, false, [](const Solver &s, size_t *host_bytes) {
        return CUSOLVER(cusolverDnXgetrf_bufferSize, s.handle, params, s.n, s.n, s.type, nullptr,
                        s.n, s.type, &work_bytes, host_bytes);
    });
}

const char *run_solve(const BeCall *call) {
    Solver s(call, true, false);
    RETURN_IF_FAILED(s.copy_into(s.copy, DENSE_A));
    RETURN_IF_FAILED(s.copy_into(s.at(DENSE_RESULT), SOLVE_B));
    RETURN_IF_FAILED(CUSOLVER(cusolverDnXgetrf, s.handle, params, s.n, s.n, s.type, s.copy, s.n,
                              s.pivots, s.type, WORKSPACES(s)));
    return CUSOLVER(cusolverDnXgetrs, s.handle, params, CUBLAS_OP_T, s.n, 1, s.type, s.copy, s.n,
                    s.pivots, s.type, s.at(DENSE_RESULT), s.n, s.info);
}

template <typename T>
__global__ void clear_below_diagonal(T *matrix, size_t n) {
    for (size_t row = blockIdx.x; row < n; row += gridDim.x)
        for (size_t column = threadIdx.x; column < row; column += THREADS)
            matrix[row * n + column] = 0;
}

const char *open_cholesky(BeCall *call) {
    return open_solver(call, false, false, [](const Solver &s, size_t *host_bytes) {
        return CUSOLVER(cusolverDnXpotrf_bufferSize, s.handle, params, CUBLAS_FILL_MODE_LOWER, s.n,
                        s.type, nullptr, s.n, s.type, &work_bytes, host_bytes);
    });
}

const char *run_cholesky(const BeCall *call) {
    Solver s(call, false, false);
    RETURN_IF_FAILED(s.copy_into(s.at(DENSE_RESULT), DENSE_A));
    RETURN_IF_FAILED(CUSOLVER(cusolverDnXpotrf, s.handle, params, CUBLAS_FILL_MODE_LOWER, s.n,
                              s.type, s.at(DENSE_RESULT), s.n, s.type, WORKSPACES(s)));
    return with_real(call, [&](auto zero) {
        clear_below_diagonal<<<s.n, THREADS, 0, stream_of(call)>>>(
            buffer<decltype(zero)>(call, DENSE_RESULT), s.n);
        return launch_failure();
    });
}

const char *open_eigh(BeCall *call) {
    return open_solver(call, false, false, [](const Solver &s, size_t *host_bytes) {
        return CUSOLVER(cusolverDnXsyevd_bufferSize, s.handle, params, CUSOLVER_EIG_MODE_VECTOR,
                        CUBLAS_FILL_MODE_LOWER, s.n, s.type, nullptr, s.n, s.type, nullptr, s.type,
                        &work_bytes, host_bytes);
    });
}

const char *run_eigh(const BeCall *call) {
    Solver s(call, false, false);
    RETURN_IF_FAILED(s.copy_into(s.at(EIGH_VECTORS), DENSE_A));
    return CUSOLVER(cusolverDnXsyevd, s.handle, params, CUSOLVER_EIG_MODE_VECTOR,
                    CUBLAS_FILL_MODE_LOWER, s.n, s.type, s.at(EIGH_VECTORS), s.n, s.type,
                    s.at(DENSE_RESULT), s.type, WORKSPACES(s));
}

// The transpose's U, by columns, is our R by rows; and its V^T our L.
#define SVD_MATRICES(s, last)                                                                      \
    (s).length, (s).n, (s).type, (s).copy, (s).length, (s).type, (s).at(DENSE_RESULT), (s).type,   \
        (s).at(SVD_RIGHT), (s).length, (s).type, last, (s).n, (s).type

const char *open_svd(BeCall *call) {
    return open_solver(call, true, false, [](const Solver &s, size_t *host_bytes) {
        return CUSOLVER(cusolverDnXgesvd_bufferSize, s.handle, params, 'S', 'S',
                        SVD_MATRICES(s, nullptr), &work_bytes, host_bytes);
    });
}

const char *run_svd(const BeCall *call) {
    Solver s(call, true, false);
    RETURN_IF_FAILED(s.copy_into(s.copy, DENSE_A));
    return CUSOLVER(cusolverDnXgesvd, s.handle, params, 'S', 'S', SVD_MATRICES(s, s.at(SVD_LEFT)),
                    WORKSPACES(s));
}

template <typename T>
__global__ void transpose(const T *from, T *to, size_t n) {
    if (size_t i = thread_number(); i < n * n)
        to[i] = from[i % n * n + i / n];
}

// The polar method gives V, and not its transpose.
const char *deliver_v(const Solver &s) {
    return with_real(s.call, [&](auto zero) {
        using T = decltype(zero);
        transpose<<<blocks_for(size_t{1} * s.n * s.n, THREADS), THREADS, 0, stream_of(s.call)>>>(
            static_cast<T *>(s.v), buffer<T>(s.call, SVD_LEFT), s.n);
        return launch_failure();
    });
}

const char *open_polar(BeCall *call) {
    return open_solver(call, true, true, [](const Solver &s, size_t *host_bytes) {
        return CUSOLVER(cusolverDnXgesvdp_bufferSize, s.handle, params, CUSOLVER_EIG_MODE_VECTOR, 1,
                        SVD_MATRICES(s, nullptr), &work_bytes, host_bytes);
    });
}

const char *run_polar(const BeCall *call) {
    Solver s(call, true, true);
    double shift = 0;
    RETURN_IF_FAILED(s.copy_into(s.copy, DENSE_A));
    RETURN_IF_FAILED(CUSOLVER(cusolverDnXgesvdp, s.handle, params, CUSOLVER_EIG_MODE_VECTOR, 1,
                              SVD_MATRICES(s, s.v), WORKSPACES(s), &shift));
    if (shift != 0)
        call->device->inexact = "cuSOLVER perturbed the matrix, as it is nearly rank-deficient";
    return deliver_v(s);
}

} // namespace

void dense_register(BeRegistrar *registrar) {
    constexpr unsigned TRAITS = VARIANT_LIBRARY | USES(LIBRARY_CUSOLVER);
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "solve", "cusolver", BE_GPU, REALS, TRAITS, "cuSOLVER", open_solve,
         run_solve, nullptr},
        {sizeof(BeVariant), "cholesky", "cusolver", BE_GPU, REALS, TRAITS, "cuSOLVER",
         open_cholesky, run_cholesky, nullptr},
        {sizeof(BeVariant), "eigh", "cusolver", BE_GPU, REALS, TRAITS, "cuSOLVER", open_eigh,
         run_eigh, nullptr},
        {sizeof(BeVariant), "svd", "cusolver", BE_GPU, REALS, TRAITS, "cuSOLVER, by QR iteration",
         open_svd, run_svd, nullptr},
        {sizeof(BeVariant), "svd", "polar", BE_GPU, REALS, TRAITS,
         "cuSOLVER, by the polar decomposition", open_polar, run_polar, nullptr},
    };
    add_variants(registrar, variants);
}
#else
void dense_register(BeRegistrar *) {}
#endif
