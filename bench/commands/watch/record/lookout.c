#include "lookout.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* A System V segment needs no descriptor, and no limit on the size of files applies to it. Linux
 * lets processes attach one that is marked for removal, so nothing is left however this ends. */
bool lookout_open(Lookout *lookout, Error *error) {
    *lookout = (Lookout){.overlaps = calloc(MOST_SITES, sizeof(Overlap))};
    if (!lookout->overlaps)
        return FAIL_MEMORY(error);
    lookout->id = shmget(IPC_PRIVATE, sizeof(Board), SHM_NORESERVE | 0600);
    lookout->board = lookout->id < 0 ? NULL : board_at(lookout->id);
    int cause = errno;
    shmctl(lookout->id, IPC_RMID, NULL);
    if (!lookout->board)
        return FAIL(error, EXIT_FAILED, "cannot share memory with the program: %s",
                    strerror(cause));
    lookout->board->version = BOARD_VERSION;
    return true;
}

void lookout_close(Lookout *lookout) {
    if (lookout->board)
        shmdt(lookout->board);
    free(lookout->overlaps);
}

static size_t lanes_in_use(const Lookout *lookout) {
    return at_most(PEEK(lookout->board->lane_count), MOST_LANES);
}

/* A program that goes wrong may write anywhere, the board included. */
static uint32_t valid_site(uint32_t site) {
    return site <= MOST_SITES ? site : 0;
}

static void count_look(Overlap *overlap, size_t under_way) {
    overlap->looks++;
    overlap->share += 1 / (double)under_way;
}

void lookout_look(Lookout *lookout) {
    uint32_t outer[MOST_LANES], inner[MOST_LANES];
    size_t outers = 0, inners = 0;
    for (size_t i = 0, lanes = lanes_in_use(lookout); i < lanes; i++) {
        outer[outers] = valid_site(PEEK(lookout->board->lanes[i].site));
        inner[inners] = valid_site(PEEK(lookout->board->lanes[i].inner_site));
        outers += outer[outers] > 0;
        inners += inner[inners] > 0;
    }
    for (size_t i = 0; i < outers; i++) {
        count_look(&lookout->overlaps[outer[i] - 1], outers);
        count_look(&lookout->all, outers);
    }
    for (size_t i = 0; i < inners; i++) {
        count_look(&lookout->overlaps[inner[i] - 1], inners > outers ? inners : outers);
        lookout->overlaps[inner[i] - 1].by_several |= inners > outers;
    }
}

/* A library call that is open when its thread ends of itself may have been left long ago, by an
 * exception or a jump, so its time is not known. */
void lookout_clear_lanes(Lookout *lookout, Clearing clearing) {
    for (size_t i = 0, lanes = lanes_in_use(lookout); i < lanes; i++) {
        BoardLane *lane = &lookout->board->lanes[i];
        int32_t thread = PEEK(lane->thread);
        if (!thread || (clearing == OF_ENDED_THREADS &&
                        access(short_text("/proc/%d", thread).text, F_OK) == 0))
            continue;
        uint32_t open = valid_site(PEEK(lane->site));
        uint64_t start = lane->start, now = board_now();
        if (open && start < now) {
            BoardSite *site = &lookout->board->sites[open - 1];
            BUMP(site->calls, 1);
            if (clearing == AFTER_SIGNAL || site_is_region(site))
                BUMP(site->nanoseconds, now - start);
        }
        POKE(lane->site, 0);
        POKE(lane->inner_site, 0);
        POKE(lane->thread, 0);
    }
}

double lookout_share_of(const Lookout *lookout, size_t site) {
    Overlap overlap = lookout->overlaps[site].looks > 0 ? lookout->overlaps[site] : lookout->all;
    return overlap.looks > 0 ? overlap.share / overlap.looks : 1;
}

static uint32_t site_at(const BoardLane *lane, uint64_t moment) {
    uint32_t open = valid_site(PEEK(lane->site));
    if (open && lane->start <= moment)
        return open;
    uint64_t count = PEEK(lane->call_count);
    for (uint64_t back = 1; back <= count && back <= RECENT_CALLS; back++) {
        CallTimes call = lane->calls[(count - back) % RECENT_CALLS];
        if (call.start <= moment)
            return moment <= call.end ? valid_site(call.site) : 0;
    }
    return 0;
}

Cover lookout_cover(const Lookout *lookout, int32_t thread, uint64_t recent_moment) {
    Cover cover = COVER_NONE;
    for (size_t i = 0, lanes = lanes_in_use(lookout); i < lanes; i++) {
        const BoardLane *lane = &lookout->board->lanes[i];
        uint32_t site = site_at(lane, recent_moment);
        if (!site)
            continue;
        if (lane->thread == thread && !site_is_region(&lookout->board->sites[site - 1]))
            return COVER_WITHIN;
        cover = COVER_BESIDE;
    }
    return cover;
}

bool lookout_watches_file(const Lookout *lookout, const char *path) {
    const Board *board = lookout->board;
    for (size_t i = 0; i < at_most(board->module_count, MOST_MODULES); i++)
        if (board->modules[i].is_library &&
            strncmp(board->modules[i].path, path, sizeof board->modules->path) == 0)
            return true;
    return false;
}
