/* "Clearly" in a rule means that the whole 95% interval is on that side. */
#include "claims.h"

#include "core/machine/mig.h"
#include "io/dtype.h"
#include "report/wording.h"
#include "support/macros.h"

#include <math.h>

#define SAY(...) APPEND(claim->evidence, __VA_ARGS__)

const char *const claim_verdict_names[] = {"untested", "holds", "partly", "fails"};

static ShortString gain(Evidence evidence, Mode mode) {
    return format_speedup(evidence.point->speedup[mode]);
}

static ShortString size_of(Evidence evidence) {
    return format_size(evidence.point->position);
}

static void bulk_arithmetic(const Findings *found, Claim *claim) {
    const Evidence both[] = {found->matmul, found->dot};
    for (size_t i = 0; i < COUNT_OF(both); i++)
        SAY("%s%s at %s: %s with transfers (%s; break-even: %s), and %s kept on the GPU.",
            i ? " " : "", both[i].curve->key.workload, size_of(both[i]).text,
            gain(both[i], both[i].mode).text, modes[both[i].mode].label,
            format_crossing(both[i].curve->crossings[both[i].mode]).text,
            gain(both[i], MODE_RESIDENT).text);
}

static void branches(const Findings *found, Claim *claim) {
    SAY("Shuffling items over 32 paths slows plain code by %s on the GPU and %s on the CPU. "
        "Kept on the GPU, the trees gain %s and matmul %s.",
        format_speedup(found->divergence[BE_GPU]).text,
        format_speedup(found->divergence[BE_CPU]).text, gain(found->tree, MODE_RESIDENT).text,
        gain(found->matmul, MODE_RESIDENT).text);
    if (found->graph.point && found->grid.point)
        SAY(" A sparse product gains %s on an irregular graph, and %s on a grid.",
            gain(found->graph, MODE_RESIDENT).text, gain(found->grid, MODE_RESIDENT).text);
}

static void nn_forward(const Findings *found, Claim *claim) {
    Evidence largest = found->forward, one = evidence_at(largest.curve, curve_at(largest.curve, 1));
    SAY("At batch %s the GPU gives %s answers a second with transfers (%s), %s the CPU's. The "
        "break-even batch is %s.",
        size_of(largest).text,
        format_count((double)largest.point->position /
                     largest.point->best[largest.mode]->time_s.value)
            .text,
        modes[largest.mode].label, gain(largest, largest.mode).text,
        format_crossing(largest.curve->crossings[largest.mode]).text);
    if (one.mode != MODE_HOST && one.point->best[MODE_HOST])
        SAY(" One answer takes it %s, and the CPU %s.",
            format_seconds(one.point->best[one.mode]->time_s.value).text,
            format_seconds(one.point->best[MODE_HOST]->time_s.value).text);
}

static void nn_backward(const Findings *found, Claim *claim) {
    SAY("At batch %s, training's speed-up is %s the forward pass's when kept on the GPU, and %s "
        "with pinned copies.",
        size_of(found->training).text, format_speedup(found->training_resident).text,
        format_speedup(found->training_pinned).text);
}

static void poor_parallelism(const Findings *found, Claim *claim) {
    SAY("With 64 independent chains and no transfers, the speed-up is %s. Chains needed for 1×: "
        "%s; for 2×: %s.",
        gain(found->few_chains, MODE_RESIDENT).text,
        format_crossing(crossing_find(found->few_chains.curve, MODE_RESIDENT, 1, 0)).text,
        format_crossing(crossing_find(found->few_chains.curve, MODE_RESIDENT, 2, 0)).text);
}

static void raw_compute(const Findings *found, Claim *claim) {
    SAY("On pure multiply-adds the GPU gains %s over all cores, and %s over one.",
        gain(found->intensity, MODE_RESIDENT).text, format_speedup(found->over_one_core).text);
    if (found->matmul.point)
        SAY(" On matmul it gains %s over all cores.", gain(found->matmul, MODE_RESIDENT).text);
}

static void say_copy_shares(const Analysis *analysis, Claim *claim) {
    const char *lead = " Of the pinned time at the largest size, copies take:";
    FOR_EACH_CURVE (curve, analysis) {
        const Point *point = curve_last(curve, MODE_PINNED);
        const Timing *timing = point ? point->best[MODE_PINNED]->timing : NULL;
        if (!timing || curve_is_microbenchmark(curve) || curve_is_secondary(curve) ||
            isnan(timing->upload_s))
            continue;
        double copies_s = timing->upload_s + timing->download_s;
        SAY("%s %s %s", lead, curve->name.text,
            format_percent(copies_s / (copies_s + timing->compute_s)).text);
        lead = ",";
    }
    SAY("%s", same(lead, ",") ? "." : "");
}

static void transfers(const Findings *found, Claim *claim) {
    FOR_EACH_MODE (mode, BASIC) {
        /* Each multiply-add is two flops, and each element eight bytes moved. */
        Crossing crossing = found->intensity.curve->crossings[mode];
        ShortString range = short_string("%s to %s", format_figure((double)crossing.low / 4).text,
                                         format_figure((double)crossing.high / 4).text);
        if (crossing.outcome == OUTCOME_CROSSES)
            SAY("%sWith %s copies the GPU breaks even at %s flops a byte.",
                claim->evidence[0] ? " " : "", mode == MODE_PAGEABLE ? "plain" : modes[mode].name,
                range.text);
        else if (crossing.outcome != OUTCOME_NONE)
            SAY("%sWith %s copies, from %s flops a byte, the GPU wins: %s.",
                claim->evidence[0] ? " " : "", mode == MODE_PAGEABLE ? "plain" : modes[mode].name,
                range.text, outcome_names[crossing.outcome]);
    }
    say_copy_shares(found->analysis, claim);
}

static void sort_tie(const Findings *found, Claim *claim) {
    SAY("The speed-up at %s keys:", size_of(found->sort).text);
    FOR_EACH_MODE (mode, MOVES_DATA)
        if (found->sort.point->best[mode])
            SAY(" %s %s,", modes[mode].label, gain(found->sort, mode).text);
    SAY(" kept on the GPU %s.", gain(found->sort, MODE_RESIDENT).text);
}

static void big_loops(const Findings *found, Claim *claim) {
    const MachineModel *model = &found->analysis->model;
    Evidence win = found->shortest_win;
    if (!win.point) {
        SAY("With transfers the GPU beat no loop, up to %s of CPU time.",
            format_seconds(found->longest_loop_s).text);
        return;
    }
    SAY("The shortest CPU time that the GPU beats with transfers is %s: %s at %s, %s, by %s. "
        "Start-up takes %s, which %s such calls repay.",
        format_seconds(win.point->best[MODE_HOST]->time_s.value).text, win.curve->name.text,
        size_of(win).text, modes[win.mode].label, gain(win, win.mode).text,
        format_seconds(start_cost_s(model, win.point, win.mode)).text,
        format_calls(calls_to_repay_start(model, win.point, win.mode)).text);
    if (!isnan(model->launch_s))
        SAY(" A bare launch takes %s.", format_seconds(model->launch_s).text);
}

static void say_peak_shares(const char *opening, const Interval shares[2], Claim *claim) {
    Interval gpu = shares[BE_GPU], cpu = shares[BE_CPU];
    SAY("%s, matmul reaches %s (%.0f–%.0f) of the GPU's peak and %s (%.0f–%.0f) of the CPU's.",
        opening, format_percent(gpu.value).text, 100 * gpu.low, 100 * gpu.high,
        format_percent(cpu.value).text, 100 * cpu.low, 100 * cpu.high);
}

static void efficiency(const Findings *found, Claim *claim) {
    const Energy *rows = found->analysis->results.rows[TABLE_ENERGY];
    say_peak_shares("In f32", found->peak_share_f32, claim);
    say_peak_shares(" In f64", found->peak_share_f64, claim);
    if (found->linpack.point)
        SAY(" A dense system of %s rows in f64: %s", size_of(found->linpack).text,
            linpack_sentence(&found->analysis->model, found->linpack.point).text);
    for (BeSide side = BE_CPU; side <= BE_GPU; side++) {
        const char *gap = "";
        SAY(" %s energy:", side == BE_CPU ? "CPU" : "GPU");
        for (size_t i = 0; i < found->analysis->results.counts[TABLE_ENERGY]; i++) {
            if (rows[i].key.side != side)
                continue;
            SAY("%s %.0f W and %s J a product in %s at %s", gap, rows[i].watts,
                format_figure(rows[i].watts * rows[i].call_s).text,
                dtype_list(rows[i].key.dtype).text, format_size(rows[i].key.size).text);
            gap = ";";
        }
        SAY("%s.", *gap ? "" : " not available");
        if (side == BE_GPU && *gap &&
            mig_profile(results_metadata(&found->analysis->results, "gpu")))
            SAY(" That is the whole card's, and not this MIG slice's.");
    }
}

static const struct {
    const char *id, *statement, *rule, *needs;
    void (*say)(const Findings *, Claim *);
} rules[CLAIM_COUNT] = {
    [BULK_ARITHMETIC] = {"bulk-arithmetic", "GPUs excel at matrix products and dot products",
                         "Holds if both are clearly over 2× at their largest size, with the "
                         "quickest transfers. Partly if one is, or either is when kept on the GPU.",
                         "matmul to 1,024 and dot to 2^22", bulk_arithmetic},
    [BRANCHES] =
        {"branches", "Conditions, heuristics and tree walks suit GPUs badly",
         "Holds if divergence clearly costs the GPU over twice what it costs the CPU, and the "
         "trees clearly gain under half of what matmul does. Partly if one of the two is so.",
         "branch, and tree and matmul to 1,024", branches},
    [NN_FORWARD] = {"nn-forward",
                    "A network's forward pass gives a huge number of answers a second",
                    "Holds if, with transfers, the GPU clearly gives over a million a second, and "
                    "clearly more than the CPU. Partly if one of the two is so.",
                    "mlp-forward to batch 1,024", nn_forward},
    [NN_BACKWARD] = {"nn-backward", "The backward pass may gain less",
                     "Holds if training's speed-up is clearly below the forward pass's, both "
                     "kept on the GPU and pinned. Partly if it is in one mode.",
                     "mlp-forward and mlp-train to batch 1,024", nn_backward},
    [POOR_PARALLELISM] = {"poor-parallelism", "Even barely parallel code runs about twice as fast",
                          "Holds if 64 independent chains run clearly over 1.5× as fast, even "
                          "without transfers. Partly if they run clearly faster at all.",
                          "chains from 64 to 1,024", poor_parallelism},
    [RAW_COMPUTE] = {"raw-compute", "Raw arithmetic easily gains 20×",
                     "Holds if multiply-adds on kept data clearly gain over 20× against all cores. "
                     "Partly if they do against one core.",
                     "intensity to 1,024 multiply-adds", raw_compute},
    [TRANSFERS] =
        {"transfers", "What matters is data volume against work: copying is not free",
         "Holds if, with pinned copies, the GPU clearly loses at the least work a byte and clearly "
         "wins at the most. Partly if it loses at the least and no work repays that.",
         "intensity from 1 to 1,024 multiply-adds", transfers},
    [SORT_TIE] = {"sort-tie", "Sorting a long sequence is as fast on the CPU",
                  "Holds if no mode with transfers is clearly over 1.5× at the largest size. Fails "
                  "if all are.",
                  "sort to 2^22 keys", sort_tie},
    [BIG_LOOPS] =
        {"big-loops", "Without big loops a port is not worth it",
         "Holds if the GPU, with transfers, clearly beats no loop shorter than 1 ms. Otherwise it "
         "fails if 1,000 calls of the shortest repay start-up, and holds partly if it takes more.",
         "the cost of start-up, and loops from under 0.1 ms to over 1 ms", big_loops},
    [EFFICIENCY] =
        {"efficiency", "GPUs run hot, and may reach little of their peak",
         "Holds if matmul draws over 150 W, and is clearly under half the measured peak in f32 or "
         "f64. Partly if one of the two is so. Without an energy counter, the peak alone decides.",
         "the ceilings, and matmul to 1,024 in f32 and f64", efficiency},
};

void claims_state(const Analysis *analysis, Claim claims[CLAIM_COUNT]) {
    Findings found = claims_judge(analysis);
    for (size_t i = 0; i < CLAIM_COUNT; i++) {
        claims[i] = (Claim){rules[i].id, rules[i].statement, rules[i].rule, found.verdicts[i], ""};
        if (claims[i].verdict == CLAIM_UNTESTED)
            APPEND(claims[i].evidence, "It needs %s, measured on both sides.", rules[i].needs);
        else
            rules[i].say(&found, &claims[i]);
    }
}

const char *claim_shown_by(const Curve *curve) {
    if (same(curve->key.workload, "intensity"))
        return rules[TRANSFERS].id;
    return curve->traits & TRAIT_MEASURES_LATENCY ? rules[POOR_PARALLELISM].id : NULL;
}
