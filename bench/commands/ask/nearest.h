/* The stored case that is most like the one that was asked about, and how it differs. */
#ifndef ASK_NEAREST_H
#define ASK_NEAREST_H

#include "core/analysis/analysis.h"

typedef struct {
    CaseKey key;
    size_t threads;     /* 0 for the CPU's best */
    double work, bytes; /* of a call; the bytes in and out together */
} WantedCase;

typedef struct {
    const Curve *curve; /* NULL if no sweep of that workload has both sides */
    size_t position, threads;
    bool as_kept;       /* its time with the data kept stands in for --keep all */
    double distance;    /* 0 for the case itself */
    LongString differs; /* a list, with semicolons; empty for the case itself */
} NearestCase;

NearestCase nearest_case(const Analysis *stored, const WantedCase *wanted);
/* Adds to the list. */
void nearest_note(NearestCase *nearest, double distance, const char *difference);

#endif
