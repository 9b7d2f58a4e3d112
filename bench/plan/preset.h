/* How much a run measures, and for how long. */
#ifndef PLAN_PRESET_H
#define PLAN_PRESET_H

#include "machine/ceilings.h"
#include "support/sampler.h"

typedef struct {
    Sampling survey, revisit;
    size_t rounds;       /* the survey included */
    size_t close_rounds; /* before each later round, of the points in a bracket only */
    size_t refinements;
    double slow_s;    /* a rung that is out of the race stops once a call would take this long */
    double longest_s; /* a sweep stops once a leader's call would */
    CeilingEffort ceilings;
    double energy_s; /* of load, for energy and throttling; 0 for none */
    double budget_s;
    bool only_ordinary; /* of the modes that copy, only pageable and staged */
    bool first_port;    /* the plain kernel is measured with plain copies too */
} Preset;

typedef enum {
    PRESET_QUICK,
    PRESET_USUAL,
    PRESET_FULL,
    PRESET_ONE_CASE,
    PRESET_WHAT_IF
} PresetKind;
Preset preset_of(PresetKind kind, bool has_gpu);

#endif
