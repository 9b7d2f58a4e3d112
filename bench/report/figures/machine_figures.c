#include "figures.h"

#include "core/analysis/model/accuracy.h"
#include "core/machine/mig.h"
#include "io/dtype.h"
#include "support/macros.h"

#include <math.h>
#include <stdlib.h>

static ShortString format_flops(double per_second) {
    return format_rate(per_second, "FLOP");
}

static void add_roof(Plot *plot, const char *title, Colour colour, double bytes_a_second,
                     double flops_a_second) {
    const double ends[] = {0.1, flops_a_second / bytes_a_second, 1e4};
    plot_series(plot, title, colour);
    for (size_t i = 0; i < COUNT_OF(ends) && isfinite(ends[1]); i++)
        plot_row(plot, ends[i], fmin(flops_a_second, ends[i] * bytes_a_second), 0, 0, "roof");
}

typedef struct {
    double intensity, rate;
    const char *name;
} Dot;

static int compare_dots(const void *left, const void *right) {
    return ORDER(((const Dot *)left)->intensity, ((const Dot *)right)->intensity);
}

/* Each f32 workload that counts flops, at its largest size. The CPU's are named, and a name that
 * would lie on another moves aside, within the axis. */
static void add_workloads(Plot *plot, const Analysis *analysis, Mode mode) {
    enum { MAX_DOTS = 24 };
    Dot dots[MAX_DOTS];
    size_t count = 0;
    FOR_EACH_CURVE (curve, analysis) {
        const Point *point = curve_last(curve, mode);
        const Timing *timing = point ? point->best[mode]->timing : NULL;
        if (timing && count < MAX_DOTS && !curve_is_microbenchmark(curve) &&
            !curve_is_secondary(curve) && counts_flops(timing) && curve->key.dtype == BE_F32 &&
            curve->key.keep == KEEP_NONE && timing->bytes_in + timing->bytes_out > 0)
            dots[count++] =
                (Dot){timing->work / (timing->bytes_in + timing->bytes_out),
                      timing->work / point->best[mode]->time_s.value, curve->key.workload};
    }
    qsort(dots, count, sizeof *dots, compare_dots);
    double name_at = 0.1, name_width = fmin(1.9, pow(1e4 / 0.1, 1.0 / (double)(count + 1)));
    for (const Dot *dot = dots; dot < dots + count && plot->rows > 0; dot++) {
        double rightmost = 1e4 / pow(name_width, (double)(dots + count - dot));
        name_at = fmin(fmax(dot->intensity, name_at * name_width), rightmost);
        plot_row(plot, dot->intensity, dot->rate, 1, name_at, mode == MODE_HOST ? dot->name : "");
    }
}

static void roofline_figure(Gallery *gallery, const Analysis *analysis) {
    const MachineModel *model = &analysis->model;
    double gpu_flops = peak_flops(model, BE_GPU, BE_F32);
    Plot plot;
    if (!plot_open(&plot, gallery, "machine-roofline",
                   "Roofline: what limits each workload, in f32"))
        return;
    APPEND(plot.figure->caption,
           "Lines are measured ceilings, and dots the workloads at their largest size. A sloping "
           "line is a limit set by bandwidth, and a level one by arithmetic.%s",
           analysis_has_gpu(analysis)
               ? " Data that is copied stays under the copies' line, however "
                 "fast the GPU's own memory is."
               : "");
    add_roof(&plot, "CPU", BLACK, ceiling_of(model, BE_CPU, "read", 0, INFINITY),
             peak_flops(model, BE_CPU, BE_F32));
    add_workloads(&plot, analysis, MODE_HOST);
    add_roof(&plot, modes[MODE_RESIDENT].label, mode_colours[MODE_RESIDENT],
             ceiling_of(model, BE_GPU, "read", 0, 0), gpu_flops);
    add_workloads(&plot, analysis, MODE_RESIDENT);
    add_roof(&plot, "GPU, pinned copies", GREEN, ceiling_of(model, BE_GPU, "up-pinned", 0, 0),
             gpu_flops);
    add_workloads(&plot, analysis, MODE_PINNED);
    plot_axis(&plot, 'x', "flops for each byte of input and output", plot.x, format_figure);
    double level = plot.y.low / 1.5, label_room = pow(2.5 * plot.y.high / level, 0.75);
    fprintf(plot.script, "level = %g\n", level);
    plot_axis(&plot, 'y', "", widened(plot.y, 1.5 * label_room, 2.5), format_flops);
    plot_close(&plot, "roofline.gp");
}

static void divergence_figure(Gallery *gallery, const Analysis *analysis) {
    static const struct {
        const char *title;
        Rung rung;
        Mode mode;
        Colour colour;
    } lines[] = {{"CPU, plain", RUNG_FIRST, MODE_HOST, BLACK},
                 {"GPU, plain", RUNG_FIRST, MODE_RESIDENT, BLUE},
                 {"GPU, regrouped", RUNG_TOP, MODE_RESIDENT, SKY}};
    Plot plot;
    if (!plot_open(&plot, gallery, "machine-divergence",
                   "Divergence: how much a branch slows shuffled items"))
        return;
    plot.figure->claim = "branches";
    APPEND(plot.figure->caption, "The time with items shuffled over the paths of a branch, divided "
                                 "by the plain code's with items grouped by path.");
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        plot_series(&plot, lines[i].title, lines[i].colour);
        for (size_t paths = 1; paths <= 32; paths *= 2) {
            Interval cost = divergence_cost(&analysis->model, lines[i].mode, lines[i].rung, paths);
            plot_row(&plot, (double)paths, cost.value, cost.low, cost.high, "");
        }
    }
    plot_axis(&plot, 'x', "different paths", (Span){0.9, 36}, format_count);
    plot_axis(&plot, 'y', "", widened(plot.y, 1.5, 1.5), format_ratio);
    plot_close(&plot, "time.gp");
}

static void energy_figure(Gallery *gallery, const Analysis *analysis) {
    const Energy *rows = analysis->results.rows[TABLE_ENERGY];
    Plot plot;
    if (!plot_open(&plot, gallery, "machine-energy", "Energy: matrix products for a joule"))
        return;
    plot.figure->claim = "efficiency";
    bool has_gpu = analysis_has_gpu(analysis);
    APPEND(plot.figure->caption, "The CPU's figure is that of its packages.%s",
           has_gpu ? " The GPU's is that of its board, with the data kept there." : "");
    if (mig_profile(results_metadata(&analysis->results, "gpu")))
        APPEND(plot.figure->caption, " The board is the whole card, and not this MIG slice.");
    double place = 0;
    for (BeSide side = BE_CPU; side <= BE_GPU; side++) {
        const char *name = side == BE_CPU ? "CPU" : "GPU";
        plot_series(&plot, name, side == BE_CPU ? ORANGE : BLUE);
        for (const Energy *row = rows; rows && row < rows + analysis->results.counts[TABLE_ENERGY];
             row++) {
            double joules = row->watts * row->call_s;
            if (row->key.side == side)
                plot_row(&plot, 2e-9 * pow((double)row->key.size, 3) / joules, ++place, 0, 0,
                         short_string("%s, %.8s, edge %zu: %.0f W, %s J a product", name,
                                      dtype_list(row->key.dtype).text, row->key.size, row->watts,
                                      format_figure(joules).text)
                             .text);
        }
        if (plot.rows == 0 && has_gpu)
            APPEND(plot.figure->caption, " The %s's energy is not available.", name);
    }
    fprintf(plot.script, "set yrange [%g:0.3]\n", place + 0.4);
    plot_close(&plot, "energy.gp");
}

static void add_estimates(Plot *plot, const Analysis *analysis, Mode mode) {
    plot_series(plot, modes[mode].label, mode_colours[mode]);
    FOR_EACH_CURVE (curve, analysis)
        FOR_EACH_POINT (point, curve)
            if (curve_tests_predictions(curve) && point->best[mode] && point->best[MODE_HOST])
                plot_row(
                    plot, point->best[mode]->warm_s,
                    performance_model_loop(&analysis->model, loop_at(point)).call_s[mode].value, 0,
                    0, "");
}

static void estimates_figure(Gallery *gallery, const Analysis *analysis) {
    static const Span span = {3e-6, 0.5};
    Plot plot;
    if (prediction_accuracy(analysis, (Scope){0}, MODE_HOST).cases == 0 ||
        !plot_open(&plot, gallery, "machine-estimates", "Estimated against measured GPU time"))
        return;
    plot.figure->claim = "estimates";
    APPEND(plot.figure->caption,
           "Each dot is one workload at one size. Below the line, the estimate was too hopeful.");
    plot_series(&plot, "equal", GREY);
    plot_row(&plot, span.low, span.low, 0, 0, "");
    plot_row(&plot, span.high, span.high, 0, 0, "");
    FOR_EACH_MODE (mode, USUAL)
        add_estimates(&plot, analysis, mode);
    plot_axis(&plot, 'x', "measured", plot.x, format_seconds);
    plot_axis(&plot, 'y', "estimated", plot.y, format_seconds);
    plot_close(&plot, "estimates.gp");
}

void figures_of_machine(Gallery *gallery, const Analysis *analysis) {
    roofline_figure(gallery, analysis);
    divergence_figure(gallery, analysis);
    energy_figure(gallery, analysis);
    estimates_figure(gallery, analysis);
}
