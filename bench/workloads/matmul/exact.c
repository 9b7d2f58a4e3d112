/* As in matmul.c, C r must equal A (B r), but modulo 2^64. The entries of r are odd, so one wrong
 * element always shows, and several in a row cancel less than once in 2^32 times. */
#include "exact.h"

#include "matmul.h"
#include "workloads/builtin.h"

static uint64_t weight_of(size_t column) {
    return random_bits(1, column) | 1;
}

void exact_product_generate(int8_t *data, size_t count, uint64_t seed) {
#pragma omp parallel for if (count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++)
        data[i] = (int8_t)((int)(random_bits(seed, i) >> 56) - 128);
}

const char *exact_product_expect(const BeProblem *problem, void *const *buffers, void *reference) {
    const BeMatmulShape *shape = problem->shape;
    const int8_t *a = buffers[MATMUL_A], *b = buffers[MATMUL_B];
    size_t m = problem->items, n = shape->n, k = shape->k;
    uint64_t *rows = reference, *b_times_r = calloc(k, sizeof *b_times_r);
    if (!b_times_r)
        return "out of memory";
#pragma omp parallel for if (k * n >= PARALLEL_ITEMS)
    for (size_t p = 0; p < k; p++)
        for (size_t j = 0; j < n; j++)
            b_times_r[p] += (uint64_t)b[p * n + j] * weight_of(j);
#pragma omp parallel for if (m * k >= PARALLEL_ITEMS)
    for (size_t i = 0; i < m; i++) {
        uint64_t sum = 0;
        for (size_t p = 0; p < k; p++)
            sum += (uint64_t)a[i * k + p] * b_times_r[p];
        rows[i] = sum;
    }
    free(b_times_r);
    return NULL;
}

double exact_product_verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    const int32_t *c = buffers[MATMUL_C];
    const uint64_t *rows = reference;
    size_t n = ((const BeMatmulShape *)problem->shape)->n, wrong = 0;
#pragma omp parallel for reduction(+ : wrong) if (problem->items * n >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++) {
        uint64_t sum = 0;
        for (size_t j = 0; j < n; j++)
            sum += (uint64_t)c[i * n + j] * weight_of(j);
        wrong += sum != rows[i];
    }
    return wrong ? INFINITY : 0;
}
