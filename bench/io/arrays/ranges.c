#include "ranges.h"

void ranges_add(Ranges *runs, size_t first, size_t end) {
    if (first >= end)
        return;
    if (runs->count > 0 && runs->last[runs->count - 1] + 1 == first) {
        runs->last[runs->count - 1] = end - 1;
    } else if (runs->count < MAX_RANGES) {
        runs->first[runs->count] = first;
        runs->last[runs->count++] = end - 1;
    } else {
        runs->others += end - first;
    }
}

ShortString ranges_text(const Ranges *runs) {
    ShortString list = {""};
    for (size_t i = 0; i < runs->count; i++) {
        APPEND(list.text, "%s%zu", i ? "," : "", runs->first[i]);
        if (runs->last[i] > runs->first[i])
            APPEND(list.text, "-%zu", runs->last[i]);
    }
    if (runs->others)
        APPEND(list.text, " and %zu more", runs->others);
    return list;
}
