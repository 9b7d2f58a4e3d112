#include "answer.h"

#include "missing_gpu.h"
#include "notes.h"
#include "support/macros.h"
#include "tables.h"

#include <math.h>
#include <stdlib.h>

static double warm_s(const Result *result) {
    return result ? result->warm_s : NAN;
}

static void add_verdict(Table *table, const Answer *answer, const char *verdict) {
    const Timing *cpu = answer->cpu->timing;
    table_put_text(table, "workload", cpu->key.workload);
    table_put_text(table, "params", key_params(&cpu->key).text);
    table_put_number(table, "size", (double)cpu->key.size);
    table_put_number(table, "calls", answer->calls);
    table_put_text(table, "verdict", verdict);
    table_put_text(table, "cause", causes[answer->cause].name);
    table_put_number(table, "cpu_s", answer->cpu_s.value);
    table_put_number(table, "gpu_s", answer->gpu_s.value);
    table_put_number(table, "speedup", answer->speedup.value);
    table_put_number(table, "speedup_low", answer->speedup.low);
    table_put_number(table, "speedup_high", answer->speedup.high);
    table_put_text(table, "mode", answer->gpu ? modes[answer->gpu->timing->key.mode].name : "");
    table_put_text(table, "cpu_variant", cpu->key.variant);
    table_put_number(table, "cpu_threads", (double)cpu->key.threads);
    table_put_text(table, "gpu_variant", answer->gpu ? answer->gpu->timing->key.variant : "");
}

static void add_times(Table *table, const Answer *answer) {
    const Timing gpu = answer->gpu ? *answer->gpu->timing : timing_blank();
    table_put_number(table, "cpu_warm_s", warm_s(answer->cpu));
    table_put_number(table, "gpu_warm_s", warm_s(answer->gpu));
    table_put_number(table, "start_s",
                     start_cost_s(&answer->analysis->model, answer->point, answer->mode));
    table_put_number(table, "upload_s", gpu.upload_s);
    table_put_number(table, "compute_s", gpu.compute_s);
    table_put_number(table, "download_s", gpu.download_s);
    FOR_EACH_MODE (mode, ON_GPU)
        table_put_number(table, short_string("%s_s", modes[mode].name).text,
                         warm_s(answer->point->best[mode]));
}

static void add_changes(Table *table, const Answer *answer) {
    const Point *kept = answer->with_model_kept;
    bool found = answer->curve->point_count > 1 && answer->crossing.outcome != OUTCOME_NONE;
    table_put_number(table, "keep_model_s", kept ? warm_s(kept->best[MODE_TUNED]) : NAN);
    table_put_number(table, "calls_to_repay_start",
                     calls_to_repay_start(&answer->analysis->model, answer->point, answer->mode));
    table_put_number(table, "calls_to_repay_transfer",
                     calls_to_repay_transfer(answer->point, answer->mode));
    table_put_text(table, "axis", answer->curve->axis);
    table_put_text(table, "outcome", found ? outcome_names[answer->crossing.outcome] : "");
    table_put_number(table, "low", found ? (double)answer->crossing.low : NAN);
    table_put_number(table, "high", found ? (double)answer->crossing.high : NAN);
}

static void add_basis(Table *table, const Answer *answer) {
    const char *stored = answer->differs.text[0]   ? "nearest"
                         : answer->is_interpolated ? "interpolated"
                                                   : "stored";
    table_put_text(table, "basis", answer->is_stored ? stored : "measured");
    table_put_text(table, "machine",
                   answer->is_stored ? answer->analysis->results.folder.text : "");
}

static Table notes_data(const Answer *answer, bool changes) {
    AnswerNote notes[MAX_ANSWER_NOTES];
    Table table = table_start("topic|text");
    for (size_t i = 0, count = answer_notes(answer, notes); i < count; i++) {
        if (notes[i].is_change == changes) {
            table_text(&table, notes[i].topic);
            table_text(&table, notes[i].sentence.text);
        }
    }
    return table;
}

static Table sweep_data(const Curve *curve) {
    Table table = table_start("position|cpu_s|gpu_s|speedup|speedup_low|speedup_high|resident_s");
    FOR_EACH_POINT (point, curve) {
        const Result *cpu = point->best[MODE_HOST], *gpu = point->best[MODE_TUNED];
        Interval speedup = point->speedup[MODE_TUNED];
        double numbers[] = {(double)point->position,
                            cpu ? cpu->time_s.value : NAN,
                            gpu ? gpu->time_s.value : NAN,
                            speedup.value,
                            speedup.low,
                            speedup.high,
                            warm_s(point->best[MODE_RESIDENT])};
        table_numbers(&table, numbers, COUNT_OF(numbers));
    }
    return table;
}

static Table situations_data(const Answer *answer) {
    Table table =
        table_start("situation|verdict|cpu_s|cpu_threads|gpu_s|speedup|speedup_low|speedup_high");
    for (Situation other = 0; other < SITUATION_COUNT; other++) {
        const Point *point = answer->situations[other];
        if (!point || !point->best[answer->headline])
            continue;
        Interval speedup = point->speedup[answer->headline];
        const Result *cpu = point->best[MODE_HOST];
        double numbers[] = {cpu->warm_s,
                            (double)cpu->timing->key.threads,
                            point->best[answer->headline]->warm_s,
                            speedup.value,
                            speedup.low,
                            speedup.high};
        table_text(&table, situation_names[other]);
        table_text(&table, verdict_names[winner_of(speedup, 1)]);
        table_numbers(&table, numbers, COUNT_OF(numbers));
    }
    return table;
}

static bool print_data(FILE *out, const Answer *answer, AnswerLists more, Format format,
                       Error *error) {
    Table table = {.single = true};
    /* With no verdict, the time with plain copies goes under its own name alone. */
    bool is_unknown = answer->gpu && answer->winner == WINNER_NONE;
    Answer judged = *answer;
    if (is_unknown && !(answer->least_gpu_s > 0)) {
        judged.gpu = NULL;
        judged.gpu_s = judged.speedup = (Interval){NAN, NAN, NAN};
    }
    add_verdict(&table, &judged, is_unknown ? "unknown" : verdict_names[answer->winner]);
    add_times(&table, &judged);
    add_changes(&table, answer);
    add_basis(&table, answer);
    table_put_number(&table, "tuned_s", warm_s(answer->point->best[MODE_TUNED]));
    table_put_text(&table, "differs", answer->differs.text);
    table_put_number(&table, "least_gpu_s", answer->least_gpu_s > 0 ? answer->least_gpu_s : NAN);
    NamedTable lists[] = {{"would_flip", notes_data(answer, true)},
                          {"notes", notes_data(answer, false)},
                          {"sweep", sweep_data(answer->curve)},
                          {"situations", situations_data(answer)},
                          {"estimated", more.estimated},
                          {"loops", more.loops},
                          {"ports", more.ports},
                          {"diagnosis", more.diagnosis},
                          {"port_rows", more.port_rows}};
    return table_finish_with_lists(&table, lists, COUNT_OF(lists), out, format, error);
}

static const char *copies_in_words(const Answer *answer) {
    const Timing *gpu = answer->gpu->timing;
    if (gpu->bytes_in == 0)
        return "with no input to copy";
    return mode_in_words(gpu->bytes_up == 0 ? MODE_RESIDENT : answer->mode);
}

static LongString verdict_in_words(const Answer *answer) {
    LongString sentence = {""};
    APPEND(sentence.text, "%s %s GPU's speed-up is %s", verdict_openings[answer->winner],
           answer->point->best[answer->headline]
               ? "The"
               : "Tuned copies were not measured at this size. Without them, the",
           format_speedup(answer->speedup).text);
    if (!isnan(answer->calls))
        APPEND(sentence.text,
               " over %s %s: %s against the CPU's %s, start-up included. Warm, it is %s",
               format_calls(answer->calls).text, answer->calls == 1 ? "call" : "calls",
               format_seconds(answer->calls * answer->gpu_s.value).text,
               format_seconds(answer->calls * answer->cpu_s.value).text,
               format_speedup(result_ratio(answer->cpu, answer->gpu)).text);
    APPEND(sentence.text, ": %s a call, %s, against the CPU's %s.",
           format_seconds(answer->gpu->warm_s).text, copies_in_words(answer),
           format_seconds(answer->cpu->warm_s).text);
    if (answer->least_gpu_s > 0)
        APPEND(
            sentence.text,
            " That is our port, and a hand-tuned one might take as little as %s a call, and win.",
            format_seconds(answer->least_gpu_s).text);
    const char *ours = "our own code", *on_cpu = library_of(answer->cpu->timing),
               *on_gpu = library_of(answer->gpu->timing);
    if (on_cpu || on_gpu)
        APPEND(sentence.text, " That is %s against %s.", on_gpu ? on_gpu : ours,
               on_cpu ? on_cpu : ours);
    return sentence;
}

static ShortString copy_in_words(const char *direction, double bytes, double seconds) {
    return bytes > 0 ? short_string("%s %s (%s)", direction, format_seconds(seconds).text,
                                    format_bytes(bytes).text)
                     : short_string("no %s", direction);
}

static void print_cause(FILE *out, const Answer *answer) {
    if (answer->winner != WINNER_NONE || answer->least_gpu_s > 0)
        text_print_wrapped(out, "", cause_sentence(answer->cause, answer->winner).text);
}

/* The parts of an answer that give way when it is too long. */
typedef struct {
    AnswerNote notes[MAX_ANSWER_NOTES];
    size_t note_count, max_rows;
    LongString left_out; /* the topics of the notes that were dropped */
    bool swept;
} Layout;

static void print_explanation(FILE *out, const Answer *answer, const Layout *layout) {
    const Timing *gpu = answer->gpu->timing;
    LongString sentence = {""};
    APPEND(sentence.text, "Its phases, each timed with a wait of its own: %s, compute %s, %s.",
           copy_in_words("upload", gpu->bytes_up, gpu->upload_s).text,
           format_seconds(gpu->compute_s).text,
           copy_in_words("download", gpu->bytes_down, gpu->download_s).text);
    if (!isnan(gpu->compute_s))
        text_print_wrapped(out, "", sentence.text);
    print_cause(out, answer);
    fprintf(out, "\nWhat would %s it, start-up aside:\n",
            answer->winner == WINNER_GPU || answer->winner == WINNER_NONE ? "change" : "flip");
    const AnswerNote *notes = layout->notes;
    for (size_t i = 0; i < layout->note_count; i++) {
        fputs(i > 0 && notes[i - 1].is_change && !notes[i].is_change ? "Also:\n" : "", out);
        print_under_topic(out, notes[i].topic, notes[i].sentence.text);
    }
    if (layout->left_out.text[0])
        text_print_wrapped(out, "With --format json it also covers: ", layout->left_out.text);
}

static void print_source(FILE *out, const Answer *answer) {
    const Results *results = &answer->analysis->results;
    LongString sentence = machine_sentence(results);
    if (answer->is_stored)
        APPEND(sentence.text, ", as stored on %.10s. Nothing was measured now.",
               results_metadata(results, "date"));
    if (answer->below)
        APPEND(sentence.text, " The verdict is INTERPOLATED between %s = %s and %s.",
               answer->curve->axis, format_size(answer->below).text,
               format_size(answer->above).text);
    else if (answer->is_interpolated)
        APPEND(
            sentence.text,
            " The verdict was measured at this %s, but some other modes' times are INTERPOLATED.",
            answer->curve->axis);
    if (answer->threads)
        APPEND(sentence.text,
               " At this %s the CPU has --threads %zu. Staged copies keep the threads that they "
               "were measured with, and the break-even and the table have the CPU's best number.",
               answer->curve->axis, answer->threads);
    text_print_wrapped(out, "", sentence.text);
}

static LongString cpu_alone_in_words(const Answer *answer) {
    const char *library = library_of(answer->cpu->timing);
    LongString sentence = {""};
    APPEND(sentence.text, "The CPU takes %s a call", format_seconds(answer->cpu->warm_s).text);
    if (library)
        APPEND(sentence.text, " with %s", library);
    if (answer->calls > 1)
        APPEND(sentence.text, ", and %s for %s calls",
               format_seconds(answer->calls * answer->cpu_s.value).text,
               format_calls(answer->calls).text);
    APPEND(sentence.text, ". No GPU was measured.");
    return sentence;
}

static void print_opening(FILE *out, const Answer *answer) {
    const CaseKey *key = &answer->cpu->timing->key;
    LongString sentence = {""};
    APPEND(sentence.text, "%s, size %zu, %s", key->workload, key->size, key_params(key).text);
    text_print_wrapped(out, "", sentence.text);
    SET_TEXT(sentence.text, "Your case is not stored, and this is the NEAREST that is: %s.",
             answer->differs.text);
    if (answer->differs.text[0])
        text_print_wrapped(out, "", sentence.text);
    print_source(out, answer);
    fputc('\n', out);
    text_print_wrapped(out, "", (answer->gpu ? verdict_in_words : cpu_alone_in_words)(answer).text);
}

void print_answer_in_brief(FILE *out, const Answer *answer) {
    print_opening(out, answer);
    print_cause(out, answer);
}

AnswerLists answer_lists_empty(void) {
    return (AnswerLists){.estimated = missing_gpu_table(FORMAT_JSON)};
}

static bool print_text(FILE *out, const Answer *answer, const Layout *layout, Error *error) {
    print_opening(out, answer);
    if (answer->gpu)
        print_explanation(out, answer, layout);
    fputc('\n', out);
    Table table = layout->swept ? answer_sweep_table(answer, layout->max_rows)
                                : answer_variant_table(answer, layout->max_rows);
    return table_finish(&table, out, FORMAT_TABLE, error);
}

static bool count_lines(const Answer *answer, const Layout *layout, size_t *lines, Error *error) {
    char *text = NULL;
    size_t bytes = 0;
    FILE *draft = open_memstream(&text, &bytes);
    if (!draft)
        return FAIL_MEMORY(error);
    bool printed = print_text(draft, answer, layout, error);
    printed = (fclose(draft) == 0 || FAIL_MEMORY(error)) && printed;
    *lines = 0;
    for (size_t i = 0; printed && i < bytes; i++)
        *lines += text[i] == '\n';
    free(text);
    return printed;
}

static void drop_lightest_note(Layout *layout) {
    AnswerNote *lightest = layout->notes, *end = layout->notes + layout->note_count;
    for (AnswerNote *note = layout->notes; note < end; note++)
        if (note->weight <= lightest->weight)
            lightest = note;
    APPEND(layout->left_out.text, "%s%s", layout->left_out.text[0] ? ", " : "", lightest->topic);
    memmove(lightest, lightest + 1, (size_t)(end - lightest - 1) * sizeof *lightest);
    layout->note_count--;
}

/* A table's lesser rows go first, then the notes, then all but a few rows. False once nothing more
 * can go. */
static bool shorten(Layout *layout) {
    const size_t usual_rows = layout->swept ? 16 : 10, min_rows = 4;
    if (layout->max_rows <= usual_rows && layout->note_count > 1)
        drop_lightest_note(layout);
    else if (layout->max_rows > min_rows)
        layout->max_rows--;
    else
        return false;
    return true;
}

bool print_answer(FILE *out, const Answer *answer, bool swept, AnswerLists lists, Format format,
                  Error *error) {
    if (format != FORMAT_TABLE)
        return print_data(out, answer, lists, format, error);
    table_free(&lists.estimated);
    table_free(&lists.loops);
    table_free(&lists.ports);
    table_free(&lists.diagnosis);
    table_free(&lists.port_rows);
    Layout layout = {.max_rows = MAX_ANSWER_LINES, .swept = swept};
    layout.note_count = answer_notes(answer, layout.notes);
    size_t lines = 0;
    do {
        if (!count_lines(answer, &layout, &lines, error))
            return false;
    } while (lines > MAX_ANSWER_LINES && shorten(&layout));
    return print_text(out, answer, &layout, error);
}
