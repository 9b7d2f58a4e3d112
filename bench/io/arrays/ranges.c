#include "ranges.h"

void ranges_add(Ranges *ranges, size_t first, size_t end) {
    if (first >= end)
        return;
    if (ranges->count > 0 && ranges->last[ranges->count - 1] + 1 == first) {
        ranges->last[ranges->count - 1] = end - 1;
    } else if (ranges->count < MAX_RANGES) {
        ranges->first[ranges->count] = first;
        ranges->last[ranges->count++] = end - 1;
    } else {
        ranges->others += end - first;
    }
}

ShortString ranges_text(const Ranges *ranges) {
    ShortString list = {""};
    for (size_t i = 0; i < ranges->count; i++) {
        APPEND(list.text, "%s%zu", i ? "," : "", ranges->first[i]);
        if (ranges->last[i] > ranges->first[i])
            APPEND(list.text, "-%zu", ranges->last[i]);
    }
    if (ranges->others)
        APPEND(list.text, " and %zu more", ranges->others);
    return list;
}
