/* The tuned sort on keys that the generators never make: extremes, NaNs and long runs of one value.
 */
#include "expect.h"
#include "io/dtype.h"
#include "setting_up.h"
#include "support/macros.h"
#include "support/random.h"
#include "workloads/sort/sort.h"

static uint64_t awkward_key(int pattern, size_t i, size_t count, int bits) {
    const uint64_t top = UINT64_C(1) << (bits - 1), random = random_bits(3, i);
    const uint64_t infinity = bits == 32 ? 0x7F800000 : UINT64_C(0x7FF0000000000000);
    const uint64_t specials[] = {
        0, top, top - 1, UINT64_MAX, infinity, top | infinity, infinity + 1, top | (infinity + 1),
        1};
    switch (pattern) {
    case 0:
        return random; /* as floats, these include NaNs of either sign */
    case 1:
        return specials[random % COUNT_OF(specials)];
    case 2:
        return top - 1;
    case 3:
        return random % 10 ? 5 : random;
    case 5: /* runs of strays, at the ends of threads' stretches too, and special values among them
             */
        return (i + 40) % (count / 3) < 70 ? random
               : random % 97               ? i / 3
                                           : specials[random % COUNT_OF(specials)];
    case 6:
        return random % 40 ? count - i : random;
    case 7: /* in order at every sample, but with a fifth of the keys astray between them */
        return (i % ((count - 2) / 64) + 9) % ((count - 2) / 64) < 18 || i % 5 ? i : random;
    default:
        return i < count / 2 ? i : count - i;
    }
}

static void sort_pattern(const Machine *machine, const char *settings, int pattern, int threads) {
    ProblemData problem_data;
    Runner runner;
    open_problem_data(&problem_data, machine, "sort", settings, NULL);
    size_t width = be_dtype_bytes(problem_data.instance.problem.dtype),
           count = problem_data.instance.problem.items;
    for (size_t set = 0; set < problem_data.instance.sets; set++) {
        void *buffers[BE_MAX_BUFFERS];
        instance_buffers(&problem_data.instance, problem_data.instance.host, set, buffers);
        for (size_t i = 0; i < count && set == 0; i++) {
            uint64_t key = awkward_key(pattern, i, count, 8 * (int)width);
            memcpy((char *)buffers[SORT_KEYS] + i * width,
                   width == 4 ? (void *)&(uint32_t){(uint32_t)key} : &key, width);
        }
    }
    Case what = case_of(machine, &problem_data, "tuned", MODE_HOST);
    what.threads = threads;
    runner_open(&runner, machine, &problem_data, what, usual_chunking);
    call_once(&runner);
    double excess = 0;
    EXPECT(runner.set == 0);
    EXPECT_FOR(short_string("%s %s, pattern %d, %d threads", machine->build->name, settings,
                            pattern, threads)
                   .text,
               runner_verify(&runner, &excess));
    runner_close(&runner);
    problem_data_close(&problem_data);
}

int main(void) {
    size_t count = 0;
    const CpuBuild *builds = cpu_builds(&count);
    for (const CpuBuild *build = builds; build < builds + count; build++) {
        Machine machine;
        if (!machine_open_cpu(&machine, &(MachineChoices){.isa = build->name, .blas = "none"},
                              &error))
            continue;
        for (BeDtype dtype = BE_F32; dtype <= BE_I64; dtype *= 2)
            for (size_t size = 99; size < 400000; size *= 13)
                for (int pattern = 0; pattern < 8; pattern++)
                    for (int threads = 1; threads <= 3; threads += 2)
                        sort_pattern(
                            &machine,
                            short_string("dtype=%s size=%zu", dtype_of(dtype)->name, size).text,
                            pattern, threads);
    }
    return conclude();
}
