/* Resuming. The plan runs again from its start, and takes whatever an earlier attempt stored
 * instead of measuring it. */
#ifndef PLAN_RESUME_H
#define PLAN_RESUME_H

#include "core/results/results.h"

/* Fails, naming the difference, unless both come from the same hardware, build and settings. */
bool resume_check_metadata(const Results *earlier, const Results *now, Error *error);

/* Call this before the others below. */
void resume_sort(Results *earlier);
/* The stored row for the same case and round, or NULL. A failed case gives NULL, so it is tried
 * again. */
const Timing *resume_timing(const Results *earlier, const CaseKey *key, size_t round);
bool resume_has_energy(const Results *earlier, const CaseKey *key);

#endif
