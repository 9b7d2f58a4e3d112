#include "members.h"

enum { MAX_DEPTH = 8 };

typedef struct {
    const Unit *unit;
    const Token *name;
    MemberVisitor *visit;
    void *context;
    Error *error;
} Walk;

static bool walk_type(const Walk *walk, Span type, LongString path, size_t depth);

static bool walk_variable(const Walk *walk, const Variable *variable, LongString path,
                          size_t depth) {
    if (variable->is_pointer || variable->is_function || depth > MAX_DEPTH ||
        find_among(variable->declarator, " : ") < variable->declarator.end)
        return FAIL_AT(walk->name, walk->error,
                       "%s%s is %s, which cannot travel to the GPU: pass each array as a parameter "
                       "of its own, of numbers or of structs of numbers",
                       walk->name->text, path.text,
                       variable->is_pointer ? "a pointer" : "no plain number or struct");
    for (size_t d = 0; d < variable->rank; d++)
        APPEND(path.text, "[]");
    return walk_type(walk, variable->type, path, depth + 1);
}

static bool walk_members(const Walk *walk, Span members, const LongString *path, size_t depth) {
    for (Statement statement; take_statement(&members, &statement);) {
        Span type = declaration_type(statement.head), declarators = {type.end, statement.head.end};
        if (is_empty(declarators) && !is_empty(type) && !walk_type(walk, type, *path, depth + 1))
            return false;
        for (Variable member; take_variable(type, &declarators, &member);) {
            LongString longer = *path;
            APPEND(longer.text, ".%s", member.name ? member.name->text : "");
            if (!walk_variable(walk, &member, longer, depth))
                return false;
        }
    }
    return true;
}

/* The braces after `struct TAG`, wherever those are. */
static Token *members_of(const Unit *unit, Token *keyword) {

    Token *tag = is(keyword + 1, "__attribute__") ? after(keyword + 2) : keyword + 1;
    if (is(tag, "{") || is(tag + 1, "{"))
        return is(tag, "{") ? tag : tag + 1;
    FOR_EACH_TOKEN(token, unit->tokens.all)
    if (is(token, "{") && is(token - 1, tag->text) && is(token - 2, "struct"))
        return token;
    return NULL;
}

static bool walk_type(const Walk *walk, Span type, LongString path, size_t depth) {
    if (find_among(type, " _Complex ") < type.end)
        return FAIL_AT(walk->name, walk->error, "%s%s is complex. " NO_COMPLEX, walk->name->text,
                       path.text);
    Token *keyword = find_among(type, " struct union ");
    bool is_long_double =
        find_among(type, " long ") < type.end && find_among(type, " double ") < type.end;
    if (keyword < type.end || is_long_double) {
        Token *members =
            keyword < type.end && is(keyword, "struct") ? members_of(walk->unit, keyword) : NULL;
        return members ? walk_members(walk, inside(members), &path, depth)
                       : walk_variable(walk, &(Variable){.is_function = true}, path, depth);
    }
    for (Token *token = type.first; token < type.end; token = after(token)) {
        const Item *item = is_name(token) ? unit_item_at(walk->unit, token) : NULL;
        if (!item || !item->is_typedef)
            continue;
        Span declarators = {item->type.end, item->all.end - 1};
        for (Variable named; take_variable(item->type, &declarators, &named);)
            if (named.name && is(named.name, token->text))
                return walk_variable(walk, &named, path, depth);
    }
    if (walk->visit)
        walk->visit(walk->context, path.text);
    return true;
}

bool members_visit(const Unit *unit, const Variable *variable, MemberVisitor *visit, void *context,
                   Error *error) {
    if (variable->is_odd)
        return FAIL_AT(
            variable->name, error,
            "%s holds pointers, or has more than %d dimensions. Declare it as one array, "
            "such as %s[n][m]; its subscripts can stay as they are.",
            variable->name->text, LOOP_RANK, variable->name->text);
    return walk_type(&(Walk){unit, variable->name, visit, context, error}, variable->type,
                     (LongString){""}, 0);
}
