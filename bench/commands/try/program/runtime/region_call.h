#ifndef TRY_PROGRAM_RUNTIME_REGION_CALL_H
#define TRY_PROGRAM_RUNTIME_REGION_CALL_H

#include "../exchange.h"
#include "../tables.h"
#include "clocks.h"

/* One run of a region. */
typedef struct {
    int index;
    const RegionTable *region;
    LoopFindings *findings;
    void *arguments;
    int team;        /* on the CPU; and on the GPU too, if the region uses its thread number */
    int max_threads; /* as the program believes */
    RegionClocks clocks;
} RegionCall;

static inline RegionClocks clocks_for(const RegionTable *region) {
    return region->features & REGION_READS_CLOCK ? be_region_clocks() : (RegionClocks){0};
}

/* Fills in the exchange's loops afresh, with what the tables say of each. */
void be_describe_regions(void);
/* Returns the sample that this run may fill in, or NULL. */
LoopSample *be_count_run(LoopFindings *findings);
/* At full speed, with no tracing. */
void be_run_on_cpu(const RegionCall *call);

#endif
