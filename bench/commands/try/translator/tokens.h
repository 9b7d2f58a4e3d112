/* A file of C as the preprocessor leaves it, without the text of the system's headers. */
#ifndef LOOPS_TOKENS_H
#define LOOPS_TOKENS_H

#include "support/text.h"

typedef enum {
    TOKEN_END, /* before the first and after the last */
    TOKEN_WORD,
    TOKEN_LITERAL,
    TOKEN_MARK,
    TOKEN_PRAGMA, /* opens a #pragma's line, as a bracket would */
    TOKEN_PRAGMA_END
} TokenKind;

typedef struct Token {
    TokenKind kind;
    unsigned line;
    const char *text;
    const char *file;                /* in quotes, as #line takes it */
    struct Token *closer;            /* of an opening bracket; else itself */
    const struct Variable *variable; /* the local one that it names, once that is resolved */
} Token;

typedef struct {
    Token *first, *end;
} Span;

typedef struct {
    Span all;
    char *includes; /* the #include lines of the system's headers */
    char *macros;   /* the file's own #define lines */
    char *texts;
} Tokens;

/* `text` is the output of cc -E -dD -dI. Free the tokens even on failure. */
bool tokens_read(const char *text, Tokens *tokens, Error *error);
void tokens_free(Tokens *tokens);

static inline bool is(const Token *token, const char *text) {
    return same(token->text, text);
}
/* `words` have a blank before and after each. */
bool is_among(const Token *token, const char *words);
/* The token after this one, or after its closing bracket. */
static inline Token *after(const Token *token) {
    return token->closer + 1;
}
static inline Span inside(Token *opener) {
    return (Span){opener + 1, opener->closer};
}
static inline bool is_empty(Span span) {
    return span.first >= span.end;
}
static inline bool old_is_within(const Token *token, Span span) {
    return token >= span.first && token < span.end;
}
/* The first of those words that is in no bracket, or the span's end. */
Token *find_among(Span span, const char *words);
/* Takes the first item off a list with commas between them. False if there is none. */
bool take_item(Span *list, Span *item);
/* A word that names something by itself: no member, tag or keyword. */
bool is_name(const Token *token);

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name being declared */
#define FOR_EACH_TOKEN(token, span) for (Token *token = (span).first; token < (span).end; token++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* "heat.c:12", as it can stand between quotes in C. */
ShortString place_of(const Token *token);
/* An error of usage, which begins with the token's place. */
#define FAIL_AT(token, error, ...)                                                                 \
    (error_set(error, EXIT_USAGE, __VA_ARGS__), FAIL_WITHIN(error, "%s", place_of(token).text))

#endif
