/* As much of C's grammar as it takes to find a loop and its variables. The compiler has passed the
 * text already, so what is not understood here is left as it is. */
#ifndef LOOPS_SYNTAX_H
#define LOOPS_SYNTAX_H

#include "include/loop.h"
#include "tokens.h"

/* ---- Declarations ---- */

typedef struct Variable {
    Token *name; /* NULL if it has none */
    Span type;   /* of an element: the words before the declarator */
    Span declarator, initialiser;
    Span parameters;         /* of a function */
    size_t rank;             /* the subscripts that lead to an element */
    Span extents[LOOP_RANK]; /* the first is empty for a pointer */
    bool is_pointer, is_function;
    bool is_odd; /* pointers to pointers, or too many dimensions */
    bool is_parameter;
    bool is_assigned; /* after its declaration */
} Variable;

bool starts_declaration(const Token *token);
/* The words of a declaration's type. Its declarators follow, with commas between them. */
Span declaration_type(Span declaration);
Variable variable_read(Span type, Span declarator);
/* Each takes the first off its list. False if there is none. */
bool take_variable(Span type, Span *declarators, Variable *variable);
bool take_parameter(Span *parameters, Variable *variable);
bool variable_is_const(const Variable *variable);

/* ---- Statements ---- */

typedef enum {
    STATEMENT_SIMPLE, /* an expression or a declaration */
    STATEMENT_BLOCK,
    STATEMENT_IF,
    STATEMENT_FOR,
    STATEMENT_WHILE,
    STATEMENT_SWITCH,
    STATEMENT_DO,
    STATEMENT_LABEL,
    STATEMENT_PRAGMA
} StatementKind;

typedef struct {
    StatementKind kind;
    Span all;
    Span head;            /* in its brackets; a pragma's words; a simple statement without its ; */
    Span body, otherwise; /* a block's are its statements */
} Statement;

Statement statement_at(Token *first);
/* Takes the first statement off a list of them. False if there is none. */
bool take_statement(Span *list, Statement *statement);

/* ---- Expressions ---- */

/* What is done with the name at this token. */
typedef struct {
    size_t subscripts; /* counting * and -> */
    bool assigns;      /* to whatever those lead to */
    bool takes_address;
} Access;
Access access_at(const Token *name);
/* The variable itself, and not what it points to. Taking its address counts. */
bool is_changed_in(Span span, const Variable *variable);

#endif
