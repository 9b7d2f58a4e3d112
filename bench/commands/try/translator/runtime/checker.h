/* Runs the user's function on one thread with every access to memory watched. That finds mistakes,
 * and the facts from which copies and launches are derived. */
#ifndef RUNTIME_CHECKER_H
#define RUNTIME_CHECKER_H

#include "problem.h"

/* Adds to the facts, and counts what all steps do. Returns NULL, or the mistake. */
const char *checker_run(Problem *problem, Facts *facts, Counts *counts);

/* For hooks.c. */
void checker_access(const void *address, size_t bytes, bool writes);
void checker_bad_index(const char *file, unsigned line);

#endif
