/* The answer to `ask`. Its verdict is for data that starts and ends in ordinary host memory. */
#include "terminal.h"

#include "analysis/cause.h"

#include <math.h>

static const char *const verdict_names[] = {
    [WINNER_NONE] = "no-gpu", [WINNER_CPU] = "cpu", [WINNER_TIE] = "tie", [WINNER_GPU] = "gpu"};

static Table answer_data(const Results *results, const Point *point) {
    Mode mode = ordinary_mode(point);
    const Result *cpu = point->best[MODE_HOST], *gpu = point->best[mode];
    Table table = table_start(
        "workload|params|size|verdict|cause|cpu_s|gpu_s|speedup|speedup_low|speedup_high|mode|"
        "cpu_variant|cpu_threads|gpu_variant|pageable_s|staged_s|pinned_s|overlapped_s|managed_s|"
        "resident_s|start_s");
    table_text(&table, cpu->timing->workload);
    table_text(&table, cpu->timing->params);
    table_number(&table, (double)cpu->timing->size);
    table_text(&table, verdict_names[winner_of(point->speedup[mode], 1)]);
    table_text(&table, cause_of(results, point, mode).name);
    table_number(&table, cpu->time_s.value);
    table_number(&table, gpu ? gpu->time_s.value : NAN);
    table_number(&table, point->speedup[mode].value);
    table_number(&table, point->speedup[mode].low);
    table_number(&table, point->speedup[mode].high);
    table_text(&table, gpu ? mode_names[mode] : "");
    table_text(&table, cpu->timing->variant);
    table_number(&table, (double)cpu->timing->threads);
    table_text(&table, gpu ? gpu->timing->variant : "");
    for (Mode other = MODE_PAGEABLE; other < MODE_COUNT; other++)
        table_number(&table, point->best[other] ? point->best[other]->time_s.value : NAN);
    table_number(&table, start_cost_s(results, point, mode));
    return table;
}

static Sentence gpu_sentence(const Results *results, const Point *point) {
    static const char *const openings[] = {[WINNER_CPU] = "The CPU wins.",
                                           [WINNER_TIE] = "It is a tie.",
                                           [WINNER_GPU] = "The GPU wins."};
    Mode mode = ordinary_mode(point);
    const Timing *timing = point->best[mode]->timing;
    Sentence sentence = {""};
    APPEND(sentence.text,
           "%s From ordinary memory, with %s copies, the GPU takes %s against the CPU's %s: "
           "a speed-up of %s.",
           openings[winner_of(point->speedup[mode], 1)], mode == MODE_STAGED ? "staged" : "plain",
           format_seconds(point->best[mode]->time_s.value).text,
           format_seconds(point->best[MODE_HOST]->time_s.value).text,
           format_speedup(point->speedup[mode]).text);
    APPEND(sentence.text,
           " Timed apart, the upload takes %s, the compute %s and the download %s: %s.",
           format_seconds(timing->upload_s).text, format_seconds(timing->compute_s).text,
           format_seconds(timing->download_s).text, cause_of(results, point, mode).meaning);
    APPEND(sentence.text, " Starting the GPU costs another %s, once.",
           format_seconds(start_cost_s(results, point, mode)).text);
    return sentence;
}

bool print_answer(FILE *out, const Analysis *analysis, Format format, Error *error) {
    const Results *results = &analysis->results;
    const Point *point =
        analysis->curves.curve_count ? curve_last(analysis->curves.curves, MODE_HOST) : NULL;
    if (!point)
        return fail(error, EXIT_FAILED, "no CPU variant gave a valid answer");
    if (format != FORMAT_TABLE) {
        Table data = answer_data(results, point);
        data.single = true;
        return table_finish(&data, out, format, error);
    }
    const Result *cpu = point->best[MODE_HOST];
    Sentence sentence = {""};
    APPEND(sentence.text, "%s, size %zu, %s", cpu->timing->workload, cpu->timing->size,
           cpu->timing->params);
    text_print_wrapped(out, "", sentence.text);
    text_print_wrapped(out, "", machine_sentence(results).text);
    SET_TEXT(sentence.text, "The CPU takes %s. No GPU was measured.",
             format_seconds(cpu->time_s.value).text);
    fputc('\n', out);
    text_print_wrapped(out, "",
                       point->best[ordinary_mode(point)] ? gpu_sentence(results, point).text
                                                         : sentence.text);
    fputc('\n', out);
    Table ladder = ladder_table(results, point);
    return table_finish(&ladder, out, format, error);
}
