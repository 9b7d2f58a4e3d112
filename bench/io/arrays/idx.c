/* IDX, the format of MNIST: two zeros, a type, the number of dimensions, then their lengths. All is
 * big-endian. */
#include "array.h"
#include "support/macros.h"

enum { FIRST_TYPE = 0x08 };
static const Layout types[] = {
    {.kind = 'u', .value_bytes = 1},
    {.kind = 'i', .value_bytes = 1},
    {.kind = 0},
    {.kind = 'i', .value_bytes = 2},
    {.kind = 'i', .value_bytes = 4},
    {.kind = 'f', .value_bytes = 4},
    {.kind = 'f', .value_bytes = 8},
};

bool idx_starts(const unsigned char *head) {
    size_t type = (size_t)head[2] - FIRST_TYPE;
    return !head[0] && !head[1] && type < COUNT_OF(types) && types[type].kind;
}

bool idx_read_header(Source *source, Layout *layout, Error *error) {
    unsigned char word[4];
    if (!source_read(source, word, sizeof word, "header", error))
        return false;
    *layout = types[word[2] - FIRST_TYPE];
    layout->big_endian = true;
    layout->dimensions = word[3];
    if (layout->dimensions > MAX_DIMENSIONS)
        return FAIL(error, EXIT_USAGE, "%s has more than the limit of %d dimensions", source->path,
                    MAX_DIMENSIONS);
    for (size_t d = 0; d < layout->dimensions; d++) {
        if (!source_read(source, word, sizeof word, "header", error))
            return false;
        layout->lengths[d] = bits_at(word, sizeof word, true);
    }
    return true;
}
