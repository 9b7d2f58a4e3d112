#include "report.h"

#include "find_out.h"
#include "report/answer/estimate_words.h"
#include "report/wording.h"
#include "support/macros.h"
#include "what_if.h"

#include <math.h>

static const double slow_cpu_rate = 1e9; /* flops or bytes a second, of plain serial code */
static const double beyond_any_cpu = 10; /* times the ceilings of the one that was measured */

/* Where the inputs or the machine's results make the estimate doubtful. */
static LongString cautions_of(const Prediction *prediction) {
    const Loop *loop = &prediction->input.loop;
    const MachineModel *model = &prediction->machine->model;
    double bytes = fmax(0, loop->bytes_in) + fmax(0, loop->bytes_out),
           memory_bytes = model->gpu_memory_bytes;
    LongString text = {""};
    if (bytes > memory_bytes)
        APPEND(text.text,
               "The data does not fit this GPU's %s, so it cannot be kept there, and must pass "
               "through in pieces, once for each pass. ",
               format_bytes(memory_bytes).text);
    if (loop->cpu_s > 30 * (loop->flops + bytes) / slow_cpu_rate)
        APPEND(text.text,
               "These flops and bytes are far too few to take the CPU that long. If the time goes "
               "into other work, leave --flops out; if into waiting, a GPU will not help. ");
    if (loop->cpu_s * beyond_any_cpu <
        fmax(loop->flops / peak_flops(model, BE_CPU, loop->dtype ? loop->dtype : BE_F32),
             bytes / ceiling_of(model, BE_CPU, "read", 0, bytes / 4)))
        APPEND(text.text, "This machine's CPU could not get through these flops and bytes in "
                          "anything like that time, so check their units. ");
    if (isnan(round_trip_s(model, MODE_STAGED, 1)))
        APPEND(
            text.text,
            "These results lack the transfer probe, so staged copies are judged from pinned ones, "
            "and overlapped and managed ones are left out; a whole `breakeven run` has it. ");
    return text;
}

static ShortString format_range(Interval seconds) {
    return short_string("%s (%s to %s)", format_seconds(seconds.value).text,
                        format_seconds(seconds.low).text, format_seconds(seconds.high).text);
}

static void add_mode_words(Table *table, const Prediction *prediction, Mode mode) {
    Interval gpu_s = prediction->gpu_s[mode];
    Interval speedup = speedup_of(prediction->input.loop.cpu_s, gpu_s);
    if (isnan(gpu_s.low))
        return;
    table_text(table, modes[mode].label);
    table_text(table, format_range(gpu_s).text);
    table_text(table, format_speedup(speedup).text);
    table_text(table, format_gain(program_gain(&prediction->input, speedup.value)).text);
}

static Table modes_table(const Prediction *prediction) {
    Table table = table_start("copies|>a call, estimated|>speed-up|>whole program");
    FOR_EACH_HEADLINE (mode)
        add_mode_words(&table, prediction, mode);
    FOR_EACH_MODE (mode, ON_GPU)
        if (!mode_has(mode, IN_HEADLINE))
            add_mode_words(&table, prediction, mode);
    return table;
}

static Table modes_data(const Prediction *prediction) {
    Table table = table_start("mode|gpu_s|gpu_low_s|gpu_high_s|speedup|program_speedup");
    FOR_EACH_MODE (mode, ON_GPU) {
        Interval gpu_s = prediction->gpu_s[mode];
        double speedup = speedup_of(prediction->input.loop.cpu_s, gpu_s).value,
               numbers[] = {gpu_s.value, gpu_s.low, gpu_s.high, speedup,
                            program_gain(&prediction->input, speedup)};
        if (isnan(gpu_s.low))
            continue;
        table_text(&table, modes[mode].name);
        table_numbers(&table, numbers, COUNT_OF(numbers));
    }
    return table;
}

/* The middle of a range that reaches both ways would read as a verdict. */
static double likely_s(const Prediction *prediction) {
    return prediction->winner == WINNER_NONE ? NAN : prediction->gpu_s[prediction->mode].value;
}

/* NaN unless the time was that of fewer threads, and more could help. */
static double with_all_cores_s(const Prediction *prediction) {
    const Loop *loop = &prediction->input.loop;
    double seconds = all_cores_s(&prediction->machine->model, *loop);
    return loop->cpu_threads < prediction->machine->model.threads && seconds < loop->cpu_s / 1.1
               ? seconds
               : NAN;
}

static LongString all_cores_sentence(const Prediction *prediction) {
    double cpu_s = with_all_cores_s(prediction);
    LongString text = {""};
    if (isnan(cpu_s))
        return text;
    APPEND(text.text,
           "Use the other cores first: on all %.0f threads the CPU could take as little as %s.",
           prediction->machine->model.threads, format_seconds(cpu_s).text);
    if (loop_has_bytes(prediction->input.loop))
        APPEND(
            text.text, " Against that, the GPU's speed-up is %s.",
            format_estimated_speedup(speedup_of(cpu_s, prediction->gpu_s[prediction->mode])).text);
    return text;
}

static void put_warm_time(Table *table, const Prediction *prediction, Mode mode) {
    table_put_number(table, short_string("%s_s", slot_name(mode)).text,
                     prediction->modelled.call_s[mode].value);
}

static Table data_of(const Prediction *prediction, const char *assumed) {
    const PredictionInput *input = &prediction->input;
    Interval speedup = prediction->speedup;
    double gpu_s = likely_s(prediction);
    Table table = {.single = true};
    table_put_text(&table, "basis", "estimate");
    table_put_text(&table, "machine", prediction->machine->results.folder.text);
    table_put_text(&table, "gpu", results_metadata(&prediction->machine->results, "gpu"));
    table_put_text(&table, "verdict", estimate_verdict_name(prediction));
    table_put_text(&table, "cause", causes[prediction->cause].name);
    table_put_text(&table, "mode", modes[prediction->mode].name);
    table_put_number(&table, "calls", input->calls);
    table_put_number(&table, "cpu_s", input->loop.cpu_s);
    table_put_number(&table, "gpu_s", gpu_s);
    table_put_number(&table, "speedup", input->loop.cpu_s / gpu_s);
    table_put_number(&table, "speedup_low", speedup.low);
    table_put_number(&table, "speedup_high", speedup.high);
    table_put_number(&table, "program_speedup", program_gain(input, input->loop.cpu_s / gpu_s));
    table_put_number(&table, "start_s", prediction->start_s);
    FOR_EACH_MODE (mode, ON_GPU)
        put_warm_time(&table, prediction, mode);
    table_put_text(&table, "assumed", assumed);
    table_put_text(&table, "caution", cautions_of(prediction).text);
    table_put_text(&table, "condition", find_out_sentence(prediction).text);
    table_put_number(&table, "all_cores_cpu_s", with_all_cores_s(prediction));
    table_put_number(&table, "all_cores_speedup", with_all_cores_s(prediction) / gpu_s);
    put_warm_time(&table, prediction, MODE_TUNED);
    table_put_number(&table, "program_speedup_high", prediction->program_speedup.high);
    table_put_text(&table, "find_out", find_out_names[prediction->find_out]);
    return table;
}

/* A row for each machine, with the columns of data_of. */
static Table machines_data(const Prediction *predictions, size_t count, const char *assumed,
                           Error *error) {
    Table all = data_of(predictions, assumed);
    all.single = false;
    for (size_t i = 1; i < count; i++) {
        Table one = data_of(&predictions[i], assumed);
        for (const Cell *cell = one.cells + one.columns;
             !one.out_of_memory && cell < one.cells + one.count; cell++) {
            if (cell->text)
                table_text(&all, cell->text);
            else
                table_number(&all, cell->number);
        }
        all.out_of_memory |= !table_finish(&one, NULL, FORMAT_JSON, error);
    }
    return all;
}

static Table machines_table(const Prediction *predictions, size_t count) {
    Table table = table_start("machine|GPU|winner|>a call, estimated|>speed-up");
    for (const Prediction *prediction = predictions; prediction < predictions + count;
         prediction++) {
        table_text(&table, prediction->machine->results.folder.text);
        table_text(&table, results_metadata(&prediction->machine->results, "gpu"));
        table_text(&table, estimate_verdict_name(prediction));
        table_text(&table, seconds_or_dash(likely_s(prediction)).text);
        table_text(&table, format_estimated_speedup(prediction->speedup).text);
    }
    return table;
}

static void print_unless_empty(FILE *out, const char *lead, LongString sentence) {
    if (sentence.text[0])
        text_print_wrapped(out, lead, sentence.text);
}

static bool print_details(FILE *out, const Prediction *prediction, Error *error) {
    bool has_range = !isnan(prediction->speedup.low) && prediction->winner != WINNER_NONE;
    Table times = modes_table(prediction), changes = what_if_table(prediction);
    fputs(has_range ? "\n" : "", out);
    bool printed = table_finish(&times, has_range ? out : NULL, FORMAT_TABLE, error);
    if (table_has_rows(&changes))
        fprintf(out, "\nWhat would %s it:\n", prediction->winner == WINNER_CPU ? "flip" : "change");
    for (size_t i = changes.columns; i + 1 < changes.count && !changes.out_of_memory; i += 2)
        print_under_topic(out, changes.cells[i].text, changes.cells[i + 1].text);
    return table_finish(&changes, NULL, FORMAT_TABLE, error) && printed;
}

static bool print_words(FILE *out, const Prediction *prediction, const char *assumed,
                        Error *error) {
    LongString text = {""};
    APPEND(text.text, "This is an estimate, and not a measurement, for %s.",
           estimate_source(prediction->machine).text);
    text_print_wrapped(out, "", text.text);
    fputc('\n', out);
    text_print_wrapped(out, "", estimate_verdict(prediction).text);
    print_unless_empty(out, "", estimate_for_program(prediction));
    print_unless_empty(out, "", find_out_sentence(prediction));
    print_unless_empty(out, "", all_cores_sentence(prediction));
    print_unless_empty(out, "Caution: ", cautions_of(prediction));
    bool printed = print_details(out, prediction, error);
    if (*assumed) {
        fputc('\n', out);
        text_print_wrapped(out, "Assumed: ", assumed);
    }
    return printed;
}

/* By the middle of the range, or without one by the most that could be gained. */
static bool is_quicker(const Prediction *a, const Prediction *b) {
    return isnan(a->speedup.value) ? a->speedup.high > b->speedup.high
                                   : a->speedup.value > b->speedup.value;
}

bool print_estimates(FILE *out, const Prediction *predictions, size_t count, const char *assumed,
                     Format format, Error *error) {
    const Prediction *best = predictions;
    for (const Prediction *other = predictions; other < predictions + count; other++)
        if (is_quicker(other, best))
            best = other;
    if (format == FORMAT_JSON) {
        Table data = data_of(best, assumed);
        NamedTable lists[] = {{"modes", modes_data(best)},
                              {"would_flip", what_if_table(best)},
                              {"machines", machines_data(predictions, count, assumed, error)}};
        return table_finish_with_lists(&data, lists, COUNT_OF(lists), out, format, error);
    }
    if (format == FORMAT_TABLE && count == 1)
        return print_words(out, best, assumed, error);
    Table table = format == FORMAT_CSV ? machines_data(predictions, count, assumed, error)
                                       : machines_table(predictions, count);
    bool printed = table_finish(&table, out, format, error);
    if (!printed || format == FORMAT_CSV)
        return printed;
    fputs("\nThe rest speaks of the quickest.\n", out);
    return print_words(out, best, assumed, error);
}
