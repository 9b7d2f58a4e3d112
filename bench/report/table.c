#include "table.h"

#include "escape.h"
#include "support/csv.h"
#include "support/files.h"
#include "support/memory.h"

#include <stdlib.h>

enum { MAX_COLUMNS = 32 };

static void add(Table *table, Cell cell) {
    Cell *cells =
        table->out_of_memory ? NULL : memory_grow(table->cells, table->count, sizeof cell);
    table->out_of_memory = !cells;
    if (!cells) {
        free(cell.text);
        return;
    }
    table->cells = cells;
    cells[table->count++] = cell;
}

static void add_with_text(Table *table, const char *text, Cell cell) {
    cell.text = strdup(text);
    table->out_of_memory |= !cell.text;
    add(table, cell);
}

void table_text(Table *table, const char *text) {
    add_with_text(table, text, (Cell){0});
}

void table_link(Table *table, const char *text, size_t section) {
    add_with_text(table, text, (Cell){.section = section});
}

void table_bar(Table *table, const char *text, const char *class, double share) {
    add_with_text(table, text, (Cell){.number = share, .bar = class});
}

void table_number(Table *table, double number) {
    add(table, (Cell){.number = number});
}

void table_numbers(Table *table, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        table_number(table, numbers[i]);
}

Table table_start(const char *headings) {
    Table table = {0};
    for (;; headings++) {
        if (*headings == '>') {
            table.right_aligned |= 1U << table.columns;
            headings++;
        }
        size_t length = strcspn(headings, "|");
        table_text(&table, short_string("%.*s", (int)length, headings).text);
        table.columns++;
        headings += length;
        if (!*headings)
            return table;
    }
}

/* The heading goes in after the other headings. */
static void put_heading(Table *table, const char *heading) {
    table_text(table, heading);
    if (table->out_of_memory)
        return;
    Cell cell = table->cells[table->count - 1], *place = table->cells + table->columns++;
    memmove(place + 1, place, (table->count - table->columns) * sizeof cell);
    *place = cell;
}

void table_put_text(Table *table, const char *heading, const char *text) {
    put_heading(table, heading);
    table_text(table, text);
}

void table_put_number(Table *table, const char *heading, double number) {
    put_heading(table, heading);
    table_number(table, number);
}

static bool is_right_aligned(const Table *table, size_t i) {
    return table->right_aligned >> i % table->columns & 1;
}

static bool ends_row(const Table *table, size_t i) {
    return (i + 1) % table->columns == 0;
}

static void print_aligned(const Table *table, FILE *out) {
    int widths[MAX_COLUMNS] = {0};
    for (size_t i = 0; i < table->count; i++)
        if ((int)text_width(table->cells[i].text) > widths[i % table->columns])
            widths[i % table->columns] = (int)text_width(table->cells[i].text);
    for (size_t i = 0, pending_blanks = 0; i < table->count; i++) {
        const char *text = table->cells[i].text;
        size_t padding = (size_t)widths[i % table->columns] - text_width(text);
        pending_blanks += is_right_aligned(table, i) ? padding : 0;
        if (*text) {
            fprintf(out, "%*s", (int)pending_blanks, "");
            text_print(out, text);
            pending_blanks = 0;
        }
        pending_blanks = ends_row(table, i)
                             ? 0
                             : pending_blanks + 2 + (is_right_aligned(table, i) ? 0 : padding);
        fputs(ends_row(table, i) ? "\n" : "", out);
    }
    if (table->footnote)
        text_print_wrapped(out, "", table->footnote);
}

static void print_csv(const Table *table, FILE *out) {
    for (size_t i = 0; i < table->count; i++) {
        if (table->cells[i].text)
            csv_write_text(out, table->cells[i].text);
        else
            fputs(number_text(table->cells[i].number).text, out);
        fputc(ends_row(table, i) ? '\n' : ',', out);
    }
}

static void print_json(const Table *table, FILE *out) {
    fputs(table->single ? "" : "[\n", out);
    for (size_t i = table->columns; i < table->count; i++) {
        fputs(i % table->columns ? ", " : i == table->columns ? "{" : ",\n{", out);
        json_print_text(out, table->cells[i % table->columns].text);
        fputs(": ", out);
        if (table->cells[i].text)
            json_print_text(out, table->cells[i].text);
        else
            json_print_number(out, table->cells[i].number);
        fputs(ends_row(table, i) && !table->left_open ? "}" : "", out);
    }
    fputs(table->left_open ? "" : table->single ? "\n" : "\n]\n", out);
}

/* A phone has room for so many columns side by side, below the row's first cell. */
enum { PHONE_COLUMNS = 4 };

/* With more columns than that, each cell carries its heading. */
static bool is_labelled(const Table *table) {
    return table->columns > 1 + PHONE_COLUMNS;
}

/* A closing remark in parentheses, such as an interval, moves to the next line as a whole. */
static void print_html_words(const char *text, FILE *out) {
    const char *remark = strstr(text, " (");
    LongString lead = {""};
    if (!remark || strcspn(remark, ")") + 1 != strlen(remark)) {
        html_print_text(out, text);
        return;
    }
    APPEND(lead.text, "%.*s ", (int)(remark - text), text);
    html_print_text(out, lead.text);
    fputs("<span class=\"whole\">", out);
    html_print_text(out, remark + 1);
    fputs("</span>", out);
}

static void print_html_cell(const Table *table, size_t i, FILE *out) {
    enum { MAX_SHORT_WIDTH = 24 };
    const Cell *cell = &table->cells[i];
    const char *tag = i < table->columns ? "th" : "td";
    bool is_right = is_right_aligned(table, i), is_long = text_width(cell->text) > MAX_SHORT_WIDTH;
    fprintf(out, "<%s", tag);
    if (is_right || is_long)
        fprintf(out, " class=\"%s\"", !is_long ? "right" : is_right ? "right long" : "long");
    if (is_labelled(table) && i >= table->columns) {
        fputs(" data-heading=\"", out);
        html_print_text(out, table->cells[i % table->columns].text);
        fputc('"', out);
    }
    fputc('>', out);
    if (cell->section)
        fprintf(out, "<a href=\"#section%zu\">", cell->section);
    print_html_words(cell->text, out);
    fputs(cell->section ? "</a>" : "", out);
    if (cell->bar)
        html_print_bar(out, cell->bar, cell->number);
    fprintf(out, "</%s>", tag);
}

static void print_html(const Table *table, FILE *out) {
    if (is_labelled(table))
        fputs("<table class=\"wide labelled\" style=\"--columns:2\">", out);
    else if (table->columns >= PHONE_COLUMNS && !(table->right_aligned & 1))
        fprintf(out, "<table class=\"wide\" style=\"--columns:%zu\">", table->columns - 1);
    else
        fputs("<table>", out);
    for (size_t first = 0; first < table->count; first += table->columns) {
        fputs(first == 0 ? "<thead><tr>" : "<tr>", out);
        for (size_t column = 0; column < table->columns; column++)
            print_html_cell(table, first + column, out);
        fputs(first == 0 ? "</tr></thead>\n" : "</tr>\n", out);
    }
    fputs("</table>\n", out);
    if (table->footnote) {
        fputs("<p class=\"quiet\">", out);
        html_print_text(out, table->footnote);
        fputs("</p>\n", out);
    }
}

static void spell_numbers(Table *table) {
    for (Cell *cell = table->cells; cell < table->cells + table->count; cell++) {
        if (!cell->text)
            cell->text = strdup(number_text(cell->number).text);
        table->out_of_memory |= !cell->text;
    }
}

void table_free(Table *table) {
    for (size_t i = 0; i < table->count; i++)
        free(table->cells[i].text);
    free(table->cells);
}

bool table_finish(Table *table, FILE *out, Format format, Error *error) {
    static void (*const printers[])(const Table *, FILE *) = {print_aligned, print_csv, print_json,
                                                              print_html};
    if (format != FORMAT_CSV && format != FORMAT_JSON)
        spell_numbers(table);
    if (out && !table->out_of_memory)
        printers[format](table, out);
    table_free(table);
    return !table->out_of_memory || FAIL_MEMORY(error);
}

bool table_finish_with_lists(Table *table, NamedTable *lists, size_t count, FILE *out,
                             Format format, Error *error) {
    FILE *json = format == FORMAT_JSON ? out : NULL;
    table->left_open = json != NULL;
    bool printed = table_finish(table, out, format, error);
    for (size_t i = 0; i < count; i++) {
        if (json)
            fprintf(json, ",\n\"%s\": ", lists[i].name);
        printed &= table_finish(&lists[i].table, json, format, error);
    }
    fputs(json ? "}\n" : "", out);
    return printed;
}

bool table_finish_under(FILE *out, const char *heading, Table table, Error *error) {
    if (table_has_rows(&table))
        fprintf(out, "\n%s:\n\n", heading);
    return table_finish(&table, table_has_rows(&table) ? out : NULL, FORMAT_TABLE, error);
}

bool table_save(Table table, const char *path, Error *error) {
    FILE *file = NULL;
    bool created = file_create(path, &file, error);
    bool printed = table_finish(&table, file, FORMAT_CSV, error);
    return created && file_close(file, path, error) && printed;
}
