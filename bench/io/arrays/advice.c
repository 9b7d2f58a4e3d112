#include "advice.h"

#include "ranges.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_NAMED_COLUMNS = 8, MAX_LIST_BYTES = 400 };

/* The column's name, if it is unique and needs no quotes in a shell; or "". */
static const char *plain_name(const ColumnNames *names, size_t place) {
    const char *name = column_name(names, place), *end = name;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    bool plain = isalpha((unsigned char)*name) && !*end && end - name <= 40 && !same(name, "none");
    return plain && column_named(names, name) == place ? name : "";
}

/* As a flag takes them: by name if they are few, and else as 2-5,9. */
static LongString list_columns(const ColumnNames *names, const size_t *places, size_t count) {
    bool by_name = count <= MAX_NAMED_COLUMNS;
    for (size_t i = 0; i < count && by_name; i++)
        by_name = *plain_name(names, places[i]);
    LongString list = {""};
    for (size_t i = 0, last = 0; i < count; i = ++last) {
        while (!by_name && last + 1 < count && places[last + 1] == places[last] + 1)
            last++;
        APPEND(list.text, "%s%s", i ? "," : "",
               by_name ? plain_name(names, places[i]) : short_string("%zu", places[i] + 1).text);
        if (last > i)
            APPEND(list.text, "-%zu", places[last] + 1);
    }
    return list;
}

/* If the first width in --layers counted the columns that are left out, suggests it without them.
 * That width may also count the label. */
static void advise_on_layers(const char *layers, size_t kept, size_t faults, Error *error) {
    const char *rest = layers + strcspn(layers, strpbrk(layers, "x-") ? "x-" : ",");
    size_t width = strtoull(layers, NULL, 10), left = width - faults;
    if (width > faults && width != kept && (left == kept || left + 1 == kept) &&
        !rest[strspn(rest, "0123456789,x-")])
        APPEND(error->message, " --layers %zu%s", left, rest);
}

static void offer_columns(const Outline *outline, const InputChoices *choices,
                          const Selection *selection, const size_t *kept, size_t count,
                          Error *error) {
    APPEND(error->message, "; --columns %s", list_columns(&outline->names, kept, count).text);
    bool labelled = choices->takes_labels && selection->label < selection->count;
    if (labelled && !choices->label)
        APPEND(error->message, " --label %s",
               list_columns(&outline->names, &selection->places[selection->label], 1).text);
}

void advise_on_columns(const Outline *outline, const InputChoices *choices,
                       const Selection *selection, const bool *is_refused, Error *error) {
    size_t *kept = calloc(selection->count, sizeof *kept), count = 0, faults = 0, last_fault = 0;
    Ranges faulty = {0};
    for (size_t i = 0; i < selection->count && kept; i++) {
        size_t place = selection->places[i];
        if (is_refused[i]) {
            ranges_add(&faulty, place + 1, place + 2);
            last_fault = place;
            faults++;
        } else if (place < outline->used && (i != selection->label || !choices->takes_labels)) {
            kept[count++] = place;
        }
    }
    size_t features = choices->feature_count;
    if (faults > 1)
        APPEND(error->message, "; columns %s cannot be taken", ranges_text(&faulty).text);
    if (features && count < features) {
        APPEND(error->message, "; the model takes numbers there, and a category as the code that "
                               "training used");
    } else if (count > 0 &&
               strlen(list_columns(&outline->names, kept, count).text) < MAX_LIST_BYTES) {
        offer_columns(outline, choices, selection, kept, count, error);
        if (choices->layers)
            advise_on_layers(choices->layers, count, faults, error);
        APPEND(error->message, " leaves %s out", faults > 1 ? "them" : "that column");
        if (choices->is_one_of_several)
            APPEND(error->message, ", where each --input has a --columns of its own");
    }
    if (faults == 1 && count >= features && choices->takes_labels && !choices->label &&
        selection->label == selection->count)
        APPEND(error->message, "; or --label %zu makes it the label", last_fault + 1);
    free(kept);
}
