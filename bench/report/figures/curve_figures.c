#include "figures.h"

#include "report/run/claims.h"
#include "report/run/verdicts.h"
#include "support/macros.h"

#include <math.h>

const Colour mode_colours[MODE_SLOTS] = {
    [MODE_HOST] = BLACK,   [MODE_PAGEABLE] = VERMILION, [MODE_STAGED] = ORANGE,
    [MODE_PINNED] = GREEN, [MODE_OVERLAPPED] = GREY,    [MODE_MANAGED] = PURPLE,
    [MODE_RESIDENT] = SKY, [MODE_QUEUED] = GREY,        [MODE_TUNED] = BLUE};

typedef struct {
    Gallery *gallery;
    const Analysis *analysis;
    const Curve *curve;
} Plotted;

static bool open_plot(Plot *plot, const Plotted *plotted, const char *kind, const char *title,
                      const char *caption) {
    char heading[256] = "";
    APPEND(heading, "%s: %s", curve_label(plotted->curve).text, title);
    if (!plot_open(plot, plotted->gallery,
                   short_string("%.70s-%s", plotted->curve->name.text, kind).text, heading))
        return false;
    plot->figure->subject = plotted->curve;
    APPEND(plot->figure->caption, "%s", caption);
    if (has_unknown(plotted->curve->crossings))
        APPEND(plot->figure->caption,
               " The GPU's times are our port's, and a hand-tuned one might win.");
    return true;
}

/* Without a label, a reader could not tell why a line or a bar is missing. */
static void note_missing_copies(const Plot *plot, const Point *with_tuned_copies) {
    if (!with_tuned_copies || !with_tuned_copies->best[MODE_TUNED])
        fprintf(plot->script,
                "set label '%s' at graph 1, 1.02 right font small textcolor rgb '#555555'\n",
                tuned_not_measured);
}

static void size_axis(const Plot *plot, const Plotted *plotted, Span span) {
    plot_axis(plot, 'x', plotted->curve->unit, widened(span, 1.3, 1.3), format_count);
}

static void time_figure(const Plotted *plotted) {
    Plot plot;
    bool has_gpu = analysis_has_gpu(plotted->analysis);
    if (!open_plot(&plot, plotted, "time", "the time of one call",
                   has_gpu ? "The best variant of each side. Lower is faster; the GPU wins where "
                             "its line is under the black one."
                           : "The best variant at each size. The band is its 95% interval."))
        return;
    if (has_gpu)
        note_missing_copies(&plot, curve_last(plotted->curve, MODE_TUNED));
    static const Mode drawn[] = {MODE_HOST, MODE_PAGEABLE, MODE_TUNED, MODE_RESIDENT};
    for (size_t i = 0; i < COUNT_OF(drawn); i++) {
        Mode mode = drawn[i];
        plot_series(&plot, modes[mode].label, mode_colours[mode]);
        FOR_EACH_POINT (point, plotted->curve) {
            Interval time_s =
                point->best[mode] ? point->best[mode]->time_s : result_ratio(NULL, NULL);
            plot_row(&plot, (double)point->position, time_s.value, time_s.low, time_s.high, "");
        }
    }
    size_axis(&plot, plotted, plot.x);
    plot_axis(&plot, 'y', "", widened(plot.y, 2, 2), format_seconds);
    plot_close(&plot, "time.gp");
}

static void speedup_figure(const Plotted *plotted) {
    const Curve *curve = plotted->curve;
    Plot plot;
    if (!open_plot(&plot, plotted, "speedup", "GPU speed-up over the best CPU code",
                   "Bands are 95% intervals. A diamond on the 1× line marks a break-even, and its "
                   "bar the bracket."))
        return;
    note_missing_copies(&plot, curve_last(curve, MODE_TUNED));
    size_t numbers[MODE_SLOTS];
    FOR_EACH_HEADLINE (mode) {
        plot_series(&plot, modes[mode].label, mode_colours[mode]);
        FOR_EACH_POINT (point, curve) {
            Interval speedup = point->speedup[mode];
            plot_row(&plot, (double)point->position, speedup.value, speedup.low, speedup.high, "");
        }
        numbers[mode] = plot.series;
    }
    plot_series(&plot, "break-even", BLACK);
    FOR_EACH_HEADLINE (mode) {
        Crossing crossing = curve->crossings[mode];
        plot_row(&plot, crossing.best_guess, 1, (double)crossing.low, (double)crossing.high,
                 short_string("%zu", numbers[mode]).text);
    }
    fprintf(plot.script, "marked = %d\n", plot.rows > 0);
    plot.figure->claim = claim_shown_by(curve);
    size_axis(&plot, plotted, plot.x);
    plot_axis(&plot, 'y', "",
              widened((Span){fmin(plot.y.low, 0.5), fmax(plot.y.high, 2)}, 1.6, 1.6), format_ratio);
    plot_close(&plot, "speedup.gp");
}

/* Of the columns of the surveyed points, one in so many has room for a label. */
static size_t label_stride(const Curve *curve) {
    enum { MAX_LABELS = 6 };
    size_t columns = 0;
    FOR_EACH_POINT (point, curve)
        columns += point_is_surveyed(point);
    return columns > MAX_LABELS ? (columns + MAX_LABELS - 1) / MAX_LABELS : 1;
}

static void phases_figure(const Plotted *plotted) {
    static const char *const titles[] = {"upload", "compute", "download"};
    static const Colour colours[] = {ORANGE, BLUE, SKY};
    Plot plot;
    if (!open_plot(&plot, plotted, "phases", "where the GPU’s time goes",
                   "With plain copies, each phase timed apart. Above each bar "
                   "is the whole call's time."))
        return;
    size_t stride = label_stride(plotted->curve);
    for (size_t phase = 0; phase < COUNT_OF(titles); phase++) {
        plot_series(&plot, titles[phase], colours[phase]);
        FOR_EACH_POINT (point, plotted->curve) {
            if (!point_is_surveyed(point))
                continue;
            const Result *result = point->best[MODE_PAGEABLE];
            const Timing *timing = result->timing;
            double edges[] = {0, timing->upload_s, timing->upload_s + timing->compute_s,
                              timing->upload_s + timing->compute_s + timing->download_s};
            ShortString label =
                phase == 0 ? format_size(point->position) : format_seconds(result->time_s.value);
            plot_row(&plot, (double)plot.rows, 100 * edges[phase] / edges[3],
                     100 * edges[phase + 1] / edges[3], 0, plot.rows % stride ? " " : label.text);
        }
    }
    plot_text(&plot, "unit", plotted->curve->unit);
    plot_close(&plot, "phases.gp");
}

typedef struct {
    const char *label;
    double ratio;
} Step;

static void add_bars(Plot *plot, const Step *steps, size_t count, bool gpu_wins) {
    plot_series(plot, gpu_wins ? "GPU faster" : "CPU faster", gpu_wins ? BLUE : ORANGE);
    double place = 0;
    for (const Step *step = steps; step < steps + count; step++) {
        place += !isnan(step->ratio);
        if ((step->ratio >= 1) == gpu_wins)
            plot_row(plot, step->ratio, place, fmin(step->ratio, 1), fmax(step->ratio, 1),
                     format_ratio(step->ratio).text);
        if (gpu_wins && !isnan(step->ratio))
            fprintf(plot->script, "set ytics %s('%s' %g)\n", place > 1 ? "add " : "", step->label,
                    place);
    }
}

static void shrink_figure(const Plotted *plotted) {
    const Point *point = NULL;
    FOR_EACH_POINT (candidate, plotted->curve)
        if (point_find(candidate, MODE_HOST, RUNG_FIRST, 1) && candidate->best[MODE_RESIDENT] &&
            candidate->best[MODE_PAGEABLE])
            point = candidate;
    Plot plot;
    if (!point ||
        !open_plot(&plot, plotted, "shrink",
                   short_string("how a speed-up shrinks (%s: %s)", plotted->curve->unit,
                                format_size(point->position).text)
                       .text,
                   "Every bar is the same GPU kernel on the same problem. Only the comparison gets "
                   "fairer. This is the largest size at which the plain serial code was timed."))
        return;
    note_missing_copies(&plot, point);
    const MachineModel *model = &plotted->analysis->model;
    const Result *kernel = point->best[MODE_RESIDENT],
                 *plain = point_find(point, MODE_HOST, RUNG_FIRST, 0);
    double first_s =
        point->best[MODE_PAGEABLE]->time_s.value + start_cost_s(model, point, MODE_PAGEABLE);
    const Step steps[] = {
        {"against plain serial code",
         result_ratio(point_find(point, MODE_HOST, RUNG_FIRST, 1), kernel).value},
        {"against plain code on all cores",
         plain->timing->key.threads > 1 ? result_ratio(plain, kernel).value : NAN},
        {"against tuned CPU code", point->speedup[MODE_RESIDENT].value},
        {"with tuned copies", point->speedup[MODE_TUNED].value},
        {"with plain copies", point->speedup[MODE_PAGEABLE].value},
        {"one call, with start-up", point->best[MODE_HOST]->time_s.value / first_s},
    };
    add_bars(&plot, steps, COUNT_OF(steps), true);
    add_bars(&plot, steps, COUNT_OF(steps), false);
    fprintf(plot.script, "set yrange [%g:0.4]\n", plot.y.high + 0.6);
    plot_axis(&plot, 'x', "speed-up (logarithmic)",
              widened((Span){fmin(plot.x.low, 1), fmax(plot.x.high, 1)}, 2, 200), format_ratio);
    plot_close(&plot, "shrink.gp");
}

static void reuse_figure(const Plotted *plotted) {
    static const struct {
        const char *title;
        Colour colour;
        double below;
    } classes[] = {{"CPU wins", ORANGE, 1 / 1.1},
                   {"within 10%", GREY, 1.1},
                   {"GPU wins", SKY, 10},
                   {"GPU wins over 10×", BLUE, INFINITY}};
    Plot plot;
    if (!open_plot(&plot, plotted, "reuse", "who wins when data stays on the GPU",
                   "One round trip with plain copies, and that many calls on the data while it is "
                   "there. Worked out from the measured times of single calls, without start-up."))
        return;
    size_t stride = label_stride(plotted->curve);
    for (size_t c = 0; c < COUNT_OF(classes); c++) {
        plot_series(&plot, classes[c].title, classes[c].colour);
        size_t column = 0;
        FOR_EACH_POINT (point, plotted->curve) {
            column += point_is_surveyed(point);
            for (int row = 0; row <= 10 && point_is_surveyed(point); row++) {
                double calls = ldexp(1, row);
                double speedup = calls * point->best[MODE_HOST]->time_s.value /
                                 (point->best[MODE_PAGEABLE]->time_s.value +
                                  (calls - 1) * point->best[MODE_RESIDENT]->time_s.value);
                if (speedup < classes[c].below && (c == 0 || speedup >= classes[c - 1].below))
                    plot_row(&plot, (double)column, calls, speedup, 0,
                             (column - 1) % stride ? " " : format_size(point->position).text);
            }
        }
    }
    plot_text(&plot, "unit", plotted->curve->unit);
    plot_close(&plot, "reuse.gp");
}

void figures_of_curve(Gallery *gallery, const Analysis *analysis, const Curve *curve) {
    Plotted plotted = {gallery, analysis, curve};
    bool headline = is_headline(analysis, curve);
    if (curve_is_secondary(curve))
        return;
    if (curve->point_count > 1 && (headline || !(curve->traits & TRAIT_MEASURES_DIVERGENCE)))
        speedup_figure(&plotted);
    if (!headline)
        return;
    if (curve->point_count > 1) {
        time_figure(&plotted);
        phases_figure(&plotted);
        reuse_figure(&plotted);
    }
    shrink_figure(&plotted);
}
