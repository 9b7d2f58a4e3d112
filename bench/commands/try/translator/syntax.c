#include "syntax.h"

static const char base_types[] =
    " void char short int long float double signed unsigned _Bool _Complex ";
static const char qualifiers[] =
    " const volatile restrict __restrict __restrict__ static extern inline "
    "__inline __inline__ register auto typedef _Noreturn _Thread_local ";
static const char with_argument[] = " __attribute__ _Alignas __typeof__ typeof __asm__ asm ";

/* A type's own name is told from a variable by what follows: `real *x;` would be a useless product.
 */
bool starts_declaration(const Token *token) {
    if (!is_name(token))
        return is_among(token, base_types) || is_among(token, qualifiers) ||
               is_among(token, " struct union enum __attribute__ _Alignas __typeof__ typeof ");
    const Token *next = token + 1;
    if (is(next, "("))
        return is(next + 1, "*") && is(after(next), "[");
    while (is(next, "*"))
        next++;
    return next->kind == TOKEN_WORD &&
           (next == token + 1 || is_among(next, qualifiers) || is_among(next + 1, " = ; , [ "));
}

Span declaration_type(Span declaration) {
    Token *at = declaration.first;
    for (bool has_base = false; at < declaration.end; at++) {
        if (is_among(at, " struct union enum ")) {
            at = is(at + 1, "__attribute__") ? at[2].closer : at;
            at += at[1].kind == TOKEN_WORD;
            at = is(at + 1, "{") ? at[1].closer : at;
            has_base = true;
        } else if (is_among(at, with_argument)) {
            has_base |= is_among(at, " __typeof__ typeof ");
            at = at[1].closer;
        } else if (is_among(at, base_types) || (!has_base && is_name(at))) {
            has_base = true;
        } else if (!is_among(at, qualifiers) && !is(at, "__extension__")) {
            break;
        }
    }
    return (Span){declaration.first, at < declaration.end ? at : declaration.end};
}

static size_t skip_stars(Span *span) {
    size_t stars = 0;
    for (; !is_empty(*span) && (is(span->first, "*") || is_among(span->first, qualifiers));
         span->first++)
        stars += is(span->first, "*");
    return stars;
}

Variable variable_read(Span type, Span declarator) {
    Token *equals = find_among(declarator, " = ");
    Span rest = {declarator.first, equals};
    Variable variable = {.type = type, .declarator = rest};
    if (equals < declarator.end)
        variable.initialiser = (Span){equals + 1, declarator.end};
    size_t stars = skip_stars(&rest), inner_stars = 0;
    Span named = rest;
    if (!is_empty(rest) && is(rest.first, "(")) {
        named = inside(rest.first);
        inner_stars = skip_stars(&named);
    }
    if (!is_empty(named) && is_name(named.first))
        variable.name = named.first;
    if (!is_empty(rest) && (variable.name || is(rest.first, "(")))
        rest.first = after(rest.first);
    variable.is_pointer = stars + inner_stars > 0;
    variable.rank = variable.is_pointer;
    variable.is_function = !is_empty(rest) && is(rest.first, "(");
    if (variable.is_function)
        variable.parameters = inside(rest.first);
    for (; !is_empty(rest) && is(rest.first, "["); rest.first = after(rest.first)) {
        Span extent = inside(rest.first);
        while (is_among(extent.first, qualifiers))
            extent.first++;
        variable.is_odd |= stars > 0 || variable.rank == LOOP_RANK;
        if (variable.rank < LOOP_RANK)
            variable.extents[variable.rank++] = extent;
    }
    variable.is_odd |= stars + inner_stars > 1;
    return variable;
}

bool take_variable(Span type, Span *declarators, Variable *variable) {
    Span declarator;
    bool taken = take_item(declarators, &declarator);
    *variable = variable_read(type, declarator);
    return taken;
}

bool take_parameter(Span *parameters, Variable *variable) {
    Span item;
    if (!take_item(parameters, &item))
        return false;
    Span type = declaration_type(item);
    *variable = variable_read(type, (Span){type.end, item.end});
    variable->is_parameter = true;
    variable->is_pointer = variable->rank > 0;
    return variable->name || take_parameter(parameters, variable);
}

bool variable_is_const(const Variable *variable) {
    return find_among(variable->type, " const ") < variable->type.end;
}

static Span statement_from(Token *first) {
    return is(first, "}") || first->kind == TOKEN_END ? (Span){first, first}
                                                      : statement_at(first).all;
}

static Statement with_body(StatementKind kind, Token *first, Span head, Token *body) {
    Span rest = statement_from(body);
    return (Statement){kind, {first, rest.end}, head, .body = rest};
}

static Statement branching_at(Token *first, StatementKind kind) {
    Statement statement = with_body(kind, first, inside(first + 1), after(first + 1));
    if (kind == STATEMENT_IF && is(statement.all.end, "else")) {
        statement.otherwise = statement_from(statement.all.end + 1);
        statement.all.end = statement.otherwise.end;
    }
    return statement;
}

static Token *find_end(Token *token, const char *text) {
    while (token->kind != TOKEN_END && !is(token, text) && !is(token, "}"))
        token = after(token);
    return token;
}

Statement statement_at(Token *first) {
    if (is(first, "{"))
        return (Statement){STATEMENT_BLOCK, {first, after(first)}, .body = inside(first)};
    if (first->kind == TOKEN_PRAGMA)
        return with_body(STATEMENT_PRAGMA, first, inside(first), after(first));
    if (is(first, "if") || is(first, "for"))
        return branching_at(first, is(first, "if") ? STATEMENT_IF : STATEMENT_FOR);
    if (is(first, "while") || is(first, "switch"))
        return branching_at(first, is(first, "while") ? STATEMENT_WHILE : STATEMENT_SWITCH);
    if (is(first, "do")) {
        Span body = statement_from(first + 1);
        return (Statement){
            STATEMENT_DO, {first, after(body.end + 1) + 1}, inside(body.end + 1), .body = body};
    }
    if (is(first, "case") || (first->kind == TOKEN_WORD && is(first + 1, ":"))) {
        Token *colon = find_end(first, ":");
        return with_body(STATEMENT_LABEL, first, (Span){first, colon}, colon + 1);
    }
    Token *end = find_end(first, ";");
    return (Statement){
        STATEMENT_SIMPLE, {first, end + (is(end, ";") || end == first)}, .head = {first, end}};
}

bool take_statement(Span *list, Statement *statement) {
    if (is_empty(*list))
        return false;
    *statement = statement_at(list->first);
    list->first = statement->all.end;
    return true;
}

static bool is_unary(const Token *token, const char *text) {
    return is(token, text) && !is_name(token - 1) && token[-1].kind != TOKEN_LITERAL &&
           !is_among(token - 1, " ] ") && !is_among(token - 2, " . -> ");
}

/* After a cast, a * or & is taken to be unary though it may not be, which errs on the safe side for
 * an array. A scalar gets no such doubt. */
static bool follows_unary(const Token *name, const char *text) {
    bool is_scalar = name->variable && name->variable->rank == 0;
    return is_unary(name - 1, text) && !(is_scalar && is(name - 2, ")"));
}

Access access_at(const Token *name) {
    Access access = {0};
    const Token *first = name, *next = name + 1;
    while (follows_unary(first, "*") && !(name->variable && name->variable->rank == 0)) {
        first--;
        access.subscripts++;
    }
    for (;;) {
        if (is_among(next, " [ . -> ")) {
            access.subscripts += !is(next, ".");
            next = is(next, "[") ? after(next) : next + 2;
        } else if (is(next, ")") && first[-1].closer == next && first[-2].kind != TOKEN_WORD) {
            first--;
            next++;
        } else {
            break;
        }
    }
    access.assigns = is_among(next, " = += -= *= /= %= &= |= ^= <<= >>= ++ -- ") ||
                     is_among(first - 1, " ++ -- ");
    bool is_pointer = name->variable && access.subscripts < name->variable->rank;
    access.takes_address = is_unary(first - 1, "&") && (is_pointer || !is(first - 2, ")"));
    return access;
}

bool is_changed_in(Span span, const Variable *variable) {
    FOR_EACH_TOKEN(token, span) {
        Access access = token->variable == variable ? access_at(token) : (Access){0};
        bool reaches_it = !variable->is_pointer || access.subscripts == 0;
        if (reaches_it && (access.assigns || access.takes_address))
            return true;
    }
    return false;
}
