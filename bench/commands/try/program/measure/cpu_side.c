#include "cpu_side.h"

#include "core/machine/threads.h"
#include "loop_times.h"
#include "planning.h"

static const char *const titles[] = {[KIND_AS_BUILT] = "as you build it",
                                     [KIND_BEST_FLAGS] = "with the best flags",
                                     [KIND_ON_CPU] = "as LLVM builds it"};

static Run *run_once(Runs *runs, RunRequest request, Error *error) {
    static LoopOrders orders[MAX_PROGRAM_LOOPS];
    for (size_t i = 0; i < MAX_PROGRAM_LOOPS; i++)
        orders[i].samples = (1U << MAX_LOOP_SAMPLES) - 1;
    request.orders = orders;
    request.samples_host_code = request.kind == KIND_ON_CPU && !runs->findings->profile;
    Run *run = runs_add(runs, request, error);
    if (run && request.samples_host_code)
        runs->findings->profile = run->record;
    return run;
}

/* Binding threads mostly gains, but loses badly where other work runs on the same CPUs. */
static bool binding_may_hurt(const Findings *findings, const RunRecord *run) {
    return run->kind == KIND_BEST_FLAGS && run->binds_threads &&
           run->wall_s > findings->as_built->wall_s;
}

/* Sets `fastest` to the fastest run that finished, or NULL. */
static bool time_build(Runs *runs, RunRequest request, const RunRecord **fastest, Error *error) {
    fprintf(stderr, "Running it on %d CPU %s, %s.\n", request.threads,
            request.threads == 1 ? "thread" : "threads", titles[request.kind]);
    *fastest = NULL;
    for (int made = 0, wanted = 1; made < wanted; made++) {
        const Run *run = run_once(runs, request, error);
        if (!run)
            return false;
        if (run->record->fate != FATE_FINISHED) {
            run_print_trouble(run);
            return request.kind != KIND_AS_BUILT ||
                   FAIL(error, EXIT_USAGE, "as you build it, the program %s; see above",
                        run->record->trouble.text);
        }
        if (!*fastest || run->record->wall_s < (*fastest)->wall_s)
            *fastest = run->record;
        wanted = plan_repeats(request.kind, (*fastest)->wall_s);
        request.binds_threads = (*fastest)->binds_threads;
        if (made == 0 && binding_may_hurt(runs->findings, *fastest)) {
            request.binds_threads = false;
            wanted++;
        }
    }
    fprintf(stderr, "  It takes %s.\n", format_seconds((*fastest)->wall_s).text);
    return true;
}

/* Halves the team for as long as that gains. */
static bool try_fewer_threads(Runs *runs, const RunRecord *fastest, Error *error) {
    bool has_short_loops = plan_wants_fewer_threads(runs->findings);
    for (int threads = fastest->threads / 2;
         threads >= (has_short_loops ? 1 : threads_core_count()); threads /= 2) {
        fprintf(stderr, "Running it on fewer threads: %d.\n", threads);
        RunRequest request = {fastest->kind, threads, .limit_s = 0.1 + fastest->wall_s,
                              .binds_threads = fastest->binds_threads};
        const Run *run = run_once(runs, request, error);
        if (!run)
            return false;
        if (run->record->fate != FATE_FINISHED || run->record->wall_s > 0.95 * fastest->wall_s)
            break;
        fastest = run->record;
    }
    return true;
}

/* Reordering a sum moves it by more if any part of it is in single precision. */
static double usual_tolerance(const Findings *findings) {
    for (EACH_LOOP(loop, findings))
        if (loop->facts.runs > 0 && loop->facts.uses_f32)
            return 1e-3;
    return 1e-6;
}

static bool expect_baseline(Runs *runs, Error *error) {
    Findings *findings = runs->findings;
    RunOutput baseline = runs->runs[0].output;
    findings->tolerance =
        runs->settings.tolerance > 0 ? runs->settings.tolerance : usual_tolerance(findings);
    runs->expected = expected_output_open(
        baseline, (Tolerance){findings->tolerance, runs->settings.tolerance}, error);
    bool learnt = runs->expected != NULL;
    for (const Run *run = runs->runs + 1; learnt && run->record->kind == KIND_AS_BUILT; run++)
        learnt = expected_output_learn_variation(runs->expected, baseline, run->output, error);
    return learnt;
}

bool cpu_side_run(Runs *runs, int threads, Error *error) {
    Findings *findings = runs->findings;
    const RunRecord *by_flags = NULL, *by_llvm = NULL;
    RunRequest request = {.kind = KIND_AS_BUILT, .threads = threads};
    if (!time_build(runs, request, &findings->as_built, error))
        return false;
    findings->best_cpu = findings->as_built;

    request.kind = KIND_BEST_FLAGS;
    request.limit_s = plan_cpu_limit_s(findings->as_built->wall_s);
    request.binds_threads = threads_places(false).text[0] != '\0';
    if (runs->settings.built->tuned.text[0] && !time_build(runs, request, &by_flags, error))
        return false;

    request.kind = KIND_ON_CPU;
    request.binds_threads = by_flags && by_flags->binds_threads;
    if (!time_build(runs, request, &by_llvm, error))
        return false;
    if (!by_llvm) {
        findings->obstacle = OBSTACLE_BUILD_FAILS;
        findings->obstacle_run = findings->profile;
        return expect_baseline(runs, error);
    }
    const Exchange *profile = cpu_side_profile(runs)->exchange;
    if (!loops_list(findings, profile, error))
        return false;
    findings->own_threads = profile->largest_team != threads ? profile->largest_team : 0;
    if (by_llvm->loops_s == 0)
        findings->obstacle = OBSTACLE_NO_LOOPS;
    else if (findings->own_threads == 0 &&
             !try_fewer_threads(
                 runs, by_flags && by_flags->wall_s < by_llvm->wall_s ? by_flags : by_llvm, error))
        return false;
    return expect_baseline(runs, error);
}

static bool learn_rounding(Runs *runs, Error *error) {
    const Run *run = runs->runs;
    while (run->record->kind == KIND_AS_BUILT)
        run++;
    return run->record->kind != KIND_BEST_FLAGS || run->record->fate != FATE_FINISHED ||
           expected_output_learn_rounding(runs->expected, run->output, error);
}

bool cpu_side_judge(Runs *runs, Error *error) {
    Findings *findings = runs->findings;
    bool has_differed[KIND_ON_CPU + 1] = {false};
    if (!learn_rounding(runs, error))
        return false;
    for (Run *run = runs->runs; run < runs->runs + findings->run_count; run++) {
        const RunRecord *record = run->record;
        if (record->kind != KIND_BEST_FLAGS && record->kind != KIND_ON_CPU)
            continue;
        if (!runs_compare(runs, run, error) ||
            (record->fate == FATE_RIGHT && !loops_take_cpu_times(runs, run, error)))
            return false;
        if (record->fate == FATE_RIGHT && record->wall_s < findings->best_cpu->wall_s)
            findings->best_cpu = record;
        if (record->fate == FATE_DIFFERS && !has_differed[record->kind]) {
            fprintf(stderr, "A run %s does not count.\n", titles[record->kind]);
            run_print_trouble(run);
            has_differed[record->kind] = true;
        }
    }
    return true;
}

bool cpu_side_repeat(Runs *runs, Error *error) {
    const RunRecord *baseline = runs->findings->as_built;
    RunRequest request = {KIND_AS_BUILT, baseline->threads,
                          .limit_s = plan_cpu_limit_s(baseline->wall_s)};
    fputs("Finding whether your own build repeats its results.\n", stderr);
    Run *run = run_once(runs, request, error);
    if (!run || !runs_compare(runs, run, error))
        return false;
    runs->findings->is_unrepeatable = run->record->fate == FATE_DIFFERS;
    return true;
}
