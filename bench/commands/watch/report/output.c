#include "gains_text.h"

#include "advice.h"
#include "gains_data.h"
#include "report/html.h"

#include <math.h>

enum { ROWS_ON_SCREEN = 6, ROWS_ON_PAGE = 60, NAME_ON_SCREEN = 40 };

typedef void AddCells(Table *table, const Gains *gains, size_t site);

static ShortString format_gain(double cpu_s, double gpu_s) {
    return isnan(gpu_s) ? short_string("-")
                        : short_string("%s (%s)", format_seconds(gpu_s).text,
                                       format_ratio(cpu_s / gpu_s).text);
}

static void add_call(Table *table, const Gains *gains, size_t i) {
    const Site *site = &gains->recording->sites[i];
    const Gain *gain = &gains->sites[i];
    table_text(table, format_gain(site->cpu_s, gain->gpu_s).text);
    table_text(table, format_gain(site->cpu_s, gain->kept_s).text);
    table_text(table, basis_of(gain) ? basis_of(gain) : "");
}

static ShortString bytes_per_call(const Site *site, double bytes) {
    return isnan(bytes) ? short_string("-") : format_bytes(bytes / (double)site->calls);
}

static void add_region(Table *table, const Gains *gains, size_t i) {
    const Site *site = &gains->recording->sites[i];
    const Gain *gain = &gains->sites[i];
    double calls = (double)site->calls;
    table_number(table, site->threads ? (double)site->threads : NAN);
    if (gains->recording->program.bytes != BYTES_UNASKED) {
        table_text(table, bytes_per_call(site, site->bytes_in).text);
        table_text(table, bytes_per_call(site, site->serial_bytes_in).text);
        table_text(table, seconds_or_dash(gain->copies_s / calls).text);
    }
    table_text(table,
               gain->to_beat_s > 0 ? format_seconds(gain->to_beat_s / calls).text : "none can");
    table_text(table, format_ratio(gains_limit(gains, site->cpu_s)).text);
}

static void add_other(Table *table, const Gains *gains, size_t i) {
    const Site *site = &gains->recording->sites[i];
    const char *file = path_last_name(site->library);
    table_text(table,
               same(file, site->name) ? "" : short_string("%.*s", NAME_ON_SCREEN, file).text);
}

/* Every table starts with these. */
static void start_row(Table *table, const Gains *gains, const char *name, double calls,
                      double seconds) {
    table_text(table, name);
    if (!isnan(calls))
        table_text(table, calls > 0 ? format_count(calls).text : "");
    table_text(table, format_seconds(seconds).text);
    table_text(table, format_percent(seconds / gains->recording->program.wall_s).text);
}

static void end_row(Table *table) {
    while (!table->out_of_memory && table->count % table->columns)
        table_text(table, "");
}

/* The longest sites of a kind, and the rest in one row. On a screen, any under 0.5% is among the
 * rest.
 */
static Table sites_table(const Gains *gains, SiteKind kind, const char *headings,
                         AddCells *add_cells, size_t most_rows) {
    const Recording *recording = gains->recording;
    Table table = table_start(headings);
    size_t rows = 0, rest = 0;
    double rest_s = 0, rest_calls = 0, shown_s = 0;
    for (size_t i = 0; i < recording->count; i++) {
        const Site *site = &recording->sites[i];
        if (site->kind != kind)
            continue;
        bool is_negligible =
            most_rows == ROWS_ON_SCREEN && site->cpu_s < recording->program.wall_s / 200;
        shown_s += site->cpu_s;
        if (rows == most_rows || is_negligible) {
            rest++;
            rest_s += site->cpu_s;
            rest_calls += (double)site->calls;
            continue;
        }
        ShortString name =
            short_string("%.*s%s%s", most_rows == ROWS_ON_SCREEN ? NAME_ON_SCREEN : 90, site->name,
                         site->shape[0] ? " " : "", site->shape);
        start_row(&table, gains, name.text, kind == SITE_OTHER ? NAN : (double)site->calls,
                  site->cpu_s);
        add_cells(&table, gains, i);
        rows++;
    }
    if (rest > 0)
        start_row(&table, gains, short_string("%zu %s", rest, rows ? "more" : "brief").text,
                  kind == SITE_OTHER ? NAN : rest_calls, rest_s);
    end_row(&table);
    double unsampled_s = recording_unexplained_s(recording) - shown_s;
    if (kind == SITE_OTHER && recording->program.is_sampled &&
        unsampled_s > recording->program.wall_s / 200)
        start_row(&table, gains, "waiting, or in the kernel", NAN, unsampled_s);
    end_row(&table);
    return table;
}

enum { SECTIONS = 3 };

static void find_sections(const Gains *gains, size_t most_rows, NamedTable sections[SECTIONS]) {
    bool has_bytes = gains->recording->program.bytes != BYTES_UNASKED;
    sections[0] = (NamedTable){
        "Library calls",
        sites_table(gains, SITE_LIBRARY,
                    gains->by_cupy
                        ? "routine|>calls|>time|>share|>GPU, CuPy's copies|>kept on the GPU|basis"
                        : "routine|>calls|>time|>share|>GPU, plain copies|>kept on the GPU|basis",
                    add_call, most_rows)};
    sections[1] = (NamedTable){
        "OpenMP regions",
        sites_table(
            gains, SITE_REGION,
            has_bytes
                ? "region|>calls|>time|>share|>threads|>touches|>before it|>copies|>to beat|>limit"
                : "region|>calls|>time|>share|>threads|>to beat|>limit",
            add_region, most_rows)};
    sections[1].table.footnote =
        has_bytes
            ? "A call's bytes, those of the serial code before it, its copies, and what its "
              "kernel must beat.\nThe limit is the program's gain if the region took no time."
            : "To gain anything, a call's kernel and its copies must take less than \"to beat\".\n"
              "The limit is the program's gain if the region took no time.";
    sections[2] =
        (NamedTable){"Unexplained",
                     sites_table(gains, SITE_OTHER, "where|>time|>share|in", add_other, most_rows)};
}

typedef struct {
    const char *lead;
    const LongString *sentence;
} Line;

enum { LINES_ABOVE = 6, LINES = 8 };

static void find_lines(const Advice *advice, Line lines[LINES]) {
    const Line all[LINES] = {{"", &advice->opening},
                             {"Warning: ", &advice->warning},
                             {"First: ", &advice->first},
                             {"Whole program: ", &advice->whole},
                             {"Best case: ", &advice->kept},
                             {"Regions: ", &advice->regions},
                             {"", &advice->gaps},
                             {"", &advice->basis}};
    memcpy(lines, all, sizeof all);
}

static void print_lines(FILE *out, const Line *lines, size_t count) {
    bool any = false;
    for (const Line *line = lines; line < lines + count; line++) {
        if (!line->sentence->text[0])
            continue;
        fputs(any ? "" : "\n", out);
        any = true;
        text_print_wrapped(out, line->lead, line->sentence->text);
    }
}

static bool print_screen(FILE *out, const Gains *gains, Error *error) {
    Advice advice = advice_on(gains);
    Line lines[LINES];
    NamedTable sections[SECTIONS];
    bool printed = true;
    find_lines(&advice, lines);
    find_sections(gains, ROWS_ON_SCREEN, sections);
    print_lines(out, lines, 1);
    print_lines(out, lines + 1, LINES_ABOVE - 1);
    for (NamedTable *section = sections; section < sections + SECTIONS; section++)
        printed &= table_finish_under(out, section->name, section->table, error);
    print_lines(out, lines + LINES_ABOVE, LINES - LINES_ABOVE);
    return printed;
}

static void add_lines(const Page *page, const Line *lines, size_t count) {
    for (const Line *line = lines; line < lines + count; line++) {
        if (!line->sentence->text[0])
            continue;
        html_element(page, "<p><b>", line->lead, "</b>");
        html_sentence(page, "", line->sentence->text, "</p>\n");
    }
}

static bool write_page(const Gains *gains, const char *path, Error *error) {
    Advice advice = advice_on(gains);
    Line lines[LINES];
    NamedTable sections[SECTIONS];
    Page page;
    if (!html_open(&page, path, "What would this program gain?", NULL, error))
        return false;
    find_lines(&advice, lines);
    find_sections(gains, ROWS_ON_PAGE, sections);
    add_lines(&page, lines, LINES_ABOVE);
    for (NamedTable *section = sections; section < sections + SECTIONS; section++)
        html_table_under(&page, 2, section->name, section->table);
    add_lines(&page, lines + LINES_ABOVE, LINES - LINES_ABOVE);
    html_element(&page, "<p class=\"quiet\">Recorded on ", gains->recording->program.cpu, ", ");
    html_element(&page, "", short_string("%.10s", gains->recording->program.date).text, ".</p>\n");
    return html_close(&page);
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
           write_page(gains, path_join(folder, "watch.html").text, error);
}
