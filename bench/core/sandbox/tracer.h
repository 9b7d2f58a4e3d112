/* The process that follows every thread in the sandbox, and leads each through its detours. */
#ifndef SANDBOX_TRACER_H
#define SANDBOX_TRACER_H

#include "support/error.h"

#include <stdatomic.h>
#include <sys/types.h>

bool tracer_attach(pid_t program, Error *error);
/* Returns when the program has ended. sandbox.h explains the flag. */
void tracer_run(pid_t program, const atomic_bool *in_user_code);
/* In the program, as its first call under the filter. False if that does not get through. */
bool tracer_calibrate(void);

#endif
