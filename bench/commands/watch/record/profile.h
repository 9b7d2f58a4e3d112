/* Where the program's threads were outside the watched calls, by the kernel's sampling. */
#ifndef WATCH_RECORD_PROFILE_H
#define WATCH_RECORD_PROFILE_H

#include "mappings.h"
#include "monitor.h"

enum { SAMPLES_PER_SECOND = 125, MAX_BUCKETS = 1 << 15, MAX_RINGS = 512, THREAD_SLOTS = 4093 };

typedef struct {
    CodeLocation location;
    size_t samples;
} SampleBucket;

typedef struct {
    void *rings[MAX_RINGS];
    size_t ring_count; /* 0 if the system does not allow sampling */
    Mappings mappings;
    SampleBucket buckets[MAX_BUCKETS]; /* a hash table; a bucket with no samples is free */
    size_t bucket_count;
    size_t unwatched; /* the samples in processes that lack the interposer */
    /* By thread: those in the program's own code, while a call or region was under way. */
    size_t beside[THREAD_SLOTS];
} Profile;

/* Follows that process and all that it starts, from its next exec. NULL if memory ran out. */
Profile *profile_start(pid_t process);
void profile_collect(Profile *profile, const Monitor *monitor);
/* The longest that any one thread computed while other threads were in watched calls. Porting those
 * calls does not shorten it. */
double profile_beside_s(const Profile *profile);
void profile_free(Profile *profile);

#endif
