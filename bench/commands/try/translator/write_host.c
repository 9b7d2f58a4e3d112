/* The code around the parallel loops. It stays as it is, but for a call before each statement that
 * uses an array, so that the runtime can bring that array to the host. */
#include "translate.h"

static bool is_mention(const Token *token) {
    const Variable *variable = token->variable;
    return variable && variable->is_pointer && !variable->is_function && variable->name != token;
}

static bool reaches_element(const Token *token) {
    Access access = access_at(token);
    return access.subscripts >= token->variable->rank && !access.takes_address;
}

/* A pointer's own address is no way to its array: swap(&a, &b) uses neither. */
static bool leads_to_array(const Token *token) {
    Access access = access_at(token);
    return access.subscripts > 0 || !access.takes_address;
}

/* In sqrt(dot(n, r, r)), only dot gets the pointer. If that launches loops, it sees to the array.
 */
static bool hands_on_pointer(const Unit *unit, Span span) {
    FOR_EACH_TOKEN(token, span) {
        const Item *item = unit_item_at(unit, token);
        if (item && item->launches && !item->first.is_pointer && is(token + 1, "("))
            token = token[1].closer;
        else if (is_mention(token) && leads_to_array(token) && !reaches_element(token))
            return true;
    }
    return false;
}

/* Whether a pointer may be followed where that does not show: in a function that launches no loops,
 * after some arithmetic, or in a loop by way of another pointer. */
static bool may_use_any(const Unit *unit, Span span, bool is_loop) {
    FOR_EACH_TOKEN(token, span) {
        const Item *item = unit_item_at(unit, token);
        bool calls = is_name(token) && !(item && (item->launches || item->is_typedef));
        bool follows = is(token, "*") && !is_name(token - 1);
        if ((is(token + 1, "(") && (calls || follows) &&
             hands_on_pointer(unit, inside(token + 1))) ||
            (is(token, "(") && is_among(after(token), " [ -> ") &&
             hands_on_pointer(unit, inside(token))) ||
            (is_loop && is_mention(token) && reaches_element(token)))
            return true;
    }
    return false;
}

/* Swapping pointers, or passing one to a function that launches loops, uses no array. */
static bool is_use(const Token *token, Span span, bool any) {
    return is_mention(token) && !old_is_within(token->variable->name, span) &&
           (any ? leads_to_array(token) : reaches_element(token));
}

/* `end` follows each: a comma, or a semicolon. */
static void write_uses(Writer *writer, Span span, bool is_loop, const char *end) {
    bool any = may_use_any(&writer->program->unit, span, is_loop);
    FOR_EACH_TOKEN(token, span) {
        bool is_first = is_use(token, span, any), assigned = false;
        for (Token *other = span.first; is_first && other < span.end; other++) {
            if (other->variable != token->variable || !is_use(other, span, any))
                continue;
            is_first = other >= token;
            assigned |= access_at(other).assigns && access_at(other).subscripts > 0;
        }
        if (!is_first)
            continue;
        writer->writing_uses += assigned;
        put(writer, "loop_use((LoopUse){0, %u, %u}, \"%s\", %N)%s", writer->uses++,
            (unsigned)assigned, place_of(token).text, token->variable->name, end);
    }
}

static void write_statements(Writer *writer, Span list);

static void write_block(Writer *writer, Span list) {
    put(writer, "{");
    write_statements(writer, list);
    put(writer, "}");
}

static void write_condition(Writer *writer, Span condition) {
    write_uses(writer, condition, false, ",");
    put(writer, "%S", condition);
}

static void write_for(Writer *writer, Statement loop) {
    Token *first_end = find_among(loop.head, " ; ");
    Token *second_end = find_among((Span){first_end + 1, loop.head.end}, " ; ");
    write_uses(writer, (Span){loop.head.first, first_end}, false, ";");
    put(writer, "%S", (Span){loop.all.first, first_end + 1});
    write_condition(writer, (Span){first_end + 1, second_end});
    put(writer, ";");
    write_condition(writer, (Span){second_end + 1, loop.head.end});
    put(writer, ")");
    write_block(writer, loop.body);
}

static void write_branch(Writer *writer, Statement statement) {
    if (statement.kind == STATEMENT_DO) {
        put(writer, "do");
        write_block(writer, statement.body);
    }
    put(writer, "%S", (Span){statement.head.first - 2, statement.head.first});
    write_condition(writer, statement.head);
    put(writer, statement.kind == STATEMENT_DO ? ");" : ")");
    if (statement.kind != STATEMENT_DO)
        write_block(writer, statement.body);
    if (!is_empty(statement.otherwise)) {
        put(writer, "else");
        write_block(writer, statement.otherwise);
    }
}

static void write_pragma(Writer *writer, Statement statement) {
    const Nest *nest = program_nest_at(writer->program, statement.all.first);
    if (!nest) {
        write_statements(writer, statement.body);
        return;
    }
    put(writer, "{");
    const Level *outer = &nest->levels[0];
    write_uses(
        writer,
        (Span){outer->first.first, is_empty(outer->step) ? outer->bound.end : outer->step.end},
        false, ";");
    write_launch(writer, nest);
    put(writer, "}");
}

/* A serial loop gets its arrays before it starts. A branch gets them only if it is taken. */
static void write_statement(Writer *writer, Statement statement) {
    StatementKind kind = statement.kind;
    bool is_loop = kind == STATEMENT_FOR || kind == STATEMENT_WHILE || kind == STATEMENT_DO;
    if (kind == STATEMENT_SIMPLE ||
        (is_loop && !unit_launches(&writer->program->unit, statement.all))) {
        write_uses(writer, statement.all, is_loop, ";");
        put(writer, "%C", statement.all);
    } else if (kind == STATEMENT_BLOCK) {
        write_block(writer, statement.body);
    } else if (kind == STATEMENT_PRAGMA) {
        write_pragma(writer, statement);
    } else if (kind == STATEMENT_LABEL) {
        put(writer, "%S:;", statement.head);
        write_statements(writer, statement.body);
    } else if (kind == STATEMENT_FOR) {
        write_for(writer, statement);
    } else {
        write_branch(writer, statement);
    }
}

static void write_statements(Writer *writer, Span list) {
    for (Statement statement; take_statement(&list, &statement);)
        write_statement(writer, statement);
}

void write_host_function(Writer *writer, const Item *function) {
    put_item(writer, function, function->body.first);
    write_statements(writer, function->body);
}
