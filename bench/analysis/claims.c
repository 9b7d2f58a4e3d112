/* "Clearly" in a rule means that the whole 95% interval is on that side. */
#include "claims.h"

#include "support/settings.h"
#include "wording.h"

#include <math.h>

#define SAY(...) APPEND(claim->evidence, __VA_ARGS__)

const char *const claim_verdict_names[] = {"untested", "holds", "partly", "fails"};

static ClaimVerdict by_count(bool first, bool second) {
    return first && second ? CLAIM_HOLDS : first || second ? CLAIM_PARTLY : CLAIM_FAILS;
}

static ClaimVerdict untested(Claim *claim, const char *needs) {
    SET_TEXT(claim->evidence, "It needs %s, measured on both sides.", needs);
    return CLAIM_UNTESTED;
}

/* A sweep that stops short of `least` cannot speak of large sizes. */
static const Curve *reaching(const Curve *curve, size_t least) {
    const Point *last = curve_last(curve, MODE_RESIDENT);
    return last && last->position >= least ? curve : NULL;
}

enum { LONG = 1 << 22, LARGE = 1024 };

/* The f32 sweep, if the workload has one. TF32 never stands in for it. */
static const Curve *find(const Analysis *analysis, const char *workload) {
    const Curve *curve = curves_find(&analysis->curves, workload, "dtype=f32");
    curve = curve ? curve : curves_find(&analysis->curves, workload, "");
    bool counts_elements = same(workload, "dot") || same(workload, "sort");
    return curve && !strstr(curve->params, "dtype=tf32")
               ? reaching(curve, counts_elements ? LONG : LARGE)
               : NULL;
}

/* The quickest mode that pays for its transfers; MODE_HOST if there is none. */
static Mode best_transfer(const Point *point) {
    Mode best = MODE_HOST;
    for (Mode mode = MODE_PAGEABLE; point && mode < MODE_RESIDENT; mode++)
        if (point->best[mode] &&
            (best == MODE_HOST || point->speedup[mode].value > point->speedup[best].value))
            best = mode;
    return best;
}

/* The largest point with the CPU, the GPU resident, and a mode with transfers. */
static const Point *largest(const Curve *curve) {
    const Point *point = curve_last(curve, MODE_RESIDENT);
    return best_transfer(point) == MODE_HOST ? NULL : point;
}

static ClaimVerdict bulk_arithmetic(const Analysis *analysis, Claim *claim) {
    static const char *const workloads[] = {"matmul", "dot"};
    size_t with_transfers = 0, resident = 0;
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        const Curve *curve = find(analysis, workloads[i]);
        const Point *point = largest(curve);
        if (!point)
            return untested(claim, "matmul to 1,024 and dot to 2^22");
        Mode mode = best_transfer(point);
        with_transfers += point->speedup[mode].low > 2;
        resident += point->speedup[MODE_RESIDENT].low > 2;
        SAY("%s%s at %s: %s with transfers (%s; break-even: %s), and %s resident.", i ? " " : "",
            workloads[i], format_size(point->position).text,
            format_speedup(point->speedup[mode]).text, mode_names[mode],
            format_crossing(curve->crossings[mode]).text,
            format_speedup(point->speedup[MODE_RESIDENT]).text);
    }
    return with_transfers == 2         ? CLAIM_HOLDS
           : resident + with_transfers ? CLAIM_PARTLY
                                       : CLAIM_FAILS;
}

Interval divergence_cost(const Analysis *analysis, Mode mode, const char *variant, size_t paths) {
    const Curve *shuffled = curves_find(&analysis->curves, "branch", "order=shuffled");
    const Curve *grouped = curves_find(&analysis->curves, "branch", "order=grouped");
    return result_ratio(point_find(curve_at(shuffled, paths), mode, variant, 0),
                        point_find(curve_at(grouped, paths), mode, "plain", 0));
}

static ClaimVerdict branches(const Analysis *analysis, Claim *claim) {
    Interval gpu = divergence_cost(analysis, MODE_RESIDENT, "plain", 32);
    Interval cpu = divergence_cost(analysis, MODE_HOST, "plain", 32);
    const Point *tree = curve_last(find(analysis, "tree"), MODE_RESIDENT);
    const Point *matmul = curve_last(find(analysis, "matmul"), MODE_RESIDENT);
    if (isnan(gpu.value) || isnan(cpu.value) || !tree || !matmul)
        return untested(claim, "branch, and tree and matmul to 1,024");
    SAY("Shuffling items over 32 paths slows plain code by %s on the GPU and %s on the CPU. "
        "Resident, "
        "the trees gain %s and matmul %s.",
        format_speedup(gpu).text, format_speedup(cpu).text,
        format_speedup(tree->speedup[MODE_RESIDENT]).text,
        format_speedup(matmul->speedup[MODE_RESIDENT]).text);
    return by_count(gpu.low > 2 * cpu.high,
                    2 * tree->speedup[MODE_RESIDENT].high < matmul->speedup[MODE_RESIDENT].low);
}

static ClaimVerdict nn_forward(const Analysis *analysis, Claim *claim) {
    const Curve *curve = find(analysis, "mlp-forward");
    const Point *point = largest(curve), *single = curve_at(curve, 1);
    if (!point)
        return untested(claim, "mlp-forward to batch 1,024");
    Mode mode = best_transfer(point);
    double batch = (double)point->position;
    Interval time_s = point->best[mode]->time_s;
    SAY("At batch %s the GPU gives %s answers a second with transfers (%s), %s the CPU's. The "
        "break-even batch is %s.",
        format_size(point->position).text, format_count(batch / time_s.value).text,
        mode_names[mode], format_speedup(point->speedup[mode]).text,
        format_crossing(curve->crossings[mode]).text);
    if (best_transfer(single) != MODE_HOST && single->best[MODE_HOST])
        SAY(" One answer takes it %s, and the CPU %s.",
            format_seconds(single->best[best_transfer(single)]->time_s.value).text,
            format_seconds(single->best[MODE_HOST]->time_s.value).text);
    return by_count(batch / time_s.high > 1e6, point->speedup[mode].low > 1);
}

static Interval ratio_of_speedups(const Point *a, const Point *b, Mode mode) {
    return estimate_interval(
        estimate_ratio(estimate_ratio(a->best[MODE_HOST]->estimate, a->best[mode]->estimate),
                       estimate_ratio(b->best[MODE_HOST]->estimate, b->best[mode]->estimate)));
}

static bool has_both(const Point *point) {
    return point && !isnan(point->speedup[MODE_PINNED].value) && point->best[MODE_RESIDENT];
}

static ClaimVerdict nn_backward(const Analysis *analysis, Claim *claim) {
    const Curve *trains = find(analysis, "mlp-train"), *forwards = find(analysis, "mlp-forward");
    for (size_t i = trains ? trains->point_count : 0; i-- > 0;) {
        const Point *train = &trains->points[i], *forward = curve_at(forwards, train->position);
        if (!has_both(train) || !has_both(forward))
            continue;
        Interval resident = ratio_of_speedups(train, forward, MODE_RESIDENT);
        Interval pinned = ratio_of_speedups(train, forward, MODE_PINNED);
        SAY("At batch %s, training's speed-up is %s the forward pass's when resident, and %s with "
            "pinned copies.",
            format_size(train->position).text, format_speedup(resident).text,
            format_speedup(pinned).text);
        return by_count(resident.high < 1, pinned.high < 1);
    }
    return untested(claim, "mlp-forward and mlp-train to batch 1,024");
}

static ClaimVerdict poor_parallelism(const Analysis *analysis, Claim *claim) {
    const Curve *curve = find(analysis, "chains");
    const Point *few = curve_at(curve, 64);
    if (!few || isnan(few->speedup[MODE_RESIDENT].value))
        return untested(claim, "chains from 64 to 1,024");
    Interval speedup = few->speedup[MODE_RESIDENT];
    SAY("With 64 independent chains and no transfers, the speed-up is %s. Chains needed for 1×: "
        "%s; "
        "for 2×: %s.",
        format_speedup(speedup).text,
        format_crossing(crossing_find(curve, MODE_RESIDENT, 1, 0)).text,
        format_crossing(crossing_find(curve, MODE_RESIDENT, 2, 0)).text);
    return by_count(speedup.low > 1, speedup.low > 1.5);
}

/* At the highest intensity that one core was timed at. */
static Interval over_one_core(const Curve *curve) {
    for (size_t i = curve ? curve->point_count : 0; i-- > 0;) {
        const Point *point = &curve->points[i];
        Interval ratio =
            result_ratio(point_find(point, MODE_HOST, NULL, 1), point->best[MODE_RESIDENT]);
        if (!isnan(ratio.value))
            return ratio;
    }
    return result_ratio(NULL, NULL);
}

static ClaimVerdict raw_compute(const Analysis *analysis, Claim *claim) {
    const Curve *curve = find(analysis, "intensity");
    const Point *top = curve_last(curve, MODE_RESIDENT);
    const Point *matmul = curve_last(find(analysis, "matmul"), MODE_RESIDENT);
    Interval one_core = over_one_core(curve);
    if (!top || isnan(one_core.value))
        return untested(claim, "intensity to 1,024 multiply-adds");
    SAY("On pure multiply-adds the GPU gains %s over all cores, and %s over one.",
        format_speedup(top->speedup[MODE_RESIDENT]).text, format_speedup(one_core).text);
    if (matmul)
        SAY(" On matmul it gains %s over all cores.",
            format_speedup(matmul->speedup[MODE_RESIDENT]).text);
    return by_count(top->speedup[MODE_RESIDENT].low > 20, one_core.low > 20);
}

static void say_copy_shares(const Analysis *analysis, Claim *claim) {
    const char *lead = " Of the pinned time at the largest size, copies take:";
    FOR_EACH_CURVE (curve, analysis) {
        const Point *point = curve_last(curve, MODE_PINNED);
        const Timing *timing = point ? point->best[MODE_PINNED]->timing : NULL;
        if (!timing || curve_is_probe(curve) || isnan(timing->upload_s))
            continue;
        double copies_s = timing->upload_s + timing->download_s;
        SAY("%s %s %s", lead, curve_name(analysis, curve).text,
            format_percent(copies_s / (copies_s + timing->compute_s)).text);
        lead = ",";
    }
    SAY("%s", same(lead, ",") ? "." : "");
}

static ClaimVerdict transfers(const Analysis *analysis, Claim *claim) {
    const Curve *curve = find(analysis, "intensity");
    const Point *top = curve_last(curve, MODE_PINNED);
    if (!top || !curve_at(curve, 1))
        return untested(claim, "intensity from 1 to 1,024 multiply-adds");
    for (Mode mode = MODE_PAGEABLE; mode <= MODE_PINNED; mode += MODE_PINNED - MODE_PAGEABLE) {
        /* Each multiply-add is two flops, and each element eight bytes moved. */
        Crossing crossing = curve->crossings[mode];
        Short range = short_text("%s to %s", format_figure((double)crossing.low / 4).text,
                                 format_figure((double)crossing.high / 4).text);
        if (crossing.outcome == OUTCOME_CROSSES)
            SAY("%sWith %s copies the GPU breaks even at %s flops a byte.",
                claim->evidence[0] ? " " : "", mode_names[mode], range.text);
        else if (crossing.outcome != OUTCOME_NONE)
            SAY("%sWith %s copies, from %s flops a byte, the GPU wins: %s.",
                claim->evidence[0] ? " " : "", mode_names[mode], range.text,
                outcome_names[crossing.outcome]);
    }
    say_copy_shares(analysis, claim);
    bool copies_lose = curve->points[0].speedup[MODE_PINNED].high < 1;
    return by_count(copies_lose, copies_lose && top->speedup[MODE_PINNED].low > 1);
}

static ClaimVerdict sort_tie(const Analysis *analysis, Claim *claim) {
    const Point *point = largest(find(analysis, "sort"));
    if (!point)
        return untested(claim, "sort to 2^22 keys");
    size_t modes = 0, wins = 0;
    SAY("The speed-up at %s keys:", format_size(point->position).text);
    for (Mode mode = MODE_PAGEABLE; mode < MODE_COUNT; mode++) {
        if (!point->best[mode])
            continue;
        modes += mode != MODE_RESIDENT;
        wins += mode != MODE_RESIDENT && point->speedup[mode].low > 1.5;
        SAY(" %s %s%c", mode_names[mode], format_speedup(point->speedup[mode]).text,
            mode == MODE_RESIDENT ? '.' : ',');
    }
    return by_count(wins == 0, wins < modes);
}

static ClaimVerdict big_loops(const Analysis *analysis, Claim *claim) {
    const Point *shortest = NULL;
    const Curve *its_curve = NULL;
    double longest_s = NAN, briefest_s = NAN;
    FOR_EACH_CURVE (curve, analysis) {
        FOR_EACH_POINT (point, curve) {
            Mode mode = best_transfer(point);
            if (curve_is_probe(curve) || mode == MODE_HOST || !point->best[MODE_HOST])
                continue;
            double cpu_s = point->best[MODE_HOST]->time_s.value;
            longest_s = fmax(longest_s, cpu_s);
            briefest_s = fmin(briefest_s, cpu_s);
            if (point->speedup[mode].low > 1 &&
                (!shortest || cpu_s < shortest->best[MODE_HOST]->time_s.value)) {
                shortest = point;
                its_curve = curve;
            }
        }
    }
    if (!(briefest_s < 1e-4 && longest_s >= 1e-3) ||
        isnan(results_number(&analysis->results, "gpu_context_s")))
        return untested(claim, "the cost of start-up, and loops from under 0.1 ms to over 1 ms");
    if (!shortest) {
        SAY("With transfers the GPU beat no loop, up to %s of CPU time.",
            format_seconds(longest_s).text);
        return CLAIM_HOLDS;
    }
    Mode mode = best_transfer(shortest);
    double cpu_s = shortest->best[MODE_HOST]->time_s.value;
    double calls = calls_to_repay_start(&analysis->results, shortest, mode);
    double launch_s = ceiling_of(&analysis->results, BE_GPU, "launch", 0, 0);
    SAY("The shortest CPU time that the GPU beats with transfers is %s: %s at %s, %s, by %s. "
        "Start-up takes %s, which %s such calls repay.",
        format_seconds(cpu_s).text, curve_name(analysis, its_curve).text,
        format_size(shortest->position).text, mode_names[mode],
        format_speedup(shortest->speedup[mode]).text,
        format_seconds(start_cost_s(&analysis->results, shortest, mode)).text,
        format_calls(calls).text);
    if (!isnan(launch_s))
        SAY(" A bare launch takes %s.", format_seconds(launch_s).text);
    return cpu_s >= 1e-3 ? CLAIM_HOLDS : calls <= 1000 ? CLAIM_FAILS : CLAIM_PARTLY;
}

static Interval share_of_peak(const Results *results, const Result *result, const char *dtype) {
    double least_s = result->timing->work / peak_flops(results, result->timing->side, dtype);
    return (Interval){least_s / result->time_s.value, least_s / result->time_s.high,
                      least_s / result->time_s.low};
}

/* Returns the GPU's highest power, or NaN. */
static double say_energy(const Results *results, Claim *claim) {
    const Energy *rows = results->rows[TABLE_ENERGY];
    double gpu_watts = NAN;
    for (BeSide side = BE_CPU; side <= BE_GPU; side++) {
        const char *gap = "";
        SAY(" %s energy:", side == BE_CPU ? "CPU" : "GPU");
        for (size_t i = 0; i < results->counts[TABLE_ENERGY]; i++) {
            if (rows[i].side != side)
                continue;
            SAY("%s %.0f W and %s J a product in %s at %s", gap, rows[i].watts,
                format_figure(rows[i].watts * rows[i].call_s).text,
                setting_in(rows[i].params, "dtype").text, format_size(rows[i].size).text);
            gpu_watts = side == BE_GPU ? fmax(gpu_watts, rows[i].watts) : NAN;
            gap = ";";
        }
        SAY("%s.", *gap ? "" : " not available");
    }
    return gpu_watts;
}

static ClaimVerdict efficiency(const Analysis *analysis, Claim *claim) {
    static const char *const dtypes[] = {"f32", "f64"};
    const Results *results = &analysis->results;
    bool far_from_peak = false;
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        const Curve *curve =
            curves_find(&analysis->curves, "matmul", short_text("dtype=%s", dtypes[i]).text);
        const Point *point = curve_last(reaching(curve, LARGE), MODE_RESIDENT);
        if (!point || isnan(peak_flops(results, BE_GPU, dtypes[i])))
            return untested(claim, "the ceilings, and matmul to 1,024 in f32 and f64");
        Interval gpu = share_of_peak(results, point->best[MODE_RESIDENT], dtypes[i]);
        Interval cpu = share_of_peak(results, point->best[MODE_HOST], dtypes[i]);
        far_from_peak |= gpu.high < 0.5;
        SAY("%sIn %s, matmul reaches %s (%.0f–%.0f) of the GPU's peak and %s (%.0f–%.0f) of the "
            "CPU's.",
            i ? " " : "", dtypes[i], format_percent(gpu.value).text, 100 * gpu.low, 100 * gpu.high,
            format_percent(cpu.value).text, 100 * cpu.low, 100 * cpu.high);
    }
    double watts = say_energy(results, claim);
    return by_count(far_from_peak, isnan(watts) ? far_from_peak : watts > 150);
}

static const struct {
    const char *id, *statement, *rule;
    ClaimVerdict (*judge)(const Analysis *, Claim *);
} rules[CLAIM_COUNT] = {
    {"bulk-arithmetic", "GPUs excel at matrix products and dot products",
     "Holds if both are clearly over 2× at their largest size, with the quickest transfers. Partly "
     "if one is, or either is when resident.",
     bulk_arithmetic},
    {"branches", "Conditions, heuristics and tree walks suit GPUs badly",
     "Holds if divergence clearly costs the GPU over twice what it costs the CPU, and the trees "
     "clearly gain under half of what matmul does. Partly if one of the two is so.",
     branches},
    {"nn-forward", "A network's forward pass gives a huge number of answers a second",
     "Holds if, with transfers, the GPU clearly gives over a million a second, and clearly more "
     "than "
     "the CPU. Partly if one of the two is so.",
     nn_forward},
    {"nn-backward", "The backward pass may gain less",
     "Holds if training's speed-up is clearly below the forward pass's, both resident and pinned. "
     "Partly if it is in one mode.",
     nn_backward},
    {"poor-parallelism", "Even barely parallel code runs about twice as fast",
     "Holds if 64 independent chains run clearly over 1.5× as fast, even without transfers. Partly "
     "if they run clearly faster at all.",
     poor_parallelism},
    {"raw-compute", "Raw arithmetic easily gains 20×",
     "Holds if resident multiply-adds clearly gain over 20× against all cores. Partly if they do "
     "against one core.",
     raw_compute},
    {"transfers", "What matters is data volume against work: copying is not free",
     "Holds if, with pinned copies, the GPU clearly loses at the least work a byte and clearly "
     "wins "
     "at the most. Partly if it loses at the least and no work repays that.",
     transfers},
    {"sort-tie", "Sorting a long sequence is as fast on the CPU",
     "Holds if no mode with transfers is clearly over 1.5× at the largest size. Fails if all are.",
     sort_tie},
    {"big-loops", "Without big loops a port is not worth it",
     "Holds if the GPU, with transfers, clearly beats no loop shorter than 1 ms. Otherwise it "
     "fails "
     "if 1,000 calls of the shortest repay start-up, and holds partly if it takes more.",
     big_loops},
    {"efficiency", "GPUs run hot, and may reach little of their peak",
     "Holds if matmul draws over 150 W, and is clearly under half the measured peak in f32 or f64. "
     "Partly if one of the two is so. Without an energy counter, the peak alone decides.",
     efficiency},
};

void claims_judge(const Analysis *analysis, Claim claims[CLAIM_COUNT]) {
    for (size_t i = 0; i < CLAIM_COUNT; i++) {
        claims[i] = (Claim){rules[i].id, rules[i].statement, rules[i].rule, CLAIM_UNTESTED, ""};
        claims[i].verdict = rules[i].judge(analysis, &claims[i]);
    }
}
