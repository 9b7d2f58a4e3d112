#include "libclang.h"

#include "support/macros.h"

#include <dlfcn.h>

Libclang clang;

static bool load(const Llvm *llvm, Error *error) {
    void *library = dlopen(llvm->libclang, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return FAIL(error, EXIT_FAILED, "libclang does not load: %s", dlerror());
#define FIND(Result, name, ...)                                                                    \
    if (!(*(void **)&clang.name = dlsym(library, "clang_" #name)))                                 \
        return FAIL(error, EXIT_FAILED, "%s lacks clang_%s", llvm->libclang, #name);
    LIBCLANG_FUNCTIONS(FIND)
    return true;
}

/* OpenMP is left off, since libclang hides the statements under its directives. */
bool libclang_parse(const Llvm *llvm, const char *path, ParsedFile *parsed, Error *error) {
    static const char *const flags[] = {"-xc", "-undef", "-std=gnu17", "-w", "-ferror-limit=0"};
    if (!load(llvm, error))
        return false;
    void *unit = clang.parseTranslationUnit(clang.createIndex(0, 0), path, flags,
                                            (int)COUNT_OF(flags), NULL, 0, 0);
    if (!unit)
        return FAIL(error, EXIT_FAILED, "libclang cannot read the file");
    *parsed = (ParsedFile){text_in_file(path), unit, clang.getFile(unit, path)};
    return true;
}

const char *name_of_cursor(Cursor cursor) {
    return clang.getCString(clang.getCursorSpelling(cursor));
}

static size_t offset_of(Location location) {
    unsigned offset = 0;
    clang.getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

size_t start_of(Cursor cursor) {
    return offset_of(clang.getRangeStart(clang.getCursorExtent(cursor)));
}

size_t end_of(Cursor cursor) {
    return offset_of(clang.getRangeEnd(clang.getCursorExtent(cursor)));
}

static unsigned find_origin(const ParsedFile *parsed, size_t offset, ClangString *file) {
    unsigned line = 0;
    clang.getPresumedLocation(
        clang.getLocationForOffset(parsed->unit, parsed->file, (unsigned)offset), file, &line,
        NULL);
    return line;
}

const char *place_at(const ParsedFile *parsed, size_t offset) {
    ClangString file;
    unsigned line = find_origin(parsed, offset, &file);
    return text_of("%s:%u", path_last_name(clang.getCString(file)), line);
}

unsigned line_at(const ParsedFile *parsed, size_t offset) {
    return find_origin(parsed, offset, NULL);
}

bool is_array_type(ClangType type) {
    return type.kind == TYPE_CONSTANT_ARRAY || type.kind == TYPE_INCOMPLETE_ARRAY ||
           type.kind == TYPE_VARIABLE_ARRAY;
}

bool is_users_own(Cursor cursor) {
    return !clang.Location_isInSystemHeader(clang.getCursorLocation(cursor));
}
