/* How much a run measures, and for how long. */
#ifndef PLAN_PRESET_H
#define PLAN_PRESET_H

#include "core/measure/ceilings.h"
#include "core/measure/sampler.h"
#include "traits.h"

typedef struct {
    Sampling survey, later_trial;
    struct {
        size_t cpu, gpu;
        size_t expensive_cpu, expensive_gpu; /* for long calls short of a sweep's end */
    } rounds;                                /* that every leader gets, the survey included */
    size_t cycles;          /* of later rounds; in each, a point in doubt gets one */
    size_t extra_passes;    /* in a cycle, over the headline's open points, if there is time */
    size_t refinements;     /* before the first cycle; 0 for none at all */
    double widest;          /* cycles go on while a bracket spans more; 0 for no such rule */
    double cheap_s;         /* a longer call gets only its basic rounds */
    double secondary_share; /* of the time after the survey, for the other situations */
    double slow_s;          /* a losing case is skipped once a call would take this long */
    double hopeless_s; /* if less, the same for a case that is many times slower than the best */
    double longest_s;  /* a sweep stops once a leader's call would */
    CeilingEffort ceilings;
    double energy_s; /* of load, for energy and throttling; 0 for none */
    double budget_s;
    bool only_headline; /* of the modes that copy, only pageable and staged */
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

/* What --suite takes. They end with one that has no name. */
typedef struct {
    const char *name;
    unsigned suites;
    double share, quick_share; /* of the budget */
} SuiteChoice;
extern const SuiteChoice suite_choices[];

/* With no bit set, or bits that are no choice, it is the first. */
const SuiteChoice *suite_choice_of(unsigned suites);

#endif
