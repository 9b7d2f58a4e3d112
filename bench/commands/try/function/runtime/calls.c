#include "calls.h"

#include <setjmp.h>

/* Putting variables back is on the clock, so a file's large arrays are left as they are. */
enum { MAX_STATE_BYTES = 64 << 10 };

typedef struct {
    char *as_loaded, *as_set_up;
} Snapshots;

static Snapshots snapshots[WAYS][2];
static jmp_buf way_out;
static const char *cause_of_abandoning;

static bool can_run(LoopNeeds needs) {
#if defined(__x86_64__)
    if (needs == NEEDS_AVX512)
        return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    if (needs == NEEDS_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
    return needs == NEEDS_NOTHING;
}

const LoopBuild *build_of(LoopWay way) {
    for (size_t i = loop_program.build_count; i-- > 0;)
        if (loop_program.builds[i].way == way && can_run(loop_program.builds[i].needs))
            return &loop_program.builds[i];
    return NULL;
}

static size_t state_bytes(const LoopBuild *build, size_t part) {
    size_t bytes = (size_t)(build->variables[part][1] - build->variables[part][0]);
    return loop_program.has_state && bytes <= MAX_STATE_BYTES ? bytes : 0;
}

static void save(const LoopBuild *build, size_t part, char **snapshot) {
    size_t bytes = state_bytes(build, part);
    if (bytes > 0 && (*snapshot || (*snapshot = malloc(bytes))))
        memcpy(*snapshot, build->variables[part][0], bytes);
}

static void restore(const LoopBuild *build, size_t part, const char *snapshot) {
    if (snapshot)
        memcpy(build->variables[part][0], snapshot, state_bytes(build, part));
}

static void seed(const Problem *problem) {
    srand((unsigned)problem->seed);
    srand48((long)problem->seed);
}

void call_set_up(const Problem *problem, const LoopBuild *build, void *const *arrays) {
    Snapshots *own = snapshots[build->way];
    for (size_t part = 0; part < 2; part++) {
        if (!own[part].as_loaded)
            save(build, part, &own[part].as_loaded);
        restore(build, part, own[part].as_loaded);
    }
    seed(problem);
    if (arrays)
        build->set_up(problem->scalars, arrays);
    for (size_t part = 0; part < 2; part++)
        save(build, part, &own[part].as_set_up);
}

void call_function(const Problem *problem, const LoopBuild *build, void *const *arrays,
                   void *result) {
    for (size_t part = 0; part < 2; part++)
        restore(build, part, snapshots[build->way][part].as_set_up);
    if (loop_program.draws)
        seed(problem);
    for (size_t step = loop_program.has_own_steps ? 1 : problem_steps(problem); step > 0; step--)
        build->call(problem->scalars, arrays, result);
}

const char *call_guarded(void (*action)(void)) {
    if (setjmp(way_out) != 0)
        return cause_of_abandoning;
    action();
    return NULL;
}

void call_abandon(const char *cause) {
    cause_of_abandoning = cause;
    longjmp(way_out, 1);
}
