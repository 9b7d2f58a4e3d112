/* Texts and lists of texts for the process that builds. It ends when the build does, so nothing
 * here is ever freed, and a lack of memory ends it too. */
#ifndef TRY_PROGRAM_BUILD_WORDS_H
#define TRY_PROGRAM_BUILD_WORDS_H

#include "support/files.h"

/* Unless it is empty, it has a NULL after its last item. */
typedef struct {
    const char **items;
    size_t count;
} Words;

void *zeroed(size_t bytes);
void *grown(void *array, size_t count, size_t element_bytes);
#define PUSH(array, count, ...)                                                                    \
    ((array) = grown(array, count, sizeof(__typeof__(*(array)))), (array)[count] = (__VA_ARGS__),  \
     (count)++)

const char *text_of(const char *format, ...) PRINTF_LIKE(1);
/* Whether it fits one of the shell's patterns in a list such as "-o -W*". */
bool fits(const char *text, const char *patterns);
/* A stream's text up to the next NUL or its end; NULL if none is left. */
const char *read_text(FILE *in);
/* "" if it cannot be read. */
const char *text_in_file(const char *path);
/* Whether a line of the file matches an extended regular expression, with regcomp's further flags.
 */
bool file_has_line(const char *path, const char *pattern, int flags);
bool write_text(const char *path, const char *text);

void words_add(Words *words, const char *word);
void words_add_all(Words *words, Words more);
/* Splits at blanks, and heeds quotes and backslashes, as a shell and a response file do. */
void words_add_split(Words *words, const char *text);
Words words_between(const char *text, const char *separators);
/* Those of an environment variable such as CFLAGS; or if it has none, those of `otherwise`. */
Words words_of_setting(const char *variable, const char *otherwise);
bool words_have(Words words, const char *word);
/* The last word that fits the patterns, or NULL. */
const char *words_last(Words words, const char *patterns);
#define WORDS(...) words_from((const char *const[]){__VA_ARGS__, NULL})
Words words_from(const char *const *list);

/* A path from `folder`, made absolute. The second also follows a link at its end. */
const char *path_within(const char *folder, const char *path);
const char *real_path_within(const char *folder, const char *path);
const char *folder_of(const char *path);
bool lies_in(const char *path, const char *folder);
/* Relative to the current folder, if it lies there. */
const char *as_user_knows(const char *path);
/* What in `folder` fits the pattern, in order of version numbers. */
Words paths_matching(const char *folder, const char *pattern);

#endif
