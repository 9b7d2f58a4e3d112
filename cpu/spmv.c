/* A sparse matrix times a vector, on the CPU. Its twin is kernels/spmv.cu.
 *
 * tuned: threads get equal numbers of entries, and not of rows. */
#include "rows.h"

#include "workloads/spmv_plain.h"

static void multiply_share(const BeCall *call, size_t thread, size_t team) {
    multiply_rows(call, rows_of(call, thread, team), call->buffers[CSR_IN], call->buffers[CSR_OUT]);
}

static const char *run_tuned(const BeCall *call) {
    return run_shares(call, multiply_share);
}

void PER_BUILD(spmv_register)(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "spmv", "plain", BE_CPU, OWN_REAL, BE_PLAIN, "a loop over the rows",
         open_plain_rung, spmv_plain, NULL},
        {sizeof(BeVariant), "spmv", "tuned", BE_CPU, OWN_REAL, 0, "equal entries for each thread",
         NULL, run_tuned, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
