/* Ten things that people say about GPUs, each judged from one run's results. report/run/claims.c
 * states each one's rule. */
#ifndef ANALYSIS_CLAIMS_H
#define ANALYSIS_CLAIMS_H

#include "analysis.h"

typedef enum { CLAIM_UNTESTED, CLAIM_HOLDS, CLAIM_PARTLY, CLAIM_FAILS } ClaimVerdict;

typedef enum {
    BULK_ARITHMETIC,
    BRANCHES,
    NN_FORWARD,
    NN_BACKWARD,
    POOR_PARALLELISM,
    RAW_COMPUTE,
    TRANSFERS,
    SORT_TIE,
    BIG_LOOPS,
    EFFICIENCY,
    CLAIM_COUNT
} ClaimId;

/* A point with both sides, and its fastest mode that pays for transfers, or else MODE_HOST. */
typedef struct {
    const Curve *curve;
    const Point *point; /* NULL if there is none */
    Mode mode;
} Evidence;

Evidence evidence_at(const Curve *curve, const Point *point);

/* The verdicts, and the figures that they rest on. Arrays of two are by side. */
typedef struct {
    const Analysis *analysis;
    ClaimVerdict verdicts[CLAIM_COUNT];
    Evidence matmul, dot, sort, tree, forward, intensity; /* each at its largest size */
    Evidence linpack, grid, graph; /* from the patterns, which no verdict needs */
    Evidence training, few_chains, shortest_win;
    Interval divergence[2], peak_share_f32[2], peak_share_f64[2];
    Interval training_resident, training_pinned; /* its speed-up / the forward pass's */
    Interval over_one_core;
    double longest_loop_s;
} Findings;

Findings claims_judge(const Analysis *analysis);

#endif
