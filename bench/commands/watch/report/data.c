#include "gains_data.h"

#include "advice.h"
#include "report/wording.h"
#include "support/macros.h"

#include <math.h>

const char *basis_of(const Gain *gain) {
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
    Table table =
        table_start("kind|name|shape|library|verdict|basis|calls|cpu_s|gpu_s|kept_gpu_s|own_cpu_s|"
                    "summed_s|threads|"
                    "bytes_in|bytes_out|serial_bytes_in|serial_bytes_out|copies_s|to_beat_s|limit");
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
    }
    return table;
}

bool print_gains_data(FILE *out, const Gains *gains, Format format, Error *error) {
    const Recording *recording = gains->recording;
    NamedTable sites = {"sites", sites_data(gains)};
    if (format == FORMAT_CSV)
        return table_finish(&sites.table, out, format, error);
    Advice advice = advice_on(gains);
    Table table = {.single = true};
    table_put_text(&table, "command", recording->program.command);
    table_put_text(&table, "ending", recording->program.ending);
    table_put_number(&table, "wall_s", recording->program.wall_s);
    table_put_number(&table, "unexplained_s", recording_unexplained_s(recording));
    table_put_number(&table, "program_speedup", gains_speedup(gains));
    table_put_number(&table, "ported_s", gains->best.seconds);
    table_put_number(&table, "all_ported_s", gains->all.seconds);
    table_put_number(&table, "kept_s", gains->kept.seconds);
    table_put_number(&table, "start_s", (gains->best.sites ? gains->best : gains->all).start_s);
    table_put_number(&table, "own_cpu_s", gains->own_cpu.seconds);
    table_put_text(&table, "first", advice.first.text);
    table_put_text(&table, "warning", advice.warning.text);
    table_put_text(&table, "basis", advice.basis.text);
    return table_finish_with_lists(&table, &sites, 1, out, format, error);
}
