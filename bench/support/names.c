#include "names.h"

#include <ctype.h>

enum { MAX_STEM_BYTES = 60 };

static bool is_plain(const char *text, const char *marks) {
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_' && !strchr(marks, *at))
            return false;
    return *text != '\0';
}

bool name_check(const char *what, const char *name, const char *marks, Error *error) {
    if (strlen(name) >= sizeof(ShortString))
        return FAIL(error, EXIT_USAGE, "the %s '%.40s...' is longer than the limit of %zu", what,
                    name, sizeof(ShortString) - 1);
    return (is_plain(name, marks) && !strchr(marks, *name)) ||
           FAIL(error, EXIT_USAGE,
                "the %s '%s' must begin with a letter or digit, and hold only those and '_%s'",
                what, name, marks);
}

ShortString name_for_files(const char *label) {
    ShortString name = {""};
    size_t length = 0;
    for (const char *at = label; *at && length < MAX_STEM_BYTES; at++) {
        if (isalnum((unsigned char)*at) || (length > 0 && strchr("._", *at)))
            name.text[length++] = (char)tolower((unsigned char)*at);
        else if (length > 0 && name.text[length - 1] != '-')
            name.text[length++] = '-';
    }
    if (length > 0 && name.text[length - 1] == '-')
        name.text[length - 1] = '\0';
    return length ? name : short_string("gpu");
}

void name_print_for_shell(FILE *out, const char *text) {
    if (is_plain(text, "-./:,+=")) {
        fputs(text, out);
        return;
    }
    fputc('\'', out);
    for (const char *at = text; *at; at++)
        fprintf(out, *at == '\'' ? "'\\'%c" : "%c", *at);
    fputc('\'', out);
}
