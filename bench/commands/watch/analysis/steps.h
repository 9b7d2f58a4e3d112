/* What the user could do about a watched program, the largest gain first, and the verdict. */
#ifndef WATCH_ANALYSIS_STEPS_H
#define WATCH_ANALYSIS_STEPS_H

#include "gains.h"

typedef enum {
    /* These two have a forecast. */
    STEP_REMEDY,
    STEP_MOVE_CALLS,
    /* The others have only a limit. */
    STEP_KEEP_ARRAYS,
    STEP_TIME_CALLS, /* which have no forecast */
    STEP_TRY_REGIONS,
    STEP_PACKAGE,
} StepKind;

typedef struct {
    StepKind kind;
    double part_s;  /* the time that it is about */
    double saved_s; /* before start-up; with only a limit, the most that it could be */
    double start_s;
    double rank_s;    /* what it saves, or with only a limit what is at stake, less start-up */
    const Site *site; /* the one to begin with */
    const PackageTime *package; /* for STEP_PACKAGE */
} Step;

typedef enum {
    VERDICT_GPU,
    VERDICT_CPU,
    /* The rest are reasons for giving none. */
    VERDICT_FAILED,
    VERDICT_UNSEEN,
    VERDICT_WHOSE_CALLS, /* the user's, or scikit-learn's */
    VERDICT_NO_FORECAST,
} Verdict;

enum { MAX_STEPS = 3 };

typedef struct {
    Verdict verdict;
    Step steps[MAX_STEPS];
    size_t count;
} Steps;

Steps steps_for(const Gains *gains);

/* Whether it has only a limit, which is so of a step that is known to lead to a GPU. */
bool step_has_limit(const Step *step);
/* From outside, scikit-learn's calls of NumPy look like the user's. */
bool step_may_be_sklearns(const Gains *gains, const Step *step);
double step_program_s(const Gains *gains, const Step *step);
/* The length of a run of the same kind from which its saving repays its start-up. */
double step_break_even_s(const Gains *gains, const Step *step);
/* Whether the forecast covers enough of the time to be stated for the whole program. */
bool forecast_is_of_most(const Gains *gains);

#endif
