/* A recorded machine, played back on the fake device's clock, so that a whole default run takes a
 * moment. The plan and the sampler are the real ones. A call takes what the recording shows, at
 * sizes between its own too, times the fake device's noise. Setting a problem up and checking it
 * take what the gaps between the recording's rows show. Cold and occasional calls take as long as
 * hot ones.
 *
 * The linker sends the functions that would touch data here: see CMakeLists.txt. */
#ifndef TESTS_REPLAY_H
#define TESTS_REPLAY_H

#include "core/analysis/analysis.h"
#include "core/plan/run.h"

/* Gives the machine the recording's variants and threads. The recording must stay open. */
void replay_open(const Analysis *recording, Machine *machine);
void replay_close(void);
/* What comes before a run's first case: the time of its start, its facts and its ceilings. */
bool replay_begin(Run *run, Error *error);
/* Whether, without the noise, the CPU does win at the low end of a curve's bracket, and the GPU at
 * its high end. */
bool replay_bracket_holds(const Curve *curve, Mode mode);

#endif
