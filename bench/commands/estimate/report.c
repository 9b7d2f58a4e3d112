#include "report.h"

#include "io/dtype.h"
#include "report/wording.h"
#include "support/macros.h"
#include "what_if.h"

#include <math.h>

static const double slow_cpu_rate = 1e9; /* flops or bytes a second, of plain serial code */
static const double beyond_any_cpu = 10; /* times the ceilings of the one that was measured */
static const double enough_items = 1e4;

/* Where the inputs or the machine's results make the estimate doubtful. */
static LongString cautions_of(const Prediction *prediction) {
    const Loop *loop = &prediction->input->loop;
    const MachineModel *model = &prediction->machine->model;
    double bytes = loop->bytes_in + loop->bytes_out, memory_bytes = model->gpu_memory_bytes;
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
        fmax(loop->flops / peak_flops(model, BE_CPU, loop->dtype),
             bytes / ceiling_of(model, BE_CPU, "read", 0, bytes / 4)))
        APPEND(text.text, "This machine's CPU could not get through these flops and bytes in "
                          "anything like that time, so check their units. ");
    double numbers = fmax(loop->bytes_in, loop->bytes_out) / (double)dtype_of(loop->dtype)->bytes;
    if (prediction->input->lacks_items && prediction->winner == WINNER_GPU && numbers > 0 &&
        numbers < enough_items)
        APPEND(
            text.text,
            "So few bytes may mean few independent items, and a GPU needs some %s; give --items. ",
            format_count(enough_items).text);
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

/* A small gain needs more digits than a ratio usually gets. */
static ShortString format_gain(double gain) {
    return fabs(gain - 1) < 0.1 ? short_string("%.3f×", gain) : format_ratio(gain);
}

static bool has_estimate(const Prediction *prediction, Interval gpu_s) {
    return prediction->winner != WINNER_NONE && !isnan(gpu_s.value);
}

static void add_mode_words(Table *table, const Prediction *prediction, Mode mode) {
    Interval gpu_s = prediction->gpu_s[mode];
    Interval speedup = speedup_of(prediction->input->loop.cpu_s, gpu_s);
    if (!has_estimate(prediction, gpu_s))
        return;
    table_text(table, modes[mode].label);
    table_text(table, format_range(gpu_s).text);
    table_text(table, format_speedup(speedup).text);
    table_text(table, format_gain(program_gain(prediction->input, speedup.value)).text);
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
        double speedup = speedup_of(prediction->input->loop.cpu_s, gpu_s).value,
               numbers[] = {gpu_s.value, gpu_s.low, gpu_s.high, speedup,
                            program_gain(prediction->input, speedup)};
        if (!has_estimate(prediction, gpu_s))
            continue;
        table_text(&table, modes[mode].name);
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            table_number(&table, numbers[i]);
    }
    return table;
}

static Interval verdict_s(const Prediction *prediction) {
    return prediction->winner == WINNER_NONE ? (Interval){NAN, NAN, NAN}
                                             : prediction->gpu_s[prediction->mode];
}

static const char *verdict_name(const Prediction *prediction) {
    return prediction->winner == WINNER_NONE ? "unknown" : verdict_names[prediction->winner];
}

/* If the bytes were not given, states how few they must be for the GPU to win. */
static LongString condition_of(const Prediction *prediction) {
    LongString text = {""};
    if (!prediction->input->lacks_bytes || prediction->winner == WINNER_CPU ||
        prediction->winner == WINNER_TIE)
        return text;
    double max_bytes = max_bytes_to_win(prediction);
    if (max_bytes > 0)
        APPEND(text.text,
               "The GPU can win only if a call reads and writes less than about %s in all",
               format_bytes(max_bytes).text);
    else
        APPEND(
            text.text,
            "Any copy would lose, so the GPU can win only if a call keeps its data there (--keep)");
    if (prediction->input->lacks_items)
        APPEND(text.text, ", and has some %s iterations that do not depend on each other",
               format_count(enough_items).text);
    APPEND(text.text,
           ". Add up the sizes of its arrays for --bytes-in and --bytes-out%s. `breakeven try` "
           "measures the loop itself.",
           isnan(prediction->input->loop.flops) ? ", and count its arithmetic for --flops" : "");
    return text;
}

/* NaN unless the time was that of fewer threads, and more could help. */
static double with_all_cores_s(const Prediction *prediction) {
    const Loop *loop = &prediction->input->loop;
    double seconds = all_cores_s(&prediction->machine->model, *loop);
    return loop->cpu_threads < prediction->machine->model.threads && seconds < loop->cpu_s / 1.1
               ? seconds
               : NAN;
}

static LongString all_cores_sentence(const Prediction *prediction) {
    double cpu_s = with_all_cores_s(prediction),
           resident_s = prediction->gpu_s[MODE_RESIDENT].value;
    LongString text = {""};
    if (isnan(cpu_s))
        return text;
    APPEND(text.text,
           "Use the other cores first: on all %.0f threads the CPU could take as little as %s.",
           prediction->machine->model.threads, format_seconds(cpu_s).text);
    if (prediction->winner == WINNER_NONE)
        return text;
    APPEND(text.text, " Against that, the GPU's speed-up is %s",
           format_ratio(cpu_s / verdict_s(prediction).value).text);
    if (prediction->mode != MODE_RESIDENT && !isnan(resident_s))
        APPEND(text.text, ", or %s with the data kept there",
               format_ratio(cpu_s / resident_s).text);
    APPEND(text.text, ".");
    return text;
}

static void put_warm_time(Table *table, const Prediction *prediction, Mode mode) {
    table_put_number(table, short_string("%s_s", slot_name(mode)).text,
                     prediction->winner != WINNER_NONE ? prediction->modelled.call_s[mode].value
                                                       : NAN);
}

static Table data_of(const Prediction *prediction) {
    const PredictionInput *input = prediction->input;
    Interval gpu_s = verdict_s(prediction), speedup = speedup_of(input->loop.cpu_s, gpu_s);
    bool is_known = prediction->winner != WINNER_NONE;
    Table table = {.single = true};
    table_put_text(&table, "basis", "estimate");
    table_put_text(&table, "machine", prediction->machine->results.folder.text);
    table_put_text(&table, "gpu", results_metadata(&prediction->machine->results, "gpu"));
    table_put_text(&table, "verdict", verdict_name(prediction));
    table_put_text(&table, "cause", is_known ? causes[prediction->cause].name : "");
    table_put_text(&table, "mode", modes[prediction->mode].name);
    table_put_number(&table, "calls", input->calls);
    table_put_number(&table, "cpu_s", input->loop.cpu_s);
    table_put_number(&table, "gpu_s", gpu_s.value);
    table_put_number(&table, "speedup", speedup.value);
    table_put_number(&table, "speedup_low", speedup.low);
    table_put_number(&table, "speedup_high", speedup.high);
    table_put_number(&table, "program_speedup", program_gain(input, speedup.value));
    table_put_number(&table, "start_s", prediction->start_s);
    FOR_EACH_MODE (mode, ON_GPU)
        put_warm_time(&table, prediction, mode);
    table_put_text(&table, "assumed", input->assumed.text);
    table_put_text(&table, "caution", cautions_of(prediction).text);
    table_put_text(&table, "condition", condition_of(prediction).text);
    table_put_number(&table, "all_cores_cpu_s", with_all_cores_s(prediction));
    table_put_number(&table, "all_cores_speedup", with_all_cores_s(prediction) / gpu_s.value);
    put_warm_time(&table, prediction, MODE_TUNED);
    return table;
}

/* A row for each machine, with the columns of data_of. */
static Table machines_data(const Prediction *predictions, size_t count, Error *error) {
    Table all = data_of(predictions);
    all.single = false;
    for (size_t i = 1; i < count; i++) {
        Table one = data_of(&predictions[i]);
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
        Interval gpu_s = verdict_s(prediction);
        table_text(&table, prediction->machine->results.folder.text);
        table_text(&table, results_metadata(&prediction->machine->results, "gpu"));
        table_text(&table, verdict_name(prediction));
        table_text(&table, isnan(gpu_s.value) ? "-" : format_seconds(gpu_s.value).text);
        table_text(&table, format_speedup(speedup_of(prediction->input->loop.cpu_s, gpu_s)).text);
    }
    return table;
}

static void print_verdict(FILE *out, const Prediction *prediction) {
    static const char *const openings[] = {[WINNER_CPU] = "The CPU should win",
                                           [WINNER_TIE] = "It should be about a tie",
                                           [WINNER_GPU] = "The GPU should win"};
    const PredictionInput *input = prediction->input;
    Mode mode = prediction->mode;
    Interval speedup = speedup_of(input->loop.cpu_s, prediction->gpu_s[mode]);
    bool unsure = prediction->winner != WINNER_TIE && winner_of(speedup, 1) == WINNER_TIE;
    LongString text = {""};
    APPEND(text.text, "%s%s: %s, a call takes the GPU about %s against the CPU's %s",
           openings[prediction->winner], unsure ? ", though the range reaches both ways" : "",
           mode_in_words(mode), format_seconds(prediction->gpu_s[mode].value).text,
           format_seconds(input->loop.cpu_s).text);
    if (!isnan(input->calls))
        APPEND(text.text, ", with start-up shared among %s call%s", format_calls(input->calls).text,
               input->calls == 1 ? "" : "s");
    APPEND(text.text, ". %s", cause_sentence(prediction->cause, prediction->winner).text);
    text_print_wrapped(out, "", text.text);
    SET_TEXT(text.text,
             "By Amdahl's law, with the loop at %.3g%% of the program, the whole runs %s as fast; "
             "no GPU could make that more than %s.",
             100 * input->share, format_gain(program_gain(input, speedup.value)).text,
             format_gain(1 / (1 - input->share)).text);
    if (input->share < 1)
        text_print_wrapped(out, "", text.text);
}

static void print_unless_empty(FILE *out, const char *lead, LongString sentence) {
    if (sentence.text[0])
        text_print_wrapped(out, lead, sentence.text);
}

static bool print_details(FILE *out, const Prediction *prediction, Error *error) {
    fputc('\n', out);
    Table times = modes_table(prediction), changes = what_if_table(prediction);
    bool printed = table_finish(&times, out, FORMAT_TABLE, error);
    fprintf(out, "\nWhat would %s it:\n", prediction->winner == WINNER_GPU ? "change" : "flip");
    for (size_t i = changes.columns; i + 1 < changes.count && !changes.out_of_memory; i += 2)
        print_under_topic(out, changes.cells[i].text, changes.cells[i + 1].text);
    if (prediction->input->assumed.text[0])
        fputc('\n', out);
    print_unless_empty(out, "Assumed: ", prediction->input->assumed);
    return table_finish(&changes, NULL, FORMAT_TABLE, error) && printed;
}

static bool print_words(FILE *out, const Prediction *prediction, Error *error) {
    LongString text = {""};
    APPEND(text.text, "This is an estimate, and not a measurement, for %s.",
           estimate_source(prediction->machine).text);
    text_print_wrapped(out, "", text.text);
    fputc('\n', out);
    if (prediction->winner == WINNER_NONE)
        fputs("A time alone is too little for a verdict.\n", out);
    else
        print_verdict(out, prediction);
    print_unless_empty(out, "", condition_of(prediction));
    print_unless_empty(out, "", all_cores_sentence(prediction));
    print_unless_empty(out, "Caution: ", cautions_of(prediction));
    return prediction->winner == WINNER_NONE || print_details(out, prediction, error);
}

bool print_estimates(FILE *out, const Prediction *predictions, size_t count, Format format,
                     Error *error) {
    const Prediction *best = predictions;
    for (const Prediction *other = predictions; other < predictions + count; other++)
        if (other->gpu_s[other->mode].value < best->gpu_s[best->mode].value)
            best = other;
    if (format == FORMAT_JSON) {
        Table data = data_of(best);
        NamedTable lists[] = {{"modes", modes_data(best)},
                              {"would_flip", what_if_table(best)},
                              {"machines", machines_data(predictions, count, error)}};
        return table_finish_with_lists(&data, lists, COUNT_OF(lists), out, format, error);
    }
    if (format == FORMAT_TABLE && count == 1)
        return print_words(out, best, error);
    Table table = format == FORMAT_CSV ? machines_data(predictions, count, error)
                                       : machines_table(predictions, count);
    bool printed = table_finish(&table, out, format, error);
    if (!printed || format == FORMAT_CSV)
        return printed;
    fputs("\nThe rest speaks of the quickest.\n", out);
    return print_words(out, best, error);
}
