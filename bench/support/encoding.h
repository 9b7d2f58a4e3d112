#ifndef SUPPORT_ENCODING_H
#define SUPPORT_ENCODING_H

#include <stddef.h>

/* Turns a file's content, a NUL-terminated malloc block, into UTF-8 with no byte order mark and no
 * invisible or non-breaking spaces. Returns NULL, or why it is not text. */
const char *encoding_to_utf8(char **content, size_t bytes);

#endif
