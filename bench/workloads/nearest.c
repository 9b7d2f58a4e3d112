#include "nearest.h"

#include <ctype.h>

enum { MAX_WORD_BYTES = 63 };

static size_t least_of(size_t a, size_t b) {
    return a < b ? a : b;
}

/* The fewest letters to add, drop or change. */
static size_t distance_between(const char *typed, const char *word, size_t length) {
    size_t row[MAX_WORD_BYTES + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t changed = diagonal + (tolower((unsigned char)*typed) != word[j - 1]);
            diagonal = row[j];
            row[j] = least_of(changed, least_of(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const Workload *nearest_workload(const Workload *workloads, size_t count, const char *name) {
    const Workload *nearest = NULL;
    size_t least = strlen(name) > MAX_WORD_BYTES ? 0 : 1 + least_of(2, strlen(name) / 3);
    for (const Workload *workload = workloads; workload < workloads + count && least > 0;
         workload++) {
        LongString words = {""};
        APPEND(words.text, "%s %s", workload->base.name,
               workload->synonyms ? workload->synonyms : "");
        for (const char *word = words.text; *word; word += strspn(word, " ")) {
            size_t length = strcspn(word, " "),
                   distance = distance_between(name, word, least_of(length, MAX_WORD_BYTES));
            nearest = distance < least ? workload : nearest;
            least = least_of(least, distance);
            word += length;
        }
    }
    return nearest;
}
