/* Memory that `watch` shares with the interposer in every process of the watched program.
 *
 * The interposers write and `watch` reads, with no locks, so a process may die at any point. Its
 * size is fixed, and only the parts in use take up memory. */
#ifndef WATCH_COUNTERS_H
#define WATCH_COUNTERS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/shm.h>
#include <time.h>

#define COUNTERS_VARIABLE "BREAKEVEN_WATCH"
#define INTERPOSER_FILE "libbreakeven_probe.so"

enum {
    COUNTERS_VERSION = 3,
    MAX_SITES = 1 << 15,
    MAX_MODULES = 256,
    MAX_WATCHED_THREADS = 1024,
    MAX_ROUTINES = 32,
    SHAPES_PER_ROUTINE = 512, /* exact ones; as many more are rounded, and the rest share a site */
    RECENT_CALLS = 1024,
    RECENT_ARRAYS = 64,
};

typedef enum { SHAPE_EXACT, SHAPE_ROUNDED, SHAPE_UNKNOWN } Exactness;

/* What an eigensolver or an SVD is asked to leave out, or to add. */
enum {
    JOB_NO_LEFT = 1,
    JOB_NO_RIGHT = 2,
    JOB_NO_VECTORS = JOB_NO_LEFT | JOB_NO_RIGHT,
    JOB_ALL_VECTORS = 4, /* of an oblong matrix's long side */
    JOB_SOME_VALUES = 8, /* k of them; or with k = 0, those in an interval */
};

/* What tells one site from another. It has no padding, and is compared as bytes. */
typedef struct {
    char name[16];     /* empty for a region */
    uint64_t sizes[3]; /* m, n and k; or a transform's extents; or a region's offset in its file */
    uint64_t batch;
    uint64_t caller; /* the file that made the call; these four count from 1, and 0 is none */
    uint16_t module; /* the file that has the code */
    uint16_t region; /* the site of the region that the call was made in */
    uint8_t routine;
    uint8_t exactness;
    char precision; /* s, d, c or z */
    uint8_t job;
} SiteKey;

typedef struct {
    _Alignas(64) SiteKey key;
    _Alignas(64) uint64_t calls;
    uint64_t nanoseconds;
    uint64_t bytes_in, bytes_out;
    uint64_t new_bytes_in, new_bytes_out; /* in arrays that no recent call had */
    uint32_t threads;                     /* of a region */
} SiteCounters;

typedef struct {
    uint64_t start, end;
    uint32_t site;
} CallTimes;

/* What one thread is doing, and its latest calls. */
typedef struct {
    _Alignas(64) int32_t thread; /* 0 while it is free */
    uint32_t site;               /* of the call that it is in, from 1 */
    uint32_t inner_site;         /* of the call that it is in, within a region */
    uint64_t start, call_count;
    uintptr_t arrays[RECENT_ARRAYS];
    CallTimes calls[RECENT_CALLS];
} ThreadCounters;

typedef struct {
    char path[1024];
    bool is_library; /* it has routines that are watched, and is not the C library */
} WatchedModule;

typedef struct {
    uint32_t version;
    bool overflowed;
    bool lacked_room; /* a process ran unwatched, because of its static TLS or its sanitizer */
    bool has_sklearn; /* a process loaded scikit-learn */
    uint32_t programs, site_count, module_count, thread_count;
    uint32_t shape_counts[MAX_ROUTINES];
    uint32_t slots[2 * MAX_SITES]; /* a hash table of the sites */
    WatchedModule modules[MAX_MODULES];
    SiteCounters sites[MAX_SITES];
    ThreadCounters threads[MAX_WATCHED_THREADS];
} SharedCounters;

#define ATOMIC_LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define ATOMIC_STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define ATOMIC_ADD(place, amount) __atomic_fetch_add(&(place), amount, __ATOMIC_RELAXED)

/* The System V segment with that number; or NULL. */
static inline SharedCounters *counters_at(int id) {
    void *memory = shmat(id, NULL, 0);
    return (intptr_t)memory == -1 ? NULL : memory;
}

static inline bool site_is_region(const SiteCounters *site) {
    return !site->key.name[0];
}

static inline uint32_t at_most(uint32_t count, uint32_t limit) {
    return count < limit ? count : limit;
}

static inline uint64_t counters_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

#endif
