/* Usage: sandboxed PROGRAM [ARGUMENT...]. Runs any program in the sandbox.
 *
 * With `--whole SECONDS` first it runs as a whole command with that time limit. Then come a line
 * that says how it ended, and a line for each changed file with the start of its content. */
#include "core/sandbox/confined_run.h"
#include "core/sandbox/sandbox.h"

#include <stdlib.h>
#include <unistd.h>

static bool run_whole(double limit_s, char **command, Error *error) {
    WorkFolder work;
    RunOutcome outcome = {0};
    if (!work_folder_create(&work, error))
        return false;
    char variable[sizeof work.path + 8] = "";
    APPEND(variable, "WORK=%s", work.path.text);
    ConfinedRun run = {command[0], (const char *const *)command, .limit_s = limit_s,
                       .environment = (const char *[]){variable, NULL},
                       .work_folder = work.path.text};
    bool ran = confined_run(&run, &outcome, error);
    if (ran)
        printf("status %d%s; work: %s\n", outcome.status, outcome.timed_out ? ", timed out" : "",
               file_value(path_join(work.path.text, "note").text, "").text);
    for (size_t i = 0; i < outcome.file_count; i++)
        printf("%s: %s\n", outcome.files[i].name, file_value(outcome.files[i].place, "").text);
    run_outcome_free(&outcome);
    work_folder_delete(&work);
    return ran;
}

int main(int argc, char **argv) {
    Error error = {EXIT_USAGE, "usage: sandboxed [--whole SECONDS] PROGRAM [ARGUMENT...]"};
    bool is_whole = argc > 3 && same(argv[1], "--whole");
    if (is_whole && run_whole(strtod(argv[2], NULL), argv + 3, &error))
        return 0;
    if (is_whole || argc < 2 || !sandbox_enter(NULL, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 125;
    }
    execvp(argv[1], argv + 1);
    perror(argv[1]);
    return 127;
}
