/* The OpenMP threads: how many, where they run, and keeping idle ones out of the way. */
#ifndef MACHINE_THREADS_H
#define MACHINE_THREADS_H

#include "support/text.h"
#include "topology.h"

enum { MAX_THREADS = 1024 };

/* Call first. Returns the threads to use: `wanted`, or if that is 0 as many as the affinity mask,
 * the quota and OMP_NUM_THREADS allow; but never more than OpenMP will give. */
int threads_start(int wanted);
int threads_cpu_count(void);
int threads_core_count(void);
const Topology *threads_topology(void);
const char *threads_binding(void);
/* By us, or as the OMP_ variables say. */
bool threads_are_bound(void);
typedef struct {
    char text[sizeof "1023" * MAX_THREADS];
} Places;
/* The CPU that we bind each thread of the whole team to, or its node; "" if we do not bind. */
Places threads_places(bool nodes);

/* Around a timing: wakes a team of `count`, each on a CPU of its own, with whole cores used before
 * their siblings. A count of 0 or 1 ends the idle threads instead: they would spin for
 * milliseconds beside whatever is being timed. */
void threads_enter(int count);
void threads_leave(int count);
/* Unbinds the main thread after threads_enter, for calls that may start threads. Those would
 * inherit its one CPU and all spin there. libgomp starts threads whenever a team grows. */
void threads_free_main(void);

/* Running totals over the CPUs that this process may use, in seconds. */
typedef struct {
    double total_s, busy_s, stolen_s, own_s;
} CpuTimes;
CpuTimes threads_cpu_times(void);

#endif
