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
