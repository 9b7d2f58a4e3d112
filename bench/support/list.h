/* Lists with commas between their items, as the kernel and schedulers write them. */
#ifndef SUPPORT_LIST_H
#define SUPPORT_LIST_H

#include "text.h"

/* Takes the first item off the list. False if there is none. */
bool list_take(const char **list, ShortString *item);
bool list_has(const char *list, const char *item);
bool list_has_all(const char *list, const char *items);

#endif
