/* An entry is a series of texts, each with a NUL after it: the tool, the folder, and two lists that
 * each start with their length, for the command and its environment. */
#include "journal.h"

#include "support/memory.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_RESPONSE_DEPTH = 8 };

static Path work;

void journal_place_in(const char *work_folder) {
    work = path_from(work_folder);
}

static Path journal_path(void) {
    return path_join(work.text, "journal");
}

static void write_list(FILE *out, Words list) {
    fprintf(out, "%zu%c", list.count, '\0');
    for (size_t i = 0; i < list.count; i++)
        fprintf(out, "%s%c", list.items[i], '\0');
}

/* In one write, since two processes add to it. */
static void write_entry(Tool tool, const char *folder, Words command, Words environment) {
    char *entry = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&entry, &bytes);
    if (!out)
        return;
    fprintf(out, "%d%c%s%c", (int)tool, '\0', folder, '\0');
    write_list(out, command);
    write_list(out, environment);
    int file = open(journal_path().text, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fclose(out) != 0 || write(file, entry, bytes) != (ssize_t)bytes)
        unlink(journal_path().text); /* half a journal would mislead */
    close(file);
    free(entry);
}

static Words list_of_process(pid_t process, const char *name) {
    Words list = {0};
    FILE *in = fopen(short_string("/proc/%d/%s", process, name).text, "re");
    for (const char *word; in && (word = read_text(in));)
        words_add(&list, word);
    if (in)
        fclose(in);
    return list;
}

/* Response files are read at once, since Ninja deletes them. */
static void add_expanded(Words *command, Words words, pid_t process, Locator *locate, int depth) {
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        Path file =
            *word == '@' && depth < MAX_RESPONSE_DEPTH ? locate(process, word + 1) : (Path){""};
        Words inner = {0};
        if (file.text[0]) {
            words_add_split(&inner, text_in_file(file.text));
            add_expanded(command, inner, process, locate, depth + 1);
        } else {
            words_add(command, word);
        }
    }
}

/* `cc -E a.c > b.c` is noted as if it had `-o b.c`. The process knows that file by some ending of
 * the path that the tracer sees. */
static void add_redirected_output(Words *command, pid_t process, Locator *locate) {
    if (!words_have(*command, "-E") || words_last(*command, "-o*"))
        return;
    Path written = path_of_link(short_string("/proc/%d/fd/1", process).text);
    for (const char *slash = written.text; (slash = strchr(slash, '/')); slash++)
        if (same(locate(process, slash + 1).text, written.text)) {
            words_add_all(command, WORDS("-o", text_of("%s", slash + 1)));
            return;
        }
}

static Path kept_source(const char *folder, const char *source) {
    Path named = path_join(folder, source);
    uint64_t hash = memory_hash(named.text, strlen(named.text));
    return path_join(work.text, short_string("source-%016" PRIx64, hash).text);
}

void journal_note_exec(pid_t process, const char *folder, Locator *locate) {
    Words named = list_of_process(process, "cmdline"), command = {0};
    Tool tool = tool_of_command(named);
    if (tool == NO_TOOL)
        return;
    add_expanded(&command, named, process, locate, 0);
    add_redirected_output(&command, process, locate);
    write_entry(tool, folder, command,
                tool == TOOL_COMPILER ? list_of_process(process, "environ") : (Words){0});
    for (size_t i = 1; tool == TOOL_COMPILER && i < command.count; i++) {
        Path place =
            language_of_file(command.items[i]) ? locate(process, command.items[i]) : (Path){""};
        if (lies_in(place.text, work.text)) {
            Path kept = kept_source(folder, command.items[i]);
            unlink(kept.text);
            (void)!link(place.text, kept.text);
        }
    }
}

void journal_note_compiler(Words command, const char *folder) {
    write_entry(TOOL_COMPILER, folder, command, (Words){0});
}

static size_t read_number(FILE *in) {
    const char *text = read_text(in);
    return text ? strtoul(text, NULL, 10) : 0;
}

static Words read_list(FILE *in) {
    Words list = {0};
    const char *word = NULL;
    for (size_t count = read_number(in); list.count < count && (word = read_text(in));)
        words_add(&list, word);
    return list;
}

Journal journal_read(void) {
    Journal journal = {0};
    FILE *in = fopen(journal_path().text, "re");
    for (Tool tool; in && (tool = (Tool)read_number(in)) != NO_TOOL;) {
        const char *folder = read_text(in);
        Words command = read_list(in), environment = read_list(in);
        if (command.count > 0)
            PUSH(journal.steps, journal.count, step_parse(tool, command, folder, environment));
    }
    if (in)
        fclose(in);
    return journal;
}

void journal_restore_source(const Step *step, const char *source) {
    const char *path = path_within(step->folder, source);
    Path kept = kept_source(step->folder, source);
    if (!path_exists(path) && path_exists(kept.text) && folder_create(folder_of(path), &(Error){0}))
        (void)!link(kept.text, path);
}
