/* What a GPU's sensors show only while it works: an idle card is cool, and slows its link. */
#ifndef MACHINE_LOAD_H
#define MACHINE_LOAD_H

#include "core/results/results.h"
#include "machine.h"

/* Keeps the GPU busy for this long, and notes its throttling, temperature and link. Does nothing
 * where there are no sensors. */
bool load_check(const Machine *machine, double seconds, Results *results, Error *error);

#endif
