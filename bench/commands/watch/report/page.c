#include "page.h"

#include "advice.h"
#include "report/html.h"
#include "tables.h"

#include <math.h>

enum { MAX_ROWS = 60, MAX_PARTS = 6 };

static const char style[] =
    "<style>.times{max-width:50rem}.times p{margin:.6rem 0 .1rem}.times .bar{display:block;"
    "min-width:1px;print-color-adjust:exact}.unseen{background:#bbb}"
    "pre{white-space:pre-wrap;overflow-wrap:anywhere;background:#f3f3f3;padding:.4rem .6rem;"
    "max-width:50rem;box-sizing:border-box}li{break-inside:avoid}td.right{white-space:nowrap}"
    "@media(max-width:40rem){td:first-child{overflow-wrap:anywhere}}</style>\n";

static void draw_bar(const Page *page, const char *name, const char *figures, const char *remark,
                     const char *class, double share) {
    html_element(page, "<p><b>", name, "</b> ");
    html_element(page, "", figures, " ");
    html_element(page, "<span class=\"quiet\">", remark, "</span></p>\n");
    fprintf(page->out, "<span class=\"bar %s\" style=\"width:%.2f%%\"></span>\n", class,
            100 * fmin(1, share));
}

static void draw_forecast(const Page *page, const Gains *gains) {
    double wall_s = gains->recording->program.wall_s, ported_s = wall_s / gains_speedup(gains);
    double scale_s = fmax(wall_s, ported_s);
    fputs("<div class=\"times\">\n", page->out);
    draw_bar(page, "As it ran", format_seconds(wall_s).text, "", "cpu", wall_s / scale_s);
    draw_bar(page, "With the GPU", format_seconds(ported_s).text,
             "a forecast for moving library calls, such as matrix products", "copies",
             ported_s / scale_s);
    fputs("</div>\n", page->out);
}

static void draw_packages(const Page *page, const Gains *gains) {
    PackageRow rows[MAX_PACKAGE_ROWS];
    size_t count = package_rows(gains, MAX_PARTS, rows);
    fputs("<h3>Where the time went</h3>\n<div class=\"times\">\n", page->out);
    for (const PackageRow *row = rows; row < rows + count; row++)
        draw_bar(page, row->name,
                 short_string("%s, %s", format_seconds(row->seconds).text,
                              share_of(gains, row->seconds).text)
                     .text,
                 row->parts.text, row->is_unseen ? "unseen" : "cpu",
                 row->seconds / gains->recording->program.wall_s);
    fputs("</div>\n", page->out);
}

static void list_suggestions(const Page *page, const char *heading, const char *tag,
                             const Suggestion *suggestions, size_t most) {
    if (!suggestions->words.text[0])
        return;
    fprintf(page->out, "<h2>%s</h2>\n<%s>\n", heading, tag);
    for (size_t i = 0; i < most && suggestions[i].words.text[0]; i++) {
        html_sentence(page, "<li>", suggestions[i].words.text, "\n");
        if (suggestions[i].command.text[0])
            html_element(page, "<pre>", suggestions[i].command.text, "</pre>");
        fputs("</li>\n", page->out);
    }
    fprintf(page->out, "</%s>\n", tag);
}

static void add_paragraph(const Page *page, const char *opening, const LongString *sentence) {
    if (sentence->text[0])
        html_sentence(page, opening, sentence->text, "</p>\n");
}

bool write_gains_page(const Gains *gains, const char *path, Error *error) {
    const WatchedProgram *program = &gains->recording->program;
    Advice advice = advice_on(gains, FOR_PAGE);
    Page page;
    if (!html_open(&page, path, "What would this program gain?", NULL, error))
        return false;
    fputs(style, page.out);
    add_paragraph(&page, "<p>", &advice.answer);
    add_paragraph(&page, "<p class=\"warning\">", &advice.warning);
    if (advice.plan.verdict <= VERDICT_CPU)
        draw_forecast(&page, gains);
    draw_packages(&page, gains);
    list_suggestions(&page, "What to do", "ol", advice.steps, MAX_STEPS);
    list_suggestions(&page, "Similar work that has been measured", "ul", advice.similar,
                     MAX_SIMILAR);
    if (advice.plan.verdict != VERDICT_FAILED) {
        html_table_under(&page, 2, "Library calls", calls_table(gains, MAX_ROWS));
        html_table_under(&page, 2, "Your OpenMP regions", regions_table(gains, MAX_ROWS));
    }
    for (size_t i = 0; i < NOTES; i++)
        add_paragraph(&page, "<p>", &advice.notes[i]);
    add_paragraph(&page, "<p class=\"quiet\">", &advice.basis);
    html_element(&page, "<p class=\"quiet\">Recorded on ", program->cpu, ", ");
    html_element(&page, "", short_string("%.10s", program->date).text, ".</p>\n");
    return html_close(&page);
}
