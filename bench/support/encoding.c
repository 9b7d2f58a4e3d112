#include "encoding.h"

#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>

static bool convert_utf16(char **content, size_t *bytes) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    size_t room = *bytes / 2 * 3;
    char *text = calloc(room + 1, 1), *to = text, *from = *content;
    bool converted = text && iconv(converter, &from, bytes, &to, &room) != (size_t)-1;
    iconv_close(converter);
    free(*content);
    *content = text;
    *bytes = (size_t)(to - text);
    return converted;
}

bool encoding_to_text(const char *path, char **content, size_t bytes, Error *error) {
    bool converted = !encoding_is_utf16(*content) || convert_utf16(content, &bytes);
    if (!converted || strlen(*content) != bytes) {
        free(*content);
        *content = NULL;
        return FAIL(error, EXIT_USAGE,
                    "%s is not a text file in UTF-8, or in UTF-16 with a byte order mark", path);
    }
    if (starts_with(*content, "\uFEFF"))
        memmove(*content, *content + 3, bytes - 2);
    return true;
}
