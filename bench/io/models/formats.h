/* The readers behind model_read. Content has a NUL after its last byte. After a failure the model
 * may be partly built, and is the caller's to free. */
#ifndef MODELS_FORMATS_H
#define MODELS_FORMATS_H

#include "builder.h"

/* Picks the reader by the content, or says what the file is instead. */
bool model_parse(const char *content, size_t bytes, Model *model, Error *error);

bool xgboost_read_json(const char *text, Model *model, Error *error);
bool xgboost_read_ubjson(const char *content, size_t bytes, Model *model, Error *error);
bool lightgbm_read(const char *text, Model *model, Error *error);
/* From what follows `pandas_categorical:`, and `feature_infos=` with a value for each feature. */
bool lightgbm_name_categories(const char *json, const char *infos, Model *model, Error *error);

#endif
