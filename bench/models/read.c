/* Tells from its content what a file is. */
#include "formats.h"

#include "support/files.h"

#include <stdlib.h>

bool model_parse(const char *content, size_t bytes, Model *model, Error *error) {
    if (bytes > 4 && strncmp(content, "tree", 4) == 0)
        return lightgbm_read(content, model, error);
    return refuse(error, "this is not a LightGBM text model");
}

bool model_read(const char *path, Model *model, Error *error) {
    *model = (Model){.path = path};
    char *content = NULL;
    size_t bytes = 0;
    if (!file_read(path, MODEL_MOST_BYTES, &content, &bytes, error))
        return false;
    const bool parsed = model_parse(content, bytes, model, error);
    free(content);
    if (parsed)
        return true;
    model_free(model);
    return fail_within(error, "%s", path);
}
