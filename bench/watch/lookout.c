#include "lookout.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The board is a file with no name, so nothing is left behind however this ends. */
bool lookout_open(Lookout *lookout, bool counts_bytes, Error *error) {
    *lookout = (Lookout){.file = memfd_create("breakeven", MFD_CLOEXEC),
                         .overlaps = calloc(MOST_SITES, sizeof(Overlap))};
    Board *board =
        lookout->file >= 0 && lookout->overlaps && ftruncate(lookout->file, sizeof *board) == 0
            ? mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, lookout->file, 0)
            : MAP_FAILED;
    if (board == MAP_FAILED)
        return FAIL(error, EXIT_FAILED, "cannot share memory with the program: %s",
                    strerror(errno));
    board->version = BOARD_VERSION;
    board->counts_bytes = counts_bytes;
    lookout->board = board;
    lookout->path = short_text("/proc/%d/fd/%d", getpid(), lookout->file);
    return true;
}

void lookout_close(Lookout *lookout) {
    if (lookout->board)
        munmap(lookout->board, sizeof *lookout->board);
    if (lookout->file >= 0)
        close(lookout->file);
    free(lookout->overlaps);
}

static size_t lanes_in_use(const Lookout *lookout) {
    return at_most(PEEK(lookout->board->lane_count), MOST_LANES);
}

/* A program that goes wrong may write anywhere, the board included. */
static uint32_t site_in(const BoardLane *lane) {
    uint32_t site = PEEK(lane->site);
    return site <= MOST_SITES ? site : 0;
}

void lookout_look(Lookout *lookout) {
    uint32_t busy[MOST_LANES];
    size_t count = 0;
    for (size_t i = 0, lanes = lanes_in_use(lookout); i < lanes; i++) {
        busy[count] = site_in(&lookout->board->lanes[i]);
        count += busy[count] > 0;
    }
    for (size_t i = 0; i < count; i++) {
        lookout->overlaps[busy[i] - 1].looks++;
        lookout->overlaps[busy[i] - 1].share += 1 / (double)count;
    }
    lookout->all.looks += (double)count;
    lookout->all.share += count > 0;
}

void lookout_clear_lanes(Lookout *lookout, bool all) {
    for (size_t i = 0, lanes = lanes_in_use(lookout); i < lanes; i++) {
        BoardLane *lane = &lookout->board->lanes[i];
        int32_t thread = PEEK(lane->thread);
        if (!thread || (!all && access(short_text("/proc/%d", thread).text, F_OK) == 0))
            continue;
        uint32_t site = site_in(lane);
        uint64_t start = lane->start, now = board_now();
        if (site && start < now) {
            BUMP(lookout->board->sites[site - 1].calls, 1);
            BUMP(lookout->board->sites[site - 1].nanoseconds, now - start);
        }
        POKE(lane->site, 0);
        POKE(lane->thread, 0);
    }
}

double lookout_share_of(const Lookout *lookout, size_t site) {
    Overlap overlap = lookout->overlaps[site].looks > 0 ? lookout->overlaps[site] : lookout->all;
    return overlap.looks > 0 ? overlap.share / overlap.looks : 1;
}

static bool lane_covers(const BoardLane *lane, uint64_t moment) {
    if (site_in(lane) && lane->start <= moment)
        return true;
    uint64_t count = PEEK(lane->call_count);
    for (uint64_t back = 1; back <= count && back <= RECENT_CALLS; back++) {
        CallTimes call = lane->calls[(count - back) % RECENT_CALLS];
        if (call.start <= moment)
            return moment <= call.end;
    }
    return false;
}

bool lookout_covers(const Lookout *lookout, uint64_t moment) {
    for (size_t i = 0, lanes = lanes_in_use(lookout); i < lanes; i++)
        if (lane_covers(&lookout->board->lanes[i], moment))
            return true;
    return false;
}
