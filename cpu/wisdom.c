#include "wisdom.h"

#include "cpu.h"
#include "libraries.h"
#include "support/files.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

PlanTrials cpu_plan_trials = {.allowed_s = USUAL_TRIALS_S};

static AnyRoutine *routine_of(WisdomKey key, const char *name) {
    return library_routine(LIBRARY_FFTW, short_string("%s_%s", key.prefix, name).text);
}

/* A cluster's nodes share the cache, and a plan suits one kind of processor. */
static Path folder_of_wisdom(void) {
    ShortString name = short_string("wisdom-%s", cpu_plan_trials.processor.text);
    for (char *at = name.text; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '-';
    return path_join(path_of_cache().text, name.text);
}

static Path file_of(WisdomKey key) {
    ShortString name = short_string("%s-%s", key.prefix, key.problem.text);
    return path_join(folder_of_wisdom().text, name.text);
}

/* FFTW refuses wisdom that is damaged, or that another build of it wrote. */
double wisdom_load(WisdomKey key) {
    char *text = NULL, *wisdom = NULL;
    if (!file_read(file_of(key).text, 1 << 20, &text, &(size_t){0}, &(Error){0}))
        return 0;
    double trials_s = 1e-6 * (double)strtol(text, &wisdom, 10);
    bool taken = trials_s > 0 &&
                 ((int (*)(const char *))routine_of(key, "import_wisdom_from_string"))(wisdom);
    free(text);
    return taken ? trials_s : 0;
}

/* The file appears whole or not at all, as other runs may be reading it. */
void wisdom_save(WisdomKey key, double trials_s) {
    Path folder = folder_of_wisdom(), draft = path_join(folder.text, "draft-XXXXXX");
    int descriptor = folder_create(folder.text, &(Error){0}) ? mkstemp(draft.text) : -1;
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file)
        return;
    fprintf(file, "%.0f\n", ceil(1e6 * trials_s));
    ((void (*)(FILE *))routine_of(key, "export_wisdom_to_file"))(file);
    if (!file_close(file, draft.text, &(Error){0}) || rename(draft.text, file_of(key).text) != 0)
        unlink(draft.text);
}
