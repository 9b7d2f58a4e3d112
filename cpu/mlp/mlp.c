/* A small network on the CPU. Its twin is kernels/mlp/.
 *
 * plain: one row at a time, so that every row reads all the weights again; see plain.c.
 * tuned: blocks of rows through our matrix product, with the activations in cache; see tuned.c. */
#include "mlp.h"

void PER_BUILD(mlp_register)(BeRegistrar *registrar) {
    static const char plain[] = "loops over one row at a time";
    static const char tuned[] = "our matmul on blocks of rows that stay in cache";
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "mlp-forward", "plain", BE_CPU, BE_F32, BE_PLAIN, plain, mlp_open_plain,
         mlp_run_plain, NULL},
        {sizeof(BeVariant), "mlp-forward", "tuned", BE_CPU, BE_F32, 0, tuned, mlp_open_tuned,
         mlp_run_tuned, NULL},
        {sizeof(BeVariant), "mlp-train", "plain", BE_CPU, BE_F32, BE_PLAIN, plain, mlp_open_plain,
         mlp_run_plain, NULL},
        {sizeof(BeVariant), "mlp-train", "tuned", BE_CPU, BE_F32, 0, tuned, mlp_open_tuned,
         mlp_run_tuned, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
