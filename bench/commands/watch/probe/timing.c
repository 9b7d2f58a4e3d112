/* The clock around a call or a region, and which of those a thread is in. */
#include "probe.h"

PER_THREAD const Frame *watch_outer;
PER_THREAD uint32_t watch_region;

/* A call within a region leaves the lane to that region. */
void clock_start(Frame *frame) {
    frame->start = board_now();
    if (frame->region_before) {
        POKE(frame->lane->inner_site, frame->site);
        return;
    }
    frame->lane->start = frame->start;
    POKE(frame->lane->site, frame->site);
}

void clock_stop(Frame *frame) {
    uint64_t end = board_now();
    BoardLane *lane = frame->lane;
    POKE(lane->inner_site, 0);
    if (!frame->region_before) {
        lane->calls[lane->call_count % RECENT_CALLS] = (CallTimes){frame->start, end, frame->site};
        POKE(lane->call_count, lane->call_count + 1);
        POKE(lane->site, 0);
    }
    BUMP(board->sites[frame->site - 1].calls, 1);
    BUMP(board->sites[frame->site - 1].nanoseconds, end - frame->start);
}
