#include "page.h"

#include "first_step.h"
#include "report/html.h"
#include "tables.h"

#include <math.h>

enum { LOOPS_DRAWN = 12, LOOPS_LISTED = 100 };

/* A part of the program, on each side. */
typedef struct {
    double cpu_s, gpu_s;
    double moving_s; /* of gpu_s */
} Split;

static void draw_bar(const Page *page, const char *class, double seconds, double scale_s) {
    if (seconds > 0)
        fprintf(page->out, "<span class=\"bar %s\" style=\"width:%.2f%%;min-width:1px\"></span>",
                class, 100 * fmin(1, seconds / scale_s));
}

/* A part that has no time with the GPU gets the CPU's bar alone. */
static void draw_split(const Page *page, const char *name, const char *remark, Split split,
                       double scale_s) {
    html_element(page, "<p><b>", name, "</b> ");
    html_element(page, "", remark, "<br><span class=\"quiet\">");
    if (!isnan(split.cpu_s))
        fprintf(page->out, "CPU %s%s", format_seconds(split.cpu_s).text,
                isnan(split.gpu_s) ? "" : "; ");
    if (!isnan(split.gpu_s))
        fprintf(page->out, "with the GPU %s", format_seconds(split.gpu_s).text);
    fputs("</span></p>\n<div class=\"track\">", page->out);
    draw_bar(page, "cpu", split.cpu_s, scale_s);
    fputs("</div><div class=\"track\">", page->out);
    draw_bar(page, "kernel", split.gpu_s - split.moving_s, scale_s);
    draw_bar(page, "copies", split.moving_s, scale_s);
    fputs("</div>\n", page->out);
}

static void draw_times(const Page *page, const ProgramAnswer *answer) {
    const Findings *findings = answer->findings;
    const Judgement *judgement = &answer->judgement;
    const double *costs = judgement->costs;
    double cpu_s = findings->best_cpu->wall_s, scale_s = fmax(cpu_s, judgement->gpu_s);
    fputs("<h2>Where the time goes</h2>\n<p class=\"quiet\"><span class=\"bar cpu\"></span> on the "
          "CPU alone",
          page->out);
    if (findings->best_gpu)
        fputs(" &emsp;<span class=\"bar kernel\"></span>&nbsp;with the GPU &emsp;<span class=\"bar "
              "copies\"></span>&nbsp;of which moving data",
              page->out);
    fputs("</p>\n<div id=\"race\">\n", page->out);
    draw_split(page, "The whole program", "", (Split){cpu_s, judgement->gpu_s, costs[COST_MOVING]},
               scale_s);
    if (findings->best_gpu)
        draw_split(page, "Starting the GPU", "", (Split){NAN, costs[COST_START], 0}, scale_s);
    size_t count = count_loops_that_ran(findings);
    for (size_t i = 0; i < count; i++) {
        const ProgramLoop *loop = &findings->loops[i];
        Split split = {loop->cpu_s, loop->is_on_gpu ? loop->gpu_s : NAN,
                       loop->is_on_gpu ? loop_moving_s(loop) : 0};
        LongString remark = {""};
        APPEND(remark.text, "%s%s", loop->facts.function,
               loop_reason(findings, loop).text[0] ? ", which stays on the CPU" : "");
        if (i < LOOPS_DRAWN || split.gpu_s > 0.05 * scale_s)
            draw_split(page, loop->facts.place, remark.text, split, scale_s);
    }
    draw_split(page, "Host code", "outside the loops",
               (Split){findings->host_cpu_s, costs[COST_HOST_CODE] + judgement->host_moving_s,
                       judgement->host_moving_s},
               scale_s);
    fputs("</div>\n", page->out);
}

static void list_reasons(const Page *page, const Findings *findings) {
    size_t count = 0;
    for (EACH_LOOP(loop, findings)) {
        LongString sentence = loop_sentence(findings, loop);
        if (!sentence.text[0])
            continue;
        fputs(count++ ? "" : "<h2>Loops that stay on the CPU</h2>\n<ul>\n", page->out);
        html_element(page, "<li>", sentence.text, "</li>\n");
    }
    fputs(count ? "</ul>\n" : "", page->out);
}

static void list_notes(const Page *page, const ProgramAnswer *answer) {
    LongString notes[PROGRAM_NOTES];
    program_notes(answer, notes);
    fputs("<ul>\n", page->out);
    for (size_t i = 0; i < PROGRAM_NOTES; i++)
        if (notes[i].text[0])
            html_element(page, "<li>", notes[i].text, "</li>\n");
    fputs("</ul>\n", page->out);
}

bool program_write_page(const char *path, const ProgramAnswer *answer, Error *error) {
    const Findings *findings = answer->findings;
    Page page;
    if (!html_open(&page, path, findings->name.text, NULL, error))
        return false;
    fputs("<style>td.right{white-space:nowrap}</style>\n", page.out);
    html_element(&page, "<p>", answer_sentence(answer).text, "</p>\n");
    if (first_racing_loop(findings))
        html_sentence(&page, "<p><b>", mistake_sentence(findings).text, "</b></p>\n");
    html_sentence(&page, "<p><b>First:</b> ", first_step_sentence(answer).text, "</p>\n");
    html_table(&page, program_times_table(answer));
    list_notes(&page, answer);
    if (count_loops_that_ran(findings) > 0 && !isnan(findings->host_cpu_s))
        draw_times(&page, answer);
    list_reasons(&page, findings);
    html_table_under(&page, 2, "The loops", program_loops_table(answer, LOOPS_LISTED));
    html_table_under(&page, 2, "Their work", program_work_table(findings, LOOPS_LISTED));
    html_table_under(&page, 2, "Outside the loops",
                     program_functions_table(findings, MAX_HOST_FUNCTIONS));
    return html_close(&page);
}
