/* Measures the sweeps of a request into a results folder, and presents that. */
#ifndef CLI_SWEEP_RUN_H
#define CLI_SWEEP_RUN_H

#include "request.h"

/* The options of a run of sweeps, whether it starts here or in a scheduler's job. */
typedef struct {
    Request request;
    OutputOptions output;
} SweepOptions;
extern const FlagGroup sweep_flags;

/* Fails if --resume has no folder to go on with. */
bool check_resume(const Request *request, const OutputOptions *output, Error *error);
bool sweep_run(const Request *request, const OutputOptions *output, Error *error);

#endif
