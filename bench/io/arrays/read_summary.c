#include "read_summary.h"

#include <stdlib.h>

void read_summary_note_sheet(ReadSummary *summary, const Csv *csv, const Heading *heading,
                             size_t next_line) {
    summary->is_sheet = true;
    ShortString separator = csv->separator == '\t'  ? short_string("tab")
                            : csv->separator == ' ' ? short_string("blank")
                                                    : short_string("'%c'", csv->separator);
    summary->format =
        short_string("separator %s%s", separator.text, csv->comma_line ? "; decimal comma" : "");
    if (heading->names) {
        summary->header_line = heading->names->line;
        ranges_add(&summary->skipped, 1, heading->names->line);
    }
    ranges_add(&summary->skipped, heading->names ? heading->names->next_line : 1,
               heading->data->line);
    ranges_add(&summary->dropped, next_line, csv->next_line);
}

void read_summary_note_columns(ReadSummary *summary, const Outline *outline,
                               const Selection *selection) {
    bool *taken = calloc(outline->width, sizeof *taken);
    for (size_t i = 0; i < selection->count && taken; i++)
        taken[selection->places[i]] = true;
    for (size_t place = 0; place < outline->used && taken; place++)
        ranges_add(&summary->left_out, place + 1, place + 1 + !taken[place]);
    free(taken);
    if (selection->label < selection->count)
        summary->label_name = short_string(
            "%.40s", column_name(&outline->names, selection->places[selection->label]));
    summary->by_name = selection->by_name;
}

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static void append_ranges(ReadSummaryLine *line, const char *what, const Ranges *ranges) {
    bool one = ranges->count == 1 && ranges->first[0] == ranges->last[0];
    if (ranges->count > 0)
        APPEND(line->text, "; %s%s %s", what, one ? "" : "s", ranges_text(ranges).text);
}

static void append_label(ReadSummaryLine *line, const ReadSummary *summary, const BeTable *table,
                         size_t label) {
    if (label >= table->columns) {
        APPEND(line->text, "; %s", label == SIZE_MAX ? "all are labels" : "no label column");
        return;
    }
    APPEND(line->text, "; label in column %zu", (table->places ? table->places[label] : label) + 1);
    if (summary->label_name.text[0] && label == table->label_column)
        APPEND(line->text, " '%s'", summary->label_name.text);
    if (table->class_count)
        APPEND(line->text, ", %zu class%s (%s)", table->class_count,
               table->class_count > 1 ? "es" : "", summary->class_names.text);
}

ReadSummaryLine read_summary_line(const ReadSummary *summary, const BeTable *table, size_t label) {
    ReadSummaryLine line = {""};
    APPEND(line.text, "Read %.300s: %zu row%s of %zu column%s; %s", table->name, table->rows,
           plural(table->rows), table->columns, plural(table->columns), summary->format.text);
    for (size_t d = 0; d < table->dimensions && d < BE_MOST_EXTENTS; d++)
        APPEND(line.text, "%s%zu", d == 0 ? " of " : " x ", table->extents[d]);
    if (table->dimensions > BE_MOST_EXTENTS)
        APPEND(line.text, " x ...");
    if (summary->added_up)
        APPEND(line.text, ", after adding up %zu repeated", summary->added_up);
    if (summary->header_line)
        APPEND(line.text, "; header in line %zu", summary->header_line);
    else if (summary->is_sheet)
        APPEND(line.text, "; no header");
    append_ranges(&line, "skipped line", &summary->skipped);
    append_ranges(&line, "dropped empty or comment line", &summary->dropped);
    append_ranges(&line, "left out column", &summary->left_out);
    if (summary->has_features)
        APPEND(line.text, "; features %s", summary->by_name ? "matched by name" : "taken in order");
    append_ranges(&line, "categories by name in column", &summary->named);
    append_ranges(&line, "categories by code in column", &summary->coded);
    if (summary->unknown_names)
        APPEND(line.text, "; %zu unknown name%s taken as missing", summary->unknown_names,
               plural(summary->unknown_names));
    append_label(&line, summary, table, label);
    APPEND(line.text, ".");
    return line;
}
