#include "outline.h"

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

bool outline_of_sheet(const Heading *heading, Outline *outline, Error *error) {
    const Csv *data = heading->data, *names = heading->names;
    size_t shift = heading->unnamed_index, last = larger(data->filled, 1) - 1;
    size_t named = names && data->width > 1 ? names->filled + shift : 1;
    bool padded =
        named > 1 && names->width + shift < data->width; /* by the rows' last separators */
    *outline = (Outline){.path = data->path,
                         .width = padded ? names->width + shift : larger(named, data->width),
                         .used = larger(named, last + 1),
                         .index_columns = larger(named, 1) - 1,
                         .text_label = csv_holds_text(data, last) ? last : NO_COLUMN};
    for (const Csv *row = names; row && row < data; row++) {
        for (size_t i = 0; i < row->filled && i + shift < outline->width; i++) {
            if (i + shift < outline->index_columns && !name_is_of_index(row->cells[i]))
                outline->index_columns = i + shift;
            if (*row->cells[i] && !column_names_add(&outline->names, row->cells[i], i + shift))
                return FAIL_MEMORY(error);
        }
    }
    column_names_sort(&outline->names);
    return true;
}
