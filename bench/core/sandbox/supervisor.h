/* A second process, which outlives a plug-in that hangs or ends the program, and names it. */
#ifndef SANDBOX_SUPERVISOR_H
#define SANDBOX_SUPERVISOR_H

#include "support/error.h"

typedef struct {
    double call_limit_s, budget_s; /* each is 0 if it was not given */
    bool no_sandbox;
} SupervisorOptions;

/* Forks, so it must come before OpenMP or CUDA starts. It returns in the child, whose standard
 * output is diverted (streams.h), and whose plug-ins are in the sandbox. The parent passes signals
 * on, and ends as the child does; or, through a plug-in's fault, with a message and EXIT_FAILED. */
bool supervisor_start(SupervisorOptions options, Error *error);

#endif
