#include "form.h"

#include "support/files.h"

#include <regex.h>
#include <stdlib.h>

enum { MAX_SOURCE_BYTES = 64 << 20 };

static bool has_line(const char *text, const char *pattern) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

SourceForm form_of_source(const char *path) {
    static const char pragma[] = "^[[:blank:]]*#[^[:alnum:]]*pragma[^[:alnum:]]+breakeven|"
                                 "_Pragma[[:blank:]]*\\([[:blank:]]*\"breakeven";
    const char *ending = strrchr(path_last_name(path), '.');
    char *text = NULL;
    size_t bytes = 0;
    if (!file_read(path, MAX_SOURCE_BYTES, &text, &bytes, &(Error){0}))
        return SOURCE_OF_PROGRAM;
    SourceForm form = has_line(text, pragma) ? SOURCE_MARKED
                      : ending && same(ending, ".c") && !has_line(text, "\\bmain\\b")
                          ? SOURCE_WITHOUT_MAIN
                          : SOURCE_OF_PROGRAM;
    free(text);
    return form;
}
