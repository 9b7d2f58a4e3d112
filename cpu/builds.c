/* Which instruction sets this program was built for. */
#include "cpu.h"
#include "isa.h"

#define DECLARE_BUILD(isa)                                                                         \
    void add_variants_##isa##_32(BeRegistrar *registrar);                                          \
    void add_variants_##isa##_64(BeRegistrar *registrar);                                          \
    extern const CpuCeilingLoops ceiling_loops_##isa##_32, ceiling_loops_##isa##_64

#define BUILD(isa, name, supported)                                                                \
    {                                                                                              \
        name, supported, {add_variants_##isa##_32, add_variants_##isa##_64}, {                     \
            &ceiling_loops_##isa##_32, &ceiling_loops_##isa##_64                                   \
        }                                                                                          \
    }

DECLARE_BUILD(baseline);

static bool always(void) {
    return true;
}

#if defined(__x86_64__)
DECLARE_BUILD(avx2);
DECLARE_BUILD(avx512);

#endif

const CpuBuild *cpu_builds(size_t *count) {
    static const CpuBuild builds[] = {
#if defined(__x86_64__)
        BUILD(avx512, "avx512", processor_has_avx512),
        BUILD(avx2, "avx2", processor_has_avx2),
#endif
        BUILD(baseline, "baseline", always),
    };
    *count = sizeof builds / sizeof *builds;
    return builds;
}
