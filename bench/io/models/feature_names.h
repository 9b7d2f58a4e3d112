/* What a model calls a feature, and its categories if training gave them names. */
#ifndef MODELS_FEATURE_NAMES_H
#define MODELS_FEATURE_NAMES_H

#include "support/text.h"

#include <stdint.h>

typedef struct {
    char *name; /* without blanks around it, as a table's cells are */
    uint32_t code;
} CategoryName;

typedef struct {
    char *name;
    CategoryName *categories; /* in the order of their names */
    size_t category_count;
    bool unknown_is_missing; /* as LightGBM takes another name; XGBoost refuses it */
} FeatureNames;

/* Names the next code. False without memory. */
bool categories_add(FeatureNames *feature, const char *name, size_t bytes);
/* Call this after the last, before any search. */
void categories_sort(FeatureNames *feature);
/* The name of a category that is a number. */
ShortString category_name_of(double number);

enum { NO_CATEGORY = -1, SEVERAL_CATEGORIES = -2 };
/* Its code, or one of those. */
int64_t category_named(const FeatureNames *feature, const char *name);
void feature_names_free(FeatureNames *feature);

#endif
