#include "terminal.h"

#include "analysis/warnings.h"

bool print_verdicts(FILE *out, const Analysis *analysis, Format format, Error *error) {
    bool has_gpu = analysis_has_gpu(analysis);
    if (format == FORMAT_CSV || format == FORMAT_JSON) {
        Table data = breakeven_data(analysis);
        return table_finish(&data, out, format, error);
    }
    text_print_wrapped(out, "", machine_sentence(&analysis->results).text);
    fputs(has_gpu ? "\nThe GPU wins from a size between:\n\n"
                  : "\nThe CPU alone, at the largest size:\n\n",
          out);
    Table table = has_gpu ? breakeven_table(analysis) : cpu_table(analysis);
    bool printed = table_finish(&table, out, format, error);
    if (!has_gpu || !printed)
        return printed;
    fputs("\nIts speed-up over the best CPU code at the largest size, with the 95% interval:\n\n",
          out);
    table = speedup_table(analysis);
    return table_finish(&table, out, format, error);
}

void print_warnings(FILE *out, const Analysis *analysis) {
    Warning warnings[MOST_WARNINGS];
    size_t count = warnings_find(analysis, warnings);
    for (size_t i = 0; i < count; i++) {
        Sentence sentence = {""};
        APPEND(sentence.text, "%s %s", warnings[i].cause, warnings[i].remedy);
        fputs(i == 0 ? "\n" : "", out);
        text_print_wrapped(out, "warning: ", sentence.text);
    }
}
