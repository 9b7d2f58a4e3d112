/* The first release stored no suite, traits, rung, libraries or launches. They follow from its
 * names. */
#ifndef RESULTS_MIGRATION_H
#define RESULTS_MIGRATION_H

#include "timing.h"

void migration_declare(Timing *timing);

#endif
