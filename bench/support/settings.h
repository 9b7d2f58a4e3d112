/* Lists written as "name=value name=value": a workload's options, and the params of a result. */
#ifndef SUPPORT_SETTINGS_H
#define SUPPORT_SETTINGS_H

#include "text.h"

enum { MAX_SETTINGS = 16, MAX_REPEATS = 16 };

/* The values of a flag that may be given several times. */
typedef struct {
    const char *values[MAX_REPEATS];
    size_t count;
} Repeated;

typedef struct {
    size_t count;
    char names[MAX_SETTINGS][24], values[MAX_SETTINGS][160];
} Settings;

/* Replaces or adds one. False if it does not fit. */
bool settings_set(Settings *settings, const char *name, const char *value);
void settings_remove(Settings *settings, const char *name);
/* Sets each of a list. */
void settings_read(Settings *settings, const char *list);
/* NULL if absent. */
const char *settings_get(const Settings *settings, const char *name);
bool settings_same(const Settings *a, const Settings *b);
/* A value as it can stand in a list. */
ShortString without_blanks(const char *value);
/* One value of a list, or "". */
ShortString setting_in(const char *list, const char *name);

#endif
