/* This process's view of the shared counters, and its own table of hooks. */
#include "interposer.h"
#include "support/random.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

SharedCounters *counters;
uintptr_t watch_first_stub;
Hook watch_hooks[MAX_HOOKS];

#ifndef MADV_WIPEONFORK
#define MADV_WIPEONFORK 18
#endif

/* The process ID, in a page that a forked child finds zeroed, which spares a getpid on every call.
 * Before Linux 4.14 there is no such page, and this is NULL. */
static pid_t *process;

bool counters_attach(void) {
    const char *text = getenv(COUNTERS_VARIABLE);
    int id = text ? (int)strtol(text, NULL, 10) : -1;
    struct shmid_ds about;
    SharedCounters *shared = shmctl(id, IPC_STAT, &about) == 0 && about.shm_segsz == sizeof *shared
                                 ? counters_at(id)
                                 : NULL;
    if (!shared || shared->version != COUNTERS_VERSION)
        return false;
    void *page =
        mmap(NULL, sizeof *process, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED && madvise(page, sizeof *process, MADV_WIPEONFORK) == 0)
        process = page;
    madvise(shared, sizeof *shared, MADV_DONTDUMP);
    counters = shared;
    ATOMIC_ADD(counters->programs, 1);
    return true;
}

Hook *hook_add(const Hook *hook) {
    static uint32_t region_hooks, library_hooks = FIRST_LIBRARY_HOOK;
    bool is_region = hook->kind >= HOOK_GNU_REGION;
    uint32_t *count = is_region ? &region_hooks : &library_hooks;
    uint32_t limit = is_region ? FIRST_LIBRARY_HOOK : MAX_HOOKS;
    uint32_t index = ATOMIC_LOAD(*count) < limit ? ATOMIC_ADD(*count, 1) : limit;
    if (index >= limit) {
        counters->overflowed = true;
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
    uint32_t count = at_most(ATOMIC_LOAD(counters->module_count), MAX_MODULES);
    for (uint32_t i = 0; i < count; i++)
        if (strncmp(counters->modules[i].path, path, sizeof counters->modules->path) == 0)
            return (uint16_t)(i + 1);
    uint32_t index = strlen(path) < sizeof counters->modules->path
                         ? ATOMIC_ADD(counters->module_count, 1)
                         : MAX_MODULES;
    if (index >= MAX_MODULES)
        return 0;
    memcpy(counters->modules[index].path, path, strlen(path));
    counters->modules[index].is_library = is_library;
    return (uint16_t)(index + 1);
}

/* A new site is filled before it is published. If two threads race, one site stays unused. */
static uint32_t find_site(const SiteKey *key, bool may_add) {
    uint64_t words[sizeof *key / sizeof(uint64_t)], hash = 0;
    memcpy(words, key, sizeof words);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        hash += words[i] * random_bits(0, i);
    for (hash = scramble(hash);; hash++) {
        uint32_t *slot = &counters->slots[hash % (sizeof counters->slots / sizeof *slot)],
                 site = ATOMIC_LOAD(*slot);
        if (!site && may_add && ATOMIC_LOAD(counters->site_count) < MAX_SITES) {
            uint32_t added = ATOMIC_ADD(counters->site_count, 1) + 1;
            if (added > MAX_SITES)
                return 0;
            counters->sites[added - 1].key = *key;
            ATOMIC_ADD(counters->shape_counts[key->routine], 1);
            if (__atomic_compare_exchange_n(slot, &site, added, false, __ATOMIC_RELEASE,
                                            __ATOMIC_ACQUIRE))
                return added;
        }
        if (!site || memcmp(&counters->sites[site - 1].key, words, sizeof words) == 0)
            return site;
    }
}

/* To three significant bits. */
static uint64_t rounded(uint64_t size) {
    int dropped = size < 8 ? 0 : 61 - __builtin_clzll(size);
    return (size + (UINT64_C(1) << dropped >> 1)) >> dropped << dropped;
}

uint32_t site_for(SiteKey key) {
    uint32_t shapes = key.routine ? ATOMIC_LOAD(counters->shape_counts[key.routine]) : 0;
    uint32_t site = find_site(&key, shapes < SHAPES_PER_ROUTINE);
    if (!site && key.routine) {
        key.exactness = SHAPE_ROUNDED;
        for (size_t i = 0; i < 3; i++)
            key.sizes[i] = rounded(key.sizes[i]);
        site = find_site(&key, shapes < 2 * SHAPES_PER_ROUTINE);
    }
    if (!site && key.routine) {
        key.exactness = SHAPE_UNKNOWN;
        key.sizes[0] = key.sizes[1] = key.sizes[2] = key.batch = 0;
        site = find_site(&key, true);
    }
    if (!site)
        counters->overflowed = true;
    return site;
}

/* `watch` frees the counters of threads that have ended. If none are free, a thread gets spare ones
 * that nobody reads. */
static ThreadCounters *claim_thread_counters(void) {
    static ThreadCounters spare;
    int32_t thread = (int32_t)syscall(SYS_gettid);
    for (uint32_t i = 0; i < MAX_WATCHED_THREADS; i++) {
        if (ATOMIC_LOAD(counters->threads[i].thread) ||
            !__atomic_compare_exchange_n(&counters->threads[i].thread, &(int32_t){0}, thread, false,
                                         __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            continue;
        for (uint32_t count = 0; (count = ATOMIC_LOAD(counters->thread_count)) <= i;)
            __atomic_compare_exchange_n(&counters->thread_count, &count, i + 1, false,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED);
        memset(counters->threads[i].arrays, 0, sizeof counters->threads[i].arrays);
        return &counters->threads[i];
    }
    return &spare;
}

ThreadCounters *counters_of_thread(void) {
    static PER_THREAD ThreadCounters *per_thread;
    static PER_THREAD pid_t claimed_in;
    if (process && !ATOMIC_LOAD(*process))
        ATOMIC_STORE(*process, getpid());
    pid_t now_in = process ? *process : getpid();
    if (claimed_in != now_in) {
        claimed_in = now_in;
        per_thread = claim_thread_counters();
    }
    return per_thread;
}
