/* What happens around a watched call. Only the outermost counts. */
#include "interposer.h"

/* How many words of stack arguments are passed on. The second number is enough for any routine of
 * LAPACK, and the first for those in routines.c. */
enum { KNOWN_STACK_WORDS = 20, STACK_WORDS = 40 };

static NextCall library_enter(Frame *frame) {
    const Hook *hook = frame->hook;
    uintptr_t return_address = frame->stack[-1];
    SiteKey key = {.caller = files_find(return_address, &(uint64_t){0}),
                   .module = hook->module,
                   .region = (uint16_t)watch_region,
                   .routine = hook->routine,
                   .precision = hook->precision};
    memcpy(key.name, hook->name, sizeof key.name);
    frame->per_thread = counters_of_thread();
    frame->site = shape_read(frame, &key) ? site_for(key) : 0;
    frame->self = watch_outer = frame;
    if (frame->site)
        clock_start(frame);
    return (NextCall){hook->real, hook->routine ? KNOWN_STACK_WORDS : STACK_WORDS};
}

static void library_leave(Frame *frame) {
    frame->self = watch_outer = NULL;
    if (!frame->site)
        return;
    clock_stop(frame);
    SiteCounters *site = &counters->sites[frame->site - 1];
    shape_read_found(frame);
    ATOMIC_ADD(site->bytes_in, frame->bytes_in);
    ATOMIC_ADD(site->bytes_out, frame->bytes_out);
    if (frame->new_bytes_in + frame->new_bytes_out > 0) {
        ATOMIC_ADD(site->new_bytes_in, frame->new_bytes_in);
        ATOMIC_ADD(site->new_bytes_out, frame->new_bytes_out);
    }
    if (frame->hook->kind == HOOK_FFTW_PLAN)
        shape_remember_plan(frame);
}

NextCall watch_enter(Frame *frame, uint32_t hook) {
    memset(&frame->hook, 0, sizeof *frame - offsetof(Frame, hook));
    frame->self = NULL;
    frame->hook = &watch_hooks[hook];
    frame->region_before = watch_region;
    if (frame->hook->kind == HOOK_BODY)
        return body_enter(frame);
    return hook < FIRST_LIBRARY_HOOK ? region_enter(frame) : library_enter(frame);
}

void watch_leave(Frame *frame) {
    if (frame->hook->kind == HOOK_BODY)
        body_leave(frame);
    else if (frame->hook < watch_hooks + FIRST_LIBRARY_HOOK)
        region_leave(frame);
    else
        library_leave(frame);
}
