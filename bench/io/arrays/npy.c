/* NumPy's .npy: a magic string, a version, the header's length, and then the header, a Python
 * dictionary:
 *
 *   {'descr': '<f4', 'fortran_order': False, 'shape': (40, 30), }
 */
#include "array.h"
#include "support/macros.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAGIC_BYTES = 6, MAX_HEADER_BYTES = 0xFFFF };
static const char damaged[] = "its header is damaged";

bool npy_starts(const unsigned char *head) {
    return memcmp(head, "\x93NUMPY", MAGIC_BYTES) == 0;
}

/* Moves past any blanks and `word`, if that is next. */
static bool take(const char **at, const char *word) {
    *at += strspn(*at, " \t\r\n");
    if (!starts_with(*at, word))
        return false;
    *at += strlen(word);
    return true;
}

/* "" if no string is next. */
static ShortString take_string(const char **at) {
    const char *quote = take(at, "'") ? "'" : take(at, "\"") ? "\"" : NULL;
    size_t length = quote ? strcspn(*at, quote) : 0;
    ShortString string = short_string("%.*s", (int)length, *at);
    *at += length;
    return quote && take(at, quote) ? string : (ShortString){""};
}

static const char *read_type(const char **at, Layout *layout) {
    static const char *const known[] = {"b1", "u1", "u2", "u4", "u8", "i1",
                                        "i2", "i4", "i8", "f2", "f4", "f8"};
    if (take(at, "["))
        return "it holds a structured array; save the fields that you need as a plain one";
    ShortString type = take_string(at);
    char order = type.text[0];
    if (!order)
        return damaged;
    const char *name = type.text + (strchr("<>|=", order) != NULL);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (same(name, known[i])) {
            layout->kind = name[0];
            layout->value_bytes = (size_t)(name[1] - '0');
            layout->big_endian =
                order == '>' || (order != '<' && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
            return NULL;
        }
    }
    return name[0] == 'c'   ? "it holds complex numbers; save their real or imaginary parts"
           : name[0] == 'O' ? "it holds Python objects; convert them with astype(float)"
                            : "its type is not bool, an integer, or a float of 16 to 64 bits";
}

static const char *read_order(const char **at, Layout *layout) {
    layout->fortran_order = take(at, "True");
    return layout->fortran_order || take(at, "False") ? NULL : damaged;
}

static const char *read_shape(const char **at, Layout *layout) {
    if (!take(at, "("))
        return damaged;
    for (bool more = true; !take(at, ")"); more = take(at, ",")) {
        if (!more || !isdigit((unsigned char)**at) || layout->dimensions == MAX_DIMENSIONS)
            return damaged;
        char *end = NULL;
        layout->lengths[layout->dimensions++] = strtoull(*at, &end, 10);
        *at = end + (*end == 'L'); /* as Python 2 wrote them */
    }
    return NULL;
}

static const char *read_dictionary(const char *at, Layout *layout) {
    static const struct {
        const char *key, *(*read)(const char **at, Layout *layout);
    } entries[] = {{"descr", read_type}, {"fortran_order", read_order}, {"shape", read_shape}};
    bool seen[COUNT_OF(entries)] = {false};
    if (!take(&at, "{"))
        return damaged;
    for (size_t count = 0; count < COUNT_OF(entries); count++) {
        ShortString key = take_string(&at);
        size_t i = 0;
        while (i < COUNT_OF(entries) && !same(key.text, entries[i].key))
            i++;
        if (i == COUNT_OF(entries) || seen[i] || !take(&at, ":"))
            return damaged;
        seen[i] = true;
        const char *wrong = entries[i].read(&at, layout);
        if (wrong)
            return wrong;
        take(&at, ",");
    }
    return take(&at, "}") ? NULL : damaged;
}

bool npy_read_header(Source *source, Layout *layout, Error *error) {
    unsigned char start[MAGIC_BYTES + 2], length[4] = {0};
    if (!source_read(source, start, sizeof start, "header", error))
        return false;
    int version = start[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return FAIL(error, EXIT_USAGE, "%s is version %d of .npy, and only 1 to 3 are known",
                    source->path, version);
    if (!source_read(source, length, version == 1 ? 2 : 4, "header", error))
        return false;
    size_t bytes = bits_at(length, sizeof length, false);
    if (bytes > MAX_HEADER_BYTES)
        return FAIL(error, EXIT_USAGE, "%s: its header is longer than the limit of 64 KiB",
                    source->path);
    char header[MAX_HEADER_BYTES + 1];
    if (!source_read(source, header, bytes, "header", error))
        return false;
    header[bytes] = '\0';
    *layout = (Layout){0};
    const char *wrong = read_dictionary(header, layout);
    return !wrong || FAIL(error, EXIT_USAGE, "%s: %s", source->path, wrong);
}
