#include "trial.h"

#include "gpu.h"
#include "reference.h"
#include "support/crash.h"
#include "support/memory.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

static Setback open_cpu(Trial *trial) {
    Instance *instance = trial->instance;
    size_t bytes = trial->call.scratch_bytes + GUARD_BYTES;
    if (bytes > instance->scratch_bytes) {
        free(instance->scratch);
        instance->scratch = memory_allocate(bytes);
        instance->scratch_bytes = instance->scratch ? bytes : 0;
    }
    if (!instance->scratch)
        return (Setback){STATUS_NO_MEMORY, "no memory for its scratch"};
    memory_fill(instance->scratch, POISON, bytes);
    trial->call.scratch = instance->scratch;
    trial->block = instance->host;
    if (trial->what.variant->traits & VARIANT_FOREIGN) {
        trial->inputs_hash = instance_hash_inputs(instance);
#pragma omp parallel num_threads(trial->what.threads)
        crash_prepare_thread(omp_get_thread_num());
    }
    return (Setback){STATUS_OK, NULL};
}

Setback trial_open(Trial *trial, const Machine *machine, Instance *instance, Case what,
                   Chunking chunking) {
    *trial = (Trial){.machine = machine,
                     .instance = instance,
                     .what = what,
                     .chunking = chunking,
                     .call = {.struct_bytes = sizeof(BeCall),
                              .problem = &instance->problem,
                              .count = instance->problem.items,
                              .threads = what.threads},
                     .set = instance->sets - 1};
    if (what.mode != MODE_HOST)
        trial->call.stream = device_stream(LANE_COMPUTE);
    const char *refusal = what.variant->open ? what.variant->open(&trial->call) : NULL;
    if (refusal)
        return (Setback){STATUS_NOT_APPLICABLE, refusal};
    trial->opened = true;
    instance_reset_outputs(instance, instance->host);
    Setback setback = what.mode == MODE_HOST ? open_cpu(trial) : gpu_open(trial);
    if (!setback.cause)
        instance_buffers(instance, trial->block, trial->set, trial->call.buffers);
    return setback;
}

void trial_close(Trial *trial) {
    if (trial->opened && trial->what.variant->close)
        trial->what.variant->close(&trial->call);
    if (trial->what.mode != MODE_HOST)
        gpu_close(trial);
    omp_set_num_threads(trial->machine->threads); /* a BLAS built on OpenMP changes it */
}

void trial_rotate(Trial *trial) {
    if (trial->instance->sets == 1)
        return;
    trial->set = trial->set + 1 == trial->instance->sets ? 0 : trial->set + 1;
    instance_buffers(trial->instance, trial->block, trial->set, trial->call.buffers);
}

static const char *call_cpu(void *context) {
    Trial *trial = context;
    trial_rotate(trial);
    return trial->what.variant->run(&trial->call);
}

/* A plug-in's parallel regions may name no thread count. */
static const char *call_foreign(void *context) {
    const Trial *trial = context;
    omp_set_num_threads(trial->what.threads);
    const char *failure = call_cpu(context);
    omp_set_num_threads(trial->machine->threads);
    return failure;
}

static const char *restore_cpu(void *context) {
    const Trial *trial = context;
    instance_restore(trial->instance, trial->block, trial->what.threads);
    return NULL;
}

Subject trial_subject(Trial *trial) {
    bool restores = false;
    for (size_t buffer = 0; buffer < trial->instance->problem.buffer_count; buffer++)
        restores |= is_in_out(&trial->instance->problem, buffer);
    if (trial->what.mode == MODE_HOST)
        return (Subject){trial->what.variant->traits & VARIANT_FOREIGN ? call_foreign : call_cpu,
                         restores ? restore_cpu : NULL, trial};
    return (Subject){gpu_play, restores || trial->what.mode == MODE_MANAGED ? gpu_prepare : NULL,
                     trial};
}

/* They are mended, so that no other variant is blamed. */
static bool changed_its_inputs(Trial *trial) {
    bool changed = trial->what.mode == MODE_HOST && trial->what.variant->traits & VARIANT_FOREIGN &&
                   instance_hash_inputs(trial->instance) != trial->inputs_hash;
    if (changed)
        instance_generate(trial->instance);
    return changed;
}

Setback trial_verify(Trial *trial, double *error) {
    if (changed_its_inputs(trial)) {
        *error = INFINITY;
        return (Setback){STATUS_WRONG,
                         "it changed an input; such a buffer needs the roles BE_IN | BE_OUT"};
    }
    bool guarded = true;
    const char *failure = NULL;
    if (trial->what.mode == MODE_HOST)
        guarded = guard_is_intact((char *)trial->call.scratch + trial->call.scratch_bytes, POISON);
    else
        failure = gpu_collect(trial, &guarded);
    char *outputs = trial->managed ? trial->managed : trial->instance->host;
    failure = failure ? failure : reference_verify(trial->instance, outputs, trial->set, error);
    if (failure)
        return (Setback){STATUS_FAILED, failure};
    *error = guarded ? *error : INFINITY;
    return setback_if(*error <= 1 ? NULL
                      : guarded   ? "the answer is wrong, or was written outside its buffer"
                                  : "it wrote outside its buffers",
                      STATUS_WRONG);
}

int trial_team(const Trial *trial) {
    return trial->what.variant->traits & BE_OWN_THREADS ? 0 : trial->what.threads;
}
