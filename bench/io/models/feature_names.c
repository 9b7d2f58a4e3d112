#include "feature_names.h"

#include "support/memory.h"

#include <stdlib.h>

bool categories_add(FeatureNames *feature, const char *name, size_t bytes) {
    CategoryName *grown = memory_grow(feature->categories, feature->category_count, sizeof *grown);
    if (!grown)
        return false;
    feature->categories = grown;
    for (; bytes > 0 && *name == ' '; bytes--)
        name++;
    while (bytes > 0 && name[bytes - 1] == ' ')
        bytes--;
    size_t code = feature->category_count++;
    grown[code] = (CategoryName){strndup(name, bytes), (uint32_t)code};
    return grown[code].name;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(((const CategoryName *)left)->name, ((const CategoryName *)right)->name);
}

void categories_sort(FeatureNames *feature) {
    if (feature->category_count > 0)
        qsort(feature->categories, feature->category_count, sizeof(CategoryName), compare_names);
}

ShortString category_name_of(double number) {
    return short_string("%.17g", number + 0.0); /* the sum turns -0 into 0 */
}

int64_t category_named(const FeatureNames *feature, const char *name) {
    const CategoryName key = {.name = (char *)name + strspn(name, " ")};
    const CategoryName *first = feature->categories;
    const CategoryName *found =
        first ? bsearch(&key, first, feature->category_count, sizeof key, compare_names) : NULL;
    if (!found)
        return NO_CATEGORY;
    bool several =
        (found > first && compare_names(found - 1, &key) == 0) ||
        (found + 1 < first + feature->category_count && compare_names(found + 1, &key) == 0);
    return several ? SEVERAL_CATEGORIES : (int64_t)found->code;
}

void feature_names_free(FeatureNames *feature) {
    for (size_t i = 0; i < feature->category_count; i++)
        free(feature->categories[i].name);
    free(feature->categories);
    free(feature->name);
}
