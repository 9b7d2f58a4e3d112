#include "calls.h"

#include "state.h"

#include <setjmp.h>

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

void *be_tried_array(void *const *arrays, int a) {
    return arrays[a];
}

static void seed(const Problem *problem) {
    srand((unsigned)problem->seed);
    srand48((long)problem->seed);
}

void call_set_up(const Problem *problem, const LoopBuild *build, void *const *arrays) {
    state_reset(build);
    seed(problem);
    if (arrays)
        build->set_up(problem->scalars, arrays);
    if (problem->profile.carries_state)
        state_save(build);
}

void call_function(const Problem *problem, const LoopBuild *build, void *const *arrays,
                   void *result) {
    if (problem->profile.carries_state)
        state_restore(build);
    if (loop_program.uses_rand)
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
