#include "levels.h"

static bool names(const Token *token, const Variable *variable) {
    return token->variable == variable;
}

static bool read_start(Span start, Level *level) {
    Span type = starts_declaration(start.first) ? declaration_type(start)
                                                : (Span){start.first, start.first};
    level->index = type.end->variable;
    level->first = (Span){type.end + 2, start.end};
    return level->index && level->index->rank == 0 && is(type.end + 1, "=") &&
           find_among(level->first, " , ") == start.end &&
           find_among(level->index->type, " float double ") == level->index->type.end;
}

static bool read_step(Span step, Level *level) {
    Token *first = step.first;
    if (step.end - first == 2) {
        const Token *mark = names(first, level->index) ? first + 1 : first;
        level->counts_down = is(mark, "--");
        return is_among(mark, " ++ -- ") && names(mark == first ? first + 1 : first, level->index);
    }
    bool is_spelt_out = is(first + 1, "=") && names(first + 2, level->index);
    const Token *mark = is_spelt_out ? first + 3 : first + 1;
    level->counts_down = *mark->text == '-';
    level->step = (Span){(Token *)mark + 1, step.end};
    return names(first, level->index) && is_among(mark, is_spelt_out ? " + - " : " += -= ") &&
           find_among(level->step, is_spelt_out ? " , + - " : " , ") == step.end;
}

/* The bound may be a sum or a product, but nothing that binds less tightly than the comparison. */
static bool read_test(Span test, Level *level) {
    level->bound = (Span){test.first + 2, test.end};
    level->includes_bound = is_among(test.first + 1, " <= >= ");
    return names(test.first, level->index) &&
           is_among(test.first + 1, level->counts_down ? " > >= != " : " < <= != ") &&
           find_among(level->bound, " && || ? , & | ^ == != < > <= >= = ") == test.end;
}

static bool read_header(Statement loop, Level *level) {
    if (loop.kind != STATEMENT_FOR)
        return false;
    Token *first_end = find_among(loop.head, " ; ");
    Token *second_end = find_among((Span){first_end + 1, loop.head.end}, " ; ");
    *level = (Level){0};
    return read_start((Span){loop.head.first, first_end}, level) &&
           read_step((Span){second_end + 1, loop.head.end}, level) &&
           read_test((Span){first_end + 1, second_end}, level);
}

/* A break that belongs to the loop whose body this is, or a return; NULL if there is none. */
static Token *way_out(Span body) {
    FOR_EACH_TOKEN(token, body)
    if (is(token, "return"))
        return token;
    for (Token *token = body.first; token < body.end;) {
        if (is(token, "break"))
            return token;
        token = is_among(token, " for while do switch ") ? statement_at(token).all.end : token + 1;
    }
    return NULL;
}

/* Whether it is the same in every iteration of the nest, and can be worked out beforehand. */
static bool is_fixed(const Levels *nest, Span expression) {
    FOR_EACH_TOKEN(token, expression) {
        const Variable *variable = token->variable;
        if (variable && (variable->rank > 0 || old_is_within(variable->name, nest->loop) ||
                         is_changed_in(nest->loop, variable)))
            return false;
    }
    return true;
}

/* A variable that the inner loop assigns may carry a value from one iteration to the next. */
static bool carries_values(Span declarations, Statement loop, const Variable *index) {
    FOR_EACH_TOKEN(token, declarations) {
        const Variable *variable = token->variable;
        if (!variable || variable->name != token || variable == index)
            continue;
        if ((variable->rank > 0 && !variable->is_pointer) || is_changed_in(loop.all, variable))
            return true;
    }
    return false;
}

/* Whether a function that is given these could write through one. */
static bool lends_memory(Span arguments) {
    FOR_EACH_TOKEN(token, arguments) {
        const Variable *variable = token->variable;
        if (variable && !variable_is_const(variable) &&
            (access_at(token).takes_address || access_at(token).subscripts < variable->rank))
            return true;
    }
    return false;
}

/* Every iteration of the inner loop would repeat the declarations, and so whatever they change. */
static bool has_effects(Span declarations) {
    FOR_EACH_TOKEN(token, declarations) {
        const Variable *variable = token->variable;
        if (variable ? variable->name != token && access_at(token).assigns
                     : is_name(token) && is(token + 1, "(") && lends_memory(inside(token + 1)))
            return true;
    }
    return false;
}

static Statement without_pragmas(Statement statement) {
    while (statement.kind == STATEMENT_PRAGMA && !is_empty(statement.body))
        statement = statement_at(statement.body.first);
    return statement;
}

/* The body must be one more loop over a fixed range, perhaps after some declarations. */
static bool go_deeper(Levels *nest) {
    Statement inner = statement_at(nest->body.first);
    Span list = inner.kind == STATEMENT_BLOCK ? inner.body : inner.all;
    Span declarations = {list.first, list.first};
    while (take_statement(&list, &inner) && starts_declaration(inner.all.first))
        declarations.end = inner.all.end;
    inner = without_pragmas(inner);
    Level level;
    if (!is_empty(list) || !read_header(inner, &level) || way_out(inner.body) ||
        !is_fixed(nest, level.first) || !is_fixed(nest, level.bound) ||
        !is_fixed(nest, level.step) || is_changed_in(inner.body, level.index) ||
        carries_values(declarations, inner, level.index) || has_effects(declarations))
        return false;
    nest->levels[nest->depth - 1].declarations = declarations;
    nest->levels[nest->depth++] = level;
    nest->body = inner.body;
    return true;
}

bool levels_read(Statement statement, Levels *nest, Error *error) {
    Statement loop = without_pragmas(statement);
    const Token *pragma = statement.all.first;
    *nest = (Levels){.loop = statement.body};
    if (!read_header(loop, &nest->levels[0]))
        return FAIL_AT(pragma, error,
                       "a loop of the form `for (int i = first; i < end; i++)` must follow this "
                       "#pragma. It may count down, or by any fixed step.");
    const Token *exit = way_out(loop.body);
    if (exit)
        return FAIL_AT(exit, error, "a parallel loop cannot be left with %s", exit->text);
    if (is_changed_in(loop.body, nest->levels[0].index))
        return FAIL_AT(pragma, error, "the loop's body changes its index, %s",
                       nest->levels[0].index->name->text);
    nest->depth = 1;
    nest->body = loop.body;
    while (nest->depth < LOOP_DEPTH && go_deeper(nest))
        continue;
    return true;
}
