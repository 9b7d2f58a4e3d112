#include "binary_file.h"

#include "reading.h"

#include <stdlib.h>

enum { STRETCH_ELEMENTS = 64 * BLOCK_ELEMENTS };

typedef struct {
    Column column;
    bool fades; /* its reals tail off towards underflow, where they look like whole numbers */
} Stretch;

struct ExpectedBinary {
    Content baseline;
    Reading reading;
    size_t count; /* of elements */
    Scale scale;
    BlockKind *blocks;
    Stretch *stretches;
    /* For each element, and then for the bytes before the first and those after the last. */
    Allowance *allowances;
    bool size_varies;
};

/* One byte in ten of random bits is a control character, and text may have a stray one. */
bool is_binary(Content content) {
    size_t controls = 0;
    for (size_t i = 0; i < content.size; i++) {
        unsigned char c = (unsigned char)content.bytes[i];
        controls += c < '\a' || (c > '\r' && c < ' ' && c != '\033');
    }
    return controls > content.size / 64;
}

ExpectedBinary *expected_binary_open(Content baseline) {
    ExpectedBinary *expected = calloc(1, sizeof *expected);
    if (!expected)
        return NULL;
    Reading reading = reading_of(baseline);
    size_t count = element_count(baseline, reading);
    *expected = (ExpectedBinary){
        .baseline = baseline,
        .reading = reading,
        .count = count,
        .blocks = calloc(count / BLOCK_ELEMENTS + 1, sizeof *expected->blocks),
        .stretches = calloc(count / STRETCH_ELEMENTS + 1, sizeof *expected->stretches),
        .allowances = calloc(count + 2, sizeof *expected->allowances),
    };
    if (!expected->blocks || !expected->stretches || !expected->allowances) {
        expected_binary_close(expected);
        return NULL;
    }
    double smallest = smallest_real(reading);
    for (size_t i = 0; i < count; i++) {
        BlockKind *block = &expected->blocks[i / BLOCK_ELEMENTS];
        Stretch *stretch = &expected->stretches[i / STRETCH_ELEMENTS];
        if (i % BLOCK_ELEMENTS == 0)
            *block = kind_of_block(baseline, reading, i / BLOCK_ELEMENTS);
        stretch->column.scale = &expected->scale;
        stretch->column.has_floats = reading.width == sizeof(float);
        double size = fabs(element_at(baseline, reading, i));
        if (*block == BLOCK_OF_REALS) {
            scale_add(&expected->scale, size);
            stretch->fades |= size >= smallest && size < 1e5 * smallest;
        }
    }
    return expected;
}

void expected_binary_close(ExpectedBinary *expected) {
    if (!expected)
        return;
    free(expected->blocks);
    free(expected->stretches);
    free(expected->allowances);
    free(expected);
}

/* Where an element lies, or the bytes before or after them all. */
typedef struct {
    size_t at, bytes;
} Span;

static Span span_of(const ExpectedBinary *expected, size_t index) {
    Reading reading = expected->reading;
    size_t size = expected->baseline.size, end = reading.offset + expected->count * reading.width;
    if (index < expected->count)
        return (Span){reading.offset + index * reading.width, reading.width};
    return index == expected->count ? (Span){0, reading.offset} : (Span){end, size - end};
}

static bool differ_in(Span span, Content one, Content other) {
    return memcmp(one.bytes + span.at, other.bytes + span.at, span.bytes) != 0;
}

/* Reads the element of both files, unless it is no real. */
static bool read_reals(const ExpectedBinary *expected, size_t index, Content one, Content other,
                       double values[2]) {
    if (index >= expected->count)
        return false;
    values[0] = element_at(one, expected->reading, index);
    values[1] = element_at(other, expected->reading, index);
    if (values[0] == values[1]) /* zeros of either sign */
        return true;
    bool fades = expected->stretches[index / STRETCH_ELEMENTS].fades;
    if (fabs(values[0]) + fabs(values[1]) < smallest_real(expected->reading))
        return fades;
    /* An array may begin or end within a block. */
    const BlockKind *block = &expected->blocks[index / BLOCK_ELEMENTS];
    bool is_last = index / BLOCK_ELEMENTS == (expected->count - 1) / BLOCK_ELEMENTS;
    return fades || *block != BLOCK_OF_OTHER || (!is_last && block[1] == BLOCK_OF_REALS) ||
           (index >= BLOCK_ELEMENTS && block[-1] == BLOCK_OF_REALS);
}

void expected_binary_learn(ExpectedBinary *expected, Evidence evidence, Content one,
                           Content other) {
    expected->size_varies |= evidence == FROM_VARIATION && one.size != other.size;
    if (one.size != expected->baseline.size || other.size != one.size)
        return;
    for (size_t i = 0; i < expected->count + 2; i++) {
        double values[2];
        if (!differ_in(span_of(expected, i), one, other))
            continue;
        if (read_reals(expected, i, one, other, values))
            allowance_learn(&expected->allowances[i],
                            &expected->stretches[i / STRETCH_ELEMENTS].column, evidence, values[0],
                            values[1]);
        else if (evidence == FROM_VARIATION)
            expected->allowances[i] = LEFT_OUT;
    }
}

static void check_differing(const ExpectedBinary *expected, size_t index, Content run,
                            const FileCheck *check) {
    size_t at = span_of(expected, index).at;
    double values[2];
    if (read_reals(expected, index, expected->baseline, run, values)) {
        Allowance allowance = expected->allowances[index];
        const Column *column = &expected->stretches[index / STRETCH_ELEMENTS].column;
        bool is_double = allowance > 0 || keeps_low_half(expected->reading, values[0], values[1]);
        if (!is_double ||
            !real_is_allowed(values[0], values[1], check->tolerance.of_reals, allowance, column))
            NOTE_DIFFERENCE(check->verdict,
                            "%s, the f%zu at byte %zu: %.9g where the baseline has %.9g",
                            check->name, 8 * expected->reading.width, at, values[1], values[0]);
        return;
    }
    while (run.bytes[at] == expected->baseline.bytes[at])
        at++;
    NOTE_DIFFERENCE(check->verdict, "%s, byte %zu: 0x%02x where the baseline has 0x%02x",
                    check->name, at, (unsigned char)run.bytes[at],
                    (unsigned char)expected->baseline.bytes[at]);
}

void expected_binary_check(const ExpectedBinary *expected, Content run, const FileCheck *check) {
    OutputVerdict *verdict = check->verdict;
    if (expected->size_varies) {
        verdict->varying += expected->count;
        return;
    }
    if (run.size != expected->baseline.size) {
        NOTE_DIFFERENCE(verdict, "%s has %zu bytes where the baseline's has %zu", check->name,
                        run.size, expected->baseline.size);
        return;
    }
    for (size_t i = 0; i < expected->count + 2; i++) {
        bool is_left_out = expected->allowances[i] == LEFT_OUT;
        verdict->varying += is_left_out;
        verdict->compared += !is_left_out && i < expected->count;
        if (!is_left_out && differ_in(span_of(expected, i), expected->baseline, run))
            check_differing(expected, i, run, check);
    }
}
