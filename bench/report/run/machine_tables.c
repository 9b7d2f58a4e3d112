#include "machine_tables.h"

#include "core/analysis/model/accuracy.h"
#include "report/wording.h"
#include "support/macros.h"

#include <math.h>

static void add_pair(Table *table, const char *what, const char *unit, double cpu, double gpu) {
    if (isnan(cpu) && isnan(gpu))
        return;
    table_text(table, what);
    for (size_t side = 0; side + 1 < table->columns; side++) {
        double value = side ? gpu : cpu;
        table_text(table, isnan(value) ? "-"
                          : unit       ? format_rate(value, unit).text
                                       : format_seconds(value).text);
    }
}

Table ceilings_table(const Analysis *analysis) {
    const MachineModel *model = &analysis->model;
    Table table =
        table_start(isnan(model->launch_s) && !analysis_has_gpu(analysis) ? "ceiling|>CPU"
                                                                          : "ceiling|>CPU|>GPU");
    add_pair(&table, "f32 arithmetic", "FLOP", peak_flops(model, BE_CPU, BE_F32),
             peak_flops(model, BE_GPU, BE_F32));
    add_pair(&table, "f64 arithmetic", "FLOP", peak_flops(model, BE_CPU, BE_F64),
             peak_flops(model, BE_GPU, BE_F64));
    add_pair(&table, "reading memory", "B", ceiling_of(model, BE_CPU, "read", 0, INFINITY),
             ceiling_of(model, BE_GPU, "read", 0, 0));
    static const char *const links[][2] = {{"upload, pinned", "up-pinned"},
                                           {"download, pinned", "down-pinned"},
                                           {"upload, plain copies", "up-pageable"},
                                           {"download, plain copies", "down-pageable"}};
    for (size_t i = 0; i < COUNT_OF(links); i++)
        add_pair(&table, links[i][0], "B", NAN,
                 ceiling_of(model, BE_GPU, links[i][1], 0, INFINITY));
    add_pair(&table, "launch and wait", NULL, NAN, model->launch_s);
    add_pair(&table, "creating the context", NULL, NAN, model->context_s);
    add_pair(&table, "creating the cuBLAS handle", NULL, NAN,
             results_number(&analysis->results, "gpu_libraries_s"));
    return table;
}

static void add_accuracy(Table *table, const char *name, Accuracy accuracy) {
    if (accuracy.cases == 0)
        return;
    table_text(table, name);
    table_number(table, (double)accuracy.cases);
    table_text(table, format_percent(accuracy.median_error).text);
    table_text(table, format_percent((double)accuracy.in_range / (double)accuracy.cases).text);
    table_text(table,
               short_string("%zu of %zu", accuracy.right_winners, accuracy.clear_cases).text);
}

Table accuracy_table(const Analysis *analysis) {
    Table table = table_start(
        "cases|>count|>median error|>within the range|>clear cases with the right verdict");
    add_accuracy(&table, "all with copies", prediction_accuracy(analysis, (Scope){0}, MODE_HOST));
    add_accuracy(&table, "the patterns with copies",
                 prediction_accuracy(analysis, (Scope){.suite = SUITE_PATTERNS}, MODE_HOST));
    FOR_EACH_CURVE (curve, analysis)
        add_accuracy(&table, curve->name.text,
                     prediction_accuracy(analysis, (Scope){.curve = curve}, MODE_HOST));
    add_accuracy(&table, "all kept on the GPU",
                 prediction_accuracy(analysis, (Scope){0}, MODE_RESIDENT));
    return table;
}

Table metadata_table(const Results *results) {
    const MetadataEntry *metadata = results->rows[TABLE_METADATA];
    Table table = table_start("key|value");
    for (size_t i = 0; i < results->counts[TABLE_METADATA]; i++) {
        table_text(&table, metadata[i].key);
        const char *key = metadata[i].key;
        bool names_hardware = same(key, "cpu") || same(key, "gpu") || same(key, "node_request");
        table_text(&table,
                   names_hardware ? metadata[i].value : without_folders(metadata[i].value).text);
    }
    return table;
}
