#include "explorer.h"

#include "core/analysis/answer.h"
#include "core/analysis/curves/interpolation.h"
#include "core/analysis/model/hand_tuned.h"
#include "core/machine/threads.h"
#include "escape.h"
#include "wording.h"

#include <math.h>
#include <stdlib.h>

static const char form[] =
    "<section id=\"explorer\" hidden>\n<h2>Explore</h2>\n"
    "<p>Choose a case, and see how long one call takes on each side.</p>\n<form>\n"
    "<label>Workload <select name=\"workload\"></select></label>\n"
    "<div><label><span id=\"unit\"></span> <input name=\"size\" autocapitalize=\"off\" "
    "placeholder=\"such as 300k or 2^20\"></label>\n"
    "<input name=\"stop\" type=\"range\" aria-label=\"Measured sizes\"></div>\n"
    "<div><label>Calls between copies <input name=\"calls\" autocapitalize=\"off\" value=\"1\">"
    "</label>\n<input name=\"doublings\" type=\"range\" max=\"12\" "
    "value=\"0\" aria-label=\"Calls between copies, in doublings\"></div>\n"
    "<label>Situation <select name=\"situation\"></select></label>\n"
    "<label>CPU threads <select name=\"threads\"></select></label>\n</form>\n"
    "<div role=\"status\"><p id=\"notice\" class=\"warning\"></p><p><b "
    "id=\"winner\"></b></p></div>\n"
    "<div id=\"race\"></div>\n"
    "<p class=\"quiet\"><span class=\"bar cpu\"></span>&nbsp;CPU&nbsp;computes &ensp;"
    "<span class=\"bar kernel\"></span>&nbsp;GPU&nbsp;computes &ensp;"
    "<span class=\"bar copies\"></span>&nbsp;copies</p>\n"
    "<ul class=\"quiet\">\n"
    "<li><b>Plain copies</b> are <code>cudaMemcpy</code> up and down, as in a first port. "
    "<b>Tuned copies</b> are the quickest way from and to ordinary memory; they keep all CPU "
    "threads. Data <b>kept on the GPU</b> is not copied.</li>\n"
    "<li><b>Calls between copies</b>: the data goes up once, serves that many calls, and comes "
    "back. Start-up is not counted; <code>breakeven ask --calls</code> is the one that counts "
    "it.</li>\n"
    "<li>A <b>speed-up</b> is the CPU's time over the GPU's, with its 95% interval. It is a tie "
    "if that includes 1.</li>\n</ul>\n</section>\n";

static void start_row(FILE *out, size_t *rows, size_t position) {
    fprintf(out, "%s[%zu,", (*rows)++ ? "," : "", position);
}

/* Rows of [position, seconds, variant], where that was measured. */
static void print_times(FILE *out, const Curve *curve, Mode mode, size_t threads) {
    size_t rows = 0;
    fprintf(out, "\"%s\":[", slot_name(mode));
    FOR_EACH_POINT (point, curve) {
        const Result *result =
            mode == MODE_HOST ? cpu_with_threads(point, threads) : point->best[mode];
        if (!result)
            continue;
        start_row(out, &rows, point->position);
        fprintf(out, "%.6g,", result->time_s.value);
        json_print_text(out, format_case(result->timing).text);
        fputc(']', out);
    }
    fputs("],\n", out);
}

/* As `ask` gives it; NULL if nothing was measured that could decide it. */
static const char *verdict_at(const Analysis *analysis, const Curve *curve, const Point *point,
                              Mode mode) {
    Winner winner =
        mode == MODE_TUNED
            ? answer_at(analysis, NULL, curve, point, point->best[MODE_HOST], NAN).winner
            : winner_of(point->speedup[mode], 1);
    if (winner != WINNER_GPU &&
        hand_tuned_might_win(&analysis->results, &analysis->model, point, mode))
        return "unknown";
    return winner == WINNER_NONE ? NULL : verdict_names[winner];
}

/* Rows of [position, low, high, winner], as `ask --machine` finds them at each stored position.
 * Where tuned copies have no time, their row has no interval, and `ask`'s verdict if it has one. */
static void print_speedups(FILE *out, const Analysis *analysis, const Curve *curve, Mode mode,
                           size_t threads) {
    size_t rows = 0;
    fprintf(out, "\"%s\":[", slot_name(mode));
    FOR_EACH_POINT (stored, curve) {
        InterpolatedPoint room;
        const Point *point =
            interpolate_point(curve, stored->position, (CpuChoice){threads, NAN}, &room);
        if (!point)
            continue;
        Interval speedup = point->speedup[mode];
        const char *verdict = verdict_at(analysis, curve, point, mode);
        if (!verdict)
            continue;
        start_row(out, &rows, point->position);
        if (point->best[mode])
            fprintf(out, "%.5g,%.5g,", speedup.low, speedup.high);
        else
            fputs("0,0,", out);
        fprintf(out, "\"%s\"]", verdict);
    }
    fputc(']', out);
}

static void print_baseline(FILE *out, const Analysis *analysis, const Curve *curve,
                           size_t threads) {
    fprintf(out, "\"%zu\":{", threads);
    print_times(out, curve, MODE_HOST, threads);
    FOR_EACH_HEADLINE (mode) {
        fputs(mode == headline_modes[0] ? "" : ",\n", out);
        print_speedups(out, analysis, curve, mode, threads);
    }
    fputc('}', out);
}

/* There is a baseline for each of the CPU's thread counts, and 0 is its best. */
static void print_situation(FILE *out, const Analysis *analysis, const Curve *curve) {
    bool seen[MAX_THREADS + 1] = {true};
    FOR_EACH_POINT (point, curve) {
        for (size_t i = 0; i < point->result_count; i++) {
            size_t threads = point->results[i].timing->key.threads;
            if (threads <= MAX_THREADS && !seen[threads] && cpu_with_threads(point, threads))
                seen[threads] = true;
        }
    }
    fprintf(out, "\"%s\":{", situation_names[curve->key.situation]);
    FOR_EACH_HEADLINE (mode)
        print_times(out, curve, mode, 0);
    fputs("\"baselines\":{", out);
    for (size_t threads = 0; threads <= MAX_THREADS; threads++) {
        if (!seen[threads])
            continue;
        fputs(threads ? "," : "", out);
        print_baseline(out, analysis, curve, threads);
    }
    fputs("}}", out);
}

static bool has_both_sides(const Curve *curve) {
    FOR_EACH_HEADLINE (mode)
        if (curve_last(curve, mode))
            return true;
    return false;
}

static void print_workload(FILE *out, const Analysis *analysis, const Curve *curve) {
    fputs("{\"name\":", out);
    json_print_text(out, curve_label(curve).text);
    fputs(",\"unit\":", out);
    json_print_text(out, curve->unit);
    fprintf(out, ",\"hasUnknown\":%s,\"situations\":{",
            has_unknown(curve->crossings) ? "true" : "false");
    print_situation(out, analysis, curve);
    for (Situation situation = 0; situation < SITUATION_COUNT; situation++) {
        const Curve *other = curve->situations[situation];
        if (other && other != curve && has_both_sides(other)) {
            fputc(',', out);
            print_situation(out, analysis, other);
        }
    }
    fputs("}}", out);
}

/* A sweep of --calls has start-up in its times, which more calls between copies would misread. */
static bool is_explorable(const Analysis *analysis, const Curve *curve) {
    return has_both_sides(curve) && is_headline(analysis, curve) &&
           curve_last(curve, MODE_HOST)->best[MODE_HOST]->timing->key.calls == 0;
}

void explorer_add(Page *page, const Analysis *analysis) {
    size_t count = 0, bytes = 0;
    char *script = NULL;
    FOR_EACH_CURVE (curve, analysis)
        count += is_explorable(analysis, curve);
    /* The page works without the explorer, and a missing plots/ has been reported already. */
    if (count == 0 || !file_read(path_of_resource("plots/explorer.js").text, 1 << 20, &script,
                                 &bytes, &(Error){0}))
        return;
    fprintf(page->out, "%s<script type=\"application/json\" id=\"measured\">[", form);
    FOR_EACH_CURVE (curve, analysis) {
        if (!is_explorable(analysis, curve))
            continue;
        print_workload(page->out, analysis, curve);
        fputs(--count ? ",\n" : "", page->out);
    }
    fprintf(page->out, "]</script>\n<script>\n%s</script>\n", script);
    free(script);
}
