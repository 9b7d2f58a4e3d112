#include "store.h"

#include "cli/folder.h"
#include "commands/watch/record/signal_sentinel.h"
#include "support/macros.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The path itself, or the nearest folder above it that exists. */
static Path nearest_existing(const char *path) {
    Path nearest = path_from(path);
    while (!path_exists(nearest.text) && !same(nearest.text, ".") && !same(nearest.text, "/")) {
        Path below = nearest;
        SET_TEXT(nearest.text, "%s", dirname(below.text));
    }
    return nearest;
}

static bool check_free(const char *folder, Error *error) {
    static const char *const names[] = {RECORDING_SITES, "watch.json", "watch.html",
                                        MEASURED_FOLDER};
    if (recording_exists(folder))
        return FAIL(error, EXIT_USAGE, "%s already holds a recording", folder);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (path_exists(path_join(folder, names[i]).text))
            return FAIL(error, EXIT_USAGE, "%s already holds %s", folder, names[i]);
    return true;
}

bool store_check(const Store *store, Error *error) {
    if (!store->out)
        return true;
    Path nearest = nearest_existing(store->out);
    if (check_free(store->out, error) &&
        (access(path_join(nearest.text, "").text, W_OK | X_OK) == 0 ||
         FAIL(error, EXIT_USAGE, "cannot write in %s: %s", nearest.text, strerror(errno))))
        return true;
    APPEND(error->message, "; give --out a new folder");
    return false;
}

static bool is_in_programs_folder(const char *path) {
    Path here, real;
    if (!getcwd(here.text, sizeof here.text) || !realpath(nearest_existing(path).text, real.text))
        return false;
    size_t length = strlen(here.text);
    return strncmp(real.text, here.text, length) == 0 &&
           (real.text[length] == '/' || !real.text[length]);
}

static Path variable_joined(const char *variable, const char *name) {
    const char *value = getenv(variable);
    return path_join(value && *value == '/' ? value : "", name);
}

static void remove_recording(const char *folder) {
    unlink(path_join(folder, RECORDING_SITES).text);
    unlink(path_join(folder, RECORDING_PROGRAM).text);
}

/* A new private folder with the recording in it; or empty. The cache comes first, since a cluster
 * clears a node's temporary folders when the job ends. */
static Path write_to_fallback(const Recording *recording, bool program_runs) {
    const Path places[] = {variable_joined("XDG_CACHE_HOME", ""), variable_joined("HOME", ".cache"),
                           variable_joined("TMPDIR", ""), path_from("/var/tmp"), path_from("/tmp")};
    for (const Path *place = places; place < places + COUNT_OF(places); place++) {
        if (!place->text[0] || (program_runs && is_in_programs_folder(place->text)))
            continue;
        Path folder = path_join(place->text, "breakeven-recording-XXXXXX");
        mkdir(place->text, 0700);
        if (!mkdtemp(folder.text))
            continue;
        if (recording_write(recording, folder.text, &(Error){0}))
            return folder;
        remove_recording(folder.text);
        rmdir(folder.text);
    }
    return (Path){""};
}

/* If several runs end at once, as under mpirun, whichever creates the first file gets the
 * folder. */
static bool write_to(const char *folder, const Recording *recording, Error *error) {
    bool is_new = !path_exists(folder);
    if (!folder_create(folder, error) || !check_free(folder, error))
        return false;
    Path first = path_join(folder, RECORDING_PROGRAM);
    int file = open(first.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0) {
        error_set(error, EXIT_FAILED, "cannot write %s: %s", first.text, strerror(errno));
    } else {
        close(file);
        if (recording_write(recording, folder, error))
            return true;
        remove_recording(folder);
    }
    if (is_new)
        rmdir(folder);
    return false;
}

static Path write_to_results(const Recording *recording, Error *error) {
    for (;;) {
        Path folder = folder_default_name();
        if (write_to(folder.text, recording, error))
            return folder;
        if (!recording_exists(folder.text))
            return (Path){""};
    }
}

static void report_fallback(const char *folder, const char *trouble) {
    LongString text = {""};
    APPEND(text.text, "%s. The recording %s%s", trouble,
           *folder ? "is in " : "could not be stored anywhere", folder);
    fputs("breakeven: ", stderr);
    text_print(stderr, text.text);
    fputc('\n', stderr);
}

void store_final(Store *store, const Recording *recording) {
    Error error = {0};
    if (store->rescuer > 0 && kill(store->rescuer, SIGKILL) == 0)
        waitpid(store->rescuer, NULL, 0);
    if (!store->out)
        store->folder = write_to_results(recording, &error);
    else if (write_to(store->out, recording, &error))
        store->folder = path_join(store->out, "");
    if (!store->folder.text[0]) {
        if (store->out)
            store->folder = write_to_results(recording, &(Error){0});
        if (!store->folder.text[0])
            store->folder = write_to_fallback(recording, false);
        report_fallback(store->folder.text, error.message);
    }
    if (store->folder.text[0] && store->draft.text[0]) {
        remove_recording(store->draft.text);
        rmdir(store->draft.text);
    }
}

/* Starts the process that stores the draft if `watch` is killed. It has its own session, so it
 * survives a kill of the whole group, and it reads end-of-file from the pipe when `watch` ends. */
static void start_rescuer(Store *store) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    store->rescuer = fork();
    if (store->rescuer != 0) {
        close(ends[0]);
        return;
    }
    close(ends[1]);
    setsid();
    rename_process("rescuer");
    Recording recording;
    if (read(ends[0], &(char){0}, 1) == 0 &&
        recording_read(&recording, store->draft.text, &(Error){0}))
        store_final(store, &recording);
    _exit(0);
}

void store_draft(Store *store, const Recording *recording) {
    if (store->draft.text[0])
        recording_write(recording, store->draft.text, &(Error){0});
    else
        store->draft = write_to_fallback(recording, true);
    if (store->draft.text[0] && !store->rescuer)
        start_rescuer(store);
}
