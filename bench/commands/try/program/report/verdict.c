#include "verdict.h"

#include "core/analysis/model/prediction.h"

#include <math.h>

static double or_zero(double value) {
    return isnan(value) ? 0 : value;
}

static double loops_cpu_s(const Findings *findings) {
    double sum_s = 0;
    for (EACH_LOOP(loop, findings))
        sum_s += or_zero(loop->cpu_s);
    return sum_s;
}

/* A bound must err low. So work that was not counted is taken to be none; and where the user's own
 * build, which times no loops, is faster than their sum, they are taken to be faster in it too. */
double loop_least_gpu_s(const Findings *findings, const ProgramLoop *loop) {
    const GpuCeilings *gpu = &findings->ceilings;
    double arithmetic_s = loop->flops_f32 / gpu->f32_flops + loop->flops_f64 / gpu->f64_flops;
    double run_s = gpu->launch_s + or_zero(fmax(arithmetic_s, loop->bytes / gpu->bytes_a_second));
    double cpu_s = loop->cpu_s * fmin(1, findings->best_cpu->wall_s / loops_cpu_s(findings));
    return isnan(run_s) ? NAN : fmin(cpu_s, (double)loop->facts.runs * run_s);
}

double loop_share(const Findings *findings, const ProgramLoop *loop) {
    if (isnan(loop->cpu_s))
        return loop->profiled_s / findings->profile->wall_s;
    return loop->cpu_s / (loops_cpu_s(findings) + findings->host_cpu_s);
}

double loop_moving_s(const ProgramLoop *loop) {
    return isnan(loop->gpu_s) ? NAN : fmax(loop->prefetch_s, loop->gpu_s - loop->resident_s);
}

/* Returns their sum. */
static double find_least_costs(const Findings *findings, double *least) {
    if (isnan(findings->host_cpu_s) || findings->obstacle == OBSTACLE_NO_LOOPS ||
        findings->obstacle == OBSTACLE_BUILD_FAILS)
        return NAN;
    least[COST_START] =
        fmin(findings->ceilings.start_s, findings->best_gpu ? findings->best_gpu->start_s : NAN);
    least[COST_HOST_CODE] =
        fmax(0, fmin(findings->host_cpu_s, findings->best_cpu->wall_s - loops_cpu_s(findings)));
    for (EACH_LOOP(loop, findings))
        least[loop->is_on_gpu || !findings->best_gpu ? COST_KERNELS : COST_LOOPS_ON_CPU] +=
            loop_least_gpu_s(findings, loop);
    return least[COST_START] + least[COST_HOST_CODE] + least[COST_KERNELS] +
           least[COST_LOOPS_ON_CPU];
}

static void find_costs(const Findings *findings, Judgement *judgement) {
    const RunRecord *run = findings->best_gpu;
    double *costs = judgement->costs, on_gpu_s = 0, moving_s = 0;
    for (EACH_LOOP(loop, findings)) {
        on_gpu_s += loop->is_on_gpu ? loop->gpu_s : 0;
        moving_s += loop->is_on_gpu ? loop_moving_s(loop) : 0;
    }
    double host_s = fmax(0, run->wall_s - run->start_s - run->loops_s);
    judgement->host_moving_s =
        fmax(0, fmin(findings->host_paging_s, host_s - or_zero(findings->host_cpu_s)));
    costs[COST_START] = run->start_s;
    costs[COST_HOST_CODE] = host_s - judgement->host_moving_s;
    costs[COST_MOVING] = moving_s + judgement->host_moving_s;
    costs[COST_KERNELS] = on_gpu_s - moving_s;
    costs[COST_LOOPS_ON_CPU] = fmax(0, run->loops_s - on_gpu_s);
}

static void find_slowest_loops(const Findings *findings, Judgement *judgement) {
    double most_s[2] = {0, 0};
    for (EACH_LOOP(loop, findings)) {
        double seconds = loop->is_on_gpu ? loop->gpu_s - loop_moving_s(loop)
                                         : fmin(loop->cpu_s, loop->profiled_s);
        double excess_s = seconds - or_zero(loop_least_gpu_s(findings, loop));
        if (excess_s <= most_s[loop->is_on_gpu])
            continue;
        most_s[loop->is_on_gpu] = excess_s;
        *(loop->is_on_gpu ? &judgement->slowest_kernel : &judgement->slowest_on_cpu) = loop;
    }
}

/* Of those that the user can change. */
static const HostFunction *hottest_function(const Findings *findings) {
    const HostFunction *hottest = NULL;
    for (size_t i = 0; i < findings->function_count; i++) {
        const HostFunction *function = &findings->functions[i];
        if (function->cpu_s > (hottest ? hottest->cpu_s : 0) &&
            !starts_with(function->name.text, "std::") && !same(function->name.text, IN_LIBRARIES))
            hottest = function;
    }
    return hottest;
}

static const HostFunction *paging_function(const Findings *findings) {
    const HostFunction *worst = NULL;
    double most_s = 0;
    for (size_t i = 0; i < findings->function_count; i++) {
        const HostFunction *function = &findings->functions[i];
        if (function->page_faults > 0 && function->gpu_s - function->cpu_s > most_s) {
            most_s = function->gpu_s - function->cpu_s;
            worst = function;
        }
    }
    return worst;
}

static bool loops_explain_gain(const Findings *findings) {
    double saved_s = 0;
    for (EACH_LOOP(loop, findings))
        saved_s += loop->is_on_gpu ? fmin(loop->cpu_s, loop->profiled_s) - loop->gpu_s : 0;
    return saved_s > 0.5 * (findings->best_cpu->wall_s - findings->best_gpu->wall_s);
}

static bool more_threads_might_win(const Findings *findings) {
    double cpu_s = findings->best_cpu->wall_s;
    double used_share =
        fmin(1, (double)run_threads(findings, findings->as_built) / findings->as_built->threads);
    double least_cpu_s = cpu_s - fmin(cpu_s, loops_cpu_s(findings)) * (1 - used_share);
    return likely_winner(least_cpu_s / findings->best_gpu->wall_s) != WINNER_GPU;
}

static Verdict decide(const Findings *findings, const Judgement *judgement) {
    if (!findings_have_gpu(findings))
        return VERDICT_NO_GPU;
    if (!findings->best_gpu || judgement->is_gain_unexplained || judgement->more_threads_might_win)
        return VERDICT_UNKNOWN;
    Winner winner = likely_winner(judgement->speedup);
    if (winner == WINNER_GPU)
        return VERDICT_GPU;
    if (judgement->could_win || isnan(judgement->least_gpu_s))
        return VERDICT_UNKNOWN;
    return winner == WINNER_CPU ? VERDICT_CPU : VERDICT_TIE;
}

static Cost find_limit(const Judgement *judgement, const double *least) {
    Cost limit = COST_START;
    double most_s = -INFINITY;
    for (Cost cost = 0; cost < COST_COUNT; cost++) {
        double seconds = judgement->costs[cost];
        if (judgement->verdict != VERDICT_GPU)
            seconds = judgement->verdict == VERDICT_UNKNOWN && !isnan(seconds)
                          ? seconds - or_zero(least[cost])
                          : least[cost];
        if (seconds > most_s) {
            most_s = seconds;
            limit = cost;
        }
    }
    return limit;
}

Judgement judge_program(const Findings *findings) {
    double cpu_s = findings->best_cpu->wall_s, least[COST_COUNT] = {0};
    Judgement judgement = {.gpu_s = findings->best_gpu ? findings->best_gpu->wall_s : NAN,
                           .least_gpu_s = find_least_costs(findings, least),
                           .costs = {NAN, NAN, NAN, NAN, NAN},
                           .host_moving_s = NAN,
                           .hottest_function = hottest_function(findings),
                           .paging_function = paging_function(findings)};
    judgement.speedup = cpu_s / judgement.gpu_s;
    /* The bound comes from other runs, and no port needs longer than one that was measured. */
    if (judgement.gpu_s < judgement.least_gpu_s)
        judgement.least_gpu_s = judgement.gpu_s;
    judgement.could_win = likely_winner(cpu_s / judgement.least_gpu_s) == WINNER_GPU;
    if (findings->best_gpu) {
        find_costs(findings, &judgement);
        bool is_faster = likely_winner(judgement.speedup) == WINNER_GPU;
        judgement.is_gain_unexplained = is_faster && !loops_explain_gain(findings);
        judgement.more_threads_might_win = is_faster && more_threads_might_win(findings);
    }
    find_slowest_loops(findings, &judgement);
    judgement.verdict = decide(findings, &judgement);
    judgement.limit = find_limit(&judgement, least);
    return judgement;
}
