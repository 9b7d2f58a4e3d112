/* A sparse matrix times a vector, on the CPU. Its GPU twin is kernels/spmv.cu.
 *
 * plain:    a loop over the rows, which is in rows.h.
 * tuned:    threads get equal numbers of entries, and not of rows.
 * gathered: the same, with eight entries at a time. A row of up to eight has no branch to
 *           mispredict. It needs AVX-512. */
#include "rows.h"

static const char *spmv_plain(const BeCall *call) {
    spmv_plain_rows(call, call->buffers[CSR_IN], call->buffers[CSR_OUT]);
    return NULL;
}

static void multiply_share(const BeCall *call, size_t thread, size_t team) {
    multiply_rows(call, rows_of(call, thread, team), call->buffers[CSR_IN], call->buffers[CSR_OUT]);
}

static const char *run_tuned(const BeCall *call) {
    return run_shares(call, multiply_share);
}

#if defined(__AVX512F__)
enum { GATHERED = 8 };
typedef real Entries __attribute__((vector_size(GATHERED * sizeof(real))));

static Entries products_of(const real *values, const int *columns, const real *in, size_t count) {
    __mmask8 mask = (__mmask8)_bzhi_u32(0xFF, (unsigned)smaller(count, GATHERED));
    __m256i places = _mm256_maskz_loadu_epi32(mask, columns);
#if ELEMENT_BITS == 32
    return _mm256_maskz_loadu_ps(mask, values) *
           _mm256_mmask_i32gather_ps(_mm256_setzero_ps(), mask, places, in, sizeof *in);
#else
    return _mm512_maskz_loadu_pd(mask, values) *
           _mm512_mask_i32gather_pd(_mm512_setzero_pd(), mask, places, in, sizeof *in);
#endif
}

static real sum_entries(Entries entries) {
    typedef real Half __attribute__((vector_size(sizeof entries / 2)));
    typedef real Quarter __attribute__((vector_size(sizeof entries / 4)));
    Half half = (Half){entries[0], entries[1], entries[2], entries[3]} +
                (Half){entries[4], entries[5], entries[6], entries[7]};
    Quarter quarter = (Quarter){half[0], half[1]} + (Quarter){half[2], half[3]};
    return quarter[0] + quarter[1];
}

static void gather_share(const BeCall *call, size_t thread, size_t team) {
    const int *starts = call->buffers[CSR_STARTS], *columns = call->buffers[CSR_COLUMNS];
    const real *values = call->buffers[CSR_VALUES], *in = call->buffers[CSR_IN];
    real *out = call->buffers[CSR_OUT];
    Range rows = rows_of(call, thread, team);
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        size_t k = (size_t)starts[row], end = (size_t)starts[row + 1];
        Entries sums = products_of(values + k, columns + k, in, end - k);
        prefetch_to_l2(values, k + 512);
        while ((k += GATHERED) < end)
            sums += products_of(values + k, columns + k, in, end - k);
        out[row] = sum_entries(sums);
    }
}

static const char *run_gathered(const BeCall *call) {
    return run_shares(call, gather_share);
}
#endif

void PER_BUILD(spmv_register)(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "spmv", "plain", BE_CPU, OWN_REAL, BE_PLAIN, "a loop over the rows",
         open_plain_rung, spmv_plain, NULL},
        {sizeof(BeVariant), "spmv", "tuned", BE_CPU, OWN_REAL, 0, "equal entries for each thread",
         NULL, run_tuned, NULL},
#if defined(__AVX512F__)
        {sizeof(BeVariant), "spmv", "gathered", BE_CPU, OWN_REAL, 0,
         "the same, with eight entries at a time", NULL, run_gathered, NULL},
#endif
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
