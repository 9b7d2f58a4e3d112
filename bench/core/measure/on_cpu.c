/* A case on the CPU. */
#include "case.h"

#include "core/machine/placement.h"
#include "core/sandbox/crash.h"
#include "support/memory.h"

#include <omp.h>

static bool is_foreign(const Runner *runner) {
    return runner->what.variant->traits & VARIANT_FOREIGN;
}

static bool open_cpu(Runner *runner) {
    size_t bytes = runner->call.scratch_bytes + GUARD_BYTES;
    runner->call.scratch = cpu_memory_scratch(&runner->problem_data->cpu, bytes);
    if (!runner->call.scratch)
        return runner_passes(runner, "no memory for its scratch", STATUS_NO_MEMORY);
    placement_reset(runner->call.scratch, bytes);
    placement_spread(runner->call.scratch, bytes, runner->what.threads);
    memory_fill(runner->call.scratch, POISON, bytes);
    runner->block = runner->instance->host;
    if (is_foreign(runner)) {
        runner->inputs_hash = instance_hash_inputs(runner->instance);
#pragma omp parallel num_threads(runner->what.threads)
        crash_prepare_thread(omp_get_thread_num());
    }
    return true;
}

/* A plug-in's parallel regions may name no thread count. */
static const char *call(void *context) {
    Runner *runner = context;
    runner_rotate(runner);
    if (!is_foreign(runner))
        return runner->what.variant->run(&runner->call);
    omp_set_num_threads(runner->what.threads);
    const char *failure = runner->what.variant->run(&runner->call);
    omp_set_num_threads(runner->machine->threads);
    return failure;
}

static const char *prepare(void *context) {
    const Runner *runner = context;
    instance_restore(runner->instance, runner->block, runner->what.threads);
    return NULL;
}

/* Inputs that were changed are repaired, so that no other variant is blamed. */
static bool collect(Runner *runner, bool *guarded) {
    *guarded = guard_is_intact((char *)runner->call.scratch + runner->call.scratch_bytes, POISON);
    if (!is_foreign(runner) || instance_hash_inputs(runner->instance) == runner->inputs_hash)
        return true;
    instance_generate(runner->instance);
    return runner_passes(runner, CHANGED_AN_INPUT, STATUS_WRONG);
}

const Side on_cpu = {.open = open_cpu, .call = call, .prepare = prepare, .collect = collect};
