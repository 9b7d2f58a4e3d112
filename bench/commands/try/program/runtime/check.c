/* The GPU rounds differently from the CPU: it fuses products and sums, has its own sines, and adds
 * in another order. Usually that is far within the tolerance. But where terms cancel, or a sum is
 * long, no tolerance is both safe and sharp. So when elements differ, the CPU runs the region again
 * with each operation's result nudged by a unit in the last place. The furthest that any such run
 * moves an element is its slack.
 *
 * Two kinds of run are needed. In a *steady* one, an operation is always nudged the same way, as
 * rounding does to a long sum of like terms. But that only scales terms which cancel, and leaves
 * their difference almost as it was. So in a *random* one, the way changes each time. */
#include "check.h"

#include "autotune.h"
#include "clocks.h"
#include "compare.h"
#include "findings.h"
#include "launch.h"
#include "mappings.h"
#include "memory.h"
#include "printing.h"
#include "traced_team.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static bool coin(int run, int index) {
    uint64_t bits = (uint64_t)run << 32 | (uint32_t)index;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 29) * 0xBF58476D1CE4E5B9U;
    return bits >> 63;
}

/* The first few odd runs are the steady ones. Each takes its signs from one bit of an operation's
 * place, so any two nearby operations are nudged apart in one of them. */
void be_set_noise(int run) {
    enum { STEADY_RUNS = 4 };
    bool is_steady = run % 2 == 1 && run / 2 < STEADY_RUNS;
    be_noise_mask = run == 0 || is_steady ? 0 : NOISE_TURNS - 1;
    for (int i = 0; i < NOISE_FACTORS; i++) {
        int units = run == 0 ? 0 : (is_steady ? i >> run / 2 & 1 : coin(run, i)) ? 1 : -1;
        be_noise_f32[i] = 1 + (float)units * FLT_EPSILON;
        be_noise_f64[i] = 1 + units * DBL_EPSILON;
    }
}

static unsigned char *copy_of(const unsigned char *page, unsigned char *room) {
    return memcpy(room ? room : be_shadow_allocate(PAGE_BYTES), page, PAGE_BYTES);
}

static void count_bytes(const RegionCall *call, LoopSample *sample) {
    size_t lines = 0;
    bool is_reachable = true;
    for (const Page *page = be_shadow_pages(); page; page = page->next) {
        for (size_t i = 0; i < PAGE_LINES; i++)
            lines += (size_t)page->is_read[i] + page->is_written[i];
        is_reachable &= be_is_reachable(page->address);
    }
    sample->bytes = (double)lines * LINE_BYTES;
    if (!is_reachable && call->findings->outcome == LOOP_FINE)
        be_note(
            call->findings, LOOP_UNPORTABLE,
            "uses memory that comes from a library or from mmap, where the GPU cannot reach it");
}

static void check_kernel_exists(const RegionCall *call) {
    char path[sizeof be_exchange->kernel_folder + 64], said[160] = "";
    snprintf(path, sizeof path, "%s/" KERNEL_NAME_FORMAT ".log", be_exchange->kernel_folder,
             call->index, MAP_PLAIN);
    FILE *log = fopen(path, "re");
    if (!log)
        return;
    if (fgets(said, sizeof said, log))
        said[strcspn(said, "\n")] = '\0';
    fclose(log);
    be_note(call->findings, LOOP_UNPORTABLE, "has code that LLVM cannot compile for the GPU (%s)",
            said);
}

/* Threads pass through a critical section one by one, so more of them only gain up to a point. With
 * n threads, the work takes work/n and the queue n turns, and the sum is least at this n. */
static uint32_t threads_for_critical(double work_s) {
    static const double turn_s = 2e-6;
    return (uint32_t)fmin(fmax(sqrt(work_s / turn_s), 64), 16384);
}

static void widen_limits(const RegionCall *call, TraceCounts counts) {
    static const double gpu_operation_s = 20e-9, gpu_iteration_s = 500e-9; /* in a lone thread */
    LaunchLimits *limits = &call->findings->limits;
    /* Runs that were not sampled may need more. */
    uint64_t private_bytes = counts.private_bytes > 0 ? 2 * counts.private_bytes + 1024 : 0;
    if (private_bytes > limits->private_bytes)
        limits->private_bytes = private_bytes;
    uint32_t threads =
        threads_for_critical(counts.iterations * gpu_iteration_s +
                             (counts.flops_f32 + counts.flops_f64) * gpu_operation_s);
    if (call->region->features & REGION_HAS_CRITICAL && threads > limits->max_threads)
        limits->max_threads = threads;
}

static double run_on_gpu(const RegionCall *call) {
    be_move_touched_data(true);
    double start_s = be_now_s();
    be_launch(call, NULL);
    double seconds = be_now_s() - start_s;
    be_move_touched_data(false);
    return seconds;
}

/* One sample's runs on the GPU. The slack that one has needed serves the next. */
typedef struct {
    const RegionCall *call;
    int noisy_runs;
    Tally tally;
} Check;

static void compare(Check *check, bool is_in_place) {
    Leeway leeway = {be_exchange->tolerance, be_exchange->absolute,
                     check->call->region->features & REGION_USES_F32};
    check->tally = (Tally){.jumps = check->tally.jumps};
    FOR_EACH_CHANGED (page)
        be_compare_page(page->changes, is_in_place ? page->address : page->changes->from_gpu,
                        leeway, &check->tally);
}

static void widen_slack(Check *check) {
    be_shadow_undo();
    be_set_noise(++check->noisy_runs);
    be_run_traced(check->call, false);
    FOR_EACH_CHANGED (page) {
        Changes *changes = page->changes;
        if (!changes->expected) { /* only this run has written to it */
            changes->expected = changes->before;
            changes->from_gpu = copy_of(changes->before, NULL);
        }
        be_widen_slack(changes, page->address, &check->tally);
    }
}

/* By chance, a run's nudges leave some elements where they were, and among a million elements that
 * happens to one of them several times in a row. So the runs go on until they stop explaining any.
 */
bool be_wants_noisy_run(Progress *progress, int runs, Tally tally) {
    enum { MAX_FRUITLESS_RUNS = 8 };
    progress->fruitless_runs =
        tally.differing == progress->differing ? progress->fruitless_runs + 1 : 0;
    progress->differing = tally.differing;
    return !tally_agrees(tally) && runs < NOISY_RUNS &&
           progress->fruitless_runs < MAX_FRUITLESS_RUNS;
}

static bool gpu_results_agree(Check *check) {
    compare(check, true);
    if (tally_agrees(check->tally) || check->noisy_runs == NOISY_RUNS)
        return tally_agrees(check->tally);
    FOR_EACH_CHANGED (page)
        page->changes->from_gpu = copy_of(page->address, page->changes->from_gpu);
    for (Progress progress = {0}; be_wants_noisy_run(&progress, check->noisy_runs, check->tally);) {
        widen_slack(check);
        compare(check, false);
    }
    return tally_agrees(check->tally);
}

/* The fastest of the candidates that is right goes into the loop's limits. */
static void check_on_gpu(const RegionCall *call, const TraceCounts *counts, LoopSample *sample) {
    Check check = {.call = call};
    Candidate candidates[MAX_CANDIDATES];
    const char *obstacle = NULL;
    FOR_EACH_CHANGED (page)
        page->changes->expected = copy_of(page->address, NULL);
    size_t count = be_list_candidates(call, counts, candidates);
    be_shadow_undo();
    be_autotune(call, candidates, count);
    for (const Candidate *candidate = candidates;
         candidate < candidates + count && !sample->is_checked; candidate++) {
        if ((obstacle = be_launch_prepare(call, &candidate->limits, candidate->threads)))
            continue;
        double seconds = run_on_gpu(call);
        if (!gpu_results_agree(&check)) {
            be_shadow_undo();
            continue;
        }
        be_choose_candidate(call, candidate, counts);
        sample->is_checked = true;
        sample->gpu_s = fmin(seconds, candidate->seconds);
        sample->elements = (double)check.tally.elements;
    }
    FOR_EACH_CHANGED (page)
        be_shadow_restore(page, page->changes->expected);

    Tally last = check.tally;
    if (!sample->is_checked && obstacle)
        be_note(call->findings, LOOP_UNPORTABLE, "%s", obstacle);
    else if (!sample->is_checked && call->region->features & REGION_USES_ATOMIC_RESULT)
        be_note(call->findings, LOOP_UNPORTABLE,
                "cannot be checked, as its results depend on the order in which threads come to an "
                "atomic counter");
    else if (!sample->is_checked)
        be_note(call->findings, LOOP_WRONG,
                "gave other results on the GPU in its run number %llu: %zu of %zu values differ, "
                "such as %.9g for %.9g",
                (unsigned long long)call->findings->runs, last.differing, last.elements,
                last.first_found, last.first_expected);
}

static double most_threads(const RegionCall *call, const TraceCounts *counts) {
    Candidate candidates[MAX_CANDIDATES];
    double most = 0;
    for (size_t i = be_list_candidates(call, counts, candidates); i-- > 0;)
        most = fmax(most, (double)candidates[i].threads);
    return most;
}

int64_t be_sample_region(const RegionCall *original, LoopSample *sample, bool on_gpu_too) {
    RegionCall for_check = *original;
    for_check.clocks.are_for_check = true;
    const RegionCall *call = &for_check;
    LoopFindings *findings = call->findings;
    be_shadow_start(on_gpu_too && findings->outcome == LOOP_FINE);
    be_set_noise(0);
    TraceCounts counts = be_run_traced(call, findings->outcome == LOOP_FINE);
    *sample = (LoopSample){.is_counted = true,
                           .iterations = counts.iterations,
                           .flops_f32 = counts.flops_f32,
                           .flops_f64 = counts.flops_f64};
    count_bytes(call, sample);
    widen_limits(call, counts);
    be_learn_inner_loops(call, &counts);
    sample->items = most_threads(call, &counts);
    if (findings->outcome == LOOP_FINE &&
        !(call->region->features & (REGION_HAS_LOOP | REGION_USES_THREAD_NUMBER)))
        be_note(findings, LOOP_UNPORTABLE, "shares no work among its threads");
    if (findings->outcome == LOOP_FINE)
        check_kernel_exists(call);
    bool was_muted = be_is_muted;
    be_is_muted = true;
    if (on_gpu_too && findings->outcome == LOOP_FINE)
        check_on_gpu(call, &counts, sample);
    be_is_muted = was_muted;
    return counts.jumps_ns;
}
