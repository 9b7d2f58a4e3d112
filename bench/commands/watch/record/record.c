#include "record.h"

#include "commands/watch/command_names.h"
#include "cupy_import.h"
#include "gather.h"
#include "sources.h"
#include "support/host.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    Store *store;
    WatchedProgram program;
} Progress;

/* So that something is left if `watch` itself is killed. */
static void save_draft(const Launch *launch) {
    const Progress *progress = launch->context;
    Recording recording = {.program = progress->program};
    recording.program.wall_s = launch_elapsed_s(launch);
    SET_TEXT(recording.program.ending, "was still running");
    if (gather_sites(launch, false, &recording, &(Error){0}))
        store_draft(progress->store, &recording);
    recording_free(&recording);
}

static WatchedProgram describe_command(char *const *command) {
    WatchedProgram program = {
        .format = RECORDING_FORMAT, .has_only_names = true, .cupy_import_s = NAN};
    time_t now = time(NULL);
    struct tm parts;
    SET_TEXT(program.command, "%s", command_names((const char *const *)command).text);
    strftime(program.date, sizeof program.date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    SET_TEXT(program.cpu, "%s", host_cpu_model().text);
    return program;
}

static bool is_setuid(const char *name) {
    struct stat status;
    return stat(strchr(name, '/') ? name : path_of_command(name, false).text, &status) == 0 &&
           status.st_mode & (S_ISUID | S_ISGID);
}

static void note_ending(const Launch *launch, WatchedProgram *program) {
    const SharedCounters *counters = launch->monitor.counters;
    program->wall_s = launch->wall_s;
    program->has_sklearn = counters->has_sklearn;
    program->is_sampled = launch->profile && launch->profile->ring_count > 0;
    if (WIFSIGNALED(launch->status))
        SET_TEXT(program->ending, "was ended by signal %d", WTERMSIG(launch->status));
    else if (launch->status != 0)
        SET_TEXT(program->ending, "ended with status %d", WEXITSTATUS(launch->status));
    if (program->visibility == VISIBILITY_FULL && counters->lacked_room)
        program->visibility = VISIBILITY_NO_ROOM;
    if (program->visibility == VISIBILITY_FULL && counters->programs == 0)
        program->visibility = is_setuid(launch->command[0]) ? VISIBILITY_SETUID : VISIBILITY_STATIC;
    if (program->visibility == VISIBILITY_FULL && counters->overflowed)
        program->visibility = VISIBILITY_PARTIAL;
    if (!launch->profile)
        return;
    program->beside_s = profile_beside_s(launch->profile);
    double unwatched_s = (double)launch->profile->unwatched / SAMPLES_PER_SECOND;
    if (program->visibility == VISIBILITY_FULL && unwatched_s > fmax(0.05, program->wall_s / 10))
        program->visibility = VISIBILITY_NOT_CHILDREN;
}

bool record_program(const RecordRequest *request, Recording *recording, int *status, Error *error) {
    Progress progress = {request->store, describe_command(request->command)};
    progress.program.visibility = launch_self_test() ? VISIBILITY_FULL : VISIBILITY_NO_INTERPOSER;
    progress.program.is_sampled = true;
    Launch launch = {request->command,
                     .lacks_interposer = progress.program.visibility == VISIBILITY_NO_INTERPOSER,
                     .needs_stdout = request->needs_stdout, .periodic_callback = save_draft,
                     .context = &progress};
    *recording = (Recording){.program = progress.program};
    bool recorded = launch_run(&launch, error);
    *status = recorded ? launch.status : -1;
    if (recorded)
        note_ending(&launch, &recording->program);
    recorded = recorded && gather_sites(&launch, true, recording, error);
    if (recorded) {
        sources_find(recording);
        if (launch.status == 0)
            cupy_import_time(request->command[0], recording);
        store_final(request->store, recording);
    }
    launch_close(&launch);
    return recorded;
}
