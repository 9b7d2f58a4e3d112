/* The list of CPU variants, for one build. */
#include "build.h"

void PER_BUILD(add_variants)(BeRegistrar *registrar);

void PER_BUILD(add_variants)(BeRegistrar *registrar) {
#define WORKLOAD(name, bits)                                                                       \
    if (ELEMENT_BITS <= (bits))                                                                    \
        PER_BUILD(name##_register)(registrar);
#include "workloads/list.h"
}
