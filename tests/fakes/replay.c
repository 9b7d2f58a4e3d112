#include "replay.h"

#include "core/analysis/curves/interpolator.h"
#include "core/measure/energy.h"
#include "core/measure/situation.h"
#include "core/measure/trial.h"
#include "fake_device.h"
#include "support/clock.h"
#include "support/host.h"
#include "support/macros.h"

#include <stdlib.h>

/* How the recordings were sampled. */
static const Sampling recorded_survey = {0.0007, 0.0012, 0.0025, 3},
                      recorded_round = {0.0005, 0.0006, 0.0015, 1};
static const double recorded_ceiling_s = 0.008;
/* A longer gap between two points held something else, such as the measurement of energy. */
static const double longest_setup_s = 1;

/* What takes time at a point beside the calls: a trial in each mode, and making its data. */
enum { FIRST_SETUP = MODE_COUNT, LATER_SETUP, COST_KINDS };
typedef struct {
    double sum_s, count;
} Cost;

static const Analysis *recorded;
static Cost (*costs)[COST_KINDS]; /* by point */
static const Results *measured;

/* A sweep that was recorded only with its model copied stands for one that keeps it. */
static const Curve *curve_of(const Timing *timing, const char *axis) {
    CaseKey sought = key_of_sweep(&timing->key, axis);
    const Curve *found = NULL;
    FOR_EACH_CURVE (curve, recorded) {
        const CaseKey *key = &curve->key;
        if (key->situation == SITUATION_HOT && key->dtype == sought.dtype &&
            same(key->workload, sought.workload) && same(key->options, sought.options) &&
            (!found || key->keep == sought.keep))
            found = curve;
    }
    return found;
}

static double cost_s(const Curve *curve, size_t position, size_t kind) {
    Interpolator interpolator = {.size = (double)position};
    FOR_EACH_POINT (point, curve) {
        Cost cost = costs[point - recorded->curves.points][kind];
        interpolator_add(&interpolator, (double)point->position, cost.sum_s / cost.count);
    }
    /* The mode that ends each visit has costs only at a few small sizes. */
    bool is_beyond = interpolator.above == 0 && interpolator.below < interpolator.size;
    return is_beyond && kind < MODE_COUNT && mode_has((Mode)kind, ON_GPU) && kind != MODE_RESIDENT
               ? cost_s(curve, position, MODE_RESIDENT)
               : fmax(0, interpolator_value(interpolator));
}

/* Only the leading variant was timed with copies, so its time there stands for any. */
static const Result *result_at(const Point *point, const CaseKey *key) {
    if (mode_has(key->mode, ON_GPU) && key->mode != MODE_RESIDENT)
        return point->best[key->mode];
    for (const Result *result = point->results; result < point->results + point->result_count;
         result++)
        if (result->timing->key.mode == key->mode &&
            key_compare_methods(&result->timing->key, key) == 0)
            return result;
    return NULL;
}

/* A point that was added late may have only disturbed rounds. Played back as the truth, those would
 * give the curve crossings that the machine does not have. */
static bool is_trustworthy(const Point *point, const Result *result) {
    size_t needed = result->timing->key.mode == MODE_HOST ? 4 : 2;
    return point_is_surveyed(point) || result->rounds >= needed;
}

/* With no noise; NaN for a case that was never recorded. */
static double true_call_s(const Timing *timing) {
    const Curve *curve = curve_of(timing, timing->axis);
    Interpolator interpolator = {.size = (double)key_position(&timing->key, timing->axis)};
    const Result *last = NULL;
    FOR_EACH_POINT (point, curve) {
        const Result *result = result_at(point, &timing->key);
        if (result && is_trustworthy(point, result)) {
            interpolator_add(&interpolator, (double)point->position, result->warm_s);
            last = result;
        }
    }
    bool is_beyond = last && interpolator.above == 0;
    return is_beyond ? last->warm_s * timing->work / last->timing->work
                     : interpolator_value(interpolator);
}

static double true_speedup(const Curve *curve, size_t position, Mode mode) {
    return true_call_s(curve_best(curve, position, MODE_HOST)->timing) /
           true_call_s(curve_best(curve, position, mode)->timing);
}

bool replay_bracket_holds(const Curve *curve, Mode mode) {
    Crossing crossing = curve->crossings[mode];
    return true_speedup(curve, crossing.low, mode) < 1 &&
           true_speedup(curve, crossing.high, mode) > 1;
}

static const char *take_time(void *seconds) {
    clock_spin(*(const double *)seconds);
    return NULL;
}

static const char *do_other_work(void *ignored) {
    (void)ignored;
    clock_spin(OTHER_WORK_S);
    return NULL;
}

/* Makes the calls that measure_trial would. */
static Samples make_calls(const CaseKey *key, double call_s, Trial trial) {
    bool is_hot = key->situation == SITUATION_HOT;
    TimedCall timed = {.call = take_time, .context = &call_s, .skips_warm_up = !is_hot};
    Samples samples = {1, {call_s}};
    timed.prepare = key->situation == SITUATION_OCCASIONAL ? do_other_work : NULL;
    clock_spin(call_s);
    if (key->mode == MODE_HOST && is_hot && call_s > trial.single_call_s)
        return samples;
    sampler_run(timed, trial.sampling, &samples);
    if (trial.is_first && mode_has(key->mode, MOVES_DATA))
        clock_spin(call_s + trial.sampling.min_s);
    return samples;
}

/* ---- the costs, from the gaps between rows ---- */

static int compare_moments(const void *left, const void *right) {
    return ORDER(((const CurveRow *)left)->timing->at_s, ((const CurveRow *)right)->timing->at_s);
}

static bool same_visit(const CurveRow *a, const CurveRow *b) {
    return a->curve == b->curve && a->position == b->position &&
           a->timing->round == b->timing->round;
}

/* From a row's start to the next one's, without its calls. */
static double gap_s(const CurveRow *row) {
    const Timing *timing = row->timing;
    bool is_first = timing->round == 0 && timing->key.situation == SITUATION_HOT;
    double start_s = clock_now_s();
    make_calls(&timing->key, timing->median_s,
               (Trial){is_first ? recorded_survey : recorded_round, is_first, INFINITY,
                       timing->samples.count == 1 ? 0.01 : INFINITY});
    return row[1].timing->at_s - timing->at_s - (clock_now_s() - start_s);
}

static double gap_beyond_trial_s(const CurveRow *row) {
    return gap_s(row) - cost_s(row->curve, row->position, row->timing->key.mode);
}

static void add_cost(const CurveRow *row, size_t kind, double seconds) {
    Cost *cost = &costs[curve_at(row->curve, row->position) - recorded->curves.points][kind];
    cost->sum_s += seconds;
    cost->count++;
}

/* A point's data is made before its first row, and its reference during that row. */
static void find_costs(const CurveRow *rows, size_t count) {
    for (const CurveRow *row = rows + 1; row + 1 < rows + count; row++)
        if (same_visit(row - 1, row) && same_visit(row, row + 1))
            add_cost(row, row->timing->key.mode, gap_s(row));
    for (const CurveRow *row = rows + 1; row + 1 < rows + count; row++) {
        if (same_visit(row - 1, row))
            continue;
        double setup_s =
            gap_beyond_trial_s(row - 1) + (same_visit(row, row + 1) ? gap_beyond_trial_s(row) : 0);
        if (setup_s < longest_setup_s)
            add_cost(row, row->timing->round == 0 ? FIRST_SETUP : LATER_SETUP, setup_s);
    }
}

static void add_variant(Registry *registry, const Timing *timing) {
    static const unsigned traits[] = {
        [RUNG_FIRST] = BE_PLAIN, [RUNG_MIDDLE] = VARIANT_MIDDLE, [RUNG_LIBRARY] = VARIANT_LIBRARY};
    const CaseKey *key = &timing->key;
    if (timing->suite == SUITE_CLASSIC &&
        !registry_variant(registry, registry_workload(registry, key->workload), key->dtype,
                          key->side, key->variant))
        registry->variants[registry->variant_count++] =
            (BeVariant){sizeof(BeVariant), key->workload, key->variant,
                        key->side,         key->dtype,    .traits = traits[timing->rung]};
}

void replay_open(const Analysis *recording, Machine *machine) {
    size_t count = 0, most = recording->results.counts[TABLE_TIMINGS];
    CurveRow *rows = calloc(most, sizeof *rows);
    recorded = recording;
    costs = calloc(most, sizeof *costs);
    if (!rows || !costs)
        abort();
    FOR_EACH_CURVE (curve, recording)
        for (const CurveRow *row = curve->rows; row < curve->rows + curve->row_count; row++)
            if (row->timing->status == STATUS_OK)
                rows[count++] = *row;
    qsort(rows, count, sizeof *rows, compare_moments);
    find_costs(rows, count);
    machine->threads = (int)results_number(&recording->results, "threads");
    machine->registry.variant_count = 0;
    for (size_t i = 0; i < count; i++)
        add_variant(&machine->registry, rows[i].timing);
    free(rows);
}

void replay_close(void) {
    free(costs);
}

bool replay_begin(Run *run, Error *error) {
    const Results *results = &recorded->results;
    const Ceiling *ceilings = results->rows[TABLE_CEILINGS];
    MetadataEntry context = {"gpu_context_s", ""};
    APPEND(context.value, "%s", results_metadata(results, context.key));
    measured = run->results;
    run->preset.ceilings.max_bytes = 0;
    double gpu_start_s = results_number(results, "gpu_context_s") +
                         results_number(results, "gpu_libraries_s") +
                         results_number(results, "gpu_slots_s");
    double ceilings_s = recorded->curves.curves->first_s - gpu_start_s;
    clock_spin(gpu_start_s + ceilings_s * run->preset.ceilings.each_s / recorded_ceiling_s);
    bool added = results_add(run->results, TABLE_METADATA, &context, error);
    for (size_t i = 0; i < results->counts[TABLE_CEILINGS] && added; i++)
        added = results_add(run->results, TABLE_CEILINGS, &ceilings[i], error);
    return added;
}

/* ---- what the linker sends here ---- */

static bool is_first_visit(const CaseKey *key) {
    const Timing *timings = measured->rows[TABLE_TIMINGS];
    for (size_t i = 0; i < measured->counts[TABLE_TIMINGS]; i++)
        if (timings[i].key.size == key->size && key_compare_problems(&timings[i].key, key) == 0)
            return false;
    return key->situation == SITUATION_HOT;
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__typeof__(problem_data_fill) __wrap_problem_data_fill;
__typeof__(measure_trial) __wrap_measure_trial;
__typeof__(energy_is_readable) __wrap_energy_is_readable;
__typeof__(energy_measure) __wrap_energy_measure;
__typeof__(host_free_bytes) __wrap_host_free_bytes;

bool __wrap_problem_data_fill(ProblemData *problem_data, Error *error) {
    const Instance *instance = &problem_data->instance;
    const char *axis = instance->workload->base.axis;
    if (problem_data->reference.values)
        return true;
    const Curve *curve = curve_of(&(Timing){.key = instance->key}, axis);
    size_t position = key_position(&instance->key, axis);
    problem_data->fill_s = cost_s(curve, position, LATER_SETUP);
    clock_spin(is_first_visit(&instance->key) ? cost_s(curve, position, FIRST_SETUP)
                                              : problem_data->fill_s);
    problem_data->reference.values = malloc(1);
    return problem_data->reference.values || FAIL_MEMORY(error);
}

Timing __wrap_measure_trial(const Machine *machine, ProblemData *problem_data, Case what,
                            Trial trial) {
    (void)machine;
    Timing timing = timing_for(&problem_data->instance, what);
    APPEND(timing.axis, "%s", problem_data->instance.workload->base.axis);
    double call_s = true_call_s(&timing) * fake_slowdown(what.variant->side);
    if (isnan(call_s)) {
        timing.status = STATUS_NOT_APPLICABLE;
        return timing;
    }
    clock_spin(
        cost_s(curve_of(&timing, timing.axis), key_position(&timing.key, timing.axis), what.mode));
    timing.samples = make_calls(&timing.key, call_s, trial);
    timing.median_s = timing.low_s = timing.high_s = timing.first_call_s = call_s;
    timing.allocate_s = timing.keep_s = 0;
    return timing;
}

bool __wrap_energy_is_readable(BeSide side) {
    return side == BE_GPU;
}

/* The card settles first, and its counter is read at two ticks. */
bool __wrap_energy_measure(const Machine *machine, ProblemData *problem_data, Case what,
                           double seconds, Results *results, Error *error) {
    (void)machine, (void)problem_data, (void)what;
    clock_spin(seconds + 0.35);
    return results_add(results, TABLE_ENERGY, recorded->results.rows[TABLE_ENERGY], error);
}

double __wrap_host_free_bytes(void) {
    return 1e11;
}
/* NOLINTEND(bugprone-reserved-identifier) */
