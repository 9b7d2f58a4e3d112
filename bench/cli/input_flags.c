#include "input_flags.h"

#include "support/random.h"

#include <ctype.h>
#include <inttypes.h>

enum { SHOWN_BYTES = 24 };

static const char *const names[INPUT_FLAGS] = {[INPUT_COLUMNS] = "columns",
                                               [INPUT_LABEL] = "label",
                                               [INPUT_HEADER] = "header",
                                               [INPUT_SEPARATOR] = "separator",
                                               [INPUT_DECIMAL] = "decimal"};

bool input_flags_check(const Request *request, Error *error) {
    size_t inputs = request->inputs.count;
    for (InputFlag flag = 0; flag < INPUT_FLAGS; flag++) {
        size_t count = request->input_flags[flag].count;
        if (count > 0 && inputs == 0)
            return FAIL(error, EXIT_USAGE, "--%s needs --input, the file to read", names[flag]);
        if (count > 1 && count != inputs)
            return FAIL(error, EXIT_USAGE, "give --%s once, or once for each --input", names[flag]);
    }
    return true;
}

/* Given once, --columns is for the first input, --label for the last, and the others for all. */
static const char *value_for(const Request *request, InputFlag flag, size_t input) {
    const Repeated *given = &request->input_flags[flag];
    if (given->count != 1)
        return given->count > 1 ? given->values[input] : NULL;
    bool for_another = (flag == INPUT_COLUMNS && input > 0) ||
                       (flag == INPUT_LABEL && input + 1 < request->inputs.count);
    return for_another ? NULL : given->values[0];
}

/* 0 for a character that cannot separate cells. */
static char separator_named(const char *text) {
    if (same(text, "tab") || same(text, "\\t") || same(text, "\t"))
        return '\t';
    if (same(text, "blank") || same(text, "space") || same(text, " "))
        return ' ';
    bool fit = !text[1] && ispunct((unsigned char)*text) && !strchr("\".+-#", *text);
    return fit ? *text : '\0';
}

bool input_flags_choose(const Request *request, size_t input, InputChoices *choices, Error *error) {
    const char *header = value_for(request, INPUT_HEADER, input);
    const char *separator = value_for(request, INPUT_SEPARATOR, input);
    const char *decimal = value_for(request, INPUT_DECIMAL, input);
    choices->columns = value_for(request, INPUT_COLUMNS, input);
    choices->label = value_for(request, INPUT_LABEL, input);
    choices->layers = input == 0 ? settings_get(&request->job, "layers") : NULL;
    choices->is_one_of_several = request->inputs.count > 1;
    if (header && !same(header, "yes") && !same(header, "no"))
        return FAIL(error, EXIT_USAGE, "--header %.80s: expected yes or no", header);
    if (separator && !separator_named(separator))
        return FAIL(error, EXIT_USAGE,
                    "--separator %.80s: expected tab, blank, or one mark such as ';' that is no "
                    "part of a number, a quote or a comment",
                    separator);
    if (decimal && !same(decimal, ".") && !same(decimal, ","))
        return FAIL(error, EXIT_USAGE, "--decimal %.80s: expected . or ,", decimal);
    if (header)
        choices->header = same(header, "yes") ? HEADER_YES : HEADER_NO;
    if (separator)
        choices->marks.separator = separator_named(separator);
    if (decimal)
        choices->marks.decimal = *decimal;
    return true;
}

static uint64_t digest_of(const char *text) {
    uint64_t digest = 0;
    for (; *text; text++)
        digest = random_bits(digest, (unsigned char)*text);
    return digest;
}

/* A list of columns can be longer than a metadata value, so its end is given as a digest. */
LongString input_flags_text(const Request *request) {
    LongString text = {""};
    for (InputFlag flag = 0; flag < INPUT_FLAGS; flag++) {
        for (size_t i = 0; i < request->input_flags[flag].count; i++) {
            const char *value = request->input_flags[flag].values[i];
            APPEND(text.text, " %s='%.*s'", names[flag], SHOWN_BYTES, value);
            if (strlen(value) > SHOWN_BYTES)
                APPEND(text.text, "...%016" PRIx64, digest_of(value));
        }
    }
    return text;
}
