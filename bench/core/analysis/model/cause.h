/* What limits the GPU's speed. */
#ifndef ANALYSIS_MODEL_CAUSE_H
#define ANALYSIS_MODEL_CAUSE_H

#include "roof.h"

typedef enum {
    CAUSE_NO_GPU,
    CAUSE_UNKNOWN,
    CAUSE_START_UP,
    CAUSE_LAUNCH,
    CAUSE_COPIES,
    CAUSE_PARALLELISM,
    CAUSE_MEMORY,
    CAUSE_F64,
    CAUSE_ARITHMETIC,
    CAUSE_BRANCHES,
    CAUSE_HOST_CODE,
} Cause;

/* Of a warm call at one point. */
Cause cause_of(const MachineModel *model, const Point *point, Mode mode);

#endif
