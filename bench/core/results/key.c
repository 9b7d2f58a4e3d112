#include "key.h"

#include "io/dtype.h"
#include "support/macros.h"
#include "support/quantity.h"

#include <stdlib.h>

const char *const keep_names[] = {"none", "model", "all", NULL};
const char *const situation_names[] = {"hot", "cold", "occasional", NULL};

static void add_word(char *text, size_t size, const char *word) {
    text_append(text, size, "%s%s", *text && *word ? " " : "", word);
}

Params key_params(const CaseKey *key) {
    Params params = {""};
    if (key->dtype)
        APPEND(params.text, "dtype=%s", dtype_of(key->dtype)->name);
    add_word(params.text, sizeof params.text, key->options);
    if (key->keep != KEEP_NONE)
        APPEND(params.text, " keep=%s", keep_names[key->keep]);
    if (key->calls)
        APPEND(params.text, " calls=%zu", key->calls);
    if (key->situation != SITUATION_HOT)
        APPEND(params.text, " situation=%s", situation_names[key->situation]);
    return params;
}

Params key_sweep_params(const CaseKey *sweep) {
    Params params = key_params(sweep);
    if (sweep->size)
        add_word(params.text, sizeof params.text, short_string("size=%zu", sweep->size).text);
    return params;
}

/* Takes the list's last word off, if it is that one. */
static bool take_last(char *list, ShortString word) {
    char *last = strrchr(list, ' ');
    if (!last || !same(last + 1, word.text))
        return false;
    *last = '\0';
    return true;
}

void key_read_params(CaseKey *key, const char *params) {
    Params rest = {""};
    APPEND(rest.text, "%s", params);
    for (Situation situation = SITUATION_COLD;
         situation < SITUATION_COUNT && key->situation == SITUATION_HOT; situation++)
        if (take_last(rest.text, short_string("situation=%s", situation_names[situation])))
            key->situation = situation;
    size_t calls = strtoull(setting_in(params, "calls").text, NULL, 10);
    key->calls = calls && take_last(rest.text, short_string("calls=%zu", calls)) ? calls : 0;
    for (Keep keep = KEEP_MODEL; keep <= KEEP_ALL && key->keep == KEEP_NONE; keep++)
        if (take_last(rest.text, short_string("keep=%s", keep_names[keep])))
            key->keep = keep;
    size_t first = strcspn(rest.text, " ");
    FOR_EACH_DTYPE (type, ~0U)
        if (same(short_string("%.*s", (int)first, rest.text).text,
                 short_string("dtype=%s", type->name).text))
            key->dtype = type->dtype;
    SET_TEXT(key->options, "%s", rest.text + (key->dtype ? first + (rest.text[first] == ' ') : 0));
}

ShortString key_option(const CaseKey *key, const char *name) {
    return setting_in(key->options, name);
}

size_t key_position(const CaseKey *key, const char *axis) {
    if (same(axis, "size"))
        return key->size;
    if (same(axis, "calls"))
        return key->calls;
    /* A plug-in's option is stored as the user typed it, such as 1,000 or 1k. */
    size_t position = 0;
    return parse_count(key_option(key, axis).text, &position) ? 0 : position;
}

CaseKey key_of_sweep(const CaseKey *key, const char *axis) {
    CaseKey sweep = *key;
    if (same(axis, "size")) {
        sweep.size = 0;
    } else if (same(axis, "calls")) {
        sweep.calls = 0;
    } else {
        Settings options = {0};
        settings_read(&options, key->options);
        sweep.options[0] = '\0';
        for (size_t i = 0; i < options.count; i++)
            if (!same(options.names[i], axis))
                APPEND(sweep.options, "%s%s=%s", sweep.options[0] ? " " : "", options.names[i],
                       options.values[i]);
    }
    return sweep;
}

int key_compare_problems(const CaseKey *a, const CaseKey *b) {
    return FIRST_ORDER(ORDER(a->size, b->size), ORDER(a->dtype, b->dtype), ORDER(a->keep, b->keep),
                       ORDER(a->calls, b->calls), ORDER(a->situation, b->situation),
                       strcmp(a->workload, b->workload), strcmp(a->options, b->options));
}

bool key_same_but_size(const CaseKey *a, const CaseKey *b) {
    return a->dtype == b->dtype && a->keep == b->keep && a->calls == b->calls &&
           a->situation == b->situation && same(a->workload, b->workload) &&
           same(a->options, b->options);
}

int key_compare_methods(const CaseKey *a, const CaseKey *b) {
    if (a->mode != b->mode)
        return ORDER(a->mode, b->mode);
    return FIRST_ORDER(strcmp(a->variant, b->variant), ORDER(a->threads, b->threads));
}
