/* LightGBM's Python package ends a model with the names of a data frame's categories: a list for
 * each categorical column, in the columns' order. It does not say which columns those were, so each
 * list is matched with the features that could have held its codes. */
#include "formats.h"

#ifdef HAVE_JSON_C
#include <json-c/json.h>
#include <math.h>
#include <stdlib.h>

/* What feature_infos says of one: -1:0:2:1 for categories, [0:2] for a range, or none. */
typedef struct {
    bool is_categorical;
    double greatest_code; /* infinite if its values are no codes */
} FeatureInfo;

static FeatureInfo read_info(const char **text) {
    const char *at = *text + strspn(*text, " \t");
    *text = at + strcspn(at, " \t\r\n");
    FeatureInfo info = {.is_categorical = *at != '[' && *at != 'n'};
    for (at += *at == '['; at < *text; at += strcspn(at, ": \t\r\n") + 1) {
        const double value = strtod(at, NULL);
        info.greatest_code =
            fmax(info.greatest_code, is_index(value + 1, 0x1p31) ? value : INFINITY);
    }
    return info;
}

static size_t length_of(json_object *list) {
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

static bool add_categories(json_object *list, FeatureNames *feature) {
    for (size_t i = 0; i < length_of(list); i++) {
        json_object *item = json_object_array_get_idx(list, i);
        const ShortString number = category_name_of(json_object_get_double(item));
        const char *name = json_object_is_type(item, json_type_string)
                               ? json_object_get_string(item)
                               : number.text;
        if (!categories_add(feature, name, strlen(name)))
            return false;
    }
    categories_sort(feature);
    feature->unknown_is_missing = true;
    return true;
}

/* Gives each list the first feature that fits, from the front or from the back. */
static void match(json_object *lists, const FeatureInfo *info, size_t features, bool backwards,
                  size_t *owners) {
    const size_t count = length_of(lists);
    size_t categorical = 0, matched = 0;
    for (size_t i = 0; i < features; i++)
        categorical += info[i].is_categorical;
    for (size_t i = 0; i < features && matched < count; i++) {
        const size_t feature = backwards ? features - 1 - i : i;
        const size_t list = backwards ? count - 1 - matched : matched;
        /* An ordered category is trained on as a number. */
        if ((info[feature].is_categorical || categorical != count) &&
            info[feature].greatest_code <
                (double)length_of(json_object_array_get_idx(lists, list))) {
            owners[list] = feature;
            matched++;
        }
    }
    for (size_t list = 0; list < count && matched < count; list++)
        owners[list] = features;
}

/* A list is used only where both directions agree, as it then fits no other feature. */
static bool assign_lists(json_object *lists, const char *infos, Model *model) {
    const size_t count = length_of(lists), features = model->named_features;
    FeatureInfo *info = calloc(features + 1, sizeof *info);
    size_t *first = calloc(count + 1, sizeof *first), *last = calloc(count + 1, sizeof *last);
    bool assigned = info && first && last;
    for (size_t i = 0; i < features && assigned; i++)
        info[i] = read_info(&infos);
    if (assigned) {
        match(lists, info, features, false, first);
        match(lists, info, features, true, last);
    }
    for (size_t i = 0; i < count && assigned; i++)
        if (first[i] == last[i] && first[i] < features)
            assigned = add_categories(json_object_array_get_idx(lists, i),
                                      &model->feature_names[first[i]]);
    free(info);
    free(first);
    free(last);
    return assigned;
}

bool lightgbm_name_categories(const char *json, const char *infos, Model *model, Error *error) {
    enum json_tokener_error cause = json_tokener_success;
    json_object *lists = json_tokener_parse_verbose(json, &cause);
    if (cause != json_tokener_success)
        return REFUSE(error, "pandas_categorical is damaged: %s", json_tokener_error_desc(cause));
    const bool assigned = assign_lists(lists, infos, model);
    json_object_put(lists);
    return assigned || FAIL_MEMORY(error);
}
#else
bool lightgbm_name_categories(const char *json, const char *infos, Model *model, Error *error) {
    (void)json, (void)infos, (void)model, (void)error;
    return true;
}
#endif
