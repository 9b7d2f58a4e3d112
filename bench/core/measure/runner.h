/* Sets a case up on its side, calls it, and checks its answer. Each way of timing builds on this.
 * A step that returns false has left its status and cause in the runner. */
#ifndef MEASURE_RUNNER_H
#define MEASURE_RUNNER_H

#include "case.h"
#include "sampler.h"

/* Opens the variant and poisons whatever it must write. Close the runner whatever comes of it. */
bool runner_open(Runner *runner, const Machine *machine, ProblemData *problem_data, Case what,
                 Chunking chunking);
void runner_close(Runner *runner);
TimedCall runner_timed_call(Runner *runner);
/* Puts back what the last call changed, if anything. */
const char *runner_restore(Runner *runner);
bool runner_call(Runner *runner, double *seconds);
/* So that an answer that is left from an earlier call cannot pass the next check. */
bool runner_poison_outputs(Runner *runner);
/* Checks the latest call's outputs, and all guard bytes. */
bool runner_verify(Runner *runner, double *error);
/* The size of the OpenMP team that the calls use. */
int runner_team(const Runner *runner);
/* Around timed calls: threads_enter and threads_leave, for that team. */
void runner_enter(const Runner *runner);
void runner_leave(const Runner *runner);

/* The row for a case, with nothing measured yet. */
Timing timing_for(const Instance *instance, Case what);
/* The case that a row came from. Its variant is NULL if this program has none such. */
Case case_of_key(const Machine *machine, const Workload *workload, const CaseKey *key);

#endif
