#include "usage.h"

typedef struct {
    const ParsedFile *parsed;
    Usage usage;
    size_t next_directive;
    const char *function;
    Cursor *globals;
    size_t global_count;
} Walk;

Pragmas directives_in(const char *text) {
    Pragmas all = pragmas_in(text, "omp acc"), kept = {0};
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].clause_count > 0 &&
            !fits(all.items[i].clauses->name, "declare begin end routine threadprivate"))
            PUSH(kept.items, kept.count, all.items[i]);
    return kept;
}

static int note_operator(Cursor cursor, Cursor parent, void *operation) {
    (void)parent;
    *(int *)operation =
        cursor.kind == CURSOR_BINARY_OPERATOR ? clang.getCursorBinaryOperatorKind(cursor) : 0;
    return VISIT_SIBLINGS;
}

static unsigned additions_targets(const Walk *walk, Cursor cursor) {
    const char *start = walk->parsed->text + start_of(cursor),
               *end = walk->parsed->text + end_of(cursor);
    if (cursor.kind == CURSOR_UNARY_OPERATOR)
        return starts_with(start, "++") || starts_with(start, "--") || starts_with(end - 2, "++") ||
               starts_with(end - 2, "--");
    if (cursor.kind != CURSOR_COMPOUND_ASSIGNMENT && cursor.kind != CURSOR_BINARY_OPERATOR)
        return 0;
    int operation = clang.getCursorBinaryOperatorKind(cursor);
    if (operation == OPERATOR_ASSIGN) {
        clang.visitChildren(cursor, note_operator, &operation);
        return operation == OPERATOR_ADD ? 2 : 0;
    }
    return operation == OPERATOR_ADD_ASSIGN || operation == OPERATOR_SUBTRACT_ASSIGN;
}

static bool is_aggregate(ClangType type) {
    type = clang.getCanonicalType(type);
    return is_array_type(type) || type.kind == TYPE_RECORD;
}

static bool is_lasting_variable(Cursor cursor) {
    return cursor.kind == CURSOR_VARIABLE && clang.Cursor_hasVarDeclGlobalStorage(cursor) == 1 &&
           clang.Cursor_hasVarDeclExternalStorage(cursor) == 0 &&
           !clang.isConstQualifiedType(clang.getCanonicalType(clang.getCursorType(cursor)));
}

static void note_reference(Walk *walk, Cursor cursor, Cursor parent) {
    Usage *usage = &walk->usage;
    Cursor named = clang.getCursorReferenced(cursor);
    const char *name = name_of_cursor(named);
    if (named.kind == CURSOR_FUNCTION && !clang.isCursorDefinition(named) &&
        !words_have(usage->callees, name))
        words_add(&usage->callees, name);
    if (named.kind == CURSOR_FUNCTION)
        PUSH(usage->calls, usage->call_count, (Call){walk->function, name, start_of(cursor)});
    if (named.kind != CURSOR_VARIABLE && named.kind != CURSOR_PARAMETER)
        return;
    bool is_assigned = parent.kind == CURSOR_BINARY_OPERATOR &&
                       clang.getCursorBinaryOperatorKind(parent) == OPERATOR_ASSIGN;
    PUSH(usage->references, usage->reference_count,
         (Reference){name, start_of(cursor), start_of(named), is_assigned ? end_of(parent) : 0,
                     parent.kind == CURSOR_IMPLICIT_CAST,
                     is_aggregate(clang.getCursorType(named))});
}

static int visit_code(Cursor cursor, Cursor parent, void *context) {
    Walk *walk = context;
    Usage *usage = &walk->usage;
    for (; walk->next_directive < usage->directives.count &&
           usage->directives.items[walk->next_directive].start < start_of(cursor);
         walk->next_directive++)
        usage->statements[walk->next_directive] = (Statement){
            start_of(cursor), end_of(cursor), additions_targets(walk, cursor), walk->function};
    int type = clang.getCanonicalType(clang.getCursorType(cursor)).kind;
    usage->has_f32 |= type == TYPE_FLOAT;
    usage->has_f64 |= type == TYPE_DOUBLE;
    usage->has_state |= is_lasting_variable(cursor);
    if (cursor.kind == CURSOR_FOR)
        PUSH(usage->for_loops, usage->for_loop_count,
             (Statement){start_of(cursor), end_of(cursor), 0, walk->function});
    if (cursor.kind == CURSOR_REFERENCE)
        note_reference(walk, cursor, parent);
    return VISIT_CHILDREN;
}

static int visit_item(Cursor cursor, Cursor parent, void *context) {
    Walk *walk = context;
    (void)parent;
    if (!is_users_own(cursor))
        return VISIT_SIBLINGS;
    if (is_lasting_variable(cursor))
        PUSH(walk->globals, walk->global_count, cursor);
    if (cursor.kind != CURSOR_FUNCTION || same(name_of_cursor(cursor), "main"))
        return VISIT_SIBLINGS;
    while (walk->next_directive < walk->usage.directives.count &&
           walk->usage.directives.items[walk->next_directive].start < start_of(cursor))
        walk->next_directive++;
    walk->function = name_of_cursor(cursor);
    clang.visitChildren(cursor, visit_code, walk);
    return VISIT_SIBLINGS;
}

/* A number that the file reads is left to the compiler, which may know its value. */
static bool may_hold_result(const Usage *usage, Cursor global) {
    bool is_used = false;
    for (size_t i = 0; i < usage->reference_count; i++) {
        const Reference *reference = &usage->references[i];
        if (reference->declared_at != start_of(global) ||
            !same(reference->name, name_of_cursor(global)))
            continue;
        if (reference->is_read && !reference->is_aggregate)
            return false;
        is_used = true;
    }
    return is_used;
}

Usage usage_find(const ParsedFile *parsed) {
    Walk walk = {parsed, {.directives = directives_in(parsed->text)}, .next_directive = 0};
    Usage *usage = &walk.usage;
    usage->statements = zeroed((usage->directives.count + 1) * sizeof *usage->statements);
    clang.visitChildren(clang.getTranslationUnitCursor(parsed->unit), visit_item, &walk);
    usage->has_state |= walk.global_count > 0;
    for (size_t i = 0; i < walk.global_count; i++)
        if (may_hold_result(usage, walk.globals[i]))
            words_add(&usage->results, name_of_cursor(walk.globals[i]));
    return *usage;
}
