/* A row of timings.csv or rounds.csv. */
#ifndef RESULTS_TIMING_H
#define RESULTS_TIMING_H

#include "key.h"
#include "statistics.h"
#include "traits.h"

typedef enum {
    STATUS_OK,
    STATUS_WRONG,
    STATUS_FAILED,
    STATUS_NOT_APPLICABLE,
    STATUS_TOO_SLOW,
    STATUS_NO_MEMORY,
} Status;

/* A variant's place on its side's ladder. */
typedef enum { RUNG_ANY, RUNG_FIRST, RUNG_MIDDLE, RUNG_TOP, RUNG_LIBRARY } Rung;

/* Each ends with NULL. */
extern const char *const side_names[], *const status_names[];

/* One case in one round. A number that was not measured is NaN. */
typedef struct {
    CaseKey key;
    Status status;
    size_t round; /* 0 for the first */
    double at_s;  /* when it began, since the program did */
    double median_s, low_s, high_s;
    Samples samples;
    double upload_s, compute_s, download_s;
    double first_call_s, allocate_s, pin_s, keep_s;
    double plan_s; /* of a library's plans and descriptors */
    double once_s; /* all that a program pays once, beyond its calls at full speed */
    size_t slices;
    double work, bytes_in, bytes_out, bytes_up, bytes_down, error;
    double kept_in, kept_out;       /* of those bytes, what --keep leaves on the GPU */
    double launches, traffic_bytes; /* NaN unless the workload says */
    char axis[24], size_unit[32], work_unit[16], note[160];

    /* What the workload and the variant declare. */
    Suite suite;
    Rung rung;
    unsigned traits, libraries; /* TRAIT_ bits; a bit for each Library */
    char axis_unit[48];

    /* For the plan alone, and not stored. */
    size_t sweep;
    double setup_s, spent_s; /* what a later round would take: its data, and the case */
} Timing;

static inline bool counts_flops(const Timing *timing) {
    return same(timing->work_unit, "flop");
}

/* Its axis; or "size", if it has no place along that. */
static inline const char *timing_axis(const Timing *timing) {
    return key_position(&timing->key, timing->axis) > 0 ? timing->axis : "size";
}

#endif
