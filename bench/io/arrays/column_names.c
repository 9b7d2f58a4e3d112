#include "column_names.h"

#include "support/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

const char *const label_names[] = {"label", "target", "class", NULL};

bool name_is_of_label(const char *text) {
    const char *const *name = label_names;
    while (*name && strcasecmp(text, *name) != 0)
        name++;
    return *name;
}

bool name_is_of_index(const char *text) {
    return !*text || starts_with(text, "Unnamed: 0") || strcasecmp(text, "index") == 0 ||
           same(text, "...1");
}

bool column_names_add(ColumnNames *names, const char *text, size_t place) {
    ColumnName *grown = memory_grow(names->names, names->count, sizeof *grown);
    if (!grown)
        return false;
    names->names = grown;
    grown[names->count++] = (ColumnName){text, place};
    return true;
}

static int folded(char c) {
    return c == ' ' || ispunct((unsigned char)c) ? '_' : tolower((unsigned char)c);
}

static int compare_loosely(const void *left, const void *right) {
    const char *a = ((const ColumnName *)left)->text, *b = ((const ColumnName *)right)->text;
    while (*a && folded(*a) == folded(*b))
        a++, b++;
    return folded(*a) - folded(*b);
}

static int compare_exactly(const void *left, const void *right) {
    int order = compare_loosely(left, right);
    return order ? order
                 : strcmp(((const ColumnName *)left)->text, ((const ColumnName *)right)->text);
}

void column_names_sort(ColumnNames *names) {
    if (names->count > 0)
        qsort(names->names, names->count, sizeof *names->names, compare_exactly);
}

static size_t search(const ColumnNames *names, const char *text,
                     int (*compare)(const void *, const void *)) {
    const ColumnName key = {.text = text}, *first = names->names;
    const ColumnName *found =
        first ? bsearch(&key, first, names->count, sizeof key, compare) : NULL;
    if (!found)
        return NO_COLUMN;
    const ColumnName *other = found;
    while (other > first && compare(other - 1, &key) == 0 && other->place == found->place)
        other--;
    for (; other < first + names->count && compare(other, &key) == 0; other++)
        if (other->place != found->place)
            return SEVERAL_COLUMNS;
    return found->place;
}

size_t column_named(const ColumnNames *names, const char *text) {
    size_t place = search(names, text, compare_exactly);
    return place == NO_COLUMN ? search(names, text, compare_loosely) : place;
}

const char *column_name(const ColumnNames *names, size_t place) {
    for (size_t i = 0; i < names->count; i++)
        if (names->names[i].place == place)
            return names->names[i].text;
    return "";
}
