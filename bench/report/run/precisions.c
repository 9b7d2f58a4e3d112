#include "precisions.h"

#include "core/analysis/precisions.h"
#include "io/dtype.h"
#include "report/wording.h"
#include "support/macros.h"

#include <math.h>

const char precisions_heading[] = "Each side's speed in each type, and its gain over f32",
           precisions_topic[] = "precisions";

static const struct {
    const char *title;
    Mode mode;
} columns_shown[] = {
    {"CPU", MODE_HOST}, {"tuned copies", MODE_TUNED}, {"kept on the GPU", MODE_RESIDENT}};

static double rate_at(const Point *point, Mode mode) {
    const Result *best = point->best[mode];
    return best ? best->timing->work / best->time_s.value : NAN;
}

static ShortString format_operations(double a_second) {
    return format_rate(a_second, "OP");
}

static ShortString format_gain(const Precisions *precisions, size_t i, Mode mode) {
    return format_ratio(rate_at(precisions->points[i], mode) / rate_at(precisions->usual, mode));
}

Table precisions_table(const Analysis *analysis) {
    size_t columns = analysis_has_gpu(analysis) ? COUNT_OF(columns_shown) : 1;
    LongString headings = {"workload|>at"};
    for (size_t r = 0; r < columns; r++)
        APPEND(headings.text, "|>%s", columns_shown[r].title);
    Table table = table_start(headings.text);
    FOR_EACH_CURVE (curve, analysis) {
        Precisions precisions = precisions_of(analysis, curve);
        for (size_t i = 0; i < precisions.count; i++) {
            table_text(&table, precisions.curves[i]->name.text);
            table_text(&table, format_size(precisions.usual->position).text);
            for (size_t r = 0; r < columns; r++) {
                double rate = rate_at(precisions.points[i], columns_shown[r].mode);
                table_text(
                    &table,
                    isnan(rate)
                        ? not_measured
                        : short_string("%s (%s)", format_operations(rate).text,
                                       format_gain(&precisions, i, columns_shown[r].mode).text)
                              .text);
            }
        }
    }
    return table;
}

static void add_figure(Gallery *gallery, const Precisions *precisions) {
    const Curve *curve = precisions->curves[0];
    Plot plot;
    if (!plot_open(&plot, gallery, short_string("%.60s-precision", curve->key.workload).text,
                   short_string("%.30s: what less precision buys (%.20s: %.10s)",
                                curve->key.workload, curve->unit,
                                format_size(precisions->usual->position).text)
                       .text))
        return;
    plot.figure->claim = precisions_topic;
    APPEND(plot.figure->caption,
           "Operations a second, with each line's gain over its own f32. Results "
           "stay f32 or i32. The CPU computes tf32 as f32.");
    for (size_t r = 0; r < COUNT_OF(columns_shown); r++) {
        plot_series(&plot, columns_shown[r].title, mode_colours[columns_shown[r].mode]);
        for (size_t i = 0; i < precisions->count; i++)
            plot_row(&plot, (double)i, rate_at(precisions->points[i], columns_shown[r].mode), 0, 0,
                     format_gain(precisions, i, columns_shown[r].mode).text);
    }
    for (size_t i = 0; i < precisions->count; i++)
        fprintf(plot.script, "set xtics %s('%s' %zu)\n", i ? "add " : "",
                dtype_of(precisions->curves[i]->key.dtype)->name, i);
    fprintf(plot.script, "set xrange [-0.4:%g]\n", (double)precisions->count - 0.6);
    plot_axis(&plot, 'y', "", widened(plot.y, 3, 3), format_operations);
    plot_close(&plot, "precision.gp");
}

void figures_of_precisions(Gallery *gallery, const Analysis *analysis) {
    FOR_EACH_CURVE (curve, analysis) {
        Precisions precisions = precisions_of(analysis, curve);
        if (precisions.count > 0)
            add_figure(gallery, &precisions);
    }
}
