#include "elements.h"

#include <limits.h>

enum { MAX_FIELDS = 1 << 16 };

typedef struct {
    Element *element;
    const char *path;
    size_t offset;
    const char *fault;
} Walk;

static const char *add_fields(ClangType type, Walk walk);

static int visit_field(Cursor field, void *context) {
    Walk *walk = context;
    const char *name = name_of_cursor(field);
    Walk inner = {walk->element, *name ? text_of("%s.%s", walk->path, name) : walk->path,
                  walk->offset + (size_t)clang.Cursor_getOffsetOfField(field) / CHAR_BIT, NULL};
    walk->fault = clang.Cursor_isBitField(field) ? text_of("%s is a bit-field", inner.path)
                                                 : add_fields(clang.getCursorType(field), inner);
    return walk->fault ? VISIT_NO_MORE : VISIT_SIBLINGS;
}

static const char *add_items(ClangType array, Walk walk) {
    ClangType item = clang.getArrayElementType(array);
    walk.path = text_of("%s[]", walk.path);
    for (long long i = 0; i < clang.getArraySize(array); i++) {
        RETURN_IF_FAILED(add_fields(item, walk));
        walk.offset += (size_t)clang.Type_getSizeOf(item);
    }
    return NULL;
}

static bool is_number(ClangType type, LoopKind *kind) {
    bool is_unsigned = type.kind >= TYPE_FIRST_UNSIGNED && type.kind <= TYPE_LAST_UNSIGNED;
    bool is_real = type.kind == TYPE_FLOAT || type.kind == TYPE_DOUBLE;
    *kind = type.kind == TYPE_BOOL ? LOOP_BOOL
            : is_real              ? LOOP_REAL
            : is_unsigned          ? LOOP_UNSIGNED
                                   : LOOP_SIGNED;
    return *kind != LOOP_SIGNED ||
           (type.kind >= TYPE_FIRST_SIGNED && type.kind <= TYPE_LAST_SIGNED);
}

static const char *add_fields(ClangType type, Walk walk) {
    Element *element = walk.element;
    LoopKind kind;
    type = clang.getCanonicalType(type);
    if (type.kind == TYPE_ENUM)
        return add_fields(clang.getEnumDeclIntegerType(clang.getTypeDeclaration(type)), walk);
    if (type.kind == TYPE_CONSTANT_ARRAY)
        return add_items(type, walk);
    if (type.kind == TYPE_RECORD && clang.getTypeDeclaration(type).kind != CURSOR_UNION) {
        clang.Type_visitFields(type, visit_field, &walk);
        return walk.fault;
    }
    if (!is_number(type, &kind))
        return text_of("%s is %s", walk.path,
                       type.kind == TYPE_POINTER   ? "a pointer"
                       : type.kind == TYPE_COMPLEX ? "complex"
                                                   : "no plain number or struct");
    if (element->field_count == MAX_FIELDS)
        return text_of(" has more than the limit of %d numbers in one element", MAX_FIELDS);
    PUSH(element->fields, element->field_count,
         (LoopField){walk.path, walk.offset, (size_t)clang.Type_getSizeOf(type), kind});
    return NULL;
}

const char *element_of_type(ClangType type, Element *element) {
    *element = (Element){(size_t)clang.Type_getSizeOf(type), .is_number = false};
    RETURN_IF_FAILED(add_fields(type, (Walk){element, "", 0, NULL}));
    element->is_number = element->field_count == 1 && !*element->fields->name;
    return element->field_count > 0 ? NULL : " holds no number";
}
