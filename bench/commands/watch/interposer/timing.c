/* The clock around a call or a region, and which of those a thread is in. */
#include "interposer.h"

PER_THREAD const Frame *watch_outer;
PER_THREAD uint32_t watch_region;

/* Within a region, the thread's `site` and `start` stay those of the region. */
void clock_start(Frame *frame) {
    frame->start = counters_now();
    if (frame->region_before) {
        ATOMIC_STORE(frame->per_thread->inner_site, frame->site);
        return;
    }
    frame->per_thread->start = frame->start;
    ATOMIC_STORE(frame->per_thread->site, frame->site);
}

void clock_stop(Frame *frame) {
    uint64_t end = counters_now();
    ThreadCounters *per_thread = frame->per_thread;
    ATOMIC_STORE(per_thread->inner_site, 0);
    if (!frame->region_before) {
        per_thread->calls[per_thread->call_count % RECENT_CALLS] =
            (CallTimes){frame->start, end, frame->site};
        ATOMIC_STORE(per_thread->call_count, per_thread->call_count + 1);
        ATOMIC_STORE(per_thread->site, 0);
    }
    ATOMIC_ADD(counters->sites[frame->site - 1].calls, 1);
    ATOMIC_ADD(counters->sites[frame->site - 1].nanoseconds, end - frame->start);
}
