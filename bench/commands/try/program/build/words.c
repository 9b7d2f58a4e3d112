#include "words.h"

#include "support/memory.h"

#include <fnmatch.h>
#include <glob.h>
#include <regex.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

static void *required(void *memory) {
    if (!memory) {
        fputs("breakeven: out of memory\n", stderr);
        _exit(EXIT_FAILED);
    }
    return memory;
}

void *zeroed(size_t bytes) {
    return required(calloc(1, bytes));
}

void *grown(void *array, size_t count, size_t element_bytes) {
    return required(memory_grow(array, count, element_bytes));
}

const char *text_of(const char *format, ...) {
    char *text = NULL;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    return required(length < 0 ? NULL : text);
}

bool fits(const char *text, const char *patterns) {
    for (size_t length = 0; *(patterns += strspn(patterns, " ")); patterns += length) {
        length = strcspn(patterns, " ");
        if (fnmatch(short_string("%.*s", (int)length, patterns).text, text, 0) == 0)
            return true;
    }
    return false;
}

const char *read_text(FILE *in) {
    char *text = NULL;
    if (getdelim(&text, &(size_t){0}, '\0', in) > 0)
        return text;
    free(text);
    return NULL;
}

const char *text_in_file(const char *path) {
    FILE *in = fopen(path, "re");
    const char *text = in ? read_text(in) : NULL;
    if (in)
        fclose(in);
    return text ? text : "";
}

bool file_has_line(const char *path, const char *pattern, int flags) {
    enum { MAX_SOURCE_BYTES = 64 << 20 };
    regex_t compiled;
    char *text = NULL;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB | flags) != 0)
        return false;
    bool has = file_read(path, MAX_SOURCE_BYTES, &text, &(size_t){0}, &(Error){0}) &&
               regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    free(text);
    return has;
}

bool write_text(const char *path, const char *text) {
    FILE *out = NULL;
    Error error;
    if (!file_create(path, &out, &error))
        return false;
    fputs(text, out);
    return file_close(out, path, &error);
}

void words_add(Words *words, const char *word) {
    words->items = grown(words->items, words->count + 1, sizeof *words->items);
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
}

void words_add_all(Words *words, Words more) {
    for (size_t i = 0; i < more.count; i++)
        words_add(words, more.items[i]);
}

void words_add_split(Words *words, const char *text) {
    char *out = zeroed(strlen(text) + 1);
    while (*(text += strspn(text, " \t\r\n"))) {
        words_add(words, out);
        for (char quote = 0; *text && (quote || !strchr(" \t\r\n", *text)); text++) {
            if (*text == '\\' && text[1] && quote != '\'')
                *out++ = *++text;
            else if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = (char)(quote ? 0 : *text);
            else
                *out++ = *text;
        }
        out++;
    }
}

Words words_between(const char *text, const char *separators) {
    Words words = {0};
    for (size_t length = 0; *(text += strspn(text, separators)); text += length) {
        length = strcspn(text, separators);
        words_add(&words, required(strndup(text, length)));
    }
    return words;
}

Words words_of_setting(const char *variable, const char *otherwise) {
    const char *value = getenv(variable);
    Words words = {0};
    words_add_split(&words, value ? value : "");
    if (words.count == 0)
        words_add_split(&words, otherwise);
    return words;
}

bool words_have(Words words, const char *word) {
    for (size_t i = 0; i < words.count; i++)
        if (same(words.items[i], word))
            return true;
    return false;
}

const char *words_last(Words words, const char *patterns) {
    for (size_t i = words.count; i-- > 0;)
        if (fits(words.items[i], patterns))
            return words.items[i];
    return NULL;
}

Words words_from(const char *const *list) {
    Words words = {0};
    for (; *list; list++)
        words_add(&words, *list);
    return words;
}

const char *folder_of(const char *path) {
    return text_of("%s", path_parent(path).text);
}

const char *path_within(const char *folder, const char *path) {
    const char *whole = *path == '/' ? path : text_of("%s/%s", folder, path);
    const char *parent = realpath(path_parent(whole).text, NULL);
    return parent ? text_of("%s", path_join(parent, path_last_name(whole)).text) : whole;
}

const char *real_path_within(const char *folder, const char *path) {
    const char *real = realpath(*path == '/' ? path : path_join(folder, path).text, NULL);
    return real ? real : path_within(folder, path);
}

bool lies_in(const char *path, const char *folder) {
    return same(path, folder) || starts_with(path, path_join(folder, "").text);
}

const char *as_user_knows(const char *path) {
    Path here = {""};
    if (!getcwd(here.text, sizeof here.text) || !lies_in(path, here.text))
        return path;
    if (same(path, here.text))
        return ".";
    const char *rest = path + strlen(path_join(here.text, "").text);
    return *rest == '-' || *rest == '@' ? text_of("./%s", rest) : rest;
}

static int compare_versions(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

Words paths_matching(const char *folder, const char *pattern) {
    char *escaped = zeroed(2 * strlen(folder) + 1), *end = escaped;
    for (; *folder; *end++ = *folder++)
        if (strchr("\\*?[", *folder))
            *end++ = '\\';
    glob_t found;
    if (glob(text_of("%s/%s", escaped, pattern), GLOB_NOSORT, NULL, &found) != 0)
        return (Words){0};
    qsort(found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, compare_versions);
    return words_from((const char *const *)found.gl_pathv);
}
