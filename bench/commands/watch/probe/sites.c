/* This process's view of the board, and its own table of hooks. */
#include "probe.h"
#include "support/random.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

Board *board;
bool watch_has_numpy;
uintptr_t watch_first_stub;
Hook watch_hooks[MOST_HOOKS];

#ifndef MADV_WIPEONFORK
#define MADV_WIPEONFORK 18
#endif

/* The process's number, in a page that a forked child finds empty. Before Linux 4.14 there is no
 * such page, and this is NULL. */
static pid_t *process;

bool board_attach(void) {
    const char *text = getenv(BOARD_VARIABLE);
    int id = text ? (int)strtol(text, NULL, 10) : -1;
    struct shmid_ds about;
    Board *shared = shmctl(id, IPC_STAT, &about) == 0 && about.shm_segsz == sizeof *shared
                        ? board_at(id)
                        : NULL;
    if (!shared || shared->version != BOARD_VERSION)
        return false;
    void *page =
        mmap(NULL, sizeof *process, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED && madvise(page, sizeof *process, MADV_WIPEONFORK) == 0)
        process = page;
    madvise(shared, sizeof *shared, MADV_DONTDUMP);
    board = shared;
    BUMP(board->programs, 1);
    return true;
}

Hook *hook_add(const Hook *hook) {
    static uint32_t region_hooks, library_hooks = FIRST_LIBRARY_HOOK;
    bool is_region = hook->kind >= HOOK_GNU_REGION;
    uint32_t *count = is_region ? &region_hooks : &library_hooks;
    uint32_t limit = is_region ? FIRST_LIBRARY_HOOK : MOST_HOOKS;
    uint32_t index = PEEK(*count) < limit ? BUMP(*count, 1) : limit;
    if (index >= limit) {
        board->overflowed = true;
        return NULL;
    }
    watch_hooks[index] = *hook;
    return &watch_hooks[index];
}

/* Two processes may add the same file at once. `watch` goes by its path, so that does no harm. */
uint16_t module_for(const char *path, bool is_library) {
    char whole[4096];
    if (realpath(path, whole))
        path = whole;
    uint32_t count = at_most(PEEK(board->module_count), MOST_MODULES);
    for (uint32_t i = 0; i < count; i++)
        if (strncmp(board->modules[i].path, path, sizeof board->modules->path) == 0)
            return (uint16_t)(i + 1);
    uint32_t index =
        strlen(path) < sizeof board->modules->path ? BUMP(board->module_count, 1) : MOST_MODULES;
    if (index >= MOST_MODULES)
        return 0;
    memcpy(board->modules[index].path, path, strlen(path));
    board->modules[index].is_library = is_library;
    return (uint16_t)(index + 1);
}

/* If `may_add`, it fills a new site and then shows it. Of two that race, one stays unused. */
static uint32_t find_site(const SiteKey *key, bool may_add) {
    uint64_t words[sizeof *key / sizeof(uint64_t)], hash = 0;
    memcpy(words, key, sizeof words);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        hash += words[i] * random_bits(0, i);
    for (hash = scramble(hash);; hash++) {
        uint32_t *slot = &board->slots[hash % (sizeof board->slots / sizeof *slot)],
                 site = PEEK(*slot);
        if (!site && may_add && PEEK(board->site_count) < MOST_SITES) {
            uint32_t added = BUMP(board->site_count, 1) + 1;
            if (added > MOST_SITES)
                return 0;
            board->sites[added - 1].key = *key;
            BUMP(board->shape_counts[key->routine], 1);
            if (__atomic_compare_exchange_n(slot, &site, added, false, __ATOMIC_RELEASE,
                                            __ATOMIC_ACQUIRE))
                return added;
        }
        if (!site || memcmp(&board->sites[site - 1].key, words, sizeof words) == 0)
            return site;
    }
}

/* To three significant bits. */
static uint64_t rounded(uint64_t size) {
    int dropped = size < 8 ? 0 : 61 - __builtin_clzll(size);
    return (size + (UINT64_C(1) << dropped >> 1)) >> dropped << dropped;
}

uint32_t site_for(SiteKey key) {
    uint32_t shapes = key.routine ? PEEK(board->shape_counts[key.routine]) : 0;
    uint32_t site = find_site(&key, shapes < SHAPES_A_ROUTINE);
    if (!site && key.routine) {
        key.exactness = SHAPE_ROUNDED;
        for (size_t i = 0; i < 3; i++)
            key.sizes[i] = rounded(key.sizes[i]);
        site = find_site(&key, shapes < 2 * SHAPES_A_ROUTINE);
    }
    if (!site && key.routine) {
        key.exactness = SHAPE_UNKNOWN;
        key.sizes[0] = key.sizes[1] = key.sizes[2] = key.batch = 0;
        site = find_site(&key, true);
    }
    if (!site)
        board->overflowed = true;
    return site;
}

/* `watch` frees the lanes of threads that have ended. With none free, a thread gets one that
 * nobody reads. */
static BoardLane *claim_lane(void) {
    static BoardLane spare;
    int32_t thread = (int32_t)syscall(SYS_gettid);
    for (uint32_t i = 0; i < MOST_LANES; i++) {
        if (PEEK(board->lanes[i].thread) ||
            !__atomic_compare_exchange_n(&board->lanes[i].thread, &(int32_t){0}, thread, false,
                                         __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            continue;
        for (uint32_t count = 0; (count = PEEK(board->lane_count)) <= i;)
            __atomic_compare_exchange_n(&board->lane_count, &count, i + 1, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED);
        memset(board->lanes[i].arrays, 0, sizeof board->lanes[i].arrays);
        return &board->lanes[i];
    }
    return &spare;
}

BoardLane *lane_of_thread(void) {
    static PER_THREAD BoardLane *lane;
    static PER_THREAD pid_t claimed_in;
    if (process && !PEEK(*process))
        POKE(*process, getpid());
    pid_t now_in = process ? *process : getpid();
    if (claimed_in != now_in) {
        claimed_in = now_in;
        lane = claim_lane();
    }
    return lane;
}
