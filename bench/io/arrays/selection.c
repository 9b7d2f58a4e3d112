#include "selection.h"

#include "support/memory.h"

#include <ctype.h>
#include <stdlib.h>

static bool take(Selection *selection, size_t place, Error *error) {
    size_t *places = memory_grow(selection->places, selection->count, sizeof place);
    if (!places)
        return FAIL_MEMORY(error);
    selection->places = places;
    places[selection->count++] = place;
    return true;
}

static bool take_range(Selection *selection, size_t first, size_t end, Error *error) {
    for (size_t place = first; place < end; place++)
        if (!take(selection, place, error))
            return false;
    return true;
}

/* Reads 3, 3-7 or 3- as the places from `first` up to `end`, if the file has them all. */
static bool read_range(const char *text, size_t width, size_t *first, size_t *end) {
    char *rest = NULL;
    bool ends_thousands = *text == '0' && strspn(text, "0123456789") == 3; /* as in 1,024 */
    if (!isdigit((unsigned char)*text) || ends_thousands)
        return false;
    *end = strtoull(text, &rest, 10);
    *first = *end - 1;
    if (same(rest, "-"))
        *end = width;
    else if (*rest == '-' && isdigit((unsigned char)rest[1]))
        *end = strtoull(rest + 1, &rest, 10);
    return (!*rest || same(rest, "-")) && *first < *end && *end <= width;
}

/* A number is a place if the file has so many columns, and else a name. */
static bool find_columns(const Outline *outline, const char *flag, const char *text, size_t *first,
                         size_t *end, Error *error) {
    if (read_range(text, outline->width, first, end))
        return true;
    *first = column_named(&outline->names, text);
    *end = *first + 1;
    if (*first < outline->width)
        return true;
    const char *found = *first == SEVERAL_COLUMNS ? "several columns named" : "no column";
    return FAIL(error, EXIT_USAGE, "--%s: %s has %s '%.60s'; give %sa number from 1 to %zu%s", flag,
                outline->path, found, text,
                outline->names.count && *first == NO_COLUMN ? "a name from its header, or " : "",
                outline->width, outline->width >= 1000 ? ", with no comma in it" : "");
}

static char *trimmed(char *text) {
    text += strspn(text, " ");
    for (size_t length = strlen(text); length > 0 && text[length - 1] == ' '; length--)
        text[length - 1] = '\0';
    return text;
}

static bool take_listed(const Outline *outline, const char *list, Selection *selection,
                        Error *error) {
    char *copy = strdup(list), *rest = copy;
    bool taken = copy || FAIL_MEMORY(error);
    for (size_t first = 0, end = 0; taken && rest;) {
        taken = find_columns(outline, "columns", trimmed(strsep(&rest, ",")), &first, &end, error);
        if (taken && selection->count + end - first > outline->width + CSV_MAX_COLUMNS)
            taken = FAIL(error, EXIT_USAGE, "--columns repeats more than the limit of %d of %s",
                         CSV_MAX_COLUMNS, outline->path);
        taken = taken && take_range(selection, first, end, error);
    }
    free(copy);
    return taken;
}

static size_t position_of(const Selection *selection, size_t place) {
    size_t position = 0;
    while (position < selection->count && selection->places[position] != place)
        position++;
    return position;
}

/* A header's cells are trimmed. pandas keeps the blanks around a name, and LightGBM makes them _.
 */
static size_t column_of_feature(const ColumnNames *names, const char *feature) {
    size_t place = column_named(names, feature);
    feature += strspn(feature, " _");
    size_t length = strlen(feature);
    while (length > 0 && strchr(" _", feature[length - 1]))
        length--;
    return place == NO_COLUMN ? column_named(names, short_string("%.*s", (int)length, feature).text)
                              : place;
}

/* Where all the features are named among the columns, those are taken, in the model's order. Where
 * only some are, their order is not to be trusted, unless --columns gives it. */
static bool match_features(const Outline *outline, const InputChoices *choices,
                           Selection *selection, Error *error) {
    size_t *places = NULL, found = 0, absent = 0;
    bool *offered = calloc(outline->width, sizeof *offered);
    if (!offered || !(places = malloc(choices->feature_count * sizeof *places))) {
        free(offered);
        return FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < (choices->columns ? selection->count : outline->width); i++)
        offered[choices->columns ? selection->places[i] : i] = true;
    for (size_t i = choices->feature_count; i-- > 0;) {
        places[i] = column_of_feature(&outline->names, choices->features[i].name);
        if (places[i] < outline->width && offered[places[i]])
            found++;
        else
            absent = i;
    }
    selection->by_name = found == choices->feature_count;
    if (selection->by_name)
        selection->count = 0;
    bool taken = true;
    for (size_t i = 0; i < found && selection->by_name && taken; i++)
        taken = take(selection, places[i], error);
    free(offered);
    free(places);
    if (selection->by_name || found == 0 || choices->columns)
        return taken;
    return FAIL(error, EXIT_USAGE,
                "%s names %zu of the model's %zu features, but has no one column '%.60s'. Rename "
                "it, or list the features' columns in the model's order with --columns",
                outline->path, found, choices->feature_count, choices->features[absent].name);
}

static bool find_label(const Outline *outline, const InputChoices *choices, size_t *place,
                       Error *error) {
    size_t end = 0;
    *place = NO_COLUMN;
    if (choices->label && same(choices->label, "none"))
        return true;
    if (choices->label)
        return find_columns(outline, "label", choices->label, place, &end, error) &&
               (end == *place + 1 ||
                FAIL(error, EXIT_USAGE, "--label takes one column of %s", outline->path));
    for (const char *const *name = label_names; *name && *place == NO_COLUMN; name++)
        *place = column_named(&outline->names, *name);
    if (*place == SEVERAL_COLUMNS && choices->takes_labels)
        return FAIL(error, EXIT_USAGE,
                    "%s has several columns named as labels; choose with --label", outline->path);
    if (*place == NO_COLUMN && choices->takes_labels && !choices->columns)
        *place = outline->text_label;
    return true;
}

bool selection_make(const Outline *outline, const InputChoices *choices, Selection *selection,
                    Error *error) {
    *selection = (Selection){.listed = choices->columns};
    size_t label = NO_COLUMN;
    bool listed = choices->columns
                      ? take_listed(outline, choices->columns, selection, error)
                      : take_range(selection, outline->index_columns, outline->width, error);
    if (!listed || !find_label(outline, choices, &label, error) ||
        (choices->feature_count && !match_features(outline, choices, selection, error)))
        return false;
    selection->label = position_of(selection, label);
    bool is_feature = selection->by_name && selection->label < selection->count;
    if (is_feature && choices->label)
        return FAIL(error, EXIT_USAGE,
                    "--label %.60s: that column of %s is one of the model's features",
                    choices->label, outline->path);
    /* A last column of text that the model needs holds categories. */
    is_feature |= label == outline->text_label && !choices->label &&
                  selection->count == choices->feature_count &&
                  !name_is_of_label(column_name(&outline->names, label));
    if (is_feature)
        selection->label = selection->count;
    bool apart = label < outline->width && !is_feature && selection->label == selection->count;
    return !apart || !choices->takes_labels || take(selection, label, error);
}

void selection_trim(Selection *selection, size_t used) {
    bool labelled = selection->label < selection->count;
    size_t least = labelled ? selection->label + 1 : 1;
    while (!selection->listed && selection->count > least &&
           selection->places[selection->count - 1] >= used)
        selection->count--;
    if (!labelled)
        selection->label = selection->count;
}

void selection_move_to_table(Selection *selection, BeTable *table) {
    table->label_column = selection->label;
    table->places = selection->places;
    selection->places = NULL;
}
