#include "signature.h"

#include "members.h"

enum { LONGEST_OPTION = 23 };

static const char example[] = "#pragma breakeven size(n = 1000000)";

int old_signature_scalar(const Signature *signature, const char *name) {
    for (size_t s = 0; s < signature->scalar_count; s++)
        if (signature->scalars[s].name && is(signature->scalars[s].name, name))
            return (int)s;
    return -1;
}

int old_signature_array(const Signature *signature, const char *name) {
    for (size_t a = 0; a < signature->array_count; a++)
        if (is(signature->arrays[a].parameter->name, name))
            return (int)a;
    return -1;
}

static bool is_ours(const Token *token) {
    return token->kind == TOKEN_PRAGMA && is(token + 1, "breakeven");
}

/* The pragmas stand together, right before the function. */
static bool find_step(const Unit *unit, Signature *signature, Span *pragmas, Error *error) {
    FOR_EACH_ITEM(item, unit) {
        if (is_ours(item->all.first) && !signature->step)
            *pragmas = (Span){pragmas->first ? pragmas->first : item->all.first, item->all.end};
        else if (pragmas->first && !signature->step)
            signature->step = item;
    }
    FOR_EACH_TOKEN(token, unit->tokens.all)
    if (is_ours(token) &&
        (!old_is_within(token, *pragmas) || !signature->step || is_empty(signature->step->body)))
        return FAIL_AT(token, error,
                       "a #pragma breakeven belongs right before the one function to try");
    return signature->step ||
           FAIL(error, EXIT_USAGE,
                "no function is marked. Put a line such as `%s` before the one to try; `breakeven "
                "new NAME.c` writes an example",
                example);
}

static bool add_scalar(Signature *signature, Scalar scalar, Error *error) {
    if (signature->scalar_count == LOOP_MAX_ARRAYS - 1)
        return FAIL_AT(scalar.name, error, "there are more than the limit of %d scalars",
                       LOOP_MAX_ARRAYS - 1);
    signature->scalars[signature->scalar_count++] = scalar;
    return true;
}

static bool add_array(const Unit *unit, Signature *signature, const Variable *parameter,
                      Error *error) {
    const char *name = parameter->name->text;
    if (!members_visit(unit, parameter, NULL, NULL, error))
        return false;
    if (is_empty(parameter->extents[0]))
        return FAIL_AT(parameter->name, error,
                       "how long is %s? Declare it with its extents, such as %s[n] or %s[n][n]; a "
                       "single result is %s[1]. The body can stay as it is.",
                       name, name, name, name);
    if (signature->array_count == LOOP_MAX_ARRAYS)
        return FAIL_AT(parameter->name, error, "there are more than the limit of %d arrays",
                       LOOP_MAX_ARRAYS);
    signature->arrays[signature->array_count++] = (ArrayParameter){parameter, .input = -1};
    return true;
}

static void note_member(void *context, const char *path) {
    *(bool *)context |= *path != '\0';
}

static bool add_scalar_parameter(const Unit *unit, Signature *signature, const Variable *parameter,
                                 Error *error) {
    const Token *name = parameter->name;
    bool has_members = false;
    if (!members_visit(unit, parameter, note_member, &has_members, error))
        return false;
    if (has_members || parameter->is_function)
        return FAIL_AT(name, error,
                       "%s is no number. Declare a struct as %s[1], and fill it in setup.",
                       name->text, name->text);
    int place = is(name, "steps") ? LOOP_STEPS : old_signature_scalar(signature, name->text);
    if (place < 0)
        return add_scalar(signature, (Scalar){name, .parameter = parameter}, error);
    signature->scalars[place].name = name;
    signature->scalars[place].parameter = parameter;
    return true;
}

static bool read_parameters(const Unit *unit, Signature *signature, Error *error) {
    Span list = signature->step->first.parameters;
    for (Variable read; take_parameter(&list, &read);) {
        const Variable *parameter = read.name->variable;
        if (!parameter || read.is_function)
            return FAIL_AT(read.name, error, "%s is a function; call it by its name",
                           read.name->text);
        if (!(parameter->rank ? add_array : add_scalar_parameter)(unit, signature, parameter,
                                                                  error))
            return false;
    }
    return true;
}

static bool read_value(Signature *signature, Span item, bool is_size, Error *error) {
    if (!is_name(item.first) || !is(item.first + 1, "=") || item.end - item.first < 3)
        return FAIL_AT(item.first, error, "expected NAME = VALUE, as in `%s`", example);
    Scalar scalar = {item.first, .value = {item.first + 2, item.end}};
    if (old_signature_scalar(signature, item.first->text) >= 0)
        return FAIL_AT(item.first, error, "%s is given a value twice", item.first->text);
    if (is_size && is(item.first, "steps"))
        return FAIL_AT(item.first, error,
                       "`steps` is what --steps sets, so the size needs another name");
    if (is_size)
        signature->scalars[LOOP_SIZE] = scalar;
    else if (is(item.first, "steps"))
        signature->scalars[LOOP_STEPS].value = scalar.value;
    else
        return add_scalar(signature, scalar, error);
    return true;
}

static bool read_array_list(Signature *signature, Token *clause, Error *error) {
    int inputs = 0;
    for (Span list = inside(clause + 1), item; take_item(&list, &item);) {
        int place = old_signature_array(signature, item.first->text);
        if (place < 0 || item.end != item.first + 1)
            return FAIL_AT(clause, error,
                           "%s(...) takes the names of the function's arrays, and '%s' is none",
                           clause->text, item.first->text);
        ArrayParameter *array = &signature->arrays[place];
        if (is(clause, "input"))
            array->input = inputs++;
        else
            array->is_work = true;
        if (array->is_work && (array->input >= 0 || variable_is_const(array->parameter)))
            return FAIL_AT(clause, error, "%s cannot be both an input and a work array",
                           item.first->text);
    }
    return true;
}

static bool read_clause(Signature *signature, Token *clause, Error *error) {
    if (is(clause, "strict"))
        return signature->is_strict = true;
    if (!is_among(clause, " size set steps from work input tolerance absolute flops ") ||
        !is(clause + 1, "(") || is(clause + 2, ")"))
        return FAIL_AT(clause, error,
                       "'%s' is not understood. The clauses are size(n = ...), set(a = ...), "
                       "steps(...), work(...), input(...), from(...), flops(...), tolerance(...), "
                       "absolute(...) and strict",
                       clause->text);
    Span argument = inside(clause + 1);
    if (is(clause, "size"))
        return read_value(signature, argument, true, error);
    for (Span item; is(clause, "set") && take_item(&argument, &item);)
        if (!read_value(signature, item, false, error))
            return false;
    if (is(clause, "steps"))
        signature->scalars[LOOP_STEPS].value = argument;
    if (is(clause, "from"))
        signature->least_size = argument;
    if (is(clause, "tolerance"))
        signature->tolerance = argument;
    if (is(clause, "absolute"))
        signature->absolute = argument;
    if (is(clause, "flops"))
        signature->flops = argument;
    return true;
}

/* The clauses that name arrays can be read only after the parameters, and the others only before.
 */
static bool read_clauses(Signature *signature, Span pragmas, bool of_arrays, Error *error) {
    for (Token *pragma = pragmas.first; pragma < pragmas.end; pragma = after(pragma)) {
        for (Token *clause = pragma + 2; clause < pragma->closer;) {
            bool read =
                is(clause, ",") || (of_arrays ? !is_among(clause, " work input ") ||
                                                    read_array_list(signature, clause, error)
                                              : read_clause(signature, clause, error));
            if (!read)
                return false;
            clause = is(clause + 1, "(") ? after(clause + 1) : clause + 1;
        }
    }
    return true;
}

static bool check_scalars(const Signature *signature, const Token *pragma, Error *error) {
    if (!signature->scalars[LOOP_SIZE].name)
        return FAIL_AT(pragma, error, "name the size and its usual value, as in `%s`", example);
    for (size_t s = LOOP_STEPS + 1; s < signature->scalar_count; s++) {
        const Token *name = signature->scalars[s].name;
        if (!signature->scalars[s].parameter)
            return FAIL_AT(name, error, "the function has no scalar parameter %s", name->text);
        if (is_among(name, " size dtype keep calls situation ") ||
            strlen(name->text) > LONGEST_OPTION)
            return FAIL_AT(name, error,
                           "--set cannot take the name %s, which is an option's or longer than %d "
                           "letters; rename it",
                           name->text, LONGEST_OPTION);
    }
    return true;
}

static bool read_set_up(const Unit *unit, Signature *signature, Error *error) {
    Item *set_up = unit_find(unit, "setup");
    if (!set_up || is_empty(set_up->body) || set_up == signature->step)
        return true;
    signature->set_up = set_up;
    Span list = set_up->first.parameters;
    for (Variable parameter; take_parameter(&list, &parameter);) {
        const char *name = parameter.name->text;
        int array = parameter.rank ? old_signature_array(signature, name) : -1;
        if (parameter.rank ? array < 0 || signature->arrays[array].is_work
                           : old_signature_scalar(signature, name) < 0)
            return FAIL_AT(parameter.name, error,
                           "setup takes any of %s's parameters but its work arrays, by their "
                           "names; %s is none of those",
                           signature->step->first.name->text, name);
        if (array >= 0)
            signature->arrays[array].is_set_up = !variable_is_const(&parameter);
    }
    return true;
}

static void give_inputs_in_order(Signature *signature) {
    int inputs = 0;
    for (size_t a = 0; a < signature->array_count; a++)
        if (signature->arrays[a].input >= 0)
            return;
    for (size_t a = 0; a < signature->array_count; a++)
        if (variable_is_const(signature->arrays[a].parameter))
            signature->arrays[a].input = inputs++;
}

bool old_signature_read(const Unit *unit, Signature *signature, Error *error) {
    Span pragmas = {NULL, NULL};
    *signature = (Signature){.scalar_count = LOOP_STEPS + 1};
    if (!find_step(unit, signature, &pragmas, error) ||
        !read_clauses(signature, pragmas, false, error) ||
        !read_parameters(unit, signature, error) ||
        !read_clauses(signature, pragmas, true, error) ||
        !check_scalars(signature, pragmas.first, error) || !read_set_up(unit, signature, error))
        return false;
    give_inputs_in_order(signature);
    unit_need(unit, pragmas, FOR_PRAGMA);
    const Variable *function = &signature->step->first;
    signature->returns = find_among(function->type, " void ") == function->type.end;
    if (function->is_pointer)
        return FAIL_AT(function->name, error,
                       "the function may return a number or a struct, but no pointer");
    return !signature->returns || members_visit(unit, function, NULL, NULL, error);
}
