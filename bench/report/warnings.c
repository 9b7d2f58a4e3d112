#include "warnings.h"

#include "core/analysis/curves/nearby_noise.h"
#include "io/dtype.h"
#include "support/macros.h"

#include <math.h>

/* Each rule writes its cause if it has one. */
#define SAY(...) APPEND(warning->cause, __VA_ARGS__)

static double metadata_number(const Analysis *analysis, const char *key) {
    return results_number(&analysis->results, key);
}

static void wrong_answers(const Analysis *analysis, Warning *warning) {
    const Timing *timings = analysis->results.rows[TABLE_TIMINGS], *first = NULL;
    size_t count = 0;
    for (size_t i = analysis->results.counts[TABLE_TIMINGS]; i-- > 0;) {
        if (timings[i].status == STATUS_WRONG || timings[i].status == STATUS_FAILED) {
            first = &timings[i];
            count++;
        }
    }
    if (first)
        SAY("%zu of the cases gave a wrong answer or failed, and have no timing. The first was %s "
            "at size %zu, %s %s, %s.",
            count, first->key.workload, first->key.size, side_names[first->key.side],
            first->key.variant, modes[first->key.mode].name);
}

static void noise(const Analysis *analysis, Warning *warning) {
    double all = 0, noisy = 0;
    FOR_EACH_CURVE (curve, analysis) {
        FOR_EACH_POINT (point, curve) {
            FOR_EACH_MODE (mode, ANY_MODE) {
                const Result *best = curve_is_secondary(curve) ? NULL : point->best[mode];
                all += best != NULL;
                noisy += best && best->time_s.high > 1.25 * best->time_s.value;
            }
        }
    }
    if (noisy > 0.2 * all)
        SAY("%s of the best times are uncertain by more than 25%%.",
            format_percent(noisy / all).text);
}

static void unfinished(const Analysis *analysis, Warning *warning) {
    if (!analysis_is_finished(analysis))
        SAY("This run did not finish, so its sweeps may end early and its intervals be too "
            "narrow.");
}

/* With repeats at nearby sizes, a single round borrows their scatter. */
static bool has_only_jitter(const Curve *curve, const Point *point, Mode mode) {
    return point->best[mode]->rounds == 1 && nearby_noise(curve, point, mode).repeats == 0;
}

static bool measured_once(const Curve *curve, const Point *point, Mode mode) {
    return point && point->best[MODE_HOST] && point->best[mode] &&
           (has_only_jitter(curve, point, MODE_HOST) || has_only_jitter(curve, point, mode));
}

/* Only the points that the headline quotes count. */
static void few_rounds(const Analysis *analysis, Warning *warning) {
    bool once = false;
    FOR_EACH_CURVE (curve, analysis) {
        if (!is_headline(analysis, curve))
            continue;
        FOR_EACH_MODE (mode, ANY_MODE) {
            if (mode != MODE_HOST && !mode_has(mode, IN_HEADLINE))
                continue;
            Crossing crossing = curve->crossings[mode];
            bool rests_on_low =
                crossing.outcome != OUTCOME_NEVER && crossing.outcome != OUTCOME_UNKNOWN;
            once |= measured_once(curve, curve_last(curve, mode), mode) ||
                    (rests_on_low && measured_once(curve, curve_at(curve, crossing.low), mode)) ||
                    measured_once(curve, curve_at(curve, crossing.high), mode);
        }
    }
    if (once)
        SAY("Some verdicts rest on cases that were measured once only. Their intervals cover "
            "jitter but not drift, and are too narrow.");
}

static void left_out(const Analysis *analysis, Warning *warning) {
    if (metadata_number(analysis, "cases_left_out") > 0)
        SAY("There was no time for %.0f of the cases that might have been quicker than those "
            "shown.",
            metadata_number(analysis, "cases_left_out"));
}

static void busy_cpu(const Analysis *analysis, Warning *warning) {
    double others = metadata_number(analysis, "cpu_others_share"),
           stolen = metadata_number(analysis, "cpu_stolen_share");
    if (others > 0.05)
        SAY("Other processes took %s of the CPUs' time. ", format_percent(others).text);
    if (stolen > 0.05)
        SAY("The hypervisor withheld %s of the CPUs' time. ", format_percent(stolen).text);
    if (warning->cause[0])
        SAY("That slows the baseline, and flatters the GPU.");
}

static void busy_gpu(const Analysis *analysis, Warning *warning) {
    if (metadata_number(analysis, "gpu_busy_percent") > 20)
        SAY("The GPU was %.0f%% busy before the run began.",
            metadata_number(analysis, "gpu_busy_percent"));
}

static void throttling(const Analysis *analysis, Warning *warning) {
    const char *reason = results_metadata(&analysis->results, "gpu_throttled");
    if (*reason)
        SAY("Under sustained load the GPU lowered its clocks because of %.40s, so a long job will "
            "run slower than these short calls did.",
            reason);
}

static void too_many_threads(const Analysis *analysis, Warning *warning) {
    double allowed =
        fmin(metadata_number(analysis, "cpu_quota"), metadata_number(analysis, "cpu_count"));
    if (metadata_number(analysis, "threads") > fmax(allowed, 1) && !isnan(allowed))
        SAY("%.0f threads ran on a quota of %.3g CPUs, so they waited for each other.",
            metadata_number(analysis, "threads"), allowed);
}

static void slow_blas(const Analysis *analysis, Warning *warning) {
    const Curve *curve =
        curves_find(&analysis->curves, (CurveFilter){.traits = TRAIT_REACHES_PEAK});
    for (size_t i = curve ? curve->point_count : 0; i-- > 0;) {
        const Point *point = &curve->points[i];
        Interval speed = result_ratio(point_find(point, MODE_HOST, RUNG_TOP, 0),
                                      point_find(point, MODE_HOST, RUNG_LIBRARY, 0));
        if (isnan(speed.value))
            continue;
        if (speed.high < 0.7 && point->position >= 256)
            SAY("The installed BLAS (kernel: %.40s) multiplies matrices of edge %zu at %s of our "
                "own kernel's speed. The verdicts use the faster one, but your programs would not.",
                results_metadata(&analysis->results, "blas_kernel"), point->position,
                format_percent(speed.value).text);
        return;
    }
}

static void replaced_kernel(const Analysis *analysis, Warning *warning) {
    const char *own = results_metadata(&analysis->results, "blas_replaced_kernel");
    if (*own)
        SAY("The installed BLAS does not know this processor, and chose its slow kernel %.40s. The "
            "verdicts use its kernel %.40s, but your programs would not.",
            own, results_metadata(&analysis->results, "blas_kernel"));
}

static const Timing *absent_library(const Curve *curve, unsigned libraries) {
    for (const CurveRow *row = curve->rows; row < curve->rows + curve->row_count; row++)
        if (row->timing->status == STATUS_NOT_APPLICABLE && row->timing->libraries & libraries &&
            row->timing->key.side == BE_CPU)
            return row->timing;
    return NULL;
}

static void no_library(const Analysis *analysis, Warning *warning) {
    FOR_EACH_CURVE (curve, analysis) {
        const Timing *absent = absent_library(curve, 1 << LIBRARY_FFTW | 1 << LIBRARY_OPENBLAS);
        if (absent && !curve_last(curve, MODE_HOST) && !strstr(warning->cause, absent->note))
            SAY("%s%s has no CPU side: %s.", warning->cause[0] ? " " : "", curve->key.workload,
                absent->note);
    }
}

/* MKL is built for x86-64 alone, and is known to lead only on Intel's processors. */
static void faster_library(const Analysis *analysis, Warning *warning) {
    FOR_EACH_CURVE (curve, analysis) {
        const Point *last = curve_last(curve, MODE_HOST);
        const char *winner = last ? library_of(last->best[MODE_HOST]->timing) : NULL;
        if (winner && !warning->cause[0] && absent_library(curve, 1 << LIBRARY_MKL) &&
            strstr(results_metadata(&analysis->results, "cpu"), "Intel"))
            SAY("The CPU's side of %s is %s. MKL did not take part, and on Intel's processors it "
                "can be two or three times as fast.",
                curve->key.workload, winner);
    }
}

/* FFTW leads, and no case there got the time to measure its plan. */
static bool rests_on_estimated_plan(const Curve *curve, const Point *point) {
    const Timing *best = point->best[MODE_HOST] ? point->best[MODE_HOST]->timing : NULL;
    if (!best || !(best->libraries & 1 << LIBRARY_FFTW))
        return false;
    for (const CurveRow *row = curve->rows; row < curve->rows + curve->row_count; row++)
        if (row->position == point->position && same(row->timing->note, NO_TIME_FOR_TRIALS) &&
            row->timing->key.threads == best->key.threads)
            return true;
    return false;
}

static void estimated_plan(const Analysis *analysis, Warning *warning) {
    FOR_EACH_CURVE (curve, analysis)
        FOR_EACH_POINT (point, curve)
            if (!warning->cause[0] && rests_on_estimated_plan(curve, point))
                SAY("The budget left no time for FFTW's trials, first at size %s. The CPU's time "
                    "there is that of an estimated plan, and a measured one can be twice as fast.",
                    format_count((double)point->best[MODE_HOST]->timing->key.size).text);
}

static void slow_link(const Analysis *analysis, Warning *warning) {
    static const double lane_bytes_a_second[] = {0.25e9, 0.5e9, 0.985e9, 1.969e9, 3.938e9, 7.563e9};
    double generation = metadata_number(analysis, "link_rated_generation"),
           lanes = metadata_number(analysis, "link_rated_lanes");
    if (!(generation >= 1 && generation <= 6 && lanes >= 1))
        return;
    double rated = lanes * lane_bytes_a_second[(size_t)generation - 1];
    double measured = ceiling_of(&analysis->model, BE_GPU, "up-pinned", 0, 0);
    if (metadata_number(analysis, "link_generation") < generation ||
        metadata_number(analysis, "link_lanes") < lanes)
        SAY("The link is rated PCIe %.0f ×%.0f, and ran under load as PCIe %.0f ×%.0f.", generation,
            lanes, metadata_number(analysis, "link_generation"),
            metadata_number(analysis, "link_lanes"));
    else if (measured < 0.6 * rated)
        SAY("Pinned uploads reached %s on a link rated at %s.", format_rate(measured, "B").text,
            format_rate(rated, "B").text);
}

/* The GPU refused every case of a sweep. */
static void no_type(const Analysis *analysis, Warning *warning) {
    FOR_EACH_CURVE (curve, analysis) {
        if (!dtype_is_reduced(curve->key.dtype) || curve_last(curve, MODE_RESIDENT))
            continue;
        for (const CurveRow *row = curve->rows; row < curve->rows + curve->row_count; row++)
            if (row->timing->key.side == BE_GPU && row->timing->status == STATUS_NOT_APPLICABLE &&
                !strstr(warning->cause, row->timing->note))
                SAY("%s%s has no verdict: %s.", warning->cause[0] ? " " : "", curve->name.text,
                    row->timing->note);
    }
}

/* A tie at either end, or a change of lead that only the last point shows. */
static bool crosses_at_edge(const Curve *curve, Mode mode) {
    Crossing crossing = curve->crossings[mode];
    const Point *last = curve_last(curve, mode);
    return curve->point_count > 1 && last &&
           (crossing.outcome == OUTCOME_UNCLEAR ||
            winner_of(last->speedup[mode], 1) == WINNER_TIE ||
            (crossing.outcome == OUTCOME_CROSSES && crossing.high == last->position));
}

static void edge(const Analysis *analysis, Warning *warning) {
    enum { MAX_NAMED = 4 };
    size_t count = 0;
    FOR_EACH_CURVE (curve, analysis)
        FOR_EACH_MODE (mode, ON_GPU)
            if (!curve_is_microbenchmark(curve) && !curve_is_secondary(curve) &&
                crosses_at_edge(curve, mode) && ++count <= MAX_NAMED)
                SAY("%s %.60s (%s)",
                    count > 1 ? ";" : "The race is close at the edge of the sweep for",
                    curve->name.text, modes[mode].label);
    if (count > MAX_NAMED)
        SAY("; and %zu more", count - MAX_NAMED);
    if (count > 0)
        SAY(".");
}

static void above_roof(const Analysis *analysis, Warning *warning) {
    FOR_EACH_CURVE (curve, analysis) {
        FOR_EACH_POINT (point, curve) {
            FOR_EACH_MODE (mode, ANY_MODE) {
                const Result *best = point->best[mode];
                Roof roof = best ? roof_of(&analysis->model, best) : (Roof){ROOF_NONE, NAN};
                if (best && roof.share * best->time_s.value / best->time_s.high > 1.2) {
                    SAY("%s at %zu (%s) ran at %s of the %s ceiling, which cannot be.",
                        curve->name.text, point->position, modes[mode].label,
                        format_percent(roof.share).text, roof_names[roof.kind]);
                    return;
                }
            }
        }
    }
}

Warnings warnings_of(const Analysis *analysis) {
    static const struct {
        const char *id;
        void (*rule)(const Analysis *, Warning *);
        const char *remedy, *caveat;
    } rules[] = {
        {"wrong-answer", wrong_answers,
         "Run `breakeven check`, with the same --plugin if any, to see why.",
         "some cases failed or gave a wrong answer, and have no time"},
        {"unfinished", unfinished, "Run it again with --resume.", "the run did not finish"},
        {"noise", noise, "Run on an idle machine. `breakeven run --full` also takes more rounds.",
         "its times are noisy"},
        {"one-round", few_rounds, "Give the run a larger --budget.",
         "some cases were measured only once"},
        {"left-out", left_out, "Give it a larger --budget.", "some cases were left out"},
        {"busy-cpu", busy_cpu, "Run on an idle machine, or ask the scheduler for a whole node.",
         "other work slowed its CPU"},
        {"busy-gpu", busy_gpu,
         "Look for its other user with nvidia-smi, or choose another --device.",
         "other work shared its GPU"},
        {"throttling", throttling, "Check the cooling and the power limit with `nvidia-smi -q`.",
         NULL},
        {"over-quota", too_many_threads, "Leave --threads out, or ask for more CPUs.",
         "it had more threads than CPUs"},
        {"slow-blas", slow_blas,
         "Install a newer one and name it with --blas, or for OpenBLAS set OPENBLAS_CORETYPE.",
         NULL},
        {"blas-kernel", replaced_kernel,
         "Install a newer one, or for OpenBLAS set OPENBLAS_CORETYPE to the second kernel.", NULL},
        {"no-library", no_library, "Install it, and run again.",
         "some workloads have no time on the CPU"},
        {"no-type", no_type, "Nothing was computed in another type instead.", NULL},
        {"faster-library", faster_library,
         "Install it (Debian's libmkl-rt, or conda's mkl), or name its file with --blas.",
         "a faster CPU library may exist"},
        {"estimated-plan", estimated_plan,
         "Run again with a larger --budget. Plans that have been measured are kept.",
         "the CPU's FFTs could be faster"},
        {"slow-link", slow_link,
         "Check the card's slot, and run on the CPU socket that it hangs on.", NULL},
        {"edge", edge, "`breakeven run --full` takes more rounds, and goes to larger sizes.", NULL},
        {"above-roof", above_roof,
         "The machine was probably disturbed while its ceilings were measured: run again.", NULL},
    };
    _Static_assert(COUNT_OF(rules) <= MAX_WARNINGS, "there is room for every warning");
    Warnings found = {0};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        Warning warning = {rules[i].id, rules[i].remedy, "", rules[i].caveat};
        rules[i].rule(analysis, &warning);
        if (warning.cause[0])
            found.warnings[found.count++] = warning;
    }
    return found;
}

LongString warnings_caveats(const Warnings *found) {
    LongString caveats = {""};
    for (size_t i = 0; i < found->count; i++)
        if (found->warnings[i].caveat)
            APPEND(caveats.text, "%s%s", caveats.text[0] ? "; " : "", found->warnings[i].caveat);
    return caveats;
}
