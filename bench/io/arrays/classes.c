#include "classes.h"

#include "support/memory.h"

#include <stdlib.h>

enum { NAMED_CLASSES = 4 };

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

size_t classes_number(TextLabels *labels, Grid *grid, size_t column, ShortString *names) {
    size_t classes = 0;
    if (labels->count > 0)
        qsort(labels->labels, labels->count, sizeof *labels->labels, compare_texts);
    for (size_t i = 0; i < labels->count; i++) {
        TextLabel label = labels->labels[i];
        bool is_new = i == 0 || !same(label.text, labels->labels[i - 1].text);
        if (is_new && classes <= NAMED_CLASSES)
            APPEND(names->text, "%s%.18s", classes ? ", " : "",
                   classes < NAMED_CLASSES ? label.text : "...");
        classes += is_new;
        grid_set(grid, label.row, column, (double)(classes - 1), "");
    }
    return classes;
}
