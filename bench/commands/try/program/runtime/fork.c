/* Where the offload build starts, and where each of its parallel regions is sent to one side. */
#include "check.h"
#include "clocks.h"
#include "cuda.h"
#include "findings.h"
#include "launch.h"
#include "libomp.h"
#include "mappings.h"
#include "memory.h"
#include "sampler.h"

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

int __real_omp_get_max_threads(void);
void __real_omp_set_num_threads(int count);

static bool has_wide_teams;
static double born_s;
static _Thread_local bool is_in_host_code; /* true for the main thread, outside any region */
static _Thread_local int requested_team;

/* It comes before the program's own constructors, which may allocate. */
__attribute__((constructor(101))) void be_offload_start(void) {
    born_s = be_now_s();
    be_exchange_open();
    be_main_stack();
    be_describe_regions();
    bool uses_gpu = be_exchange->mode == RUN_CHECKED || be_exchange->mode == RUN_ON_GPU;
    for (int64_t i = 0; uses_gpu && be_exchange->has_wide_teams && i < be_region_count; i++)
        has_wide_teams |=
            be_exchange->loops[i].uses_thread_number && !be_exchange->orders[i].stays_on_cpu;
    if (uses_gpu) {
        double start_s = be_now_s();
        be_cuda_start();
        be_exchange->start_s = be_now_s() - start_s;
    }
    if (has_wide_teams) {
        kmp_set_blocktime(0); /* far more threads than CPUs must not spin */
        be_pool_pin_more();
    }
    be_place_globals();
    if (be_exchange->samples_host_code)
        be_sampler_start();
    is_in_host_code = true;
}

__attribute__((destructor(101))) static void note_end(void) {
    be_exchange->alive_s = be_now_s() - born_s;
}

/* A program sizes what it keeps for each thread by this. */
int __wrap_omp_get_max_threads(void) {
    return has_wide_teams ? WIDE_TEAM : __real_omp_get_max_threads();
}

int __wrap_omp_get_max_threads_(void) {
    return __wrap_omp_get_max_threads();
}

/* A program that chooses a number of its own may size things by that instead. */
void __wrap_omp_set_num_threads(int count) {
    has_wide_teams &= count == WIDE_TEAM;
    if (!has_wide_teams)
        __real_omp_set_num_threads(count);
}

void __wrap_omp_set_num_threads_(const int *count) {
    __wrap_omp_set_num_threads(*count);
}

void be_push_num_threads(const SourcePlace *place, int32_t thread, int32_t count) {
    (void)place, (void)thread;
    requested_team = count;
}

void be_serialized_parallel(const SourcePlace *place, int32_t thread) {
    requested_team = 0;
    __kmpc_serialized_parallel(place, thread);
}

static void run_on_gpu(const RegionCall *call, const LoopOrders *orders) {
    const char *cause = be_launch_prepare(call, &orders->limits, 0);
    if (cause) {
        be_note(call->findings, LOOP_UNPORTABLE, "%s", cause);
        be_run_on_cpu(call);
        return;
    }
    be_launch_prefetch(call);
    be_launch(call, NULL);
}

/* A region may take other branches from run to run, and a nest that is never seen is not spread. So
 * while some are unseen, a region that runs often is sampled in each of its first runs. */
static bool needs_closer_look(const RegionCall *call, const LoopOrders *orders) {
    enum { MAX_CLOSE_RUNS = 16, RUNS_FOR_EACH = 8 };
    uint64_t run = call->findings->runs;
    return run <= MAX_CLOSE_RUNS && run * RUNS_FOR_EACH <= orders->samples &&
           be_has_unseen_nest(call);
}

/* Tracing slows a loop that the compiler vectorises far more than the plan can foresee. So a later
 * sample is left out if it would overrun, going by the loop's latest. A loop's last
 * sample is the most useful, so only its own cost counts. */
static struct {
    double spent_s;
    float latest_s[MAX_PROGRAM_LOOPS];
} sampling;

static bool is_worth_sampling(const RegionCall *call, const LoopOrders *orders, ptrdiff_t number) {
    bool is_last = orders->samples >> number == 1;
    double cost_s = sampling.latest_s[call->index] + (is_last ? 0 : sampling.spent_s);
    return number == 0 || (orders->samples >> number & 1 &&
                           (be_exchange->sampling_s == 0 || cost_s <= be_exchange->sampling_s));
}

static void take_sample(const RegionCall *call, LoopSample *sample) {
    double start_s = be_now_s() - be_exchange->start_s;
    be_clocks_jump(be_sample_region(call, sample ? sample : &(LoopSample){0},
                                    be_exchange->mode == RUN_CHECKED));
    double seconds = be_now_s() - be_exchange->start_s - start_s;
    sampling.latest_s[call->index] = (float)seconds;
    sampling.spent_s += seconds;
}

static void run_on_one_side(const RegionCall *call, LoopSample *sample) {
    const LoopOrders *orders = &be_exchange->orders[call->index];
    LoopFindings *findings = call->findings;
    RunMode mode = be_exchange->mode;
    bool may_leave_cpu = mode != RUN_ON_CPU && !orders->stays_on_cpu && !call->region->obstacle;
    bool is_sampled = sample && is_worth_sampling(call, orders, sample - findings->samples);
    if (may_leave_cpu && mode == RUN_ON_GPU && findings->outcome == LOOP_FINE)
        run_on_gpu(call, orders);
    else if (may_leave_cpu && mode != RUN_ON_GPU && (is_sampled || needs_closer_look(call, orders)))
        take_sample(call, sample);
    else
        be_run_on_cpu(call);
}

/* Only a region that uses its thread number gets the wide team, and then on the CPU too. */
static int team_for(const RegionTable *region, int requested) {
    int team = requested > 0 ? requested : __wrap_omp_get_max_threads();
    bool needs_width = region->features & REGION_USES_THREAD_NUMBER;
    return has_wide_teams && team == WIDE_TEAM && !needs_width ? __real_omp_get_max_threads()
                                                               : team;
}

void be_fork(int32_t index, void *arguments, int32_t is_parallel) {
    const RegionTable *region = &be_regions[index];
    int requested = is_parallel ? requested_team : 1;
    requested_team = 0;
    if (!is_in_host_code || !is_parallel) {
        fork_team(region->run, arguments, requested);
        return;
    }
    int team = team_for(region, requested);
    if (team > be_exchange->largest_team)
        be_exchange->largest_team = team;
    RegionCall call = {index,
                       region,
                       &be_exchange->loops[index],
                       arguments,
                       team,
                       requested > 0 ? requested : __wrap_omp_get_max_threads(),
                       clocks_for(region)};
    LoopSample *sample = be_count_run(call.findings);

    is_in_host_code = false;
    be_exchange->running_loop = index + 1;
    double start_s = be_now_s() - be_exchange->start_s; /* loading a kernel counts as start-up */
    run_on_one_side(&call, sample);
    double seconds = be_now_s() - be_exchange->start_s - start_s;
    be_exchange->running_loop = 0;
    is_in_host_code = true;

    call.findings->seconds += seconds;
    if (sample && be_exchange->mode == RUN_ON_CPU)
        sample->cpu_s = seconds;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */
