#include "compare.h"

#include <math.h>
#include <string.h>

typedef struct {
    StoredKind kind;
    size_t bytes;
} Element;

static double value_of(Element element, const unsigned char *at) {
    double f64 = 0;
    float f32 = 0;
    int32_t integer = 0;
    int16_t small = 0;
    if (element.kind == STORED_SHORT)
        return *(int16_t *)memcpy(&small, at, sizeof small);
    if (element.kind == STORED_F64)
        memcpy(&f64, at, sizeof f64);
    else if (element.kind == STORED_F32)
        memcpy(&f32, at, sizeof f32);
    else
        memcpy(&integer, at, element.bytes);
    return element.kind == STORED_F64 ? f64 : element.kind == STORED_F32 ? (double)f32 : integer;
}

static bool is_run_of(const unsigned char *kinds, size_t offset, size_t bytes) {
    return offset % 4 == 0 && offset + bytes <= PAGE_BYTES &&
           memcmp(kinds + offset, kinds + offset + 1, bytes - 1) == 0;
}

/* Read as a real, a whole number or an address is absurdly small. */
static bool looks_real(Element element, const unsigned char *at) {
    double size = fabs(value_of(element, at));
    return size > 1e-30 && size < 1e30;
}

static Element element_at(const Changes *changes, size_t offset) {
    static const Element f64 = {STORED_F64, 8}, f32 = {STORED_F32, 4};
    StoredKind kind =
        changes->kinds[offset] == STORED_THREAD_COUNT ? STORED_NOTHING : changes->kinds[offset];
    const unsigned char *expected = changes->expected + offset;
    if (kind == STORED_SHORT && offset % 2 == 0 && changes->kinds[offset + 1] == kind)
        return (Element){STORED_SHORT, 2};
    if (kind == STORED_BYTE || kind == STORED_SHORT)
        return (Element){STORED_BYTE, 1};
    if (is_run_of(changes->kinds, offset, 8) &&
        (kind == STORED_F64 ||
         (kind == STORED_UNKNOWN && offset % 8 == 0 && looks_real(f64, expected))))
        return f64;
    if (!is_run_of(changes->kinds, offset, 4))
        return (Element){kind ? STORED_INTEGER : STORED_NOTHING, 1};
    if (kind == STORED_F32 || (kind == STORED_UNKNOWN && looks_real(f32, expected)))
        return f32;
    return (Element){kind ? STORED_INTEGER : STORED_NOTHING, 4};
}

static NumberKind number_kind(Element element) {
    return element.kind == STORED_F64   ? NUMBER_F64
           : element.kind == STORED_F32 ? NUMBER_F32
                                        : NUMBER_WHOLE;
}

void be_compare_page(const Changes *changes, const unsigned char *found, Leeway leeway,
                     Tally *tally) {
    Element element;
    for (size_t offset = 0; offset < PAGE_BYTES; offset += element.bytes) {
        element = element_at(changes, offset);
        if (element.kind != STORED_NOTHING)
            tally_element(tally, number_kind(element),
                          value_of(element, changes->expected + offset),
                          value_of(element, found + offset), leeway,
                          changes->slack ? changes->slack[offset / changes->slack_step] : 0);
    }
}

static void add_slack(Changes *changes) {
    bool has_narrow = memchr(changes->kinds, STORED_BYTE, PAGE_BYTES) ||
                      memchr(changes->kinds, STORED_SHORT, PAGE_BYTES);
    changes->slack_step = has_narrow ? 1 : 4;
    size_t bytes = PAGE_BYTES / changes->slack_step * sizeof *changes->slack;
    changes->slack = memset(be_shadow_allocate(bytes), 0, bytes);
}

void be_widen_slack(Changes *changes, const unsigned char *found, Tally *tally) {
    if (!changes->slack)
        add_slack(changes);
    Element element;
    for (size_t offset = 0; offset < PAGE_BYTES; offset += element.bytes) {
        element = element_at(changes, offset);
        double *slack = &changes->slack[offset / changes->slack_step];
        if (element.kind != STORED_NOTHING)
            *slack = widened_slack(tally, number_kind(element),
                                   value_of(element, changes->expected + offset),
                                   value_of(element, found + offset), *slack);
    }
}
