#include "gpu.h"

#include "machine/host.h"
#include "support/clock.h"
#include "support/memory.h"

#include <stdlib.h>

enum { PAGE_BYTES = 4096, SHARED_COPY_BYTES = 128 << 10, MOST_PASSES = 9 };

void gpu_forget(Instance *instance) {
    if (instance->pinned)
        device_unpin(instance->host);
    if (instance->device)
        device_release(MEMORY_DEVICE, instance->device);
}

static const char *allocate(MemoryKind kind, size_t bytes, char **memory, double *seconds) {
    void *allocated = NULL;
    double start_s = clock_now_s();
    const char *failure = device_allocate(kind, bytes, &allocated);
    *seconds += clock_now_s() - start_s;
    *memory = failure ? NULL : allocated;
    return failure;
}

/* The host's buffers are pinned where they lie, so that no mode needs a second copy of them. */
static const char *set_pinned(Instance *instance, bool pinned) {
    if (pinned == instance->pinned)
        return NULL;
    double start_s = clock_now_s();
    const char *failure = NULL;
    if (pinned)
        failure = device_pin(instance->host, instance->block_bytes);
    else
        device_unpin(instance->host);
    instance->pin_s = clock_now_s() - start_s;
    instance->pinned = pinned && !failure;
    return failure;
}

/* Asking for more managed memory than the card has free can hang the GPU. */
static Setback open_managed(Trial *trial) {
    const Instance *instance = trial->instance;
    size_t free_bytes = 0;
    if (instance_bytes(instance, ROLE_KEPT, 0) > 0)
        return (Setback){STATUS_NOT_APPLICABLE,
                         "managed memory decides for itself what stays on the GPU"};
    if (!trial->machine->gpu.has_managed_paging)
        return (Setback){STATUS_NOT_APPLICABLE, "this GPU does not page managed memory on demand"};
    const char *failure = device_free_bytes(&free_bytes);
    if (failure)
        return (Setback){STATUS_FAILED, failure};
    if (instance->block_bytes > free_bytes / 2 ||
        (instance->block_bytes > PARALLEL_BYTES &&
         (double)instance->block_bytes > host_free_bytes()))
        return (Setback){STATUS_NO_MEMORY, "too little free memory for a managed copy"};
    failure = allocate(MEMORY_MANAGED, instance->block_bytes, &trial->managed, &trial->allocate_s);
    if (failure)
        return (Setback){STATUS_NO_MEMORY, failure};
    trial->block = trial->managed;
    failure = device_bring_home(trial->managed, instance->block_bytes);
    if (!failure)
        memory_copy(trial->managed, instance->host, instance->block_bytes,
                    instance->block_bytes >= PARALLEL_BYTES ? trial->machine->threads : 1);
    return setback_if(failure, STATUS_FAILED);
}

static bool stays_on_device(const Trial *trial, size_t buffer) {
    return trial->what.mode == MODE_RESIDENT ||
           trial->instance->problem.buffer_roles[buffer] & ROLE_KEPT;
}

/* Adds the time to `kept_s`, if the buffer is one that --keep moves just once. */
static const char *copy_whole(const Instance *instance, size_t buffer, Direction direction,
                              double *kept_s) {
    size_t first = instance->offsets[buffer];
    char *host = instance->host + first, *device = instance->device + first;
    bool up = direction == COPY_UP;
    double start_s = clock_now_s();
    const char *failure = device_copy(up ? device : host, up ? host : device,
                                      instance_guard(instance, buffer) - first, direction);
    failure = failure ? failure : device_finish(LANE_COMPUTE);
    if (instance->problem.buffer_roles[buffer] & ROLE_KEPT)
        *kept_s +=
            (clock_now_s() - start_s) / (instance->strides[buffer] ? (double)instance->sets : 1);
    return failure;
}

/* Everything on the device is poisoned, so a copy that a mode leaves out gives a wrong answer. */
static const char *prepare_device(Trial *trial) {
    Instance *instance = trial->instance;
    const BeProblem *problem = &instance->problem;
    bool resident = trial->what.mode == MODE_RESIDENT;
    bool still_there =
        resident && instance->inputs_on_device && instance_bytes(instance, ROLE_KEPT, 0) == 0;
    const char *failure =
        still_there ? NULL : device_fill(instance->device, POISON, instance->block_bytes);
    for (size_t buffer = 0; buffer < problem->buffer_count && !failure; buffer++) {
        size_t original = instance->originals[buffer], bytes = be_buffer_bytes(problem, buffer);
        if (!still_there && problem->buffer_roles[buffer] & BE_OUT)
            failure = device_fill(instance->device + instance_guard(instance, buffer), OUTPUT_GUARD,
                                  GUARD_BYTES);
        if (failure || !stays_on_device(trial, buffer))
            continue;
        if (!(problem->buffer_roles[buffer] & BE_IN))
            failure = device_fill(instance->device + instance->offsets[buffer], POISON, bytes);
        else if (!still_there)
            failure = copy_whole(instance, buffer, COPY_UP, &trial->keep_up_s);
        if (!failure && !still_there && is_in_out(problem, buffer))
            failure =
                device_copy(instance->device + original, instance->host + original, bytes, COPY_UP);
    }
    instance->inputs_on_device =
        resident && !failure && !(trial->what.variant->traits & VARIANT_FOREIGN);
    return failure ? failure : device_finish(LANE_COMPUTE);
}

static Setback open_copied(Trial *trial) {
    Instance *instance = trial->instance;
    Mode mode = trial->what.mode;
    const char *failure = instance->device ? NULL
                                           : allocate(MEMORY_DEVICE, instance->block_bytes,
                                                      &instance->device, &instance->allocate_s);
    if (!failure && mode != MODE_RESIDENT)
        failure = set_pinned(instance, mode == MODE_PINNED || mode == MODE_OVERLAPPED);
    if (failure)
        return (Setback){STATUS_NO_MEMORY, failure};
    trial->allocate_s += instance->allocate_s;
    trial->block = instance->device;
    return setback_if(prepare_device(trial), STATUS_FAILED);
}

static Setback open_scratch(Trial *trial) {
    if (trial->call.scratch_bytes == 0)
        return (Setback){STATUS_OK, NULL};
    char *scratch = NULL;
    size_t bytes = trial->call.scratch_bytes + GUARD_BYTES;
    const char *failure = allocate(MEMORY_DEVICE, bytes, &scratch, &trial->allocate_s);
    trial->call.scratch = scratch;
    return failure ? (Setback){STATUS_NO_MEMORY, failure}
                   : setback_if(device_fill(scratch, POISON, bytes), STATUS_FAILED);
}

Setback gpu_open(Trial *trial) {
    const BeProblem *problem = &trial->instance->problem;
    bool sliceable = trial->instance->workload->traits & BE_SLICEABLE;
    if (trial->what.mode == MODE_OVERLAPPED && !sliceable)
        return (Setback){STATUS_NOT_APPLICABLE, "this workload cannot be cut into slices"};
    trial->schedule = schedule_build(problem, trial->what.mode,
                                     sliceable ? slices_for(problem, trial->chunking) : 1,
                                     trial->chunking, false);
    if (trial->schedule.starved)
        return (Setback){STATUS_NO_MEMORY, "no memory for its schedule"};
    Setback setback = open_scratch(trial);
    if (setback.cause)
        return setback;
    return trial->what.mode == MODE_MANAGED ? open_managed(trial) : open_copied(trial);
}

void gpu_close(Trial *trial) {
    device_release(MEMORY_DEVICE, trial->call.scratch);
    device_release(MEMORY_MANAGED, trial->managed);
    free(trial->schedule.steps);
}

static const char *play_copy(const Trial *trial, const Step *step) {
    char *device = (char *)trial->call.buffers[step->buffer] + step->first;
    char *host = trial->instance->host + (device - trial->block);
    char *slot =
        step->slot == NO_SLOT ? host : trial->machine->slots + (size_t)step->slot * SLOT_BYTES;
    bool up = step->direction == COPY_UP;
    if (step->kind == STEP_HOST_COPY) {
        memory_copy(up ? slot : host, up ? host : slot, step->count,
                    step->count >= SHARED_COPY_BYTES ? trial->what.threads : 1);
        return NULL;
    }
    char *to = up ? device : slot, *from = up ? slot : device;
    return step->kind == STEP_COPY
               ? device_copy(to, from, step->count, step->direction)
               : device_queue_copy(step->lane, to, from, step->count, step->direction);
}

/* Touches each page that the bytes lie in. */
static void touch_pages(volatile char *bytes, size_t count, bool writing) {
    for (size_t i = 0; i < count + PAGE_BYTES - 1; i += PAGE_BYTES) {
        size_t at = i < count ? i : count - 1;
        char byte = bytes[at];
        if (writing)
            bytes[at] = byte;
    }
}

static const char *play_step(Trial *trial, const Step *step) {
    switch (step->kind) {
    case STEP_LAUNCH:
        trial->call.first = step->first;
        trial->call.count = step->count;
        return trial->what.variant->run(&trial->call);
    case STEP_SIGNAL:
        return device_signal(step->lane, step->event);
    case STEP_HOLD_LANE:
        return device_hold_lane(step->lane, step->event);
    case STEP_HOLD_HOST:
        return device_hold_host(step->event);
    case STEP_FINISH:
        return trial->what.variant->traits & VARIANT_FOREIGN ? device_finish_all()
                                                             : device_finish(step->lane);
    case STEP_READ:
        touch_pages(trial->call.buffers[step->buffer], step->count, false);
        return NULL;
    case STEP_MARK:
        trial->marks_s[trial->marks++ % 2] = clock_now_s();
        return NULL;
    default:
        return play_copy(trial, step);
    }
}

const char *gpu_play(void *context) {
    Trial *trial = context;
    const char *failure = NULL;
    trial_rotate(trial);
    for (size_t i = 0; i < trial->schedule.count && !failure; i++)
        failure = play_step(trial, &trial->schedule.steps[i]);
    return failure;
}

/* Left alone, the pages would stay on the GPU, and every call but the first be a resident one. */
static const char *hand_to_host(const Trial *trial) {
    const char *failure = device_bring_home(trial->managed, trial->instance->block_bytes);
    if (!failure) {
        touch_pages(trial->managed, trial->instance->block_bytes, true);
        instance_restore(trial->instance, trial->managed, 1);
    }
    return failure;
}

const char *gpu_prepare(void *context) {
    const Trial *trial = context;
    const Instance *instance = trial->instance;
    const char *failure = NULL;
    if (trial->managed)
        return hand_to_host(trial);
    if (trial->what.mode != MODE_RESIDENT)
        instance_restore(instance, instance->host, trial->what.threads ? trial->what.threads : 1);
    for (size_t buffer = 0; buffer < instance->problem.buffer_count && !failure; buffer++)
        if (is_in_out(&instance->problem, buffer) && stays_on_device(trial, buffer))
            failure = device_copy(instance->device + instance->offsets[buffer],
                                  instance->device + instance->originals[buffer],
                                  be_buffer_bytes(&instance->problem, buffer), COPY_WITHIN);
    return failure ? failure : device_finish(LANE_COMPUTE);
}

static const char *look_at_guard(const char *guard, int byte, bool *guarded) {
    char copy[GUARD_BYTES];
    const char *failure = device_copy(copy, guard, GUARD_BYTES, COPY_DOWN);
    *guarded &= failure || guard_is_intact(copy, byte);
    return failure;
}

const char *gpu_collect(Trial *trial, bool *guarded) {
    Instance *instance = trial->instance;
    const char *scratch = trial->call.scratch;
    trial->keep_down_s = 0;
    const char *failure =
        scratch ? look_at_guard(scratch + trial->call.scratch_bytes, POISON, guarded) : NULL;
    for (size_t buffer = 0; buffer < instance->problem.buffer_count && !trial->managed; buffer++) {
        size_t first = instance->offsets[buffer], end = instance_guard(instance, buffer);
        if (!(instance->problem.buffer_roles[buffer] & BE_OUT))
            continue;
        if (!failure && stays_on_device(trial, buffer))
            failure = copy_whole(instance, buffer, COPY_DOWN, &trial->keep_down_s);
        failure = failure ? failure
                          : look_at_guard(instance->device + first - GUARD_BYTES, POISON, guarded);
        failure = failure ? failure : look_at_guard(instance->device + end, OUTPUT_GUARD, guarded);
    }
    instance->inputs_on_device &= *guarded;
    return failure;
}

const char *gpu_time_phases(Trial *trial, size_t passes, double phases_s[3]) {
    Schedule whole = trial->schedule;
    trial->schedule =
        schedule_build(&trial->instance->problem, trial->what.mode, 1, trial->chunking, true);
    const char *failure = trial->schedule.starved ? "out of memory" : NULL;
    double seconds[3][MOST_PASSES] = {{0}};
    passes = passes < MOST_PASSES ? passes : MOST_PASSES;
    /* A variant may prepare itself anew for the one long slice, so that pass comes twice. */
    if (!failure && whole.slices > 1)
        failure = gpu_play(trial);
    for (size_t pass = 0; pass < passes && !failure; pass++) {
        failure = trial_subject(trial).prepare ? gpu_prepare(trial) : NULL;
        double start_s = clock_now_s();
        failure = failure ? failure : gpu_play(trial);
        seconds[2][pass] = clock_now_s() - trial->marks_s[1];
        seconds[1][pass] = trial->marks_s[1] - trial->marks_s[0];
        seconds[0][pass] = trial->marks_s[0] - start_s;
    }
    for (size_t phase = 0; phase < 3; phase++)
        phases_s[phase] = median_interval(seconds[phase], passes).value;
    free(trial->schedule.steps);
    trial->schedule = whole;
    return failure;
}
