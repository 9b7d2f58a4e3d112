#include "page.h"

#include "first_step.h"
#include "report/escape.h"
#include "report/html.h"
#include "tables.h"

#include <math.h>

enum { LOOPS_DRAWN = 12, LOOPS_LISTED = 100 };

/* A part of the program, in the run on the CPU alone and in that with the GPU. */
typedef struct {
    double cpu_s, gpu_s;
    double start_s, moving_s; /* of gpu_s */
} Split;

static void split_add(Split *sum, Split split) {
    sum->cpu_s += isnan(split.cpu_s) ? 0 : split.cpu_s;
    sum->gpu_s += split.gpu_s;
    sum->moving_s += split.moving_s;
}

/* A part that has no time with the GPU gets the CPU's bar alone. */
static void draw_split(const Page *page, const char *name, const char *remark, Split split,
                       double scale_s) {
    html_element(page, "<div><p><b>", name, "</b> ");
    html_element(page, "", remark, "<br><span class=\"quiet\">");
    if (!isnan(split.cpu_s))
        fprintf(page->out, "CPU alone %s%s", format_seconds(split.cpu_s).text,
                isnan(split.gpu_s) ? "" : "; ");
    if (!isnan(split.gpu_s))
        fprintf(page->out, "with the GPU %s", format_seconds(split.gpu_s).text);
    if (split.moving_s > 0)
        fprintf(page->out, ", of which %s moves data", format_seconds(split.moving_s).text);
    fputs("</span></p>\n<div class=\"track\">", page->out);
    html_print_bar(page->out, "cpu", split.cpu_s / scale_s);
    fputs("</div><div class=\"track\">", page->out);
    html_print_bar(page->out, "start", split.start_s / scale_s);
    html_print_bar(page->out, "kernel", (split.gpu_s - split.start_s - split.moving_s) / scale_s);
    html_print_bar(page->out, "copies", split.moving_s / scale_s);
    fputs("</div></div>\n", page->out);
}

/* The longer of the two runs, to whose scale all bars are drawn. */
static double scale_of(const ProgramAnswer *answer) {
    return fmax(answer->findings->best_cpu->wall_s, answer->judgement.gpu_s);
}

static void draw_key(const Page *page, const char *class, const char *meaning) {
    fprintf(page->out, "<span class=\"whole\"><span class=\"bar %s\"></span> %s&emsp;</span>\n",
            class, meaning);
}

static void draw_whole(const Page *page, const ProgramAnswer *answer) {
    const Judgement *judgement = &answer->judgement;
    Split whole = {answer->findings->best_cpu->wall_s, judgement->gpu_s,
                   judgement->costs[COST_START], judgement->costs[COST_MOVING]};
    fputs("<div class=\"race\">\n", page->out);
    draw_split(page, "The whole program", "", whole, scale_of(answer));
    fputs("<p class=\"quiet\">", page->out);
    draw_key(page, "cpu", "the CPU alone");
    if (answer->findings->best_gpu) {
        draw_key(page, "start", "starting the GPU");
        draw_key(page, "kernel", "computing");
        draw_key(page, "copies", "moving data");
    }
    fputs("</p>\n</div>\n", page->out);
}

/* The run with the GPU times the loops that stay on the CPU only as a whole, so they share a bar.
 */
static void draw_loops(const Page *page, const ProgramAnswer *answer) {
    const Findings *findings = answer->findings;
    double scale_s = scale_of(answer);
    Split undrawn[2] = {{.gpu_s = NAN}, {.gpu_s = 0}},
          on_cpu = {0}; /* by whether they are on the GPU */
    size_t undrawn_counts[2] = {0, 0}, on_cpu_count = 0;
    for (size_t i = 0, count = count_loops_that_ran(findings); i < count; i++) {
        const ProgramLoop *loop = &findings->loops[i];
        Split split = {loop->cpu_s, loop->is_on_gpu ? loop->gpu_s : NAN, 0,
                       loop->is_on_gpu ? loop_moving_s(loop) : 0};
        LongString remark = {""};
        APPEND(remark.text, "in %s%s", loop->facts.function,
               loop_reason(findings, loop).text[0] ? "; it stays on the CPU" : "");
        if (i < LOOPS_DRAWN || split.gpu_s > 0.05 * scale_s) {
            draw_split(page, loop->facts.place, remark.text, split, scale_s);
        } else {
            split_add(&undrawn[loop->is_on_gpu], split);
            undrawn_counts[loop->is_on_gpu]++;
        }
        if (!loop->is_on_gpu) {
            split_add(&on_cpu, split);
            on_cpu_count++;
        }
    }
    for (size_t is_on_gpu = 0; is_on_gpu < 2; is_on_gpu++)
        if (undrawn_counts[is_on_gpu] > 0)
            draw_split(page, short_string("%zu more", undrawn_counts[is_on_gpu]).text,
                       is_on_gpu ? "on the GPU" : "on the CPU", undrawn[is_on_gpu], scale_s);
    on_cpu.gpu_s = answer->judgement.costs[COST_LOOPS_ON_CPU];
    if (findings->best_gpu && on_cpu_count > 0)
        draw_split(page, "All loops that stay on the CPU", "together", on_cpu, scale_s);
}

static void draw_parts(const Page *page, const ProgramAnswer *answer) {
    const Findings *findings = answer->findings;
    const Judgement *judgement = &answer->judgement;
    const double *costs = judgement->costs;
    fputs("<h2>Where the time goes</h2>\n<div class=\"race\">\n", page->out);
    if (findings->best_gpu)
        draw_split(page, "Starting the GPU", "",
                   (Split){NAN, costs[COST_START], costs[COST_START], 0}, scale_of(answer));
    draw_loops(page, answer);
    draw_split(page, "Host code", "is all that lies outside the parallel loops",
               (Split){findings->host_cpu_s, costs[COST_HOST_CODE] + judgement->host_moving_s, 0,
                       judgement->host_moving_s},
               scale_of(answer));
    fputs("</div>\n", page->out);
}

static void list_reasons(const Page *page, const Findings *findings) {
    size_t count = 0;
    for (EACH_LOOP(loop, findings)) {
        LongString sentence = loop_sentence(findings, loop);
        if (!sentence.text[0])
            continue;
        if (count++ == 0)
            fprintf(page->out, "<h2>Loops that %sstay on the CPU</h2>\n<ul>\n",
                    first_racing_loop(findings) ? "race or " : "");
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
    html_element(&page, "<p>", answer_sentence(answer).text, "</p>\n");
    if (first_racing_loop(findings))
        html_sentence(&page, "<p><b>", mistake_sentence(findings).text, "</b></p>\n");
    draw_whole(&page, answer);
    html_sentence(&page, "<p><b>First:</b> ", first_step_sentence(answer).text, "</p>\n");
    if (count_loops_that_ran(findings) > 0 && !isnan(findings->host_cpu_s))
        draw_parts(&page, answer);
    list_reasons(&page, findings);
    html_table_under(&page, 2, "What was run", program_times_table(answer));
    list_notes(&page, answer);
    html_table_explained(&page, 2, "The loops",
                         "Runs are how often the program entered a loop, and the times are for all "
                         "of them. The share is of the time on the CPU alone.",
                         program_loops_table(answer, LOOPS_LISTED));
    html_table_explained(&page, 2, "Their work",
                         "Parallel are the indices whose iterations may run at once. Flops are "
                         "floating-point operations, and bytes what the loop reads and writes.",
                         program_work_table(findings, LOOPS_LISTED));
    html_table_under(&page, 2, "Outside the loops",
                     program_functions_table(findings, MAX_HOST_FUNCTIONS));
    return html_close(&page);
}
