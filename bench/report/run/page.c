#include "page.h"

#include "claims.h"
#include "core/analysis/model/accuracy.h"
#include "disturbance.h"
#include "machine_tables.h"
#include "precisions.h"
#include "report/explorer.h"
#include "report/figures/map.h"
#include "report/html.h"
#include "report/warnings.h"
#include "sections.h"
#include "summary.h"
#include "variant_table.h"
#include "verdicts.h"

static const char method[] =
    "<h2 id=\"method\">Method</h2>\n"
    "<p>At each size, the fastest variant and number of threads count. Times are the host's wall "
    "time, without start-up unless it says so. Every timed answer was checked, and a wrong one "
    "gets no time. The leaders are measured again in rounds spread over the run. A time and its "
    "95% interval come from the quiet rounds, those that nothing else slowed.</p>\n";

static const char variant_terms[] =
    "A variant is one way to compute the work, from plain loops to tuned code or a library. Its "
    "roof is the machine's limit that binds it most, as measured here.";

static void add_wins(const Page *page, const Analysis *analysis) {
    fputs("<p><b>At the largest sizes measured, the GPU beats the best CPU code in</b></p>\n<ul>\n",
          page->out);
    for (size_t i = 0; i < HEADLINE_COUNT; i++) {
        Mode mode = headline_modes[i];
        Wins wins = wins_in(analysis, mode);
        if (wins.measured == 0)
            fputs("<li>(not measured)", page->out);
        else if (wins.unknown == wins.measured)
            fputs("<li>(unknown: our port loses, but a hand-tuned one might win)", page->out);
        else
            fprintf(page->out, "<li><b>%zu of %zu</b> workloads", wins.won, wins.measured);
        html_element(page, mode == MODE_RESIDENT ? " when <b>" : " with <b>", modes[mode].label,
                     "</b>");
        html_element(page, "<span class=\"quiet\">: ", headline_meanings[i], ".</span>\n");
    }
    fputs("</ul>\n", page->out);
}

static void add_caveats(const Page *page, const Warnings *found) {
    LongString caveats = warnings_caveats(found);
    if (caveats.text[0])
        html_element(page, "<p class=\"warning\"><b>Read with care:</b> ", caveats.text,
                     ". <a href=\"#warnings\">What to do</a></p>\n");
}

static void add_links(const Page *page, const Analysis *analysis, const Warnings *found) {
    fputs("<nav>", page->out);
    if (analysis_has_gpu(analysis))
        fputs("<a href=\"#explorer\">Explore</a> <a href=\"#details\">Details</a> "
              "<a href=\"#claims\">Claims</a> ",
              page->out);
    if (found->count > 0)
        fprintf(page->out, "<a href=\"#warnings\">Warnings&nbsp;(%zu)</a> ", found->count);
    fputs("<a href=\"#machine\">Machine</a> <a href=\"#method\">Method</a></nav>\n", page->out);
}

static void add_section(Page *page, int level, const Section *section, const Analysis *analysis) {
    html_table_explained(page, level, section->heading, section->terms, section->build(analysis));
}

static void add_summary(const Page *page, const Analysis *analysis) {
    LongString sentences[MAX_SUMMARY_SENTENCES];
    fputs("<ul>\n", page->out);
    for (size_t i = 0, count = summary_of(analysis, sentences); i < count; i++)
        html_element(page, "<li>", sentences[i].text, "\n");
    fputs("<li>For your own work, there are <code>breakeven ask</code> (a kind of work at your "
          "size), <code>try</code> (a program or function with OpenMP loops) and "
          "<code>watch</code> (a program that calls libraries).\n</ul>\n",
          page->out);
}

static void add_cpu_alone(Page *page, const Analysis *analysis) {
    const Results *results = &analysis->results;
    const char *reason = results_metadata(results, "no_gpu");
    bool had_gpu = *results_metadata(results, "gpu");
    if (had_gpu)
        fputs("<p><b>No work has a time on both sides.</b> <code>breakeven check</code> says why.",
              page->out);
    else
        html_sentence(page,
                      *reason ? "<p><b>No GPU was measured</b>: " : "<p><b>No GPU was measured</b>",
                      without_folders(reason).text, ".");
    html_element(page, " This is the CPU alone. ", tuning_sentence(analysis).text, "</p>\n");
    fputs("<div class=\"figures\"><figure>", page->out);
    html_table(page, tuning_table(analysis));
    fputs("</figure></div>\n", page->out);
    if (!had_gpu)
        fputs("<p>For verdicts, run <code>breakeven run</code> where there is a GPU. To see those "
              "of a recorded one now, run <code>breakeven report data/machines/h200 --out "
              "h200</code>.</p>\n",
              page->out);
}

static void add_precisions(Page *page, const Analysis *analysis) {
    html_table_under(page, 3, precisions_heading, precisions_table(analysis));
    html_figures(page, precisions_topic, NULL);
}

static void add_details(Page *page, const Analysis *analysis) {
    fputs("<h2 id=\"details\">Details</h2>\n", page->out);
    for (const Section *section = detail_sections; section->heading; section++)
        add_section(page, 3, section, analysis);
    html_table_under(page, 3, libraries_heading, libraries_table(analysis));
    add_precisions(page, analysis);
}

static void add_warnings(const Page *page, const Warnings *found) {
    fputs(found->count ? "<h2 id=\"warnings\">Warnings</h2>\n" : "", page->out);
    for (size_t i = 0; i < found->count; i++) {
        html_element(page, "<p class=\"warning\">", found->warnings[i].cause, " ");
        html_sentence(page, "", found->warnings[i].remedy, "</p>\n");
    }
}

static void add_claims(Page *page, const Analysis *analysis) {
    Claim claims[CLAIM_COUNT];
    claims_state(analysis, claims);
    size_t untested = 0;
    fputs("<h2 id=\"claims\">Ten claims about GPUs</h2>\n<p class=\"quiet\">The range after a "
          "figure is its 95% interval. “Clearly” means that the whole interval is on that "
          "side.</p>\n",
          page->out);
    for (const Claim *claim = claims; claim < claims + CLAIM_COUNT; claim++) {
        const char *verdict = claim_verdict_names[claim->verdict];
        if (claim->verdict == CLAIM_UNTESTED) {
            untested++;
        } else {
            fprintf(page->out, "<h3 id=\"%s\"><span class=\"verdict %s\">%s</span>", claim->id,
                    verdict, verdict);
            html_element(page, " “", claim->statement, "”</h3>\n");
            html_element(page, "<p>", claim->evidence, "<br>");
            html_element(page, "<span class=\"quiet\">", claim->rule, " ");
            html_element(page, "(<code>", claim->id, "</code>)</span></p>\n");
        }
        html_figures(page, claim->id, NULL);
    }
    if (untested > 0)
        fprintf(page->out,
                "<p>This run did not test %zu of them. <code>breakeven claims</code> says what "
                "each needs.</p>\n",
                untested);
}

static void add_curve(Page *page, const Analysis *analysis, const Curve *curve, const char *terms) {
    const MachineModel *model = &analysis->model;
    const Point *last = curve_last(curve, MODE_HOST);
    LongString verdict = verdict_sentence(curve);
    fprintf(page->out, "<h2 id=\"section%zu\">", section_of(analysis, curve));
    html_element(page, "", curve_label(curve).text, "</h2>\n");
    const char *meaning = workload_meaning(&curve->key, curve->suite);
    html_element(page, "<p class=\"quiet\">", meaning, *meaning ? "; by " : "by ");
    html_element(page, "", curve->unit, "; ");
    html_element(page, "", key_sweep_params(&curve->key).text, "</p>\n");
    if (verdict.text[0])
        html_sentence(page, "<p>", verdict.text, "</p>\n");
    html_figures(page, NULL, curve);
    if (last)
        html_table_explained(
            page, 3, short_string("Each variant at %s", format_size(last->position).text).text,
            terms, variant_table(model, last, false));
    if (curve_last(curve, MODE_RESIDENT))
        html_table_under(page, 3, "How much reuse it takes", reuse_table(model, curve));
}

/* The terms go with the first table of variants, which without a GPU has come already. */
static void add_curves(Page *page, const Analysis *analysis) {
    const char *terms = analysis_has_gpu(analysis) ? variant_terms : NULL;
    FOR_EACH_CURVE (curve, analysis) {
        if (!is_headline(analysis, curve))
            continue;
        add_curve(page, analysis, curve, terms);
        terms = NULL;
    }
}

static void add_estimates(Page *page, const Analysis *analysis) {
    if (prediction_accuracy(analysis, (Scope){0}, MODE_HOST).cases == 0)
        return;
    fputs("<h2 id=\"estimates\">How good are the estimates?</h2>\n<p><code>breakeven "
          "estimate</code> works from this machine's measured limits alone. Here it is held "
          "against the workloads, given only what one knows before a port. A case is clear if one "
          "side wins by more than 1.5×.</p>\n",
          page->out);
    html_figures(page, "estimates", NULL);
    html_table(page, accuracy_table(analysis));
}

static void add_verdicts(Page *page, const Analysis *analysis, const Warnings *found) {
    add_wins(page, analysis);
    add_caveats(page, found);
    add_links(page, analysis, found);
    html_figures(page, map_topic, NULL);
    add_section(page, 2, &headline_section, analysis);
    add_summary(page, analysis);
    explorer_add(page, analysis);
    add_details(page, analysis);
    add_claims(page, analysis);
}

static void add_cpu_speeds(Page *page, const Analysis *analysis, const Warnings *found) {
    add_cpu_alone(page, analysis);
    add_caveats(page, found);
    add_links(page, analysis, found);
    html_table_explained(page, 2, "The best variant, at the largest size", variant_terms,
                         cpu_table(analysis));
    add_precisions(page, analysis);
}

static void add_machine(Page *page, const Analysis *analysis) {
    fputs("<h2 id=\"machine\">Machine</h2>\n", page->out);
    html_figures(page, NULL, NULL);
    if (!analysis_has_gpu(analysis))
        html_figures(page, "efficiency", NULL);
    html_table(page, ceilings_table(analysis));
    html_table(page, metadata_table(&analysis->results));
}

bool page_write(const Analysis *analysis, const Gallery *gallery, const char *path, Error *error) {
    Page page;
    Warnings found = warnings_of(analysis);
    bool has_gpu = analysis_has_gpu(analysis);
    if (!html_open(&page, path, has_gpu ? "When does the GPU win?" : "How fast is this CPU?",
                   gallery, error))
        return false;
    html_element(&page, "<p class=\"quiet\">", machine_sentence(&analysis->results).text, ", ");
    html_element(&page, "",
                 short_string("%.10s", results_metadata(&analysis->results, "date")).text,
                 "</p>\n");
    if (!gallery)
        fputs("<p class=\"warning\">There are no plots, as gnuplot did not run. <code>breakeven "
              "report</code> adds them on any machine that has it.</p>\n",
              page.out);
    if (has_gpu)
        add_verdicts(&page, analysis, &found);
    else
        add_cpu_speeds(&page, analysis, &found);
    add_curves(&page, analysis);
    add_estimates(&page, analysis);
    add_warnings(&page, &found);
    add_machine(&page, analysis);
    fputs(method, page.out);
    html_element(&page, "<p>", disturbance_sentence(analysis).text, "</p>\n");
    return html_close(&page);
}
