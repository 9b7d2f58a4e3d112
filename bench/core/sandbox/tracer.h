/* The process that follows every thread in the sandbox, and leads each through its detours. */
#ifndef SANDBOX_TRACER_H
#define SANDBOX_TRACER_H

#include "observer.h"
#include "support/error.h"

#include <stdatomic.h>
#include <sys/types.h>

bool tracer_attach(pid_t program, Error *error);
void tracer_observe(const Observer *observer_or_null);
/* Returns the program's wait status when it has ended. sandbox.h explains the flag. */
int tracer_run(pid_t program, const atomic_bool *in_user_code);
/* In the program, as its first call under the filter. False if that does not get through. */
bool tracer_calibrate(void);

#endif
