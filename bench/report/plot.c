#include "plot.h"

#include "core/machine/threads.h"
#include "support/macros.h"
#include "support/process.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_ROWS_ON_A_SCREEN = 16 };

static const char *const drawing_scripts[] = {
    "style.gp", "time.gp",   "speedup.gp",  "phases.gp",    "shrink.gp",    "roofline.gp",
    "reuse.gp", "energy.gp", "brackets.gp", "estimates.gp", "precision.gp", "map.gp"};
static const char *const palette[] = {"#000000", "#E69F00", "#56B4E9", "#009E73", "#0072B2",
                                      "#D55E00", "#CC79A7", "#BBBBBB", "#002B55"};

static bool copy_script(const char *name, const Path *folder, Error *error) {
    Path from = path_join(path_of_resource("plots").text, name), to = path_join(folder->text, name);
    char *content = NULL;
    size_t bytes = 0;
    FILE *file = NULL;
    bool copied = file_read(from.text, 1 << 20, &content, &bytes, error) &&
                  file_create(to.text, &file, error);
    if (copied) {
        fputs(content, file);
        copied = file_close(file, to.text, error);
    }
    free(content);
    return copied;
}

void gallery_open(Gallery *gallery, const char *folder) {
    gallery->folder = path_join(folder, "plots");
    gallery->count = 0;
    gallery->error = (Error){EXIT_DONE, ""};
    bool opened = folder_create(gallery->folder.text, &gallery->error);
    for (size_t i = 0; i < COUNT_OF(drawing_scripts) && opened; i++)
        opened = copy_script(drawing_scripts[i], &gallery->folder, &gallery->error);
}

/* A name that is safe for a file and for gnuplot, and that no other figure or script has. */
static ShortString unique_name(const Gallery *gallery, const char *wanted) {
    ShortString name = short_string("%.80s", wanted);
    for (char *c = name.text; *c; c++)
        *c = isalnum((unsigned char)*c) ? *c : c == name.text ? 'x' : '-';
    for (size_t i = 0; i < gallery->count; i++)
        if (same(gallery->figures[i].name.text, name.text))
            APPEND(name.text, "-%zu", gallery->count);
    return name;
}

static Path file_of(const Plot *plot, const char *ending) {
    return path_join(plot->gallery->folder.text,
                     short_string("%s.%s", plot->figure->name.text, ending).text);
}

/* gnuplot runs backticks inside double quotes, and lets a newline end a single-quoted string. */
static void print_quoted(FILE *script, const char *text) {
    fputc('\'', script);
    for (; *text; text++) {
        if (*text == '\'' || *text == '`')
            fputs("’", script);
        else
            fputc(iscntrl((unsigned char)*text) ? ' ' : *text == '\\' ? '/' : *text, script);
    }
    fputc('\'', script);
}

void plot_text(const Plot *plot, const char *variable, const char *text) {
    fprintf(plot->script, "%s = ", variable);
    print_quoted(plot->script, text);
    fputc('\n', plot->script);
}

bool plot_open_rows(Plot *plot, Gallery *gallery, const char *name, const char *title,
                    size_t rows) {
    if (gallery->count == MAX_FIGURES || gallery->error.status != EXIT_DONE)
        return false;
    *plot = (Plot){.gallery = gallery,
                   .figure = &gallery->figures[gallery->count],
                   .is_tall = rows > MAX_ROWS_ON_A_SCREEN,
                   .x = {INFINITY, -INFINITY},
                   .y = {INFINITY, -INFINITY}};
    *plot->figure = (Figure){.name = unique_name(gallery, name)};
    if (!file_create(file_of(plot, "gp").text, &plot->script, &gallery->error))
        return false;
    if (!file_create(file_of(plot, "dat").text, &plot->data, &gallery->error)) {
        fclose(plot->script);
        return false;
    }
    const char *file = plot->figure->name.text;
    fprintf(plot->script,
            "# `breakeven report` writes this folder anew, so edit a copy of it.\n"
            "# To draw: gnuplot %s.gp, or gnuplot -e \"ending='png'\" %s.gp\nreset\n",
            file, file);
    plot_text(plot, "name", file);
    APPEND(plot->figure->title, "%s", title);
    const char *colon = strstr(title, ": ");
    LongString heading = {""};
    APPEND(heading.text, "%.*s", (int)(colon ? (size_t)(colon - title) : strlen(title)), title);
    plot_text(plot, "heading", heading.text);
    plot_text(plot, "subheading", colon ? colon + 2 : "");
    fprintf(plot->script, "rows = %zu\ntall = %d\nload 'style.gp'\n", rows, plot->is_tall);
    return true;
}

bool plot_open(Plot *plot, Gallery *gallery, const char *name, const char *title) {
    return plot_open_rows(plot, gallery, name, title, 0);
}

/* A long label keeps its end, which is the telling part of a path or a list of options. gnuplot
 * reads a tick's label as a format, so % is doubled. */
void plot_row_label(Plot *plot, size_t row, const char *label) {
    enum { MAX_WIDTH = 30 };
    LongString text = {""};
    APPEND(text.text, "%s", text_width(label) > MAX_WIDTH ? "…" : "");
    while (text_width(label) > MAX_WIDTH || (*label & 0xC0) == 0x80)
        label++;
    if (text_width(label) > plot->label_width)
        plot->label_width = text_width(label);
    for (; *label; label++)
        APPEND(text.text, *label == '%' ? "%%%c" : "%c", *label);
    fputs("set ytics add (", plot->script);
    print_quoted(plot->script, text.text);
    fprintf(plot->script, " %zu)\n", row);
}

void plot_series(Plot *plot, const char *title, Colour colour) {
    plot->waiting_title = title;
    plot->waiting_colour = colour;
    plot->rows = 0;
}

/* Labels in the data are only ever printed, so only their quotes and line ends matter. */
void plot_row(Plot *plot, double x, double y, double third, double fourth, const char *label) {
    if (!isfinite(x) || !isfinite(y))
        return;
    if (plot->rows++ == 0) {
        fprintf(plot->data, "%s# %s\n", plot->series++ ? "\n\n" : "", plot->waiting_title);
        APPEND(plot->titles, " \"%s\"", plot->waiting_title);
        APPEND(plot->colours, " %s", palette[plot->waiting_colour]);
    }
    fprintf(plot->data, "%.6g %.4g %.4g %.4g \"", x, y, third, fourth);
    for (; *label; label++)
        fputc(iscntrl((unsigned char)*label) || strchr("\"\\`", *label) ? ' ' : *label, plot->data);
    fputs("\"\n", plot->data);
    plot->x = (Span){fmin(plot->x.low, x), fmax(plot->x.high, x)};
    plot->y = (Span){fmin(plot->y.low, y), fmax(plot->y.high, y)};
}

/* The share of the plot's width that the row labels need. gnuplot would compute it for the large
 * font. */
static double label_share(const Plot *plot) {
    return plot->label_width ? 0.04 + 0.0155 * (double)plot->label_width : 0;
}

/* Marks at powers of ten; over a short span also at 2 and 5, and over a long one at fewer. */
static void print_scale(const Plot *plot, const char *axis, Span span,
                        ShortString (*format)(double)) {
    static const double marks[] = {1, 2, 5};
    double decades = log10(span.high / span.low);
    double room = axis[0] == 'y' ? 9 : 7 * (1 - label_share(plot));
    int stride = 1 + (int)(decades / room);
    fprintf(plot->script, "set logscale %s\nset %srange [%.4g:%.4g]\nset %stics ('' %.4g 1", axis,
            axis, span.low, span.high, axis, span.low / 2);
    for (int power = (int)floor(log10(span.low)); power <= (int)ceil(log10(span.high)); power++) {
        for (size_t i = 0; i < (decades < 2.5 * (1 - label_share(plot)) ? COUNT_OF(marks) : 1) &&
                           power % stride == 0;
             i++) {
            double value = marks[i] * pow(10, power);
            fputs(", ", plot->script);
            print_quoted(plot->script, without_trailing_zeros(format(value)).text);
            fprintf(plot->script, " %g", value);
        }
    }
    fputs(")\n", plot->script);
}

void plot_axis(const Plot *plot, char axis, const char *label, Span span,
               ShortString (*format)(double)) {
    if (!(span.low > 0 && span.high > span.low && isfinite(span.high)))
        return;
    fprintf(plot->script, "set %clabel ", axis);
    print_quoted(plot->script, label);
    fputc('\n', plot->script);
    print_scale(plot, axis == 'x' ? "x" : "y", span, format);
    if (axis == 'x' && plot->is_tall)
        print_scale(plot, "x2", span, format);
}

void plot_close(Plot *plot, const char *drawing_script) {
    Gallery *gallery = plot->gallery;
    if (plot->label_width)
        fprintf(plot->script, "set lmargin at screen %.3f\n", label_share(plot));
    fprintf(plot->script, "series = %zu\n", plot->series);
    plot_text(plot, "titles", plot->titles);
    plot_text(plot, "colours", plot->colours);
    fprintf(plot->script, "load '%s'\nunset output\n", drawing_script);
    bool script_closed = file_close(plot->script, file_of(plot, "gp").text, &gallery->error);
    bool data_closed = file_close(plot->data, file_of(plot, "dat").text, &gallery->error);
    if (script_closed && data_closed && plot->series > 0) {
        gallery->count++;
    } else {
        unlink(file_of(plot, "gp").text);
        unlink(file_of(plot, "dat").text);
    }
}

/* Draws every `stride`th figure from `first` on. -d skips the user's own start-up file. */
static Process start_gnuplot(const Gallery *gallery, const char *setting, size_t first,
                             size_t stride) {
    static ShortString scripts[MAX_FIGURES];
    const char *command[MAX_FIGURES + 5] = {"gnuplot", "-d", "-e", setting};
    for (size_t i = first, word = 4; i < gallery->count; i += stride) {
        scripts[i] = short_string("%s.gp", gallery->figures[i].name.text);
        command[word++] = scripts[i].text;
    }
    return process_start(command, gallery->folder.text, stderr);
}

/* Compressing a PNG takes some thirty times as long as writing an SVG, so processes share those. */
bool gallery_draw(const Gallery *gallery, Error *error) {
    enum { MAX_SHARES = 8, MIN_FIGURES_A_SHARE = 25 };
    *error = gallery->error;
    if (error->status != EXIT_DONE || gallery->count == 0)
        return error->status == EXIT_DONE;
    size_t shares = 1;
    while (shares < MAX_SHARES && shares < (size_t)threads_cpu_count() &&
           (shares + 1) * MIN_FIGURES_A_SHARE <= gallery->count)
        shares++;
    Process svg = start_gnuplot(gallery, "ending='svg'", 0, 1), pngs[MAX_SHARES];
    for (size_t i = 0; i < shares; i++)
        pngs[i] = start_gnuplot(gallery, "ending='png'", i, shares);
    ProcessEnd svg_end = process_wait(svg, error);
    bool drawn = svg_end == PROCESS_DONE;
    for (size_t i = 0; i < shares; i++)
        drawn &= process_wait(pngs[i], error) == PROCESS_DONE;
    if (svg_end == PROCESS_ABSENT)
        return FAIL(error, EXIT_FAILED,
                    "gnuplot is not installed (Debian: apt install gnuplot-nox).  Stored results "
                    "can be drawn later, on any machine.");
    return drawn || FAIL_WITHIN(error, "gnuplot must be version 5.2 or newer");
}
