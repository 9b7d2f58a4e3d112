// A small network on the GPU. Its twin is cpu/mlp/.
//
// plain:  a launch for each step of each layer, with a thread for each element of a product.
// cublas: the same steps, with cuBLAS for the products. Both are in layered.cu.
// tuned:  fewer, fused steps, replayed as one CUDA graph; see tuned.cu. A small batch spends its
//         time on launches and on waiting for memory, and hardly any on arithmetic.
//
// In bf16 all three take the steps of narrow.cu. In tf32, cuBLAS's products are rounded.
#pragma once

#include "../cublas.cuh"
#include "../narrow.cuh"
#include "workloads/mlp/mlp.h"

// One slice of the batch, as device pointers.
struct Pass {
    MlpShape shape;
    const float *inputs, *parameters;
    const int32_t *labels; // in training: the classes,
    const float *targets;  // or else a regression's targets
    float *output;         // this slice's results, or the whole gradient and the loss
    float *units, *deltas; // each layer's [rows x outputs], one layer after another
    float *losses;         // [rows]: each row's share of the mean
    float *partial_sums;   // for sum_biases_and_loss
    size_t rows;
    float row_weight; // 1 / the whole batch
    bool accumulate;  // whether the gradient already holds earlier slices

    __host__ __device__ size_t last() const {
        return shape.layer_count - 1;
    }
    // Rounded, so that each layer starts on a 16-byte packet.
    __host__ __device__ size_t start_of(size_t l) const {
        return shape.layers[l].units_before * (divide_up(rows, 4) * 4);
    }
    __host__ __device__ float *units_of(size_t l) const {
        return units + start_of(l);
    }
    __host__ __device__ float *deltas_of(size_t l) const {
        return deltas + start_of(l);
    }
    __host__ __device__ const float *inputs_of(size_t l) const {
        return l == 0 ? inputs : units_of(l - 1);
    }
    __host__ __device__ const float *weights_of(size_t l) const {
        return parameters + shape.layers[l].weights;
    }
    __host__ __device__ const float *biases_of(size_t l) const {
        return parameters + shape.layers[l].biases;
    }
};

// Of the units of all layers, or of their deltas.
inline size_t unit_floats(const MlpShape &shape, size_t rows) {
    return divide_up(rows, 4) * 4 * shape.units;
}

Pass pass_of(const BeCall *call);
const char *mlp_open(BeCall *call);

// C[m x n] = A[m x k] B[k x n], row-major, where A or B may be stored transposed.
template <typename T>
struct DenseOf {
    const T *a, *b;
    float *c;
    size_t m, n, k;
    bool a_transposed, b_transposed, accumulate;
};
using Dense = DenseOf<float>;
template <typename T>
using Multiply = const char *(const BeCall *call, const DenseOf<T> &product);
Multiply<float> multiply_with_cublas;
Multiply<Bf16> multiply_with_cublas;

// All of a pass in bf16. Its scratch has the f32 values first, and these bytes after them.
const char *queue_narrow_pass(const BeCall *call, Multiply<Bf16> multiply);
size_t narrow_scratch_bytes(const MlpShape &shape, size_t rows);

// The three products of layer l: its units, the deltas of the layer below, its weights' gradient.
Dense forward_product(const Pass &pass, size_t l);
Dense backward_product(const Pass &pass, size_t l);
Dense gradient_product(const Pass &pass, size_t l);

// The steps between the products, in steps.cu.
void add_bias(const Pass &pass, size_t l, cudaStream_t stream); // and ReLU, but in the last layer
void finish_rows(const Pass &pass, cudaStream_t stream); // their results, or losses and deltas
void gate_deltas(const Pass &pass, size_t l, cudaStream_t stream); // zero where a ReLU gave 0
void sum_biases_and_loss(const Pass &pass, cudaStream_t stream);
constexpr size_t SUM_PARTS = 256; // partial sums for each unit

// Fused steps, in fused.cu and head.cu.
void fused_forward(const Pass &pass, size_t l, cudaStream_t stream);
void fused_backward(const Pass &pass, size_t l, cudaStream_t stream);
void fused_gradients(const Pass &pass, cudaStream_t stream);
bool head_fits(const MlpShape &shape);
void fused_head(const BeCall *call, const Pass &pass, bool add_bias_below);

// All of a single row's forward pass, in one_row.cu. `calls` counts those on this scratch. It is
// false if the GPU refuses a cooperative launch.
bool one_row_fits(const BeCall *call);
bool queue_one_row(const BeCall *call, unsigned &calls);

const char *mlp_run_plain(const BeCall *call);
const char *mlp_run_cublas(const BeCall *call);
const char *mlp_open_tuned(BeCall *call);
const char *mlp_run_tuned(const BeCall *call);
void mlp_close_tuned(BeCall *call);
