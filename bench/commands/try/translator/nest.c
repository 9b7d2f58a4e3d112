#include "nest.h"

#include "members.h"
#include "support/macros.h"

#include <stdlib.h>

const Capture *nest_capture(const Nest *nest, const Variable *variable) {
    for (size_t i = 0; nest && i < nest->capture_count; i++)
        if (nest->captures[i].variable == variable)
            return &nest->captures[i];
    return NULL;
}

static bool are_alike(Span a, Span b) {
    for (; !is_empty(a) && !is_empty(b) && is(a.first, b.first->text); a.first++)
        b.first++;
    return is_empty(a) && is_empty(b);
}

static bool read_addition(Span statement, Addition *addition) {
    Token *mark = find_among(statement, " += -= = ++ -- ");
    Span before = {statement.first, mark}, rest = {mark + 1, statement.end};
    if (mark == statement.end)
        return false;
    addition->subtracts = *mark->text == '-';
    addition->target = is_empty(before) ? rest : before;
    addition->amount = is_among(mark, " ++ -- ") ? (Span){NULL, NULL} : rest;
    if (!is(mark, "="))
        return !is_among(mark, " ++ -- ") || is_empty(before) || is_empty(rest);
    addition->amount.first = rest.first + (before.end - before.first);
    return addition->amount.first < rest.end && is_among(addition->amount.first, " + - ") &&
           are_alike(before, (Span){rest.first, addition->amount.first});
}

bool addition_at(const Nest *nest, Token *token, Addition *addition) {
    const Variable *variable = (is_among(token, " ++ -- ") ? token + 1 : token)->variable;
    const Capture *capture = variable ? nest_capture(nest, variable) : NULL;
    bool starts_statement = is_among(token - 1, " ; { } ) else : ");
    if (!is_atomic_pragma(token) && !(capture && capture->is_summed && starts_statement))
        return false;
    Statement statement = statement_at(is_atomic_pragma(token) ? after(token) : token);
    addition->all = (Span){token, statement.all.end};
    return statement.kind == STATEMENT_SIMPLE && read_addition(statement.head, addition);
}

static bool is_index(const Nest *nest, const Variable *variable) {
    for (unsigned level = 0; level < nest->depth; level++)
        if (nest->levels[level].index == variable)
            return true;
    return false;
}

/* The first use of a variable from that token on that is in no parallel loop, or NULL. */
static Token *host_use(const Nest *nest, const Variable *variable, Token *from) {
    for (Token *token = from; token < nest->function->body.end; token++) {
        if (is_loop_pragma(token))
            token = statement_at(token).all.end - 1;
        else if (token->kind == TOKEN_PRAGMA)
            token = token->closer;
        else if (token->variable == variable)
            return token;
    }
    return NULL;
}

/* A function that is handed a local array may fill it. */
static bool keeps_first_values(const Nest *nest, const Variable *array) {
    for (Token *use = array->name; (use = host_use(nest, array, use + 1));) {
        bool is_measured = is(use - 1, "sizeof") || is(use - 2, "sizeof");
        if (access_at(use).subscripts < array->rank && !is_measured)
            return false;
    }
    return !array->is_assigned;
}

static bool capture_all(Nest *nest, Span span, bool must_be_fixed, Error *error);

/* Its extents and a table's values are worked out again, from variables that must not have changed.
 */
static bool capture(Nest *nest, const Variable *variable, Error *error) {
    if (nest->capture_count == MAX_CAPTURES)
        return FAIL_AT(variable->name, error, "a loop uses more than %d variables", MAX_CAPTURES);
    bool is_table = variable->rank > 0 && !variable->is_pointer &&
                    !is_empty(variable->initialiser) &&
                    (variable_is_const(variable) || keeps_first_values(nest, variable));
    nest->captures[nest->capture_count++] =
        (Capture){variable, .kind = is_table         ? CAPTURE_TABLE
                                    : variable->rank ? CAPTURE_POINTER
                                                     : CAPTURE_VALUE};
    for (size_t d = variable->is_pointer; d < variable->rank; d++)
        if (!capture_all(nest, variable->extents[d], true, error))
            return false;
    return !is_table || capture_all(nest, variable->initialiser, true, error);
}

static bool capture_all(Nest *nest, Span span, bool must_be_fixed, Error *error) {
    FOR_EACH_TOKEN(token, span) {
        const Variable *variable = token->variable;
        if (!variable || old_is_within(variable->name, nest->statement.body) ||
            is_index(nest, variable))
            continue;
        if (must_be_fixed && variable->is_assigned)
            return FAIL_AT(token, error,
                           "%s must not change, since an array that a loop uses is declared with "
                           "it; use a const copy here",
                           token->text);
        if (!nest_capture(nest, variable) && !capture(nest, variable, error))
            return false;
    }
    return true;
}

static int compare_captures(const void *left, const void *right) {
    const Capture *a = left, *b = right;
    return ORDER(a->variable->name, b->variable->name);
}

static Capture *capture_at(Nest *nest, const Token *token) {
    return token->variable ? (Capture *)nest_capture(nest, token->variable) : NULL;
}

static bool read_reduction(Nest *nest, Token *clause, Error *error) {
    Token *mark = clause + 2;
    if (!is_among(mark, " + - min max ") || !is(mark + 1, ":"))
        return FAIL_AT(clause, error,
                       "a reduction can be of +, min or max, as in reduction(+: sum)");
    for (Span list = {mark + 2, clause[1].closer}, item; take_item(&list, &item);) {
        Capture *capture = capture_at(nest, item.first);
        if (!capture)
            continue;
        capture->op = is(mark, "min") ? LOOP_MIN : is(mark, "max") ? LOOP_MAX : LOOP_SUM;
        capture->is_summed = capture->variable->rank > 0;
        if (capture->is_summed && capture->op != LOOP_SUM)
            return FAIL_AT(clause, error, "a reduction into an array must be a sum");
        if (!capture->is_summed)
            capture->kind = CAPTURE_TOTAL;
    }
    return true;
}

/* A copy that no iteration changes is as good as the variable itself. */
static bool make_private(const Nest *nest, const Token *clause, Capture *capture, Error *error) {
    if (!capture || capture->kind == CAPTURE_TABLE)
        return true;
    const Variable *variable = capture->variable;
    bool is_changed = is_changed_in(nest->statement.body, variable);
    if (is(clause, "private") || (is_changed && variable->rank == 0))
        capture->kind = CAPTURE_PRIVATE;
    else if (variable->rank > 0 && (is_changed || !variable->is_pointer))
        return FAIL_AT(clause, error,
                       "firstprivate(%s) has no match on the GPU; declare the copy inside the loop",
                       variable->name->text);
    return true;
}

static bool read_clauses(Nest *nest, Span words, Error *error) {
    for (Token *clause = words.first; clause < words.end; clause = after(clause)) {
        if (is_among(clause, " lastprivate ordered linear "))
            return FAIL_AT(clause, error, "the clause %s has no match on the GPU", clause->text);
        if (!is(clause + 1, "("))
            continue;
        if (is(clause, "reduction") && !read_reduction(nest, clause, error))
            return false;
        if (is(clause, "collapse"))
            nest->promised = (unsigned)strtoul(clause[2].text, NULL, 10);
        Span list = inside(clause + 1), item;
        while (is_among(clause, " private firstprivate ") && take_item(&list, &item))
            if (!make_private(nest, clause, capture_at(nest, item.first), error))
                return false;
    }
    return true;
}

/* What a parallel region declares is each thread's own. That is as good as private, unless the code
 * around the loop fills the array, or goes on to use what the loop left. */
static void make_locals_private(Nest *nest, Span region) {
    for (Capture *capture = nest->captures; capture < nest->captures + nest->capture_count;
         capture++) {
        const Variable *variable = capture->variable;
        if (!old_is_within(variable->name, region) || capture->kind == CAPTURE_TABLE)
            continue;
        bool is_array = variable->rank > 0 && !variable->is_pointer;
        bool is_temporary = is_array ? is_empty(variable->initialiser)
                                     : is_changed_in(nest->statement.body, variable);
        if (is_temporary &&
            !host_use(nest, variable, is_array ? variable->name + 1 : nest->statement.all.end))
            capture->kind = CAPTURE_PRIVATE;
    }
}

/* Those of a parallel region hold for each loop in it. */
static bool read_all_clauses(Nest *nest, Error *error) {
    Token *own = nest->statement.all.first;
    for (Token *token = nest->function->body.first; token < own; token++) {
        if (token->kind != TOKEN_PRAGMA || !is(token + 2, "parallel") ||
            !old_is_within(own, statement_at(token).body))
            continue;
        make_locals_private(nest, statement_at(token).body);
        if (!read_clauses(nest, inside(token), error))
            return false;
    }
    if (!read_clauses(nest, nest->statement.head, error))
        return false;
    nest->promised = nest->promised < 1             ? 1
                     : nest->promised < nest->depth ? nest->promised
                                                    : nest->depth;
    return true;
}

/* An atomic addition to a scalar is a sum. The index of an inner loop is private. */
static void find_implied_kinds(Nest *nest) {
    FOR_EACH_TOKEN(token, nest->statement.body) {
        Addition addition;
        Capture *capture = NULL;
        if (addition_at(nest, token, &addition) &&
            (capture = capture_at(nest, addition.target.first)) && capture->kind == CAPTURE_VALUE)
            capture->kind = CAPTURE_TOTAL;
        if (is(token, "for") && is(token + 3, "=") && (capture = capture_at(nest, token + 2)) &&
            capture->kind == CAPTURE_VALUE)
            capture->kind = CAPTURE_PRIVATE;
    }
}

static bool note_access(Nest *nest, Token *token, const Token *target, Error *error) {
    Capture *capture = capture_at(nest, token);
    Access access = capture ? access_at(token) : (Access){0};
    bool changes_itself = capture && (access.assigns || access.takes_address) &&
                          (capture->kind == CAPTURE_VALUE ||
                           (capture->kind == CAPTURE_POINTER && access.subscripts == 0));
    if (changes_itself && access.assigns)
        return FAIL_AT(token, error,
                       "all iterations share %s, and assign to it, which is a race. If each sets "
                       "it anew, add private(%s) to the loop's #pragma. If it is a sum, a minimum "
                       "or a maximum, add reduction(+: %s), (min: %s) or (max: %s). Otherwise the "
                       "iterations depend on each other.",
                       token->text, token->text, token->text, token->text, token->text);
    if (changes_itself && capture->kind == CAPTURE_VALUE)
        capture->kind = CAPTURE_PRIVATE;
    if (capture && capture->kind == CAPTURE_POINTER) {
        capture->assigned |= access.assigns;
        capture->only_adds &= token == target;
    }
    return true;
}

static bool read_accesses(Nest *nest, Error *error) {
    Addition addition = {0};
    for (size_t i = 0; i < nest->capture_count; i++)
        nest->captures[i].only_adds = nest->captures[i].kind == CAPTURE_POINTER;
    FOR_EACH_TOKEN(token, nest->statement.body) {
        if (!old_is_within(token, addition.all) && addition_at(nest, token, &addition))
            nest->adds = true;
        bool is_repeated = old_is_within(token, addition.all) && token >= addition.target.end &&
                           token < addition.amount.first;
        if (token->kind == TOKEN_PRAGMA)
            token = token->closer;
        else if (!is_repeated && !note_access(nest, token, addition.target.first, error))
            return false;
    }
    FOR_EACH_TOKEN(token, nest->statement.body) {
        if (!addition_at(nest, token, &addition))
            continue;
        const Capture *capture = capture_at(nest, addition.target.first);
        nest->adds_elsewhere |= !capture || !(capture->only_adds || capture->kind == CAPTURE_TOTAL);
    }
    for (size_t i = 0; i < nest->capture_count; i++)
        nest->captures[i].only_adds &= nest->captures[i].assigned;
    return true;
}

static bool check_captures(const Unit *unit, const Nest *nest, Error *error) {
    size_t totals = 0, pointers = 0;
    FOR_EACH_CAPTURE(capture, nest, ~0U) {
        if (capture->variable->is_function)
            return FAIL_AT(capture->variable->name, error,
                           "a loop cannot call a function through a pointer");
        if (!members_visit(unit, capture->variable, NULL, NULL, error))
            return false;
        totals += capture->kind == CAPTURE_TOTAL;
        pointers += capture->kind == CAPTURE_POINTER;
        unit_need(unit, capture->variable->type, FOR_LOOPS);
        unit_need(unit, capture->variable->declarator, FOR_LOOPS);
        if (capture->kind == CAPTURE_TABLE)
            unit_need(unit, capture->variable->initialiser, FOR_LOOPS);
    }
    return (totals <= LOOP_MAX_TOTALS && pointers <= LOOP_MAX_ARRAYS) ||
           FAIL_AT(nest->statement.all.first, error,
                   "a loop may have at most %d reductions and %d arrays", LOOP_MAX_TOTALS,
                   LOOP_MAX_ARRAYS);
}

bool nest_read(const Unit *unit, const Item *function, Token *pragma, Nest *nest, Error *error) {
    Levels read;
    if (!levels_read(statement_at(pragma), &read, error))
        return false;
    *nest = (Nest){function, statement_at(pragma), .depth = read.depth, .body = read.body};
    memcpy(nest->levels, read.levels, sizeof read.levels);
    for (unsigned level = 0; level < nest->depth; level++) {
        if (!capture_all(nest, nest->levels[level].declarations, false, error))
            return false;
        unit_need(unit, nest->levels[level].declarations, FOR_LOOPS);
        unit_need(unit, nest->levels[level].index->type, FOR_LOOPS);
    }
    if (!capture_all(nest, nest->body, false, error))
        return false;
    unit_need(unit, nest->body, FOR_LOOPS);
    qsort(nest->captures, nest->capture_count, sizeof *nest->captures, compare_captures);
    if (!read_all_clauses(nest, error))
        return false;
    find_implied_kinds(nest);
    return read_accesses(nest, error) && check_captures(unit, nest, error);
}
