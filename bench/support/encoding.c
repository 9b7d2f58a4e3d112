#include "encoding.h"

#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Without a mark, UTF-16 shows in the zero halves of its first characters. */
static const char *utf16_kind(const char *text, size_t bytes) {
    if (bytes < 4)
        return NULL;
    if (memcmp(text, "\xFF\xFE", 2) == 0 || (text[0] && !text[1] && text[2] && !text[3]))
        return "UTF-16LE";
    if (memcmp(text, "\xFE\xFF", 2) == 0 || (!text[0] && text[1] && !text[2] && text[3]))
        return "UTF-16BE";
    return NULL;
}

static const char *convert(const char *kind, char **content, size_t *bytes) {
    iconv_t converter = iconv_open("UTF-8", kind);
    if ((intptr_t)converter == -1)
        return "it is UTF-16, which this system cannot convert; save it as UTF-8";
    size_t room = *bytes / 2 * 3, left = *bytes;
    char *converted = malloc(room + 1), *to = converted, *from = *content;
    const char *wrong = !converted ? "out of memory"
                        : iconv(converter, &from, &left, &to, &room) == (size_t)-1
                            ? "it starts as UTF-16, but is damaged or cut off"
                            : NULL;
    iconv_close(converter);
    if (wrong) {
        free(converted);
        return wrong;
    }
    *to = '\0';
    *bytes = (size_t)(to - converted);
    free(*content);
    *content = converted;
    return NULL;
}

static void tidy(char *text) {
    char *to = text;
    while (*text) {
        if ((unsigned char)*text < 0x80) {
            *to++ = *text == 0x1A ? ' ' : *text; /* DOS ends a file with 0x1A */
            text++;
        } else if (strncmp(text, "\xEF\xBB\xBF", 3) == 0 || strncmp(text, "\xE2\x80\x8B", 3) == 0) {
            text += 3;
        } else if (strncmp(text, "\xC2\xA0", 2) == 0) {
            *to++ = ' ';
            text += 2;
        } else {
            *to++ = *text++;
        }
    }
    *to = '\0';
}

const char *encoding_to_utf8(char **content, size_t bytes) {
    const char *kind = utf16_kind(*content, bytes);
    const char *wrong = kind ? convert(kind, content, &bytes) : NULL;
    if (wrong)
        return wrong;
    if (strlen(*content) != bytes)
        return "this is not a text file; save it as CSV";
    tidy(*content);
    return NULL;
}
