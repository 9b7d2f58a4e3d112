#include "pilot.h"

#include "core/measure/runner.h"
#include "support/clock.h"

#include <math.h>

/* A shorter call is repeated, since its first may be mostly the waking of threads. */
static const double trusted_call_s = 0.02;
/* Extrapolating from small sizes multiplies their noise. So the pilot overruns its time while its
 * next step costs less than this share of the predicted time. */
static const double doubt_share = 0.15;

/* The least time of a few calls; NaN unless it gives the right answer. */
static double time_variant(const Machine *machine, ProblemData *problem_data,
                           const BeVariant *variant) {
    Case what = {variant, MODE_HOST, variant->traits & BE_SERIAL ? 1 : machine->threads};
    Runner runner;
    double min_s = INFINITY, call_s = 0, relative_error = 0;
    cpu_plan_trials.allowed_s = 0;
    bool right = runner_open(&runner, machine, problem_data, what, usual_chunking);
    runner_enter(&runner);
    for (size_t calls = 0; calls < 3 && right && call_s < trusted_call_s; calls++) {
        right = runner_call(&runner, &call_s);
        min_s = fmin(min_s, call_s);
    }
    runner_leave(&runner);
    right = right && runner_verify(&runner, &relative_error);
    runner_close(&runner);
    return right ? min_s : NAN;
}

/* The plain variants are timed only if there are no others. */
static void time_variants(const Machine *machine, ProblemData *problem_data, Pilot *pilot) {
    const Registry *registry = &machine->registry;
    const Instance *instance = &problem_data->instance;
    for (int pass = 0; pass < 2 && !pilot->fastest; pass++) {
        bool wants_plain = pass == 1;
        for (size_t i = 0; i < registry->variant_count; i++) {
            const BeVariant *variant = &registry->variants[i];
            bool is_plain = variant->traits & BE_PLAIN;
            if (variant->side != BE_CPU || is_plain != wants_plain ||
                !variant_serves(variant, instance->workload, instance->problem.dtype))
                continue;
            double call_s = time_variant(machine, problem_data, variant);
            pilot->slowdowns[i] = fmax(call_s, 0);
            if (call_s > 0 && (!pilot->fastest || call_s < pilot->call_s)) {
                pilot->fastest = variant;
                pilot->call_s = call_s;
            }
        }
    }
    for (size_t i = 0; i < registry->variant_count && pilot->fastest; i++)
        pilot->slowdowns[i] /= pilot->call_s;
    pilot->setup_s = problem_data_setup_s(problem_data);
    pilot->check_s = problem_data->reference.check_s;
}

/* Returns the work at that position, or 0 if the workload refuses it. If `pilot` is not NULL, times
 * the variants there too. */
static double try_position(const Machine *machine, const Sweep *sweep, size_t position,
                           Pilot *pilot) {
    Job job = sweep_job(sweep, position);
    ProblemData problem_data;
    Error ignored;
    double work =
        problem_data_open(&problem_data, &job, &ignored) ? problem_data.instance.problem.work : 0;
    if (work > 0 && pilot && problem_data_fill(&problem_data, &ignored))
        time_variants(machine, &problem_data, pilot);
    problem_data_close(&problem_data);
    return work;
}

/* Along the line through the last two sizes, so that fixed costs are not multiplied. `steps` is how
 * far the problem lies beyond the last, in units of the gap between the two. */
static Pilot extrapolate(const Pilot *before, Pilot last, double steps) {
    last.setup_s += fmax(0, last.setup_s - before->setup_s) * steps;
    last.call_s += fmax(0, last.call_s - before->call_s) * steps;
    last.check_s += fmax(0, last.check_s - before->check_s) * steps;
    return last;
}

Pilot pilot_run(const Machine *machine, const Sweep *sweep, double allowed_s) {
    Pilot last = {0}, predicted = {0};
    double last_work = 0, next_s = 0, end_s = clock_now_s() + allowed_s;
    size_t growth = sweep->growth < 2 ? 2 : sweep->growth;
    double whole_work = sweep->measured ? try_position(machine, sweep, sweep->measured, NULL) : 0;
    for (size_t position = sweep->first; position * growth <= sweep->measured; position *= growth) {
        double start_s = clock_now_s();
        bool worth_knowing = next_s < doubt_share * pilot_min_s(&predicted);
        if (start_s + next_s > end_s && !worth_knowing)
            break;
        Pilot here = {0};
        double work = try_position(machine, sweep, position, &here);
        if (!here.fastest || work <= last_work)
            continue;
        next_s = (clock_now_s() - start_s) * (last_work > 0 ? work / last_work : 1);
        double steps = last_work > 0 ? fmax(0, whole_work - work) / (work - last_work) : 0;
        predicted = extrapolate(&last, here, steps);
        last = here;
        last_work = work;
    }
    return predicted;
}
