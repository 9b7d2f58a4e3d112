/* Where the program's threads were outside the watched calls, by the kernel's sampling. */
#ifndef WATCH_RECORD_PROFILE_H
#define WATCH_RECORD_PROFILE_H

#include "mappings.h"
#include "monitor.h"

enum { SAMPLES_A_SECOND = 125, MAX_SPOTS = 1 << 15, MAX_RINGS = 512, THREAD_SLOTS = 4093 };

typedef struct {
    Place place;
    size_t samples;
} Spot;

typedef struct {
    void *rings[MAX_RINGS];
    size_t ring_count; /* 0 if the system does not allow sampling */
    Mappings mappings;
    Spot spots[MAX_SPOTS]; /* a hash table; a spot with no samples is free */
    size_t spot_count;
    size_t unwatched; /* the samples in processes that lack the probe */
    /* By thread: those in the program's own code, while a call or region was under way. */
    size_t beside[THREAD_SLOTS];
} Profile;

/* Follows that process and all that it starts, from its next exec. NULL if memory ran out. */
Profile *profile_start(pid_t process);
void profile_collect(Profile *profile, const Monitor *monitor);
/* The most that one thread computed beside the calls, which a port of them does not shorten. */
double profile_beside_s(const Profile *profile);
void profile_free(Profile *profile);

#endif
