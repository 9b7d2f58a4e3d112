#include "tokens.h"

#include "support/macros.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_TOKENS = 200000, MAX_NESTING = 200, PADDING = 8 };

typedef struct {
    Tokens *tokens;
    char *free_text;
    FILE *includes, *macros;
    const char *file, *include; /* the second is the latest #include line */
    unsigned line;
    size_t system_depth; /* of headers, from the first that is the system's */
    Token *open[MAX_NESTING];
    size_t depth;
} Lexer;

bool is_among(const Token *token, const char *words) {
    size_t length = strlen(token->text);
    for (const char *at = words; length && (at = strstr(at + 1, token->text));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

Token *find_among(Span span, const char *words) {
    while (span.first < span.end && !is_among(span.first, words))
        span.first = after(span.first);
    return span.first < span.end ? span.first : span.end;
}

bool take_item(Span *list, Span *item) {
    *item = (Span){list->first, find_among(*list, " , ")};
    bool taken = !is_empty(*list);
    list->first = taken ? item->end + 1 : list->first;
    return taken;
}

bool is_name(const Token *token) {
    return token->kind == TOKEN_WORD && !is_among(token - 1, " . -> struct union enum goto ") &&
           !is_among(token,
                     " if else for while do switch case default break continue return goto "
                     "sizeof struct union enum typedef void char short int long float double "
                     "signed unsigned _Bool _Complex const volatile restrict static extern "
                     "inline register auto __restrict __restrict__ __inline __inline__ "
                     "__attribute__ __extension__ __typeof__ typeof _Alignas _Noreturn "
                     "_Static_assert _Thread_local __asm__ asm ");
}

ShortString place_of(const Token *token) {
    const char *slash = strrchr(token->file, '/'), *name = slash ? slash + 1 : token->file + 1;
    ShortString place = short_string("%.*s:%u", (int)(strlen(name) > 60 ? 60 : strlen(name) - 1),
                                     name, token->line);
    for (char *at = place.text; (at = strpbrk(at, "\"\\"));)
        *at = '_';
    return place;
}

static const char *keep_text(Lexer *lexer, const char *text, size_t length) {
    char *kept = memcpy(lexer->free_text, text, length);
    lexer->free_text += length + 1;
    return kept;
}

static bool add(Lexer *lexer, TokenKind kind, const char *text, Error *error) {
    Span *all = &lexer->tokens->all;
    if (all->end - all->first == MAX_TOKENS)
        return FAIL(error, EXIT_USAGE, "the file has more than the limit of %d tokens", MAX_TOKENS);
    Token *token = all->end++;
    *token = (Token){kind, lexer->line, text, lexer->file, .closer = token};
    if (kind == TOKEN_WORD && (strstr(text, "\\U000000a0") || strstr(text, "\xC2\xA0")))
        return FAIL_AT(token, error,
                       "there is a no-break space, as web pages have; type a plain one");
    if (kind == TOKEN_PRAGMA || is_among(token, " ( [ { ")) {
        if (lexer->depth == MAX_NESTING)
            return FAIL_AT(token, error, "brackets lie more than %d deep", MAX_NESTING);
        lexer->open[lexer->depth++] = token;
    } else if (kind == TOKEN_PRAGMA_END || is_among(token, " ) ] } ")) {
        if (lexer->depth == 0 ||
            (lexer->open[lexer->depth - 1]->kind == TOKEN_PRAGMA) != (kind == TOKEN_PRAGMA_END))
            return FAIL_AT(token, error, "the brackets do not match");
        lexer->open[--lexer->depth]->closer = token;
    }
    return true;
}

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '\\' || c & 0x80;
}

static size_t quoted_length(const char *text) {
    size_t length = 1;
    while (text[length] && text[length] != '\n' && text[length] != *text)
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] == *text);
}

static size_t length_of(const char *text, TokenKind *kind) {
    static const char *const marks[] = {"<<=", ">>=", "...", "->", "++", "--", "<<", ">>",
                                        "<=",  ">=",  "==",  "!=", "&&", "||", "+=", "-=",
                                        "*=",  "/=",  "%=",  "&=", "|=", "^="};
    size_t length = 0;
    bool is_number = isdigit((unsigned char)text[*text == '.']);
    while (is_in_word(text[length]) ||
           (is_number && (text[length] == '.' || (text[length] && strchr("+-", text[length]) &&
                                                  strchr("eEpP", text[length - 1])))))
        length++;
    bool is_quoted = length <= 2 && strspn(text, "LuU8") == length && text[length] &&
                     strchr("\"'", text[length]);
    *kind = is_number || is_quoted ? TOKEN_LITERAL : length ? TOKEN_WORD : TOKEN_MARK;
    if (is_quoted)
        return length + quoted_length(text + length);
    for (size_t i = 0; i < COUNT_OF(marks) && !length; i++)
        if (strncmp(text, marks[i], strlen(marks[i])) == 0)
            return strlen(marks[i]);
    return length ? length : 1;
}

static bool read_tokens(Lexer *lexer, const char *text, const char *end, Error *error) {
    while ((text += strspn(text, " \t\r\f\v")) < end) {
        TokenKind kind;
        size_t length = length_of(text, &kind);
        if (!add(lexer, kind, keep_text(lexer, text, length), error))
            return false;
        text += length;
    }
    return true;
}

/* # LINE "FILE" FLAGS, where 1 enters a header, 2 returns from one, and 3 says it is the system's.
 */
static void read_marker(Lexer *lexer, const char *text, const char *end) {
    char *name = NULL;
    lexer->line = (unsigned)strtoul(text, &name, 10) - 1;
    name += name < end;
    size_t length = name < end ? quoted_length(name) : 0;
    bool enters = strncmp(name + length, " 1", 2) == 0,
         returns = strncmp(name + length, " 2", 2) == 0;
    if (lexer->system_depth > 0) {
        lexer->system_depth += (size_t)enters - returns;
    } else if (enters && strncmp(name + length, " 1 3", 4) == 0) {
        lexer->system_depth = 1;
        if (lexer->include)
            fprintf(lexer->includes, "%.*s\n", (int)strcspn(lexer->include, "\n"), lexer->include);
    }
    if (lexer->system_depth == 0 && length >= 2)
        lexer->file = keep_text(lexer, name, length);
}

static bool starts(const char *text, const char *word) {
    return strncmp(text, word, strlen(word)) == 0;
}

static bool read_line(Lexer *lexer, const char *text, const char *end, Error *error) {
    text += strspn(text, " \t");
    if (starts(text, "# ") && isdigit((unsigned char)text[2])) {
        read_marker(lexer, text + 2, end);
        return true;
    }
    if (lexer->system_depth > 0 || lexer->file[1] == '<')
        return true;
    if (starts(text, "#pragma"))
        return add(lexer, TOKEN_PRAGMA, "#pragma", error) &&
               read_tokens(lexer, text + strlen("#pragma"), end, error) &&
               add(lexer, TOKEN_PRAGMA_END, "\n", error);
    if (starts(text, "#include"))
        lexer->include = text;
    if (starts(text, "#define") || starts(text, "#undef"))
        fprintf(lexer->macros, "%.*s\n", (int)(end - text), text);
    return *text == '#' || read_tokens(lexer, text, end, error);
}

static bool read_lines(Lexer *lexer, const char *text, Error *error) {
    for (const char *end = NULL; *text; text = end + (*end != '\0'), lexer->line++) {
        end = text + strcspn(text, "\n");
        if (!read_line(lexer, text, end, error))
            return false;
    }
    Span all = lexer->tokens->all;
    for (size_t i = 0; i < PADDING; i++) {
        Token *before = all.first - 1 - i, *behind = all.end + i;
        *before = (Token){TOKEN_END, lexer->line, "", lexer->file, .closer = before};
        *behind = (Token){TOKEN_END, lexer->line, "", lexer->file, .closer = behind};
    }
    return lexer->depth == 0 || FAIL_AT(lexer->open[0], error, "this bracket is never closed");
}

bool tokens_read(const char *text, Tokens *tokens, Error *error) {
    size_t sizes[2];
    Token *room = calloc(MAX_TOKENS + 2 * PADDING, sizeof *room);
    *tokens = (Tokens){.texts = calloc(2 * strlen(text) + 1, 1)};
    if (room)
        tokens->all = (Span){room + PADDING, room + PADDING};
    Lexer lexer = {tokens, tokens->texts, open_memstream(&tokens->includes, &sizes[0]),
                   open_memstream(&tokens->macros, &sizes[1]), .file = "\"\""};
    bool read = room && tokens->texts && lexer.includes && lexer.macros
                    ? read_lines(&lexer, text, error)
                    : FAIL_MEMORY(error);
    bool closed = lexer.includes && fclose(lexer.includes) == 0;
    closed &= lexer.macros && fclose(lexer.macros) == 0;
    return read && (closed || FAIL_MEMORY(error));
}

void tokens_free(Tokens *tokens) {
    if (tokens->all.first)
        free(tokens->all.first - PADDING);
    free(tokens->includes);
    free(tokens->macros);
    free(tokens->texts);
}
