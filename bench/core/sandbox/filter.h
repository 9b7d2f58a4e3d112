#ifndef SANDBOX_FILTER_H
#define SANDBOX_FILTER_H

#include <stdbool.h>

/* From now on, each call in system_calls.h waits for the tracer, and fails if there is none. */
bool filter_install(void);

#endif
