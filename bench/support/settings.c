#include "settings.h"

static size_t index_of(const Settings *settings, const char *name) {
    size_t i = 0;
    while (i < settings->count && !same(settings->names[i], name))
        i++;
    return i;
}

bool settings_set(Settings *settings, const char *name, const char *value) {
    size_t i = index_of(settings, name);
    if (i == MAX_SETTINGS || strlen(name) >= sizeof *settings->names ||
        strlen(value) >= sizeof *settings->values)
        return false;
    SET_TEXT(settings->names[i], "%s", name);
    SET_TEXT(settings->values[i], "%s", value);
    if (i == settings->count)
        settings->count++;
    return true;
}

void settings_remove(Settings *settings, const char *name) {
    size_t i = index_of(settings, name);
    if (i == settings->count)
        return;
    settings->count--;
    memmove(settings->names[i], settings->names[settings->count], sizeof *settings->names);
    memmove(settings->values[i], settings->values[settings->count], sizeof *settings->values);
}

void settings_read(Settings *settings, const char *list) {
    while (*list) {
        char word[256] = "";
        size_t length = strcspn(list, " ");
        APPEND(word, "%.*s", (int)length, list);
        char *equals = strchr(word, '=');
        if (equals) {
            *equals = '\0';
            settings_set(settings, word, equals + 1);
        }
        list += length + strspn(list + length, " ");
    }
}

const char *settings_get(const Settings *settings, const char *name) {
    size_t i = index_of(settings, name);
    return i < settings->count ? settings->values[i] : NULL;
}

bool settings_same(const Settings *a, const Settings *b) {
    for (size_t i = 0; i < a->count; i++) {
        const char *value = settings_get(b, a->names[i]);
        if (!value || !same(value, a->values[i]))
            return false;
    }
    return a->count == b->count;
}

ShortString without_blanks(const char *value) {
    ShortString text = short_string("%s", value);
    for (char *at = text.text; *at; at++)
        if ((unsigned char)*at <= ' ')
            *at = '_';
    return text;
}

ShortString setting_in(const char *list, const char *name) {
    Settings settings = {0};
    settings_read(&settings, list);
    const char *value = settings_get(&settings, name);
    return short_string("%s", value ? value : "");
}
