/* A file's top level, with every name in its functions resolved. */
#ifndef LOOPS_UNIT_H
#define LOOPS_UNIT_H

#include "syntax.h"

/* Who may come to need an item. */
enum { FOR_STEP = 1, FOR_SET_UP = 2, FOR_LOOPS = 4, FOR_PRAGMA = 8 };

typedef struct {
    Span all;
    Span type;
    Variable first; /* that it declares */
    Span body;      /* of a function's definition, with its braces; else empty */
    bool is_typedef;
    bool is_data;  /* it defines variables */
    bool launches; /* it has a parallel loop, or calls a function that does */
    unsigned needed;
} Item;

static inline bool item_is_code_or_data(const Item *item) {
    return item->is_data || !is_empty(item->body);
}

typedef struct {
    const char *text;
    Item *item;
} ItemName;

typedef struct {
    Tokens tokens;
    Item *items;
    size_t item_count;
    ItemName *names; /* sorted */
    size_t name_count;
    Variable *variables; /* of all functions */
    size_t variable_count;
} Unit;

/* Free it even on failure. */
bool unit_read(const char *preprocessed, Unit *unit, Error *error);
void unit_free(Unit *unit);

/* The definition of a function, variable, type, tag or constant; NULL if the file has none. */
Item *unit_find(const Unit *unit, const char *name);
/* The item that a token names, unless a local variable hides it. */
Item *unit_item_at(const Unit *unit, const Token *token);
/* Marks all that the span names, and all that those name. */
void unit_need(const Unit *unit, Span span, unsigned who);

/* Whether it is #pragma omp parallel for, or one of its kin. */
bool is_loop_pragma(const Token *token);
/* Whether the span has such a loop, or calls a function that has. */
bool unit_launches(const Unit *unit, Span span);

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name being declared */
#define FOR_EACH_ITEM(item, unit)                                                                  \
    for (Item *item = (unit)->items; item < (unit)->items + (unit)->item_count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
