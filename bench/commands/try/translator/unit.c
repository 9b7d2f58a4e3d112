#include "unit.h"

#include "scopes.h"
#include "support/macros.h"

#include <stdlib.h>

static Item item_at(Token *first, Token *end) {
    if (first->kind == TOKEN_PRAGMA)
        return (Item){.all = {first, after(first)}};
    Item item = {.type = declaration_type((Span){first, end})};
    Token *stop = find_among((Span){item.type.end, end}, " ; { = ");
    Span declarators = {item.type.end, stop};
    take_variable(item.type, &declarators, &item.first);
    if (is(stop, "{"))
        item.body = (Span){stop, after(stop)};
    stop = is(stop, "{") ? stop->closer : find_among((Span){stop, end}, " ; ");
    item.all = (Span){first, stop < end ? stop + 1 : end};
    item.is_typedef = find_among(item.type, " typedef ") < item.type.end;
    item.is_data = item.first.name && !item.is_typedef && !is(item.first.name + 1, "(");
    return item;
}

static void add_name(Unit *unit, const Token *name, Item *item) {
    if (name)
        unit->names[unit->name_count++] = (ItemName){name->text, item};
}

static void add_names(Unit *unit, Item *item) {
    FOR_EACH_TOKEN(token, item->type) {
        if (is(token, "{") && is_among(token - 2, " struct union enum "))
            add_name(unit, token - 1, item);
        if (is(token, "{") && (is(token - 1, "enum") || is(token - 2, "enum")))
            for (Span list = inside(token), constant; take_item(&list, &constant);)
                add_name(unit, constant.first, item);
    }
    if (!is_empty(item->body))
        add_name(unit, item->first.name, item);
    Span declarators = {item->type.end, item->all.end - 1};
    for (Variable variable;
         (item->is_data || item->is_typedef) && take_variable(item->type, &declarators, &variable);)
        add_name(unit, variable.name, item);
}

static int compare_names(const void *left, const void *right) {
    const ItemName *a = left, *b = right;
    return FIRST_ORDER(strcmp(a->text, b->text), ORDER(a->item, b->item));
}

/* The first name that is not less. */
static const ItemName *first_named(const Unit *unit, const char *name) {
    size_t low = 0;
    for (size_t high = unit->name_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (strcmp(unit->names[middle].text, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return &unit->names[low];
}

Item *unit_find(const Unit *unit, const char *name) {
    const ItemName *found = first_named(unit, name);
    return found->text && same(found->text, name) ? found->item : NULL;
}

Item *unit_item_at(const Unit *unit, const Token *token) {
    bool names = is_name(token) || is_among(token - 1, " struct union enum ");
    return names && !token->variable ? unit_find(unit, token->text) : NULL;
}

/* A tag and a type may share a name. A struct's members may share those of functions and data. */
static void need(const Unit *unit, Span span, unsigned who, bool only_types) {
    FOR_EACH_TOKEN(token, span) {
        const Item *item = unit_item_at(unit, token);
        if (!item || (only_types && item_is_code_or_data(item) &&
                      !is_among(token - 1, " struct union enum ")))
            continue;
        for (const ItemName *name = first_named(unit, token->text);
             name->text && is(token, name->text); name++) {
            if (!(name->item->needed & who)) {
                name->item->needed |= who;
                need(unit, name->item->all, who, !item_is_code_or_data(name->item));
            }
        }
    }
}

void unit_need(const Unit *unit, Span span, unsigned who) {
    need(unit, span, who, false);
}

bool is_loop_pragma(const Token *token) {
    if (token->kind != TOKEN_PRAGMA || !is_among(token + 1, " omp acc "))
        return false;
    Span words = inside((Token *)token);
    return find_among(words, " for loop distribute ") < words.end;
}

bool unit_launches(const Unit *unit, Span span) {
    FOR_EACH_TOKEN(token, span) {
        const Item *item = is(token + 1, "(") ? unit_item_at(unit, token) : NULL;
        if (is_loop_pragma(token) || (item && item->launches))
            return true;
    }
    return false;
}

static void find_launchers(const Unit *unit) {
    for (bool found = true; found;) {
        found = false;
        FOR_EACH_ITEM(item, unit)
        if (!item->launches && unit_launches(unit, item->body))
            found = item->launches = true;
    }
}

/* No token begins more than one item, name or variable. */
bool unit_read(const char *preprocessed, Unit *unit, Error *error) {
    *unit = (Unit){0};
    if (!tokens_read(preprocessed, &unit->tokens, error))
        return false;
    Span all = unit->tokens.all;
    size_t room = (size_t)(all.end - all.first) + 1;
    unit->items = calloc(room, sizeof *unit->items);
    unit->names = calloc(room, sizeof *unit->names);
    unit->variables = calloc(room, sizeof *unit->variables);
    if (!unit->items || !unit->names || !unit->variables)
        return FAIL_MEMORY(error);
    for (Item *item = unit->items; !is_empty(all); all.first = item++->all.end) {
        *item = item_at(all.first, all.end);
        unit->item_count++;
        add_names(unit, item);
        Variable *free_variables = unit->variables + unit->variable_count;
        if (!is_empty(item->body) &&
            !scopes_resolve(item->first.parameters, item->body, &free_variables, error))
            return false;
        unit->variable_count = (size_t)(free_variables - unit->variables);
    }
    qsort(unit->names, unit->name_count, sizeof *unit->names, compare_names);
    find_launchers(unit);
    return true;
}

void unit_free(Unit *unit) {
    tokens_free(&unit->tokens);
    free(unit->items);
    free(unit->names);
    free(unit->variables);
}
