#include "page.h"

#include "analysis/claims.h"
#include "analysis/warnings.h"
#include "verdicts.h"

#include <stdlib.h>

static const char style[] =
    "body{font:16px/1.5 system-ui,sans-serif;color:#1a1a1a;background:#fff;max-width:72rem;"
    "margin:0 auto;padding:1rem;overflow-wrap:break-word}\n"
    "p,li{max-width:50rem}li{margin:.4rem 0}h1{margin-bottom:0}h3{margin:1.6rem 0 .3rem}\n"
    "h2{margin-top:2.5rem;border-bottom:1px solid #ccc}nav a{margin-right:1em}a{color:#0072B2}\n"
    ".quiet,figcaption{color:#555;font-size:.9rem}.scroll{overflow-x:auto;margin:.8rem 0}\n"
    "table{border-collapse:collapse;font-size:.92rem;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.2rem .7rem;border-bottom:1px solid #ddd;text-align:left;vertical-align:top}\n"
    "td.right{white-space:nowrap}.right{text-align:right}@media(min-width:40rem){td:first-child{"
    "white-space:nowrap}}\n"
    ".figures{display:grid;gap:1.2rem;grid-template-columns:repeat(auto-fill,minmax(min(100%,30rem)"
    ",1fr))}\n"
    "figure{margin:0;break-inside:avoid}img{width:100%;height:auto}\n"
    ".verdict{border-radius:.3rem;padding:.05rem .5rem;margin-right:.4rem;font-size:.9rem;"
    "background:#ddd;print-color-adjust:exact}\n"
    ".holds{background:#56B4E9}.partly{background:#F0E442}.fails{background:#E69F00}\n"
    ".warning{border-left:.3rem solid #E69F00;padding-left:.7rem}\n"
    "@media "
    "print{body{font-size:10pt}nav{display:none}h2,h3{break-after:avoid}tr{break-inside:avoid}"
    ".scroll{overflow:visible}.figures{grid-template-columns:1fr 1fr}}\n";

static const char method[] =
    "<h2 id=\"method\">Method</h2>\n"
    "<p>At each size, the best valid CPU variant and thread count meets the best valid GPU "
    "variant, "
    "in the same precision. Times are the host's wall time to the final wait. Every timed answer "
    "was "
    "checked, and a wrong one gets no time.</p>\n<ul>\n"
    "<li><b>Ordinary memory</b> (pageable): plain cudaMemcpy up from malloc memory, compute, copy "
    "down.\n"
    "<li><b>Staged</b>: the same memory, moved by several threads through small pinned slots.\n"
    "<li><b>Pinned</b>: up, compute, down, from pinned memory. <b>Overlapped</b> does so in "
    "slices.\n"
    "<li><b>Managed</b>: unified memory, from the host's last write until it has read the "
    "outputs.\n"
    "<li><b>Resident</b>: the data lives on the GPU, so only the compute and the final wait "
    "count.\n</ul>\n"
    "<p>The leaders are measured again in rounds spread over the run, and each 95% interval comes "
    "from the scatter of those rounds. A break-even is a bracket: the CPU clearly wins at its "
    "lower "
    "end and the GPU at its upper end. <i>Always</i> and <i>never</i> speak of the measured sizes "
    "only. Start-up is counted apart, and only where it says so.</p>\n";

typedef struct {
    FILE *out;
    const Analysis *analysis;
    const Gallery *gallery;
    Error *error;
    bool failed;
} Page;

static void element(const Page *page, const char *opening, const char *text, const char *closing) {
    fputs(opening, page->out);
    html_print_text(page->out, text);
    fputs(closing, page->out);
}

static void add_table(Page *page, Table table) {
    page->failed |= !table_finish(&table, table.count > table.columns ? page->out : NULL,
                                  FORMAT_HTML, page->error);
}

static void print_base64(FILE *out, const unsigned char *bytes, size_t count) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < count; i += 3) {
        unsigned group = 0;
        for (size_t j = i; j < i + 3; j++)
            group = group << 8 | (j < count ? bytes[j] : 0);
        for (size_t j = 0; j < 4; j++)
            fputc(i + j <= count ? digits[group >> (18 - 6 * j) & 63] : '=', out);
    }
}

/* As an image, an SVG can neither run scripts nor clash with another's ids. */
static void add_figure(Page *page, const Figure *figure) {
    Path path = path_join(page->gallery->folder.text, short_text("%s.svg", figure->name.text).text);
    char *content = NULL;
    size_t bytes = 0;
    if (!file_read(path.text, 64 << 20, &content, &bytes, page->error)) {
        page->failed = true;
        return;
    }
    element(page, "<figure><img alt=\"", figure->name.text, "\" src=\"data:image/svg+xml;base64,");
    print_base64(page->out, (const unsigned char *)content, bytes);
    element(page, "\"><figcaption>", figure->caption, "</figcaption></figure>\n");
    free(content);
}

/* A claim's figures; or else a curve's; or with neither, the machine's. */
static void add_figures(Page *page, const char *claim, const Curve *curve) {
    fputs("<div class=\"figures\">\n", page->out);
    for (size_t i = 0; page->gallery && i < page->gallery->count; i++) {
        const Figure *figure = &page->gallery->figures[i];
        if (claim ? figure->claim && same(figure->claim, claim)
                  : figure->subject == curve && (curve || !figure->claim))
            add_figure(page, figure);
    }
    fputs("</div>\n", page->out);
}

static void add_verdicts(Page *page) {
    const Analysis *analysis = page->analysis;
    fputs("<h2 id=\"verdicts\">Verdicts</h2>\n", page->out);
    if (!analysis_has_gpu(analysis)) {
        element(page, "<p>No GPU was measured: ", results_fact(&analysis->results, "no_gpu"),
                ". This is the CPU alone.</p>\n");
        add_table(page, cpu_table(analysis));
        return;
    }
    fputs("<ul>\n", page->out);
    FOR_EACH_CURVE (curve, analysis) {
        if (!is_headline(analysis, curve))
            continue;
        fprintf(page->out, "<li><a href=\"#curve%td\">", curve - analysis->curves.curves);
        element(page, "<b>", curve_name(analysis, curve).text, "</b></a>");
        element(page, " (", curve->unit, "). ");
        element(page, "", verdict_sentence(curve).text, "\n");
    }
    fputs("</ul>\n<h3>The GPU wins from a size between</h3>\n", page->out);
    add_table(page, breakeven_table(analysis));
    fputs("<h3>Its speed-up at the largest size, with the 95% interval</h3>\n", page->out);
    add_table(page, speedup_table(analysis));
}

static void add_warnings(const Page *page) {
    Warning warnings[MOST_WARNINGS];
    size_t count = warnings_find(page->analysis, warnings);
    for (size_t i = 0; i < count; i++) {
        element(page, "<p class=\"warning\"><b>Warning.</b> ", warnings[i].cause, " ");
        element(page, "", warnings[i].remedy, "</p>\n");
    }
    if (!page->gallery)
        fputs("<p class=\"warning\">There are no plots, as gnuplot did not run. <code>breakeven "
              "report</code> adds them on any machine that has it.</p>\n",
              page->out);
}

static void add_claims(Page *page) {
    Claim claims[CLAIM_COUNT];
    claims_judge(page->analysis, claims);
    fputs("<h2 id=\"claims\">Ten claims about GPUs</h2>\n<p class=\"quiet\">Brackets after a "
          "figure hold "
          "its 95% interval. “Clearly” means that the whole interval is on that side.</p>\n",
          page->out);
    for (const Claim *claim = claims; claim < claims + CLAIM_COUNT; claim++) {
        const char *verdict = claim_verdict_names[claim->verdict];
        fprintf(page->out, "<h3 id=\"%s\"><span class=\"verdict %s\">%s</span>", claim->id, verdict,
                verdict);
        element(page, " “", claim->statement, "”</h3>\n");
        element(page, "<p>", claim->evidence, "<br>");
        element(page, "<span class=\"quiet\">", claim->rule, "</span></p>\n");
        add_figures(page, claim->id, NULL);
    }
}

static void add_curve(Page *page, const Curve *curve) {
    const Results *results = &page->analysis->results;
    const Point *last = curve_last(curve, MODE_HOST);
    fprintf(page->out, "<h2 id=\"curve%td\">", curve - page->analysis->curves.curves);
    element(page, "", curve_name(page->analysis, curve).text, "</h2>\n");
    element(page, "<p>", verdict_sentence(curve).text, "");
    element(page, "<br><span class=\"quiet\">", curve->params, "</span></p>\n");
    add_figures(page, NULL, curve);
    if (last) {
        element(page, "<h3>The ladder at ", format_size(last->position).text, "</h3>\n");
        add_table(page, ladder_table(results, last));
    }
    if (curve_last(curve, MODE_RESIDENT)) {
        fputs("<h3>How much reuse it takes</h3>\n", page->out);
        add_table(page, reuse_table(results, curve));
    }
}

bool page_write(const Analysis *analysis, const Gallery *gallery, const char *path, Error *error) {
    Page page = {NULL, analysis, gallery, error, false};
    if (!file_create(path, &page.out, error))
        return false;
    fprintf(page.out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
            "<title>breakeven: when does the GPU win?</title>\n<style>\n%s</style>\n"
            "<h1>When does the GPU win?</h1>\n",
            style);
    element(&page, "<p>", machine_sentence(&analysis->results).text, ", ");
    element(&page, "", short_text("%.10s", results_fact(&analysis->results, "date")).text,
            "</p>\n");
    fputs("<nav><a href=\"#verdicts\">Verdicts</a> <a href=\"#claims\">Claims</a> "
          "<a href=\"#machine\">Machine</a> <a href=\"#method\">Method</a></nav>\n",
          page.out);
    add_verdicts(&page);
    add_warnings(&page);
    add_claims(&page);
    FOR_EACH_CURVE (curve, analysis)
        if (is_headline(analysis, curve))
            add_curve(&page, curve);
    fputs("<h2 id=\"machine\">Machine</h2>\n", page.out);
    add_figures(&page, NULL, NULL);
    add_table(&page, ceilings_table(&analysis->results));
    add_table(&page, facts_table(&analysis->results));
    fprintf(page.out, "%s</html>\n", method);
    return file_close(page.out, path, error) && !page.failed;
}
