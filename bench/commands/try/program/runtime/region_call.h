#ifndef TRY_PROGRAM_RUNTIME_REGION_CALL_H
#define TRY_PROGRAM_RUNTIME_REGION_CALL_H

#include "../exchange.h"
#include "../tables.h"

/* One run of a region. */
typedef struct {
    int index;
    const RegionTable *region;
    LoopFindings *findings;
    void *arguments;
    int team;        /* on the CPU; and on the GPU too, if the region uses its thread number */
    int max_threads; /* as the program believes */
} RegionCall;

/* At full speed, with no tracing. */
void be_run_on_cpu(const RegionCall *call);

#endif
