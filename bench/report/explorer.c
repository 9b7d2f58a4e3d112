#include "explorer.h"

#include "core/analysis/curves/interpolation.h"
#include "core/machine/threads.h"
#include "escape.h"
#include "wording.h"

#include <stdlib.h>

static const char form[] =
    "<section id=\"explorer\" hidden>\n<h2>Explore</h2>\n<form>\n"
    "<label>Workload <select name=\"workload\"></select></label>\n"
    "<div><label><span id=\"unit\"></span> <input name=\"size\" type=\"number\" step=\"1\">"
    "</label>\n<input name=\"stop\" type=\"range\" aria-label=\"Measured sizes\"></div>\n"
    "<div><label>Calls between copies <input name=\"calls\" type=\"number\" min=\"1\" "
    "step=\"1\" value=\"1\"></label>\n<input name=\"doublings\" type=\"range\" max=\"12\" "
    "value=\"0\" aria-label=\"Calls between copies, in doublings\"></div>\n"
    "<label>Situation <select name=\"situation\"></select></label>\n"
    "<label>CPU threads <select name=\"threads\"></select></label>\n</form>\n"
    "<p id=\"winner\" role=\"status\"></p>\n<div id=\"race\"></div>\n"
    "<p class=\"quiet\"><span class=\"bar cpu\"></span> the CPU computes "
    "<span class=\"bar kernel\"></span> the GPU computes <span class=\"bar copies\"></span> "
    "copies: a call's time beyond that with the data kept. Start-up is not counted, and staged "
    "copies keep all their threads.</p>\n"
    "</section>\n";

/* Rows of [position, seconds, low, high, variant], and for the GPU the speed-up's two ends. */
static void print_line(FILE *out, const Curve *curve, Mode mode, size_t threads) {
    const char *comma = "";
    fputc('[', out);
    FOR_EACH_POINT (point, curve) {
        const Result *result =
            mode == MODE_HOST ? cpu_with_threads(point, threads) : point->best[mode];
        if (!result)
            continue;
        fprintf(out, "%s[%zu,%.6g,%.6g,%.6g,", comma, point->position, result->time_s.value,
                result->time_s.low, result->time_s.high);
        json_print_text(out, format_case(result->timing).text);
        if (mode != MODE_HOST && point->best[MODE_HOST])
            fprintf(out, ",%.6g,%.6g", point->speedup[mode].low, point->speedup[mode].high);
        fputc(']', out);
        comma = ",";
    }
    fputc(']', out);
}

/* The CPU has a line for each thread count, and 0 is its best. */
static void print_situation(FILE *out, const Curve *curve) {
    bool seen[MAX_THREADS + 1] = {true};
    FOR_EACH_POINT (point, curve) {
        for (size_t i = 0; i < point->result_count; i++) {
            size_t threads = point->results[i].timing->key.threads;
            if (threads <= MAX_THREADS && !seen[threads] && cpu_with_threads(point, threads))
                seen[threads] = true;
        }
    }
    fprintf(out, "\"%s\":{\"cpu\":{", situation_names[curve->key.situation]);
    for (size_t threads = 0; threads <= MAX_THREADS; threads++) {
        if (!seen[threads])
            continue;
        fprintf(out, "%s\"%zu\":", threads ? "," : "", threads);
        print_line(out, curve, MODE_HOST, threads);
    }
    fputc('}', out);
    FOR_EACH_HEADLINE (mode) {
        fprintf(out, ",\n\"%s\":", slot_name(mode));
        print_line(out, curve, mode, 0);
    }
    fputc('}', out);
}

static void print_workload(FILE *out, const Curve *curve) {
    fputs("{\"name\":", out);
    json_print_text(out, curve_label(curve).text);
    fputs(",\"unit\":", out);
    json_print_text(out, curve->unit);
    fputs(",\"situations\":{", out);
    print_situation(out, curve);
    for (Situation situation = 0; situation < SITUATION_COUNT; situation++) {
        const Curve *other = curve->situations[situation];
        if (other && other != curve && curve_last(other, MODE_RESIDENT)) {
            fputc(',', out);
            print_situation(out, other);
        }
    }
    fputs("}}", out);
}

/* A sweep of --calls has start-up in its times, which more calls between copies would misread. */
static bool is_explorable(const Analysis *analysis, const Curve *curve) {
    const Point *last = curve_last(curve, MODE_RESIDENT);
    return last && is_headline(analysis, curve) && last->best[MODE_HOST]->timing->key.calls == 0;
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
        print_workload(page->out, curve);
        fputs(--count ? ",\n" : "", page->out);
    }
    fprintf(page->out, "]</script>\n<script>\n%s</script>\n", script);
    free(script);
}
