#include "planning.h"

#include "samples.h"
#include "support/macros.h"

#include <math.h>

static const double hot_share = 0.01;
static const double short_loop_s = 100e-6; /* some twenty times what waking a team takes */

double plan_budget_s(double cpu_s) {
    static const double reporting_s = 2;
    return 20 + 10 * cpu_s - reporting_s;
}

double plan_cpu_limit_s(double cpu_s) {
    return 10 + 5 * cpu_s;
}

int plan_repeats(RunKind kind, double seconds) {
    double least = (kind == KIND_AS_BUILT || kind == KIND_ON_GPU) && seconds < 30 ? 2 : 1;
    return (int)fmax(least, fmin(4, 3 / seconds));
}

bool plan_wants_fewer_threads(const Findings *findings) {
    double short_s = 0;
    for (EACH_LOOP(loop, findings))
        if (loop->profiled_s < short_loop_s * (double)loop->facts.runs)
            short_s += loop->profiled_s;
    return short_s > 0.1 * findings->profile->wall_s;
}

static double sample_cost_s(const ProgramLoop *loop, int sample) {
    return 0.005 + 10 * loop->facts.samples[sample].cpu_s;
}

/* A late run comes first, since a first one often works on zeros. -1 if there is no such run. */
static int sample_of_rank(const ProgramLoop *loop, size_t rank) {
    int last = sample_count(&loop->facts) - 1;
    const int samples[] = {last, 1, last / 2, 2, last - 1, 3};
    return rank < COUNT_OF(samples) && samples[rank] <= last ? samples[rank] : -1;
}

/* Takes that sample of each hot loop, or of each other one, as far as the time goes. */
static void add_samples(const Findings *findings, bool of_hot_loops, size_t rank,
                        LoopOrders *orders, double *left_s) {
    for (size_t i = 0; i < findings->loop_count; i++) {
        const ProgramLoop *loop = &findings->loops[i];
        int sample = sample_of_rank(loop, rank);
        if (sample < 0 || orders[i].samples >> sample & 1 ||
            sample_cost_s(loop, sample) > *left_s ||
            of_hot_loops != (loop->profiled_s >= hot_share * findings->profile->loops_s))
            continue;
        orders[i].samples |= 1U << sample;
        *left_s -= sample_cost_s(loop, sample);
    }
}

double plan_sampling_s(const Findings *findings) {
    return 4 + 1.5 * findings->as_built->wall_s;
}

double plan_samples(const Findings *findings, bool is_thorough, LoopOrders *orders) {
    enum { RANKS = 6 };
    double allowed_s = plan_sampling_s(findings), left_s = allowed_s;
    for (size_t i = 0; i < findings->loop_count; i++) {
        const ProgramLoop *loop = &findings->loops[i];
        orders[i] = (LoopOrders){.stays_on_cpu = loop->facts.outcome != LOOP_FINE, .samples = 1};
        left_s -= loop->facts.runs ? sample_cost_s(loop, 0) : 0;
    }
    for (size_t rank = 0; is_thorough && rank < RANKS; rank++)
        add_samples(findings, true, rank, orders, &left_s);
    if (is_thorough)
        add_samples(findings, false, 0, orders, &left_s);
    return findings->profile->wall_s + allowed_s - left_s;
}

double plan_kernel_limit_s(const Findings *findings) {
    double longest_s = 0;
    for (EACH_LOOP(loop, findings))
        for (int sample = 0; sample < sample_count(&loop->facts); sample++)
            longest_s = fmax(longest_s, fmax(loop->facts.samples[sample].cpu_s,
                                             loop->profiled_s / (double)loop->facts.runs));
    return 5 + 4 * longest_s;
}

PlacementPlan plan_placement(const Findings *findings, Placement placement, LoopOrders *orders) {
    PlacementPlan plan = {.expected_s = findings->profile->wall_s};
    for (size_t i = 0; i < findings->loop_count; i++) {
        const ProgramLoop *loop = &findings->loops[i];
        bool goes = loop->facts.outcome == LOOP_FINE && !isnan(loop->resident_s) &&
                    (placement == PLACE_ALL || loop->resident_s < loop->profiled_s);
        orders[i] = (LoopOrders){.stays_on_cpu = !goes, .limits = loop->facts.limits};
        plan.loops_on_gpu += goes;
        plan.expected_s += goes ? loop->resident_s - loop->profiled_s : 0;
    }
    return plan;
}
