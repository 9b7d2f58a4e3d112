#include "escape.h"

#include <math.h>

ShortString number_text(double number) {
    bool whole = number == floor(number) && fabs(number) < 1e15;
    return isfinite(number) ? short_string("%.*g", whole ? 15 : 6, number) : short_string("%s", "");
}

/* How many bytes the UTF-8 character at `text` has, or 0 if it is none. */
static size_t character_bytes(const unsigned char *text) {
    size_t bytes = *text < 0x80   ? 1
                   : *text < 0xC2 ? 0
                   : *text < 0xE0 ? 2
                   : *text < 0xF0 ? 3
                   : *text < 0xF5 ? 4
                                  : 0;
    for (size_t i = 1; i < bytes; i++)
        if ((text[i] & 0xC0) != 0x80)
            return 0;
    return bytes;
}

/* A byte that is not UTF-8 is taken for Latin-1, as JSON must be valid Unicode. With < spelt
 * as a number, it can stand in a page's script element. */
void json_print_text(FILE *out, const char *text) {
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t bytes = character_bytes(at);
        if (bytes == 0 || *at < ' ' || strchr("\"\\<", *at))
            fprintf(out, "\\u%04x", *at++);
        else
            at += fwrite(at, 1, bytes, out) == bytes ? bytes : strlen((const char *)at);
    }
    fputc('"', out);
}

void json_print_number(FILE *out, double number) {
    fputs(isfinite(number) ? number_text(number).text : "null", out);
}

void html_print_text(FILE *out, const char *text) {
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
    }
}

void html_print_bar(FILE *out, const char *class, double share) {
    if (share > 0)
        fprintf(out, "<span class=\"bar %s%s\" style=\"width:%.2f%%;min-width:1px\"></span>", class,
                share > 1.001 ? " beyond" : "", 100 * fmin(1, share));
}
