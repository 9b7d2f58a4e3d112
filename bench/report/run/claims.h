/* The claims in words: each one's rule, and the evidence for its verdict. */
#ifndef REPORT_RUN_CLAIMS_H
#define REPORT_RUN_CLAIMS_H

#include "core/analysis/claims.h"

extern const char *const claim_verdict_names[];

typedef struct {
    const char *id, *statement, *rule;
    ClaimVerdict verdict;
    char evidence[1024];
} Claim;

void claims_state(const Analysis *analysis, Claim claims[CLAIM_COUNT]);
/* The claim that a sweep's speed-ups illustrate, or NULL. */
const char *claim_shown_by(const Curve *curve);

#endif
