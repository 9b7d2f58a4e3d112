#include "scopes.h"

enum { MAX_IN_SCOPE = 2048, MAX_DEPTH = 256 };

typedef struct {
    Variable *room;
    Variable *visible[MAX_IN_SCOPE];
    size_t count, depth;
    Error *error;
} Scopes;

static void resolve_names(const Scopes *scopes, Span span) {
    FOR_EACH_TOKEN(token, span) {
        for (size_t i = is_name(token) ? scopes->count : 0; i-- > 0 && !token->variable;) {
            Variable *variable = scopes->visible[i];
            if (!is(token, variable->name->text))
                continue;
            token->variable = variable;
            Access access = access_at(token);
            variable->is_assigned |= access.assigns || access.takes_address;
        }
    }
}

static bool declare(Scopes *scopes, Variable variable) {
    if (!variable.name || (variable.is_function && !variable.is_pointer))
        return true;
    if (scopes->count == MAX_IN_SCOPE)
        return FAIL_AT(variable.name, scopes->error, "there are more than %d variables in scope",
                       MAX_IN_SCOPE);
    *scopes->room = variable;
    variable.name->variable = scopes->room;
    resolve_names(scopes, variable.declarator);
    scopes->visible[scopes->count++] = scopes->room++;
    resolve_names(scopes, variable.initialiser);
    return true;
}

static bool resolve_simple(Scopes *scopes, Span span) {
    if (is_empty(span) || !starts_declaration(span.first)) {
        resolve_names(scopes, span);
        return true;
    }
    Span type = declaration_type(span), declarators = {type.end, span.end};
    bool is_typedef = find_among(type, " typedef ") < type.end;
    for (Variable variable; !is_typedef && take_variable(type, &declarators, &variable);)
        if (!declare(scopes, variable))
            return false;
    return true;
}

static bool resolve_list(Scopes *scopes, Span list);

static bool resolve_statement(Scopes *scopes, Statement statement) {
    if (statement.kind == STATEMENT_SIMPLE)
        return resolve_simple(scopes, statement.head);
    if (++scopes->depth > MAX_DEPTH)
        return FAIL_AT(statement.all.first, scopes->error, "statements lie more than %d deep",
                       MAX_DEPTH);
    size_t count = scopes->count;
    Span head = statement.head;
    if (statement.kind == STATEMENT_FOR) {
        head.first = find_among(head, " ; ");
        if (!resolve_simple(scopes, (Span){statement.head.first, head.first}))
            return false;
    }
    resolve_names(scopes, head);
    bool resolved =
        resolve_list(scopes, statement.body) && resolve_list(scopes, statement.otherwise);
    if (statement.kind != STATEMENT_PRAGMA && statement.kind != STATEMENT_LABEL)
        scopes->count = count;
    scopes->depth--;
    return resolved;
}

static bool resolve_list(Scopes *scopes, Span list) {
    for (Statement statement; take_statement(&list, &statement);)
        if (!resolve_statement(scopes, statement))
            return false;
    return true;
}

bool scopes_resolve(Span parameters, Span body, Variable **room, Error *error) {
    Scopes scopes = {.room = *room, .error = error};
    bool resolved = true;
    for (Variable parameter; resolved && take_parameter(&parameters, &parameter);)
        resolved = declare(&scopes, parameter);
    resolved = resolved && resolve_list(&scopes, body);
    *room = scopes.room;
    return resolved;
}
