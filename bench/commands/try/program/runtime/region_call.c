#include "region_call.h"

#include "findings.h"
#include "libomp.h"

#include <stdio.h>

void be_describe_regions(void) {
    be_exchange->loop_count = (uint32_t)be_region_count;
    for (int64_t i = 0; i < be_region_count; i++) {
        const RegionTable *region = &be_regions[i];
        LoopFindings *loop = &be_exchange->loops[i];
        *loop = (LoopFindings){.uses_thread_number = region->features & REGION_USES_THREAD_NUMBER,
                               .uses_f32 = region->features & REGION_USES_F32};
        snprintf(loop->place, sizeof loop->place, "%s", region->place);
        snprintf(loop->function, sizeof loop->function, "%s", region->function);
        snprintf(loop->indices, sizeof loop->indices, "%s", region->indices);
        snprintf(loop->mistake, sizeof loop->mistake, "%s", region->mistake ? region->mistake : "");
        if (region->obstacle)
            be_note(loop, LOOP_UNPORTABLE, "%s", region->obstacle);
    }
}

LoopSample *be_count_run(LoopFindings *findings) {
    uint64_t run = ++findings->runs;
    bool can_be_sampled = (run & (run - 1)) == 0 && run < 1 << MAX_LOOP_SAMPLES;
    return can_be_sampled ? &findings->samples[__builtin_ctzll(run)] : NULL;
}

void be_run_on_cpu(const RegionCall *call) {
    fork_team(call->region->run, call->arguments, call->team);
}

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
/* clang 19 calls it, and older libomps lack it. It only tells debugging tools of a loop's end. */
__attribute__((weak)) void __kmpc_dispatch_deinit(const SourcePlace *place, int32_t thread) {
    (void)place, (void)thread;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */
