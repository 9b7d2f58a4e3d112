/* A case on the GPU: all that happens around its calls, off the clock. */
#include "play.h"
#include "support/clock.h"
#include "support/host.h"
#include "support/memory.h"

#include <stdlib.h>

/* Asking for more managed memory than the card has free can hang the GPU. */
static bool open_managed(Runner *runner, Device *gpu) {
    const Instance *instance = runner->instance;
    size_t free_bytes = 0, bytes = instance->block_bytes;
    if (instance->key.keep != KEEP_NONE)
        return runner_passes(runner, "managed memory decides for itself what stays on the GPU",
                             STATUS_NOT_APPLICABLE);
    if (!gpu->info.has_managed_paging)
        return runner_passes(runner, "this GPU does not page managed memory on demand",
                             STATUS_NOT_APPLICABLE);
    if (!runner_passes(runner, gpu->free_bytes(gpu, &free_bytes), STATUS_FAILED))
        return false;
    bool fits =
        bytes <= free_bytes / 2 && (bytes <= PARALLEL_BYTES || (double)bytes <= host_free_bytes());
    const char *refusal =
        fits ? gpu_allocate(gpu, MEMORY_MANAGED, bytes, &runner->managed, &runner->allocate_s)
             : "too little free memory for a managed copy";
    if (!runner_passes(runner, refusal, STATUS_NO_MEMORY) ||
        !runner_passes(runner, gpu->prefetch_to_host(gpu, runner->managed, bytes), STATUS_FAILED))
        return false;
    runner->block = runner->managed;
    memory_copy(&(Piece){runner->managed, instance->host, bytes}, 1,
                bytes >= PARALLEL_BYTES ? runner->machine->threads : 1);
    return true;
}

static bool stays_on_device(const Runner *runner, size_t buffer) {
    return !mode_has(runner->what.mode, MOVES_DATA) ||
           runner->instance->problem.buffer_roles[buffer] & ROLE_KEPT;
}

/* Adds the time to `kept_s`, if the buffer is one that --keep moves just once. */
static const char *copy_whole(const Runner *runner, Device *gpu, size_t buffer, Direction direction,
                              double *kept_s) {
    const Instance *instance = runner->instance;
    size_t first = instance->offsets[buffer], bytes = instance_guard(instance, buffer) - first;
    char *host = instance->host + first, *device = runner->block + first;
    bool up = direction == COPY_UP;
    double start_s = clock_now_s();
    RETURN_IF_FAILED(gpu->copy(gpu, up ? device : host, up ? host : device, bytes, direction));
    RETURN_IF_FAILED(gpu->finish(gpu, STREAM_COMPUTE));
    if (instance->problem.buffer_roles[buffer] & ROLE_KEPT)
        *kept_s +=
            (clock_now_s() - start_s) / (instance->strides[buffer] ? (double)instance->sets : 1);
    return NULL;
}

/* Everything on the device is poisoned, so a copy that a mode leaves out gives a wrong answer. */
static const char *load_block(Runner *runner, Device *gpu) {
    const Instance *instance = runner->instance;
    const BeProblem *problem = &instance->problem;
    char *block = runner->block;
    RETURN_IF_FAILED(gpu->fill(gpu, block, POISON, instance->block_bytes));
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++) {
        size_t original = instance->originals[buffer];
        if (problem->buffer_roles[buffer] & BE_OUT)
            RETURN_IF_FAILED(gpu->fill(gpu, block + instance_guard(instance, buffer), OUTPUT_GUARD,
                                       GUARD_BYTES));
        if (stays_on_device(runner, buffer) && problem->buffer_roles[buffer] & BE_IN)
            RETURN_IF_FAILED(copy_whole(runner, gpu, buffer, COPY_UP, &runner->keep_up_s));
        if (stays_on_device(runner, buffer) && is_in_out(problem, buffer))
            RETURN_IF_FAILED(gpu->copy(gpu, block + original, instance->host + original,
                                       be_buffer_bytes(problem, buffer), COPY_UP));
    }
    return gpu->finish(gpu, STREAM_COMPUTE);
}

static const char *poison_outputs(Runner *runner, Device *gpu) {
    const BeProblem *problem = &runner->instance->problem;
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++)
        if (!(problem->buffer_roles[buffer] & BE_IN))
            RETURN_IF_FAILED(gpu->fill(gpu, runner->block + runner->instance->offsets[buffer],
                                       POISON, be_buffer_bytes(problem, buffer)));
    return NULL;
}

/* The inputs that the last case left on the GPU are reused, unless a plug-in may have changed
 * them. */
static bool open_copied(Runner *runner, Device *gpu) {
    GpuMemory *memory = &runner->problem_data->gpu;
    bool resident = !mode_has(runner->what.mode, MOVES_DATA);
    const char *refusal = NULL;
    memory->device = gpu;
    if (!memory->block)
        refusal = gpu_allocate(gpu, MEMORY_DEVICE, runner->instance->block_bytes, &memory->block,
                               &memory->allocate_s);
    if (!refusal && !resident)
        refusal = gpu_memory_pin(memory, runner->instance, mode_has(runner->what.mode, PINS_HOST));
    if (!runner_passes(runner, refusal, STATUS_NO_MEMORY))
        return false;
    runner->allocate_s += memory->allocate_s;
    runner->block = memory->block;
    bool loaded = resident && memory->holds_inputs && runner->instance->key.keep == KEEP_NONE;
    bool ready =
        runner_passes(runner, (loaded ? poison_outputs : load_block)(runner, gpu), STATUS_FAILED);
    memory->holds_inputs = ready && resident && !(runner->what.variant->traits & VARIANT_FOREIGN);
    return ready;
}

static bool open_scratch(Runner *runner, Device *gpu) {
    char *scratch = NULL;
    size_t bytes = runner->call.scratch_bytes + GUARD_BYTES;
    const char *refusal = gpu_allocate(gpu, MEMORY_DEVICE, bytes, &scratch, &runner->allocate_s);
    runner->call.scratch = scratch;
    return runner_passes(runner, refusal, STATUS_NO_MEMORY) &&
           runner_passes(runner, gpu->fill(gpu, scratch, POISON, bytes), STATUS_FAILED);
}

static bool open_gpu(Runner *runner) {
    const BeProblem *problem = &runner->instance->problem;
    Device *gpu = runner->call.device;
    Mode mode = runner->what.mode;
    bool sliceable = instance_is_sliceable(runner->instance);
    if (!sliceable && mode_has(mode, SLICES) && !mode_has(mode, STAGES))
        return runner_passes(runner, "this workload cannot be cut into slices",
                             STATUS_NOT_APPLICABLE);
    if (mode_has(mode, QUEUES) && updates_in_place(problem))
        return runner_passes(runner,
                             "it updates data in place, so only a first call can be checked",
                             STATUS_NOT_APPLICABLE);
    size_t slices = sliceable ? slices_for(problem, runner->chunking) : 1;
    runner->schedule = schedule_build(problem, mode, slices, runner->chunking, false);
    if (runner->schedule.out_of_memory)
        return runner_passes(runner, "no memory for its schedule", STATUS_NO_MEMORY);
    return (runner->call.scratch_bytes == 0 || open_scratch(runner, gpu)) &&
           (mode_has(mode, PAGES) ? open_managed : open_copied)(runner, gpu);
}

static void close_gpu(Runner *runner) {
    Device *gpu = runner->call.device;
    gpu->release(gpu, MEMORY_DEVICE, runner->call.scratch);
    gpu->release(gpu, MEMORY_MANAGED, runner->managed);
    free(runner->schedule.steps);
}

/* Moves the managed pages back to the host, or every call but the first would find them on the GPU.
 * Then all threads write them, as a parallel program's would. Pages that several cores have written
 * migrate more slowly, so one thread would flatter this mode. */
static const char *prepare_managed(const Runner *runner, int threads) {
    Device *gpu = runner->call.device;
    size_t bytes = runner->instance->block_bytes, part = bytes / (size_t)threads + 1;
    RETURN_IF_FAILED(gpu->prefetch_to_host(gpu, runner->managed, bytes));
#pragma omp parallel for num_threads(threads) schedule(static, 1)
    for (size_t first = 0; first < bytes; first += part)
        touch_pages(runner->managed + first, bytes - first < part ? bytes - first : part, true);
    instance_restore(runner->instance, runner->managed, threads);
    return NULL;
}

static const char *prepare(void *context) {
    const Runner *runner = context;
    const Instance *instance = runner->instance;
    Device *gpu = runner->call.device;
    int threads = runner->what.threads ? runner->what.threads : 1;
    if (runner->managed)
        return prepare_managed(runner, threads);
    if (mode_has(runner->what.mode, MOVES_DATA))
        instance_restore(instance, instance->host, threads);
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++)
        if (is_in_out(&instance->problem, buffer) && stays_on_device(runner, buffer))
            RETURN_IF_FAILED(gpu->copy(gpu, runner->block + instance->offsets[buffer],
                                       runner->block + instance->originals[buffer],
                                       be_buffer_bytes(&instance->problem, buffer), COPY_WITHIN));
    return gpu->finish(gpu, STREAM_COMPUTE);
}

static const char *poison(Runner *runner) {
    if (!runner->managed)
        return poison_outputs(runner, runner->call.device);
    instance_reset_outputs(runner->instance, runner->managed);
    return NULL;
}

static const char *check_guard(Device *gpu, const char *guard, int byte, bool *guarded) {
    char copy[GUARD_BYTES];
    RETURN_IF_FAILED(gpu->copy(gpu, copy, guard, GUARD_BYTES, COPY_DOWN));
    *guarded &= guard_is_intact(copy, byte);
    return NULL;
}

static const char *fetch_outputs(Runner *runner, Device *gpu, bool *guarded) {
    const Instance *instance = runner->instance;
    const char *scratch = runner->call.scratch;
    runner->keep_down_s = 0;
    if (scratch)
        RETURN_IF_FAILED(check_guard(gpu, scratch + runner->call.scratch_bytes, POISON, guarded));
    for (size_t buffer = 0; buffer < instance->problem.buffer_count && !runner->managed; buffer++) {
        size_t first = instance->offsets[buffer], end = instance_guard(instance, buffer);
        if (!(instance->problem.buffer_roles[buffer] & BE_OUT))
            continue;
        if (stays_on_device(runner, buffer))
            RETURN_IF_FAILED(copy_whole(runner, gpu, buffer, COPY_DOWN, &runner->keep_down_s));
        RETURN_IF_FAILED(check_guard(gpu, runner->block + first - GUARD_BYTES, POISON, guarded));
        RETURN_IF_FAILED(check_guard(gpu, runner->block + end, OUTPUT_GUARD, guarded));
    }
    return NULL;
}

/* Later calls would be timed on other data, such as keys that are already sorted. */
static const char *check_inputs(const Runner *runner, Device *gpu, bool *are_intact) {
    static char copy[4 << 20];
    const Instance *instance = runner->instance;
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++) {
        if ((instance->problem.buffer_roles[buffer] & (BE_IN | BE_OUT)) != BE_IN)
            continue;
        size_t end = instance_guard(instance, buffer);
        for (size_t at = instance->offsets[buffer]; at < end; at += sizeof copy) {
            size_t bytes = end - at < sizeof copy ? end - at : sizeof copy;
            RETURN_IF_FAILED(gpu->copy(gpu, copy, runner->block + at, bytes, COPY_DOWN));
            *are_intact &= memcmp(copy, instance->host + at, bytes) == 0;
        }
    }
    return NULL;
}

/* Only a variant that passes with its data resident goes on to the other modes. */
static bool collect(Runner *runner, bool *guarded) {
    const char *failure = fetch_outputs(runner, runner->call.device, guarded);
    bool are_intact = true;
    if (!failure && runner->what.mode == MODE_RESIDENT &&
        runner->what.variant->traits & VARIANT_FOREIGN)
        failure = check_inputs(runner, runner->call.device, &are_intact);
    runner->problem_data->gpu.holds_inputs &= *guarded;
    return runner_passes(runner, failure, STATUS_FAILED) &&
           runner_passes(runner, are_intact ? NULL : CHANGED_AN_INPUT, STATUS_WRONG);
}

const Side on_gpu = {.open = open_gpu,
                     .close = close_gpu,
                     .call = play_schedule,
                     .prepare = prepare,
                     .poison = poison,
                     .collect = collect};
