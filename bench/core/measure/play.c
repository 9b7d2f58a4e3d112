#include "play.h"

#include "support/clock.h"
#include "support/memory.h"

#include <stdlib.h>

enum { PAGE_BYTES = 4096, SHARED_COPY_BYTES = 128 << 10, WORTH_STAGING_BYTES = 1 << 20 };

/* `hosts` and `devices` are where each buffer starts, on either side. */
static const char *play_chunk(const Runner *runner, Device *gpu, const Step *step,
                              void *const *hosts, void *const *devices) {
    int threads = runner->what.threads ? runner->what.threads : runner->machine->threads;
    char *slot = runner->machine->slots + (size_t)step->slot * SLOT_BYTES;
    bool on_host = step->kind == STEP_HOST_COPY, fills = on_host == (step->direction == COPY_UP);
    Piece pieces[BE_MAX_BUFFERS];
    for (size_t i = 0; i < step->range_count; i++) {
        ByteRange range = step->ranges[i];
        char *in_slot = slot + range.in_slot;
        char *in_buffer = (char *)(on_host ? hosts : devices)[range.buffer] + range.first;
        pieces[i] = fills ? (Piece){in_slot, in_buffer, range.count}
                          : (Piece){in_buffer, in_slot, range.count};
    }
    if (!on_host)
        return gpu->queue_pieces(gpu, step->stream, pieces, step->range_count);
    memory_copy(pieces, step->range_count, step->count >= SHARED_COPY_BYTES ? threads : 1);
    return NULL;
}

static const char *play_copy(const Runner *runner, Device *gpu, const Step *step) {
    void *hosts[BE_MAX_BUFFERS];
    instance_buffers(runner->instance, runner->instance->host, runner->set, hosts);
    if (step->range_count > 0)
        return play_chunk(runner, gpu, step, hosts, runner->call.buffers);
    char *host = (char *)hosts[step->buffer] + step->first;
    char *device = (char *)runner->call.buffers[step->buffer] + step->first;
    char *to = step->direction == COPY_UP ? device : host;
    char *from = step->direction == COPY_UP ? host : device;
    return step->kind == STEP_COPY
               ? gpu->copy(gpu, to, from, step->count, step->direction)
               : gpu->queue_copy(gpu, step->stream, to, from, step->count, step->direction);
}

void touch_pages(volatile char *bytes, size_t count, bool writing) {
    for (size_t i = 0; i < count + PAGE_BYTES - 1; i += PAGE_BYTES) {
        size_t at = i < count ? i : count - 1;
        char byte = bytes[at];
        if (writing)
            bytes[at] = byte;
    }
}

static const char *finish(const Runner *runner, Stream stream) {
    Device *gpu = runner->call.device;
    return runner->what.variant->traits & VARIANT_FOREIGN ? gpu->finish_all(gpu)
                                                          : gpu->finish(gpu, stream);
}

const char *play_wait(void *context) {
    return finish(context, STREAM_COMPUTE);
}

static const char *play_step(Runner *runner, Device *gpu, const Step *step) {
    switch (step->kind) {
    case STEP_LAUNCH:
        runner->call.first = step->first;
        runner->call.count = step->count;
        return runner->what.variant->run(&runner->call);
    case STEP_SIGNAL:
        return gpu->signal(gpu, step->stream, step->event);
    case STEP_STREAM_WAIT:
        return gpu->stream_wait_event(gpu, step->stream, step->event);
    case STEP_HOST_WAIT:
        return gpu->host_wait_event(gpu, step->event);
    case STEP_FINISH:
        return finish(runner, step->stream);
    case STEP_READ:
        touch_pages(runner->call.buffers[step->buffer], step->count, false);
        return NULL;
    case STEP_MARK:
        runner->marks_s[runner->marks++ % 2] = clock_now_s();
        return NULL;
    default:
        return play_copy(runner, gpu, step);
    }
}

const char *play_schedule(void *context) {
    Runner *runner = context;
    runner_rotate(runner);
    for (size_t i = 0; i < runner->schedule.count; i++)
        RETURN_IF_FAILED(play_step(runner, runner->call.device, &runner->schedule.steps[i]));
    return NULL;
}

/* The slots may still hold the uploads of the call itself, so it waits for those first. A call in
 * slices keeps them busy throughout. */
const char *play_own_copy(const BeCall *call, void *to, const void *from, size_t bytes, bool up) {
    Runner *runner = (Runner *)((const char *)call - offsetof(Runner, call));
    Device *gpu = runner->machine->gpu;
    Direction direction = up ? COPY_UP : COPY_DOWN;
    if (mode_has(runner->what.mode, FROM_MALLOC | BASIC) || bytes < WORTH_STAGING_BYTES ||
        runner->schedule.slices > 1)
        return gpu->copy(gpu, to, from, bytes, direction);
    Schedule schedule = schedule_stage(bytes, direction);
    void *device = up ? to : (void *)from, *host = up ? (void *)from : to;
    const char *failure =
        schedule.out_of_memory ? "out of memory" : gpu->finish(gpu, STREAM_COMPUTE);
    for (const Step *step = schedule.steps; !failure && step < schedule.steps + schedule.count;
         step++)
        failure = step->range_count > 0 ? play_chunk(runner, gpu, step, &host, &device)
                                        : play_step(runner, gpu, step);
    free(schedule.steps);
    return failure;
}
