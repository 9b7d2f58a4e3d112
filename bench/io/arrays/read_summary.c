#include "read_summary.h"

#include <stdlib.h>

void read_summary_note_sheet(ReadSummary *account, const Csv *csv, const Heading *heading,
                             size_t next_line) {
    account->is_sheet = true;
    ShortString separator = csv->separator == '\t'  ? short_string("tab")
                            : csv->separator == ' ' ? short_string("blank")
                                                    : short_string("'%c'", csv->separator);
    account->format =
        short_string("separator %s%s", separator.text, csv->comma_line ? "; decimal comma" : "");
    if (heading->names) {
        account->header_line = heading->names->line;
        ranges_add(&account->skipped, 1, heading->names->line);
    }
    ranges_add(&account->skipped, heading->names ? heading->names->next_line : 1,
               heading->data->line);
    ranges_add(&account->dropped, next_line, csv->next_line);
}

void read_summary_note_columns(ReadSummary *account, const Outline *outline,
                               const Selection *selection) {
    bool *taken = calloc(outline->width, sizeof *taken);
    for (size_t i = 0; i < selection->count && taken; i++)
        taken[selection->places[i]] = true;
    for (size_t place = 0; place < outline->used && taken; place++)
        ranges_add(&account->left_out, place + 1, place + 1 + !taken[place]);
    free(taken);
    if (selection->label < selection->count)
        account->label_name = short_string(
            "%.40s", column_name(&outline->names, selection->places[selection->label]));
    account->by_name = selection->by_name;
}

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static void append_runs(ReadSummaryLine *line, const char *what, const Ranges *runs) {
    bool one = runs->count == 1 && runs->first[0] == runs->last[0];
    if (runs->count > 0)
        APPEND(line->text, "; %s%s %s", what, one ? "" : "s", ranges_text(runs).text);
}

static void append_label(ReadSummaryLine *line, const ReadSummary *account, const BeTable *table,
                         size_t label) {
    if (label >= table->columns) {
        APPEND(line->text, "; %s", label == SIZE_MAX ? "all are labels" : "no label column");
        return;
    }
    APPEND(line->text, "; label in column %zu", (table->places ? table->places[label] : label) + 1);
    if (account->label_name.text[0] && label == table->label_column)
        APPEND(line->text, " '%s'", account->label_name.text);
    if (table->class_count)
        APPEND(line->text, ", %zu class%s (%s)", table->class_count,
               table->class_count > 1 ? "es" : "", account->class_names.text);
}

ReadSummaryLine read_summary_line(const ReadSummary *account, const BeTable *table, size_t label) {
    ReadSummaryLine line = {""};
    APPEND(line.text, "Read %.300s: %zu row%s of %zu column%s; %s", table->name, table->rows,
           plural(table->rows), table->columns, plural(table->columns), account->format.text);
    for (size_t d = 0; d < table->dimensions && d < BE_MOST_EXTENTS; d++)
        APPEND(line.text, "%s%zu", d == 0 ? " of " : " x ", table->extents[d]);
    if (table->dimensions > BE_MOST_EXTENTS)
        APPEND(line.text, " x ...");
    if (account->added_up)
        APPEND(line.text, ", after adding up %zu repeated", account->added_up);
    if (account->header_line)
        APPEND(line.text, "; header in line %zu", account->header_line);
    else if (account->is_sheet)
        APPEND(line.text, "; no header");
    append_runs(&line, "skipped line", &account->skipped);
    append_runs(&line, "dropped empty or comment line", &account->dropped);
    append_runs(&line, "left out column", &account->left_out);
    if (account->has_features)
        APPEND(line.text, "; features %s", account->by_name ? "matched by name" : "taken in order");
    append_runs(&line, "categories by name in column", &account->named);
    append_runs(&line, "categories by code in column", &account->coded);
    if (account->unknown_names)
        APPEND(line.text, "; %zu unknown name%s taken as missing", account->unknown_names,
               plural(account->unknown_names));
    append_label(&line, account, table, label);
    APPEND(line.text, ".");
    return line;
}
