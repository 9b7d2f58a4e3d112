#include "builtin.h"

#include <stdarg.h>

const char *refuse(const char *format, ...) {
    static char cause[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return cause;
}

const char *count_option(const BeRequest *request, const char *name, size_t least, size_t most,
                         size_t *value) {
    const char *text = be_option(request, name, NULL);
    const char *wrong = text ? parse_count(text, value) : NULL;
    if (wrong)
        return refuse("--%s %s: %s", name, text, wrong);
    if (*value < least || *value > most)
        return refuse("--%s must be from %zu to %zu", name, least, most);
    return NULL;
}

const char *choice_option(const BeRequest *request, const char *name, const char *const *choices,
                          size_t *choice) {
    const char *text = be_option(request, name, choices[0]);
    ShortString list = {""};
    for (*choice = 0; choices[*choice]; ++*choice) {
        if (same(text, choices[*choice]))
            return NULL;
        APPEND(list.text, "%s%s", *choice ? ", " : "", choices[*choice]);
    }
    return refuse("--%s %s: expected one of %s", name, text, list.text);
}

void suit_inputs(const BeRequest *request, unsigned dtypes, size_t items, BeProblem *problem) {
    if (!be_option(request, "size", NULL))
        problem->items = items;
    if (be_option(request, "dtype", NULL))
        return;
    BeDtype dtype = request->inputs[0]->dtype;
    for (size_t i = 0; i < request->input_count; i++)
        dtype = dtype == request->inputs[i]->dtype && dtype & dtypes ? dtype : BE_F64;
    problem->dtype = dtype;
}

const char *refuse_input_count(const BeRequest *request, const char *workload, const char *takes) {
    return refuse("--input was given %s; %s takes %s",
                  request->input_count == 1 ? "once"
                                            : short_string("%zu times", request->input_count).text,
                  workload, takes);
}

const char *keep_shape(BeProblem *problem, const void *shape, size_t bytes) {
    problem->shape = malloc(bytes);
    if (!problem->shape)
        return "out of memory";
    memcpy(problem->shape, shape, bytes);
    return NULL;
}

void fill_uniform(void *data, BeDtype dtype, size_t count, uint64_t seed) {
#pragma omp parallel for if (count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++)
        set_number(data, dtype, i, random_signed(seed, i));
}
