#ifndef SUPPORT_ENCODING_H
#define SUPPORT_ENCODING_H

#include "error.h"

#include <string.h>

static inline bool encoding_is_utf16(const char *content) {
    return strncmp(content, "\xFF\xFE", 2) == 0 || strncmp(content, "\xFE\xFF", 2) == 0;
}

/* Turns a file's content, a malloc block with a NUL after it, into text without a byte order mark.
 * UTF-16 must start with one. A failure frees the content. */
bool encoding_to_text(const char *path, char **content, size_t bytes, Error *error);

#endif
