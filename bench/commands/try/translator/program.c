#include "program.h"

#include "members.h"

#include <stdlib.h>

const Nest *program_nest_at(const Program *program, const Token *token) {
    for (size_t i = 0; token->kind == TOKEN_PRAGMA && i < program->nest_count; i++)
        if (program->nests[i].statement.all.first == token)
            return &program->nests[i];
    return NULL;
}

/* These come before the other checks, which would take them for races and unknown types. */
static bool check_words(Span code, Error *error) {
    FOR_EACH_TOKEN(token, code) {
        if (token->kind == TOKEN_PRAGMA && is_among(token + 2, " critical ordered barrier "))
            return FAIL_AT(token, error,
                           "omp %s has no match on the GPU; use a reduction or omp atomic",
                           token[2].text);
        if (is(token, "_Complex"))
            return FAIL_AT(token, error, NO_COMPLEX);
    }
    return true;
}

static bool is_used_in(Span code, const Token *name) {
    FOR_EACH_TOKEN(token, code)
    if (is_name(token) && !token->variable && is(token, name->text))
        return true;
    return false;
}

/* The first name that a typedef or an enum at this token defines, and that the code uses. */
static const Token *defined_for(Token *keyword, Span code) {
    Span all = statement_at(keyword).head;
    Token *brace = find_among(all, " { ");
    if (is(keyword, "typedef"))
        return is_used_in(code, all.end - 1) ? all.end - 1 : NULL;
    for (Span list = is(keyword, "enum") && brace < all.end ? inside(brace) : (Span){0}, item;
         take_item(&list, &item);)
        if (is_used_in(code, item.first))
            return item.first;
    return NULL;
}

/* A loop becomes a function of its own, which sees only the file's types. */
static bool check_local_types(const Item *function, Span loop, Error *error) {
    for (Token *token = function->body.first; token < loop.first; token++) {
        const Token *name = is_among(token, " typedef enum ") ? defined_for(token, loop) : NULL;
        if (name)
            return FAIL_AT(
                name, error,
                "a parallel loop uses %s; move its definition out of the function, to above it",
                name->text);
    }
    return true;
}

static bool read_nests(Program *program, const Item *function, Error *error) {
    FOR_EACH_TOKEN(token, function->body) {
        if (!is_loop_pragma(token))
            continue;
        if (program->nest_count == LOOP_MAX_LOOPS)
            return FAIL_AT(token, error, "there are more than the limit of %d parallel loops",
                           LOOP_MAX_LOOPS);
        Nest *nest = &program->nests[program->nest_count++];
        Span loop = statement_at(token).all;
        if (!check_words(loop, error) || !check_local_types(function, loop, error) ||
            !nest_read(&program->unit, function, token, nest, error))
            return false;
        token = nest->statement.all.end - 1;
    }
    return true;
}

static bool check_parallel_code(const Unit *unit, Span code, Error *error) {
    FOR_EACH_TOKEN(token, code) {
        const Item *item = unit_item_at(unit, token);
        if (is_atomic_pragma(token) && (is_among(token + 3, " read write capture compare ") ||
                                        !addition_at(NULL, token, &(Addition){0})))
            return FAIL_AT(token, error,
                           "an atomic statement must add: x += y, x -= y, x++ or x--");
        if (token->kind == TOKEN_PRAGMA)
            token = token->closer;
        else if (item && item->launches)
            return FAIL_AT(token, error,
                           "a parallel loop calls %s, which has parallel loops itself",
                           token->text);
        else if (item && item->is_data &&
                 (!variable_is_const(&item->first) || item->first.is_pointer))
            return FAIL_AT(
                token, error,
                "a parallel loop uses the global variable %s, which the GPU cannot "
                "see. Make it a parameter of the function; or if it is a constant, const.",
                token->text);
        else if (!item && !token->variable && is_name(token) && is(token + 1, "(") &&
                 (strncmp(token->text, "omp_", 4) == 0 ||
                  is_among(
                      token,
                      " rand random drand48 rand_r erand48 printf fprintf puts malloc calloc ")))
            return FAIL_AT(token, error,
                           "a parallel loop cannot call %s. It can call math.h and the file's own "
                           "functions; for random numbers, hash the index.",
                           token->text);
    }
    return true;
}

/* The file is compiled several times, and each copy has globals of its own. */
static bool check_items(const Program *program, Error *error) {
    const Unit *unit = &program->unit;
    for (size_t i = 0; i < program->nest_count; i++)
        if (!check_parallel_code(unit, program->nests[i].statement.body, error))
            return false;
    FOR_EACH_ITEM(item, unit) {
        if (item->needed & FOR_LOOPS &&
            !(check_words(item->all, error) && check_parallel_code(unit, item->body, error)))
            return false;
        if (item->is_data && item->needed & FOR_STEP && item->needed & FOR_SET_UP &&
            !variable_is_const(&item->first))
            return FAIL_AT(item->first.name, error,
                           "setup cannot hand over the global variable %s; make it a parameter of "
                           "both functions",
                           item->first.name->text);
    }
    return true;
}

static void need_function(const Unit *unit, Item *function, unsigned who) {
    if (function) {
        function->needed |= who;
        unit_need(unit, function->all, who);
    }
}

static bool read_needed_nests(Program *program, Error *error) {
    program->nests = calloc(LOOP_MAX_LOOPS, sizeof *program->nests);
    if (!program->nests)
        return FAIL_MEMORY(error);
    FOR_EACH_ITEM(item, &program->unit)
    if (item->needed & FOR_STEP && !read_nests(program, item, error))
        return false;
    return check_items(program, error);
}

bool program_read(const char *preprocessed, Program *program, Error *error) {
    Unit *unit = &program->unit;
    if (!unit_read(preprocessed, unit, error) ||
        !old_signature_read(unit, &program->signature, error))
        return false;
    need_function(unit, program->signature.step, FOR_STEP);
    need_function(unit, program->signature.set_up, FOR_SET_UP);
    if (!read_needed_nests(program, error))
        return false;
    const Token *name = program->signature.step->first.name;
    if (program->nest_count == 0)
        return FAIL_AT(name, error,
                       "%s has no parallel loop. Put `#pragma omp parallel for` before each loop "
                       "whose iterations are independent.",
                       name->text);
    return true;
}

void program_free(Program *program) {
    unit_free(&program->unit);
    free(program->nests);
}
