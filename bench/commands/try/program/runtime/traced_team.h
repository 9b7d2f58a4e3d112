/* Runs a region's traced version on the CPU's threads. It has device/team.h for that. */
#ifndef TRY_PROGRAM_RUNTIME_TRACED_TEAM_H
#define TRY_PROGRAM_RUNTIME_TRACED_TEAM_H

#include "dependences.h"
#include "region_call.h"

#include <stddef.h>

typedef struct {
    double iterations, flops_f32, flops_f64;
    int64_t longest_loop;
    size_t private_bytes; /* the most that any thread held, as the GPU would lay it out */
    bool prints_in_loop;
    int64_t jumps_ns; /* the furthest that a thread's clocks have jumped */
    InnerLoops inner;
} TraceCounts;

/* What it touches is added to the shadow. What keeps it from the GPU is noted in its findings. */
TraceCounts be_run_traced(const RegionCall *call, bool seeks_races);

/* Called by the traced code. */
extern float be_noise_f32[NOISE_FACTORS];
extern double be_noise_f64[NOISE_FACTORS];
extern uint64_t be_noise_mask;
void be_trace_read(const void *address, size_t bytes, uint32_t place, uint32_t site);
void be_trace_write(void *address, size_t bytes, uint32_t place, uint32_t site, StoredKind kind,
                    const void *value);
void be_trace_sites(const Site *sites);
void be_trace_schedule(uint32_t site, bool is_static, int64_t chunk); /* of the next shared loop */
void be_trace_unset(uint32_t site); /* 0 unless a private variable was read there with no value */
void be_trace_loop(int32_t number, int32_t depth);
void be_trace_next_iteration(int32_t depth);
void be_trace_flops(int64_t f32, int64_t f64);

#endif
