#include "list.h"

bool list_take(const char **list, ShortString *item) {
    *list += strspn(*list, ",");
    size_t length = strcspn(*list, ",");
    *item = short_string("%.*s", (int)length, *list);
    *list += length;
    return length > 0;
}

bool list_has(const char *list, const char *item) {
    for (ShortString listed; list_take(&list, &listed);)
        if (same(listed.text, item))
            return true;
    return false;
}

bool list_has_all(const char *list, const char *items) {
    for (ShortString item; list_take(&items, &item);)
        if (!list_has(list, item.text))
            return false;
    return true;
}
