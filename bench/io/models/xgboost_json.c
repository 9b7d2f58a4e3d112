/* XGBoost's JSON, through json-c. Its objects take some ten times the room of their text, so it
 * gets the file in pieces: first all but the trees, and then one tree at a time. */
#include "formats.h"

#include "xgboost.h"

#ifdef HAVE_JSON_C
#include <json-c/json.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* In one piece. */
enum { MAX_VALUES = 1 << 25, MAX_CONTAINERS = 1 << 18 };

static const char BLANKS[] = " \t\r\n";

/* The inside of the list of trees, in bytes from the file's start. Empty if there is none. */
typedef struct {
    size_t start, end, count;
} TreeList;

static json_object *object_of(Value value) {
    return (json_object *)value.at;
}

static Value find_member(Value object, const char *key) {
    json_object *member = NULL;
    json_object_object_get_ex(object_of(object), key, &member);
    return (Value){object.syntax, member, NULL};
}

static bool get_text(Value string, const char **text, size_t *bytes) {
    if (!json_object_is_type(object_of(string), json_type_string))
        return false;
    *text = json_object_get_string(object_of(string));
    *bytes = (size_t)json_object_get_string_len(object_of(string));
    return true;
}

static bool get_length(Value list, size_t *length) {
    if (!json_object_is_type(object_of(list), json_type_array))
        return false;
    *length = json_object_array_length(object_of(list));
    return true;
}

/* Rounding twice goes wrong only where the double is halfway between two floats, as that of
 * 7.038531e-26 is. There the text, which json-c keeps, decides. */
static float to_f32(json_object *number) {
    const double wide = json_object_get_double(number);
    const float rounded = (float)wide;
    const float other = nextafterf(rounded, wide > rounded ? INFINITY : -INFINITY);
    return wide - rounded == other - wide ? strtof(json_object_get_string(number), NULL) : rounded;
}

static bool get_numbers(Value list, double *numbers) {
    const size_t length = json_object_array_length(object_of(list));
    for (size_t i = 0; i < length; i++) {
        json_object *number = json_object_array_get_idx(object_of(list), i);
        const json_type type = json_object_get_type(number);
        if (type != json_type_double && type != json_type_int && type != json_type_boolean)
            return false;
        numbers[i] = type == json_type_double ? to_f32(number) : json_object_get_double(number);
    }
    return true;
}

static bool get_items(Value list, Value *items) {
    for (size_t i = 0; i < json_object_array_length(object_of(list)); i++)
        items[i] = (Value){list.syntax, json_object_array_get_idx(object_of(list), i), NULL};
    return true;
}

static const Syntax JSON = {find_member, get_text, get_length, get_numbers, get_items};

static const char *skip_blanks(const char *text) {
    return text + strspn(text, BLANKS);
}

/* From the opening quote to the closing one, or else to the last character. */
static const char *skip_string(const char *quote) {
    const char *at = quote + 1;
    for (; *at && *at != '"'; at++)
        at += at[0] == '\\' && at[1];
    return *at ? at : at - 1;
}

/* Moves past the object that starts here by its brackets alone, so that a file that is cut short or
 * absurd is refused before json-c builds anything. */
static bool skip_object(const char **text, Error *error) {
    size_t depth = 0, values = 0, containers = 0;
    const char *at = *text;
    if (*at && *at != '{')
        return REFUSE(error, "it is not a JSON object");
    do {
        if (!*at)
            return REFUSE(error, "the file is cut short");
        const bool opens = *at == '{' || *at == '[';
        depth = depth + opens - (*at == '}' || *at == ']');
        containers += opens;
        values += *at == ',';
        if (depth > MAX_NESTING)
            return REFUSE(error, "it is nested more than %d deep", MAX_NESTING);
        at = (*at == '"' ? skip_string(at) : at) + 1;
    } while (depth > 0);
    if (values > MAX_VALUES || containers > MAX_CONTAINERS || at - *text >= INT_MAX)
        return REFUSE(error,
                      "it passes JSON's limit of %d values or %d lists and objects; "
                      "save the model as UBJSON",
                      MAX_VALUES, MAX_CONTAINERS);
    *text = at;
    return true;
}

/* Just after the bracket of `"trees": [`, or NULL. Inside a string the quotes would be escaped. */
static const char *find_trees(const char *text) {
    static const char key[] = "\"trees\"";
    while ((text = strstr(text, key))) {
        text = skip_blanks(text + strlen(key));
        if (*text == ':' && *skip_blanks(text + 1) == '[')
            return skip_blanks(text + 1) + 1;
    }
    return NULL;
}

static bool measure_trees(const char *text, TreeList *list, Error *error) {
    const char *at = find_trees(text);
    if (!at)
        return true;
    list->start = (size_t)(at - text);
    for (; *(at = skip_blanks(at)) != ']'; list->count++) {
        if (list->count > 0 && *at && *at++ != ',')
            return REFUSE(error, "a comma is missing after tree %zu", list->count - 1);
        at = skip_blanks(at);
        if (!skip_object(&at, error))
            return FAIL_WITHIN(error, "tree %zu", list->count);
    }
    list->end = (size_t)(at - text);
    return true;
}

/* Parses the object at `*text` and moves past it; or, if json-c objects, to the place. */
static bool parse_object(const char **text, json_object **object, Error *error) {
    const char *start = *text;
    if (!skip_object(text, error))
        return false;
    json_tokener *tokener = json_tokener_new_ex(MAX_NESTING + 1);
    if (!tokener)
        return FAIL_MEMORY(error);
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    *object = json_tokener_parse_ex(tokener, start, (int)(*text - start));
    const enum json_tokener_error cause = json_tokener_get_error(tokener);
    *text = start + json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    return *object || REFUSE(error, "the JSON is damaged: %s", json_tokener_error_desc(cause));
}

static bool parse_outline(const char *text, TreeList list, json_object **root, Error *error) {
    const size_t rest_bytes = strlen(text + list.end);
    char *outline = malloc(list.start + rest_bytes + 1);
    if (!outline)
        return FAIL_MEMORY(error);
    memcpy(outline, text, list.start);
    memcpy(outline + list.start, text + list.end, rest_bytes + 1);
    const char *at = outline;
    const bool parsed = parse_object(&at, root, error) &&
                        (!*skip_blanks(at) || REFUSE(error, "more text follows the model"));
    size_t byte = (size_t)(at - outline);
    byte += byte > list.start ? list.end - list.start : 0;
    free(outline);
    return parsed || (byte > 0 && FAIL_WITHIN(error, "byte %zu", byte));
}

static bool add_trees(const char *text, TreeList list, const Booster *booster, Error *error) {
    const char *at = text + list.start;
    for (size_t number = 0; number < booster->used_trees; number++) {
        json_object *tree = NULL;
        at = strchrnul(at, '{');
        if (!parse_object(&at, &tree, error))
            return FAIL_WITHIN(error, "tree %zu: byte %zu", number, (size_t)(at - text));
        const bool added = xgboost_add_tree(booster, number, (Value){&JSON, tree, NULL}, error);
        json_object_put(tree);
        if (!added)
            return false;
    }
    return true;
}

bool xgboost_read_json(const char *text, Model *model, Error *error) {
    SET_TEXT(model->format, "XGBoost JSON");
    if (!strstr(text, "\"learner\""))
        return REFUSE(error, "this JSON is not an XGBoost model: it has no \"learner\"");
    TreeList list = {0};
    json_object *root = NULL;
    Booster booster = {0};
    const bool read =
        measure_trees(text, &list, error) && parse_outline(text, list, &root, error) &&
        xgboost_open((Value){&JSON, root, NULL}, list.count, model, &booster, error) &&
        add_trees(text, list, &booster, error);
    xgboost_close(&booster);
    json_object_put(root);
    return read;
}
#else
bool xgboost_read_json(const char *text, Model *model, Error *error) {
    (void)text, (void)model;
    return REFUSE(error, "this build cannot read JSON models: install libjson-c-dev and build "
                         "again, or save the model as UBJSON, with save_model(\"model.ubj\")");
}
#endif
