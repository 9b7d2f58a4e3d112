#include "runner.h"

#include "core/machine/threads.h"
#include "core/sandbox/current_callback.h"
#include "io/dtype.h"
#include "play.h"
#include "support/clock.h"

#include <math.h>
#include <omp.h>

static const Side *side_of(const Runner *runner) {
    return mode_has(runner->what.mode, ON_GPU) ? &on_gpu : &on_cpu;
}

/* Noting each call would add to its time, so an open runner counts as inside its variant
 * throughout. */
static void enter_variant(const Runner *runner) {
    ENTER_CALLBACK(runner->what.variant, run, runner->what.variant->name);
}

static const char *open_variant(const BeVariant *variant, BeCall *call) {
    ENTER_CALLBACK(variant, open, variant->name);
    const char *refusal = variant->open ? variant->open(call) : NULL;
    current_callback_leave();
    return refusal;
}

/* Without tensor cores for a type, a library would quietly compute in another. */
static const char *lack_of_type(const DeviceInfo *gpu, const BeVariant *variant, BeDtype dtype) {
    static LongString lack;
    int needed = dtype_of(dtype)->tensor_cores_from;
    if (variant->traits & VARIANT_FOREIGN || 10 * gpu->major + gpu->minor >= needed)
        return NULL;
    SET_TEXT(lack.text, "this GPU has no %s: that needs compute capability %d.%d, and it has %d.%d",
             dtype_of(dtype)->name, needed / 10, needed % 10, gpu->major, gpu->minor);
    return lack.text;
}

bool runner_open(Runner *runner, const Machine *machine, ProblemData *problem_data, Case what,
                 Chunking chunking) {
    Instance *instance = &problem_data->instance;
    *runner = (Runner){.machine = machine,
                       .problem_data = problem_data,
                       .instance = instance,
                       .what = what,
                       .chunking = chunking,
                       .call = {.struct_bytes = sizeof(BeCall),
                                .problem = &instance->problem,
                                .count = instance->problem.items,
                                .threads = what.threads,
                                .copy = machine_has_gpu(machine) ? play_own_copy : NULL},
                       .set = instance->sets - 1};
    cpu_plan_trials.plan_s = cpu_plan_trials.spent_s = 0;
    if (mode_has(what.mode, ON_GPU)) {
        runner->call.device = machine->gpu;
        machine->gpu->inexact = NULL;
        runner->call.stream = machine->gpu->streams[STREAM_COMPUTE];
        if (!runner_passes(runner,
                           lack_of_type(&machine->gpu->info, what.variant, instance->problem.dtype),
                           STATUS_NOT_APPLICABLE) ||
            !runner_passes(runner, machine_grant_libraries(machine->gpu, what.variant->traits),
                           STATUS_NOT_APPLICABLE))
            return false;
    } else if (!runner_passes(runner, machine_start_cpu_libraries(what.variant->traits),
                              STATUS_NOT_APPLICABLE)) {
        return false;
    }
    double start_s = clock_now_s();
    if (!runner_passes(runner, open_variant(what.variant, &runner->call), STATUS_NOT_APPLICABLE))
        return false;
    runner->plan_s =
        instance->workload->suite == SUITE_PATTERNS && what.variant->traits & VARIANT_LIBRARY
            ? fmax(clock_now_s() - start_s, cpu_plan_trials.plan_s)
            : NAN;
    runner->opened = true;
    instance_reset_outputs(instance, instance->host);
    if (!side_of(runner)->open(runner))
        return false;
    instance_buffers(instance, runner->block, runner->set, runner->call.buffers);
    enter_variant(runner);
    return true;
}

void runner_close(Runner *runner) {
    const BeVariant *variant = runner->what.variant;
    if (runner->opened && variant->close) {
        ENTER_CALLBACK(variant, close, variant->name);
        variant->close(&runner->call);
    }
    current_callback_leave();
    if (side_of(runner)->close)
        side_of(runner)->close(runner);
    omp_set_num_threads(runner->machine->threads); /* a BLAS built on OpenMP changes it */
    omp_set_dynamic(0);                            /* and a plug-in may change this */
}

TimedCall runner_timed_call(Runner *runner) {
    bool prepares =
        mode_has(runner->what.mode, PAGES) || updates_in_place(&runner->instance->problem);
    return (TimedCall){.call = side_of(runner)->call,
                       .prepare = prepares ? side_of(runner)->prepare : NULL,
                       .wait = mode_has(runner->what.mode, QUEUES) ? play_wait : NULL,
                       .context = runner};
}

const char *runner_restore(Runner *runner) {
    TimedCall timed = runner_timed_call(runner);
    return timed.prepare ? timed.prepare(runner) : NULL;
}

bool runner_call(Runner *runner, double *seconds) {
    return runner_passes(runner, sampler_time(runner_timed_call(runner), 1, seconds),
                         STATUS_FAILED);
}

bool runner_poison_outputs(Runner *runner) {
    instance_reset_outputs(runner->instance, runner->instance->host);
    return !side_of(runner)->poison ||
           runner_passes(runner, side_of(runner)->poison(runner), STATUS_FAILED);
}

static bool check_outputs(Runner *runner, double *error) {
    bool guarded = true;
    char *outputs = runner->managed ? runner->managed : runner->instance->host;
    *error = INFINITY;
    if (!side_of(runner)->collect(runner, &guarded) ||
        !runner_passes(runner,
                       reference_verify(&runner->problem_data->reference, runner->instance, outputs,
                                        runner->set, error),
                       STATUS_FAILED))
        return false;
    if (!guarded) {
        *error = INFINITY;
        return runner_passes(runner, "it wrote outside its buffers", STATUS_WRONG);
    }
    const Device *gpu = runner->call.device;
    if (!(*error <= 1) && gpu && gpu->inexact)
        return runner_passes(runner, gpu->inexact, STATUS_NOT_APPLICABLE);
    return *error <= 1 ||
           runner_passes(runner, "the answer is wrong, or was written outside its buffer",
                         STATUS_WRONG);
}

bool runner_verify(Runner *runner, double *error) {
    current_callback_leave();
    bool right = check_outputs(runner, error);
    enter_variant(runner);
    return right;
}

int runner_team(const Runner *runner) {
    return runner->what.variant->traits & BE_OWN_THREADS ? 0 : runner->what.threads;
}

/* Others' code, such as MKL's solvers, may change its team's size within a call. */
void runner_enter(const Runner *runner) {
    threads_enter(runner_team(runner));
    if (runner->what.variant->traits & (VARIANT_LIBRARY | VARIANT_FOREIGN))
        threads_free_main();
}

void runner_leave(const Runner *runner) {
    threads_leave(runner_team(runner));
}

static Rung rung_of(const BeVariant *variant) {
    if (variant->traits & BE_PLAIN)
        return RUNG_FIRST;
    if (variant->traits & VARIANT_LIBRARY)
        return RUNG_LIBRARY;
    return variant->traits & VARIANT_MIDDLE ? RUNG_MIDDLE : RUNG_TOP;
}

Timing timing_for(const Instance *instance, Case what) {
    Timing timing = timing_blank();
    timing.key = instance->key;
    APPEND(timing.key.variant, "%s", what.variant->name);
    timing.key.side = what.variant->side;
    timing.key.mode = what.mode;
    timing.key.threads = (size_t)what.threads;
    timing.suite = instance->workload->suite;
    timing.traits = instance->workload->traits;
    timing.rung = rung_of(what.variant);
    timing.libraries = what.variant->traits >> LIBRARY_SHIFT;
    APPEND(timing.size_unit, "%s", instance->workload->base.size_unit);
    APPEND(timing.work_unit, "%s", instance->workload->base.work_unit);
    timing.work = instance->problem.work;
    timing.bytes_in = instance_bytes(instance, BE_IN, 0);
    timing.bytes_out = instance_bytes(instance, BE_OUT, 0);
    timing.launches = instance->problem.launches > 0 ? instance->problem.launches : NAN;
    timing.traffic_bytes =
        instance->problem.traffic_bytes > 0 ? instance->problem.traffic_bytes : NAN;
    timing.kept_in = timing.bytes_in - instance_bytes(instance, BE_IN, ROLE_KEPT);
    timing.kept_out = timing.bytes_out - instance_bytes(instance, BE_OUT, ROLE_KEPT);
    bool moves = mode_has(what.mode, MOVES_DATA);
    timing.bytes_up = moves ? instance_bytes(instance, BE_IN, ROLE_KEPT) : 0;
    timing.bytes_down = moves ? instance_bytes(instance, BE_OUT, ROLE_KEPT) : 0;
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++)
        if (mode_has(what.mode, QUEUES) && host_needs(&instance->problem, buffer))
            timing.traits |= TRAIT_HOST_NEEDS_RESULT;
    return timing;
}

Case case_of_key(const Machine *machine, const Workload *workload, const CaseKey *key) {
    return (Case){
        registry_variant(&machine->registry, workload, key->dtype, key->side, key->variant),
        key->mode, (int)key->threads};
}
