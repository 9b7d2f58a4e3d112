/* Single runs of a program's builds, each in the sandbox and with the same input. */
#ifndef TRY_PROGRAM_MEASURE_RUNS_H
#define TRY_PROGRAM_MEASURE_RUNS_H

#include "commands/try/program/build/built_program.h"
#include "core/sandbox/confined_run.h"
#include "findings.h"
#include "standard_input.h"

/* What all runs have in common. */
typedef struct {
    const BuiltProgram *built;
    const char *const *arguments; /* argv, with a NULL at its end */
    int device;
    double tolerance; /* 0 for the usual one */
    bool no_sandbox;
} RunSettings;

typedef struct {
    RunKind kind;
    int threads;
    bool has_wide_teams, samples_host_code;
    double limit_s, kernel_limit_s, sampling_s;
    const LoopOrders *orders; /* MAX_PROGRAM_LOOPS of them */
    bool binds_threads;       /* to the CPUs of threads_places, which must name some */
} RunRequest;

typedef struct {
    RunRecord *record;
    Exchange *exchange;
    RunOutcome outcome;
    Path streams[2];  /* its standard output and error */
    RunOutput output; /* those, and what it wrote */
} Run;

typedef struct {
    RunSettings settings;
    Findings *findings; /* whose runs match these */
    Run runs[MAX_RUNS];
    WorkFolder folder;
    StandardInput input;
    ExpectedOutput *expected; /* NULL until the baseline has run */
    bool has_tried_other_team;
} Runs;

/* `runs` starts as zeros, but for its settings and findings. Close it even if this fails. */
bool runs_open(Runs *runs, Error *error);
void runs_close(Runs *runs);

/* NULL if it could not be started, or was interrupted. A program's own failure is its fate. */
Run *runs_add(Runs *runs, RunRequest request, Error *error);
/* Holds a finished run's output to the baseline's, which settles its fate, and deletes it.
 * The first that differs adds a run of the user's build, to see whether rounding explains that. */
bool runs_compare(Runs *runs, Run *run, Error *error);

/* On stderr: what went wrong, and the last lines of a program that failed. */
void run_print_trouble(const Run *run);

#endif
