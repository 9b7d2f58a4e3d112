/* Takes values out of an XGBoost document, in either syntax. */
#include "xgboost.h"

#include "support/text.h"

#include <stdlib.h>

Value value_at(Value value, const char *path) {
    ShortString keys = short_string("%s", path);
    for (char *rest = keys.text; rest && value.at;)
        value = value.syntax->member(value, strsep(&rest, "."));
    return value;
}

/* Any count will do if it is SIZE_MAX. */
bool value_counted(Value object, const char *key, size_t count, Numbers *numbers, Error *error) {
    const Value list = value_at(object, key);
    *numbers = (Numbers){0};
    if (!list.at)
        return count == SIZE_MAX || REFUSE(error, "%s is missing", key);
    if (!list.syntax->length(list, &numbers->count))
        return REFUSE(error, "%s is not a list", key);
    if (count != SIZE_MAX && numbers->count != count)
        return REFUSE(error, "%s has %zu values, and needs %zu", key, numbers->count, count);
    if (numbers->count > MODEL_MAX_NODES)
        return REFUSE(error, "%s passes the limit of %d values", key, MODEL_MAX_NODES);
    numbers->values = calloc(numbers->count + 1, sizeof *numbers->values);
    if (!numbers->values)
        return FAIL_MEMORY(error);
    return list.syntax->numbers(list, numbers->values) ||
           REFUSE(error, "%s holds something that is not a number", key);
}

bool value_numbers(Value object, const char *key, Numbers *numbers, Error *error) {
    return value_counted(object, key, SIZE_MAX, numbers, error);
}

ShortString value_text(Value object, const char *path) {
    const Value string = value_at(object, path);
    const char *text = NULL;
    size_t bytes = 0;
    ShortString shown = {""};
    if (string.at && string.syntax->text(string, &text, &bytes))
        for (size_t i = 0; i < bytes && i + 1 < sizeof shown.text; i++)
            shown.text[i] = text[i] >= ' ' && text[i] <= '~' ? text[i] : '?';
    return shown;
}

bool value_parameter(Value object, const char *path, double *number, Error *error) {
    if (!value_at(object, path).at)
        return true;
    const ShortString text = value_text(object, path);
    char *end = NULL;
    *number = strtod(text.text, &end);
    return (end != text.text && !*end) || REFUSE(error, "%s is not a number in quotes", path);
}
