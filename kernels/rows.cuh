// A sparse matrix times a vector: by a thread or a few lanes for each row, or by cuSPARSE.
#pragma once

#include "libraries.cuh"
#include "patterns.cuh"
#include "workloads/csr.h"

// For the plain variants of spmv and cg.
template <typename T>
static __global__ void multiply_row(const int *starts, const int *columns, const T *values,
                                    size_t rows, const T *in, T *out) {
    size_t row = thread_number();
    if (row >= rows)
        return;
    T sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++)
        sum += values[k] * in[columns[k]];
    out[row] = sum;
}

template <typename T>
static void multiply_plain(const BeCall *call, const T *in, T *out) {
    size_t rows = shape_of<CsrShape>(call).rows;
    multiply_row<<<blocks_for(rows, THREADS), THREADS, 0, stream_of(call)>>>(
        buffer<int>(call, CSR_STARTS), buffer<int>(call, CSR_COLUMNS), buffer<T>(call, CSR_VALUES),
        rows, in, out);
}

template <typename T>
struct Csr {
    static constexpr int LONG_STEPS = 16, AT_ONCE = 4;
    const int *__restrict__ starts, *__restrict__ columns;
    const T *__restrict__ values;
    int rows;
    unsigned lanes; // for each row: a power of two, near a third of the mean length

    explicit Csr(const BeCall *call)
        : starts(buffer<int>(call, CSR_STARTS)), columns(buffer<int>(call, CSR_COLUMNS)),
          values(buffer<T>(call, CSR_VALUES)), rows(shape_of<CsrShape>(call).rows), lanes(1) {
        while (lanes < WARP &&
               3 * lanes < static_cast<unsigned>(shape_of<CsrShape>(call).entries / rows))
            lanes *= 2;
    }

    size_t threads() const {
        return static_cast<size_t>(rows) * lanes;
    }

    // Several entries are asked for at once, since each has to arrive before its element of `in`
    // can be.
    __device__ T sum_entries(const T *__restrict__ in, unsigned start, unsigned end, unsigned lane,
                             unsigned stride) const {
        T sum = 0;
        for (unsigned k = start + lane; k < end; k += AT_ONCE * stride) {
            int places[AT_ONCE];
            T entries[AT_ONCE];
#pragma unroll
            for (unsigned j = 0; j < AT_ONCE; j++) {
                bool exists = k + j * stride < end;
                places[j] = exists ? columns[k + j * stride] : -1;
                entries[j] = exists ? values[k + j * stride] : 0;
            }
#pragma unroll
            for (unsigned j = 0; j < AT_ONCE; j++)
                sum += places[j] >= 0 ? entries[j] * in[places[j]] : 0;
        }
        return sum;
    }

    // Calls deliver(row, sum) in one lane of each row that is this thread's. Whole warps go round
    // together, since they shuffle. A long row would hold up its warp, so all of that shares it.
    template <typename Deliver>
    __device__ void multiply(const T *__restrict__ in, Deliver deliver) const {
        unsigned shift = __ffs(lanes) - 1, lane = threadIdx.x & (lanes - 1);
        for (size_t thread = thread_number(); (thread - threadIdx.x % WARP) >> shift < rows;
             thread += thread_count()) {
            size_t row = thread >> shift;
            int start = row < rows ? starts[row] : 0, end = row < rows ? starts[row + 1] : 0;
            bool is_long = end - start > LONG_STEPS * static_cast<int>(lanes);
            T sum = is_long ? 0 : sum_entries(in, start, end, lane, lanes);
            for (unsigned distance = lanes / 2; distance > 0; distance /= 2)
                sum += __shfl_xor_sync(WHOLE_WARP, sum, distance);
            for (unsigned owners = __ballot_sync(WHOLE_WARP, is_long && lane == 0); owners;
                 owners &= owners - 1) {
                int owner = __ffs(owners) - 1;
                T whole = warp_sum(sum_entries(in, __shfl_sync(WHOLE_WARP, start, owner),
                                               __shfl_sync(WHOLE_WARP, end, owner),
                                               threadIdx.x % WARP, WARP));
                sum = threadIdx.x % WARP == owner ? whole : sum;
            }
            if (row < rows && lane == 0)
                deliver(row, sum);
        }
    }
};

constexpr unsigned CUSPARSE_TRAITS = VARIANT_LIBRARY | USES(LIBRARY_CUSPARSE);

// For a variant's `open`, `run` and `close`. Its workspace follows the scratch asked for so far.
const char *cusparse_open(BeCall *call);
const char *cusparse_multiply(const BeCall *call, const void *in, void *out);
void cusparse_close(BeCall *call);
