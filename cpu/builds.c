/* Which instruction sets this program was built for, and which this processor has. */
#include "cpu.h"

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
#include <cpuid.h>

DECLARE_BUILD(avx2);
DECLARE_BUILD(avx512);

static bool has_f16c(void) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    return __get_cpuid(1, &a, &b, &c, &d) && c & bit_F16C;
}

/* These also ask whether the operating system saves the wide registers. */
static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") && has_f16c();
}

static bool has_avx512(void) {
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
}
#endif

const CpuBuild *cpu_builds(size_t *count) {
    static const CpuBuild builds[] = {
#if defined(__x86_64__)
        BUILD(avx512, "avx512", has_avx512),
        BUILD(avx2, "avx2", has_avx2),
#endif
        BUILD(baseline, "baseline", always),
    };
    *count = sizeof builds / sizeof *builds;
    return builds;
}
