#include "program.h"

const char *entry_name(size_t region) {
    return format_text("be_region_%zu", region);
}

const char *traced_entry_name(size_t region) {
    return format_text("be_traced_%zu", region);
}

size_t program_global(Program *program, const char *name) {
    for (size_t i = 0; i < program->global_count; i++)
        if (strcmp(program->globals[i], name) == 0)
            return i;
    *ADD_TO(program->globals, program->global_count) = format_text("%s", name);
    return program->global_count - 1;
}
