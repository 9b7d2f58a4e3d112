/* Measures the sweeps of a request into a results folder, and presents that. */
#ifndef CLI_SWEEP_RUN_H
#define CLI_SWEEP_RUN_H

#include "session.h"

/* The options of a run of sweeps, whether it starts here or in a scheduler's job. */
typedef struct {
    Request request;
    OutputOptions output;
} SweepOptions;
extern const FlagGroup sweep_flags;

/* Optional: measures more, while the machine and the results are still open. */
typedef struct {
    bool (*measure)(void *context, Session *session, Error *error);
    void *context;
} AfterSweeps;

/* Fails if --resume has no folder to go on with. */
bool check_resume(const Request *request, const OutputOptions *output, Error *error);
bool sweep_run(const Request *request, const OutputOptions *output, AfterSweeps after,
               Error *error);

#endif
