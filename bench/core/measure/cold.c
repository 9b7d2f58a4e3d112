/* A situation: the data is in no cache, the CPU's or the GPU's. The threads are awake. */
#include "situation.h"

#include "caches.h"

static void flush_host(const Runner *runner) {
    const Instance *instance = runner->instance;
    const BeCall *call = &runner->call;
    int team = runner_team(runner);
    if (!mode_has(runner->what.mode, ON_GPU)) {
        caches_flush(call->scratch, call->scratch_bytes, team);
        caches_flush(call->state, call->state_bytes, team);
    }
    for (size_t i = 0; i < runner->schedule.count; i++) {
        const Step *step = &runner->schedule.steps[i];
        if (step->kind == STEP_HOST_COPY)
            caches_flush(runner->machine->slots + (size_t)step->slot * SLOT_BYTES, step->count,
                         team);
    }
    caches_flush(runner->managed ? runner->managed : instance->host, instance->block_bytes, team);
}

static const char *flush_caches(void *context) {
    Runner *runner = context;
    Mode mode = runner->what.mode;
    if (!CACHES_CAN_FLUSH)
        return "cold calls need an x86-64 or AArch64 processor, whose caches can be flushed";
    RETURN_IF_FAILED(runner_restore(runner));
    if (!mode_has(mode, ON_GPU) || mode_has(mode, MOVES_DATA))
        flush_host(runner);
    return mode_has(mode, ON_GPU) ? runner->call.device->flush_cache(runner->call.device) : NULL;
}

TimedCall cold_timed_call(Runner *runner) {
    TimedCall timed = runner_timed_call(runner);
    timed.prepare = flush_caches;
    timed.skips_warm_up = true;
    return timed;
}
