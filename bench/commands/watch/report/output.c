#include "output.h"

#include "advice.h"
#include "data.h"
#include "page.h"
#include "tables.h"

enum { MAX_ROWS = 6, MAX_PARTS = 2 };

static bool print_packages(FILE *out, const Gains *gains, Error *error) {
    PackageRow rows[MAX_PACKAGE_ROWS];
    size_t count = package_rows(gains, MAX_PARTS, rows);
    Table table = table_start("where|>time|>share|mostly");
    for (const PackageRow *row = rows; row < rows + count; row++) {
        table_text(&table, row->name);
        table_text(&table, format_seconds(row->seconds).text);
        table_text(&table, share_of(gains, row->seconds).text);
        table_text(&table, row->parts.text);
    }
    fputc('\n', out);
    return table_finish(&table, out, FORMAT_TABLE, error);
}

static void print_paragraph(FILE *out, const char *lead, const LongString *sentence) {
    if (!sentence->text[0])
        return;
    fputc('\n', out);
    text_print_wrapped(out, lead, sentence->text);
}

/* A command has its own line, and is never broken. */
static void print_suggestion(FILE *out, const char *lead, const Suggestion *suggestion) {
    print_paragraph(out, lead, &suggestion->words);
    if (!suggestion->command.text[0])
        return;
    fprintf(out, "%*s", (int)text_width(lead) + 2, "");
    text_print(out, suggestion->command.text);
    fputc('\n', out);
}

static bool print_screen(FILE *out, const Gains *gains, Error *error) {
    Advice advice = advice_on(gains, FOR_USER);
    print_paragraph(out, "", &advice.answer);
    print_paragraph(out, "Warning: ", &advice.warning);
    bool printed = print_packages(out, gains, error);
    for (size_t i = 0; i < MAX_STEPS; i++)
        print_suggestion(out, i == 0 ? "First: " : "Also:  ", &advice.steps[i]);
    for (size_t i = 0; i < MAX_SIMILAR; i++)
        print_suggestion(out, "- ", &advice.similar[i]);
    if (advice.plan.verdict != VERDICT_FAILED) {
        printed &= table_finish_under(out, "Library calls", calls_table(gains, MAX_ROWS), error);
        printed &=
            table_finish_under(out, "Your OpenMP regions", regions_table(gains, MAX_ROWS), error);
    }
    for (size_t i = 0; i < NOTES; i++)
        print_paragraph(out, "", &advice.notes[i]);
    print_paragraph(out, "", &advice.basis);
    return printed;
}

bool print_gains(FILE *out, const Gains *gains, Format format, Error *error) {
    return format == FORMAT_TABLE ? print_screen(out, gains, error)
                                  : print_gains_data(out, gains, format, error);
}

bool write_gains(const Gains *gains, const char *folder, Error *error) {
    Path path = path_join(folder, "watch.json");
    FILE *file = NULL;
    if (!folder_create(folder, error) || !file_create(path.text, &file, error))
        return false;
    bool printed = print_gains_data(file, gains, FORMAT_JSON, error);
    return file_close(file, path.text, error) && printed &&
           write_gains_page(gains, path_join(folder, "watch.html").text, error);
}
