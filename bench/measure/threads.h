/* The OpenMP threads: how many, where they run, and keeping idle ones out of the way. */
#ifndef MEASURE_THREADS_H
#define MEASURE_THREADS_H

#include <stdbool.h>

enum { MOST_THREADS = 1024 };

/* Call first. Returns the threads to use: `wanted`, or if that is 0 as many as the affinity mask,
 * the quota and OMP_NUM_THREADS allow. */
int threads_start(int wanted);
int threads_cpu_count(void);
int threads_core_count(void);
bool threads_may_use_cpu(int cpu);
const char *threads_binding(void);

/* Around a timing: wakes a team of `count`, each on a CPU of its own, with whole cores used before
 * their siblings. A count of 0 or 1 sends idle threads away instead: they would spin for
 * milliseconds beside whatever is being timed. */
void threads_enter(int count);
void threads_leave(int count);

#endif
