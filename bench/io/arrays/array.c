#include "array.h"

#include "io/halves.h"
#include <math.h>
#include <stdlib.h>

enum { BLOCK_BYTES = 1 << 16 };

static BeDtype dtype_for(const Layout *layout) {
    bool wide = layout->value_bytes == 8;
    if (layout->kind == 'f')
        return wide ? BE_F64 : BE_F32;
    if (layout->kind == 'i')
        return wide ? BE_I64 : BE_I32;
    return wide ? BE_U64 : BE_U32;
}

static void decode(const Layout *layout, const unsigned char *from, void *values, size_t index) {
    uint64_t bits = bits_at(from, layout->value_bytes, layout->big_endian);
    uint64_t sign = UINT64_C(1) << (8 * layout->value_bytes - 1);
    if (layout->kind == 'i')
        bits = (bits ^ sign) - sign;
    else if (layout->kind == 'b')
        bits = bits != 0;
    else if (layout->kind == 'f' && layout->value_bytes == 2)
        bits = bits_of_float(be_f16_value((uint16_t)bits));
    if (layout->value_bytes == 8)
        ((uint64_t *)values)[index] = bits;
    else
        ((uint32_t *)values)[index] = (uint32_t)bits;
}

/* Follows a file in Fortran order, whose first index runs fastest, through an array in C order. */
typedef struct {
    size_t index;
    size_t counters[MAX_DIMENSIONS], strides[MAX_DIMENSIONS];
} Walk;

static void advance(Walk *walk, const Layout *layout) {
    for (size_t d = 0; d < layout->dimensions; d++) {
        walk->index += walk->strides[d];
        if (++walk->counters[d] < layout->lengths[d])
            return;
        walk->index -= walk->strides[d] * layout->lengths[d];
        walk->counters[d] = 0;
    }
}

static bool read_values(Source *source, const Layout *layout, size_t count, void *values,
                        Error *error) {
    size_t bytes = layout->value_bytes;
    bool native = layout->big_endian == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    if (native && bytes >= 4 && !layout->fortran_order)
        return source_read(source, values, count * bytes, "values", error);
    Walk walk = {0};
    for (size_t d = layout->dimensions, stride = 1; d-- > 0; stride *= layout->lengths[d])
        walk.strides[d] = stride;
    unsigned char block[BLOCK_BYTES];
    for (size_t first = 0; first < count; first += BLOCK_BYTES / bytes) {
        size_t some = count - first < BLOCK_BYTES / bytes ? count - first : BLOCK_BYTES / bytes;
        if (!source_read(source, block, some * bytes, "values", error))
            return false;
        for (size_t i = 0; i < some; i++) {
            decode(layout, block + i * bytes, values,
                   layout->fortran_order ? walk.index : first + i);
            if (layout->fortran_order)
                advance(&walk, layout);
        }
    }
    return true;
}

/* In floating point, since a header may claim any size. */
static bool check_size(const Source *source, const Layout *layout, size_t *count, Error *error) {
    double values = 1;
    for (size_t d = 0; d < layout->dimensions; d++)
        values = fmin(values * (double)layout->lengths[d], 0x1p70);
    double bytes = values * (double)layout->value_bytes;
    if (values == 0)
        return FAIL(error, EXIT_USAGE, "%s holds an empty array", source->path);
    if ((double)source->position + bytes > source->max_bytes)
        return FAIL(error, EXIT_USAGE,
                    "%s is cut off or damaged: its header promises %s of values, which the file "
                    "is too short to hold",
                    source->path, format_bytes(bytes).text);
    if (!check_room(source->path, values * (double)be_dtype_bytes(dtype_for(layout)), error))
        return false;
    *count = (size_t)values;
    return true;
}

bool array_read(Source *source, const Layout *layout, BeTable *table, Error *error) {
    size_t count = 0;
    if (!check_size(source, layout, &count, error))
        return false;
    table->dtype = dtype_for(layout);
    table->rows = layout->dimensions ? layout->lengths[0] : 1;
    table->label_column = table->columns = count / table->rows;
    table->dimensions = layout->dimensions > 2 ? layout->dimensions : 0;
    for (size_t d = 0; d < table->dimensions && d < BE_MOST_EXTENTS; d++)
        table->extents[d] = layout->lengths[d];
    void *values = malloc(count * be_dtype_bytes(table->dtype));
    table->values = values;
    if (!values)
        return FAIL_MEMORY(error);
    return read_values(source, layout, count, values, error) && source_check_end(source, error);
}
