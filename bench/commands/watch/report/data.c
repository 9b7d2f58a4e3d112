#include "data.h"

#include "advice.h"
#include "report/wording.h"
#include "support/macros.h"

#include <math.h>

/* NULL where nothing was predicted. */
static const char *basis_of(const Gain *gain) {
    return isnan(gain->gpu_s) && gain->winner == WINNER_NONE ? NULL
           : gain->is_measured                               ? "measured"
                                                             : "estimate";
}

static void add_text_or_null(Table *table, const char *text) {
    if (text)
        table_text(table, text);
    else
        table_number(table, NAN);
}

static Table sites_data(const Gains *gains) {
    Table table = table_start(
        "kind|name|shape|library|verdict|basis|calls|cpu_s|gpu_s|kept_gpu_s|own_cpu_s|"
        "summed_s|threads|"
        "bytes_in|bytes_out|serial_bytes_in|serial_bytes_out|copies_s|to_beat_s|limit|package");
    for (size_t i = 0; i < gains->recording->count; i++) {
        const Site *site = &gains->recording->sites[i];
        const Gain *gain = &gains->sites[i];
        double calls = (double)site->calls;
        const char *texts[] = {site_kind_names[site->kind],
                               site->name,
                               site->shape,
                               site->library,
                               gain->winner == WINNER_NONE ? NULL : verdict_names[gain->winner],
                               basis_of(gain)};
        double numbers[] = {calls,
                            site->cpu_s,
                            gain->gpu_s,
                            gain->kept_s,
                            gain->own_cpu_s,
                            site->summed_s,
                            site->threads ? (double)site->threads : NAN,
                            site->bytes_in / calls,
                            site->bytes_out / calls,
                            site->serial_bytes_in / calls,
                            site->serial_bytes_out / calls,
                            gain->copies_s,
                            gain->to_beat_s,
                            gains_limit(gains, site->cpu_s)};
        for (size_t t = 0; t < COUNT_OF(texts); t++)
            add_text_or_null(&table, texts[t]);
        for (size_t n = 0; n < COUNT_OF(numbers); n++)
            table_number(&table, numbers[n]);
        table_text(&table, breakdown_package_name(gains->breakdown, site).text);
    }
    return table;
}

static Table packages_data(const Breakdown *breakdown) {
    Table table = table_start("name|cpu_s");
    for (size_t i = 0; i < breakdown->package_count; i++) {
        table_text(&table, breakdown->packages[i].name.text);
        table_number(&table, breakdown->packages[i].seconds);
    }
    return table;
}

static Table steps_data(const Gains *gains, const Advice *advice) {
    Table table = table_start("advice|command|speedup|limit|break_even_s");
    for (size_t i = 0; i < advice->plan.count; i++) {
        const Step *step = &advice->plan.steps[i];
        double speedup = gains->recording->program.wall_s / step_program_s(gains, step);
        bool has_forecast = step->kind <= STEP_MOVE_CALLS;
        table_text(&table, advice->steps[i].words.text);
        table_text(&table, advice->steps[i].command.text);
        table_number(&table, has_forecast ? speedup : NAN);
        table_number(&table, step_has_limit(step) ? speedup : NAN);
        table_number(&table,
                     has_forecast || step_has_limit(step) ? step_break_even_s(gains, step) : NAN);
    }
    return table;
}

static Table similar_data(const Advice *advice) {
    Table table = table_start("advice|command");
    for (size_t i = 0; i < MAX_SIMILAR && advice->similar[i].words.text[0]; i++) {
        table_text(&table, advice->similar[i].words.text);
        table_text(&table, advice->similar[i].command.text);
    }
    return table;
}

/* It is 1 for a run that failed, and at least 1 if the forecast is of only a few calls. */
static double speedup_to_state(const Gains *gains, Verdict verdict) {
    if (verdict == VERDICT_FAILED)
        return 1;
    return forecast_is_of_most(gains) ? gains_speedup(gains) : fmax(1, gains_speedup(gains));
}

bool print_gains_data(FILE *out, const Gains *gains, Format format, Error *error) {
    const Recording *recording = gains->recording;
    Table sites = sites_data(gains);
    if (format == FORMAT_CSV)
        return table_finish(&sites, out, format, error);
    Advice advice = advice_on(gains, FOR_USER);
    Verdict verdict = advice.plan.verdict;
    LongString first = advice.steps[0].words;
    if (advice.steps[0].command.text[0])
        APPEND(first.text, " `%s`", advice.steps[0].command.text);
    Table table = {.single = true};
    table_put_text(&table, "command", recording->program.command);
    table_put_text(&table, "ending", recording->program.ending);
    table_put_text(&table, "verdict",
                   verdict == VERDICT_GPU   ? "gpu"
                   : verdict == VERDICT_CPU ? "cpu"
                                            : "unknown");
    table_put_text(&table, "answer", advice.answer.text);
    table_put_number(&table, "wall_s", recording->program.wall_s);
    table_put_number(&table, "unexplained_s", recording_unexplained_s(recording));
    table_put_number(&table, "unseen_s", gains->breakdown->unseen_s);
    table_put_number(&table, "program_speedup", speedup_to_state(gains, verdict));
    table_put_number(&table, "ported_s", gains->best.seconds);
    table_put_number(&table, "all_ported_s", gains->all.seconds);
    table_put_number(&table, "kept_s", gains->kept.seconds);
    table_put_number(&table, "start_s", (gains->best.sites ? gains->best : gains->all).start_s);
    table_put_number(&table, "own_cpu_s", gains->own_cpu.seconds);
    table_put_text(&table, "first", first.text);
    table_put_text(&table, "warning", advice.warning.text);
    table_put_text(&table, "basis", advice.basis.text);
    NamedTable lists[] = {{"packages", packages_data(gains->breakdown)},
                          {"steps", steps_data(gains, &advice)},
                          {"similar", similar_data(&advice)},
                          {"sites", sites}};
    return table_finish_with_lists(&table, lists, COUNT_OF(lists), out, format, error);
}
