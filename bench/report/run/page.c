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
    "<p>At each size, the best valid CPU variant and thread count meets the best valid GPU "
    "variant, in the same precision. Times are the host's wall time to the final wait. Every "
    "timed answer was checked, and a wrong one gets no time.</p>\n<ul>\n"
    "<li><b>Plain copies</b> (the mode <code>pageable</code>): cudaMemcpy up from malloc memory, "
    "compute, copy down.\n"
    "<li><b>Staged</b>: the same memory, moved by several threads through small pinned slots. "
    "<b>Tuned copies</b> are the quicker of these two at each size.\n"
    "<li><b>Pinned</b>: up, compute, down, from pinned memory. <b>Overlapped</b> does so in "
    "slices.\n"
    "<li><b>Managed</b>: unified memory, from the host's last write until it has read the "
    "outputs.\n"
    "<li><b>Kept on the GPU</b> (the mode <code>resident</code>): only the compute and the final "
    "wait count. <b>Queued</b> makes many such calls before one wait.\n</ul>\n"
    "<p>Calls are <b>hot</b> unless it says otherwise: they follow each other at once. A "
    "<b>cold</b> call finds its data in no cache, the CPU's or the GPU's. An <b>occasional</b> one "
    "comes after 20 ms of serial work that has just written the inputs, so the other threads are "
    "asleep.</p>\n"
    "<p>The leaders are measured again in rounds spread over the run. A time and its 95% interval "
    "come from the quiet rounds, those that nothing else slowed. A break-even is a best guess "
    "with a bracket: the CPU clearly wins at its "
    "lower end and the GPU at its upper end. <i>Always</i> and <i>never</i> speak of the measured "
    "sizes only. Over <i>a tie</i> the sides are level. Over an <i>unclear</i> range neither "
    "clearly wins, up to one end of the sweep. Start-up "
    "is counted apart, and only where it says so.</p>\n";

static void add_summary(const Page *page, const Analysis *analysis) {
    LongString sentences[MAX_SUMMARY_SENTENCES];
    fputs("<p class=\"quiet\">", page->out);
    for (size_t i = 0; i < HEADLINE_COUNT; i++) {
        html_element(page, "<b>", modes[headline_modes[i]].label, "</b>: ");
        html_element(page, "", headline_meanings[i], ".<br>\n");
    }
    fputs("</p>\n<ul>\n", page->out);
    for (size_t i = 0, count = summary_of(analysis, sentences); i < count; i++)
        html_element(page, "<li>", sentences[i].text, "\n");
    fputs("<li>For your own work, there are <code>breakeven ask</code> (a kind of work at your "
          "size), <code>try</code> (your loop) and <code>watch</code> (your program).\n</ul>\n",
          page->out);
    LongString disturbance = disturbance_sentence(analysis);
    if (disturbance.text[0])
        html_element(page, "<p class=\"quiet\">", disturbance.text, "</p>\n");
}

static void add_verdicts(Page *page, const Analysis *analysis) {
    fputs("<section id=\"verdicts\">\n", page->out);
    if (analysis_has_gpu(analysis)) {
        html_figures(page, map_topic, NULL);
        html_element(page, "<h2>", headline_section.heading, "</h2>\n");
        html_table(page, headline_section.build(analysis));
        add_summary(page, analysis);
    } else if (*results_metadata(&analysis->results, "gpu")) {
        fputs("<p>No work has a time on both sides. <code>breakeven check</code> says why.</p>\n",
              page->out);
        html_table(page, cpu_table(analysis));
    } else {
        html_element(page,
                     "<p>No GPU was measured: ", results_metadata(&analysis->results, "no_gpu"),
                     ". This is the CPU alone.</p>\n");
        html_table(page, cpu_table(analysis));
    }
    fputs("</section>\n", page->out);
}

static void add_details(Page *page, const Analysis *analysis) {
    fputs("<h2 id=\"details\">Details</h2>\n<nav>", page->out);
    FOR_EACH_CURVE (curve, analysis) {
        if (!is_headline(analysis, curve))
            continue;
        fprintf(page->out, "<a href=\"#curve%td\">", curve - analysis->curves.curves);
        html_element(page, "", curve_label(curve).text, "</a>\n");
    }
    fputs("</nav>\n", page->out);
    for (const Section *section = detail_sections; section->heading && analysis_has_gpu(analysis);
         section++)
        html_table_under(page, 3, section->heading, section->build(analysis));
    html_table_under(page, 3, libraries_heading, libraries_table(analysis));
    html_table_under(page, 3, precisions_heading, precisions_table(analysis));
    html_figures(page, precisions_topic, NULL);
}

static void add_warnings(const Page *page, const Analysis *analysis) {
    Warning warnings[MAX_WARNINGS];
    size_t count = warnings_find(analysis, warnings);
    for (size_t i = 0; i < count; i++) {
        html_element(page, "<p class=\"warning\"><b>Warning.</b> ", warnings[i].cause, " ");
        html_sentence(page, "", warnings[i].remedy, "</p>\n");
    }
    if (!page->gallery)
        fputs("<p class=\"warning\">There are no plots, as gnuplot did not run. <code>breakeven "
              "report</code> adds them on any machine that has it.</p>\n",
              page->out);
}

static void add_claims(Page *page, const Analysis *analysis) {
    Claim claims[CLAIM_COUNT];
    claims_state(analysis, claims);
    fputs("<h2 id=\"claims\">Ten claims about GPUs</h2>\n<p class=\"quiet\">Brackets after a "
          "figure hold its 95% interval. “Clearly” means that the whole interval is on that "
          "side.</p>\n",
          page->out);
    for (const Claim *claim = claims; claim < claims + CLAIM_COUNT; claim++) {
        const char *verdict = claim_verdict_names[claim->verdict];
        fprintf(page->out, "<h3 id=\"%s\"><span class=\"verdict %s\">%s</span>", claim->id, verdict,
                verdict);
        html_element(page, " “", claim->statement, "”</h3>\n");
        html_element(page, "<p>", claim->evidence, "<br>");
        html_element(page, "<span class=\"quiet\">", claim->rule, "</span></p>\n");
        html_figures(page, claim->id, NULL);
    }
}

static void add_curve(Page *page, const Analysis *analysis, const Curve *curve) {
    const MachineModel *model = &analysis->model;
    const Point *last = curve_last(curve, MODE_HOST);
    fprintf(page->out, "<h2 id=\"curve%td\">", curve - analysis->curves.curves);
    html_element(page, "", curve_label(curve).text, "</h2>\n");
    html_element(page, "<p>", verdict_sentence(curve).text, "");
    html_element(page, "<br><span class=\"quiet\">", key_sweep_params(&curve->key).text,
                 "</span></p>\n");
    html_figures(page, NULL, curve);
    if (last) {
        html_element(page, "<h3>The ladder at ", format_size(last->position).text, "</h3>\n");
        html_table(page, variant_table(model, last, false));
    }
    if (curve_last(curve, MODE_RESIDENT)) {
        fputs("<h3>How much reuse it takes</h3>\n", page->out);
        html_table(page, reuse_table(model, curve));
    }
}

static void add_estimates(Page *page, const Analysis *analysis) {
    if (prediction_accuracy(analysis, (Scope){0}, MODE_HOST).cases == 0)
        return;
    fputs("<h2 id=\"estimates\">How good are the estimates?</h2>\n<p><code>breakeven "
          "estimate</code> works from this machine's ceilings and probes alone. Here it is held "
          "against the workloads, given only what one knows before a port.</p>\n",
          page->out);
    html_figures(page, "estimates", NULL);
    html_table(page, accuracy_table(analysis));
}

bool page_write(const Analysis *analysis, const Gallery *gallery, const char *path, Error *error) {
    Page page;
    if (!html_open(&page, path, "When does the GPU win?", gallery, error))
        return false;
    html_element(&page, "<p>", machine_sentence(&analysis->results).text, ", ");
    html_element(&page, "",
                 short_string("%.10s", results_metadata(&analysis->results, "date")).text,
                 "</p>\n");
    fputs("<nav><a href=\"#details\">Details</a> <a href=\"#claims\">Claims</a> "
          "<a href=\"#machine\">Machine</a> <a href=\"#method\">Method</a></nav>\n",
          page.out);
    add_verdicts(&page, analysis);
    add_warnings(&page, analysis);
    explorer_add(&page, analysis);
    add_details(&page, analysis);
    add_claims(&page, analysis);
    FOR_EACH_CURVE (curve, analysis)
        if (is_headline(analysis, curve))
            add_curve(&page, analysis, curve);
    add_estimates(&page, analysis);
    fputs("<h2 id=\"machine\">Machine</h2>\n", page.out);
    html_figures(&page, NULL, NULL);
    html_table(&page, ceilings_table(analysis));
    html_table(&page, metadata_table(&analysis->results));
    fputs(method, page.out);
    return html_close(&page);
}
