/* Ten things that people say about GPUs, each judged by a stated rule from one run's results. */
#ifndef ANALYSIS_CLAIMS_H
#define ANALYSIS_CLAIMS_H

#include "analysis.h"

typedef enum { CLAIM_UNTESTED, CLAIM_HOLDS, CLAIM_PARTLY, CLAIM_FAILS } ClaimVerdict;
extern const char *const claim_verdict_names[];

typedef struct {
    const char *id, *statement, *rule;
    ClaimVerdict verdict;
    char evidence[1024];
} Claim;

enum { CLAIM_COUNT = 10 };

void claims_judge(const Analysis *analysis, Claim claims[CLAIM_COUNT]);

/* The branch probe's time with shuffled items / the plain variant's with grouped ones. */
Interval divergence_cost(const Analysis *analysis, Mode mode, const char *variant, size_t paths);

#endif
