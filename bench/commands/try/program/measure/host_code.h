/* Where the time outside the loops went, by function. */
#ifndef TRY_PROGRAM_MEASURE_HOST_CODE_H
#define TRY_PROGRAM_MEASURE_HOST_CODE_H

#include "findings.h"

/* From two runs of the offload build that sampled their host code. `on_gpu` may be NULL. */
bool host_code_find(const char *program, const Exchange *on_cpu, const Exchange *on_gpu,
                    Findings *findings, Error *error);

#endif
