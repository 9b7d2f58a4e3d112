/* What the results of `ask` say: the verdict, its cause, and what would change it. The verdict is
 * for data that starts and ends in malloc memory. */
#ifndef ANALYSIS_ANSWER_H
#define ANALYSIS_ANSWER_H

#include "analysis.h"
#include "core/analysis/model/performance_model.h"
#include "workloads/workload.h"

/* `ask` narrows a bracket that spans more than this for as long as it has time. */
enum { WIDE_BRACKET = 4 };

typedef struct {
    const Analysis *analysis;
    const Workload *workload;
    const Point *point; /* the case itself */
    const Curve *curve; /* the sweep through the case, or else the case alone */
    Mode headline;      /* what was asked about: tuned copies, or the data kept on the GPU */
    Mode mode; /* that stands for it; without tuned copies, plain ones or else none at all */
    const Result *cpu, *gpu; /* the second is NULL without a GPU */

    /* A call's mean time over the program's `calls`, one-off costs included; warm if that is NaN.
     */
    double calls;
    Interval cpu_s, gpu_s, speedup;
    Winner winner; /* none without a GPU, or if copies that were not measured might win */
    Cause cause;

    Crossing crossing;                         /* along the curve, of warm calls */
    const Point *with_model_kept, *contrasted; /* NULL where not measured */
    const Point *situations[SITUATION_COUNT];  /* the same, for those that were not asked about */

    /* For a user's own function, whose port is ours. */
    const Loop *counted;     /* what `try` has counted at the point; or NULL */
    double least_resident_s; /* of a hand-tuned port, with its data kept on the GPU; or NaN */
    double least_gpu_s; /* of a hand-tuned port, where that would win and ours does not; or 0 */

    bool work_grows_like_bytes; /* a larger case does no more work for each byte */
    bool is_stored;             /* it was looked up, and not measured just now */
    bool is_interpolated;       /* in any of the headline's times */
    size_t below, above;        /* the sizes that were interpolated; 0 if none were */
    size_t threads;             /* that were asked for in place of the CPU's best; or 0 */
    LongString differs;         /* how a stored case differs from the one that was asked about */
} Answer;

static inline bool answer_is_wide(const Answer *answer) {
    Crossing crossing = answer->crossing;
    return crossing.outcome != OUTCOME_ALWAYS && crossing.outcome != OUTCOME_NEVER &&
           crossing.high > WIDE_BRACKET * crossing.low;
}

/* The point must have a CPU result. The answer's other points are left NULL. */
Answer answer_at(const Analysis *analysis, const Workload *workload, const Curve *curve,
                 const Point *point, const Result *cpu, double calls);
/* Turns the verdict into one for data that stays on the GPU. The point must have that. */
void answer_judge_kept(Answer *answer);
/* Judges it again, with a closer bound for a hand-tuned port than its counts give. */
void answer_judge_with_bound(Answer *answer, double least_resident_s);
/* The case is that of the first timing. */
bool answer_find(const Analysis *analysis, const Workload *workload, double calls, Answer *answer,
                 Error *error);

#endif
