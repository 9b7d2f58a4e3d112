#ifndef SUPPORT_ENCODING_H
#define SUPPORT_ENCODING_H

#include "text.h"

static inline bool encoding_is_utf16(const char *content) {
    return starts_with(content, "\xFF\xFE") || starts_with(content, "\xFE\xFF");
}

/* Turns a file's content, a malloc block with a NUL after it, into text without a byte order mark.
 * UTF-16 must start with one. A failure frees the content. */
bool encoding_to_text(const char *path, char **content, size_t bytes, Error *error);

#endif
