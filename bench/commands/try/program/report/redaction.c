#include "redaction.h"

#include <ctype.h>

/* `with` must be no longer than what it replaces. */
static void replace(char *at, size_t length, const char *with) {
    memmove(at + strlen(with), at + length, strlen(at + length) + 1);
    memcpy(at, with, strlen(with)); // NOLINT(bugprone-not-null-terminated-result)
}

static bool leaves_this_folder(const char *path) {
    return *path == '/' || starts_with(path, "../");
}

/* In "-I/opt/x/include" and "at ../src/a.c:12", only each path's last name stays. */
static void remove_folders(char *text) {
    for (char *at = text; *at; at++) {
        bool follows_flag = at - text >= 2 && at[-2] == '-';
        if (!leaves_this_folder(at) || (at > text && !strchr(" \"'`(=,:", at[-1]) && !follows_flag))
            continue;
        const char *last = memrchr(at, '/', strcspn(at, " \"'`,"));
        if (last[1] && last[1] != ' ')
            replace(at, (size_t)(last + 1 - at), "");
    }
}

/* A folder's name may hold blanks, so the loop's own is looked for as a whole. */
static void redact_loop(LoopFindings *loop, Findings *findings) {
    size_t length = (size_t)(path_last_name(loop->place) - loop->place);
    if (leaves_this_folder(loop->place)) {
        for (size_t i = 0; i <= findings->run_count; i++) {
            char *text = i < findings->run_count ? findings->runs[i].trouble.text : loop->reason;
            for (char *at; (at = memmem(text, strlen(text), loop->place, length));)
                replace(at, length, "");
        }
        replace(loop->place, length, "");
    }
    remove_folders(loop->reason);
}

static void remove_word(char *text, const char *word) {
    static const char gap[] = "...";
    size_t length = strlen(word);
    for (char *at = text; length >= strlen(gap) && (at = strstr(at, word)); at++)
        if ((at == text || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)at[length]))
            replace(at, length, gap);
}

void findings_redact(Findings *findings, const char *const *arguments) {
    for (EACH_LOOP(loop, findings))
        redact_loop(&loop->facts, findings);
    for (RunRecord *run = findings->runs; run < findings->runs + findings->run_count; run++) {
        char *difference = run->output.difference.text;
        remove_word(difference, path_of_link("/proc/self/cwd").text); /* it may hold blanks */
        for (const char *const *argument = arguments; *argument; argument++) {
            remove_word(difference, *argument);
            remove_word(difference, strchr(*argument, '=') ? strchr(*argument, '=') + 1 : "");
            remove_word(difference, path_last_name(*argument));
        }
        remove_folders(difference);
        remove_folders(run->trouble.text);
    }
    remove_folders(findings->built_with.text);
    remove_folders(findings->tuned_with.text);
    remove_folders(findings->no_gpu.text);
}
