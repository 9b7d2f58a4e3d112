#include "tables.h"

#include <math.h>

enum { MAX_NAME_BYTES = 28 };

static ShortString count_or_dash(double count) {
    return isnan(count) ? short_string("-") : format_count(count);
}

static ShortString shortened(const char *name) {
    return strlen(name) > MAX_NAME_BYTES ? short_string("%.*s...", MAX_NAME_BYTES - 3, name)
                                         : short_string("%s", name);
}

size_t count_loops_that_ran(const Findings *findings) {
    size_t count = 0;
    for (EACH_LOOP(loop, findings))
        count += loop->facts.runs > 0;
    return count;
}

static void add_time(Table *table, const char *what, double seconds, const char *how) {
    if (isnan(seconds))
        return;
    table_text(table, what);
    table_text(table, format_seconds(seconds).text);
    table_text(table, how);
}

Table program_times_table(const ProgramAnswer *answer) {
    const Findings *findings = answer->findings;
    const Judgement *judgement = &answer->judgement;
    Table table = table_start("whole program|>time|");
    LongString gpu = gpu_words(findings), bound = {""};
    APPEND(gpu.text, "; %s of it is start-up", format_seconds(judgement->costs[COST_START]).text);
    APPEND(bound.text, "%s for these loops on the %s",
           findings_have_gpu(findings) ? "a bound" : "an estimate", gpu_words(findings).text);
    add_time(&table, "CPU, as you build it", findings->as_built->wall_s,
             cpu_run_words(findings, findings->as_built).text);
    add_time(&table, "CPU, at best", findings->best_cpu->wall_s,
             cpu_run_words(findings, findings->best_cpu).text);
    add_time(&table, "GPU, our port", judgement->gpu_s, gpu.text);
    add_time(&table, "GPU, hand-tuned at least", judgement->least_gpu_s, bound.text);
    return table;
}

typedef struct {
    const char *place, *function;
    double runs, share, cpu_s, gpu_s;
    bool stays_on_cpu;
} Row;

static void add_row(Table *table, const Findings *findings, Row row) {
    table_text(table, row.place);
    table_text(table, shortened(row.function).text);
    table_text(table, isnan(row.runs) ? "" : format_count(row.runs).text);
    table_text(table, format_percent(row.share).text);
    table_text(table, seconds_or_dash(row.cpu_s).text);
    if (!findings->best_gpu)
        return;
    double speedup = row.cpu_s / row.gpu_s;
    table_text(table, seconds_or_dash(row.gpu_s).text);
    table_text(table, row.stays_on_cpu    ? "on the CPU"
                      : isfinite(speedup) ? format_ratio(speedup).text
                                          : "");
}

static Row row_of(const Findings *findings, const ProgramLoop *loop) {
    return (Row){loop->facts.place,
                 loop->facts.function,
                 (double)loop->facts.runs,
                 loop_share(findings, loop),
                 loop->cpu_s,
                 loop->gpu_s,
                 !loop->is_on_gpu};
}

Table program_loops_table(const ProgramAnswer *answer, size_t most) {
    const Findings *findings = answer->findings;
    Table table = table_start(findings->best_gpu ? "loop|function|>runs|>share|>CPU|>GPU|>speed-up"
                                                 : "loop|function|>runs|>share|>CPU");
    size_t count = count_loops_that_ran(findings), shown = count > most + 1 ? most : count;
    ShortString others_name = short_string("%zu more loops", count - shown);
    Row others = {others_name.text, .function = ""};
    double share = 0;
    for (size_t i = 0; i < count; i++) {
        Row row = row_of(findings, &findings->loops[i]);
        share += row.share;
        if (i < shown) {
            add_row(&table, findings, row);
            continue;
        }
        others.runs += row.runs;
        others.share += row.share;
        others.cpu_s += row.cpu_s;
        others.gpu_s += row.stays_on_cpu ? row.cpu_s : row.gpu_s;
    }
    if (shown < count)
        add_row(&table, findings, others);
    const Judgement *judgement = &answer->judgement;
    if (count > 0)
        add_row(&table, findings,
                (Row){"host code", "", NAN, fmax(0, 1 - share), findings->host_cpu_s,
                      .gpu_s = judgement->costs[COST_HOST_CODE] + judgement->host_moving_s});
    return table;
}

Table program_work_table(const Findings *findings, size_t most) {
    Table table = table_start("loop|parallel|>iterations|>flops|>bytes|>least time");
    size_t count = count_loops_that_ran(findings);
    for (size_t i = 0; i < count && i < most; i++) {
        const ProgramLoop *loop = &findings->loops[i];
        table_text(&table, loop->facts.place);
        table_text(&table, loop->facts.indices);
        table_text(&table, count_or_dash(loop->iterations).text);
        table_text(&table, count_or_dash(loop->flops_f32 + loop->flops_f64).text);
        table_text(&table, isnan(loop->bytes) ? "-" : format_bytes(loop->bytes).text);
        table_text(&table, seconds_or_dash(loop_least_gpu_s(findings, loop)).text);
    }
    table.footnote = "The counts are for a mean run of the loop. The least time is for all its "
                     "runs, at the GPU's peak rates or else on the CPU.";
    return table;
}

Table program_functions_table(const Findings *findings, size_t most) {
    Table table = table_start(findings->best_gpu ? "function|hottest line|>share|>with the GPU"
                                                 : "function|hottest line|>share");
    for (size_t i = 0; i < findings->function_count && i < most; i++) {
        const HostFunction *function = &findings->functions[i];
        table_text(&table, shortened(function->name.text).text);
        table_text(&table, function->line.text);
        table_text(&table,
                   format_percent(fmin(1, function->cpu_s / findings->profile->wall_s)).text);
        if (findings->best_gpu)
            table_text(&table, format_seconds(function->gpu_s).text);
    }
    return table;
}
