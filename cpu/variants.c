/* The list of CPU variants, for one build. */
#include "build.h"

void PER_BUILD(add_variants)(BeRegistrar *registrar);

void PER_BUILD(add_variants)(BeRegistrar *registrar) {
    matmul_register(registrar);
    dot_register(registrar);
    sort_register(registrar);
#if ELEMENT_BITS == 32
    tree_register(registrar);
    mlp_register(registrar);
    intensity_register(registrar);
    branch_register(registrar);
#endif
}
