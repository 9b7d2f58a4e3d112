/* Whenever a run goes wrong, something is given up, and it is made again. A program that keeps
 * something for each thread number may not bear a wide team, so that goes first; then the loops
 * that are to blame; and last all loops that use thread numbers. */
#include "gpu_side.h"

#include "cpu_side.h"
#include "loop_times.h"
#include "planning.h"
#include "samples.h"
#include "support/clock.h"

#include <math.h>

enum { MAX_SETBACKS = 12 };

typedef struct {
    Runs *runs;
    Findings *findings;
    double deadline_s;
    bool has_wide_teams;
    bool samples_thoroughly, needs_check, has_judged_cpu;
    int setbacks;
    LoopOrders orders[MAX_PROGRAM_LOOPS];

    /* Of the timed runs since the last setback, by Placement. */
    const Run *sampled[2], *fastest[2];
} Port;

static double time_left_s(const Port *port) {
    return port->deadline_s - clock_now_s();
}

static bool is_candidate(const ProgramLoop *loop) {
    return loop->facts.runs > 0 && loop->facts.outcome == LOOP_FINE;
}

static bool has_candidate(const Findings *findings, bool with_thread_numbers) {
    for (EACH_LOOP(loop, findings))
        if (is_candidate(loop) && (!with_thread_numbers || loop->facts.uses_thread_number))
            return true;
    return false;
}

static void keep_on_cpu(ProgramLoop *loop, LoopOutcome outcome, const char *reason) {
    loop->facts.outcome = outcome;
    SET_TEXT(loop->facts.reason, "%s", reason);
    samples_extrapolate(loop);
    LongString text = {""};
    APPEND(text.text, "The loop at %s stays on the CPU. It %s.", loop->facts.place, reason);
    text_print_wrapped(stderr, "  ", text.text);
}

/* In a checked run, a loop that cannot be ported or that races spoils nothing. */
static bool spoils_run(const Run *run, size_t loop) {
    LoopOutcome outcome = run->exchange->loops[loop].outcome;
    return !run->exchange->orders[loop].stays_on_cpu && outcome != LOOP_FINE &&
           (!is_found_on_cpu(outcome) || run->record->kind == KIND_ON_GPU);
}

/* Threads are left unbound, as the driver's would inherit the main one's CPU. */
static Run *run_once(Port *port, RunKind kind, double limit_s, bool samples_host_code,
                     Error *error) {
    const Findings *findings = port->findings;
    RunRequest request = {.kind = kind,
                          .threads = findings->as_built->threads,
                          .has_wide_teams = port->has_wide_teams,
                          .samples_host_code = samples_host_code,
                          .limit_s = limit_s,
                          .kernel_limit_s = plan_kernel_limit_s(findings),
                          .sampling_s = plan_sampling_s(findings),
                          .orders = port->orders};
    Run *run = runs_add(port->runs, request, error);
    for (size_t i = 0; run && i < findings->loop_count; i++) {
        const LoopFindings *loop = &run->exchange->loops[i];
        if (spoils_run(run, i)) {
            run->record->fate = FATE_LOOP_FAILED;
            SET_TEXT(run->record->trouble.text, "found that the loop at %s %s", loop->place,
                     loop->reason);
        } else if (is_found_on_cpu(loop->outcome) && is_candidate(&findings->loops[i])) {
            keep_on_cpu(&findings->loops[i], loop->outcome, loop->reason);
        }
    }
    return run;
}

static bool drop_failed_loops(Port *port, const Run *run) {
    const Exchange *exchange = run->exchange;
    ProgramLoop *loops = port->findings->loops;
    if (run->record->fate == FATE_LOOP_FAILED) {
        for (size_t i = 0; i < port->findings->loop_count; i++)
            if (spoils_run(run, i))
                keep_on_cpu(&loops[i], exchange->loops[i].outcome, exchange->loops[i].reason);
        return true;
    }
    int running = exchange->running_loop - 1;
    if (run->record->fate != FATE_FAILED || running < 0 || exchange->orders[running].stays_on_cpu)
        return false;
    keep_on_cpu(&loops[running], LOOP_FAULTED, "was running when the program crashed");
    return true;
}

static bool drop_thread_number_loops(Port *port) {
    bool has_any = has_candidate(port->findings, true);
    for (EACH_LOOP(loop, port->findings))
        if (is_candidate(loop) && loop->facts.uses_thread_number)
            keep_on_cpu(loop, LOOP_UNPORTABLE,
                        "uses thread numbers, and the program went wrong with it on the GPU");
    return has_any;
}

/* False if there is nothing left to give up, or no time to. */
static bool give_something_up(Port *port, const Run *run) {
    const RunRecord *record = run->record;
    if (record->fate != FATE_LOOP_FAILED || port->has_wide_teams)
        run_print_trouble(run);
    bool may_go_on =
        ++port->setbacks <= MAX_SETBACKS && (port->setbacks <= 3 || time_left_s(port) > 0);
    if (port->has_wide_teams && may_go_on) {
        fputs("  Loops that use thread numbers now get only as many threads as the CPU has.\n",
              stderr);
        port->has_wide_teams = false;
        port->needs_check = true;
        return true;
    }
    if (record->kind == KIND_CHECKED && record->fate == FATE_TIMED_OUT &&
        port->samples_thoroughly) {
        port->samples_thoroughly = false;
        return may_go_on;
    }
    if (run->exchange->failure[0] && record->fate == FATE_FAILED)
        return false;
    return (drop_failed_loops(port, run) || (may_go_on && drop_thread_number_loops(port))) &&
           may_go_on;
}

/* The first such run to finish shows which of the program's numbers are timings. */
static bool take_samples(Port *port, const Run *run, Error *error) {
    Runs *runs = port->runs;
    for (size_t i = 0; i < port->findings->loop_count; i++)
        samples_merge(&port->findings->loops[i], &run->exchange->loops[i]);
    if (run->record->fate != FATE_FINISHED || port->has_judged_cpu)
        return true;
    port->has_judged_cpu = true;
    return expected_output_learn_variation(runs->expected, cpu_side_profile(runs)->output,
                                           run->output, error) &&
           cpu_side_judge(runs, error);
}

/* The limit allows for the driver, which compiles each kernel as it is first loaded. */
static Run *sample_loops(Port *port, RunKind kind, Error *error) {
    const Findings *findings = port->findings;
    double expected_s = plan_samples(findings, port->samples_thoroughly, port->orders);
    double limit_s =
        30 + 3 * expected_s + plan_kernel_limit_s(findings) + (double)findings->loop_count;
    fprintf(stderr, "%s: about %s.\n",
            kind == KIND_CHECKED ? "Checking each loop on the GPU against the CPU"
                                 : "Counting its work, and finding the timings in its output",
            format_seconds(expected_s).text);
    Run *run = run_once(port, kind, limit_s, false, error);
    return run && take_samples(port, run, error) ? run : NULL;
}

/* A checked run with wide teams cannot show what is a timing: a result that such a team spoils
 * would pass for one. This run has wrong clocks, and is otherwise like the profile. */
static bool find_timings(Port *port, Error *error) {
    for (size_t i = 0; i < port->findings->loop_count; i++)
        port->orders[i] = (LoopOrders){.stays_on_cpu = true};
    fputs("Finding the timings in its output.\n", stderr);
    const Run *run = run_once(port, KIND_COUNTED, port->findings->profile->limit_s, false, error);
    return run && take_samples(port, run, error);
}

static bool is_faster(const Run *run, const Run *other) {
    return run && (!other || run->record->wall_s < other->record->wall_s);
}

static Placement best_placement(const Port *port) {
    return is_faster(port->fastest[PLACE_WINNERS], port->fastest[PLACE_ALL]) ? PLACE_WINNERS
                                                                             : PLACE_ALL;
}

/* A run that cannot beat the fastest so far is not waited for. */
static double timed_limit_s(const Port *port) {
    const Run *fastest = port->fastest[best_placement(port)];
    return fastest ? 1 + 1.5 * fastest->record->wall_s
                   : fmax(0.7 * time_left_s(port), 5 + 2 * port->findings->as_built->wall_s);
}

/* Sets `setback` if the run went wrong, or if it timed out and there is no time yet. */
static bool time_once(Port *port, Placement placement, const Run **setback, Error *error) {
    plan_placement(port->findings, placement, port->orders);
    Run *run = run_once(port, KIND_ON_GPU, timed_limit_s(port), !port->sampled[placement], error);
    if (!run || !runs_compare(port->runs, run, error))
        return false;
    if (run->record->fate != FATE_RIGHT) {
        if (run->record->fate != FATE_TIMED_OUT || !port->fastest[best_placement(port)])
            *setback = run;
        return true;
    }
    *setback = NULL;
    if (!port->sampled[placement])
        port->sampled[placement] = run;
    if (is_faster(run, port->fastest[placement]))
        port->fastest[placement] = run;
    return true;
}

static bool went_wrong(const Run *setback) {
    return setback && setback->record->fate != FATE_TIMED_OUT;
}

static bool time_placements(Port *port, const Run **setback, Error *error) {
    PlacementPlan all = plan_placement(port->findings, PLACE_ALL, port->orders),
                  winners = plan_placement(port->findings, PLACE_WINNERS, port->orders);
    if (all.loops_on_gpu > 0 && all.expected_s < timed_limit_s(port)) {
        fputs("Running it with its loops on the GPU.\n", stderr);
        if (!time_once(port, PLACE_ALL, setback, error))
            return false;
    }
    const Run *first = port->fastest[PLACE_ALL];
    bool may_gain = first ? all.expected_s - winners.expected_s > 0.05 * first->record->wall_s &&
                                time_left_s(port) > first->record->wall_s
                          : winners.loops_on_gpu < all.loops_on_gpu;
    if (went_wrong(*setback) || winners.loops_on_gpu == 0 || !may_gain)
        return true;
    fputs("Running it with only the loops that gain on the GPU.\n", stderr);
    return time_once(port, PLACE_WINNERS, setback, error);
}

static bool time_on_gpu(Port *port, const Run **setback, Error *error) {
    if (!time_placements(port, setback, error))
        return false;
    Placement best = best_placement(port);
    for (int made = 1; !*setback && port->fastest[best]; made++) {
        double seconds = port->fastest[best]->record->wall_s;
        if (made >= plan_repeats(KIND_ON_GPU, seconds) || time_left_s(port) < seconds)
            break;
        if (!time_once(port, best, setback, error))
            return false;
    }
    /* A port that is wrong now and then has no time at all. */
    for (Placement each = PLACE_ALL; *setback && each <= PLACE_WINNERS; each++)
        port->sampled[each] = port->fastest[each] = NULL;
    return true;
}

static Obstacle obstacle_of(const RunRecord *run) {
    return run->kind != KIND_ON_GPU      ? OBSTACLE_CHECK_FAILS
           : run->fate == FATE_DIFFERS   ? OBSTACLE_OUTPUT_DIFFERS
           : run->fate == FATE_TIMED_OUT ? OBSTACLE_TOO_SLOW
                                         : OBSTACLE_RUN_FAILS;
}

/* Sets `setback` to the run that ended the attempt, if one did. */
static bool attempt(Port *port, const Run **setback, Error *error) {
    *setback = NULL;
    if (!has_candidate(port->findings, false))
        return true;
    if (port->needs_check) {
        const Run *run = sample_loops(port, KIND_CHECKED, error);
        if (!run)
            return false;
        port->needs_check = run->record->fate != FATE_FINISHED;
        *setback = port->needs_check ? run : NULL;
    }
    return *setback || time_on_gpu(port, setback, error);
}

static bool port_loops(Port *port, Error *error) {
    Findings *findings = port->findings;
    const Run *setback = NULL;
    if (has_candidate(findings, true) && !find_timings(port, error))
        return false;
    port->has_wide_teams = port->has_judged_cpu;
    do {
        if (!attempt(port, &setback, error))
            return false;
    } while (setback && give_something_up(port, setback));
    port->has_wide_teams = false;

    Placement best = best_placement(port), other = best == PLACE_ALL ? PLACE_WINNERS : PLACE_ALL;
    if (setback) {
        findings->obstacle = obstacle_of(setback->record);
        findings->obstacle_run = setback->record;
    } else if (!port->fastest[best]) {
        findings->obstacle = plan_placement(findings, PLACE_ALL, port->orders).loops_on_gpu > 0
                                 ? OBSTACLE_TOO_SLOW
                                 : OBSTACLE_NO_LOOP_PORTED;
    } else {
        if (port->fastest[other])
            loops_take_gpu_times(findings, port->fastest[other]);
        loops_take_gpu_times(findings, port->fastest[best]);
        findings->best_gpu = port->fastest[best]->record;
    }
    return true;
}

/* Without a checked run that finished, the counts and the timings are still to be found. */
static bool count_loops(Port *port, Error *error) {
    Findings *findings = port->findings;
    const Run *run = sample_loops(port, KIND_COUNTED, error);
    if (!run || run->record->fate == FATE_FINISHED)
        return run != NULL;
    run_print_trouble(run);
    if (findings->obstacle == OBSTACLE_NONE) {
        findings->obstacle = OBSTACLE_CHECK_FAILS;
        findings->obstacle_run = run->record;
    }
    return true;
}

bool gpu_side_run(Runs *runs, double deadline_s, const Run **sampled, Error *error) {
    Findings *findings = runs->findings;
    Port port = {runs, findings, deadline_s, .samples_thoroughly = true, .needs_check = true};
    if (findings_have_gpu(findings) && findings->obstacle == OBSTACLE_NONE &&
        !port_loops(&port, error))
        return false;
    if (!port.has_judged_cpu && findings->obstacle != OBSTACLE_BUILD_FAILS &&
        !count_loops(&port, error))
        return false;
    *sampled = port.sampled[best_placement(&port)];
    return port.has_judged_cpu || cpu_side_judge(runs, error);
}
