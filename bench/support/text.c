#include "text.h"

#include "macros.h"

#include <math.h>
#include <stdarg.h>

enum { LINE_COLUMNS = 100 };

void text_append(char *text, size_t size, const char *format, ...) {
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}

static size_t width_of(const char *text, size_t bytes) {
    size_t width = 0;
    for (size_t i = 0; i < bytes; i++)
        width += (text[i] & 0xC0) != 0x80;
    return width;
}

size_t text_width(const char *text) {
    return width_of(text, strlen(text));
}

static void print_bytes(FILE *out, const char *text, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        fputc((unsigned char)text[i] < ' ' || text[i] == 0x7F ? ' ' : text[i], out);
}

void text_print(FILE *out, const char *text) {
    print_bytes(out, text, strlen(text));
}

void text_print_wrapped(FILE *out, const char *lead, const char *text) {
    size_t indent = text_width(lead), column = indent;
    text_print(out, lead);
    while (*text) {
        size_t bytes = strcspn(text, " "), width = width_of(text, bytes);
        if (column > indent && column + 1 + width > LINE_COLUMNS) {
            fprintf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (column > indent) {
            fputc(' ', out);
            column++;
        }
        print_bytes(out, text, bytes);
        column += width;
        text += bytes + strspn(text + bytes, " ");
    }
    fputc('\n', out);
}

ShortString short_string(const char *format, ...) {
    ShortString result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static ShortString with_commas(double whole) {
    ShortString digits = short_string("%.0f", whole), result = {""};
    size_t length = strlen(digits.text);
    for (size_t i = 0; i < length; i++)
        APPEND(result.text, "%s%c", i > 0 && (length - i) % 3 == 0 ? "," : "", digits.text[i]);
    return result;
}

static double three_digits(double value) {
    double unit = pow(10, floor(log10(value)) - 2);
    return round(value / unit) * unit;
}

ShortString format_figure(double value) {
    if (!isfinite(value) || value <= 0)
        return isnan(value) ? short_string("?") : short_string("%.3g", value);
    double rounded = three_digits(value);
    int decimals = 2 - (int)floor(log10(rounded * 1.0001));
    return decimals > 0 ? short_string("%.*f", decimals, rounded) : with_commas(rounded);
}

/* `value` in the largest of `units`, each 1000 times the last, that keeps it at 1 or more. */
static ShortString scaled(double value, const char *const *units, size_t count, const char *gap) {
    size_t unit = 0;
    for (; unit + 1 < count && value >= 999.5; unit++)
        value /= 1000;
    return short_string("%s%s%s", format_figure(value).text, gap, units[unit]);
}

ShortString format_count(double count) {
    static const char *const units[] = {"", "k", "M", "G", "T"};
    return count >= 0 && count < 10000 ? with_commas(count)
                                       : scaled(count, units, COUNT_OF(units), "");
}

ShortString format_seconds(double seconds) {
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    return scaled(seconds * 1e9, units, COUNT_OF(units), " ");
}

ShortString seconds_or_dash(double seconds) {
    return isnan(seconds) ? short_string("-") : format_seconds(seconds);
}

ShortString format_rate(double per_second, const char *unit) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    return short_string("%s%s/s", scaled(per_second, prefixes, COUNT_OF(prefixes), " ").text, unit);
}

ShortString format_bytes(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; unit + 1 < COUNT_OF(units) && bytes >= 999.5; unit++)
        bytes /= 1024;
    return short_string("%.3g %s", bytes, units[unit]);
}

ShortString format_ratio(double ratio) {
    return ratio < 0.1
               ? short_string("%.*f×", ratio > 1e-9 ? 1 - (int)floor(log10(ratio)) : 0, ratio)
           : ratio < 1 ? short_string("%.2f×", ratio)
                       : short_string("%s×", format_figure(ratio).text);
}

ShortString format_percent(double share) {
    int decimals = share < 0.095 ? 1 : 0;
    return isnan(share) ? short_string("?") : short_string("%.*f%%", decimals, 100 * share);
}

ShortString without_trailing_zeros(ShortString figure) {
    const char *point = strchr(figure.text, '.');
    if (!point)
        return figure;
    const char *rest = point + 1 + strspn(point + 1, "0123456789"), *end = rest;
    while (end[-1] == '0')
        end--;
    return short_string("%.*s%s", (int)(end - (end[-1] == '.') - figure.text), figure.text, rest);
}
