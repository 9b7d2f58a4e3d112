#include "classes.h"

#include "support/memory.h"
#include "support/text.h"

#include <stdlib.h>

bool classes_add(TextLabels *labels, const char *text, size_t row) {
    TextLabel *grown = memory_grow(labels->labels, labels->count, sizeof *grown);
    if (!grown)
        return false;
    labels->labels = grown;
    grown[labels->count++] = (TextLabel){text, row};
    return true;
}

static int compare_texts(const void *left, const void *right) {
    return strcmp(((const TextLabel *)left)->text, ((const TextLabel *)right)->text);
}

size_t classes_number(TextLabels *labels, Grid *grid, size_t column) {
    size_t classes = 0;
    if (labels->count > 0)
        qsort(labels->labels, labels->count, sizeof *labels->labels, compare_texts);
    for (size_t i = 0; i < labels->count; i++) {
        classes += i == 0 || !same(labels->labels[i].text, labels->labels[i - 1].text);
        grid_set(grid, labels->labels[i].row, column, (double)(classes - 1), "");
    }
    return classes;
}
