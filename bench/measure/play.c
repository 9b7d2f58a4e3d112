#include "play.h"

#include "support/clock.h"
#include "support/memory.h"

enum { PAGE_BYTES = 4096, SHARED_COPY_BYTES = 128 << 10 };

static const char *play_copy(const Runner *runner, Device *gpu, const Step *step) {
    char *device = (char *)runner->call.buffers[step->buffer] + step->first;
    char *host = runner->instance->host + (device - runner->block);
    char *slot =
        step->slot == NO_SLOT ? host : runner->machine->slots + (size_t)step->slot * SLOT_BYTES;
    bool up = step->direction == COPY_UP;
    if (step->kind == STEP_HOST_COPY) {
        memory_copy(up ? slot : host, up ? host : slot, step->count,
                    step->count >= SHARED_COPY_BYTES ? runner->what.threads : 1);
        return NULL;
    }
    char *to = up ? device : slot, *from = up ? slot : device;
    return step->kind == STEP_COPY
               ? gpu->copy(gpu, to, from, step->count, step->direction)
               : gpu->queue_copy(gpu, step->lane, to, from, step->count, step->direction);
}

void touch_pages(volatile char *bytes, size_t count, bool writing) {
    for (size_t i = 0; i < count + PAGE_BYTES - 1; i += PAGE_BYTES) {
        size_t at = i < count ? i : count - 1;
        char byte = bytes[at];
        if (writing)
            bytes[at] = byte;
    }
}

static const char *finish(const Runner *runner, Lane lane) {
    Device *gpu = runner->call.device;
    return runner->what.variant->traits & VARIANT_FOREIGN ? gpu->finish_all(gpu)
                                                          : gpu->finish(gpu, lane);
}

const char *play_wait(void *context) {
    return finish(context, LANE_COMPUTE);
}

static const char *play_step(Runner *runner, Device *gpu, const Step *step) {
    switch (step->kind) {
    case STEP_LAUNCH:
        runner->call.first = step->first;
        runner->call.count = step->count;
        return runner->what.variant->run(&runner->call);
    case STEP_SIGNAL:
        return gpu->signal(gpu, step->lane, step->event);
    case STEP_HOLD_LANE:
        return gpu->hold_lane(gpu, step->lane, step->event);
    case STEP_HOLD_HOST:
        return gpu->hold_host(gpu, step->event);
    case STEP_FINISH:
        return finish(runner, step->lane);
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
