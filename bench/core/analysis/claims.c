#include "claims.h"

#include "core/machine/mig.h"
#include "io/dtype.h"

#include <math.h>

/* A sweep must reach these sizes to count as evidence about large problems. */
enum { LONG = 1 << 22, LARGE = 1024 };

static ClaimVerdict verdict_from(bool first, bool second) {
    if (first && second)
        return CLAIM_HOLDS;
    return first || second ? CLAIM_PARTLY : CLAIM_FAILS;
}

Evidence evidence_at(const Curve *curve, const Point *point) {
    Mode best = MODE_HOST;
    FOR_EACH_MODE (mode, MOVES_DATA)
        if (point && point->best[mode] &&
            (best == MODE_HOST || point->speedup[mode].value > point->speedup[best].value))
            best = mode;
    return (Evidence){curve, point, best};
}

static Evidence evidence_if_reaches(const Curve *curve, size_t min_position) {
    const Point *last = curve_last(curve, MODE_RESIDENT);
    return last && last->position >= min_position ? evidence_at(curve, last)
                                                  : evidence_at(NULL, NULL);
}

/* Of the f32 sweep, if the workload has one. A reduced type never stands in for it. */
static Evidence largest(const Analysis *analysis, const char *workload, size_t min_position) {
    const Curve *curve = curves_find(&analysis->curves, (CurveFilter){workload, .dtype = BE_F32});
    if (!curve)
        curve = curves_find(&analysis->curves, (CurveFilter){.workload = workload});
    return evidence_if_reaches(curve && !dtype_is_reduced(curve->key.dtype) ? curve : NULL,
                               min_position);
}

static Interval with_transfers(Evidence evidence) {
    return evidence.point->speedup[evidence.mode];
}

static Interval resident(Evidence evidence) {
    return evidence.point->speedup[MODE_RESIDENT];
}

static ClaimVerdict bulk_arithmetic(const Findings *found) {
    if (found->matmul.mode == MODE_HOST || found->dot.mode == MODE_HOST)
        return CLAIM_UNTESTED;
    bool matmul = with_transfers(found->matmul).low > 2, dot = with_transfers(found->dot).low > 2;
    bool if_resident = resident(found->matmul).low > 2 || resident(found->dot).low > 2;
    return verdict_from(matmul && dot, matmul || dot || if_resident);
}

static ClaimVerdict branches(const Analysis *analysis, Findings *found) {
    Interval gpu = found->divergence[BE_GPU] =
        divergence_cost(&analysis->model, MODE_RESIDENT, RUNG_FIRST, 32);
    Interval cpu = found->divergence[BE_CPU] =
        divergence_cost(&analysis->model, MODE_HOST, RUNG_FIRST, 32);
    if (isnan(gpu.value) || isnan(cpu.value) || !found->tree.point || !found->matmul.point)
        return CLAIM_UNTESTED;
    return verdict_from(gpu.low > 2 * cpu.high,
                        2 * resident(found->tree).high < resident(found->matmul).low);
}

static ClaimVerdict nn_forward(Evidence forward) {
    if (forward.mode == MODE_HOST)
        return CLAIM_UNTESTED;
    double answers =
        (double)forward.point->position / forward.point->best[forward.mode]->time_s.high;
    return verdict_from(answers > 1e6, with_transfers(forward).low > 1);
}

static Interval ratio_of_speedups(const Point *a, const Point *b, Mode mode) {
    return log_mean_interval(
        log_mean_ratio(log_mean_ratio(a->best[MODE_HOST]->mean, a->best[mode]->mean),
                       log_mean_ratio(b->best[MODE_HOST]->mean, b->best[mode]->mean)));
}

static bool has_both(const Point *point) {
    return point && !isnan(point->speedup[MODE_PINNED].value) && point->best[MODE_RESIDENT];
}

static ClaimVerdict nn_backward(const Analysis *analysis, Findings *found) {
    const Curve *trains = largest(analysis, "mlp-train", LARGE).curve;
    for (size_t i = trains ? trains->point_count : 0; i-- > 0;) {
        const Point *train = &trains->points[i],
                    *forward = curve_at(found->forward.curve, train->position);
        if (!has_both(train) || !has_both(forward))
            continue;
        found->training = evidence_at(trains, train);
        found->training_resident = ratio_of_speedups(train, forward, MODE_RESIDENT);
        found->training_pinned = ratio_of_speedups(train, forward, MODE_PINNED);
        return verdict_from(found->training_resident.high < 1, found->training_pinned.high < 1);
    }
    return CLAIM_UNTESTED;
}

static ClaimVerdict poor_parallelism(const Analysis *analysis, Findings *found) {
    const Curve *curve = largest(analysis, "chains", LARGE).curve;
    Evidence few = found->few_chains = evidence_at(curve, curve_at(curve, 64));
    if (!few.point || isnan(resident(few).value))
        return CLAIM_UNTESTED;
    return verdict_from(resident(few).low > 1, resident(few).low > 1.5);
}

/* At the highest intensity that one core was timed at. */
static Interval over_one_core(const Curve *curve) {
    for (size_t i = curve ? curve->point_count : 0; i-- > 0;) {
        const Point *point = &curve->points[i];
        Interval ratio =
            result_ratio(point_find(point, MODE_HOST, RUNG_ANY, 1), point->best[MODE_RESIDENT]);
        if (!isnan(ratio.value))
            return ratio;
    }
    return result_ratio(NULL, NULL);
}

static ClaimVerdict raw_compute(Findings *found) {
    found->over_one_core = over_one_core(found->intensity.curve);
    if (!found->intensity.point || isnan(found->over_one_core.value))
        return CLAIM_UNTESTED;
    return verdict_from(resident(found->intensity).low > 20, found->over_one_core.low > 20);
}

static ClaimVerdict transfers(const Curve *intensity) {
    const Point *top = curve_last(intensity, MODE_PINNED), *bottom = curve_at(intensity, 1);
    if (!top || !bottom)
        return CLAIM_UNTESTED;
    bool copies_lose = bottom->speedup[MODE_PINNED].high < 1;
    return verdict_from(copies_lose, copies_lose && top->speedup[MODE_PINNED].low > 1);
}

static ClaimVerdict sort_tie(Evidence sort) {
    if (sort.mode == MODE_HOST)
        return CLAIM_UNTESTED;
    size_t measured = 0, wins = 0;
    FOR_EACH_MODE (mode, MOVES_DATA) {
        measured += sort.point->best[mode] != NULL;
        wins += sort.point->speedup[mode].low > 1.5;
    }
    return verdict_from(wins == 0, wins < measured);
}

static ClaimVerdict big_loops(const Analysis *analysis, Findings *found) {
    double shortest_s = INFINITY, won_s = INFINITY;
    FOR_EACH_CURVE (curve, analysis) {
        if (curve_is_microbenchmark(curve) || curve_is_secondary(curve) ||
            curve->key.keep == KEEP_ALL || curve->crossings[MODE_TUNED].outcome == OUTCOME_UNKNOWN)
            continue;
        FOR_EACH_POINT (point, curve) {
            Evidence loop = evidence_at(curve, point);
            if (loop.mode == MODE_HOST || !point->best[MODE_HOST])
                continue;
            double cpu_s = point->best[MODE_HOST]->time_s.value;
            found->longest_loop_s = fmax(found->longest_loop_s, cpu_s);
            shortest_s = fmin(shortest_s, cpu_s);
            if (with_transfers(loop).low > 1 && cpu_s < won_s) {
                found->shortest_win = loop;
                won_s = cpu_s;
            }
        }
    }
    if (shortest_s >= 1e-4 || found->longest_loop_s < 1e-3 || isnan(analysis->model.context_s))
        return CLAIM_UNTESTED;
    if (won_s >= 1e-3)
        return CLAIM_HOLDS;
    Evidence win = found->shortest_win;
    return calls_to_repay_start(&analysis->model, win.point, win.mode) <= 1000 ? CLAIM_FAILS
                                                                               : CLAIM_PARTLY;
}

static bool find_peak_shares(const Analysis *analysis, BeDtype dtype, Interval shares[2]) {
    const Point *point =
        evidence_if_reaches(curves_find(&analysis->curves, (CurveFilter){"matmul", .dtype = dtype}),
                            LARGE)
            .point;
    for (BeSide side = BE_CPU; side <= BE_GPU && point; side++) {
        const Result *result = point->best[side == BE_CPU ? MODE_HOST : MODE_RESIDENT];
        double min_s = result->timing->work / peak_flops(&analysis->model, side, dtype);
        shares[side] = (Interval){min_s / result->time_s.value, min_s / result->time_s.high,
                                  min_s / result->time_s.low};
    }
    return point && !isnan(peak_flops(&analysis->model, BE_GPU, dtype));
}

static ClaimVerdict efficiency(const Analysis *analysis, Findings *found) {
    if (!find_peak_shares(analysis, BE_F32, found->peak_share_f32) ||
        !find_peak_shares(analysis, BE_F64, found->peak_share_f64))
        return CLAIM_UNTESTED;
    bool far_from_peak =
        found->peak_share_f32[BE_GPU].high < 0.5 || found->peak_share_f64[BE_GPU].high < 0.5;
    const Energy *rows = analysis->results.rows[TABLE_ENERGY];
    double watts = NAN;
    for (size_t i = 0; i < analysis->results.counts[TABLE_ENERGY]; i++)
        if (rows[i].key.side == BE_GPU && !mig_profile(results_metadata(&analysis->results, "gpu")))
            watts = fmax(watts, rows[i].watts);
    return verdict_from(far_from_peak, isnan(watts) ? far_from_peak : watts > 150);
}

static Evidence sparse_product(const Analysis *analysis, const char *matrix) {
    CurveFilter wanted = {"spmv", .dtype = BE_F32, .option = "matrix", .value = matrix};
    return evidence_if_reaches(curves_find(&analysis->curves, wanted), LARGE);
}

Findings claims_judge(const Analysis *analysis) {
    Findings found = {.analysis = analysis,
                      .matmul = largest(analysis, "matmul", LARGE),
                      .dot = largest(analysis, "dot", LONG),
                      .sort = largest(analysis, "sort", LONG),
                      .tree = largest(analysis, "tree", LARGE),
                      .forward = largest(analysis, "mlp-forward", LARGE),
                      .intensity = largest(analysis, "intensity", LARGE)};
    found.linpack = evidence_if_reaches(
        curves_find(&analysis->curves, (CurveFilter){.traits = TRAIT_LINPACK, .dtype = BE_F64}),
        LARGE);
    found.grid = sparse_product(analysis, "grid");
    found.graph = sparse_product(analysis, "graph");
    found.verdicts[BULK_ARITHMETIC] = bulk_arithmetic(&found);
    found.verdicts[BRANCHES] = branches(analysis, &found);
    found.verdicts[NN_FORWARD] = nn_forward(found.forward);
    found.verdicts[NN_BACKWARD] = nn_backward(analysis, &found);
    found.verdicts[POOR_PARALLELISM] = poor_parallelism(analysis, &found);
    found.verdicts[RAW_COMPUTE] = raw_compute(&found);
    found.verdicts[TRANSFERS] = transfers(found.intensity.curve);
    found.verdicts[SORT_TIE] = sort_tie(found.sort);
    found.verdicts[BIG_LOOPS] = big_loops(analysis, &found);
    found.verdicts[EFFICIENCY] = efficiency(analysis, &found);
    return found;
}
