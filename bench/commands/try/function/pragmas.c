#include "pragmas.h"

#include <ctype.h>

static const char blanks[] = " \t\r";

static size_t name_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' ||
           (unsigned char)text[length] >= 0x80)
        length++;
    return length;
}

/* Up to the first of `stops` that is in no brackets, or to the end. */
static size_t length_before(const char *text, const char *stops) {
    size_t length = 0;
    for (int depth = 0; text[length] && (depth > 0 || !strchr(stops, text[length])); length++)
        depth += (strchr("([{", text[length]) != NULL) - (strchr(")]}", text[length]) != NULL);
    return length;
}

static const char *trimmed(const char *text, size_t length) {
    for (; length > 0 && strchr(blanks, *text); length--)
        text++;
    while (length > 0 && strchr(blanks, text[length - 1]))
        length--;
    return text_of("%.*s", (int)length, text);
}

/* Whatever is no name becomes a clause of one character, which nobody understands. */
static void split_clauses(const char *text, Pragma *pragma) {
    while (*(text += strspn(text, " \t\r,"))) {
        size_t length = name_length(text) ? name_length(text) : 1;
        Clause clause = {trimmed(text, length), NULL};
        text += length + strspn(text + length, blanks);
        if (*text == '(') {
            length = length_before(++text, ")");
            clause.argument = trimmed(text, length);
            text += length + (text[length] == ')');
        }
        PUSH(pragma->clauses, pragma->clause_count, clause);
    }
}

Pragmas pragmas_in(const char *text, const char *families) {
    static const char mark[] = "#pragma ";
    Pragmas list = {0};
    for (const char *line = text, *end = NULL; *line; line = end + (*end == '\n')) {
        const char *word = line + strspn(line, blanks);
        end = strchrnul(line, '\n');
        if (!starts_with(word, mark))
            continue;
        word += strlen(mark) + strspn(word + strlen(mark), blanks);
        const char *rest = word + name_length(word);
        Pragma pragma = {(size_t)(line - text), (size_t)(end - text),
                         .family = trimmed(word, name_length(word))};
        if (!fits(pragma.family, families))
            continue;
        split_clauses(trimmed(rest, (size_t)(end - rest)), &pragma);
        PUSH(list.items, list.count, pragma);
    }
    return list;
}

const Clause *clause_of(const Pragma *pragma, const char *patterns) {
    for (size_t i = 0; i < pragma->clause_count; i++)
        if (fits(pragma->clauses[i].name, patterns))
            return &pragma->clauses[i];
    return NULL;
}

Words items_of(const char *list) {
    Words items = {0};
    for (size_t length = 0; *list; list += length + (list[length] == ',')) {
        length = length_before(list, ",");
        words_add(&items, trimmed(list, length));
    }
    return items;
}

Words names_in(const char *text) {
    Words names = {0};
    for (size_t length = 0; *text; text += length ? length : 1) {
        length = name_length(text);
        if (length > 0 && !isdigit((unsigned char)*text))
            words_add(&names, trimmed(text, length));
    }
    return names;
}

const char *find_name(const char *text, const char *name) {
    for (size_t length = 0; *text; text += length ? length : 1)
        if ((length = name_length(text)) == strlen(name) && starts_with(text, name))
            return text;
    return NULL;
}
