#include "profile.h"

#include "support/files.h"
#include "support/macros.h"
#include "support/random.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { RING_PAGES = 4 };

typedef struct {
    struct perf_event_header header;
    uint64_t address;
    uint32_t process, thread;
    uint64_t moment;
} Sample;

static size_t page_bytes(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* An event that children inherit can have a buffer only for one CPU. */
Profile *profile_start(pid_t process) {
    struct perf_event_attr wanted = {.type = PERF_TYPE_SOFTWARE,
                                     .size = sizeof wanted,
                                     .config = PERF_COUNT_SW_CPU_CLOCK,
                                     .sample_period = 1000000000 / SAMPLES_PER_SECOND,
                                     .sample_type =
                                         PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
                                     .disabled = 1,
                                     .inherit = 1,
                                     .exclude_kernel = 1,
                                     .exclude_hv = 1,
                                     .enable_on_exec = 1,
                                     .use_clockid = 1,
                                     .clockid = CLOCK_MONOTONIC};
    Profile *profile = calloc(1, sizeof *profile);
    for (long cpu = 0; profile && cpu < sysconf(_SC_NPROCESSORS_CONF) && cpu < MAX_RINGS; cpu++) {
        int file =
            (int)syscall(SYS_perf_event_open, &wanted, process, (int)cpu, -1, PERF_FLAG_FD_CLOEXEC);
        void *memory = mmap(NULL, (1 + RING_PAGES) * page_bytes(), PROT_READ | PROT_WRITE,
                            MAP_SHARED, file, 0);
        if (memory != MAP_FAILED)
            profile->rings[profile->ring_count++] = memory;
        if (file >= 0) /* the mapping keeps the event */
            close(file);
    }
    return profile;
}

/* Once the table is half full, new locations count for their file alone. */
static void count_at(Profile *profile, CodeLocation location) {
    for (uint64_t i = random_bits(location.file, location.offset);; i++) {
        SampleBucket *bucket = &profile->buckets[i % MAX_BUCKETS];
        if (!bucket->samples && location.offset && profile->bucket_count >= MAX_BUCKETS / 2) {
            location.offset = 0;
            i = random_bits(location.file, 0) - 1;
        } else if (!bucket->samples || (bucket->location.file == location.file &&
                                        bucket->location.offset == location.offset)) {
            profile->bucket_count += !bucket->samples;
            *bucket = (SampleBucket){location, bucket->samples + 1};
            return;
        }
    }
}

/* Whether threads in this file are working for a library call, or spinning until another is
 * done. */
static bool is_helping_or_waiting(const Monitor *monitor, const char *path) {
    static const char *const runtimes[] = {"libc.so",     "libpthread", "libgomp", "libomp",
                                           "libiomp",     "libtbb",     "libmkl",  "libmpi",
                                           "libopen-pal", "mca_",       "libuc",   INTERPOSER_FILE};
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        if (starts_with(path_last_name(path), runtimes[i]))
            return true;
    return monitor_watches_file(monitor, path);
}

static void count_sample(Profile *profile, const Monitor *monitor, Sample sample) {
    ThreadState state = monitor_thread_state(monitor, (int32_t)sample.thread, sample.moment);
    if (state == INSIDE_CALL)
        return;
    CodeLocation location =
        mappings_find(&profile->mappings, (pid_t)sample.process, sample.address);
    profile->unwatched += location.lacks_interposer;
    if (state == NO_CALL_ACTIVE)
        count_at(profile, location);
    else if (location.file &&
             !is_helping_or_waiting(monitor, profile->mappings.files[location.file]))
        profile->beside[sample.thread % THREAD_SLOTS]++;
}

static void drain(Profile *profile, const Monitor *monitor, struct perf_event_mmap_page *ring) {
    const char *data = (const char *)ring + page_bytes();
    const size_t bytes = RING_PAGES * page_bytes();
    uint64_t tail = ring->data_tail;
    for (uint64_t head = ATOMIC_LOAD(ring->data_head); tail < head;) {
        Sample sample;
        for (size_t i = 0; i < sizeof sample; i += sizeof(uint64_t))
            memcpy((char *)&sample + i, data + (tail + i) % bytes, sizeof(uint64_t));
        if (sample.header.type == PERF_RECORD_SAMPLE)
            count_sample(profile, monitor, sample);
        tail = sample.header.size ? tail + sample.header.size : head;
    }
    ATOMIC_STORE(ring->data_tail, tail);
}

void profile_collect(Profile *profile, const Monitor *monitor) {
    for (size_t i = 0; i < profile->ring_count; i++)
        drain(profile, monitor, profile->rings[i]);
}

double profile_beside_s(const Profile *profile) {
    size_t most = 0;
    for (size_t i = 0; i < THREAD_SLOTS; i++)
        most = profile->beside[i] > most ? profile->beside[i] : most;
    return (double)most / SAMPLES_PER_SECOND;
}

void profile_free(Profile *profile) {
    for (size_t i = 0; profile && i < profile->ring_count; i++)
        munmap(profile->rings[i], (1 + RING_PAGES) * page_bytes());
    if (profile)
        mappings_free(&profile->mappings);
    free(profile);
}
