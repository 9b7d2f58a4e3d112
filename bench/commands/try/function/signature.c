#include "signature.h"

#include "pragmas.h"

enum { LONGEST_OPTION = 23 };

static const char example[] = "#pragma breakeven size(n = 1000000)";
static const char whole_program[] =
    "Or take the #pragma breakeven away, and try the whole program as it is";

typedef struct {
    const ParsedFile *parsed;
    Pragmas pragmas;
    Signature *signature;
    Error *error;
    size_t at; /* what a mistake is reported at */
    Cursor step, set_up;
    Words unsized; /* parameters that have no extents */
} Reader;

#define REFUSE(reader, ...) FAIL_AT((reader)->parsed, (reader)->at, (reader)->error, __VA_ARGS__)

int signature_scalar(const Signature *signature, const char *name) {
    for (size_t s = 0; s < signature->scalar_count; s++)
        if (signature->scalars[s].name && same(signature->scalars[s].name, name))
            return (int)s;
    return -1;
}

int signature_array(const Signature *signature, const char *name) {
    for (size_t a = 0; a < signature->array_count; a++)
        if (same(signature->arrays[a].name, name))
            return (int)a;
    return -1;
}

static Function function_at(Cursor cursor) {
    Function function = {name_of_cursor(cursor), start_of(cursor), end_of(cursor), {0}};
    for (int i = 0; i < clang.Cursor_getNumArguments(cursor); i++)
        words_add(&function.parameters,
                  name_of_cursor(clang.Cursor_getArgument(cursor, (unsigned)i)));
    return function;
}

/* The pragmas stand together, right before the function. */
static int find_functions(Cursor cursor, Cursor parent, void *context) {
    Reader *reader = context;
    Signature *signature = reader->signature;
    const Pragma *first = reader->pragmas.items, *last = first + reader->pragmas.count - 1;
    bool is_function = cursor.kind == CURSOR_FUNCTION && clang.isCursorDefinition(cursor);
    (void)parent;
    if (!signature->step.name && end_of(cursor) > first->start) {
        if (!is_function || start_of(cursor) < last->start)
            return VISIT_NO_MORE;
        signature->step = function_at(reader->step = cursor);
    } else if (is_function && same(name_of_cursor(cursor), "setup")) {
        signature->set_up = function_at(reader->set_up = cursor);
    }
    return VISIT_SIBLINGS;
}

static bool find_step(Reader *reader) {
    if (reader->pragmas.count == 0)
        return FAIL(reader->error, EXIT_USAGE,
                    "no function is marked. Put a line such as `%s` before the one to try; "
                    "`breakeven new NAME.c` writes an example",
                    example);
    reader->at = reader->pragmas.items[reader->pragmas.count - 1].start;
    clang.visitChildren(clang.getTranslationUnitCursor(reader->parsed->unit), find_functions,
                        reader);
    return reader->signature->step.name ||
           REFUSE(reader, "a #pragma breakeven belongs right before the one function to try");
}

static bool add_scalar(Reader *reader, Scalar scalar) {
    Signature *signature = reader->signature;
    if (signature->scalar_count == LOOP_MAX_ARRAYS - 1)
        return REFUSE(reader, "there are more than the limit of %d scalars", LOOP_MAX_ARRAYS - 1);
    signature->scalars[signature->scalar_count++] = scalar;
    return true;
}

static bool read_value(Reader *reader, const char *item, bool is_size) {
    Signature *signature = reader->signature;
    const char *mark = strchrnul(item, '=');
    Words names = names_in(text_of("%.*s", (int)(mark - item), item));
    if (names.count != 1 || !*mark || !mark[1])
        return REFUSE(reader, "expected NAME = VALUE, as in `%s`", example);
    const char *name = names.items[0];
    Scalar scalar = {name, mark + 1, .type = signature->scalars[LOOP_STEPS].type};
    if (same(name, "steps")) {
        signature->scalars[LOOP_STEPS].value = scalar.value;
        return !is_size ||
               REFUSE(reader, "`steps` is what --steps sets, so the size needs another name");
    }
    if (signature_scalar(signature, name) >= 0)
        return REFUSE(reader, "%s is given a value twice", name);
    if (is_size)
        signature->scalars[LOOP_SIZE] = scalar;
    return is_size || add_scalar(reader, scalar);
}

static bool read_clause(Reader *reader, Clause clause) {
    Signature *signature = reader->signature;
    if (same(clause.name, "strict"))
        return signature->is_strict = true;
    if (!fits(clause.name, "size set steps from work input tolerance absolute flops") ||
        !clause.argument || !*clause.argument)
        return REFUSE(reader,
                      "'%s' is not understood. The clauses are size(n = ...), set(a = ...), "
                      "steps(...), work(...), input(...), from(...), flops(...), tolerance(...), "
                      "absolute(...) and strict",
                      clause.name);
    if (same(clause.name, "size"))
        return read_value(reader, clause.argument, true);
    Words items = same(clause.name, "set") ? items_of(clause.argument) : (Words){0};
    for (size_t i = 0; i < items.count; i++)
        if (!read_value(reader, items.items[i], false))
            return false;
    const char **value = same(clause.name, "steps")       ? &signature->scalars[LOOP_STEPS].value
                         : same(clause.name, "from")      ? &signature->least_size
                         : same(clause.name, "tolerance") ? &signature->tolerance
                         : same(clause.name, "absolute")  ? &signature->absolute
                         : same(clause.name, "flops")     ? &signature->flops
                                                          : NULL;
    if (value)
        *value = clause.argument;
    return true;
}

static bool read_array_list(Reader *reader, Clause clause) {
    Words names = fits(clause.name, "work input") ? items_of(clause.argument) : (Words){0};
    for (size_t i = 0; i < names.count; i++) {
        int place = signature_array(reader->signature, names.items[i]);
        if (place < 0)
            return REFUSE(reader,
                          "%s(...) takes the names of the function's arrays, and '%s' is none",
                          clause.name, names.items[i]);
        ArrayParameter *array = &reader->signature->arrays[place];
        if (same(clause.name, "input"))
            array->input = (int)i;
        else
            array->is_work = true;
        if (array->is_work && (array->input >= 0 || array->is_const))
            return REFUSE(reader, "%s cannot be both an input and a work array", array->name);
    }
    return true;
}

static bool read_clauses(Reader *reader, bool (*read)(Reader *, Clause)) {
    for (size_t p = 0; p < reader->pragmas.count; p++) {
        const Pragma *pragma = &reader->pragmas.items[p];
        reader->at = pragma->start;
        for (size_t i = 0; i < pragma->clause_count; i++)
            if (!read(reader, pragma->clauses[i]))
                return false;
    }
    return true;
}

/* libclang gives an extent only as a part of the type's name, such as "float[static n][m]". The
 * element's own extents, if it has any, come after the array's. */
static const char *outer_extent(ClangType array) {
    const char *text = clang.getCString(clang.getTypeSpelling(clang.getCanonicalType(array)));
    const char *start = strchr(text, '[') + 1, *end = start;
    for (int depth = 0; *end != ']' || depth > 0; end++)
        depth += (*end == '[') - (*end == ']');
    while (fits(text_of("%.*s", (int)strcspn(start, " "), start),
                "static const volatile restrict __restrict"))
        start += strcspn(start, " ") + 1;
    return text_of("%.*s", (int)(end - start), start);
}

static bool is_const(ClangType type) {
    type = clang.getCanonicalType(type);
    return clang.isConstQualifiedType(type.kind == TYPE_POINTER ? clang.getPointeeType(type)
                                                                : type);
}

static bool add_array(Reader *reader, const char *name, ClangType type) {
    Signature *signature = reader->signature;
    ArrayParameter array = {name, .is_const = is_const(type), .input = -1};
    for (; is_array_type(type); type = clang.getArrayElementType(type))
        words_add(&array.extents, outer_extent(type));
    const char *fault = element_of_type(type, &array.element);
    if (array.extents.count > LOOP_RANK)
        return REFUSE(reader, "%s has more than the limit of %d dimensions", name, LOOP_RANK);
    if (fault)
        return REFUSE(reader, "%s%s, and here an array holds numbers or structs of numbers. %s",
                      name, fault, whole_program);
    if (signature->array_count == LOOP_MAX_ARRAYS)
        return REFUSE(reader, "there are more than the limit of %d arrays", LOOP_MAX_ARRAYS);
    signature->arrays[signature->array_count++] = array;
    return true;
}

static bool read_parameter(Reader *reader, Cursor parameter) {
    Signature *signature = reader->signature;
    const char *name = name_of_cursor(parameter);
    ClangType written = clang.getCursorType(parameter), type = clang.getCanonicalType(written);
    Element element;
    if (type.kind == TYPE_POINTER && clang.getPointeeType(type).kind == TYPE_POINTER)
        return REFUSE(reader,
                      "%s holds pointers. Declare it as one array, such as %s[n][m]; its "
                      "subscripts can stay as they are. %s",
                      name, name, whole_program);
    if (type.kind == TYPE_POINTER || type.kind == TYPE_INCOMPLETE_ARRAY) {
        words_add(&reader->unsized, name);
        return true;
    }
    if (is_array_type(type))
        return add_array(reader, name, is_array_type(written) ? written : type);
    if (element_of_type(type, &element) || !element.is_number)
        return REFUSE(reader, "%s is no number. Declare a struct as %s[1], and fill it in setup",
                      name, name);
    if (signature_scalar(signature, name) < 0 && !add_scalar(reader, (Scalar){.name = name}))
        return false;
    Scalar *scalar = &signature->scalars[signature_scalar(signature, name)];
    scalar->is_parameter = true;
    scalar->type = *element.fields;
    return true;
}

/* C wants an extent's parameter before the array's. */
static bool refuse_unsized(Reader *reader) {
    const Signature *signature = reader->signature;
    const char *size = signature->scalars[LOOP_SIZE].name, *first = reader->unsized.items[0];
    const char *names = first, *order = "";
    for (size_t i = 1; i < reader->unsized.count; i++)
        names = text_of("%s%s%s", names, i + 1 < reader->unsized.count ? ", " : " and ",
                        reader->unsized.items[i]);
    for (const char **name = signature->step.parameters.items; !same(*name, size); name++)
        if (same(*name, first)) {
            order = text_of(", and make %s the first parameter", size);
            break;
        }
    return REFUSE(reader,
                  "how long %s %s? Declare each array with its extents, such as %s[%s] or "
                  "%s[%s][%s]%s. A single result is %s[1], and the body can stay as it is. %s",
                  reader->unsized.count > 1 ? "are" : "is", names, first, size, first, size, size,
                  order, first, whole_program);
}

static bool read_parameters(Reader *reader) {
    Signature *signature = reader->signature;
    if (!signature->scalars[LOOP_SIZE].name)
        return REFUSE(reader, "name the size and its usual value, as in `%s`", example);
    reader->at = signature->step.start;
    for (unsigned i = 0; i < signature->step.parameters.count; i++)
        if (!read_parameter(reader, clang.Cursor_getArgument(reader->step, i)))
            return false;
    if (reader->unsized.count > 0)
        return refuse_unsized(reader);
    ClangType result = clang.getCanonicalType(clang.getCursorResultType(reader->step));
    const char *fault =
        result.kind == TYPE_VOID ? NULL : element_of_type(result, &signature->result);
    return !fault ||
           REFUSE(reader, "its result%s, and must be a number or a struct of numbers", fault);
}

static bool check_scalars(Reader *reader) {
    const Signature *signature = reader->signature;
    for (size_t s = LOOP_STEPS + 1; s < signature->scalar_count; s++) {
        const char *name = signature->scalars[s].name;
        if (!signature->scalars[s].is_parameter)
            return REFUSE(reader, "the function has no scalar parameter %s", name);
        if (fits(name, "size dtype keep calls situation " LOOP_KEPT_OPTION) ||
            strlen(name) > LONGEST_OPTION)
            return REFUSE(reader,
                          "--set cannot take the name %s, which is an option's or longer than %d "
                          "letters; rename it",
                          name, LONGEST_OPTION);
    }
    return true;
}

static bool read_set_up(Reader *reader) {
    Signature *signature = reader->signature;
    reader->at = signature->set_up.start;
    for (unsigned i = 0; i < signature->set_up.parameters.count; i++) {
        const char *name = signature->set_up.parameters.items[i];
        ClangType type = clang.getCanonicalType(
            clang.getCursorType(clang.Cursor_getArgument(reader->set_up, i)));
        bool is_array = is_array_type(type) || type.kind == TYPE_POINTER;
        int array = is_array ? signature_array(signature, name) : -1;
        if (is_array ? array < 0 || signature->arrays[array].is_work
                     : signature_scalar(signature, name) < 0)
            return REFUSE(reader,
                          "setup takes any of %s's parameters but its work arrays, by their names; "
                          "%s is none of those",
                          signature->step.name, name);
        if (array >= 0)
            signature->arrays[array].is_set_up = !is_const(type);
    }
    return true;
}

static void give_inputs_in_order(Signature *signature) {
    int inputs = 0;
    for (size_t a = 0; a < signature->array_count; a++)
        if (signature->arrays[a].input >= 0)
            return;
    for (size_t a = 0; a < signature->array_count; a++)
        if (signature->arrays[a].is_const)
            signature->arrays[a].input = inputs++;
}

/* The clauses that name arrays can be read only after the parameters, and the others only before.
 */
bool signature_read(const ParsedFile *parsed, Signature *signature, Error *error) {
    Reader reader = {parsed, pragmas_in(parsed->text, "breakeven"), signature, error, .at = 0};
    *signature = (Signature){.scalar_count = LOOP_STEPS + 1};
    signature->scalars[LOOP_STEPS] =
        (Scalar){"steps", .type = {"", 0, sizeof(int64_t), LOOP_SIGNED}};
    if (!find_step(&reader) || !read_clauses(&reader, read_clause) || !read_parameters(&reader) ||
        !read_clauses(&reader, read_array_list) || !check_scalars(&reader) || !read_set_up(&reader))
        return false;
    give_inputs_in_order(signature);
    return true;
}
