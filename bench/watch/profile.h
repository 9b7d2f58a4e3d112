/* Where the program's threads were while no watched call was under way, by the kernel's sampling.
 */
#ifndef WATCH_PROFILE_H
#define WATCH_PROFILE_H

#include "lookout.h"
#include "mappings.h"

enum { SAMPLES_A_SECOND = 125, MOST_SPOTS = 1 << 15, MOST_RINGS = 512 };

typedef struct {
    Place place;
    size_t samples;
} Spot;

typedef struct {
    struct {
        int file;
        void *memory;
    } rings[MOST_RINGS];
    size_t ring_count; /* 0 if the system does not allow sampling */
    Mappings mappings;
    Spot spots[MOST_SPOTS]; /* a hash table; a spot with no samples is free */
    size_t spot_count;
} Profile;

/* Follows that process and all that it starts, from its next exec. NULL if memory ran out. */
Profile *profile_start(pid_t process);
void profile_collect(Profile *profile, const Lookout *lookout);
void profile_free(Profile *profile);

#endif
