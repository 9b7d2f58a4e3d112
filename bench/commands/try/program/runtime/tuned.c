/* In the tuned build: times each region that gcc has compiled. */
#include "../../../../support/clock.h"
#include "findings.h"

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

static _Thread_local bool times_regions; /* true for the main thread, outside any region */

__attribute__((constructor(101))) void be_tuned_start(void) {
    be_exchange_open();
    times_regions = true;
}

/* The search starts after the latest loop, since loops mostly come round in order. */
static LoopFindings *findings_of(const void *body) {
    static uint32_t latest;
    uint64_t address = be_file_address(body);
    for (uint32_t tried = 0; tried < be_exchange->loop_count; tried++) {
        latest = (latest + 1) % be_exchange->loop_count;
        if (be_exchange->loops[latest].address == address)
            return &be_exchange->loops[latest];
    }
    if (be_exchange->loop_count == MAX_PROGRAM_LOOPS)
        return NULL;
    latest = be_exchange->loop_count++;
    be_exchange->loops[latest].address = address;
    return &be_exchange->loops[latest];
}

#define TIMED(name, parameters, arguments)                                                         \
    __attribute__((weak)) void __real_##name parameters;                                           \
    void __wrap_##name parameters {                                                                \
        LoopFindings *loop = times_regions ? findings_of(body) : NULL;                             \
        double start_s = loop ? system_clock_s() : 0;                                              \
        times_regions &= !loop;                                                                    \
        __real_##name arguments;                                                                   \
        if (loop) {                                                                                \
            times_regions = true;                                                                  \
            loop->seconds += system_clock_s() - start_s;                                           \
            loop->runs++;                                                                          \
        }                                                                                          \
    }

#define TIMED_LOOP(name)                                                                           \
    TIMED(name,                                                                                    \
          (void *body, void *data, unsigned threads, long first, long end, long step, long chunk,  \
           unsigned flags),                                                                        \
          (body, data, threads, first, end, step, chunk, flags))

TIMED(GOMP_parallel, (void *body, void *data, unsigned threads, unsigned flags),
      (body, data, threads, flags))
TIMED_LOOP(GOMP_parallel_loop_nonmonotonic_dynamic)
TIMED_LOOP(GOMP_parallel_loop_nonmonotonic_guided)
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */
