#include "monitor.h"

#include "commands/watch/packages.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* A System V segment needs no descriptor, and no limit on the size of files applies to it. Linux
 * lets processes attach one that is marked for removal, so nothing is left however this ends. */
bool monitor_open(Monitor *monitor, Error *error) {
    *monitor = (Monitor){.overlaps = calloc(MAX_SITES, sizeof(Overlap))};
    if (!monitor->overlaps)
        return FAIL_MEMORY(error);
    monitor->id = shmget(IPC_PRIVATE, sizeof(SharedCounters), SHM_NORESERVE | 0600);
    monitor->counters = monitor->id < 0 ? NULL : counters_at(monitor->id);
    int cause = errno;
    shmctl(monitor->id, IPC_RMID, NULL);
    if (!monitor->counters)
        return FAIL(error, EXIT_FAILED, "cannot share memory with the program: %s",
                    strerror(cause));
    monitor->counters->version = COUNTERS_VERSION;
    return true;
}

void monitor_close(Monitor *monitor) {
    if (monitor->counters)
        shmdt(monitor->counters);
    free(monitor->overlaps);
}

static size_t threads_in_use(const Monitor *monitor) {
    return at_most(ATOMIC_LOAD(monitor->counters->thread_count), MAX_WATCHED_THREADS);
}

/* A program that goes wrong may write anywhere, the shared counters included. */
static uint32_t valid_site(uint32_t site) {
    return site <= MAX_SITES ? site : 0;
}

static void count_poll(Overlap *overlap, size_t under_way) {
    overlap->polls++;
    overlap->share += 1 / (double)under_way;
}

void monitor_poll(Monitor *monitor) {
    uint32_t outer[MAX_WATCHED_THREADS], inner[MAX_WATCHED_THREADS];
    size_t outers = 0, inners = 0;
    for (size_t i = 0, threads = threads_in_use(monitor); i < threads; i++) {
        outer[outers] = valid_site(ATOMIC_LOAD(monitor->counters->threads[i].site));
        inner[inners] = valid_site(ATOMIC_LOAD(monitor->counters->threads[i].inner_site));
        outers += outer[outers] > 0;
        inners += inner[inners] > 0;
    }
    for (size_t i = 0; i < outers; i++) {
        count_poll(&monitor->overlaps[outer[i] - 1], outers);
        count_poll(&monitor->all, outers);
    }
    for (size_t i = 0; i < inners; i++) {
        count_poll(&monitor->overlaps[inner[i] - 1], inners > outers ? inners : outers);
        monitor->overlaps[inner[i] - 1].by_several |= inners > outers;
    }
}

/* If a thread ends normally with a library call still open, an exception or a longjmp may have left
 * that call long ago, so its time is not known. */
void monitor_clear_threads(Monitor *monitor, Cleanup cleanup) {
    for (size_t i = 0, threads = threads_in_use(monitor); i < threads; i++) {
        ThreadCounters *per_thread = &monitor->counters->threads[i];
        int32_t thread = ATOMIC_LOAD(per_thread->thread);
        if (!thread || (cleanup == OF_ENDED_THREADS &&
                        access(short_string("/proc/%d", thread).text, F_OK) == 0))
            continue;
        uint32_t open = valid_site(ATOMIC_LOAD(per_thread->site));
        uint64_t start = per_thread->start, now = counters_now();
        if (open && start < now) {
            SiteCounters *site = &monitor->counters->sites[open - 1];
            ATOMIC_ADD(site->calls, 1);
            if (cleanup == AFTER_SIGNAL || site_is_region(site))
                ATOMIC_ADD(site->nanoseconds, now - start);
        }
        ATOMIC_STORE(per_thread->site, 0);
        ATOMIC_STORE(per_thread->inner_site, 0);
        ATOMIC_STORE(per_thread->thread, 0);
    }
}

double monitor_share_of(const Monitor *monitor, size_t site) {
    Overlap overlap = monitor->overlaps[site].polls > 0 ? monitor->overlaps[site] : monitor->all;
    return overlap.polls > 0 ? overlap.share / overlap.polls : 1;
}

static uint32_t site_at(const ThreadCounters *per_thread, uint64_t moment) {
    uint32_t open = valid_site(ATOMIC_LOAD(per_thread->site));
    if (open && per_thread->start <= moment)
        return open;
    uint64_t count = ATOMIC_LOAD(per_thread->call_count);
    for (uint64_t back = 1; back <= count && back <= RECENT_CALLS; back++) {
        CallTimes call = per_thread->calls[(count - back) % RECENT_CALLS];
        if (call.start <= moment)
            return moment <= call.end ? valid_site(call.site) : 0;
    }
    return 0;
}

ThreadState monitor_thread_state(const Monitor *monitor, int32_t thread, uint64_t recent_moment) {
    ThreadState state = NO_CALL_ACTIVE;
    for (size_t i = 0, threads = threads_in_use(monitor); i < threads; i++) {
        const ThreadCounters *per_thread = &monitor->counters->threads[i];
        uint32_t site = site_at(per_thread, recent_moment);
        if (!site)
            continue;
        if (per_thread->thread == thread && !site_is_region(&monitor->counters->sites[site - 1]))
            return INSIDE_CALL;
        state = BESIDE_CALL;
    }
    return state;
}

bool monitor_watches_file(const Monitor *monitor, const char *path) {
    const SharedCounters *counters = monitor->counters;
    if (package_of_file(path)->route == ROUTE_DEVICE)
        return false;
    for (size_t i = 0; i < at_most(counters->module_count, MAX_MODULES); i++)
        if (counters->modules[i].is_library &&
            strncmp(counters->modules[i].path, path, sizeof counters->modules->path) == 0)
            return true;
    return false;
}
